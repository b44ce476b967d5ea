package physics

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

// findContacts lists each body's contacts with the level last, so that the solver satisfies those best.
func (w *World) findContacts(h float64) {
	w.contacts = w.contacts[:0]
	level := w.levelIndex()
	var t touch
	for i := range w.Bodies {
		for j := i + 1; j < len(w.masses); j++ {
			movable := w.free(i) || j < len(w.Bodies) && w.free(j)
			if movable && j != level && w.near(&t, i, j, h) {
				w.addContacts(i, j, t.normal, t.points[:t.count], h)
			}
		}
		if w.free(i) {
			for _, s := range w.levelQuery.touching(&w.masses[i].solid, skin+w.scratch[i].travel) {
				w.addContacts(i, level, s.normal, s.points, h)
			}
		}
	}
}

// near reports whether body i could meet mass j, which is not the level, in a substep of h seconds.
func (w *World) near(t *touch, i, j int, h float64) bool {
	a, b := &w.masses[i], &w.masses[j]
	margin := skin + w.scratch[i].travel
	switch level := w.levelIndex(); {
	case j < len(w.Bodies):
		return t.touchSolid(&a.solid, &b.solid, margin+w.scratch[j].travel)
	case j < level:
		return t.touchSolid(&a.solid, &b.solid, margin+b.sweep(h))
	default:
		return t.touchPawn(&a.solid, &w.pawns[j-level-1], b.pos, margin+b.sweep(h))
	}
}

func (w *World) addContacts(i, j int, normal geom.Vec3, points []point, h float64) {
	a, b, spec := &w.masses[i], &w.masses[j], &w.config.Specs[i]
	c := contact{
		a: a, b: b, body: i, other: j, limit: math.Inf(1),
		friction: spec.Friction, restitution: spec.Restitution,
		rollingArm: w.config.RollingResistance * max(a.Radius, b.Radius),
	}
	if j < len(w.Bodies) {
		other := &w.config.Specs[j]
		c.friction, c.restitution = math.Sqrt(spec.Friction*other.Friction), max(spec.Restitution, other.Restitution)
	}
	for _, p := range points {
		c.offset, c.gap = p.pos.Sub(a.pos), p.gap
		if a.round() {
			c.offset = normal.Scale(-a.Radius)
		}
		c.prepare(normal, h)
		w.contacts = append(w.contacts, c)
		if j > w.levelIndex() {
			w.makePawnContact(&w.contacts[len(w.contacts)-1], h)
		}
	}
}

// makePawnContact takes away a contact's friction and limits its force. Bodies don't block pawns, so a body that is
// trapped in front of one has to overlap it.
func (w *World) makePawnContact(c *contact, h float64) {
	// A pawn that has sunk into a body sheds the overlap at this rate, by at most this share of its own speed.
	const shedRate, shedShare = 10, 0.25
	speed := max(0, c.b.vel.Dot(c.normal.direction))
	c.friction, c.rollingArm, c.restitution = 0, 0, w.config.Kick
	perfectBounce := 2 * (speed + w.scratch[c.body].travel/h) / c.a.inverse
	c.limit = min(w.config.PushForce*h, perfectBounce)
	if c.gap < 0 {
		c.target = min(-c.gap*shedRate, speed*shedShare)
	}
}
