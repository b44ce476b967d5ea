package explain

import (
	"slices"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

// part finds the first step at which two traces differ in effect, or failing that in any bit. It is nil if none does.
func part(game *sim.Game, this, other []Line, side string) *Blame {
	if b := partBy(sameEffect(game), this, other, side); b != nil {
		return b
	}
	return partBy(equal, this, other, side)
}

// sameEffect passes over a value that only quotes a setting, and a sweep that looks further but ends at the same hit.
func sameEffect(game *sim.Game) func(a, b Line) bool {
	const rounding = 1e-9
	sameValue := func(v, w job.TraceValue) bool {
		return v == w || v.Name == w.Name && slices.ContainsFunc(game.Settings, func(s sim.Setting) bool { return s.Name == v.Name })
	}
	return func(a, b Line) bool {
		if !sameBranch(a, b) || !slices.EqualFunc(a.Values, b.Values, sameValue) || (a.Sweep == nil) != (b.Sweep == nil) {
			return false
		}
		s, t := a.Sweep, b.Sweep
		return s == nil || s.From == t.From && s.Shape == t.Shape && s.Triangle == t.Triangle && vec(s.End).Dist(vec(t.End)) < rounding
	}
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
	if i > 0 && a.Sweep != nil && b.Sweep != nil && sameBranch(a, b) && vec(a.Sweep.From).Dist(vec(b.Sweep.From)) > 0 {
		return lastToMove(this[:i], a.Sweep.From, b.Sweep.From)
	}
	onlyHere, onlyThere := interposes(this[i:], b), interposes(other[i:], a)
	switch {
	case a.Step == b.Step || onlyHere && !onlyThere:
		return a.Step
	case onlyThere && !onlyHere:
		return b.Step
	// One side goes on with a step that the other has finished.
	case i > 0 && (this[i-1].Step == a.Step || this[i-1].Step == b.Step):
		return this[i-1].Step
	// One side has a step that the other leaves out, and they meet again later.
	case rejoin(other[i:], a) < rejoin(this[i:], b):
		return b.Step
	// They never meet again, and one side has left the round that both were making.
	case !rejoins(this[i:], b) && recurs(this, i) && !recurs(other, i):
		return b.Step
	}
	return a.Step
}

// lastToMove names the step that has left an entity in two places: that whose sweep ends at one of them, and so was
// followed on one side only. Without one, it is the step before.
func lastToMove(before []Line, here, there point) string {
	leadsToOne := func(l Line) bool { return l.Sweep != nil && (l.Sweep.End == here || l.Sweep.End == there) }
	if i := lastIndex(before, leadsToOne); i >= 0 {
		return before[i].Step
	}
	return before[len(before)-1].Step
}

// interposes reports whether some lines begin with a step, and after it go on with the given line.
func interposes(lines []Line, next Line) bool {
	i := slices.IndexFunc(lines, func(l Line) bool { return l.Step != lines[0].Step })
	return i >= 0 && sameBranch(lines[i], next)
}

// rejoin returns how many lines pass before one of the same branch as line.
func rejoin(lines []Line, line Line) int {
	if i := slices.IndexFunc(lines, func(l Line) bool { return sameBranch(l, line) }); i >= 0 {
		return i
	}
	return 1 << 30
}

func recurs(lines []Line, i int) bool {
	return rejoins(lines[:i], lines[i]) || rejoins(lines[i+1:], lines[i])
}

func rejoins(lines []Line, line Line) bool { return rejoin(lines, line) < len(lines) }
