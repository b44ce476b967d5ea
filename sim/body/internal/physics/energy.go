package physics

import (
	"math"
	"slices"
)

// markVelocities keeps the bodies' velocities for limitEnergy.
func (w *World) markVelocities() {
	for i := range w.scratch {
		w.scratch[i].marked = w.masses[i].velocity
	}
}

// limitEnergy takes back as much of what contacts have done since the mark as has given an island energy from nowhere.
func (w *World) limitEnergy() {
	w.findIslands(func(c *contact) bool { return c.normal.impulse > 0 })
	for i := range w.Bodies {
		if w.free(i) && w.root(i) == i && !w.isDrivenByContact(i) {
			w.limitIsland(i)
		}
	}
}

// isLopsided reports whether a body touches one that is so much lighter that the solver may run out of rounds.
func (w *World) isLopsided() bool {
	const ratio = 10
	return slices.ContainsFunc(w.contacts, func(c contact) bool {
		light, heavy := max(c.a.inverse, c.b.inverse), min(c.a.inverse, c.b.inverse)
		return heavy > 0 && light > ratio*heavy
	})
}

// isDrivenByContact reports whether a pawn, a moving box or a held body is doing work on an island.
func (w *World) isDrivenByContact(island int) bool {
	for i := range w.contacts {
		c := &w.contacts[i]
		body, driver := c.body, c.b
		if c.a.inverse == 0 {
			body, driver = c.other, c.a
		}
		if c.normal.impulse > 0 && driver.inverse == 0 && driver.moving() && w.root(body) == island {
			return true
		}
	}
	return false
}

func (w *World) limitIsland(island int) {
	const rounding = 1.005
	// With a share x of the change, twice the energy is a·x² + 2b·x + c.
	var a, b, c, most float64
	for i := range w.Bodies {
		if m, s := &w.masses[i], &w.scratch[i]; w.free(i) && w.root(i) == island {
			change := velocity{m.vel.Sub(s.marked.vel), m.spin.Sub(s.marked.spin)}
			work := w.acceleration(i).Dot(w.Bodies[i].Pos.Sub(m.pos)) / m.inverse
			a, b, c = a+m.product(change, change), b+m.product(change, s.marked), c+m.product(s.marked, s.marked)
			most += m.product(s.before, s.before) + float64(2*work)
		}
	}
	if most = max(most, c); a == 0 || a+float64(2*b)+c <= rounding*most {
		return
	}
	share := (math.Sqrt(float64(b*b)+float64(a*(most-c))) - b) / a
	for i := range w.Bodies {
		if m, s := &w.masses[i], &w.scratch[i]; w.free(i) && w.root(i) == island {
			m.velocity = velocity{s.marked.vel.Lerp(m.vel, share), s.marked.spin.Lerp(m.spin, share)}
		}
	}
	for i := range w.contacts {
		if c := &w.contacts[i]; w.root(c.body) == island {
			c.normal.impulse, c.slip.impulse, c.side.impulse = float64(c.normal.impulse*share), float64(c.slip.impulse*share), float64(c.side.impulse*share)
		}
	}
}

// product weighs two velocities by the mass and the inertia. That of a velocity with itself is twice its energy.
func (m *mass) product(u, v velocity) float64 {
	spins, k := times(m.axes.toLocal(u.spin), m.axes.toLocal(v.spin)), m.inverseInertia
	return u.vel.Dot(v.vel)/m.inverse + spins.X/k.X + spins.Y/k.Y + spins.Z/k.Z
}
