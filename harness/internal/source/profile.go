package source

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/props/profile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// ProfileRule is the rule of findings that come from measuring the game.
const ProfileRule = "profile"

// UsualProfile returns the profile for matches that are in no corpus, such as generated ones: the one that holds for the
// present folder, or else for its usual corpus. It returns "" if there is none.
func UsualProfile() string {
	for _, dir := range []string{"corpus", "testdata"} {
		if file := filepath.Join(dir, ProfileName); IsProfile(file) && !IsProfile(ProfileName) {
			return file
		}
	}
	return ProfileFile(".")
}

// ReadProfile loads a profile for the game. It returns nil if the file is "", or is that of another game.
func ReadProfile(game *sim.Game, file string) (*profile.Profile, error) {
	if file == "" {
		return nil, nil
	}
	p, err := profile.Read(file)
	if err != nil || p.Game != "" && p.Game != game.Name {
		return nil, err
	}
	if err := p.Fits(game); err != nil {
		return nil, textfile.At(file, 0, err)
	}
	return p, nil
}

// CheckGame returns an error if a profile is that of another game, which most often means that a mover was not named.
// Whatever else may be wrong with the file is left to those who use it.
func (o *Opener) CheckGame(profileFile string) error {
	if profileFile == "" {
		return nil
	}
	if p, err := profile.Read(profileFile); err == nil && p.Game != "" && p.Game != o.Game.Name {
		return fmt.Errorf("%s is the profile of the game %q, but the game that is playing is %q: is --mover missing?",
			filepath.ToSlash(profileFile), p.Game, o.Game.Name)
	}
	return nil
}

// Profile measures the game, and compares it with the profile that holds for a folder. With Update it writes the
// folder's own.
func (o *Opener) Profile(ctx context.Context, options job.ProfileOptions) (*job.Profiled, error) {
	file, err := profileToUse(options)
	if err != nil {
		return nil, err
	}
	var text []byte
	if exists(file) {
		if text, err = textfile.Read(file, profile.MaxFileSize); err != nil {
			return nil, err
		}
	}
	old, err := profile.Parse(file, text)
	if err != nil {
		return nil, err
	}
	isOurs := old.Game == "" || old.Game == o.Game.Name
	if !isOurs && options.Update {
		return nil, fmt.Errorf("%w If the game was renamed, change its name in that file", o.CheckGame(file))
	} else if !isOurs {
		old, file = &profile.Profile{}, ""
	}
	measured, err := o.measure(ctx, old.Tuning)
	if err != nil {
		return nil, err
	}
	r := &job.Profiled{Measurement: *measured, File: file}
	r.Suspects = slices.DeleteFunc(slices.Clone(r.Suspects), old.Waives)
	if file != "" {
		r.Drift = old.Drift(measured.Profile)
	}
	if options.Update {
		r.Written = true
		return r, writeProfile(file, text, measured.Profile)
	}
	return r, nil
}

func profileToUse(options job.ProfileOptions) (string, error) {
	file := filepath.Join(options.Dir, ProfileName)
	if filepath.Base(options.Dir) == ProfileName {
		file = options.Dir
	}
	switch info, err := os.Stat(filepath.Dir(file)); {
	case err == nil && !info.IsDir():
		return "", fmt.Errorf("%s is not a folder", filepath.Dir(file))
	case exists(file) && !IsProfile(file):
		return "", fmt.Errorf("%s is a scenario, since it has a golden: rename both to make room for a profile", file)
	case options.Update:
		return file, nil
	case err != nil:
		return "", err
	}
	return ProfileFile(file), nil
}

// measure puts the opener's overrides on a tuning.
func (o *Opener) measure(ctx context.Context, tuning sim.Settings) (*profile.Measurement, error) {
	sc, err := scenario.Override(&sim.Scenario{Duration: time.Second, Level: &sim.Level{}, Tuning: maps.Clone(tuning)}, o.Game, o.tuningSets()...)
	if err != nil {
		return nil, err
	}
	return profile.Measure(ctx, o.Game, sc.Tuning)
}

func writeProfile(file string, old []byte, p *profile.Profile) error {
	text, err := p.Rewrite(file, old)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(file), 0o777)
	}
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(file, text)
}

// DriftFindings has a finding for each figure that has drifted.
func DriftFindings(drift []profile.Change) (list []sim.Finding) {
	for _, c := range drift {
		list = append(list, sim.Finding{Rule: ProfileRule, Kind: c.Key, Message: c.Text})
	}
	return list
}

// SuspectFindings has a finding for each thing that looked like a bug while measuring.
func SuspectFindings(suspects []profile.Suspect) (list []sim.Finding) {
	for _, s := range suspects {
		list = append(list, sim.Finding{Rule: ProfileRule, Kind: s.Kind, Message: s.Message, Then: "it is not learned, so the rules go on reporting it"})
	}
	return list
}

func (o *Opener) tuningSets() []string {
	return slices.DeleteFunc(slices.Clone(o.Sets), func(set string) bool { return !strings.HasPrefix(set, "tuning") })
}
