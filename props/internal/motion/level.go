package motion

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// levelBounds bounds the horizontal velocity of the latest step.
type levelBounds struct {
	// way is a unit vector: that of the input or, with none, of the motion.
	way geom.Vec3
	// least is the speed along it, aside the most across it, and most the whole speed.
	least, aside, most float64
	// exact says that the step touched no obstacle, so that its velocity is the pawn's.
	exact bool
	// wanted is the most speed that the step's input asked for, and effort the most that its acceleration was multiplied by.
	wanted, effort float64
}

var unknownLevel = levelBounds{least: math.Inf(-1), aside: math.Inf(1), most: math.Inf(1), effort: 1}

// demand is what one step asks of a pawn.
type demand struct {
	*gait
	// speed is what input should take it to, and effort what multiplies its acceleration.
	speed, effort span
	// limit is the least that its stance, weapon and buff may cut its speed to at once, whatever the stick.
	limit float64
	// short and long bound the seconds for which that has acted since the step before.
	short, long float64
}

// judgeLevel holds the horizontal velocity between its bounds, and then narrows them to what it was.
func (m *measured) judgeLevel(t *Tick, s *step) {
	own, known := m.ownShare(&s.input, m.Inputs)
	if reason := noInput; !s.hasInput || !known {
		if s.hasInput {
			reason = ownInput
		}
		m.verdicts.passOver(reason, Response)
		m.level, m.slide = unknownLevel, slide{}
		return
	}
	start, vel := m.turned(s), s.vel.Flat()
	m.allowForSlope(&start, s)
	asked := m.demandIn(s.to, t, s, own)
	b := m.advance(start, asked, s)
	m.judgeSlide(s, asked.speed.lo)
	// The mode may have changed at any moment, and some games act on it a tick late.
	changes := false
	for _, mode := range [...]sim.Mode{s.from, m.last.from, s.unseenMode(), m.last.unseenMode()} {
		if mode != s.to && mode != "" {
			changes = true
			other := m.advance(start, m.demandIn(mode, t, s, own), s)
			b.least, b.aside, b.most = min(b.least, other.least), max(b.aside, other.aside), max(b.most, other.most)
			b.wanted = max(b.wanted, other.wanted)
		}
	}
	if m.VelocityLoss > 0 && changes {
		// A game that stores its velocity after drag takes one mode's drag and the other's acceleration as it changes.
		b.least = min(b.least, start.least*(1-m.VelocityLoss)*(1-m.tolerances[Response]))
		b.most = max(b.most, start.most) + m.VelocityLoss*max(m.mostGain(s), m.mostGain(&m.last))
	}
	noise := m.allowForContact(&b, s)
	along, aside, speed := vel.Dot(b.way), vel.Cross(b.way).Len(), vel.Len()
	// A game may round small speeds to none, and stop the last of a slide at once.
	margin := noise + m.tolerances[Response]*max(0.1*m.TopSpeed, 10)
	if along < b.least-margin {
		m.observe("speed", span{b.least - margin, b.most + margin}, along)
	} else {
		m.observe("speed", span{b.least - margin, b.most + margin}, speed)
	}
	switch rule := m.levelRule(s); {
	case speed > b.most+margin && s.wish == (geom.Vec3{}):
		m.verdicts.fail(rule, outside("too fast", "with no input, it doesn't slow down as the game does elsewhere", "speed", span{0, b.most + margin}, speed, cmPerSecond))
	case speed > b.most+margin:
		m.verdicts.fail(rule, outside("too fast", "it is faster than its input makes it elsewhere", "speed", span{0, b.most + margin}, speed, cmPerSecond))
	case along < b.least-margin:
		m.verdicts.fail(rule, outside("too slow", "nothing is in its way, yet it is slower than it should be", "speed", span{b.least - margin, math.Inf(1)}, along, cmPerSecond))
	case aside > b.aside+margin+mostAstray*speed:
		m.verdicts.fail(rule, outside("wrong way", "it doesn't go the way that its input asks", "speed aside", span{0, b.aside + margin + mostAstray*speed}, aside, cmPerSecond))
	}
	if b.exact = !s.met.blocked(); b.exact {
		b.least, b.aside, b.most = max(b.least, along-noise), min(b.aside, aside+noise), min(b.most, speed+noise)
	}
	m.level = b
}

// mostAstray is the sine of the angle, about 3°, by which a pawn's way may differ from the one asked for.
const mostAstray = 0.05

