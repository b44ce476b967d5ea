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
	if struck {
		w.markVelocities()
		solve(w.contacts)
		// To ask each contact for a share of its closing speed can add energy: where friction turns a box, or a light body
		// is held between the floor and a heavy one that it has hit.
		w.limitEnergy()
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
