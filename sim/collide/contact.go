package collide

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/retick/retick/sim/geom"
)

// Contact is where a solid is nearest to the shape asked about. Its methods hold until the scene's time or actors change.
type Contact struct {
	// Point is on the solid, and Normal leads from there to the shape.
	Point, Normal geom.Vec3
	// Distance is the space between them; an overlap is negative.
	Distance float64

	solid *solid
}

// set takes a capsule, how far it has moved, and its approach to a solid from there.
func (c *Contact) set(s *solid, shape *Capsule, moved geom.Vec3, at approach) {
	low, length := shape.axis(s.origin)
	point := s.nearestPoint(low.Add(moved), length, at).AddScaled(at.normal, s.round)
	c.Point, c.Normal, c.Distance, c.solid = s.origin.Add(point), at.normal, at.distance-s.round-shape.Radius, s
}

// Shape returns the name of the mesh, box, polygon or actor.
func (c *Contact) Shape() string { return c.solid.shape.name }

// Box returns the index in the level's boxes, or −1.
func (c *Contact) Box() int { return c.solid.shape.box }

// Moving reports whether the solid is a box with a path or a spin.
func (c *Contact) Moving() bool { return c.solid.shape.moving }

// Actor reports whether the solid is an [Actor].
func (c *Contact) Actor() bool { return c.solid.shape.actor }

// Top returns the height of the highest point of the triangle, box or actor.
func (c *Contact) Top() float64 { return c.solid.bounds.Max.Z }

// Face returns the normal of the face that Point is on, on the side of the shape. It differs from Normal at an edge or a
// corner, where a box gives the most upward of its faces. It is zero for a triangle with no area.
func (c *Contact) Face() geom.Vec3 {
	s := c.solid
	switch {
	case !s.block && s.facing.Dot(c.Normal) < 0:
		return geom.Vec3{}.Sub(s.facing)
	case !s.block:
		return s.facing
	case s.round == 0 && c.Normal.Z > 0:
		return geom.V(0, 0, 1)
	}
	return c.Normal
}

// Triangle returns the index in [sim.Level.Faces], or −1 for a moving box or an actor.
func (c *Contact) Triangle() int {
	s := c.solid
	if s.shape.moving || s.shape.actor {
		return -1
	}
	index, least := 0, math.MaxFloat64
	if s.block {
		for i, t := range s.bounds.Triangles() {
			face := triangleSolid(t, nil, 0)
			if d := face.nearestToPoint(c.Point.Sub(face.origin)).distance; d < least-arrived {
				index, least = i, d
			}
		}
	}
	return int(s.order) + index
}

// Contacts appends a contact for each solid that is nearer to the capsule than margin, in order of triangle index.
func (s *Scene) Contacts(dst []Contact, c *Capsule, margin float64) []Contact {
	start := len(dst)
	q := &s.query
	q.set(c, geom.Vec3{}, margin)
	n := s.staticNear(q)
	for from := 0; from < len(n.solids); from += maxCulled {
		for kept := n.candidates(from, q); kept != 0; kept &= kept - 1 {
			if i := from + bits.TrailingZeros64(kept); n.inRegion(i, q) {
				near := n.solids[i]
				at := near.nearest(c.axis(near.origin))
				n.setPlane(i, at.normal)
				dst = q.appendContact(dst, near, at)
			}
		}
	}
	for _, near := range s.movingNear(&q.region) {
		dst = q.appendContact(dst, near, near.nearest(c.axis(near.origin)))
	}
	if len(dst) > start+1 {
		slices.SortFunc(dst[start:], func(a, b Contact) int { return cmp.Compare(a.solid.order, b.solid.order) })
	}
	return dst
}

func (q *query) appendContact(dst []Contact, s *solid, at approach) []Contact {
	if at.distance-s.round-q.Radius < q.skin {
		dst = append(dst, Contact{})
		dst[len(dst)-1].set(s, &q.Capsule, geom.Vec3{}, at)
	}
	return dst
}
