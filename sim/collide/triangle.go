package collide

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

// nearestOnTriangle relies on convexity: if the triangle is below the line's lower end as seen from that end, no other
// point of the line is nearer; likewise above the upper end; and otherwise height plays no part.
func (s *solid) nearestOnTriangle(low geom.Vec3, length float64) approach {
	found := s.nearestToPoint(low)
	if found.normal.Z < 0 {
		found = s.nearestToPoint(geom.V(low.X, low.Y, low.Z+length))
		if found.normal.Z > 0 {
			if beside, outside := s.nearestInPlan(low); outside {
				found = across(low.Sub(beside).Flat())
			} else {
				found = approach{}
			}
		}
	}
	if found.distance == 0 {
		return s.wayOutOfTriangle(low, length)
	}
	return found
}

func (s *solid) nearestToPoint(p geom.Vec3) approach {
	// With no normal, every edge counts as facing the point.
	n := s.facing
	turned := p.Cross(n)
	insideA, insideB := s.a.Dot(turned), -s.b.Dot(turned)
	insideFar := s.twiceArea - insideA - insideB
	if insideA > 0 && insideB > 0 && insideFar > 0 {
		height := p.Dot(n)
		if height < 0 {
			return approach{geom.Vec3{}.Sub(n), -height}
		}
		return approach{n, height}
	}
	apart := geom.V(math.MaxFloat32, 0, 0)
	if insideA <= 0 {
		apart = fromEdge(p, s.a)
	}
	if insideB <= 0 {
		apart = shorter(apart, fromEdge(p, s.b))
	}
	if insideFar <= 0 {
		apart = shorter(apart, fromEdge(p.Sub(s.a), s.b.Sub(s.a)))
	}
	return across(apart)
}

func shorter(v, w geom.Vec3) geom.Vec3 {
	if w.Dot(w) < v.Dot(v) {
		return w
	}
	return v
}

// fromEdge returns the shortest way to p from an edge that starts at the origin.
func fromEdge(p, edge geom.Vec3) geom.Vec3 { return p.AddScaled(edge, -shareAlong(p, edge)) }

func shareAlong(p, edge geom.Vec3) float64 {
	along, whole := p.Dot(edge), edge.Dot(edge)
	if along <= 0 {
		return 0
	}
	if along >= whole {
		return 1
	}
	return along / whole
}

// nearestInPlan looks from above, where the line is a point. It returns the nearest point of an edge, and whether the
// line passes outside the triangle.
func (s *solid) nearestInPlan(low geom.Vec3) (point geom.Vec3, outside bool) {
	square, turns := math.MaxFloat64, 0
	corners := [...]geom.Vec3{{}, s.a, s.b, {}}
	for i := range 3 {
		along, p := corners[i+1].Sub(corners[i]), low.Sub(corners[i]).Flat()
		if along.Cross(p).Z > 0 == (s.facing.Z > 0) {
			turns++
		}
		on := corners[i].AddScaled(along, shareAlong(p, along.Flat()))
		if apart := low.Sub(on).Flat(); apart.Dot(apart) < square {
			point, square = on, apart.Dot(apart)
		}
	}
	return point, turns < 3 || math.Abs(s.facing.Z) < touching
}

// wayOutOfTriangle leaves by the nearer side of the plane.
func (s *solid) wayOutOfTriangle(low geom.Vec3, length float64) approach {
	n := s.facing
	if n == (geom.Vec3{}) {
		return approach{normal: geom.V(1, 0, 0)}
	}
	if n.Z < 0 {
		n = geom.Vec3{}.Sub(n)
	}
	under := low.Dot(n)
	if over := under + float64(length*n.Z); over < -under {
		return approach{geom.Vec3{}.Sub(n), min(0, -over)}
	}
	return approach{n, min(0, under)}
}

// planeGap returns how far the line is from the triangle's plane, and on which side, as 1 or −1. Nothing of the
// triangle is nearer. The gap is zero if the line crosses the plane, or there is no plane.
func (s *solid) planeGap(low geom.Vec3, length float64) (gap, side float64) {
	lower := low.Dot(s.facing)
	upper := lower + float64(length*s.facing.Z)
	if lower > upper {
		lower, upper = upper, lower
	}
	if lower > 0 {
		return lower, 1
	}
	if upper < 0 {
		return -upper, -1
	}
	return 0, 0
}
