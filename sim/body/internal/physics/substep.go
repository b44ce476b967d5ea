package physics

import "github.com/retick/retick/sim/geom"

func (w *World) substep(h float64) {
	for i := range w.Bodies {
		w.measureTravel(i, h)
	}
	w.wakeDisturbed(h)
	for i := range w.Bodies {
		if m, spec := &w.masses[i], &w.config.Specs[i]; w.free(i) {
			m.inverse, m.inverseInertia = 1/spec.Mass, spec.inverseInertia()
		}
	}
	w.findContacts(h)
	for i := range w.Bodies {
		if w.free(i) {
			w.accelerate(i, h)
		}
	}
	w.markVelocities()
	w.warmStart(h)
	if solve(w.contacts); w.isLopsided() {
		w.limitEnergy() // what is left of the force that stopped the heavy one would throw it
	}
	w.noteImpulses(h)
	w.separateOverlaps(h)
	for i := range w.Bodies {
		if w.free(i) {
			w.advance(i, h)
		}
	}
	w.bounce()
	for i := range w.Bodies {
		if w.free(i) {
			w.keepVelocity(i, h)
		}
	}
}

func (w *World) acceleration(i int) geom.Vec3 {
	load := &w.Bodies[i].Load
	return load.Push.Add(w.masses[i].axes.toWorld(load.Thrust)).Sub(geom.V(0, 0, w.config.Specs[i].Gravity))
}

// sweep returns how far any point of a mass's surface moves toward something else, in h seconds.
func (m *mass) sweep(h float64) float64 {
	return float64((m.vel.Len() + float64(m.spin.Len()*m.Half.Len())) * h)
}

func (w *World) measureTravel(i int, h float64) {
	m, s := &w.masses[i], &w.scratch[i]
	s.before, s.parting, s.touched, s.struck = m.velocity, velocity{}, false, false
	s.travel = m.sweep(h) + min(float64(w.acceleration(i).Len()*h*h), float64(maxSpeed*h))
}

func (w *World) accelerate(i int, h float64) {
	m, spec := &w.masses[i], &w.config.Specs[i]
	m.vel = decay(m.vel, w.acceleration(i), spec.LinearDamping, h)
	m.spin = decay(m.spin, w.Bodies[i].Load.Turn.Scale(geom.Radians(1)), spec.AngularDamping, h)
	if spec.Grip > 0 {
		m.vel = approach(m.vel, m.axes[1], 0, spec.Grip, h)
	}
	if spec.Steering > 0 {
		m.spin = approach(m.spin, m.axes[2], geom.Radians(w.Bodies[i].Load.Steer), spec.Steering, h)
	}
	m.limit()
}

func (v *velocity) limit() { v.vel, v.spin = v.vel.Limit(maxSpeed), v.spin.Limit(maxSpin) }

// decay solves v' = a − rate·v exactly, so that free flight is the same at any frame rate.
func decay(v, a geom.Vec3, rate, h float64) geom.Vec3 {
	if rate < tiny {
		return v.AddScaled(a, h)
	}
	kept := geom.Exp(float64(-rate * h))
	return v.Scale(kept).AddScaled(a, (1-kept)/rate)
}

// approach brings the part of v along an axis toward a target.
func approach(v, axis geom.Vec3, target, rate, h float64) geom.Vec3 {
	return v.AddScaled(axis, (target-v.Dot(axis))*(1-geom.Exp(float64(-rate*h))))
}

func (w *World) warmStart(h float64) {
	cached := w.Forces
	for i := range w.contacts {
		c := &w.contacts[i]
		for len(cached) > 0 && cached[0].Body < c.body {
			cached = cached[1:]
		}
		own := 0
		for own < len(cached) && cached[own].Body == c.body {
			own++
		}
		c.warmStart(cached[:own], h)
	}
}

// impact reports whether the contact has stopped something that was fast enough to bounce.
func (w *World) impact(c *contact) bool {
	return c.normal.impulse > 0 && c.closing > w.config.BounceSpeed
}

// noteImpulses keeps the lasting forces for the next substep, and marks the bodies that took an impulse.
func (w *World) noteImpulses(h float64) {
	w.Forces = w.Forces[:0]
	for i := range w.contacts {
		c := &w.contacts[i]
		if c.normal.impulse == 0 {
			continue
		}
		for _, index := range [2]int{c.body, c.other} {
			if index < len(w.Bodies) {
				s := &w.scratch[index]
				s.touched, s.struck = true, s.struck || w.impact(c)
			}
		}
		switch b := &w.Bodies[c.body]; {
		case c.other > w.levelIndex():
			b.Pushed = b.Pushed || c.b.moving()
			if c.normal.direction.Z > 0 {
				b.Wake() // Asleep, it would stay in the air when the pawn left.
			}
		case !w.impact(c) && h >= shortestSubstep/2: // In a sliver of a step, a small impulse would be a huge force.
			w.Forces = append(w.Forces, c.cachedForce(h))
		}
	}
}

// separateOverlaps works out velocities that ease overlapping shapes apart. They move the bodies and are then dropped, so
// that an overlap never becomes a launch.
func (w *World) separateOverlaps(h float64) {
	const share, fastest = 0.4, 300 // of the overlap in each substep; cm/s
	solid := func(c *contact) bool { return c.other <= w.levelIndex() }
	overlap := false
	for i := range w.contacts {
		overlap = overlap || w.contacts[i].gap < -slop && solid(&w.contacts[i])
	}
	if !overlap {
		return
	}
	w.kept, w.easing = w.kept[:0], w.easing[:0]
	for i := range w.masses {
		w.kept = append(w.kept, w.masses[i].velocity)
		w.masses[i].velocity = velocity{}
	}
	for _, c := range w.contacts {
		if solid(&c) {
			c.normal.impulse, c.friction, c.rollingArm = 0, 0, 0
			if c.gap < -slop {
				c.target = min(fastest, share*(-c.gap-slop)/h)
			}
			w.easing = append(w.easing, c)
		}
	}
	solve(w.easing)
	for i := range w.scratch {
		w.scratch[i].parting = w.masses[i].velocity
	}
	for i := range w.masses {
		w.masses[i].velocity = w.kept[i]
	}
}

func (w *World) advance(i int, h float64) {
	m, s, b := &w.masses[i], &w.scratch[i], &w.Bodies[i]
	m.limit()
	mean := m.velocity
	if !s.touched {
		mean = velocity{s.before.vel.Lerp(m.vel, 0.5), s.before.spin.Lerp(m.spin, 0.5)}
	}
	w.moveTo(i, b.Pos.AddScaled(mean.vel.Add(s.parting.vel), h))
	b.Rot = Turned(b.Rot, mean.spin.Add(s.parting.spin).Scale(geom.Degrees(h)))
}

func (w *World) keepVelocity(i int, h float64) {
	m, s, b := &w.masses[i], &w.scratch[i], &w.Bodies[i]
	m.limit()
	b.Vel, b.Spin = m.vel, m.spin.Scale(geom.Degrees(1))
	accel := m.vel.Sub(s.before.vel).Scale(1 / h)
	if jolted := s.struck || s.touched && accel.Len() > w.acceleration(i).Len()+lastingAccel; !jolted {
		b.Accel, b.SpinAccel = accel, m.spin.Sub(s.before.spin).Scale(geom.Degrees(1/h))
	}
}
