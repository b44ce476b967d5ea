package explain

import (
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
)

// clue picks a line of a traced tick, or returns −1.
type clue struct {
	reason string
	find   func(*tick) int
}

var (
	endsInside = clue{"the first sweep that ends inside the level", func(t *tick) int {
		return slices.IndexFunc(t.lines, func(l Line) bool { return l.Sweep != nil && t.depth(l.Sweep.End) > t.depth(l.Sweep.From)+1e-6 })
	}}
	startsInside = clue{"the last step before the pawn is inside the level", func(t *tick) int {
		return slices.IndexFunc(t.lines, func(l Line) bool { return l.Sweep != nil && t.depth(l.Sweep.From) > 0 }) - 1
	}}
	newBranch = clue{"the first branch that the tick before didn't take", func(t *tick) int {
		isNew := func(l Line) bool { return t.before != nil && !rejoins(t.before, l) }
		// A verdict says more than the sweeps that led to it.
		if i := slices.IndexFunc(t.lines, func(l Line) bool { return isNew(l) && l.Sweep == nil && !isNetcode(l) }); i >= 0 {
			return i
		}
		return slices.IndexFunc(t.lines, isNew)
	}}
	setsVelocity = clue{"the first step that sets a velocity", func(t *tick) int { return slices.IndexFunc(t.lines, hasVelocity) }}
	overspeeds   = clue{"the first step whose velocity is over the cap", func(t *tick) int {
		const rounding = 1 + 1e-9
		return slices.IndexFunc(t.lines, func(l Line) bool {
			v, _ := velocity(l)
			return t.row != nil && t.row.Cap > 0 && v.Flat().Len() > t.row.Cap*rounding
		})
	}}
	takesTime = clue{"the speed is in order, so the time stepped is not, and this step comes first", func(t *tick) int {
		return slices.IndexFunc(t.lines, func(l Line) bool { return !isNetcode(l) })
	}}
	stopsIt = clue{"the step that sets the velocity after the way was blocked", func(t *tick) int {
		blocked := slices.IndexFunc(t.lines, func(l Line) bool { return hit(l) && goesAcross(l) })
		if blocked < 0 {
			return -1
		}
		return blocked + max(0, slices.IndexFunc(t.lines[blocked:], hasVelocity))
	}}
	missesFloor = clue{"the first search for a floor that finds none", func(t *tick) int {
		return slices.IndexFunc(t.lines, func(l Line) bool { return goesDown(l) && !hit(l) && !goesAcross(l) })
	}}
	climbs = clue{"the first sweep that rises", func(t *tick) int {
		return slices.IndexFunc(t.lines, func(l Line) bool { return l.Sweep != nil && l.Sweep.End[2] > l.Sweep.From[2] })
	}}
	seeksFloor = clue{"the last search for a floor", func(t *tick) int {
		return lastIndex(t.lines, goesDown)
	}}
	moves = clue{"the first sweep across", func(t *tick) int {
		return slices.IndexFunc(t.lines, goesAcross)
	}}
	lastStep = clue{"the last step of the tick", func(t *tick) int { return lastIndex(t.lines, func(l Line) bool { return !isNetcode(l) }) }}
	netcode  = clue{"the netcode's first decision in this tick", func(t *tick) int { return slices.IndexFunc(t.lines, isNetcode) }}
)

// clues are listed by rule, or by rule and kind, and tried in order. They read only what any game's trace has, and none of the reference game's names.
var clues = map[string][]clue{
	"no-penetration":         {endsInside, startsInside, newBranch, moves},
	"no-tunnelling":          {endsInside, newBranch, moves},
	"speed-cap":              {overspeeds, setsVelocity, moves},
	"speed-cap/too far":      {overspeeds, takesTime},
	"speed-cap/clock outrun": {netcode},
	"grounded/hop":           {missesFloor, seeksFloor},
	"climb-limit":            {climbs, newBranch},
	"grounded":               {seeksFloor, newBranch},
	"progress":               {stopsIt, setsVelocity},
	"rest":                   {stopsIt, setsVelocity},
	"input-once":             {netcode},
	"proxy-path":             {netcode},
}

// suspect infers the step at fault from one side alone, or returns nil.
func suspect(f sim.Finding, t *tick) *Blame {
	tried, ok := clues[f.Rule+"/"+f.Kind]
	if !ok {
		tried, ok = clues[f.Rule]
	}
	switch {
	case ok:
	case strings.HasPrefix(f.Field, "pos.z") || f.Field == "mode":
		tried = []clue{newBranch, seeksFloor}
	default:
		tried = []clue{newBranch, stopsIt, setsVelocity}
	}
	for _, c := range append(slices.Clip(tried), lastStep) {
		if i := c.find(t); i >= 0 {
			return &Blame{Step: t.lines[i].Step, Line: i, Reason: c.reason}
		}
	}
	return nil
}

func isNetcode(l Line) bool { return strings.HasPrefix(l.Step, "netcode") }

func lastIndex(lines []Line, match func(Line) bool) int {
	for i, l := range slices.Backward(lines) {
		if match(l) {
			return i
		}
	}
	return -1
}

// depthGauge tells how far inside the level the entity of a row would be at another place.
func depthGauge(o *Options, row *sim.Row) func(point) float64 {
	traits, err := source.Traits(o.Source.Game(), o.Source.Scenario)
	if row == nil || err != nil {
		return func(point) float64 { return 0 }
	}
	gauge, moved := props.DepthGauge(o.Source.Scenario, traits.Shape, row.Entity), *row
	moved.Has &^= sim.HasShown
	return func(p point) float64 {
		moved.Pos = vec(p)
		return gauge(&moved)
	}
}
