package physics

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

const (
	// The solver goes round the contacts until none changes a speed by more than settled cm/s. With a larger figure,
	// or fewer rounds, tall stacks sway.
	settled   = 0.002
	maxRounds = 64
)

// mass is a body, or anything that it touches, as the solver sees it. Spin is in radians a second.
type mass struct {
	solid
	velocity
	// inverse and inverseInertia are zero for what contacts can't move.
	inverse        float64
	inverseInertia geom.Vec3
}

type velocity struct{ vel, spin geom.Vec3 }

func (m *mass) turning(torque geom.Vec3) geom.Vec3 {
	if m.inverse == 0 {
		return geom.Vec3{}
	}
	return m.axes.toWorld(times(m.axes.toLocal(torque), m.inverseInertia))
}

func (m *mass) moving() bool { return m.velocity != velocity{} }

// line is one direction in which a contact can give an impulse.
type line struct {
	direction, armA, armB, turnA, turnB geom.Vec3
	mass, impulse                       float64
}

// contact keeps one point of a from going into b.
type contact struct {
	a, b *mass
	// body is the index of a, and other that of b among the world's masses.
	body, other int
	// offset goes from the centre of a to the point.
	offset geom.Vec3
	gap    float64
	// The lines are along the normal, and two across it.
	normal, slip, side line
	// target is the least speed of parting that the contact allows, and closing the speed before the substep.
	target, closing float64

	friction, restitution float64
	// limit is the most impulse that it can give.
	limit float64
	// rollingArm times the normal impulse bounds rolled, the angular impulse that resists rolling.
	rollingArm float64
	rolled     geom.Vec3
}

func (c *contact) prepare(normal geom.Vec3, h float64) {
	offsetB := c.a.pos.Add(c.offset).AddScaled(normal, -c.gap).Sub(c.b.pos)
	relative := c.a.vel.Add(c.a.spin.Cross(c.offset)).Sub(c.b.vel.Add(c.b.spin.Cross(offsetB)))
	side := normal.Cross(relative)
	if side.Len() < tiny {
		side = anyAcross(normal)
	}
	side = side.Unit()
	c.normal, c.slip, c.side = c.along(normal, offsetB), c.along(side.Cross(normal), offsetB), c.along(side, offsetB)
	c.closing, c.target = -relative.Dot(normal), -max(c.gap, 0)/h
}

func anyAcross(v geom.Vec3) geom.Vec3 {
	if math.Abs(v.X) < 0.5 {
		return v.Cross(geom.V(1, 0, 0))
	}
	return v.Cross(geom.V(0, 1, 0))
}

func (c *contact) along(direction, offsetB geom.Vec3) line {
	l := line{direction: direction, armA: c.offset.Cross(direction), armB: offsetB.Cross(direction)}
	l.turnA, l.turnB = c.a.turning(l.armA), c.b.turning(l.armB)
	l.mass = 1 / (c.a.inverse + c.b.inverse + l.armA.Dot(l.turnA) + l.armB.Dot(l.turnB))
	return l
}

// wanted returns the whole impulse along a line that would bring the speed of parting to a target.
func (c *contact) wanted(l *line, target float64) float64 {
	speed := l.direction.Dot(c.a.vel.Sub(c.b.vel)) + l.armA.Dot(c.a.spin) - l.armB.Dot(c.b.spin)
	return l.impulse + float64((target-speed)*l.mass)
}

// setImpulse changes the whole impulse along a line.
func (c *contact) setImpulse(l *line, impulse float64) {
	more := impulse - l.impulse
	l.impulse = impulse
	if a := c.a; a.inverse != 0 {
		a.vel, a.spin = a.vel.AddScaled(l.direction, more*a.inverse), a.spin.AddScaled(l.turnA, more)
	}
	if b := c.b; b.inverse != 0 {
		b.vel, b.spin = b.vel.AddScaled(l.direction, -more*b.inverse), b.spin.AddScaled(l.turnB, -more)
	}
}

func (c *contact) solveNormal() {
	c.setImpulse(&c.normal, max(0, min(c.limit, c.wanted(&c.normal, c.target))))
}

func (c *contact) solveFriction() { c.rub(c.wanted(&c.slip, 0), c.wanted(&c.side, 0)) }

// rub sets the impulses across the normal, as far as friction allows them.
func (c *contact) rub(slip, side float64) {
	grip := geom.V(slip, side, 0).Limit(c.friction * c.normal.impulse)
	c.setImpulse(&c.slip, grip.X)
	c.setImpulse(&c.side, grip.Y)
}

func (c *contact) resistRolling() {
	most := func(v geom.Vec3) float64 { return max(v.X, v.Y, v.Z) }
	inertia := 1 / (most(c.a.inverseInertia) + most(c.b.inverseInertia))
	whole := c.rolled.AddScaled(c.b.spin.Sub(c.a.spin), inertia).Limit(c.rollingArm * c.normal.impulse)
	more := whole.Sub(c.rolled)
	c.rolled, c.a.spin, c.b.spin = whole, c.a.spin.Add(c.a.turning(more)), c.b.spin.Sub(c.b.turning(more))
}

func (c *contact) impulses() geom.Vec3 {
	return geom.V(c.normal.impulse, c.slip.impulse, c.side.impulse)
}

func solve(contacts []contact) {
	for range maxRounds {
		done := true
		for i := range contacts {
			c := &contacts[i]
			before := c.impulses()
			if c.rollingArm > 0 {
				c.resistRolling()
			}
			if c.friction > 0 {
				c.solveFriction()
			}
			c.solveNormal()
			done = done && c.impulses().Dist(before)*(c.a.inverse+c.b.inverse) < settled
		}
		if done {
			return
		}
	}
	// Out of rounds, a contact may be left with the friction of a push that it no longer gives.
	for i := range contacts {
		c := &contacts[i]
		c.rub(c.slip.impulse, c.side.impulse)
	}
}

// CachedForce is the force at one contact, from which the next substep starts.
type CachedForce struct {
	Body, Other   int
	Offset, Force geom.Vec3
}

// warmStart gives a contact the force that was cached at its place, if there is one, and uses that up.
func (c *contact) warmStart(cached []CachedForce, h float64) {
	const samePlace = 0.25 // of the body's size
	for i := range cached {
		s := &cached[i]
		if s.Other != c.other || s.Offset.Dist(c.offset) > samePlace*c.a.inner() || s.Force.Dot(c.normal.direction) <= 0 {
			continue
		}
		c.setImpulse(&c.normal, float64(s.Force.Dot(c.normal.direction)*h))
		// The normal may have turned since. With no friction, nothing would take back what is now across it.
		if c.friction > 0 {
			c.setImpulse(&c.slip, float64(s.Force.Dot(c.slip.direction)*h))
			c.setImpulse(&c.side, float64(s.Force.Dot(c.side.direction)*h))
		}
		s.Force = geom.Vec3{}
		return
	}
}

func (c *contact) cachedForce(h float64) CachedForce {
	impulse := c.normal.direction.Scale(c.normal.impulse).
		AddScaled(c.slip.direction, c.slip.impulse).AddScaled(c.side.direction, c.side.impulse)
	return CachedForce{c.body, c.other, c.offset, impulse.Scale(1 / h)}
}
