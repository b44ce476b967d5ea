package collide

import (
	"math"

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
// that just clear of it. The way leads only through solids that the capsule's axis is in already. If there is no such
// way, as in the middle of a wall of many boxes, it may go up or sideways through solids that adjoin those, but never down.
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
		if found, better := (escape{Scene: s}).search(c, skin, reach); better {
			move, ok = found, true
		}
	}
	if !ok && deepest.Distance <= -c.Radius {
		move, ok = escape{Scene: s, throughNeighbours: true}.search(c, skin, reach)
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
			return move, escape{Scene: s}.openShare(c, move) == 1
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

// escape looks for a way out of the solids that a capsule's axis is in.
type escape struct {
	*Scene
	// throughNeighbours lets a way that doesn't go down pass through solids that adjoin those.
	throughNeighbours bool
}

// openShare returns how much of a move the capsule's axis can make before it enters a solid that it is not in yet.
// Triangles that carry on the same surface count as one solid.
func (s escape) openShare(c *Capsule, move geom.Vec3) float64 {
	const thickness = 0.01   // cm
	const gentleBend = 0.866 // the cosine of 30°
	low, length := c.axis(geom.Vec3{})
	axis := &Capsule{Feet: low, Height: length}
	s.contacts = s.Contacts(s.contacts[:0], axis, thickness)
	inside := s.contacts
	var hit Hit
	s.SweepIf(&hit, axis, move, thickness, func(met Contact) bool {
		for i := range inside {
			in, next := inside[i].solid, met.solid
			adjoins := in.block == next.block && meet(&in.bounds, &next.bounds)
			sameSurface := !in.block && math.Abs(in.facing.Dot(next.facing)) > gentleBend
			if in == next || adjoins && (sameSurface || s.throughNeighbours && move.Z >= 0) {
				return false
			}
		}
		return true
	})
	return hit.Fraction
}

// search walks in 26 directions, and returns the nearest free place that is nearer than reach.
func (s escape) search(c *Capsule, skin, reach float64) (best geom.Vec3, found bool) {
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
