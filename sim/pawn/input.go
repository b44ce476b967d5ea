package pawn

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// propulsion is what the input asks of one slice: an acceleration, and the speed cap.
type propulsion struct {
	accel geom.Vec3
	cap   float64
}

// propulsion scales acceleration and top speed by the weapon, the move factor and the buff.
func (t *tuning) propulsion(s *State) propulsion {
	factor := 1.0
	if s.walkKey {
		factor = t.walkFactor
	}
	if s.crouched {
		factor = min(factor, t.crouchFactor)
	}
	scale := float64((1 - s.penalty) * factor)
	acceleration, speed := t.acceleration, t.maxSpeed
	switch s.mode {
	case sim.Flying:
		speed = t.flySpeed
	case sim.Swimming:
		speed = t.swimSpeed
	}
	if s.buff.Duration > 0 {
		acceleration, speed = float64(acceleration*s.buff.Acceleration), float64(speed*s.buff.Speed)
	}
	return propulsion{s.wish.Scale(acceleration * scale), float64(speed * scale)}
}

// coastsToStop reports whether a pawn has no input, and is slow enough to stop dead.
func (t *tuning) coastsToStop(vel, accel geom.Vec3) bool {
	return accel == (geom.Vec3{}) && vel.Len() < t.stopSpeed
}

// takeWish stores the direction that the input asks for.
func (s *State) takeWish(in *sim.Input) {
	if s.walkKey = in.Walk; s.mode == sim.Flying || s.mode == sim.Swimming {
		s.wish = wishInSpace(in)
	} else {
		s.wish = s.cache.wish.of(in)
	}
}

// wishInSpace tilts forward by the pitch.
func wishInSpace(in *sim.Input) geom.Vec3 {
	sin, cos := geom.SinCos(in.Pitch)
	return geom.V(float64(in.Forward*cos), 0-in.Right, float64(in.Forward*sin)).Limit(1).Turn(in.Yaw)
}

// wishCache saves a sine and a cosine while the input stays the same.
type wishCache struct {
	forward, right, yaw uint64
	direction           geom.Vec3
}

func (c *wishCache) of(in *sim.Input) geom.Vec3 {
	forward, right, yaw := math.Float64bits(in.Forward), math.Float64bits(in.Right), math.Float64bits(in.Yaw)
	if forward != c.forward || right != c.right || yaw != c.yaw {
		c.forward, c.right, c.yaw, c.direction = forward, right, yaw, in.Wish()
	}
	return c.direction
}

// decayCache saves an exponential while the slices stay the same length.
type decayCache struct{ h, kept, travel float64 }

// over returns the share of a velocity that is left after h seconds, and what to multiply that velocity by to get the
// distance covered meanwhile.
func (c *decayCache) over(h, rate float64) (kept, travel float64) {
	if h != c.h || c.kept == 0 {
		x := float64(rate * h)
		*c = decayCache{h: h, kept: geom.Exp(-x), travel: h}
		if x > 1e-8 {
			c.travel = (1 - c.kept) / rate
		}
	}
	return c.kept, c.travel
}
