package collide

import (
	"math"
	"math/bits"

	"github.com/retick/retick/sim/geom"
)

// Hit is what stopped a sweep.
type Hit struct {
	Contact
	// Fraction is the share of the move that is free, from 0 to 1.
	Fraction float64
}

// Tolerances, in cm.
const (
	// graze is how far a move may dip into the skin unhindered. Without it, a capsule that slides along a wall would
	// catch on the edge of each next triangle.
	graze = 1e-4
	// arrived is how near to the skin a sweep gets before it stops refining.
	arrived = 1e-8
	// creep is the rounding error allowed, for each cm of a move along a surface that is nearer than the skin already.
	creep = 1e-10
)

// refinements bounds the search along one solid. A graze halves its distance with each, and anything else takes a few.
const refinements = 64

// Sweep reports whether a move would take the capsule nearer than skin to a solid, and fills in hit with the first
// such. If there is none it sets only the Fraction, to 1. A capsule that is nearer than skin already may move along the
// solid or away from it.
func (s *Scene) Sweep(hit *Hit, c *Capsule, move geom.Vec3, skin float64) bool {
	return s.SweepFaces(hit, c, move, skin, 0, nil)
}

// SweepIf is [Scene.Sweep], but passes through each solid whose contact blocks refuses. That function is called in no
// particular order, and must not use the scene.
func (s *Scene) SweepIf(hit *Hit, c *Capsule, move geom.Vec3, skin float64, blocks func(Contact) bool) bool {
	return s.SweepFaces(hit, c, move, skin, 0, blocks)
}

// SweepFaces is [Scene.SweepIf], but also passes through each triangle that is steeper than a normal with this Z. That is
// a quick way to look for a floor among walls.
func (s *Scene) SweepFaces(hit *Hit, c *Capsule, move geom.Vec3, skin, minZ float64, blocks func(Contact) bool) bool {
	q := &s.query
	q.set(c, move, skin)
	first := earliest{t: 1}
	n := s.staticNear(q)
	floor := -1
	if move.Z < 0 && n.floor < len(n.solids) {
		floor = n.floor
		first.try(q, n, floor, minZ, blocks)
	}
	for from := 0; from < len(n.solids); from += maxCulled {
		for kept := n.candidates(from, q); kept != 0; kept &= kept - 1 {
			if i := from + bits.TrailingZeros64(kept); i != floor && first.try(q, n, i, minZ, blocks) && move.Z < 0 {
				n.floor = i
			}
		}
	}
	for _, near := range s.movingNear(&q.region) {
		if t, at, ok := q.meets(near, first.t); ok {
			first.offer(q, near, t, at, blocks)
		}
	}
	if hit.Fraction = first.t; first.solid == nil {
		return false
	}
	hit.set(first.solid, c, move.Scale(first.t), first.at)
	return true
}

// earliest is the first hit so far.
type earliest struct {
	solid *solid
	t     float64
	at    approach
}

// try gives a nearby solid the exact test, and reports whether it is the first hit so far.
func (e *earliest) try(q *query, n *Nearby, i int, minZ float64, blocks func(Contact) bool) bool {
	if !n.inRegion(i, q) {
		return false
	}
	s := n.solids[i]
	// A hit since the planes were tested has shortened the move, so this one's may hold after all.
	if math.Abs(s.facing.Z) < minZ && !s.block || e.solid != nil && n.planes[uint(i)/lanes].rulesOut(i, &q.cull) {
		return false
	}
	t, at, ok := q.meets(s, e.t)
	n.setPlane(i, at.normal)
	return ok && e.offer(q, s, t, at, blocks)
}

func (e *earliest) offer(q *query, s *solid, t float64, at approach, blocks func(Contact) bool) bool {
	if earlier := e.solid == nil || t < e.t || t == e.t && s.order < e.solid.order; !earlier {
		return false
	}
	if blocks != nil {
		var met Contact
		if met.set(s, &q.Capsule, q.move.Scale(t), at); !blocks(met) {
			return false
		}
	}
	e.solid, e.t, e.at = s, t, at
	q.shorten(t)
	return true
}

// meets finds the share of the move, up to limit, at which the capsule is skin away from the solid. Hit or miss, the
// approach has the normal of the last plane that was found to have the solid behind it.
//
// The distance to a convex solid is a convex function of that share, so Newton's method closes in from the free side
// and never overshoots.
func (q *query) meets(s *solid, limit float64) (t float64, at approach, ok bool) {
	low, length := q.axis(s.origin)
	stop := q.Radius + s.round + q.skin
	if !s.block {
		gap, side := s.planeGap(low, length)
		at.normal = s.facing.Scale(side)
		closing := -at.normal.Dot(q.move)
		if gap >= stop-graze && gap-closing >= stop-graze {
			return 0, at, false
		}
		if gap > stop {
			t = (gap - stop) / closing
		}
	}
	for range refinements {
		if t > limit {
			return 0, at, false
		}
		at = s.nearest(low.AddScaled(q.move, t), length)
		if at.distance <= stop+arrived {
			return t, at, q.goesDeeper(s, t, at, stop-graze)
		}
		closing := -at.normal.Dot(q.move)
		if closing <= 0 || at.distance-float64(closing*(1-t)) >= stop-graze {
			return 0, at, false
		}
		t += (at.distance - stop) / closing
	}
	return t, at, t <= limit
}

// goesDeeper reports whether the rest of the move, from share t, comes nearer to the solid than depth, or than it is.
func (q *query) goesDeeper(s *solid, t float64, at approach, depth float64) bool {
	square := q.move.Dot(q.move)
	if already := at.distance - float64(creep*math.Sqrt(square)); already < depth {
		depth = already
	}
	for range refinements {
		closing := -at.normal.Dot(q.move)
		if closing <= 0 || at.distance-float64(closing*(1-t)) >= depth {
			return false
		}
		// The solid is at least as near as this one point of it.
		passing := at.normal.Scale(at.distance).AddScaled(q.move, clamp(at.distance*closing/square, 0, 1-t))
		if at.distance <= depth+arrived || passing.Dot(passing) < depth*depth {
			return true
		}
		t += (at.distance - depth) / closing
		low, length := q.axis(s.origin)
		at = s.nearest(low.AddScaled(q.move, t), length)
	}
	return true
}
