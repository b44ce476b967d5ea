package oracle

import (
	"slices"

	"github.com/retick/retick/sim/geom"
)

// WaysOut returns a test for the faces through which a hull that is inside the level may be freed, if it is to go down
// or not. Those are the faces that its middle is in, and any that adjoin them, except a floor on the way down.
func (s *Site) WaysOut(h Hull, down bool, walkableZ float64) func(*Face) bool {
	inside, _ := s.enclosing(h)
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

// enclosing returns the still faces that the middle of the hull is in, and how deep it is in anything.
func (s *Site) enclosing(h Hull) (inside []*Face, depth float64) {
	// A capsule's axis is a radius deep. For a box there is no such measure, so any real overlap counts.
	deep := -0.9 * h.Core()
	if h.box {
		deep = -0.1 * h.Core()
	}
	for _, c := range s.AppendContacts(nil, h, 0) {
		if depth = max(depth, -c.Gap); c.Gap <= deep && !c.Face.Moves {
			inside = append(inside, c.Face)
		}
	}
	return inside, depth
}

// LongestEscape bounds the way out of the level for a hull: its depth, or across the solids that its middle is in,
// since their near sides may be blocked, or along those of a gap that is too narrow. It is zero for a hull that is free.
func (s *Site) LongestEscape(h Hull) float64 {
	inside, longest := s.enclosing(h)
	near := s.AppendContacts(nil, h, longest)
	for _, c := range near {
		pinches := func(other Contact) bool { return other.Normal.Dot(c.Normal) < -0.5 && other.Gap+c.Gap < 0 }
		if !c.Face.Moves && slices.ContainsFunc(near, pinches) {
			inside = append(inside, c.Face)
		}
	}
	for _, f := range inside {
		b := f.solidBounds(s.world.boxes)
		longest = max(longest, b.Max.Sub(h.Centre).Max(h.Centre.Sub(b.Min)).Len())
	}
	return longest
}

// solidBounds returns the bounds of the face's box, or else its own.
func (f *Face) solidBounds(boxes []block) geom.Bounds {
	if i, found := slices.BinarySearchFunc(boxes, int(f.box), func(b block, index int) int { return b.index - index }); found {
		return boxes[i].Bounds
	}
	return f.Bounds()
}
