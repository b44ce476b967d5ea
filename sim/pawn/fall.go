package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// fall runs a slice in the air, and returns the time that a landing left unused.
func (p *motion) fall(h float64) (unused float64) {
	was, before := p.vel, p.pos.Z
	delta := p.fallVelocity(h)
	p.trace.NoteVec(stepFalling, "accelerated", "vel", p.vel)
	p.walls.reset(delta, p.vel)
	p.walls.steering, p.walls.left = p.vel.Sub(was).Flat(), h
	for range mostBumps {
		var hit collide.Hit
		if !p.moveBy(&hit, stepFalling, delta) {
			p.landInGap(before - p.pos.Z)
			return 0
		}
		delta = p.walls.spend(delta, hit.Fraction)
		if p.landOn(&hit.Contact) {
			return p.walls.left
		}
		if delta = p.deflect(delta, &hit.Contact); negligible(delta) {
			break
		}
	}
	return 0
}

// fallVelocity applies gravity and air control, and returns the move, which is exact for both.
func (p *motion) fallVelocity(h float64) geom.Vec3 {
	level := p.vel.Flat()
	steered := level.AddScaled(p.accel.Flat(), p.airControl*h).Limit(max(p.cap, level.Len()))
	delta := level.Add(steered).Scale(h / 2)

	rise := max(p.vel.Z, -p.terminalSpeed)
	gaining := min(h, (rise+p.terminalSpeed)/p.gravity)
	steered.Z = max(rise-float64(p.gravity*gaining), -p.terminalSpeed)
	delta.Z = float64((rise+steered.Z)*gaining/2) + float64(steered.Z*(h-gaining))
	p.vel = steered
	return delta
}

// landOn lands if what was hit is a floor. A pawn that is still rising slides past edges and out of wedges. What is
// straight below comes before an edge that was hit, or the floor would depend on which of two contacts was met first.
func (p *motion) landOn(c *collide.Contact) bool {
	var f floor
	switch {
	case p.walkable(c.Normal.Z):
		p.setFloor(&f, c, p.pos, 0, 0)
	case p.vel.Z > 0:
		return false
	case p.floorInGap(stepFalling, &f):
	case p.isFloorShaped(c):
		p.setFloor(&f, c, p.pos, 0, 0)
	default:
		return false
	}
	p.land(stepFalling, &f)
	return true
}

// landInGap lands a pawn that has just dropped into the floor gap, so that it doesn't dip to the floor and bob up.
func (p *motion) landInGap(dropped float64) {
	var f floor
	if p.vel.Z <= 0 && p.floorInGap(stepFalling, &f) && f.gap+dropped > p.maxGap {
		p.land(stepFalling, &f)
	}
}

func (p *motion) floorInGap(step string, f *floor) bool {
	return p.findFloor(step, p.pos, p.maxGap, f) && f.gap <= p.maxGap+leastMove
}

// preferGround keeps a pawn that is still within the gap of other ground off the edge of what forbids stepping. The
// least hop would otherwise mount it.
func (p *motion) preferGround(step string, f *floor) {
	var hit collide.Hit
	down := up(-p.maxGap)
	met := p.scene.SweepIf(&hit, p.capsuleAt(p.pos), down, p.skin, func(c collide.Contact) bool {
		return !p.forbidsStepping(&c) && p.isFloorShaped(&c) && c.Point.Z < f.height-flush
	})
	if p.trace != nil {
		p.noteSweep(step, "sweep down, for ground beside it", p.pos, down, &hit, met)
	}
	if met {
		p.setFloor(f, &hit.Contact, p.pos, float64(p.maxGap*hit.Fraction), 0)
	}
}

func (p *motion) land(step string, f *floor) {
	if f.forbidding && f.normal.Z < 1 {
		p.preferGround(step, f)
	}
	p.mode, p.vel.Z = sim.Walking, 0
	p.standOn(step, f, true)
	p.vel = p.vel.Limit(p.cap)
	p.trace.NoteVec(step, "landed", "vel", p.vel)
}
