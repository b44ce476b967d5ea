package oracle

import (
	"cmp"
	"math"
	"slices"

	"github.com/retick/retick/sim/geom"
)

// Climb returns the highest foothold in the bounds that can be reached by starting at or below a height, and then
// rising by no more than a step at a time. A foothold is a walkable face, or a corner or gentle edge of any face. With
// none in reach the result is minus infinity.
func (s *Site) Climb(box geom.Bounds, start, step, walkableZ float64) float64 {
	var holds []heights
	add := func(points ...geom.Vec3) {
		if span, ok := heightsIn(box, points); ok {
			holds = append(holds, span)
		}
	}
	faces := s.facesIn(box)
	for _, f := range faces {
		if f.Up.Z >= walkableZ {
			add(f.Triangle[:]...)
			continue
		}
		for i, corner := range f.Triangle {
			next := f.Triangle[(i+1)%3]
			if next.Sub(corner).Unit().Flat().Len() >= walkableZ && !isSeam(f, corner, next, faces) {
				add(corner, next)
			} else {
				add(corner)
			}
		}
	}
	slices.SortFunc(holds, func(a, b heights) int { return cmp.Compare(a.low, b.low) })
	top := math.Inf(-1)
	for _, hold := range holds {
		if hold.low <= max(start, top+step) {
			top = max(top, hold.high)
		}
	}
	return top
}

// isSeam reports whether another face carries the surface on past the edge, as at the diagonal of a wall.
func isSeam(f *Face, a, b geom.Vec3, faces []*Face) bool {
	const flat = 1 - 1e-9
	return slices.ContainsFunc(faces, func(g *Face) bool {
		return g != f && math.Abs(g.Up.Dot(f.Up)) > flat && slices.Contains(g.Triangle[:], a) && slices.Contains(g.Triangle[:], b)
	})
}

type heights struct{ low, high float64 }

// heightsIn returns the heights of the part of a convex polygon, edge or point that lies in the bounds.
func heightsIn(box geom.Bounds, points []geom.Vec3) (heights, bool) {
	for _, axis := range [3]geom.Vec3{{X: 1}, {Y: 1}, {Z: 1}} {
		points = clip(clip(points, axis, box.Max), axis.Neg(), box.Min)
	}
	span := heights{math.Inf(1), math.Inf(-1)}
	for _, p := range points {
		span = heights{min(span.low, p.Z), max(span.high, p.Z)}
	}
	return span, len(points) > 0
}

// clip keeps what lies behind the plane through a point.
func clip(points []geom.Vec3, normal, through geom.Vec3) []geom.Vec3 {
	var kept []geom.Vec3
	for i, p := range points {
		q := points[(i+1)%len(points)]
		a, b := p.Sub(through).Dot(normal), q.Sub(through).Dot(normal)
		if a <= 0 {
			kept = append(kept, p)
		}
		if a <= 0 != (b <= 0) {
			kept = append(kept, p.Lerp(q, a/(a-b)))
		}
	}
	return kept
}

// OnlyForbidden reports whether there are faces in the bounds, and all belong to boxes that forbid stepping.
func (s *Site) OnlyForbidden(box geom.Bounds) bool {
	faces := s.facesIn(box)
	return len(faces) > 0 && !slices.ContainsFunc(faces, func(f *Face) bool { return !f.NoStepUp })
}
