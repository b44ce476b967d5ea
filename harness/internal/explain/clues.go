package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// A clue picks a line of a tick, or returns −1. It is tried on the finding's tick, and then on those up to back before it.
// Clues read what any game's trace has: sweeps, velocities, branches, and the field's usual words in the names of steps.
type clue struct {
	reason string
	back   time.Duration
	find   func(*evidence) int
}

// evidence is one tick that leads to a finding.
type evidence struct {
	*Traced
	finding *sim.Finding
	traits  sim.Traits
	events  []sim.Event
	// before is the entity's latest trace from the ticks just before, and rowBefore its row, if it had one.
	before    []Line
	rowBefore *sim.Row
	depth     func(point) float64
}

func first(reason string, match func(Line) bool) clue {
	return clue{reason: reason, find: func(e *evidence) int { return slices.IndexFunc(e.Lines, match) }}
}

func last(reason string, match func(Line) bool) clue {
	return clue{reason: reason, find: func(e *evidence) int { return lastIndex(e.Lines, match) }}
}

// lately lets a clue look through the whole lead-up.
func lately(c clue) clue {
	c.back = leadTime
	return c
}

// named looks for the latest step with one of some words in its name.
func named(words ...string) clue {
	return lately(last(fmt.Sprintf(`the latest step with "%s" in its name`, strings.Join(words, `" or "`)), func(l Line) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(l.Step), word) })
	}))
}

// when limits a clue to findings with a word in their circumstance.
func when(word string, c clue) clue {
	return clue{c.reason, c.back, func(e *evidence) int {
		if !slices.Contains(strings.Fields(e.finding.Circumstance), word) {
			return -1
		}
		return c.find(e)
	}}
}

var (
	guardsTime   = named("guard", "budget", "cheat")
	reconciles   = named("correct", "reconcil", "judge")
	takesState   = named("snapshot", "update", "replicat")
	handlesEvent = named("event")
	crouches     = named("crouch", "duck")
	carries      = when("base", named("moving", "platform", "carr"))
	smooths      = named("smooth", "interpolat", "blend")

	isNetcodes       = first("the netcode's first decision in this tick", isNetcode)
	lastStep         = lately(last("the last step that ran", isGames))
	takesTime        = first("the speed is in order, so the time stepped is not, and this step comes first", isGames)
	setsVelocity     = first("the first step that sets a velocity", changesVelocity)
	lastSetsVelocity = last("the last step that sets a velocity", changesVelocity)
	moves            = first("the first sweep across", goesAcross)
	seeksFloor       = last("the last search for a floor", goesDown)
	missesFloor      = first("the first search for a floor that finds none", func(l Line) bool { return goesDown(l) && !hit(l) && !goesAcross(l) })
	climbs           = first("the first sweep that rises", func(l Line) bool { return l.Sweep != nil && l.Sweep.End[2] > l.Sweep.From[2] })
	setsCap          = lately(first("the latest step that shows a speed cap", func(l Line) bool {
		return isGames(l) && slices.ContainsFunc(l.Values, func(v job.TraceValue) bool { return v.Name == "cap" || v.Name == "max_speed" })
	}))

	endsInside      = clue{"the first sweep that ends inside the level", 0, (*evidence).endsInside}
	startsInside    = clue{"the last step before the pawn is inside the level", 0, (*evidence).startsInside}
	newBranch       = clue{"the first branch that the tick before didn't take", 0, (*evidence).newBranch}
	setsMode        = clue{"the step that changes the mode from the right one to the wrong one", 0, (*evidence).setsMode}
	overspeeds      = clue{"the first step whose velocity is over the cap", 0, (*evidence).overspeeds}
	stopsIt         = clue{"the step that sets the velocity after the way was blocked", 0, (*evidence).stopsIt}
	pullsAstray     = clue{"the step that changes the velocity most, the way that it is wrong", 0, (*evidence).pullsAstray}
	movesAstray     = clue{"the pawn is not where this step's sweep ended", 0, (*evidence).movesAstray}
	corrects        = clue{"a correction came in this tick", 0, (*evidence).corrects}
	grows           = clue{"the pawn's height changed in this tick", 0, (*evidence).grows}
	turnsMost       = clue{"the step that changes the velocity most", 0, (*evidence).turnsMost}
	losesImpulse    = clue{"the velocity did not change by the impulse", leadTime, (*evidence).losesImpulse}
	takesOffWrongly = clue{"it sets another speed than the game's jump has", leadTime, (*evidence).takesOffWrongly}
)

func (e *evidence) endsInside() int {
	return slices.IndexFunc(e.Lines, func(l Line) bool { return l.Sweep != nil && e.depth(l.Sweep.End) > e.depth(l.Sweep.From)+1e-6 })
}

// startsInside prefers the last sweep, since the lines between only tell of what it met.
func (e *evidence) startsInside() int {
	inside := slices.IndexFunc(e.Lines, func(l Line) bool { return l.Sweep != nil && e.depth(l.Sweep.From) > 0 })
	if inside < 0 {
		return -1
	}
	if i := lastIndex(e.Lines[:inside], func(l Line) bool { return l.Sweep != nil }); i >= 0 {
		return i
	}
	return lastIndex(e.Lines[:inside], isGames)
}

