package collide

import (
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

// Sweep moves a capsule, and reports the first solid that it would come nearer to than skin. A capsule that is nearer
// than that already may move along the solid or away from it.
func (s *Scene) Sweep(c Capsule, move geom.Vec3, skin float64) (Hit, bool) {
	return s.SweepIf(c, move, skin, nil)
}

// SweepIf is [Scene.Sweep], but passes through each solid whose contact blocks refuses. That function is called in no
// particular order, and must not use the scene.
func (s *Scene) SweepIf(c Capsule, move geom.Vec3, skin float64, blocks func(Contact) bool) (Hit, bool) {
	region := swept(c.Bounds(), move, skin)
	first := Hit{Fraction: 1}
	way := course{move: move, length: move.Len()}
	for _, near := range s.within(&region) {
		t, at, ok := way.meets(near, &c, skin, first.Fraction)
		if !ok || !first.losesTo(t, near) {
			continue
		}
		if contact := near.contact(at, c.Radius); blocks == nil || blocks(contact) {
			first = Hit{contact, t}
		}
	}
	return first, first.solid != nil
}

func (h *Hit) losesTo(t float64, s *solid) bool {
	return h.solid == nil || t < h.Fraction || t == h.Fraction && s.order < h.solid.order
}

// course is a straight move.
type course struct {
	move   geom.Vec3
	length float64
}

// meets finds the share of the move, up to limit, at which the capsule is skin away from the solid.
//
// The distance to a convex solid is a convex function of that share, so Newton's method closes in from the free side
// and never overshoots: each tangent plane has the whole solid behind it.
func (w *course) meets(s *solid, c *Capsule, skin, limit float64) (t float64, at approach, ok bool) {
	low, length := c.axis(s.origin)
	stop := c.Radius + s.round + skin
	if !s.block {
		gap, side := s.planeGap(low, length)
		closing := -float64(side * s.facing.Dot(w.move))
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
		at = s.nearest(low.AddScaled(w.move, t), length)
		if at.distance <= stop+arrived {
			return t, at, w.goesDeeper(s, low, length, t, at, min(stop-graze, at.distance-float64(creep*w.length)))
		}
		closing := -at.normal.Dot(w.move)
		if closing <= 0 || at.distance-float64(closing*(1-t)) >= stop-graze {
			return 0, at, false
		}
		t += (at.distance - stop) / closing
	}
	return t, at, t <= limit
}

// goesDeeper reports whether the rest of the move, from share t, comes nearer to the solid than depth.
func (w *course) goesDeeper(s *solid, low geom.Vec3, length, t float64, at approach, depth float64) bool {
	for range refinements {
		closing := -at.normal.Dot(w.move)
		if closing <= 0 || at.distance-float64(closing*(1-t)) >= depth {
			return false
		}
		// The solid is at least as near as this one point of it.
		nearest := min(1-t, at.distance*closing/float64(w.length*w.length))
		if at.distance <= depth+arrived || at.normal.Scale(at.distance).AddScaled(w.move, nearest).Len() < depth {
			return true
		}
		t += (at.distance - depth) / closing
		at = s.nearest(low.AddScaled(w.move, t), length)
	}
	return true
}