func (m *measured) levelRule(s *step) Rule {
	switch {
	case m.effects.penalty > 0 || m.effects.buff.Duration > 0 || m.effects.touched && m.sinceEvent < 2*crouchTime:
		return EventEffect
	case s.to == sim.Falling && s.wish == (geom.Vec3{}):
		return Flight
	}
	return Response
}

// sameWay is the cosine of the angle, 10°, within which a turn of the input is no new command.
const sameWay = 0.985

// turned returns the bounds of the step before, along the way that now counts.
func (m *measured) turned(s *step) levelBounds {
	b, last := m.level, &m.last
	way := s.wish.Flat().Unit()
	if way == (geom.Vec3{}) {
		if way = last.vel.Flat().Unit(); !m.hasLast || way == (geom.Vec3{}) {
			way = s.vel.Flat().Unit()
		}
	}
	switch {
	case !m.hasLast || math.IsInf(b.most, 1):
		b = unknownLevel
	case m.isSameCommand(s) && way.Dot(b.way) > sameWay:
		shift := b.most * way.Cross(b.way).Len()
		b.least, b.aside = b.least-shift, b.aside+shift
	default:
		// The mean over a step is not the velocity at its end, and the old input drove all of it.
		whole, g := b.most+m.mostGain(last), m.gaitIn(last.to)
		unseen := mostChange(whole, whole, min(g.speedUp.lo, g.slowDown.lo)/m.level.effort, last.dt)
		if last.wish != (geom.Vec3{}) {
			b.most += min(unseen, max(0, m.level.wanted-b.most)) + m.mostStrafe(last)
		}
		b.least, b.aside = -b.most, b.most
		if unseen += last.noise + last.drift; b.exact {
			// A game may swing a velocity that goes the wrong way round, in place of braking.
			if b.least = last.vel.Dot(way) - unseen; b.least >= 0 {
				b.aside = last.vel.Flat().Cross(way).Len() + unseen
			}
		}
	}
	b.way, b.least, b.aside = way, max(b.least, -b.most), min(b.aside, b.most)
	return b
}

// mostStrafe bounds what steering adds past the top speed in a step.
func (m *measured) mostStrafe(s *step) float64 {
	if s.stays(sim.Falling) {
		return m.StrafeGain * s.dt
	}
	return max(m.StrafeGain, m.TurnGain) * s.dt
}

func (m *measured) isSameCommand(s *step) bool {
	now, then := &s.input, &m.last.input
	return m.hasLast && math.Abs(s.wish.Len()-m.last.wish.Len()) < 0.05 && s.wish.Unit().Dot(m.last.wish.Unit()) >= sameWay*s.wish.Unit().Len() &&
		now.Walk == then.Walk && now.Crouch == then.Crouch && now.Extra.Equal(then.Extra)
}

// stiction is the share of a full push that a floor's friction may take whole, so that a weaker one moves nothing.
const stiction = 0.2

func (m *measured) demandIn(mode sim.Mode, t *Tick, s *step, own span) demand {
	d := demand{gait: m.gaitIn(mode), long: max(s.dt, m.last.dt)}
	if s.moves > 1 || m.last.moves > 1 {
		d.long = s.dt + m.last.dt
	}
	// A game may move by the velocity from before this step's input.
	if m.isSameCommand(s) && s.stays(mode) && m.last.stays(mode) {
		d.short = min(s.dt, m.last.dt)
	}
	stance := m.stanceShare(s, mode)
	speed, effort := m.eventShare(t)
	stick := exactly(0)
	if push := s.wish.Flat().Len(); push > 0 {
		stick = m.inputShare(&s.input, min(1, s.wish.Len()))
		stick.lo *= push / s.wish.Len()
	}
	if afloat(mode) {
		stick.lo /= 2 // keys that go up and down, and sinking, take their part of the speed
	}
	tolerance := m.tolerances[m.levelRule(s)]
	share := stance.times(speed).times(own).times(span{1 - tolerance, 1 + tolerance})
	if rise, _ := m.slope(s); rise > 0 {
		kept := m.keptOnSlope(s)
		share, effort.lo = share.times(span{kept, 1 + rise*rise}), effort.lo*kept*kept
	}
	if !m.Has("acceleration") && mode == sim.Walking && t.Row.Has.All(sim.HasCap) && m.TopSpeed > 0 {
		// A row's own cap says more than what the game declares.
		share.lo = max(share.lo, min(t.Row.Cap, t.Before.Cap)/2*m.keptOnSlope(s)/d.gait.speed.lo)
	}
	d.speed, d.limit = span{d.gait.speed.lo * share.lo * stick.lo, 0}, d.gait.speed.lo*share.lo
	if stick.hi > 0 {
		// A stance may cap the speed that the stick asks for, in place of scaling it.
		d.speed.hi = d.gait.speed.hi * share.hi * stick.hi / min(1, max(stance.hi, stick.hi))
		if m.CrouchClamps && s.input.Crouch {
			d.speed.hi *= max(1, math.Hypot(s.input.Forward, s.input.Right))
		}
		if mode != sim.Walking {
			// In time, a weak push may add up to as much as a strong one.
			d.speed.hi = max(d.gait.speed.hi, m.ground.speed.hi, m.Traits.MaxSpeed) * max(1, share.hi)
		}
	}
	push := stance.lo * stick.lo
	if mode == sim.Walking {
		if push = max(0, push-stiction) / (1 - stiction); push == 0 {
			d.speed.lo = 0
		}
	}
	d.effort = span{push * effort.lo * own.lo, max(1, effort.hi*own.hi*speed.hi)}
	return d
}

