package explain

import (
	"slices"

	"github.com/retick/retick/sim"
)

// Blame points at a step of a trace.
type Blame struct {
	Step string `json:"step"`
	// Line is the index of the line at fault, which is the trace's length if the fault is that it ends.
	Line int `json:"line"`
	// Certain says that two sides were compared. Otherwise the step was inferred from this side alone, for Reason.
	Certain bool   `json:"certain"`
	Reason  string `json:"reason,omitempty"`
	// Side names the other side, and Other is its line at that point, if it has one.
	Side  string `json:"side,omitempty"`
	Other *Line  `json:"other,omitempty"`
}

// part finds the first step at which two traces differ in effect, or failing that in any bit. It is nil if none does.
func part(game *sim.Game, this, other []Line, side string) *Blame {
	if b := partBy(func(a, b Line) bool { return sameEffect(game, a, b) }, this, other, side); b != nil {
		return b
	}
	return partBy(Line.equal, this, other, side)
}

// sameEffect passes over a value that only quotes a setting, and a sweep that looks further but ends at the same hit.
func sameEffect(game *sim.Game, a, b Line) bool {
	const rounding = 1e-9
	sameValue := func(v, w Value) bool {
		return v == w || v.Name == w.Name && slices.ContainsFunc(game.Settings, func(s sim.Setting) bool { return s.Name == v.Name })
	}
	if !a.sameBranch(b) || !slices.EqualFunc(a.Values, b.Values, sameValue) || (a.Sweep == nil) != (b.Sweep == nil) {
		return false
	}
	s, t := a.Sweep, b.Sweep
	return s == nil || s.From == t.From && s.Shape == t.Shape && s.Triangle == t.Triangle && s.End.vec().Dist(t.End.vec()) < rounding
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
		b.Step = stepOfParting(this, other, i)
	}
	b.Other = &other[i]
	return b
}

func stepOfParting(this, other []Line, i int) string {
	a, b := this[i], other[i]
	switch {
	// The sweeps start from different places, so it was the step before that left the pawn elsewhere.
	case i > 0 && a.Sweep != nil && b.Sweep != nil && a.Sweep.From != b.Sweep.From && a.sameBranch(b):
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
	if i := slices.IndexFunc(lines, line.sameBranch); i >= 0 {
		return i
	}
	return 1 << 30
}
