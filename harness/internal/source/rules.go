package source

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/profile"
)

// ProfileName is the file in which a corpus keeps what its game was measured to do.
const ProfileName = profile.FileName

// Checks returns the rules and limits by which the matches at a path are judged. Every job gets them from here.
// What is in no corpus, such as a fuzzer's case or its finding, takes the usual profile.
func (o *Opener) Checks(path string) (props.Options, error) {
	if path == "." {
		return o.checksWith(UsualProfile())
	}
	return o.checksWith(cmp.Or(ProfileFile(path), UsualProfile()))
}

func (o *Opener) checksWith(profileFile string) (props.Options, error) {
	p, err := ReadProfile(o.Game, profileFile)
	return props.Options{Rules: o.Rules, AllRules: true, Profile: p}, err
}

// Checks is [Opener.Checks] for the source's own file.
func (s *Source) Checks() (props.Options, error) {
	switch path := cmp.Or(s.scenarioFile, s.Name); {
	case s.BasicRules:
		return props.Options{Rules: s.opener.Rules}, nil
	case s.Kind == Log:
		return s.opener.checksWith(ProfileFile(path)) // it may be any engine's
	default:
		return s.opener.Checks(path)
	}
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
