package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// fall runs a slice in the air, and returns the time that a landing left unused.
func (m *motion) fall(p propulsion, h float64) (unused float64) {
	s := m.pawn
	vel, delta := m.cfg.fallVelocity(s.vel, p, h)
	startZ, steering := s.pos.Z, vel.Sub(s.vel).Flat()
	s.vel = vel
	m.trace.NoteVec(stepFalling, "accelerated", "vel", vel)
	var hit collide.Hit
	if !m.moveBy(&hit, stepFalling, delta) {
		m.landInGap(startZ-s.pos.Z, p.cap)
		return 0
	}

	met := walls{move: delta, vel: vel, steering: steering, left: h}
	for bumps := 1; ; bumps++ {
		delta = met.remainder(delta, hit.Fraction)
		if f, lands := m.probe.landingOn(&hit.Contact); lands {
			s.vel = met.keepUp(s.vel, 1)
			m.land(stepFalling, &f, p.cap)
			return met.left
		}
		delta = m.deflect(&met, &hit.Contact, delta, p.cap)
		if stopped := negligible(delta) || bumps == maxBumps; stopped || !m.moveBy(&hit, stepFalling, delta) {
			if s.vel = met.keepUp(s.vel, 1); !stopped {
				m.landInGap(startZ-s.pos.Z, p.cap)
			}
			return 0
		}
	}
}

// fallVelocity applies gravity and air control for h seconds. It returns the new velocity and the move, which is exact
// for both.
func (t *tuning) fallVelocity(vel geom.Vec3, p propulsion, h float64) (next, delta geom.Vec3) {
	level := vel.Flat()
	next = level.AddScaled(p.accel.Flat(), t.airControl*h).Limit(max(p.cap, level.Len()))
	delta = level.Add(next).Scale(h / 2)

	// The pawn gains speed for part of the slice, and falls at terminal speed for the rest.
	rise := max(vel.Z, -t.terminalSpeed)
	gaining := min(h, (rise+t.terminalSpeed)/t.gravity)
	next.Z = max(rise-float64(t.gravity*gaining), -t.terminalSpeed)
	delta.Z = float64((rise+next.Z)*gaining/2) + float64(next.Z*(h-gaining))
	return next, delta
}

// landingOn returns the floor that a faller lands on when it hits something. A pawn that is still rising slides past edges
// and out of wedges. What is straight below comes before an edge that was hit, or the floor would depend on which of two
// contacts was met first.
func (q *probe) landingOn(c *collide.Contact) (f floor, lands bool) {
	s := q.pawn
	if !q.cfg.isWalkable(c) {
		if s.vel.Z > 0 {
			return f, false
		}
		if f, lands = q.floorInGap(stepFalling, s.pos); lands || !q.cfg.isFloorShaped(c) {
			return f, lands
		}
	}
	q.setFloor(&f, c, s.pos, 0, 0)
	return f, true
}

// landInGap lands a pawn that has just dropped into the floor gap, so that it doesn't dip to the floor and bob up.
func (m *motion) landInGap(dropped, speedCap float64) {
	if s := m.pawn; s.vel.Z <= 0 {
		if f, found := m.probe.floorInGap(stepFalling, s.pos); found && f.gap+dropped > m.cfg.maxGap {
			m.land(stepFalling, &f, speedCap)
		}
	}
}

func (m *motion) land(step string, f *floor, speedCap float64) {
	s := m.pawn
	if f.forbidding && f.normal.Z < 1 {
		m.probe.preferGround(f, step)
	}
	s.mode, s.vel.Z = sim.Walking, 0
	m.standOn(step, f, resetGap, speedCap)
	s.vel = s.vel.Limit(speedCap)
	m.trace.NoteVec(step, "landed", "vel", s.vel)
}

// preferGround replaces the edge of something that forbids stepping with other ground within the gap, if there is any.
// The smallest hop would otherwise mount that edge.
func (q *probe) preferGround(f *floor, step string) {
	pos, edgeZ := q.pawn.pos, f.height
	hit, met := q.sweepIf(step, "sweep down, for ground beside it", pos, up(-q.cfg.maxGap), 0, func(c collide.Contact) bool {
		return !q.forbidsStepping(&c) && q.cfg.isFloorShaped(&c) && c.Point.Z < edgeZ-flush
	})
	if met {
		q.setFloor(f, &hit.Contact, pos, float64(q.cfg.maxGap*hit.Fraction), 0)
	}
}
