package motion

import (
	"math"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// pending is an impulse or a teleport whose effect has yet to show.
type pending struct {
	kind   sim.EventKind
	vector geom.Vec3
	// before is the step before it. sure says that its velocity was the pawn's, and that nothing else has come between.
	before step
	sure   bool
	// steps and seconds are for how long it has waited.
	steps   int
	seconds float64
	// nearest is how close the pawn has been to a teleport's place. level and rise are the speeds gained along an
	// impulse's horizontal part, and upward.
	nearest     float64
	level, rise span
	// grounded says that the pawn has been on the ground since.
	grounded bool
	// kick is the speed of the impulses that have not yet shown in any row.
	kick float64
	// fastest is the highest speed in the rows since the last before a teleport.
	fastest float64
	// tuck is the upward speed that pulling the feet up to crouch may have seemed to add.
	tuck float64
}

func (m *measured) takeEvents(t *Tick) {
	seen := m.seen
	for i := range t.Events {
		e := &t.Events[i]
		// A log's rows may each be given the same event.
		if e.Time <= seen && m.isLog || e.Kind == sim.Join {
			continue
		}
		if e.Kind == sim.Buff && m.effects.buff.Duration > 0 {
			m.effects.stacked = true
		}
		m.effects.apply(e)
		m.seen, m.sinceEvent, m.verdicts[EventEffect].Judged = e.Time, 0, t.Before != nil
		switch e.Kind {
		case sim.Impulse, sim.Teleport:
			sure := m.pending.kind == "" && m.hasLast && t.Before != nil && m.level.exact && !m.last.wet
			kick := m.pending.kick
			if e.Kind == sim.Impulse {
				kick += e.Vector.Len()
			}
			m.pending = pending{kind: e.Kind, vector: e.Vector, before: m.last, sure: sure, nearest: math.Inf(1), level: nothing, rise: nothing}
			m.pending.grounded, m.pending.kick = m.last.to == sim.Walking, kick
		case sim.Fly:
			m.pending.sure = false
			m.forget()
		}
	}
	if p := &m.pending; p.kind == sim.Teleport {
		m.followTeleport(t)
	}
}

// followTeleport takes in a row that may have run several moves since the teleport, and that is no step of the pawn's.
func (m *measured) followTeleport(t *Tick) {
	p, row := &m.pending, t.Row
	away := row.Pos.Dist(p.vector)
	p.nearest, p.fastest = min(p.nearest, away), max(p.fastest, row.Vel.Len())
	if t.Before == nil {
		p.seconds += t.Dt.Seconds()
	} else {
		p.fastest = max(p.fastest, t.Before.Vel.Len())
	}
	if !t.Travelled && row.Ran > 1 {
		met := m.survey(&passage{from: p.vector, to: row.Pos, length: away, height: m.height(row)})
		p.grounded = p.grounded || met.floor || met.cluttered
	}
}

// judgePending follows an event for as long as it may take to show, and reports whether it may have acted in this step.
func (m *measured) judgePending(t *Tick, s *step) bool {
	p := &m.pending
	if p.kind == "" {
		return false
	}
	m.verdicts[EventEffect].Judged = true
	p.steps, p.seconds = p.steps+1, p.seconds+s.dt
	p.grounded = p.grounded || s.to != sim.Falling || s.met.floor
	gained := s.vel.Sub(p.before.vel)
	if s.input.Crouch {
		p.tuck = max(p.tuck, m.CrouchLift/s.dt)
	}
	p.level, p.rise = p.level.with(gained.Dot(p.vector.Flat().Unit())), p.rise.with(gained.Z)
	if t.Travelled {
		p.sure = p.sure && !s.met.blocked() && s.met.slope == 0 && s.drift == 0 && !s.wet && !t.Inside && !afloat(s.to) && !s.input.Jump && !p.before.input.Jump && s.moves == 1
	}
	if p.steps < 2+m.lateSteps(m.ImpulseLate, t.Dt) || m.isLog && p.seconds < 2*logLatitude {
		return true
	}
	if p.kind == sim.Teleport {
		m.judgeTeleport(t, s)
	} else if p.sure {
		m.judgeImpulse(s)
	}
	*p = pending{}
	return true
}

func (m *measured) judgeTeleport(t *Tick, s *step) {
	p, shape := &m.pending, m.Traits.Shape
	allowed := (max(p.before.vel.Len()+p.kick, s.vel.Len(), p.fastest)+m.mostGain(s)+m.jumpSpeed()+s.drift+m.Gravity*p.seconds)*p.seconds +
		m.Hover + m.Traits.MaxStep + 2*shape.Radius*float64(m.Neighbours())
	if m.Site != nil && !m.Site.Clear(oracle.Pawn(shape, p.vector, 0).Grown(-contactMargin)) {
		allowed += 10 * shape.Height // it has to be pushed out
	}
	if p.nearest > allowed {
		m.verdicts.fail(EventEffect, outside("teleport", "it is not where it was teleported to", "distance", span{0, allowed}, p.nearest, centimetres))
		return
	}
	if !p.sure || p.grounded || !t.Travelled || !m.Has("teleport_stops") {
		return
	}
	from := p.before.vel.Z
	if m.TeleportStops {
		from = 0
	}
	want := exactly(from).grown(rateMargin*(m.Gravity+m.FallDrag*math.Abs(from))*(p.seconds+p.before.dt) + s.noise + p.before.noise)
	if terminal := m.TerminalSpeed; terminal > 0 {
		want.hi = max(want.hi, -0.9*terminal)
	}
	if want.excess(s.vel.Z) != 0 {
		m.verdicts.fail(EventEffect, outside("teleport", "it doesn't move as it should after the teleport", "vertical speed", want, s.vel.Z, cmPerSecond))
	}
}

// judgeImpulse checks the most that the pawn has gained. Its own acceleration and braking may have added and taken some.
func (m *measured) judgeImpulse(s *step) {
	p, tolerance := &m.pending, m.tolerances[EventEffect]
	seconds, noise := p.seconds+p.before.dt, s.noise+p.before.noise
	check := func(field string, want span, got float64) {
		if want = want.grown(noise); want.excess(got) != 0 {
			m.verdicts.fail(EventEffect, outside("impulse", "an impulse didn't add its velocity", field, want, got, cmPerSecond))
		}
	}
	if kick := p.vector.Flat().Len(); kick > 0 {
		whole := kick + p.before.vel.Flat().Len() + m.mostGain(s) + m.mostGain(&p.before)
		quickest := min(m.air.slowDown.lo, m.air.speedUp.lo)
		if p.grounded {
			quickest = min(quickest, m.ground.slowDown.lo, m.ground.speedUp.lo)
		}
		own := mostChange(whole, whole, quickest, seconds)
		want := span{kick*(1-tolerance) - own, kick*(1+tolerance) + own}
		if p.grounded && p.vector.Z < m.Gravity*seconds+leastKickOff {
			want.lo = min(want.lo, -p.before.vel.Flat().Len()) // it stayed on the ground, where its speed may be capped
		}
		check("speed", want, p.level.hi)
	}
	kick, own := p.vector.Z, rateMargin*(max(m.Gravity, m.rising.hi, m.released.hi)+m.FallDrag*(math.Abs(p.vector.Z)+math.Abs(p.before.vel.Z)))*seconds
	checkRise := func(want span, got float64) { check("vertical speed", span{want.lo, want.hi + p.tuck}, got) }
	switch terminal := m.TerminalSpeed; {
	case terminal > 0 && p.before.vel.Z+min(kick, 0) < -0.9*terminal:
	case kick > leastKickOff && p.grounded:
		checkRise(span{kick*(1-tolerance) - own - m.DropSpeed, kick*(1+tolerance) + own + max(0, -p.before.vel.Z)}, p.rise.hi)
	case p.grounded:
	case kick > 0:
		checkRise(exactly(kick).grown(tolerance*kick+own), p.rise.hi)
	default:
		checkRise(exactly(kick).grown(-tolerance*kick+own), p.rise.lo)
	}
}

// leastKickOff is the upward speed, in cm/s, that must take a walker off the ground. Games snap less back to the floor.
const leastKickOff = 100

// judgeFlying checks that the server's pawn flies just while it is told to.
func (m *measured) judgeFlying(t *Tick) {
	row := t.Row
	if !t.Whole || !row.Has.All(sim.HasMode) || m.sinceEvent.Seconds() <= t.Dt.Seconds()+logLatitude || m.seen < 0 {
		return
	}
	f := sim.Finding{Field: "mode", Got: string(row.Mode)}
	switch flies := row.Mode == sim.Flying; {
	case m.effects.flying && row.Mode == sim.Falling:
		f.Kind, f.Message, f.Want = "not flying", "it was told to fly, and nothing has ended that", string(sim.Flying)
	case !m.effects.flying && flies && len(m.Inputs) == 0:
		f.Kind, f.Message, f.Want = "still flying", "it flies without being told to", string(sim.Falling)
	default:
		return
	}
	m.verdicts.fail(EventEffect, f)
}

// eventShare returns what buffs and weapon penalties multiply the pawn's speed and acceleration by.
func (m *measured) eventShare(t *Tick) (speed, effort span) {
	e := &m.effects
	settled := m.sinceEvent > t.Dt+crouchTime/4 && (e.buff.Duration > crouchTime/4 || e.over > t.Dt+crouchTime/4 || e.buff.Speed == 0)
	if t.Whole && settled && !e.stacked {
		speed, effort = exactly(1-e.penalty), exactly(1-e.penalty).with(1)
		if e.buff.Duration > 0 {
			// Where drag sets the top speed, it follows the acceleration too.
			speed, effort = speed.times(exactly(e.buff.Speed).with(e.buff.Acceleration)), effort.times(exactly(e.buff.Acceleration).with(1))
		}
		return speed, effort
	}
	// Any that the scenario has given so far may be in force.
	penalty, buffs := exactly(1-m.Player.WeaponPenalty).with(1-e.penalty), exactly(1)
	if e.touched {
		penalty, buffs = penalty.with(1-e.penaltyBefore), buffs.with(max(e.buff.Speed, e.buff.Acceleration))
		if e.buff.Speed > 0 {
			buffs = buffs.with(min(e.buff.Speed, e.buff.Acceleration))
		}
	}
	for i := range m.Scenario.Events {
		switch event := &m.Scenario.Events[i]; {
		case event.Time > t.Row.Time || event.Entity != m.Player.Name:
		case event.Kind == sim.WeaponPenalty:
			penalty = penalty.with(1 - event.Value)
		case event.Kind == sim.Buff:
			buffs = buffs.times(exactly(event.Buff.Speed).with(event.Buff.Acceleration).with(1))
		}
	}
	speed = penalty.times(buffs)
	return speed, speed.with(1)
}
