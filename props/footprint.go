package props

import (
	"iter"
	"math"

	"github.com/retick/retick/sim/geom"
)

// footprint bounds, seen from above, where an entity may have been in its latest tick. A node keeps these side by side,
// since to look through a hundred whole tracks for each row is slower than all the rules together.
type footprint struct{ minX, maxX, minY, maxY float64 }

// leaveFootprint must follow each change to the track's span or stride.
func (t *track) leaveFootprint() {
	b := t.others.span.Union(geom.Bounds{Min: t.row.Pos, Max: t.row.Pos}.Grow(t.stride))
	if t.surroundings.Speed != 0 {
		b = b.Grow(math.Inf(1)) // a base carries it between its clock and another pawn's
	}
	t.node.footprints[t.place] = footprint{b.Min.X, b.Max.X, b.Min.Y, b.Max.Y}
}

// within yields the other tracks of this node that may have come within a horizontal distance of this one.
func (t *track) within(distance float64) iter.Seq[*track] {
	return func(yield func(*track) bool) {
		own := t.others.span.Union(geom.Bounds{Min: t.row.Pos, Max: t.row.Pos}).Grow(distance)
		for i := range t.node.footprints {
			f := &t.node.footprints[i]
			apart := f.minX > own.Max.X || f.maxX < own.Min.X || f.minY > own.Max.Y || f.maxY < own.Min.Y
			if !apart && i != t.place && !yield(t.node.tracks[i]) {
				return
			}
		}
	}
}
