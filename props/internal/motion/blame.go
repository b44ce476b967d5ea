package motion

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// judgeBounds judges a row that is not simply as predicted. What the pawn touched explains only so much: a wall takes
// the part of the velocity that goes into it, and nothing adds speed.
func (d *declared) judgeBounds(t *Tick, s *start) {
	f := d.forecast(t, s)
	got := outcome{vel: t.Row.Vel, move: t.Row.Pos.Sub(s.pos)}
	if d.isCornered(t.Contacts) {
		f.judgeGain(got)
		return
	}
	free := f.outcomes(geom.Vec3{})
	_, missed := free.miss(got)
	lands := t.Row.Mode == sim.Walking && (s.mode == sim.Falling || s.jumps) && t.Dt > 0
	if !missed && !lands {
		d.observeBounds(&free, got)
		return
	}
	way := f.passage(&free)
	met := d.survey(way)
	mayLand := s.mode == sim.Falling && t.Row.Mode != sim.Falling || lands
	pushed := t.Near.Movers > 0 && noticed(t.Row, sim.PushedOut) && t.Row.Mode == sim.Walking
	// A faller may have landed between two rows, and then gone over the floor's edge, onto a steep face or through water.
	touchedDown := met.floor && s.mode == sim.Falling && t.Row.Mode == sim.Falling &&
		(f.atShore || met.wall.Z > level || !d.staysOnFace(met.ground, way))
	if met.cluttered || pushed || touchedDown || met.blocked() && (f.atSurface || f.mayClimbOut(met.wall) || mayLand && !isUpright(met.wall)) {
		f.judgeGain(got)
		return
	}
	b := free
	if met.blocked() {
		b = f.outcomes(met.wall)
		f.judgeWall(&b, met.wall, got)
	}
	if met.step || met.slope > 0 || met.blocked() {
		b.grow(0, d.Traits.Skin+contactMargin)
	}
	if met.step && t.Before.Base != t.Row.Base {
		b.grow(f.substepError(&b, f.h), 0) // it may have been in the air for a moment, between the two
	}
	if met.floor && t.Near.Movers > 0 && t.Row.Mode != sim.Walking {
		b.move[2].hi = math.Inf(1) // a base may have pushed it up
	}
	d.observeBounds(&b, got)
	if m, missed := b.miss(got); missed {
		f.blame(m)
	} else if lands && !met.step && met.slope == 0 && t.Near.Movers == 0 && !f.atSurface && !f.atShore {
		f.judgeLanding()
	}
}

func (f *forecast) passage(free *bounds) *passage {
	s, row, dt := f.s, f.t.Row, f.t.Dt.Seconds()
	way := passage{
		from: s.pos, to: row.Pos, height: max(f.height(f.t.Before), f.height(row)),
		onFoot: s.mode == sim.Walking && !s.mayJump, floats: afloat(s.mode) || afloat(row.Mode),
	}
	way.leaves = way.onFoot && row.Mode != sim.Walking
	speed := max(free.speed, s.vel.Len())
	if s.mayJump {
		speed += f.Traits.JumpSpeed
	}
	way.boxTravel = f.t.Near.Speed * (f.to - f.from).Abs().Seconds()
	way.length = max(speed*dt, row.Pos.Dist(s.pos)) + 2*way.boxTravel
	if s.base != nil || s.left != nil {
		way.bases[0] = f.t.Before.Base
	}
	way.bases[1], way.rides = row.Base, s.base != nil && s.base == f.base
	return &way
}

// judgeGain is all that can be asked of a pawn among several obstacles: that they gave it no speed.
func (f *forecast) judgeGain(got outcome) {
	s, row, dt, handling := f.s, f.t.Row, f.t.Dt.Seconds(), &f.Traits.Handling
	push := 0.0
	for _, d := range f.drives {
		push = max(push, d.acceleration*handling.Acceleration*f.wishIn(row.Mode, &row.Input).Len())
	}
	most := s.vel.Len() + push*dt + 2*f.t.Near.Speed + velocityOf(s.left, s.leftAt, f.from).Len() + speedRounding
	if s.mode != sim.Walking || row.Mode != sim.Walking {
		most += f.Traits.Gravity * max(1, handling.Buoyancy-1) * dt
	}
	if s.mayJump {
		most += f.Traits.JumpSpeed
	}
	if f.t.Near.Water {
		// A swimmer may climb out at a bank.
		climb := math.Sqrt(2 * f.Traits.Gravity * (f.Traits.Shape.Height + f.Traits.MaxStep))
		most = max(most, climb, f.t.Before.Cap, row.Cap)
	}
	if speed := got.vel.Len(); speed > most {
		f.verdicts.fail(f.ruleFor(false), outside("gains speed", "what it touched can't have given it this speed", "speed", span{0, most}, speed, cmPerSecond))
	}
}

