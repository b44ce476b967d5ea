package motion

import (
	"cmp"
	"math"

	"github.com/retick/retick/props/profile"
	"github.com/retick/retick/sim"
)

// figures is a profile in the form that the judge uses. Each figure is a span, which is wide where it is not known.
type figures struct {
	*profile.Profile
	// tick is the length, in seconds, of the ticks that the profile was measured with.
	tick                   float64
	ground, air, swim, fly gait
	// These are shares of the top speed.
	back, side, diagonal, half, walk, crouch, ramp span
	// gravity is that of a fall, rising that of a rise, and released that of a rise with the jump key up.
	gravity, rising, released span
	peak, tap                 span
}

// gait is how input moves a pawn in one mode. The rates are means, as the profile has them.
type gait struct {
	speed span
	// speedUp and slowDown are in seconds: the time from rest to 90% of the speed, and from brakesFrom to 10% of that.
	speedUp, slowDown span
	brakesFrom        float64
}

// What is supposed of a game that hasn't been measured: the least share of its declared speed that it must reach, and
// the most seconds that it may take.
const leastShare, longestSpeedUp = 0.2, 1.0

func figuresOf(p *profile.Profile, traits *sim.Traits) *figures {
	f := &figures{Profile: p, tick: cmp.Or(p.InnerTick, 1/cmp.Or(traits.TickHz, 60))}
	f.ground = f.gaitOf("top_speed", "acceleration", "braking", p.TopSpeed, p.Acceleration, p.Braking, p.TopSpeed)
	f.air = f.gaitOf("air_speed", "air_acceleration", "air_braking", p.AirSpeed, p.AirAcceleration, p.AirBraking, p.TopSpeed)
	f.swim = f.gaitOf("swim_speed", "swim_acceleration", "swim_braking", p.SwimSpeed, p.SwimAcceleration, p.SwimBraking, p.SwimSpeed)
	f.fly = f.gaitOf("fly_speed", "fly_acceleration", "fly_braking", p.FlySpeed, p.FlyAcceleration, p.FlyBraking, p.FlySpeed)
	if !p.Has("acceleration") {
		f.ground.speed.lo, f.ground.speedUp.hi = leastShare*p.TopSpeed, longestSpeedUp
	}
	share := func(key string, speed float64, unknown span) span {
		if !p.Has(key) || speed == 0 || p.TopSpeed == 0 {
			return unknown
		}
		return exactly(speed / p.TopSpeed)
	}
	loose := span{0.5, 1}
	f.back, f.side, f.diagonal = share("back_speed", p.BackSpeed, loose), share("side_speed", p.SideSpeed, loose), share("diagonal_speed", p.DiagonalSpeed, loose)
	f.half, f.ramp = share("half_input_speed", p.HalfInputSpeed, span{0.25, 1}), share("ramp_speed", p.RampSpeed, span{0.8, 1})
	f.walk, f.crouch = share("walk_speed", p.WalkSpeed, span{0, 1}), share("crouch_speed", p.CrouchSpeed, span{0, 1})
	f.gravity, f.peak, f.tap = exactly(p.Gravity), exactly(p.JumpPeak), exactly(p.TapPeak)
	if f.rising = f.gravity; p.Has("rising_gravity") {
		f.rising = exactly(p.RisingGravity)
	}
	if f.released = f.rising; p.Has("released_gravity") {
		f.released = exactly(p.ReleasedGravity)
	}
	if !p.Has("tap_peak") {
		// The peak follows from a declared speed, so it depends on how the game integrates.
		const latitude = 0.1
		f.peak = f.peak.grown(latitude*p.JumpPeak + f.jumpSpeed()*f.tick/2)
		f.tap = span{0, f.peak.hi}
	}
	return f
}

