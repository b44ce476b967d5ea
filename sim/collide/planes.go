package collide

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

// Slide returns the move nearest to the one given that goes into none of the surfaces with these unit normals.
func Slide(move geom.Vec3, normals []geom.Vec3) geom.Vec3 {
	length := move.Len()
	if length == 0 {
		return geom.Vec3{}
	}
	var few [8]plane
	planes := few[:0]
	for _, n := range normals {
		planes = append(planes, plane{n, -n.Dot(move) / length})
	}
	change, ok := shortestInto(planes)
	if slid := move.AddScaled(change, length); ok && slid.Len() > float64(touching*length) {
		return slid
	}
	return geom.Vec3{}
}

// plane allows the vectors that go at least this far along its normal.
type plane struct {
	normal geom.Vec3
	least  float64
}

func (p plane) allows(v geom.Vec3) bool { return p.normal.Dot(v) >= p.least-1e-11 }

// shortestInto returns the shortest vector that all the planes allow. If the best for the first few breaks the next,
// the new best lies on that one; so it tries a plane, then a line, then a point.
func shortestInto(planes []plane) (best geom.Vec3, ok bool) {
	for i, p := range planes {
		if p.allows(best) {
			continue
		}
		best = p.normal.Scale(p.least)
		for j, q := range planes[:i] {
			if q.allows(best) {
				continue
			}
			if best, ok = shortestOnLine(p, q, planes[:j]); !ok {
				return best, false
			}
		}
	}
	return best, true
}

func shortestOnLine(p, q plane, others []plane) (geom.Vec3, bool) {
	line := p.normal.Cross(q.normal)
	sine := line.Len()
	if sine < touching {
		// Planes that differ only by rounding are one; planes that face each other leave no room.
		return p.normal.Scale(max(p.least, q.least)), p.normal.Dot(q.normal) > 0
	}
	line = line.Unit()
	best := p.normal.Scale(p.least)
	best = best.AddScaled(line.Cross(p.normal), (q.least-q.normal.Dot(best))/sine)
	for _, r := range others {
		if rate := r.normal.Dot(line); !r.allows(best) && math.Abs(rate) > touching {
			best = best.AddScaled(line, (r.least-r.normal.Dot(best))/rate)
		}
	}
	for _, r := range others {
		if r.normal.Dot(best) < r.least-touching {
			return best, false
		}
	}
	return best, true
}