// judgeWall checks that a plane which stopped the move also took the velocity into it. A sloping one turns the rest
// along itself in ways that differ between games, so only the level direction along it is left to the bounds.
func (f *forecast) judgeWall(b *bounds, wall geom.Vec3, got outcome) {
	if !isUpright(wall) && wall.Flat().Len() > level {
		b.vel[1], b.move[1], b.vel[2], b.move[2] = anything, anything, anything, anything
		b.round(0)
		f.judgeGain(got)
	}
	if f.s.base != nil || f.base != nil || f.s.placed || f.s.mode != f.t.Row.Mode {
		return
	}
	dt := f.t.Dt.Seconds()
	push := f.Traits.Gravity + f.Traits.Handling.Acceleration*f.drives[0].acceleration
	// At the very least it went as far as the slower end of the tick takes it.
	into := -got.vel.Dot(wall)
	least := min(into, -f.s.vel.Dot(wall))*dt - push*dt*dt/2
	if allowed := 2 * push * f.h; into > allowed && -got.move.Dot(wall) < least/2-contactMargin {
		kind, message := "pushes into a wall", "a wall stopped it, yet its velocity still goes into the wall"
		if wall.Z < -level {
			kind, message = "rises under a ceiling", "a ceiling stopped it, yet its velocity still goes up"
		}
		f.verdicts.fail(f.ruleFor(true), outside(kind, message, "speed", span{0, allowed}, into, cmPerSecond))
	}
}

// judgeLanding checks that a pawn which ends the tick on a level floor had come down to it.
func (f *forecast) judgeLanding() {
	s := f.s
	g := leg{mode: sim.Falling, steps: 1, h: f.t.Dt.Seconds()}
	o := outcome{vel: s.vel}
	if s.jumps {
		o.vel.Z = f.Traits.JumpSpeed
	}
	o = f.law.advance(o, &g)
	above := s.pos.Z + o.move.Z - f.t.Row.Pos.Z
	if o.vel.Z <= speedRounding && above <= f.Hover+contactMargin || s.placed {
		return
	}
	wrong := sim.Finding{Field: "mode", Want: string(sim.Falling), Got: string(sim.Walking)}
	switch {
	case s.jumps:
		wrong.Kind, wrong.Message = "no jump", "a fresh press, with footing and headroom, started no jump"
		f.verdicts.fail(Jump, wrong)
	case s.event == sim.Impulse:
		wrong.Kind, wrong.Message = "impulse", "an impulse didn't take it off the ground"
		f.verdicts.fail(EventEffect, wrong)
	default:
		wrong.Kind, wrong.Message = "lands early", "it landed before it had come down to the floor"
		f.verdicts.fail(Flight, wrong)
	}
}

// ruleFor returns the rule that a wrong horizontal or vertical motion breaks.
func (f *forecast) ruleFor(vertical bool) Rule {
	row := f.t.Row
	switch {
	case f.s.event != "":
		return EventEffect
	case row.Mode == sim.Falling && (vertical || f.wishIn(row.Mode, &row.Input) == geom.Vec3{} || f.s.base != nil):
		return Flight
	}
	return Response
}

// blame names a miss.
func (f *forecast) blame(m miss) {
	s, row := f.s, f.t.Row
	rule, more := f.ruleFor(m.axis == 2), m.got > m.want.hi
	field, unit := moveFields[m.axis], centimetres
	if m.isVelocity {
		field, unit = velocityFields[m.axis], cmPerSecond
	}
	kind, message := "too slow", "it is slower than the game's handling makes it"
	switch {
	case rule == EventEffect:
		kind, message = string(s.event), "it doesn't move as it should after the "+string(s.event)
	case m.axis == 2 && s.jumps:
		rule, kind, message = Jump, "take-off", "it doesn't leave the ground at the game's jump speed"
	case m.axis == 2 && more && row.Input.Jump && m.isVelocity && row.Mode == sim.Falling && m.got > 0:
		rule, kind, message = Jump, "unasked", "it jumped without a fresh press, or without footing"
	case m.axis == 2 && rule == Flight:
		kind, message = "gravity", "it doesn't follow the game's gravity"
	case m.axis == 2:
		kind, message = "wrong way", "it doesn't rise or sink as the game's handling makes it"
	case m.axis == 1:
		kind, message = "wrong way", "it doesn't turn as the game's handling makes it"
	case more:
		kind, message = "too fast", "it is faster than the game's handling makes it"
	}
	if !m.isVelocity && rule != EventEffect {
		kind, message = "distance", "its velocity is right, but it didn't move by that"
	}
	f.verdicts.fail(rule, outside(kind, message, field, m.want, m.got, unit))
}
