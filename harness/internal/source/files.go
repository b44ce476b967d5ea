package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/recorder/rtk"
)

const maxScenario = 64 << 20

// Files returns the paths that the source may be read from: its own, its scenario's, and what that and the overrides
// name, such as a player's input. Some may be no file.
func (s *Source) Files() []string {
	if s == nil {
		return nil
	}
	files := []string{s.Name, s.checksFile}
	if s.logs != nil {
		files = append(files, s.logs.paths...)
	}
	if s.scenarioFile != "" {
		files = append(files, NamedBy(s.scenarioFile)...)
	}
	for _, set := range s.Sets() {
		_, value, _ := strings.Cut(set, "=")
		files = append(files, strings.Trim(value, `"'`))
	}
	return files
}

// NamedBy takes each piece of a scenario's text between quotes for a path, since loading keeps no input's name.
func NamedBy(scenario string) (paths []string) {
	text, _ := textfile.Read(scenario, maxScenario) // loading it reports any fault
	for piece := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '"' || r == '\'' }) {
		path := filepath.FromSlash(strings.ReplaceAll(piece, `\`, "/"))
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(scenario), path)
		}
		if !strings.Contains(piece, "\n") {
			paths = append(paths, path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// ForProgram returns an absolute path by which another program can open the source, and the function that removes what
// was made for that. The store is locked, so a recording in it is exported, and so is a lean one, whose format an older
// build may not know.
func (s *Source) ForProgram() (path string, remove func(), err error) {
	if !s.inStore && (s.Kind != Recording || !s.Recording.Header().Lean) {
		path, err = filepath.Abs(s.Name)
		return path, func() {}, err
	}
	dir, err := os.MkdirTemp("", "retick-source-")
	path, remove = filepath.Join(dir, "source.rtk"), func() { _ = os.RemoveAll(dir) }
	if err == nil {
		err = rtk.Export(path, s.Recording, rtk.Options{Format1: true})
	}
	if err != nil {
		remove()
	}
	return path, remove, err
}

// Flags returns the overrides and the encoding, as another program's command line takes them.
func (o *Opener) Flags() []string {
	if o.Encoding == "" {
		return SetFlags(o.Sets)
	}
	return append(SetFlags(o.Sets), "--encoding", o.Encoding)
}

// Flags returns those of the source's opener.
func (s *Source) Flags() []string { return s.opener.Flags() }

// SetFlags returns overrides as another program's command line takes them.
func SetFlags(sets []string) (flags []string) {
	for _, set := range sets {
		flags = append(flags, "--set", set)
	}
	return flags
}
