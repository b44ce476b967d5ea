package physics

import (
	"cmp"
	"math"
	"slices"

	"github.com/retick/retick/sim/geom"
)

const (
	// sameNormal is the cosine within which two touches count as one surface.
	sameNormal = 0.9999
	// flush is by how many centimetres a triangle may stick out of a surface and still be hidden by it.
	flush = 0.01
)

// Level appends the triangles that may reach into some bounds, in an order that depends on the level alone.
type Level func(dst []geom.Triangle, within geom.Bounds) []geom.Triangle

// levelQuery answers questions about a level's triangles.
type levelQuery struct {
	level     Level
	triangles []geom.Triangle
	ranked    []candidate
	surfaces  []surface
	edgewise  []edgeTouch
}

// edgeTouch is a box's touch with the rim of a triangle.
type edgeTouch struct {
	touch
	triangle *geom.Triangle
}

type candidate struct {
	triangle *geom.Triangle
	nearest  geom.Vec3
	distance float64
}

// surface is the touches of one body with one plane of the level.
type surface struct {
	normal geom.Vec3
	// offset is the plane's distance from the origin.
	offset float64
	points []point
}

// holds reports whether a triangle lies in the surface's plane.
func (s *surface) holds(triangle *geom.Triangle) bool {
	return !slices.ContainsFunc(triangle[:], func(p geom.Vec3) bool { return math.Abs(p.Dot(s.normal)-s.offset) > flush })
}

// candidates returns the triangles near a solid, the nearest to its centre first.
func (s *levelQuery) candidates(a *solid, margin float64) []candidate {
	s.triangles, s.ranked = s.level(s.triangles[:0], a.bounds().Grow(margin)), s.ranked[:0]
	for i := range s.triangles {
		if triangle := &s.triangles[i]; triangle.Area() > 0 {
			nearest := nearestOnTriangle(triangle, a.pos)
			s.ranked = append(s.ranked, candidate{triangle, nearest, nearest.Dist(a.pos)})
		}
	}
	slices.SortStableFunc(s.ranked, func(p, q candidate) int { return cmp.Compare(p.distance, q.distance) })
	return s.ranked
}

// touching returns the surfaces within margin of a solid. They are valid until the next call.
func (s *levelQuery) touching(a *solid, margin float64) []surface {
	s.surfaces, s.edgewise = s.surfaces[:0], s.edgewise[:0]
	var t touch
	for _, c := range s.candidates(a, margin) {
		switch {
		case !t.touchTriangle(a, c.triangle, c.nearest, margin) || t.count == 0:
		case a.round() || math.Abs(t.normal.Dot(c.triangle.Normal())) >= 1-tiny*tiny:
			s.add(&t, c.triangle)
		default:
			s.edgewise = append(s.edgewise, edgeTouch{t, c.triangle})
		}
	}
	// These come last, since a tilted box may have its lowest corner over another triangle than its centre.
	for i := range s.edgewise {
		e := &s.edgewise[i]
		if flat := slices.IndexFunc(s.surfaces, func(known surface) bool { return known.holds(e.triangle) }); flat >= 0 {
			// The rim is only a seam, and what counts is the corners over the face.
			e.normal = s.surfaces[flat].normal
			e.atFaces(&hull{box: a}, &hull{triangle: e.triangle}, e.normal, margin)
		}
		s.add(&e.touch, e.triangle)
	}
	for i := range s.surfaces {
		s.surfaces[i].reducePoints(a)
	}
	return s.surfaces
}

// add keeps a touch, unless its triangle lies behind a nearer surface. That is what lets a body slide over the seams of
// a flat floor without tripping on them.
func (s *levelQuery) add(t *touch, triangle *geom.Triangle) {
	shape := hull{triangle: triangle}
	for i := range s.surfaces {
		if known := &s.surfaces[i]; known.normal.Dot(t.normal) >= sameNormal {
			known.points = append(known.points, t.points[:t.count]...)
			return
		}
	}
	for _, known := range s.surfaces {
		if shape.reach(known.normal) <= known.offset+flush {
			return
		}
	}
	s.surfaces = slices.Grow(s.surfaces, 1)[:len(s.surfaces)+1]
	last := &s.surfaces[len(s.surfaces)-1]
	*last = surface{t.normal, shape.reach(t.normal), append(last.points[:0], t.points[:t.count]...)}
}

func deepestOf(points []point) point {
	return slices.MinFunc(points, func(p, q point) int { return cmp.Compare(p.gap, q.gap) })
}

// reducePoints keeps a sphere's deepest point, or a box's outermost points and its deepest.
func (s *surface) reducePoints(a *solid) {
	deepest := deepestOf(s.points)
	if a.round() {
		s.points = append(s.points[:0], deepest)
		return
	}
	if len(s.points) <= 4 {
		return
	}
	along := slices.MinFunc(a.axes[:], func(p, q geom.Vec3) int {
		return cmp.Compare(p.Cross(s.normal).Len(), q.Cross(s.normal).Len())
	})
	across := a.axes[(slices.Index(a.axes[:], along)+1)%3]
	along = s.normal.Cross(across)
	var store [5]point
	kept := store[:0]
	for _, way := range [4]geom.Vec3{along.Add(across), along.Sub(across), across.Sub(along), along.Add(across).Neg()} {
		outermost := slices.MaxFunc(s.points, func(p, q point) int { return cmp.Compare(way.Dot(p.pos), way.Dot(q.pos)) })
		if !slices.Contains(kept, outermost) {
			kept = append(kept, outermost)
		}
	}
	if !slices.ContainsFunc(kept, func(p point) bool { return p.gap <= deepest.gap+faceBias }) {
		kept = append(kept, deepest)
	}
	s.points = append(s.points[:0], kept...)
}

// blocks reports whether a straight path meets the level.
func (s *levelQuery) blocks(from, to geom.Vec3) bool {
	s.triangles = s.level(s.triangles[:0], geom.Bounds{Min: from.Min(to), Max: from.Max(to)}.Grow(flush))
	for i := range s.triangles {
		if crosses(&s.triangles[i], from, to) {
			return true
		}
	}
	return false
}

// deepest returns the triangle that a solid overlaps most, and how. With no overlap, the touch is zero.
func (s *levelQuery) deepest(a *solid) (triangle geom.Triangle, overlap touch) {
	var t touch
	for _, c := range s.candidates(a, 0) {
		if t.touchTriangle(a, c.triangle, c.nearest, overlap.gap) && t.gap < overlap.gap {
			triangle, overlap = *c.triangle, t
		}
	}
	return triangle, overlap
}

// offPlane returns the way out of a triangle's plane, on the side of the solid's centre.
func offPlane(a *solid, triangle *geom.Triangle) (normal geom.Vec3, depth float64) {
	normal = triangle.Normal()
	normal = normal.Scale(sign(normal.Dot(a.pos.Sub(triangle[0]))))
	return normal, normal.Dot(triangle[0]) + (&hull{box: a}).reach(normal.Neg()) + a.Radius
}
