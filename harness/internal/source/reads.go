package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/internal/textfile"
)

const maxScenario = 64 << 20

// Reads reports whether a file is one of the source's logs, or is named by its scenario, as a player's input is.
func (s *Source) Reads(path string) bool {
	target, err := os.Stat(path)
	if err != nil {
		return false
	}
	inputs := s.logs
	if KindOf(s.Name) == Scenario { // it may have been recorded since
		inputs = quotedPaths(s.Name)
	}
	for _, set := range s.opener.Sets {
		_, value, _ := strings.Cut(set, "=")
		inputs = append(slices.Clip(inputs), strings.Trim(value, `"'`))
	}
	return slices.ContainsFunc(inputs, func(input string) bool {
		if !strings.EqualFold(filepath.Base(input), filepath.Base(path)) {
			return false
		}
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, target)
	})
}

// quotedPaths takes each piece of a scenario's text between quotes for a path, since loading keeps no input's name.
func quotedPaths(scenario string) (paths []string) {
	text, _ := textfile.Read(scenario, maxScenario) // it has been loaded already
	for piece := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '"' || r == '\'' }) {
		path := filepath.FromSlash(strings.ReplaceAll(piece, `\`, "/"))
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(scenario), path)
		}
		paths = append(paths, path)
	}
	return paths
}
