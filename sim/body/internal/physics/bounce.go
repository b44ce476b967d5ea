package physics

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

// bounce comes after the move, so that a body leaves from the surface and not from where the substep found it.
func (w *World) bounce() {
	struck := false
	for i := range w.contacts {
		if c := &w.contacts[i]; w.impact(c) {
			c.target, struck = float64(c.restitution*w.speedOfImpact(c)), true
		} else if c.normal.impulse == 0 && c.gap > slop {
			// Its gap is still open. Were it to hold a body now, whatever bounced off that body would gain energy.
			c.limit = 0
		}
	}
	if !struck {
		return
	}
	for i := range w.scratch {
		w.scratch[i].stopped = w.masses[i].velocity
	}
	solve(w.contacts)
	w.findIslands(func(c *contact) bool { return c.normal.impulse > 0 })
	for i := range w.Bodies {
		if w.free(i) && w.root(i) == i && !w.isDrivenByContact(i) {
			w.limitBounce(i)
		}
	}
}

// speedOfImpact adds what a contact gained while its gap closed, so that a perfect bounce keeps its height.
func (w *World) speedOfImpact(c *contact) float64 {
	var parting geom.Vec3
	if c.a.inverse != 0 {
		parting = w.acceleration(c.body)
	}
	if c.b.inverse != 0 {
		parting = parting.Sub(w.acceleration(c.other))
	}
	return math.Sqrt(max(0, float64(c.closing*c.closing)-float64(2*parting.Dot(c.normal.direction)*max(c.gap, 0))))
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

// limitBounce weakens an island's bounce until it gains no energy. Asking each contact for a share of its closing speed
// can add some: where friction turns a box, or a light body is held between the floor and a heavy one that it has hit.
func (w *World) limitBounce(island int) {
	const rounding = 1.005
	// With a share x of the bounce, twice the energy is a·x² + 2b·x + c.
	var a, b, c, most float64
	for i := range w.Bodies {
		if m, s := &w.masses[i], &w.scratch[i]; w.free(i) && w.root(i) == island {
			change := velocity{m.vel.Sub(s.stopped.vel), m.spin.Sub(s.stopped.spin)}
			work := w.acceleration(i).Dot(w.Bodies[i].Pos.Sub(m.pos)) / m.inverse
			a, b, c = a+m.product(change, change), b+m.product(change, s.stopped), c+m.product(s.stopped, s.stopped)
			most += m.product(s.before, s.before) + float64(2*work)
		}
	}
	if most = max(most, c); a == 0 || a+float64(2*b)+c <= rounding*most {
		return
	}
	share := (math.Sqrt(float64(b*b)+float64(a*(most-c))) - b) / a
	for i := range w.Bodies {
		if m, s := &w.masses[i], &w.scratch[i]; w.free(i) && w.root(i) == island {
			m.velocity = velocity{s.stopped.vel.Lerp(m.vel, share), s.stopped.spin.Lerp(m.spin, share)}
		}
	}
}

// product weighs two velocities by the mass and the inertia. That of a velocity with itself is twice its energy.
func (m *mass) product(u, v velocity) float64 {
	spins, k := times(m.axes.toLocal(u.spin), m.axes.toLocal(v.spin)), m.inverseInertia
	return u.vel.Dot(v.vel)/m.inverse + spins.X/k.X + spins.Y/k.Y + spins.Z/k.Z
}
