package collide

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

// SweepBox is [Scene.Sweep] for an axis-aligned box. An actor counts as the box round it, and the hit's Point is the
// one of the solid that is nearest to the box's centre.
func (s *Scene) SweepBox(hit *Hit, box geom.Bounds, move geom.Vec3, skin float64) bool {
	var q query
	q.move, q.region = move, box.Union(geom.Bounds{Min: box.Min.Add(move), Max: box.Max.Add(move)}).Grow(skin)
	s.findMoving(&q.region)
	for _, near := range s.staticNear(&q).solids {
		if meet(&near.bounds, &q.region) {
			s.found = append(s.found, near)
		}
	}
	first := earliest{t: 1}
	for _, near := range s.found {
		if t, at, ok := boxMeets(near, box, move, skin); ok {
			first.offer(&q, near, t, at, nil)
		}
	}
	if hit.Fraction = first.t; first.solid == nil {
		return false
	}
	centre := Capsule{Feet: box.Centre()}
	moved := move.Scale(first.t)
	hit.set(first.solid, &centre, moved, first.solid.nearest(centre.Feet.Sub(first.solid.origin).Add(moved), 0))
	hit.Normal, hit.Distance = first.at.normal, first.at.distance
	return true
}

// boxMeets is the separating axis test for a moving box: the two overlap only while no axis separates them.
func boxMeets(s *solid, box geom.Bounds, move geom.Vec3, skin float64) (t float64, at approach, ok bool) {
	var room [26]approach
	sides := appendSides(room[:0], s, box)
	widest := math.Inf(-1)
	for _, side := range sides {
		widest = max(widest, side.distance)
	}
	depth := min(skin-graze, widest-float64(creep*move.Len()))
	t = math.Inf(-1)
	enter, leave := 0.0, 1.0
	for _, side := range sides {
		switch closing := -side.normal.Dot(move); {
		case closing > 0:
			enter = max(enter, (side.distance-depth)/closing)
			if stop := (side.distance - skin) / closing; stop > t {
				t, at = stop, side
			}
		case side.distance >= depth:
			return 0, at, false
		case closing < 0:
			leave = min(leave, (side.distance-depth)/closing)
		}
	}
	t = max(t, 0)
	at.distance += float64(t * at.normal.Dot(move))
	return t, at, enter < leave
}

// appendSides appends the gap between the solid and the box in each direction that could part them.
func appendSides(dst []approach, s *solid, box geom.Bounds) []approach {
	half := box.Max.Sub(box.Min).Scale(0.5)
	centre := box.Min.Sub(s.origin).Add(half)
	add := func(axis geom.Vec3) {
		if axis.Len() < touching {
			return
		}
		axis = axis.Unit()
		reach := half.Dot(geom.V(math.Abs(axis.X), math.Abs(axis.Y), math.Abs(axis.Z)))
		for _, n := range [...]geom.Vec3{axis, geom.Vec3{}.Sub(axis)} {
			dst = append(dst, approach{n, n.Dot(centre) - reach - s.turnedExtent(n)})
		}
	}
	for _, axis := range [...]geom.Vec3{{Z: 1}, {X: 1}, {Y: 1}} {
		if add(axis); !s.block {
			add(axis.Cross(s.a))
			add(axis.Cross(s.b))
			add(axis.Cross(s.b.Sub(s.a)))
		}
	}
	if add(s.facing); s.block {
		add(geom.V(-s.facing.Y, s.facing.X, 0))
	}
	return dst
}

// turnedExtent is extent for any solid, with a rounded block squared off.
func (s *solid) turnedExtent(way geom.Vec3) float64 {
	if !s.block {
		return s.extent(way)
	}
	way = s.unturn(way)
	reach := func(along, least, most float64) float64 {
		return max(float64(along*(least-s.round)), float64(along*(most+s.round)))
	}
	return reach(way.X, s.a.X, s.b.X) + reach(way.Y, s.a.Y, s.b.Y) + reach(way.Z, s.a.Z, s.b.Z)
}
