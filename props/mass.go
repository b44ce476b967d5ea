package props

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// mass is a body on the server, with what the scenario and the game say of it, and what acted on it in its latest tick.
type mass struct {
	*track
	body                  *sim.Body
	kg, gravity           float64
	friction, restitution float64
	damping, spinDamping  float64
	// inertia has the moments about its own axes, for each kilogram.
	inertia geom.Vec3

	// loadedAt is the time of the row for which the rest is set.
	loadedAt time.Duration
	loaded   bool
	events   []sim.Event
	// from, vel and spin are its state at the start of the tick, with the tick's events applied.
	from, vel, spin geom.Vec3
	teleported      bool
	// accel is from gravity and the forces whose direction is known, and unsure bounds the rest. turning is from torque.
	accel, turning geom.Vec3
	unsure         float64
	driven         bool
	// contacts are the faces that it may have touched.
	contacts []oracle.Contact
}

func given(value *float64, otherwise float64) float64 {
	if value == nil {
		return otherwise
	}
	return *value
}

// bodyDrag is the highest rate at which a free body's velocity decays.
func bodyDrag(body *sim.Body, traits *sim.BodyTraits) float64 {
	return given(body.LinearDamping, traits.LinearDamping) + body.Grip
}

func newMass(t *track) *mass {
	b, usual := t.entity.body, &t.traits.Bodies
	m := &mass{
		track: t, body: b, kg: cmp.Or(b.Mass, usual.Mass), gravity: usual.Gravity,
		friction: given(b.Friction, usual.Friction), restitution: given(b.Restitution, usual.Restitution),
		damping: given(b.LinearDamping, usual.LinearDamping), spinDamping: given(b.AngularDamping, usual.AngularDamping),
		inertia: geom.V(1, 1, 1).Scale(0.4 * b.Sphere * b.Sphere),
	}
	if b.Weightless {
		m.gravity = 0
	}
	if x, y, z := b.Box.X*b.Box.X, b.Box.Y*b.Box.Y, b.Box.Z*b.Box.Z; b.Sphere == 0 {
		m.inertia = geom.V(y+z, x+z, x+y).Scale(1.0 / 12)
	}
	m.events = slices.DeleteFunc(slices.Clone(t.scenario.Events), func(e sim.Event) bool { return e.Entity != b.Name })
	return m
}

// massOf returns a body's mass, with its latest tick loaded.
func massOf(t *track) *mass {
	if t.entity.mass == nil || t.entity.mass.track != t {
		t.entity.mass = newMass(t)
	}
	m := t.entity.mass
	if !m.loaded || m.loadedAt != t.row.Time {
		m.loaded, m.loadedAt = true, t.row.Time
		m.load()
	}
	return m
}

func (m *mass) load() {
	before := cmp.Or(m.before, m.row)
	m.from, m.vel, m.spin, m.teleported = before.Pos, before.Vel, before.Spin, m.row.Cut
	for ; len(m.events) > 0 && m.events[0].Time <= m.node.start; m.events = m.events[1:] {
		if e := &m.events[0]; e.Kind == sim.Impulse {
			m.vel = m.vel.Add(e.Vector)
		} else if e.Kind == sim.Teleport {
			m.from, m.teleported = e.Vector, true
		}
	}
	m.accel, m.turning, m.unsure, m.driven = geom.V(0, 0, -m.gravity), geom.Vec3{}, 0, false
	if force := forceAt(m.body, m.node.start); force != nil {
		m.push(force.Force.Scale(1/m.kg), force.Local)
		torque, rot := force.Torque, before.Rot
		if !force.Local {
			torque = rot.Inverse().Rotate(torque)
		}
		m.turning = rot.Rotate(geom.V(torque.X/m.inertia.X, torque.Y/m.inertia.Y, torque.Z/m.inertia.Z)).Scale(geom.Degrees(1 / m.kg))
		m.driven = true
	}
	if driver := m.node.byName[m.body.Driver]; driver != nil && driver.row.Time == m.row.Time {
		thrust := given(m.body.Thrust, m.traits.Bodies.Thrust)
		if m.push(geom.V(thrust*driver.row.Input.Forward, 0, 0), true); !driver.row.Has.All(sim.HasInput) {
			m.unsure += math.Abs(thrust)
		}
		m.driven = m.driven || m.unsure > 0 || driver.row.Input.Forward != 0 || driver.row.Input.Right != 0
	}
	m.contacts = m.contacts[:0]
	if m.row.Mode != sim.Asleep || before.Mode != sim.Asleep {
		dt := m.dt.Seconds()
		reach := contactSkin + m.bodyTravel() + m.accel.Len()*dt*dt + m.swing()
		m.contacts = m.site.AppendContacts(m.contacts, m.hullAt(m.row.Pos), reach)
	}
}

// push adds an acceleration, which may turn with the body during the tick.
func (m *mass) push(accel geom.Vec3, local bool) {
	if local {
		rot := cmp.Or(m.before, m.row).Rot
		m.unsure += accel.Len() * min(2, m.turnedBy())
		accel = rot.Rotate(accel)
	}
	m.accel = m.accel.Add(accel)
}

// turnedBy bounds the radians by which it turned in the tick.
func (m *mass) turnedBy() float64 {
	return geom.Radians(max(m.spin.Len(), m.row.Spin.Len())) * m.dt.Seconds()
}

// swing bounds how far turning moved a box's corners.
func (m *mass) swing() float64 { return min(2, m.turnedBy()) * m.body.Box.Len() / 2 }

// decayed solves v' = accel − rate·v over a time.
func decayed(v, accel geom.Vec3, rate, dt float64) geom.Vec3 {
	if rate*dt < 1e-9 {
		return v.AddScaled(accel, dt)
	}
	kept := math.Exp(-rate * dt)
	return v.Scale(kept).AddScaled(accel, (1-kept)/rate)
}

// freeVel returns the velocity that it would have if it had touched nothing, and how far off another integrator may be.
func (m *mass) freeVel() (vel geom.Vec3, slack float64) {
	dt := m.dt.Seconds()
	vel = decayed(m.vel, m.accel, m.damping, dt)
	step := min(1, m.damping*dt)
	return vel, step*(step*m.vel.Len()+m.accel.Len()*dt)/2 + (m.unsure+m.body.Grip*max(m.vel.Len(), vel.Len()))*dt
}

// energy is for each kilogram, at a height of zero.
func (m *mass) energy(vel, spin geom.Vec3, rot geom.Quat) float64 {
	own := rot.Inverse().Rotate(spin).Scale(geom.Radians(1))
	return (vel.Dot(vel) + m.inertia.X*own.X*own.X + m.inertia.Y*own.Y*own.Y + m.inertia.Z*own.Z*own.Z) / 2
}

// lopsided is the ratio of the body's largest moment to its least.
func (m *mass) lopsided() float64 {
	return max(m.inertia.X, m.inertia.Y, m.inertia.Z) / min(m.inertia.X, m.inertia.Y, m.inertia.Z)
}
