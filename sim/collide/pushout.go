package collide

import (
	"github.com/retick/retick/sim/geom"
)

// Push is the way out of an overlap.
type Push struct {
	// Move frees the capsule. It is zero if the capsule is free or trapped.
	Move geom.Vec3
	// Inside says that the capsule overlapped something, not just its skin, and Deepest is the worst of that.
	Inside  bool
	Deepest Contact
	// Trapped says that no way out was found.
	Trapped bool
}

// PushOut finds the shortest move, no longer than reach, that leaves the capsule skin away from everything, or failing
// that just clear of it. The way never leads through a solid that the capsule's axis is not in already.
func (s *Scene) PushOut(c *Capsule, skin, reach float64) Push {
	s.contacts = s.Contacts(s.contacts[:0], c, skin-2*graze)
	if len(s.contacts) == 0 {
		return Push{}
	}
	deepest := deepestOf(s.contacts)
	push := Push{Inside: deepest.Distance < -graze, Deepest: deepest}
	move, ok := s.solveOut(c, skin, reach)
	if !push.Inside {
		// The capsule is only inside the skin, so it takes a short push or none.
		if ok && move.Len() <= float64(4*skin) {
			push.Move = move
		}
		return push
	}
	if !ok {
		move, ok = s.solveOut(c, 0, reach)
	}
	if ok {
		reach = move.Len()
	}
	// Once the axis is in a solid, the nearest side of that one may be the inside of the next.
	if !ok || deepest.Distance <= -c.Radius {
		if found, better := s.searchOut(c, skin, reach); better {
			move, ok = found, true
		}
	}
	if push.Trapped = !ok; ok {
		push.Move = move
	}
	return push
}

func deepestOf(contacts []Contact) Contact {
	deepest := contacts[0]
	for _, c := range contacts[1:] {
		if c.Distance < deepest.Distance {
			deepest = c
		}
	}
	return deepest
}

// solveOut replaces each solid that the capsule overlaps with its tangent plane, and finds the shortest move that clears
// them all. It repeats that with the solids met in the new place.
func (s *Scene) solveOut(c *Capsule, skin, reach float64) (move geom.Vec3, ok bool) {
	const rounds, mostPlanes = 8, 256
	s.planes = s.planes[:0]
	for range rounds {
		s.contacts = s.Contacts(s.contacts[:0], c.At(c.Feet.Add(move)), skin-graze/2)
		if len(s.contacts) == 0 {
			return move, s.openShare(c, move) == 1
		}
		for _, near := range s.contacts[:min(len(s.contacts), mostPlanes)] {
			s.planes = append(s.planes, plane{near.Normal, skin - near.Distance + near.Normal.Dot(move)})
		}
		if move, ok = shortestInto(s.planes); !ok || move.Len() > reach {
			break
		}
	}
	return move, false
}

// openShare returns how much of a move the capsule's axis can make before it enters a solid that it is not in yet.
// Solid boxes that it comes to from inside another count as that one.
func (s *Scene) openShare(c *Capsule, move geom.Vec3) float64 {
	const thickness = 0.01
	low, length := c.axis(geom.Vec3{})
	axis := &Capsule{Feet: low, Height: length}
	s.contacts = s.Contacts(s.contacts[:0], axis, thickness)
	inside := s.contacts
	var hit Hit
	s.SweepIf(&hit, axis, move, thickness, func(met Contact) bool {
		for i := range inside {
			if in := inside[i].solid; in == met.solid || meet(&in.bounds, &met.solid.bounds) && in.block == met.solid.block {
				return false
			}
		}
		return true
	})
	return hit.Fraction
}

// searchOut walks in 26 directions, and returns the nearest free place that is nearer than reach.
func (s *Scene) searchOut(c *Capsule, skin, reach float64) (best geom.Vec3, found bool) {
	for _, z := range [...]float64{1, 0, -1} {
		for _, y := range [...]float64{0, 1, -1} {
			for _, x := range [...]float64{0, 1, -1} {
				way := geom.V(x, y, z).Unit()
				if way == (geom.Vec3{}) {
					continue
				}
				open := float64(reach * s.openShare(c, way.Scale(reach)))
				if distance, ok := s.firstFree(c, way, skin, open); ok && distance < reach-graze {
					best, found, reach = way.Scale(distance), true, distance
				}
			}
		}
	}
	return best, found
}

func (s *Scene) firstFree(c *Capsule, way geom.Vec3, skin, reach float64) (float64, bool) {
	const strides, halvings = 128, 24
	depthAt := func(distance float64) float64 {
		s.contacts = s.Contacts(s.contacts[:0], c.At(c.Feet.AddScaled(way, distance)), skin-graze/2)
		if len(s.contacts) == 0 {
			return 0
		}
		return skin - deepestOf(s.contacts).Distance
	}
	blocked, free := 0.0, 0.0
	for i := 0; ; i++ {
		depth := depthAt(free)
		if depth == 0 {
			break
		}
		if free >= reach || i == strides {
			return 0, false
		}
		blocked, free = free, min(reach, free+max(depth, float64(c.Radius/4)))
	}
	for range halvings {
		if middle := float64((blocked + free) / 2); depthAt(middle) == 0 {
			free = middle
		} else {
			blocked = middle
		}
	}
	return free, true
}
