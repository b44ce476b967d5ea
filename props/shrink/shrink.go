// Package shrink turns a scenario that shows something into the smallest that still shows it.
//
// It tries one simplification after another and keeps each that passes a [Test]: it cuts time from both ends, drops
// players, bodies, events, faults and settings, keeps only the shapes that matter, and rounds what is left. The same
// scenario and test always give the same result.
//
// The result is as legal as the scenario that it came from. No shape becomes thinner than 10 cm, or than it was. A
// polygon faces the way that it did. A closed solid of up to 128 faces stays whole, or goes. Nothing starts or is
// teleported nearer to a surface than the game's skin, or inside something else, unless it did so before. Settings and
// rates go back to their defaults where the test allows.
package shrink

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/scenario"
)

// Test runs a scenario, and returns a finding if it shows what is sought, or else nil. Of the finding, the shrinker
// reads when and where it happened, and to whom.
type Test func(context.Context, *sim.Scenario) (*sim.Finding, error)

// Options adjusts the search. The zero value suits most uses.
type Options struct {
	// Rules are the user's own, for a [Finding] of one of them.
	Rules []props.Rule
	// AllRules is that of the [props.Options] under which a [Finding] was found, and Known lists those that it must not
	// turn into.
	AllRules bool
	Known    []sim.Finding
	// Profile is that of the same options.
	Profile *props.Profile
	// KeepLevel leaves the level alone, for a fault of the level and not of the game.
	KeepLevel bool
	// MaxRuns bounds the scenarios tried. Zero means 5000, or fewer where they stay long.
	MaxRuns int
	// For, if above zero, bounds the time on the wall clock. The result then depends on the machine.
	For time.Duration
	// Progress, if set, is called after each run, with the best result so far.
	Progress func(Result)

	// keepShapes lets shapes be dropped but not changed, and those that touch a way stay.
	keepShapes bool
	way        *geom.Bounds
}

// Result is the smallest scenario found.
type Result struct {
	Scenario *sim.Scenario
	// Finding is what the test gave for it.
	Finding sim.Finding
	// Runs counts the scenarios tried.
	Runs int
	// Complete says that no further simplification passed. It is false if the context or a bound ended the search.
	Complete bool
}

// ErrNotShown is the error for a scenario that doesn't pass the test to begin with.
var ErrNotShown = errors.New("the scenario doesn't show the finding")

const (
	defaultRuns = 5000
	// The match time that all runs may take together, summed over nodes, is the larger of these.
	leastWork    = 20000 * time.Second
	workPerFirst = 40
)

type shrinker struct {
	Result
	ctx     context.Context
	game    *sim.Game
	test    Test
	options Options
	// work is the match time left to spend.
	work time.Duration
	// kept counts the simplifications that passed.
	kept int
}

// Scenario shrinks a scenario by any test. Like [Finding] and [Correction], it doesn't change the scenario that it is
// given, and if the context ends it returns the best so far.
func Scenario(ctx context.Context, game *sim.Game, sc *sim.Scenario, test Test, options Options) (*Result, error) {
	found, err := test(ctx, sc)
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return nil, ErrNotShown
	}
	return run(ctx, game, sc, test, found, options)
}

// run shrinks a scenario for which the test is known to give found.
func run(ctx context.Context, game *sim.Game, sc *sim.Scenario, test Test, found *sim.Finding, options Options) (*Result, error) {
	if err := scenario.Validate(sc, game); err != nil {
		return nil, err
	}
	if options.MaxRuns == 0 {
		options.MaxRuns = defaultRuns
	}
	if options.For > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, options.For)
		defer stop()
	}
	s := &shrinker{ctx: ctx, game: game, test: test, options: options, work: max(leastWork, workPerFirst*cost(sc))}
	s.Scenario, s.Finding = edit.Clone(sc), *found
	// These speak of the file that the scenario came from.
	s.Scenario.About, s.Scenario.KnownFailure, s.Scenario.Tolerances = "", nil, nil
	for i := range s.Scenario.Expects {
		s.Scenario.Expects[i].Line = 0
	}
	for !s.Complete && !s.spent() {
		s.Complete = !s.round() && !s.spent()
	}
	return &s.Result, nil
}

// round makes every pass once, and reports whether any gained. Those that make later runs cheaper come first.
func (s *shrinker) round() bool {
	before := s.kept
	s.cutEnd()
	for _, pass := range []func(){
		s.restart, s.dropEntities, s.inlineMeshes, s.plainMatch, s.dropShapes, s.plainScripts, s.skipTime,
		s.plainShapes, s.recentre, s.roundNumbers,
	} {
		kept := s.kept
		pass()
		if s.kept > kept {
			s.cutEnd()
		}
	}
	return s.kept > before
}

func cost(sc *sim.Scenario) time.Duration { return sc.Duration * time.Duration(1+len(sc.Players)) }

func (s *shrinker) spent() bool {
	return s.ctx.Err() != nil || s.Runs >= s.options.MaxRuns || s.work <= 0
}

// try makes a change to a copy of the best scenario, and keeps the copy if it passes the test.
func (s *shrinker) try(change func(*sim.Scenario)) bool {
	if s.spent() {
		return false
	}
	candidate := edit.Clone(s.Scenario)
	change(candidate)
	if reflect.DeepEqual(candidate, s.Scenario) || scenario.Validate(candidate, s.game) != nil ||
		!s.fair(candidate) || s.clearsTheWay(candidate) {
		return false
	}
	s.Runs++
	s.work -= cost(candidate)
	// A candidate that the game refuses to run is simply not the one.
	found, err := s.test(s.ctx, candidate)
	passed := err == nil && found != nil
	if passed {
		s.Scenario, s.Finding = candidate, *found
		s.kept++
	}
	if s.options.Progress != nil {
		s.options.Progress(s.Result)
	}
	return passed
}

// tryEach tries each change in turn, on top of those that passed.
func (s *shrinker) tryEach(changes ...func(*sim.Scenario)) {
	for _, change := range changes {
		s.try(change)
	}
}

// thin drops all that it can from a list. The function finds the list in a candidate.
func thin[T any](s *shrinker, list func(*sim.Scenario) *[]T) {
	s.dropRuns(len(*list(edit.Clone(s.Scenario))), func(c *sim.Scenario, from, to int) { cut(list(c), from, to) })
}

// dropRuns tries to drop runs of n things: first all of them, then halves, quarters and so on.
func (s *shrinker) dropRuns(n int, drop func(c *sim.Scenario, from, to int)) {
	for chunk := n; chunk > 0 && !s.spent(); chunk = min(chunk/2+min(chunk%2, chunk/2), n) {
		for end := n; end > 0 && !s.spent(); end -= chunk {
			from := max(0, end-chunk)
			if s.try(func(c *sim.Scenario) { drop(c, from, end) }) {
				n -= end - from
			}
		}
	}
}

func cut[T any](list *[]T, from, to int) {
	if *list = append((*list)[:from], (*list)[to:]...); len(*list) == 0 {
		*list = nil
	}
}
