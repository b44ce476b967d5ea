package props

import (
	"math"
	"slices"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// judgeContact judges a body together with all that it may have touched, directly or through others. The first of such
// a group speaks for it.
func (w *momentum) judgeContact(m *mass) {
	w.group = append(w.group[:0], m)
	// outside is the speed of the fastest pawn or moving box that may have hit one of them.
	outside, meetsPawn := 0.0, false
	for i := 0; i < len(w.group); i++ {
		member := w.group[i]
		if member.before == nil || member.teleported || member.buried() ||
			i > 0 && member.row.Mode != sim.Asleep && member.entity.name < w.entity.name {
			return
		}
		outside = max(outside, member.surroundings.Speed)
		for _, other := range member.nearBody() {
			if other.entity.body == nil {
				outside, meetsPawn = max(outside, other.row.Vel.Len()+other.surroundings.Speed), true
			} else if !slices.ContainsFunc(w.group, func(o *mass) bool { return o.track == other }) {
				w.group = append(w.group, massOf(other))
			}
		}
	}
	w.judgeEnergy(outside)
	if !meetsPawn && outside > 0 && len(w.group) == 1 {
		w.judgeRider(m)
	}
	if meetsPawn || outside > 0 {
		return
	}
	w.judgeOverlap()
	normal, onePlane := w.planeTouched()
	if !onePlane || slices.ContainsFunc(w.group, func(m *mass) bool { return m.row.Mode == sim.Asleep }) {
		return
	}
	w.judgeImpulse(normal)
	switch {
	case len(w.group) == 1 && m.unsure == 0 && m.body.Driver == "":
		w.judgeBounce(m, normal)
		w.judgeFriction(m, normal, geom.Vec3{})
		w.judgeRolling(m, normal)
	case len(w.group) == 1 && normal.Z == 1:
		w.judgeSteering(m)
	case len(w.group) == 2 && normal == geom.Vec3{}:
		w.judgeRebound(w.group[0], w.group[1])
	}
}

// judgeEnergy allows the group the work of its forces, and what a pawn or a moving box can give it.
func (w *momentum) judgeEnergy(outside float64) {
	dt := w.dt.Seconds()
	var gained, allowed, kg float64
	for _, m := range w.group {
		before, after := m.energy(m.vel, m.spin, m.before.Rot), m.energy(m.row.Vel, m.row.Spin, m.row.Rot)
		rise, speed := m.row.Pos.Z-m.from.Z, math.Sqrt(2*max(before, after))
		force := m.accel.Dist(geom.V(0, 0, -m.gravity)) + m.unsure + geom.Radians(m.turning.Len())*boundingRadius(m.body)
		own := force*dt*(speed+force*dt) + w.share*before + w.tolerance*(speed+w.tolerance)
		// An integrator's step is off by this much, and lifting it out of an overlap raises it.
		own += m.gravity * (m.gravity*dt*min(dt, 0.02) + min(max(rise, 0), w.liftOf(m)))
		// A box whose spin is kept changes its energy as it tumbles.
		own += (m.lopsided() - 1) * min(1, 2*m.turnedBy()) * max(m.energy(geom.Vec3{}, m.spin, m.before.Rot), m.energy(geom.Vec3{}, m.row.Spin, m.row.Rot))
		if m.body.Driver != "" {
			steer := geom.Radians(given(m.body.Steering, w.traits.Bodies.Steering)) * boundingRadius(m.body)
			own += steer * (steer + speed)
		}
		// Each hit from outside can add twice its speed, and a tick may hold a few.
		const hits = 3
		own += 2*hits*outside*(math.Sqrt(2*before)+hits*outside) + m.gravity*outside*dt
		gained, allowed, kg = gained+m.kg*(after-before+m.gravity*rise), allowed+m.kg*own, kg+m.kg
	}
	if gained > allowed {
		// The size is the speed that the excess would give the whole group.
		f := tooMuch("energy gained", "it has more energy than it had, and nothing gave it any", "energy", allowed/kg, gained/kg, cmPerSecond)
		f.Size = math.Sqrt(2 * f.Size)
		w.fail(w.row, f)
	}
}

// liftOf bounds how far a body was in the level, or may have been in its neighbours, at the start of the tick.
func (w *momentum) liftOf(m *mass) float64 {
	lift := max(0, -m.gapBefore) + w.limits.bodySunk/10
	for _, other := range m.nearBody() {
		if other.before != nil && other.entity.body != nil {
			lift += max(0, boundingRadius(m.body)+boundingRadius(other.entity.body)-m.from.Dist(other.before.Pos))
		} else {
			lift += boundingRadius(m.body)
		}
	}
	return lift
}

// judgeOverlap asks that bodies with nothing to squeeze them don't go on into each other.
func (w *momentum) judgeOverlap() {
	if len(w.group) != 2 || w.group[0].driven || w.group[1].driven {
		return
	}
	a, b := w.group[0], w.group[1]
	reach := innerRadius(a.body) + innerRadius(b.body)
	depth, depthBefore := reach-a.row.Pos.Dist(b.row.Pos), reach-a.from.Dist(b.from)
	// A solver lets a heavy body sink into a light one that can't give way.
	allowed := w.limits.bodySunk + reach/4
	// Boxes that have been put deep in each other part along a face, which may bring their centres nearer at first.
	sinks := depth > max(allowed, depthBefore) && (depthBefore <= allowed || a.body.Sphere > 0 && b.body.Sphere > 0)
	if sinks && (len(a.contacts)+len(b.contacts) == 0 || max(a.kg/b.kg, b.kg/a.kg) <= 10) {
		w.fail(w.row, tooMuch("through another", "it moves on into "+b.entity.name, "depth", allowed, depth, centimetres))
	}
}

// planeTouched returns the normal of the one plane of the level that the group may have touched, or zero for none.
func (w *momentum) planeTouched() (normal geom.Vec3, only bool) {
	for _, m := range w.group {
		if len(m.contacts) == 0 {
			continue
		}
		if face := oracle.Nearest(m.contacts).Face; normal == (geom.Vec3{}) {
			if normal, w.plane = face.Up, face.Triangle[0]; normal.Dot(m.row.Pos.Sub(w.plane)) < 0 {
				normal = normal.Neg()
			}
		}
		// What lies behind the plane can't be reached.
		sticksOut := func(c oracle.Contact) bool {
			return slices.ContainsFunc(c.Face.Triangle[:], func(p geom.Vec3) bool { return p.Sub(w.plane).Dot(normal) > stillness })
		}
		if normal == (geom.Vec3{}) || m.row.Pos.Sub(w.plane).Dot(normal) < 0 || slices.ContainsFunc(m.contacts, sticksOut) || !w.overPlane(m, normal) {
			return normal, false
		}
	}
	return normal, true
}

// overPlane reports whether the plane goes on under all of a body's way in the tick.
func (w *momentum) overPlane(m *mass, normal geom.Vec3) bool {
	// These are the corners of a square round the circle that it can reach.
	across := normal.Cross(geom.V(0, 0, 1))
	if across.Len() < 0.5 {
		across = normal.Cross(geom.V(1, 0, 0))
	}
	across = across.Unit().Scale(math.Sqrt2 * (boundingRadius(m.body) + m.bodyTravel()))
	foot := m.row.Pos.AddScaled(normal, -m.row.Pos.Sub(w.plane).Dot(normal))
	for _, way := range [...]geom.Vec3{across, across.Neg(), normal.Cross(across), across.Cross(normal)} {
		if at := foot.Add(way); m.site.Crossing(at.AddScaled(normal, 0.1), at.AddScaled(normal, -0.1)) == nil {
			return false
		}
	}
	return true
}

// judgeImpulse takes the group's change of momentum, less what gravity, forces and damping did. Bodies give each other
// none. A plane can only push, and rub by its friction.
func (w *momentum) judgeImpulse(normal geom.Vec3) {
	var impulse geom.Vec3
	var allowed, kg, friction float64
	for _, m := range w.group {
		free, slack := m.freeVel()
		change := m.row.Vel.Sub(free)
		// Damping acts on the new velocity for an unknown part of the tick.
		damped := math.Expm1((m.damping+m.body.Grip)*w.dt.Seconds()) * max(change.Len(), w.fastest()*float64(min(1, len(w.group)-1)))
		impulse, kg = impulse.AddScaled(change, m.kg), kg+m.kg
		allowed += m.kg * (w.tolerance + slack + damped + w.share*change.Len())
		friction = max(friction, m.friction, w.traits.Bodies.Friction)
	}
	pushed := impulse.Dot(normal)
	excess := max(-pushed, impulse.AddScaled(normal, -pushed).Len()-friction*max(pushed, 0))
	if allowed *= 1 + friction; excess > allowed {
		w.fail(w.row, tooMuch("not kept", "a collision changed the momentum of the bodies in it by more than the level can have", "vel", allowed/kg, excess/kg, cmPerSecond))
	}
}

// fastest is the highest speed in the group at either end of the tick.
func (w *momentum) fastest() (speed float64) {
	for _, m := range w.group {
		speed = max(speed, m.vel.Len(), m.row.Vel.Len())
	}
	return speed
}

// judgeBounce holds a ball that meets a plane to its restitution.
func (w *momentum) judgeBounce(m *mass, normal geom.Vec3) {
	if normal == (geom.Vec3{}) || m.body.Sphere == 0 {
		return
	}
	free, slack := m.freeVel()
	dt := w.dt.Seconds()
	closing, parting := -m.vel.Dot(normal), m.row.Vel.Dot(normal)
	// The impact came at an unknown moment of the tick.
	unsure := 2*(slack+free.Sub(m.vel).Len()+math.Abs(m.accel.Dot(normal))*dt) + w.tolerance + w.share*closing
	// A solver may stop it short of the surface in one tick, and bounce it in the next.
	if closing < w.traits.Bodies.BounceSpeed+2*unsure || parting < -w.tolerance-unsure/2 {
		return
	}
	w.judgeRestitution(closing, parting, unsure, m.restitution, m.restitution)
}

// judgeRebound is the same for two balls in the air. Engines combine their restitutions in different ways.
func (w *momentum) judgeRebound(a, b *mass) {
	freeA, slackA := a.freeVel()
	freeB, slackB := b.freeVel()
	push := a.row.Vel.Sub(freeA)
	way := a.from.Sub(b.from).Unit()
	unsure := 2*(slackA+slackB+freeA.Sub(freeB).Dist(a.vel.Sub(b.vel))) + w.tolerance
	closing, parting := b.vel.Sub(a.vel).Dot(way), a.row.Vel.Sub(b.row.Vel).Dot(way)
	headOn := closing > 0.999*a.vel.Dist(b.vel) && push.Dot(way) > 0.999*push.Len()
	if a.body.Sphere > 0 && b.body.Sphere > 0 && headOn && closing > w.traits.Bodies.BounceSpeed+2*unsure && parting > -unsure {
		w.judgeRestitution(closing, parting, unsure+w.share*closing, a.restitution*b.restitution, max(a.restitution, b.restitution))
	}
}

func (w *momentum) judgeRestitution(closing, parting, unsure, least, most float64) {
	if limit := most*closing + unsure; parting > limit {
		w.fail(w.row, tooMuch("bounce too strong", "it bounced faster than its restitution allows", "vel", limit, parting, cmPerSecond))
	} else if limit := least*closing - unsure; parting < limit {
		w.fail(w.row, tooLittle("bounce too weak", "it bounced more slowly than its restitution asks", "vel", limit, parting, cmPerSecond))
	}
}

// judgeFriction asks that a body which slides on a plane all through a tick is slowed by its friction. The plane moves at
// the velocity floor.
func (w *momentum) judgeFriction(m *mass, normal, floor geom.Vec3) {
	flat := func(v geom.Vec3) geom.Vec3 { return v.AddScaled(normal, -v.Dot(normal)) }
	slip := func(vel, spin geom.Vec3) geom.Vec3 {
		return flat(vel.Sub(floor).Add(spin.Scale(geom.Radians(1)).Cross(normal.Scale(-m.body.Sphere))))
	}
	free, slack := m.freeVel()
	change := m.row.Vel.Sub(free)
	before, after := slip(m.vel, m.spin), slip(m.row.Vel, m.row.Spin)
	whirl := geom.Radians(max(m.spin.Len(), m.row.Spin.Len())) * m.body.Box.Len()
	// A ball that has gripped slips again if it bounces off a slope, or if damping slows its spin and its speed unequally.
	reopened := (flat(m.accel).Len() + math.Abs(m.damping-m.spinDamping)*m.vel.Len()) * w.dt.Seconds()
	if normal == (geom.Vec3{}) || min(before.Len(), after.Len()) < briskSpeed+2*whirl+reopened || before.Unit().Dot(after.Unit()) < 0.95 {
		return
	}
	// A ball that an engine keeps from spinning faster slips from row to row, though it grips in each step.
	if m.body.Sphere > 0 && m.row.Spin.Len() > maxJudgedSpin {
		return
	}
	// The corners of a box don't all slide the same way.
	const along = 0.8
	least := along*change.Dot(normal)*m.friction - w.tolerance*min(1, 60*w.dt.Seconds()) - slack
	if slowed := -change.Dot(before.Unit()); slowed < least*math.Exp(-m.damping*w.dt.Seconds()) {
		w.fail(w.row, tooLittle("no friction", "it slides, and its friction doesn't slow it", "vel", least, slowed, cmPerSecond))
	}
}
