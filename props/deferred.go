package props

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// deferred is what events have yet to do. Many games only note an event, and act on it in the pawn's next move, so a tick
// that runs no move shows nothing of it. A game's profile may say that an impulse takes some moves more.
type deferred struct {
	// impulse may still act, for impulseSteps more steps.
	impulse      float64
	impulseSteps int
	// teleports says that the next step may begin at target.
	teleports bool
	target    geom.Vec3
}

// deferEvents moves the effects of events to the row that shows them.
func (t *track) deferEvents() {
	d := &t.deferred
	if d.impulseSteps == 0 {
		d.impulse = 0
	}
	given := 0.0
	if t.role == sim.Authority && t.tapped && t.targets > 0 && !t.row.Cut {
		t.entity.defersEvents = true // a move took it there, and not the event
	}
	if t.conventions.ImpulseLate > 0 {
		given = t.impulse
	}
	switch {
	case t.role == sim.Authority && t.tapped && t.dt == 0 && t.any && !t.isBody():
		given = max(given, t.noteUnshownEvents())
	case t.role == sim.Autonomous && t.mayBeHandedEvents():
		given += t.noteHandedEvents()
	case d.teleports && t.dt > 0:
		if d.teleports = false; t.before != nil && t.firstPoint().Dist(d.target) < t.firstPoint().Dist(t.before.Pos) && !t.teleport {
			t.any, t.teleport, t.target, t.targets, t.travelled = true, true, d.target, 1, false
		}
	}
	if given > 0 {
		d.impulse, d.impulseSteps = d.impulse+given, t.lateSteps(t.conventions.ImpulseLate)+1
	}
	if d.impulseSteps > 0 {
		t.impulse, t.any = max(t.impulse, d.impulse), true
		d.impulseSteps = max(0, d.impulseSteps-t.steps())
	}
}

// noteUnshownEvents looks for events that left the server's row as it was, and returns the size of such impulses.
func (t *track) noteUnshownEvents() (impulse float64) {
	pos, vel := t.entity.player.At, geom.Vec3{}
	if t.before != nil {
		pos, vel = t.before.Pos, t.before.Vel
	}
	if t.row.Vel == vel && t.row.Has.All(sim.HasVel) {
		impulse = t.impulse
	}
	stays := t.targets > 0 && t.row.Pos.Dist(pos) <= stillness && t.target != pos
	if stays {
		t.deferred.teleports, t.deferred.target = true, t.target
	}
	t.entity.defersEvents = t.entity.defersEvents || stays || impulse > 0
	return impulse
}

// mayBeHandedEvents reports whether a client's correction may hold an event that is still to act. It can hear of a
// server's tick before that tick's row has shown whether the game keeps events.
func (t *track) mayBeHandedEvents() bool {
	e := t.entity
	return t.row.Correction != nil && (e.defersEvents || t.conventions.ImpulseLate > 0 || len(e.events) > 0 && e.events[0].Time <= t.row.Time)
}

// noteHandedEvents takes any recent event as still to act, and returns the size of the impulses.
func (t *track) noteHandedEvents() (impulse float64) {
	for i := range t.scenario.Events {
		switch e := &t.scenario.Events[i]; {
		case e.Entity != t.row.Entity || e.Time > t.row.Time || t.row.Time-e.Time > peakMemory:
		case e.Kind == sim.Impulse:
			impulse += e.Vector.Len()
		case e.Kind == sim.Teleport:
			// A move that was replayed may have taken it, so the corners that the row tells of are no path.
			t.deferred.teleports, t.deferred.target, t.row.Via = true, e.Vector, nil
		}
	}
	return impulse
}
