package explain

import (
	"slices"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

// part finds the first step at which two traces differ in effect, or failing that in any bit. It is nil if none does.
func part(game *sim.Game, this, other []Line, side string) *Blame {
	if b := partBy(func(a, b Line) bool { return sameEffect(game, a, b) }, this, other, side); b != nil {
		return b
	}
	return partBy(equal, this, other, side)
}

// sameEffect passes over a value that only quotes a setting, and a sweep that looks further but ends at the same hit.
func sameEffect(game *sim.Game, a, b Line) bool {
	const rounding = 1e-9
	sameValue := func(v, w job.TraceValue) bool {
		return v == w || v.Name == w.Name && slices.ContainsFunc(game.Settings, func(s sim.Setting) bool { return s.Name == v.Name })
	}
	if !sameBranch(a, b) || !slices.EqualFunc(a.Values, b.Values, sameValue) || (a.Sweep == nil) != (b.Sweep == nil) {
		return false
	}
	s, t := a.Sweep, b.Sweep
	return s == nil || s.From == t.From && s.Shape == t.Shape && s.Triangle == t.Triangle && vec(s.End).Dist(vec(t.End)) < rounding
}

func partBy(same func(a, b Line) bool, this, other []Line, side string) *Blame {
	i := 0
	for i < len(this) && i < len(other) && same(this[i], other[i]) {
		i++
	}
	b := &Blame{Line: i, Certain: true, Side: side}
	switch {
	case i == len(this) && i == len(other):
		return nil
	case i == len(other):
		b.Step = this[i].Step
		return b
	case i == len(this):
		b.Step = other[i].Step
	default:
		b.Step = stepOfDivergence(this, other, i)
	}
	b.Other = &other[i]
	return b
}

func stepOfDivergence(this, other []Line, i int) string {
	a, b := this[i], other[i]
	switch {
	// The sweeps start from different places, so it was the step before that left the pawn elsewhere.
	case i > 0 && a.Sweep != nil && b.Sweep != nil && a.Sweep.From != b.Sweep.From && sameBranch(a, b):
		return this[i-1].Step
	case a.Step == b.Step:
		return a.Step
	// One side goes on with a step that the other has finished.
	case i > 0 && (this[i-1].Step == a.Step || this[i-1].Step == b.Step):
		return this[i-1].Step
	// One side has a step that the other leaves out, and then they meet again.
	case rejoin(other[i:], a) < rejoin(this[i:], b):
		return b.Step
	}
	return a.Step
}

// rejoin returns how many lines pass before one of the same branch as line.
func rejoin(lines []Line, line Line) int {
	if i := slices.IndexFunc(lines, func(l Line) bool { return sameBranch(l, line) }); i >= 0 {
		return i
	}
	return 1 << 30
}

func rejoins(lines []Line, line Line) bool { return rejoin(lines, line) < len(lines) }