func (m *measured) stanceShare(s *step, mode sim.Mode) span {
	share := exactly(1)
	if s.input.Walk {
		share = m.walk
	}
	if m.low > 0 {
		share.lo *= m.crouch.lo
	}
	if m.lowKey > crouchTime && !s.input.Jump {
		share.hi = min(share.hi, m.crouch.hi)
	}
	if mode != sim.Walking {
		share.hi = max(1, share.hi)
	}
	return share
}

// advance moves the bounds on by one step.
func (m *measured) advance(b levelBounds, d demand, s *step) levelBounds {
	onGround, steers := d.gait == &m.ground, d.speed.hi > 0
	before := b
	if b.wanted, b.effort = d.speed.hi, d.effort.hi; math.IsInf(b.most, 1) {
		return b
	}
	// Most games cut a walker's speed to its cap at once, whichever way it goes.
	if limit := d.limit; d.gait != &m.air && b.least > 0 && b.most > limit {
		b.least *= limit / b.most
		if b.aside < mostAstray*b.most {
			b.least = min(before.least, limit*sameWay)
		}
	}
	braked := func(speed float64) float64 {
		if speed <= 0.1*d.brakesFrom && !math.IsInf(d.slowDown.lo, 1) {
			return min(speed, 0)
		}
		const leak = 0.02 // a share in each second, which the profile is too coarse to show
		return speed - mostChange(speed, d.brakesFrom, d.slowDown.lo, d.long) - leak*speed*d.long
	}
	switch gap := d.speed.lo - b.least; {
	case gap > 0:
		// A pawn that also has to turn may spend a part of its acceleration on that.
		effort := min(1, d.effort.lo) * gap / math.Hypot(gap, b.aside)
		b.least += effort * leastChange(gap, d.gait.speed.lo, d.speedUp.hi, d.short)
		if d.speed.lo > 0 && b.aside > mostAstray*b.most && b.least > 0 {
			b.least = min(b.least, max(braked(b.least), d.speed.lo-b.aside)) // drag takes from all of the velocity
		}
	case steers && d.gait != &m.air:
		b.least = d.speed.lo
	case steers:
		// Input may pull a faller that is too fast back toward the speed that it asks for.
		pull := mostChange(-gap, d.gait.speed.hi, d.speedUp.lo/d.effort.hi, d.long)
		b.least = max(d.speed.lo, braked(b.least)-pull)
	default:
		b.least = max(d.speed.lo, braked(b.least))
	}
	// A swimmer's or flyer's cap is on its whole speed, so what it gains up or down it may lose ahead.
	if climbs := s.wish.Z != 0 || math.Abs(m.last.vel.Z) > mostAstray*b.most; climbs && !onGround && d.gait != &m.air {
		b.least = min(b.least, 0)
	}
	b.most = m.advanceMost(before, d)
	if onGround && d.effort.lo > 0 {
		b.aside -= min(1, d.effort.lo) * b.aside / max(math.Hypot(b.aside, d.speed.hi+max(0, -before.least)), 1) * leastChange(b.aside, d.gait.speed.lo, 2*max(d.speedUp.hi, d.slowDown.hi), d.short)
	}
	// Rounding may go any way, and so may a jump's boost, which follows the pawn's facing.
	anyWay := m.SpeedGrain * s.moves
	if s.input.Jump || m.last.input.Jump {
		anyWay += m.JumpBoost * m.jumps.takingOff()
	}
	b.least, b.aside, b.most = b.least-anyWay, b.aside+anyWay, b.most+anyWay
	return b
}