func (f *figures) gaitOf(speedKey, upKey, downKey string, speed, acceleration, braking, brakesFrom float64) gait {
	g := gait{speed: span{0, math.Inf(1)}, speedUp: span{0, math.Inf(1)}, slowDown: span{0, math.Inf(1)}, brakesFrom: brakesFrom}
	// A time can't be measured finer than a tick.
	times := func(speed, rate float64) span {
		if rate == 0 {
			return exactly(math.Inf(1))
		}
		return span{max(0, 0.9*speed/rate-1.5*f.tick), 0.9*speed/rate + f.tick}
	}
	if f.Has(speedKey) && f.Has(upKey) {
		g.speed, g.speedUp = exactly(speed), times(speed, acceleration)
	}
	if f.Has(downKey) && brakesFrom > 0 {
		// A long time was worked out from its first second, in which a steady loss looks like a share, which takes longer.
		const long, shareTakes = 3, math.Ln10 / 0.9
		if g.slowDown = times(brakesFrom, braking); g.slowDown.hi > long {
			g.slowDown = g.slowDown.times(span{1 / shareTakes, shareTakes})
		}
	}
	return g
}

func (f *figures) gaitIn(mode sim.Mode) *gait {
	switch mode {
	case sim.Walking:
		return &f.ground
	case sim.Swimming:
		return &f.swim
	case sim.Flying:
		return &f.fly
	}
	return &f.air
}

func (f *figures) jumpSpeed() float64 {
	return math.Sqrt(2 * max(f.Gravity, f.RisingGravity) * f.JumpPeak)
}

// Games close the gap to a wanted speed at a steady rate, by a share in each second, or in some way between the two.
// Both ways take the measured time, so the slower and the faster of them bound all. rateMargin allows for the rest.
const rateMargin = 1.5

// leastChange returns the least that a gap closes by in some seconds, if 90% of a whole one takes a time.
func leastChange(gap, whole, time, seconds float64) float64 {
	if math.IsInf(time, 1) || gap <= 0 || seconds <= 0 {
		return 0
	}
	share := seconds / time / rateMargin
	return min(0.9*whole*share, -gap*math.Expm1(-math.Ln10*share))
}

// mostChange is the same for the most.
func mostChange(gap, whole, time, seconds float64) float64 {
	if time == 0 {
		return gap
	}
	share := seconds / time * rateMargin
	return min(gap, max(0.9*whole*share, gap*math.Ln10*share))
}

func (s span) times(t span) span { return span{s.lo * t.lo, s.hi * t.hi} }

func (s span) union(t span) span { return span{min(s.lo, t.lo), max(s.hi, t.hi)} }

// leastPush is the smallest push on the stick that must move a pawn, since games have dead zones.
const leastPush = 0.3

// inputShare returns the share of the top speed that the stick asks for.
func (f *figures) inputShare(in *sim.Input, push float64) span {
	share := exactly(1)
	switch {
	case in.Right != 0 && in.Forward != 0:
		share = share.union(f.side).union(f.diagonal)
	case in.Right != 0:
		share = f.side
	}
	if in.Forward < 0 && in.Right == 0 {
		share = f.back
	} else if in.Forward < 0 {
		share = share.union(f.back).union(f.back.times(f.side))
	}
	// Between the measured points, the response may be a straight line or a power.
	curve := func(push, half float64) float64 { return math.Pow(push, -math.Log2(min(half, 1))) }
	if push < 0.999 {
		share.hi *= min(1, max(2*push*f.half.hi, curve(push, f.half.hi)))
	}
	// A game made for keys may go by the stick's larger axis.
	if push = min(push, max(math.Abs(in.Forward), math.Abs(in.Right))); push < 0.999 {
		share.lo *= min(push, curve(push, f.half.lo))
	}
	if push < leastPush {
		share.lo = 0
	}
	return share
}

// ownShare returns what the game's own inputs multiply the speed by, and whether that is all that they are known to do.
func (f *figures) ownShare(in *sim.Input, declared []sim.Setting) (share span, known bool) {
	share, known = exactly(1), true
	for i, field := range in.Extra {
		if i < len(declared) && field.Number == declared[i].Default {
			continue
		}
		if speed := f.InputSpeeds[field.Name]; speed > 0 && f.TopSpeed > 0 && math.Abs(speed/f.TopSpeed-1) > 0.02 {
			// It may run out, as stamina does, or not apply to every way of moving.
			share = share.times(exactly(speed / f.TopSpeed).with(1))
		} else {
			known = false
		}
	}
	return share, known
}
