package collide

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

// nearestOnTriangle leans on convexity: if the triangle is below the line's lower end as seen from that end, no other
// point of the line is nearer; likewise above the upper end; and otherwise height plays no part.
func (s *solid) nearestOnTriangle(low geom.Vec3, length float64) approach {
	found := s.nearestToPoint(low)
	if found.normal.Z < 0 {
		found = s.nearestToPoint(geom.V(low.X, low.Y, low.Z+length))
		if found.normal.Z > 0 {
			found = s.nearestInPlan(low, length)
		}
	}
	if found.distance == 0 {
		return s.wayOutOfTriangle(found.point, low, length)
	}
	return found
}

func (s *solid) nearestToPoint(p geom.Vec3) approach {
	a, b, n := s.a, s.b, s.facing
	// With no normal, every edge counts as facing the point.
	beyondA, beyondB := a.Cross(p).Dot(n) <= 0, p.Cross(b).Dot(n) <= 0
	beyondFar := b.Sub(a).Cross(p.Sub(a)).Dot(n) <= 0
	if !beyondA && !beyondB && !beyondFar {
		height := p.Dot(n)
		if height < 0 {
			return approach{p.AddScaled(n, -height), geom.Vec3{}.Sub(n), -height}
		}
		return approach{p.AddScaled(n, -height), n, height}
	}
	best := closest{to: p, square: math.MaxFloat64}
	if beyondA {
		best.offer(nearestOnEdge(p, a))
	}
	if beyondB {
		best.offer(nearestOnEdge(p, b))
	}
	if beyondFar {
		best.offer(a.Add(nearestOnEdge(p.Sub(a), b.Sub(a))))
	}
	return between(best.point, p.Sub(best.point))
}

// closest keeps the nearest of the points offered.
type closest struct {
	to, point geom.Vec3
	square    float64
}

func (c *closest) offer(point geom.Vec3) {
	apart := c.to.Sub(point)
	if square := apart.Dot(apart); square < c.square {
		c.point, c.square = point, square
	}
}

// nearestOnEdge takes an edge that starts at the origin.
func nearestOnEdge(p, edge geom.Vec3) geom.Vec3 { return edge.Scale(shareAlong(p, edge)) }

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

// nearestInPlan looks from above, where the line is a point.
func (s *solid) nearestInPlan(low geom.Vec3, length float64) approach {
	var point geom.Vec3
	square, left, right := math.MaxFloat64, 0, 0
	for _, edge := range [...][2]geom.Vec3{{{}, s.a}, {s.a, s.b}, {s.b, {}}} {
		along, p := edge[1].Sub(edge[0]), low.Sub(edge[0]).Flat()
		if side := along.Cross(p).Z; side > 0 {
			left++
		} else if side < 0 {
			right++
		}
		on := edge[0].AddScaled(along, shareAlong(p, along.Flat()))
		if apart := low.Sub(on).Flat(); apart.Dot(apart) < square {
			point, square = on, apart.Dot(apart)
		}
	}
	point.Z = clamp(point.Z, low.Z, low.Z+length)
	if (left == 3 || right == 3) && math.Abs(s.facing.Z) > touching {
		return approach{point: geom.V(low.X, low.Y, point.Z)}
	}
	return between(point, low.Sub(point).Flat())
}

// wayOutOfTriangle leaves by the nearer side of the plane.
func (s *solid) wayOutOfTriangle(point, low geom.Vec3, length float64) approach {
	n := s.facing
	if n == (geom.Vec3{}) {
		return approach{point: point, normal: geom.V(1, 0, 0)}
	}
	if n.Z < 0 {
		n = geom.Vec3{}.Sub(n)
	}
	under := low.Dot(n)
	if over := under + float64(length*n.Z); over < -under {
		return approach{point, geom.Vec3{}.Sub(n), min(0, -over)}
	}
	return approach{point, n, min(0, under)}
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