func (e *evidence) newBranch() int {
	isNew := func(l Line) bool { return e.before != nil && isGames(l) && !rejoins(e.before, l) }
	// A verdict says more than the sweeps that led to it.
	if i := slices.IndexFunc(e.Lines, func(l Line) bool { return isNew(l) && l.Sweep == nil }); i >= 0 {
		return i
	}
	return slices.IndexFunc(e.Lines, isNew)
}

// setsMode is for a trace whose lines say which mode the pawn is in.
func (e *evidence) setsMode() int {
	right := lastIndex(e.Lines, func(l Line) bool { return l.Text == e.finding.Want })
	if e.finding.Field != "mode" || right < 0 {
		return -1
	}
	if wrong := slices.IndexFunc(e.Lines[right:], func(l Line) bool { return l.Text == e.finding.Got }); wrong >= 0 {
		return right + wrong
	}
	return -1
}

func (e *evidence) overspeeds() int {
	const rounding = 1 + 1e-9
	return slices.IndexFunc(e.Lines, func(l Line) bool {
		v, _ := velocity(l)
		return isGames(l) && e.row != nil && e.row.Cap > 0 && v.Flat().Len() > e.row.Cap*rounding
	})
}

func (e *evidence) stopsIt() int {
	blocked := slices.IndexFunc(e.Lines, func(l Line) bool { return hit(l) && goesAcross(l) })
	if blocked < 0 {
		return -1
	}
	return blocked + max(0, slices.IndexFunc(e.Lines[blocked:], changesVelocity))
}

// pullsAstray is for a finding that says whether a speed is too much or too little.
func (e *evidence) pullsAstray() int {
	measure := func(v geom.Vec3) float64 { return v.Flat().Len() }
	if e.finding.Field == "vertical speed" {
		measure = func(v geom.Vec3) float64 { return v.Z }
	}
	sense := map[string]float64{"at most": 1, "at least": -1}[strings.TrimRight(e.finding.Want, " -.0123456789")]
	if !strings.Contains(e.finding.Field, "speed") {
		return -1
	}
	return e.largestChange(func(from, to geom.Vec3) float64 { return sense * (measure(to) - measure(from)) })
}

func (e *evidence) turnsMost() int { return e.largestChange(geom.Vec3.Dist) }

// largestChange follows the velocity from line to line, and picks the game's line that changes it most by a measure.
func (e *evidence) largestChange(measure func(from, to geom.Vec3) float64) int {
	if e.rowBefore == nil {
		return -1
	}
	worst, most, vel := -1, 0.0, e.rowBefore.Vel
	for i, l := range e.Lines {
		if v, ok := velocity(l); ok {
			if change := measure(vel, v); change > most && isGames(l) {
				worst, most = i, change
			}
			vel = v
		}
	}
	return worst
}

func (e *evidence) losesImpulse() int {
	const slack = 1 // cm/s
	i := slices.IndexFunc(e.Lines, func(l Line) bool { return l.Text == string(sim.Impulse) })
	if i < 0 || e.rowBefore == nil {
		return -1
	}
	v, _ := velocity(e.Lines[i])
	if slices.ContainsFunc(e.events, func(event sim.Event) bool {
		return event.Kind == sim.Impulse && event.Entity == e.Entity && e.rowBefore.Vel.Add(event.Vector).Dist(v) < slack
	}) {
		return -1
	}
	return i
}

func (e *evidence) grows() int {
	if e.row == nil || e.rowBefore == nil || e.row.Height <= e.rowBefore.Height {
		return -1
	}
	return crouches.find(e)
}

// movesAstray finds a sweep across after which the next sweep starts somewhere else than where it ended.
func (e *evidence) movesAstray() int {
	const slack = 0.5 // cm: a game may stop short by its skin
	for i, l := range e.Lines {
		next := slices.IndexFunc(e.Lines[i+1:], func(m Line) bool { return m.Sweep != nil })
		if goesAcross(l) && next >= 0 && vec(e.Lines[i+1+next].Sweep.From).Sub(vec(l.Sweep.End)).Flat().Len() > slack {
			return i
		}
	}
	return -1
}

func (e *evidence) takesOffWrongly() int {
	const tolerance = 0.02
	return slices.IndexFunc(e.Lines, func(l Line) bool {
		v, ok := velocity(l)
		return ok && strings.Contains(strings.ToLower(l.Step), "jump") && math.Abs(v.Z-e.traits.JumpSpeed) > tolerance*e.traits.JumpSpeed
	})
}

func (e *evidence) corrects() int {
	if e.row == nil || e.row.Correction == nil {
		return -1
	}
	return reconciles.find(e)
}

func isNetcode(l Line) bool { return strings.HasPrefix(l.Step, "netcode") }

// isGames reports whether a line comes from the game's movement.
func isGames(l Line) bool { return !isNetcode(l) }

func changesVelocity(l Line) bool {
	_, ok := velocity(l)
	return ok && isGames(l)
}

func lastIndex(lines []Line, match func(Line) bool) int {
	for i, l := range slices.Backward(lines) {
		if match(l) {
			return i
		}
	}
	return -1
}
