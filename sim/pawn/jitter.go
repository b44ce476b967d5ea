package pawn

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// stance is where a walker was at the start of a slice.
type stance struct {
	pos, vel   geom.Vec3
	floorZ     float64
	base       string
	baseNormal geom.Vec3
}

// wasTurnedBack reports whether walls have sent a nearly still walker back against its input, or will when it has
// dropped off its floor and slid back onto it. Such a slice is undone: where several surfaces meet, the pawn would otherwise jitter for ever.
func (q *probe) wasTurnedBack(step string, from *stance, p propulsion, pushedAside bool) bool {
	const nearlyStill = 0.1 // of the cap
	s, cfg := q.pawn, q.cfg
	if from.vel.Len() > nearlyStill*p.cap {
		return false
	}
	end := s.pos
	if s.mode == sim.Falling {
		var f floor
		var lands bool
		if end, f, lands = q.shortFall(step); !lands || f.shape != from.base || math.Abs(f.height-from.floorZ) > cfg.maxGap {
			return false
		}
	}
	if end.Sub(from.pos).Dot(p.accel) >= 0 {
		return false
	}
	// The floor that it came from may have moved away.
	f, found := q.floorInGap(step, from.pos)
	// A pawn that was too near its floor may be pushed aside as it rises. That happens once, so it is no jitter.
	return found && !(pushedAside && f.gap < cfg.minGap && s.pos.Z > from.pos.Z+heightSlack)
}

// shortFall follows a pawn that starts to fall, down what it meets, for as far as floor_slide. It returns where the pawn
// would land. A faller lands on any floor that comes within its gap, even one that the floor check's slide passes over.
func (q *probe) shortFall(step string) (at geom.Vec3, f floor, lands bool) {
	const strides = 12
	var normals [strides]geom.Vec3
	at = q.pawn.pos
	met := normals[:0]
	for range strides {
		var hit collide.Hit
		delta := collide.Slide(up(-1), met).Unit().Scale(q.cfg.floorSlide / strides)
		if q.sweep(&hit, step, "follow the fall", at, delta) {
			met = append(met, hit.Normal)
		}
		at = at.AddScaled(delta, hit.Fraction)
		if f, lands = q.floorInGap(step, at); lands {
			break
		}
	}
	return at, f, lands
}
