package shrink

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/props/internal/explore"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Finding shrinks a scenario to the smallest that gives a finding of the same family, in the same circumstance, and in
// the same band of size or at least half as large. A recent event or an unusual rate leaves the circumstance if the
// finding shows without it. A finding that is given with no circumstance may take any.
//
// Almost any change fails an expectation somehow, so for those it asks more: the same expectation must fail with about
// the same value, at the same place, and the entity must still get there by itself, with as much time to meet the
// expectation as it had. No shape is changed, and those on the way to where it should have been stay. A hole or a trap
// is the level's fault, so there the level and the place stay. A rule that runs on request is named in the result, so
// that running it is enough.
func Finding(ctx context.Context, game *sim.Game, sc *sim.Scenario, found sim.Finding, options Options) (*Result, error) {
	onRequest := func(r props.Rule) bool { return r.OnRequest && r.Name == found.Rule }
	if sc = edit.Clone(sc); slices.ContainsFunc(slices.Concat(props.Rules(), options.Rules), onRequest) {
		edit.Name(sc, found.Rule)
	}
	traits, err := edit.Traits(game, sc.Tuning)
	if err != nil {
		return nil, err
	}
	switch {
	case found.Rule == sim.RuleExpect:
		options.keepShapes, options.way = true, wayAhead(sc, traits, found)
	case found.Rule == explore.HoleRule:
		options.KeepLevel = true
	case found.Rule == explore.TrapRule: // each run that shows it is a long search
		options.KeepLevel, options.MaxRuns = true, cmp.Or(options.MaxRuns, 12)
	case found.Signature() == "finite/runaway-loop" && game.TickLimit >= 0: // each run that hangs leaves a core spinning
		hasty := *game
		hasty.TickLimit = cmp.Or(game.TickLimit, 2*time.Second)
		game, options.MaxRuns = &hasty, cmp.Or(options.MaxRuns, 12)
	}
	return run(ctx, game, sc, sameFinding(game, sc, found, explore.Width(traits), options), &found, options)
}

// First returns the finding to shrink, of those that a match gave: the first, unless the server shows the same within a
// second. A fault often shows first on a client that runs ahead, but the server's finding needs no link and no watcher.
func First(findings []sim.Finding) sim.Finding {
	first := findings[0]
	for _, f := range findings {
		if f.Role == sim.Authority && f.Rule == first.Rule && f.Kind == first.Kind && f.Entity == first.Entity && f.Time <= first.Time+time.Second {
			return f
		}
	}
	return first
}

func sameFinding(game *sim.Game, sc *sim.Scenario, want sim.Finding, width float64, given Options) Test {
	options := props.Options{Rules: given.Rules, AllRules: given.AllRules, Profile: given.Profile, Known: given.Known, Only: []string{want.Rule}}
	// A short match is all just after a spawn. That matters only where findings are told apart by circumstance.
	if !given.AllRules && want.Circumstance != "" {
		want.Circumstance += " after-spawn"
	}
	return func(ctx context.Context, candidate *sim.Scenario) (*sim.Finding, error) {
		report, err := props.Run(ctx, game, candidate, options)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(report.Findings, func(got sim.Finding) bool {
			switch {
			case got.Family() != want.Family():
				return false
			case want.Kind == "panic":
				return got.Cause == want.Cause
			case want.Rule == explore.HoleRule || want.Rule == explore.TrapRule:
				return got.Pos.Dist(want.Pos) <= width
			case want.Rule == sim.RuleExpect:
				return sameFailure(sc, want, candidate, got)
			}
			return keepsCircumstance(want, got) && (got.Size >= want.Size/2 || got.Band() == want.Band())
		})
		if i < 0 {
			return nil, nil
		}
		return &report.Findings[i], nil
	}
}

