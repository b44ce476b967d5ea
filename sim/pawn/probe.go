package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// maxLean is the sine of the angle, 30°, past which a wall that leans over is a ceiling.
const maxLean = 0.5

// probe asks the scene what a pawn's capsule would meet. It returns what it finds, and never changes the pawn.
type probe struct {
	cfg   *tuning
	scene *collide.Scene
	// noStep holds the level's boxes if any of them forbids stepping, and is empty otherwise.
	noStep []sim.Box
	pawn   *State
	trace  *sim.Trace

	// These are reused from query to query.
	capsule  collide.Capsule
	contacts []collide.Contact
}

// capsuleAt returns the pawn's shape at a place, until the next call.
func (q *probe) capsuleAt(feet geom.Vec3) *collide.Capsule {
	q.capsule.Feet, q.capsule.Radius, q.capsule.Height = feet, q.cfg.radius, q.cfg.heightOf(q.pawn)
	return &q.capsule
}

// near returns the contacts within a margin of the pawn, until the next call.
func (q *probe) near(margin float64) []collide.Contact {
	q.contacts = q.scene.Contacts(q.contacts[:0], q.capsuleAt(q.pawn.pos), margin)
	return q.contacts
}

// sweep reports whether something would block a move, and fills in the hit. That is passed in, as it is to the scene,
// since to return it from every sweep costs a tenth of the step's time. Step and text are for the trace.
func (q *probe) sweep(hit *collide.Hit, step, text string, from, delta geom.Vec3) (blocked bool) {
	blocked = q.scene.Sweep(hit, q.capsuleAt(from), delta, q.cfg.skin)
	if q.trace != nil {
		noteSweep(q.trace, step, text, from, delta, hit, blocked)
	}
	return blocked
}

// sweepIf is sweep, but passes through each contact that blocks refuses, and each triangle steeper than a normal of minZ.
func (q *probe) sweepIf(step, text string, from, delta geom.Vec3, minZ float64, blocks func(collide.Contact) bool) (hit collide.Hit, blocked bool) {
	blocked = q.scene.SweepFaces(&hit, q.capsuleAt(from), delta, q.cfg.skin, minZ, blocks)
	if q.trace != nil {
		noteSweep(q.trace, step, text, from, delta, &hit, blocked)
	}
	return hit, blocked
}

// reach returns where a move would end.
func (q *probe) reach(step, text string, from, delta geom.Vec3) geom.Vec3 {
	var hit collide.Hit
	q.sweep(&hit, step, text, from, delta)
	return from.AddScaled(delta, hit.Fraction)
}

// rise is reach for a move up, but slides along a wall that leans over the pawn. Walls in real levels often do, slightly.
func (q *probe) rise(step, text string, from geom.Vec3, lift float64) geom.Vec3 {
	var wall collide.Hit
	blocked := q.sweep(&wall, step, text, from, up(lift))
	top := from.Add(up(float64(lift * wall.Fraction)))
	if !blocked || wall.Normal.Z < -maxLean {
		return top
	}
	slide := clip(up(1), wall.Normal)
	aside := max(slide.Flat().Len(), minMove)
	return q.reach(step, "rise along the wall", top, slide.Scale(min(lift*(1-wall.Fraction)/slide.Z, q.cfg.floorSlide/aside)))
}

// sweepAhead is sweep, but also stops a walker at a box that forbids stepping and is low enough to fit in the floor gap.
func (q *probe) sweepAhead(hit *collide.Hit, step string, from, delta geom.Vec3) (blocked bool) {
	blocked = q.sweep(hit, step, "sweep", from, delta)
	s := q.pawn
	if len(q.noStep) == 0 || s.mode != sim.Walking {
		return blocked
	}
	lowered := q.capsuleAt(geom.V(from.X, from.Y, min(from.Z, s.floorZ)))
	var kerb collide.Hit
	stopped := q.scene.SweepIf(&kerb, lowered, delta.Flat(), q.cfg.skin, func(c collide.Contact) bool {
		return c.Top() < s.floorZ+q.cfg.maxGap+q.cfg.skin && q.forbidsStepping(&c) && q.tooHigh(&c)
	})
	if !stopped || kerb.Fraction >= hit.Fraction {
		return blocked
	}
	if q.trace != nil {
		noteSweep(q.trace, step, "sweep along the floor, for what forbids stepping", from, delta, &kerb, true)
	}
	*hit = kerb
	return true
}
