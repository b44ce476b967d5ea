package profile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// FileName is what a corpus calls its profile.
const FileName = "profile.toml"

// MaxFileSize is the most bytes that a profile's file may have.
const MaxFileSize = 1 << 20

// Read loads a profile's file.
func Read(path string) (*Profile, error) {
	data, err := textfile.Read(path, MaxFileSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads the text of a profile's file. Any figure may be left out. The path is for messages.
func Parse(path string, data []byte) (*Profile, error) {
	if len(data) > MaxFileSize {
		return nil, textfile.Errorf(path, 0, "it has more than %d bytes", MaxFileSize)
	}
	data = textfile.Clean(data)
	// This also checks the syntax, and bounds the nesting.
	waivers, err := scenario.ParseWaivers(path, data)
	if err != nil {
		return nil, err
	}
	var values map[string]any
	if err := toml.Unmarshal(data, &values); err != nil {
		return nil, textfile.At(path, 0, err)
	}
	p := &Profile{Waivers: waivers}
	for _, k := range fixedKeys {
		if _, given := values[k.name]; !given {
			p.omitted = append(p.omitted, k.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if err := p.read(name, values[name]); err != nil {
			return nil, textfile.At(path, lineOf(data, name), err)
		}
	}
	return p, nil
}

// lineOf returns the line on which a key or table begins, or zero.
func lineOf(data []byte, name string) int {
	at := regexp.MustCompile(`(?m)^[ \t\[]*["']?` + regexp.QuoteMeta(name) + `["']?[ \t]*[=\].]`).FindIndex(data)
	if at == nil {
		return 0
	}
	return 1 + bytes.Count(data[:at[0]], []byte("\n"))
}

func (p *Profile) read(name string, value any) error {
	switch name {
	case "waive":
		return nil
	case "tuning":
		return p.readTuning(value)
	case "game":
		var isText bool
		if p.Game, isText = value.(string); !isText {
			return errors.New("game must be a name in quotes")
		}
		return nil
	}
	k, err := keyNamed(name)
	if err != nil {
		return err
	}
	x, isNumber := numberOf(value)
	_, isSwitch := value.(bool)
	switch {
	case k.flag != nil && !isSwitch:
		return fmt.Errorf("%s must be true or false", name)
	case k.flag == nil && (!isNumber || isSwitch):
		return fmt.Errorf("%s must be a number, with no quotes and no unit", name)
	case k.flag == nil && !(x >= 0 && x <= k.most):
		return fmt.Errorf("%s must be from 0 to %s, not %v", name, k.withUnit(k.most), x)
	}
	k.set(p, x)
	return nil
}

func keyNamed(name string) (key, error) {
	if input, own := strings.CutPrefix(name, inputPrefix); own && input != "" {
		return inputKey(input), nil
	}
	known := []string{"game", "tuning", "waive"}
	for _, k := range fixedKeys {
		if known = append(known, k.name); k.name == name {
			return k, nil
		}
	}
	return key{}, fmt.Errorf("a profile has no key %q; the nearest is %q", name, nearest.Name(name, known))
}

func numberOf(value any) (float64, bool) {
	switch x := value.(type) {
	case int64:
		return float64(x), true
	case float64:
		return x, true
	case bool:
		if x {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func (p *Profile) readTuning(value any) error {
	table, isTable := value.(map[string]any)
	if !isTable {
		return errors.New("tuning must be a table of settings")
	}
	p.Tuning = sim.Settings{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		var isNumber bool
		if p.Tuning[name], isNumber = numberOf(table[name]); !isNumber {
			return fmt.Errorf("tuning.%s must be a number", name)
		}
	}
	return nil
}

// Fits returns an error unless the profile can be one of the game.
func (p *Profile) Fits(game *sim.Game) error {
	if p.Game != "" && p.Game != game.Name {
		return fmt.Errorf("it is the profile of the game %q, not of %q", p.Game, game.Name)
	}
	for _, input := range slices.Sorted(maps.Keys(p.InputSpeeds)) {
		if !slices.ContainsFunc(game.Inputs, func(s sim.Setting) bool { return s.Name == input }) {
			return fmt.Errorf("%s%s: the game %q has no input %q", inputPrefix, input, game.Name, input)
		}
	}
	_, err := game.Resolve(p.Tuning)
	return err
}

const preamble = `# How the game moves, as "profile --update" measured it. The rules take their limits from here, and "test" fails
# when the game drifts from a figure by more than 1%. Edit a figure to say what it should be, or delete it to leave it free.
`

const waiverHint = `# A finding that is by design prints a [[waive]] table. Paste it below.
`

// Marshal returns the text of the profile's file.
func (p *Profile) Marshal() []byte {
	b := bytes.NewBufferString(preamble)
	if p.Game != "" {
		fmt.Fprintf(b, "game = %s\n", quoted(p.Game))
	}
	if len(p.Tuning) > 0 {
		b.WriteString(p.tuningLine() + "\n")
	}
	heading := ""
	for _, f := range p.Figures() {
		if f.Group != heading {
			heading = f.Group
			fmt.Fprintf(b, "\n# %s\n", heading)
		}
		b.WriteString(f.line() + "\n")
	}
	b.WriteString("\n" + waiverHint)
	if len(p.Waivers) > 0 {
		b.WriteByte('\n')
		b.Write(bytes.TrimLeft(scenario.MarshalWaivers(p.Waivers), "\n"))
	}
	return b.Bytes()
}

func (p *Profile) tuningLine() string {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(p.Tuning)) {
		settings = append(settings, bare(name)+" = "+strconv.FormatFloat(p.Tuning[name], 'f', -1, 64))
	}
	return "tuning = {" + strings.Join(settings, ", ") + "}"
}

func (f Figure) line() string {
	const commentColumn = 28
	line := bare(f.Key) + " = " + f.Text()
	note := strings.Trim(f.Unit+", "+f.Doc, ", ")
	if note == "" {
		return line
	}
	return line + strings.Repeat(" ", max(1, commentColumn-utf8.RuneCountInString(line))) + "# " + note
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func bare(name string) string {
	if bareKey.MatchString(name) {
		return name
	}
	return quoted(name)
}

func quoted(s string) string { return strconv.QuoteToGraphic(s) }

// Rewrite returns the text of a profile's file with p's figures. All else that a person has written stays: comments,
// waivers, and the gaps where figures were deleted. A file with no figure at all gets them all.
func (p *Profile) Rewrite(path string, data []byte) ([]byte, error) {
	old, err := Parse(path, data)
	if err != nil {
		return nil, err
	}
	text, figures := textfile.Clean(data), p.clone()
	if figures.Waivers = nil; len(old.Figures()) == 0 || !maps.Equal(old.Tuning, p.Tuning) || old.Game != p.Game {
		return slices.Concat(figures.Marshal(), waiversIn(text, old)), nil
	}
	drifted := old.Drift(p)
	for _, f := range p.Figures() {
		line := regexp.MustCompile(`(?m)^([ \t]*["']?` + regexp.QuoteMeta(f.Key) + `["']?[ \t]*=[ \t]*)[^\s#]+`)
		if at := line.FindSubmatchIndex(text); at != nil && slices.ContainsFunc(drifted, func(c Change) bool { return c.Key == f.Key }) {
			text = slices.Concat(text[:at[3]], []byte(f.Text()), text[at[1]:])
		}
	}
	// An input that the game no longer has would make the file unfit for it.
	for input := range old.InputSpeeds {
		if _, kept := p.InputSpeeds[input]; !kept {
			text = regexp.MustCompile(`(?m)^[ \t]*["']?`+regexp.QuoteMeta(inputPrefix+input)+`["']?[ \t]*=.*\n?`).ReplaceAll(text, nil)
		}
	}
	return text, nil
}

// waiversIn returns a file's waivers as they were written, with the comments above them, or else writes them anew.
func waiversIn(text []byte, p *Profile) []byte {
	if len(p.Waivers) == 0 {
		return nil
	}
	if at := regexp.MustCompile(`(?m)^(#.*\n)*[ \t]*\[\[[ \t]*waive`).FindIndex(text); at != nil {
		tail := bytes.TrimPrefix(text[at[0]:], []byte(waiverHint))
		if rest, err := Parse("", tail); err == nil && len(rest.Waivers) == len(p.Waivers) && rest.Tuning == nil {
			return append([]byte("\n"), tail...)
		}
	}
	return append([]byte("\n"), bytes.TrimLeft(scenario.MarshalWaivers(p.Waivers), "\n")...)
}
