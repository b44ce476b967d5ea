package source

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/props"
)

// ProfileName is the file in which a corpus keeps what its game was measured to do.
const ProfileName = "profile.toml"

// Checks returns the rules and limits by which the matches at a path are judged. Every job gets them from here.
func (o *Opener) Checks(_ string) (props.Options, error) {
	return props.Options{Rules: o.Rules, AllRules: true}, nil
}

// Checks is [Opener.Checks] for the source's own file.
func (s *Source) Checks() (props.Options, error) {
	checks, err := s.opener.Checks(cmp.Or(s.scenarioFile, s.Name))
	checks.AllRules = checks.AllRules && !s.BasicRules
	return checks, err
}

// ProfileFile returns the profile that holds for a file or a folder: the nearest in its folder or above, as far as the
// root of the module or the checkout. It returns "" if there is none.
func ProfileFile(path string) string {
	dir := filepath.Clean(path)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	for {
		if file := filepath.Join(dir, ProfileName); IsProfile(file) {
			return file
		}
		absolute, err := filepath.Abs(dir)
		if err != nil || absolute == filepath.Dir(absolute) || exists(filepath.Join(dir, "go.mod")) || exists(filepath.Join(dir, ".git")) {
			return ""
		}
		dir = filepath.Join(dir, "..")
	}
}

// IsProfile tells a profile from a scenario that happens to have its name, which has a golden.
func IsProfile(file string) bool {
	return filepath.Base(file) == ProfileName && exists(file) && !exists(golden.Path(GoldenPath(file, false)))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
