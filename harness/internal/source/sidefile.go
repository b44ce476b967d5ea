package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// SideSuffix ends the name of the file with a recording's expectations and waivers.
const SideSuffix = ".checks.toml"

// SideFile returns the name of the side file that a recording may have.
func SideFile(recording string) string {
	return strings.TrimSuffix(recording, filepath.Ext(recording)) + SideSuffix
}

// attachScenario gives a recording its scenario. One that doesn't fit the game still has rows to read, so that is no error yet.
func (o *Opener) attachScenario(s *Source, sideFile string) error {
	header := s.Recording.Header()
	if header.Game != o.Game.Name {
		s.unplayable = fmt.Errorf("%s is a recording of the game %q, and this program plays %q", s.Name, header.Game, o.Game.Name)
		return nil
	}
	sc := *header.Scenario
	if err := scenario.Validate(&sc, o.Game); err != nil {
		s.unplayable = fmt.Errorf("%s: %w", s.Name, err)
		return nil
	}
	// A mark inside a recording could not be taken off once the fault is fixed.
	sc.KnownFailure = nil
	sc.Expects = slices.DeleteFunc(slices.Clone(sc.Expects), func(e sim.Expect) bool { return !s.covers(e) })
	s.cutExpects = len(header.Scenario.Expects) - len(sc.Expects)
	if sideFile != "" {
		side, err := scenario.LoadChecks(sideFile, &sc)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := checkExpects(sideFile, side.Expects); err != nil {
			return err
		}
		if sc.Checks = overlay(sc.Checks, side); err == nil {
			s.checksFile = sideFile
		}
		if len(side.Expects) > 0 {
			s.cutExpects = 0
		}
	}
	var err error
	s.Scenario, err = scenario.Override(&sc, o.Game, o.Sets...)
	return err
}

// covers reports whether an expectation's window was recorded, and not cut away by an export.
func (s *Source) covers(e sim.Expect) bool {
	to, span := s.Recording.Header().Scenario.Duration, s.Summary.Total()
	if e.To != nil {
		to = min(to, *e.To)
	}
	return span.From <= e.From && to <= span.To+lastTick
}

// overlay puts a side file's checks on the recorded ones. Its expectations, if it has any, replace theirs.
func overlay(recorded, side sim.Checks) sim.Checks {
	if len(side.Expects) == 0 {
		side.Expects = recorded.Expects
	}
	side.Waivers = slices.Concat(recorded.Waivers, side.Waivers)
	side.Rules, side.Tolerances = union(recorded.Rules, side.Rules), union(recorded.Tolerances, side.Tolerances)
	return side
}

func union[V any](under, over map[string]V) map[string]V {
	if len(under) == 0 {
		return over
	}
	both := maps.Clone(under)
	maps.Copy(both, over)
	return both
}

// MovedDefaults lists the defaults that have changed since a recording was made, and that nothing overrides.
func (s *Source) MovedDefaults() []replay.MovedDefault {
	if s.Kind != Recording || s.Scenario == nil {
		return nil
	}
	header := *s.Recording.Header()
	header.Scenario = s.Scenario
	return replay.MovedDefaults(s.opener.Game, &header)
}

// Unchanged opens the source again without the overrides, and with the defaults of a recording's own day.
func (s *Source) Unchanged(ctx context.Context) (*Source, error) {
	var sets []string
	if s.Kind == Recording {
		for _, moved := range replay.MovedDefaults(s.Game(), s.Recording.Header()) {
			sets = append(sets, fmt.Sprintf("tuning.%s=%v", moved.Name, moved.Then))
		}
	}
	return s.opener.With(sets).Open(ctx, s.Name, job.OpenOptions{Replay: s.replay})
}

// Changes names what is known to be different in this run: overrides, and defaults that have moved.
func (s *Source) Changes() string {
	var changes []string
	if len(s.opener.Sets) > 0 {
		changes = append(changes, "this run sets "+strings.Join(s.opener.Sets, ", "))
	}
	for _, moved := range s.MovedDefaults() {
		changes = append(changes, fmt.Sprintf("the default of %s has moved from %v to %v", moved.Name, moved.Then, moved.Now))
	}
	return strings.Join(changes, "; ")
}
