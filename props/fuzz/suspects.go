package fuzz

import (
	"slices"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/props/internal/explore"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// suspects are the places at which legs have ended. A pawn that walks into a trap is still there when its leg ends, so
// no other place need be searched.
type suspects struct {
	// size is that of the cells within which ends count as one, and reach is how far a pawn must be able to get.
	size, reach float64
	seen        map[explore.Cell]bool
	// below are places that a pawn came down to. Walking can mostly be undone, so the level ones get less of the time.
	below, level []*suspect
	// held are the traps found, and the places being searched.
	held    []*suspect
	cleared int64
}

// suspect is a place, with the leg that led there.
type suspect struct {
	explore.Step
	leg *sim.Scenario
}

// mostWaiting bounds each list of suspects. The oldest are forgotten, to come up again if another leg ends there.
const mostWaiting = 4096

func (s *suspects) add(leg *sim.Scenario, steps []explore.Step) {
	const drop = 30 // cm
	if len(steps) == 0 {
		return
	}
	end := steps[len(steps)-1]
	if cell := explore.CellOf(end.Pos, s.size); !end.Restartable || s.seen[cell] {
		return
	}
	list := &s.level
	if slices.ContainsFunc(steps, func(step explore.Step) bool {
		return step.Supported && step.Pos.Z > end.Pos.Z+drop && step.Pos.Sub(end.Pos).Flat().Len() < s.reach
	}) {
		list = &s.below
	}
	if len(*list) == mostWaiting {
		s.forget((*list)[0].Pos)
		*list = (*list)[1:]
	}
	s.seen[explore.CellOf(end.Pos, s.size)], *list = true, append(*list, &suspect{end, leg})
}

func (s *suspects) forget(p geom.Vec3) { delete(s.seen, explore.CellOf(p, s.size)) }

// take returns a place to search, in about a third of cases if there are enough. Call settle with the answer.
func (s *suspects) take(luck chance.Source) *suspect {
	list := &s.below
	switch draw := luck.Unit(); {
	case draw < 0.1:
		list = &s.level
	case draw > 0.35:
		return nil
	}
	for len(*list) > 0 {
		next := (*list)[len(*list)-1]
		*list = (*list)[:len(*list)-1]
		// One search covers all that is near it, if it finds a trap.
		if !slices.ContainsFunc(s.held, func(held *suspect) bool { return held.Pos.Dist(next.Pos) < s.reach/2 }) {
			s.held = append(s.held, next)
			return next
		}
		s.forget(next.Pos)
	}
	return nil
}

func (s *suspects) settle(searched *suspect, trapped bool) {
	if !trapped {
		s.held = slices.DeleteFunc(s.held, func(held *suspect) bool { return held == searched })
		s.cleared++
	}
}
