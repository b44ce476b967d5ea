package grouping

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
)

// About returns the comment of a group's scenario. It lists what else the group stands for, for [AlsoSeen].
func About(part *Part, seen []sim.Finding, seed uint64) string {
	origin := fmt.Sprintf("case %d", part.Case)
	if part.Case < 0 {
		origin = "a case of the pool"
	}
	text := fmt.Sprintf("%s: %s.\nFound by fuzzing, in %s %s", part.Finding.Rule, part.Finding.Message, origin, OfSeed(seed))
	var listed []sim.Finding
	for _, f := range seen {
		sameAndLarger := func(l sim.Finding) bool {
			return l.Family() == f.Family() && l.Circumstance == f.Circumstance && l.Size >= f.Size
		}
		if HasPlace(f) || part.Finding.Covers(f) || slices.ContainsFunc(listed, sameAndLarger) {
			continue
		}
		listed = append(listed, f)
		if text += "\nAlso seen"; f.Rule != part.Finding.Rule {
			text += " by " + f.Rule
		}
		if text += fmt.Sprintf(" on %s: %s", f.Role, f.Kind); f.Unit != "" {
			text += fmt.Sprintf(", when [%s], up to %v %s", f.Circumstance, f.Waiver().UpTo, f.Unit)
		}
	}
	return text
}

// OfSeed ends the sentence of a comment that says where a scenario comes from.
func OfSeed(seed uint64) string { return fmt.Sprintf("of seed %d.", seed) }

// FoundBy reports whether a comment says that its scenario was found with a seed.
func FoundBy(about string, seed uint64) bool { return strings.Contains(about, OfSeed(seed)) }

var alsoSeen = regexp.MustCompile(`(?m)^Also seen(?: by (\S+))? on (\w*): (.*?)(?:, when \[(.*)\], up to (\S+) (.+?))?\s*$`)

// AlsoSeen reads a comment that [About] wrote: the rule that its scenario was saved for, and the findings that it lists.
func AlsoSeen(about string) (rule string, seen []sim.Finding) {
	rule, _, _ = strings.Cut(about, ": ")
	for _, line := range alsoSeen.FindAllStringSubmatch(about, -1) {
		f := sim.Finding{Rule: cmp.Or(line[1], rule), Role: sim.Role(line[2]), Kind: line[3], Circumstance: line[4], Unit: line[6]}
		var err error
		if f.Size, err = strconv.ParseFloat(line[5], 64); err == nil || f.Unit == "" {
			seen = append(seen, f)
		}
	}
	return rule, seen
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// FileName keeps of a text what any file system takes.
func FileName(text string) string {
	const longest = 80
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), longest)], "-"), "case")
}

// WithAbout returns a scenario's text with another comment at its top.
func WithAbout(text, about string) string {
	for strings.HasPrefix(text, "#") {
		_, text, _ = strings.Cut(text, "\n")
	}
	// A comment has no escapes.
	about = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, about)
	return "# " + strings.ReplaceAll(about, "\n", "\n# ") + "\n" + text
}

// Save writes a scenario's text into a folder, which it makes if need be, and returns the file's path. It never replaces a
// file: if one of that name holds something else, the new one is numbered.
func Save(dir, name string, text []byte) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	stem := filepath.Join(dir, FileName(name))
	for path, n := stem+".toml", 2; ; path, n = fmt.Sprintf("%s-%d.toml", stem, n), n+1 {
		if old, err := textfile.ReadRaw(path, int64(len(text))); err == nil && bytes.Equal(old, text) {
			return path, nil
		}
		if err := writeNew(path, text); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

func writeNew(path string, data []byte) error {
	file, err := atomicfile.CreateNew(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Commit()
}
