package testmover

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const vertical = 2

func axis(v *geom.Vec3, i int) *float64 { return [...]*float64{&v.X, &v.Y, &v.Z}[i] }

func boundsAt(pos geom.Vec3) geom.Bounds {
	return sim.Shape{Radius: Radius, Height: Height}.Bounds(pos)
}

// overlaps reports whether a pawn is in a box along every axis but one.
func overlaps(pos geom.Vec3, box *geom.Bounds, but int) bool {
	const rounding = 1e-6
	own := boundsAt(pos).Grow(-rounding)
	for i := range 3 {
		if i != but && (*axis(&own.Min, i) >= *axis(&box.Max, i) || *axis(&own.Max, i) <= *axis(&box.Min, i)) {
			return false
		}
	}
	return true
}

// sweep moves along an axis, and reports whether a box was in the way. A pawn that is inside one can't move.
func (w *World) sweep(pos *geom.Vec3, i int, move float64) bool {
	room, own := math.Abs(move), boundsAt(*pos)
	for _, box := range w.boxes {
		gap := *axis(&own.Min, i) - *axis(&box.Max, i)
		if move > 0 {
			gap = *axis(&box.Min, i) - *axis(&own.Max, i)
		}
		if overlaps(*pos, &box, i) && gap > -1e-6 || overlaps(*pos, &box, -1) {
			room = min(room, max(0, gap-Skin))
		}
	}
	*axis(pos, i) += math.Copysign(room, move)
	return room < math.Abs(move)
}

// slide moves along each horizontal axis in turn, and steps up where that gets farther.
func (w *World) slide(s *State, dt float64) {
	for i := range vertical {
		from, move := s.Pos, *axis(&s.Vel, i)*dt
		if !w.sweep(&s.Pos, i, move) {
			continue
		}
		over := from
		w.sweep(&over, vertical, MaxStep)
		blocked := w.sweep(&over, i, move)
		if (s.Grounded || w.stepsInAir && s.Vel.Z <= 0) && w.sweep(&over, vertical, from.Z-over.Z-Skin) && over.Flat().Dist(from.Flat()) > s.Pos.Flat().Dist(from.Flat())+1e-9 {
			if s.Pos = over; !blocked {
				continue
			}
		}
		*axis(&s.Vel, i) = 0
	}
}

// fall keeps a walker on its floor, and moves a faller exactly.
func (w *World) fall(s *State, gravity, dt float64) {
	if s.Grounded {
		below := s.Pos
		if s.Grounded = w.sweep(&below, vertical, -MaxStep-Skin); s.Grounded {
			s.Pos = below
		}
		return
	}
	end := max(s.Vel.Z-gravity*dt, -TerminalSpeed)
	move := (s.Vel.Z + end) / 2 * dt
	if s.Vel.Z = end; w.sweep(&s.Pos, vertical, move) {
		if s.Grounded, s.Vel.Z = move < 0, min(0, end); s.Grounded {
			s.Vel.Z = 0
		}
	}
}

// moveLikeBlocks finds the ground before it moves sideways, and then applies gravity and drag for the next tick.
func (w *World) moveLikeBlocks(s *State, dt float64, wasGrounded bool) {
	const keptFalling = 0.98
	stopped := w.sweep(&s.Pos, vertical, s.Vel.Z*dt)
	if s.Grounded = stopped && s.Vel.Z < 0; stopped {
		s.Vel.Z = 0
	}
	w.slide(s, dt)
	kept := keptInAir
	if wasGrounded {
		kept = keptOnGround
	}
	s.Vel = geom.V(s.Vel.X*kept, s.Vel.Y*kept, max(-TerminalSpeed, (s.Vel.Z-w.gravity*dt)*keptFalling))
}