// keepsCircumstance reports whether a finding is in the same medium and touches the same, with no new event or rate.
func keepsCircumstance(want, got sim.Finding) bool {
	wanted, words := strings.Fields(want.Circumstance), strings.Fields(got.Circumstance)
	isNew := func(word string) bool { return !slices.Contains(wanted, word) }
	isLost := func(word string) bool {
		return !slices.Contains(words, word) && !strings.HasPrefix(word, "after-") && !strings.HasSuffix(word, "-rate")
	}
	return len(wanted) == 0 || !slices.ContainsFunc(words, isNew) && !slices.ContainsFunc(wanted, isLost)
}

// runUp is how long an expectation must be seen to hold before it fails, if it did so at first.
const runUp = 250 * time.Millisecond

func sameFailure(sc *sim.Scenario, want sim.Finding, candidate *sim.Scenario, got sim.Finding) bool {
	const samePlace = 1 // cm
	if got.Entity != want.Entity || got.Node != want.Node || got.Want != want.Want || !alike(got.Got, want.Got) ||
		got.Pos.Dist(want.Pos) > samePlace {
		return false
	}
	if fellShort(sc, want) && timeGiven(candidate, got) < timeGiven(sc, want) {
		return false
	}
	if heldFor(sc, want) >= runUp {
		return heldFor(candidate, got) >= runUp
	}
	before, after := sc.Player(want.Entity), candidate.Player(want.Entity)
	return before == nil || after != nil && after.At.Dist(before.At) <= samePlace
}

// fellShort reports whether an expectation may have failed for want of time: it was false as soon as its window opened,
// or a total ended below its range. With less time it would go on failing after the fault is fixed.
func fellShort(sc *sim.Scenario, f sim.Finding) bool {
	if f.Field != "travel" && f.Field != "peak_z" {
		return f.Field != "corrections" && heldFor(sc, f) < runUp
	}
	var least, got float64
	_, err := fmt.Sscan(f.Got+" "+f.Want, &got, &least)
	return err == nil && got < least
}

// wayAhead returns the space between where an entity fell short and the nearest place at which it was expected, or nil.
func wayAhead(sc *sim.Scenario, traits sim.Traits, f sim.Finding) *geom.Bounds {
	goal := f.Pos
	for _, e := range sc.Expects {
		if e.Entity != f.Entity || e.From > f.Time || e.To != nil && *e.To < f.Time {
			continue
		}
		for at, r := range map[*float64]*sim.Range{&goal.X: e.X, &goal.Y: e.Y, &goal.Z: e.Z} {
			if r != nil {
				*at = max(r.Min, min(r.Max, *at))
			}
		}
	}
	if goal == f.Pos || !goal.IsFinite() || !fellShort(sc, f) {
		return nil
	}
	return new(traits.Shape.Bounds(f.Pos).Union(traits.Shape.Bounds(goal)).Grow(max(traits.MaxStep, explore.Width(traits)/2)))
}

// timeGiven returns how long an entity had before a finding, from its first input, or else from the start.
func timeGiven(sc *sim.Scenario, f sim.Finding) time.Duration {
	if p := sc.Player(f.Entity); p != nil {
		for _, cue := range p.Script {
			if cue.Time <= f.Time && !cue.Input.Equal(sim.Input{Extra: cue.Input.Extra}) {
				return f.Time - cue.Time
			}
		}
	}
	return f.Time
}

// heldFor returns the least time for which a window that a finding may come from had been open.
func heldFor(sc *sim.Scenario, f sim.Finding) time.Duration {
	held := f.Time
	for _, e := range sc.Expects {
		if e.Entity == f.Entity && e.From <= f.Time && (e.To == nil || f.Time <= *e.To) {
			held = min(held, f.Time-e.From)
		}
	}
	return held
}

// alike reports whether two values are the same word, or numbers within half a unit or a hundredth of each other.
func alike(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return a == b || errX == nil && errY == nil && math.Abs(x-y) <= max(0.5, math.Abs(y)/100)
}
