package collide

import (
	"cmp"
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Touch is a trigger that a move meets.
type Touch struct {
	// Box is the index in the level's boxes.
	Box int
	// Fraction is the share of the move at which the capsule first overlaps it.
	Fraction float64
	// Stays says that it still does at the end.
	Stays bool
}

// Touches appends the triggers that a capsule overlaps at any point of a move, in the order in which it meets them.
func (s *Scene) Touches(dst []Touch, c *Capsule, move geom.Vec3) []Touch {
	start := len(dst)
	var q query
	q.set(c, move, 0)
	for i := range s.volumes {
		box := &s.volumes[i]
		if !meet(&box.bounds, &q.region) || s.level.Boxes[box.shape.box].Kind != sim.TriggerBox {
			continue
		}
		stays := box.overlaps(c.At(c.Feet.Add(move)))
		if box.overlaps(c) {
			dst = append(dst, Touch{box.shape.box, 0, stays})
		} else if t, _, ok := q.meets(box, 1); ok {
			dst = append(dst, Touch{box.shape.box, t, stays})
		} else if stays {
			dst = append(dst, Touch{box.shape.box, 1, true})
		}
	}
	slices.SortStableFunc(dst[start:], func(a, b Touch) int { return cmp.Compare(a.Fraction, b.Fraction) })
	return dst
}

func (s *solid) overlaps(c *Capsule) bool { return s.nearest(c.axis(s.origin)).distance < c.Radius }

// Water reports whether a point is in a water box, and if so the height of the surface above it. Boxes that are stacked
// make one body of water.
func (s *Scene) Water(p geom.Vec3) (surface float64, in bool) {
	for risen := true; risen; {
		risen = false
		for i := range s.volumes {
			box := &s.volumes[i]
			if !box.bounds.Contains(p) || s.level.Boxes[box.shape.box].Kind != sim.WaterBox {
				continue
			}
			if top := box.bounds.Max.Z; (!in || top > p.Z) && box.nearest(p.Sub(box.origin), 0).distance <= 0 {
				p.Z, in, risen = top, true, true
			}
		}
	}
	return p.Z, in
}
