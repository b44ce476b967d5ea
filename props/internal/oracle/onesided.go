package oracle

import (
	"math"
	"slices"

	"github.com/retick/retick/sim/geom"
)

// OneSided returns the world as a game sees it whose triangles and polygons have no backs. Boxes stay solid.
func (w *World) OneSided() *World {
	view := *w
	view.oneSided = true
	return &view
}

func (s *Site) hasNoBack(f *Face) bool { return f.oneSided || s.world.oneSided && f.box < 0 }

func (f *Face) front() geom.Vec3 {
	if f.facesDown {
		return f.Up.Neg()
	}
	return f.Up
}

// Behind reports whether the face is one-sided, and the point is on the side that doesn't collide.
func (s *Site) Behind(f *Face, p geom.Vec3) bool {
	return s.hasNoBack(f) && p.Sub(f.Triangle[0]).Dot(f.front()) < 0
}

// fromBehind reports whether a contact is with the back of a one-sided face. One with its edge, side on, is not.
func (s *Site) fromBehind(c *Contact) bool {
	const sideOn = 0.1
	return s.hasNoBack(c.Face) && c.Normal.Dot(c.Face.front()) < -sideOn
}

// AppendBacks appends the one-sided faces that the hull overlaps and that a point is behind.
func (s *Site) AppendBacks(faces []*Face, h Hull, p geom.Vec3) []*Face {
	for _, f := range s.facesIn(h.Bounds()) {
		if s.Behind(f, p) && !slices.Contains(faces, f) && h.Overlaps(f) {
			faces = append(faces, f)
		}
	}
	return faces
}

// Overlaps reports whether the hull meets either side of a face.
func (h Hull) Overlaps(f *Face) bool {
	_, near := h.contact(f, 0)
	return near
}

// Continues reports whether two faces lie in one plane and face the same way, as the triangles of a wall do.
func (f *Face) Continues(g *Face) bool {
	const parallel, inPlane = 0.99, 1 // the cosine of 8°, and centimetres
	corner := slices.ContainsFunc(g.Triangle[:], func(p geom.Vec3) bool { return math.Abs(p.Sub(f.Triangle[0]).Dot(f.Up)) < inPlane })
	return corner && f.front().Dot(g.front()) > parallel
}