func (m *measured) advanceMost(b levelBounds, d demand) float64 {
	most, gain := b.most, m.StrafeGain
	if d.gait == &m.ground {
		gain = m.TurnGain
	}
	switch excess := most - d.speed.hi; {
	case d.speed.hi == 0:
		most -= leastChange(most-0.1*d.brakesFrom, d.brakesFrom, d.slowDown.hi, d.short)
	case excess < 0 && d.speedUp.lo == 0:
		most = d.speed.hi
	case excess < 0:
		most = min(d.speed.hi, most+d.effort.hi*rateMargin*math.Ln10*max(d.gait.speed.hi, 0)*d.long/d.speedUp.lo)
		if math.IsNaN(most) {
			most = d.speed.hi
		}
	case d.gait == &m.ground:
		most -= min(1, max(d.effort.lo, 0)) * leastChange(excess, d.brakesFrom, 2*max(d.speedUp.hi, d.slowDown.hi), d.short)
	}
	if gain > 0 && d.speed.hi > 0 && b.least < d.speed.hi {
		push := min(gain*d.long*d.effort.hi, d.speed.hi)
		most = max(most, math.Sqrt(b.most*b.most+2*push*min(b.most, d.speed.hi)+push*push))
	}
	return most
}

// fallSpeed bounds the vertical speed that a contact may have turned sideways.
func (m *measured) fallSpeed(s *step) float64 {
	fall := max(math.Abs(m.last.vel.Z), math.Abs(s.vel.Z)) + m.Gravity*s.dt
	if !math.IsInf(m.rise.lo, -1) {
		fall = max(fall, -m.rise.lo)
	}
	return fall
}

// allowForContact widens the bounds by what walls and moving boxes can do, and returns the step's noise.
func (m *measured) allowForContact(b *levelBounds, s *step) (noise float64) {
	noise = s.noise + s.drift
	if m.hasLast && m.last.drift > 0 {
		// A base's velocity may be taken on, or left behind.
		b.least, b.aside, b.most = b.least-m.last.drift, b.aside+m.last.drift, b.most+m.last.drift
	}
	if !s.met.blocked() {
		return noise
	}
	if !isUpright(s.met.wall) || s.met.cluttered {
		b.most = math.Hypot(b.most, m.fallSpeed(s)) + m.Gravity*s.dt
	}
	b.least, b.aside = -b.most, b.most
	// Stepping and pushing out of a contact may move it a little, and another pawn by its width.
	return noise + (m.Hover+m.Traits.Shape.Radius*(0.5+2*float64(m.Neighbours())))/s.dt
}

// slope returns the rise of the steepest floor in this step and the last, and the square of its sine.
func (m *measured) slope(s *step) (rise, sine2 float64) {
	rise = max(s.met.slope, m.last.met.slope)
	return rise, rise * rise / (1 + rise*rise)
}

// keptOnSlope returns the least share of its speed that a walker keeps on the step's slope. A game may keep the
// horizontal speed, the speed along the slope, or only what a projection leaves, and the profile may show still less.
func (m *measured) keptOnSlope(s *step) float64 {
	const measuredAt = 0.364 // the rise of 20°
	rise, sine2 := m.slope(s)
	steeper := rise / measuredAt
	return max(0, min(1-2*sine2, 1-rateMargin*(1-m.ramp.lo)*max(steeper, steeper*steeper)))
}

// allowForSlope widens the bounds by what coming onto a slope takes or gives, and by gravity along it.
func (m *measured) allowForSlope(b *levelBounds, s *step) {
	rise, sine2 := m.slope(s)
	if rise == 0 || math.IsInf(b.most, 1) {
		return
	}
	slide := m.Gravity * math.Sqrt(sine2) * max(s.dt, m.last.dt)
	lands := !s.stays(sim.Walking) || !m.last.stays(sim.Walking)
	if lands {
		slide += m.fallSpeed(s) * math.Sqrt(sine2)
	}
	if lands || s.met.slope != m.last.met.slope {
		b.least, b.most = min(b.least, b.least*m.keptOnSlope(s))-slide, b.most*(1+rise*rise)
	} else if s.wish == (geom.Vec3{}) || b.least < 0 {
		b.least = min(b.least, b.least*(1-sine2)) - slide
	}
	b.most += slide
	b.aside += b.most*sine2 + slide
}
