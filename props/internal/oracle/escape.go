package oracle

import (
	"slices"

	"github.com/retick/retick/sim/geom"
)

// WaysOut returns a test for the faces through which a hull that is inside the level may be freed, if it is to go down
// or not. Those are the faces that its middle is in, and any that adjoin them, except a floor on the way down.
func (s *Site) WaysOut(h Hull, down bool, walkableZ float64) func(*Face) bool {
	// A capsule's axis is a radius deep. For a box there is no such measure, so any real overlap counts.
	deep := -0.9 * h.Core()
	if h.box {
		deep = -0.1 * h.Core()
	}
	var inside []*Face
	for _, c := range s.AppendContacts(nil, h, 0) {
		if c.Gap <= deep && !c.Face.Moves {
			inside = append(inside, c.Face)
		}
	}
	boxes := s.world.boxes
	return func(f *Face) bool {
		if slices.ContainsFunc(inside, func(in *Face) bool { return in == f || f.box >= 0 && in.box == f.box || in.Continues(f) }) {
			return true
		}
		if down && f.Up.Z >= walkableZ && (f.box < 0 || !f.facesDown) {
			return false
		}
		return slices.ContainsFunc(inside, func(in *Face) bool {
			a, b := in.solidBounds(boxes).Grow(h.Core()), f.solidBounds(boxes)
			return meet(&a, &b)
		})
	}
}

// solidBounds returns the bounds of the face's box, or else its own.
func (f *Face) solidBounds(boxes []block) geom.Bounds {
	if i, found := slices.BinarySearchFunc(boxes, f.box, func(b block, index int) int { return b.index - index }); found {
		return boxes[i].Bounds
	}
	return f.bounds
}
