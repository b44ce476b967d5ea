package props

import (
	"slices"
	"time"

	"github.com/retick/retick/props/internal/motion"
	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// steering is what a copy that follows its snapshot's input was left with by its latest row.
type steering struct {
	known bool
	tick  int64
	mode  sim.Mode
	vel   geom.Vec3
	// wish is the way that the snapshot's input asked for.
	wish geom.Vec3
}

// noteWish works out the way that a sample's input asks for, unless its mode has only just changed.
func (s *sample) noteWish(t *track, last *sample) {
	switch row := t.row; {
	case t.any || t.isBody() || row.Mode != last.mode || t.surroundings.Water && row.Mode != sim.Swimming:
	case t.dt == 0:
		s.wish, s.hasWish = last.wish, last.hasWish
	default:
		s.wish, s.hasWish = motion.Wish(row.Mode, &row.Input), row.Has.All(sim.HasInput)
	}
}

// steers reports whether the game declares a law for its copies, and no buff makes their acceleration unknown.
func (w *follows) steers() bool {
	buffs := func(e sim.Event) bool { return e.Kind == sim.Buff && e.Entity == w.entity.name }
	return w.replica.Method == sim.Simulates && w.replica.Steering.Friction > 0 && !w.isBody() && w.followsItsLaw() &&
		!slices.ContainsFunc(w.scenario.Events, buffs)
}

// steeringFrom returns the state that a snapshot gave the copy, if all the samples that it can have come from agree.
func (w *follows) steeringFrom(s *sighting) (from steering) {
	for i := range s.samples {
		p := &s.samples[i]
		if p.move != s.move || p.pos.Dist(s.set) > w.rounding()+stillness {
			continue
		}
		same := steering{known: true, tick: s.tick - 1, mode: p.mode, vel: p.vel, wish: p.wish}
		if !p.hasWish || p.cap != s.samples[0].cap || from.known && from != same {
			return steering{}
		}
		from = same
	}
	return from
}

// judgeSteering holds each step of a copy that touches nothing but a level floor to the game's [sim.Steering].
func (w *follows) judgeSteering(s *sighting) {
	const longestStep, share, rounding = 50 * time.Millisecond, 0.1, 0.1
	from, dt := *w.steering, s.time-s.start
	if s.view.cut {
		from = w.steeringFrom(s)
	}
	*w.steering = steering{known: from.known && from.tick == s.tick-1 && s.mode == from.mode, tick: s.tick, mode: s.mode, vel: s.vel, wish: from.wish}
	if !w.steering.known || !s.marks || s.view.pushed || s.view.carry > 0 || !s.plain || dt > longestStep {
		return
	}
	if silent := s.start - s.view.heard - w.replica.Steering.For; silent.Abs() < clockSlack {
		return
	} else if silent > 0 {
		from.wish = geom.Vec3{}
	}
	want, unsure := motion.RunOn(&w.traits, from.mode, from.vel, from.wish, s.cap, dt.Seconds())
	allowed := share*want.Dist(from.vel) + unsure + rounding
	if off := s.vel.Dist(want); off > allowed {
		w.fail(w.at(s.view), tooMuch("steering", "between snapshots it doesn't speed up, turn or brake as its snapshot's input asks", "vel", allowed, off, cmPerSecond))
	}
}

// isPlain reports whether nothing but a level floor, or the water that it is deep in, acted on a pawn in its tick.
func (t *track) isPlain() bool {
	switch mode := t.row.Mode; {
	case !t.solid || t.entity.player.Static:
		return false
	case mode == sim.Swimming:
		return len(t.contacts) == 0 && t.site.Submerged(t.hull)
	case t.surroundings.Water && mode != sim.Flying:
		return false
	case mode == sim.Walking:
		return t.onlyLevelFloor() && !slices.ContainsFunc(t.contacts, func(c oracle.Contact) bool { return c.Gap < 0 }) && t.before != nil && t.row.Pos.Z == t.before.Pos.Z
	}
	return len(t.contacts) == 0
}
