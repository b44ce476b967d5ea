package profile

import (
	"math"
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// longestInnerTick, in seconds, is slower than any game moves.
const longestInnerTick = 0.1

// measureInnerTick runs at a rate that no game has. One with a tick of its own then goes a whole number of ticks in each
// frame, so that its steps have just two lengths, one tick apart.
func (b *bench) measureInnerTick() {
	const oddRate, shortest = 47, 0.004
	if b.traits.TickHz > 0 {
		return
	}
	steady := func(seconds float64) (run path, tick float64) {
		c := course{seconds: holdTime + seconds, level: b.runway(holdTime + seconds), cues: []cue{{0, forward}}, hz: oddRate}
		run = b.run(c).tail(seconds)
		uneven := 0.0
		for i := 1; i < len(run); i++ {
			uneven = max(uneven, math.Abs(pace(run[i])-pace(run[i-1]))*run[i].dt)
		}
		return run, uneven / max(still, run.velocity().Flat().Len())
	}
	if _, tick := steady(0.5); tick < shortest {
		return
	}
	run, tick := steady(5)
	stride, ticks := tick*run.velocity().Flat().Len(), 0.0
	for _, s := range run {
		n := pace(s) * s.dt / stride
		if ticks += math.Round(n); !(math.Abs(n-math.Round(n)) < 0.05) {
			return
		}
	}
	if hz := math.Round(ticks / run.seconds()); hz >= 1/longestInnerTick {
		b.InnerTick = 1 / hz
	}
}

// measureClockGrain looks for steps of a steady run that are longer or shorter than their dt.
func (b *bench) measureClockGrain() {
	if b.traits.TickHz > 0 || b.InnerTick > 0 || b.TopSpeed == 0 {
		return
	}
	shortest, longest := math.Inf(1), math.Inf(-1)
	for _, s := range b.cruise.tail(plateauTime) {
		extra := (pace(s)/b.TopSpeed - 1) * s.dt
		shortest, longest = min(shortest, extra), max(longest, extra)
	}
	if grain := longest - shortest; grain > 4e-4 && grain < 0.01 {
		b.ClockGrain = math.Round(grain*1e4) / 1e4
	}
}

// mostSpeedGrain, in cm/s, is coarser than any game rounds to.
const mostSpeedGrain = 10

// measureSpeedGrain looks for a unit of which all stored velocities are multiples.
func (b *bench) measureSpeedGrain(fall path) {
	var values []float64
	for _, s := range b.cruise {
		values = append(values, math.Abs(s.stored.X))
	}
	slices.Sort(values)
	// Steady acceleration alone gives multiples too, so a run that has few speeds, or evenly spaced ones, says nothing.
	const leastValues = 5
	values = slices.CompactFunc(values, func(a, b float64) bool { return math.Abs(a-b) < 1e-3 })
	if len(values) < leastValues {
		return
	}
	closest := math.Inf(1)
	for i := 1; i < len(values); i++ {
		closest = min(closest, values[i]-values[i-1])
	}
	for _, s := range fall.during(-settling, 0.5) {
		values = append(values, math.Abs(s.stored.Z), math.Abs(s.stored.X))
	}
	const finest = 0.2
	for parts := 1.0; closest/parts >= finest && parts <= 64; parts++ {
		grain := closest / parts
		if grain <= mostSpeedGrain && !slices.ContainsFunc(values, func(v float64) bool { return math.Abs(math.Remainder(v, grain)) > 0.02*grain }) {
			b.SpeedGrain = grain
			return
		}
	}
}

// gainOf returns the hardest that a pawn accelerated, if that took it past its top speed.
func (b *bench) gainOf(p path) float64 {
	if p.most(b.evenPace) <= b.TopSpeed*(1+sameSpeed) {
		return 0
	}
	hardest := 0.0
	for i := 1; i < len(p); i++ {
		hardest = max(hardest, p[i].speed.Sub(p[i-1].speed).Flat().Len()/p[i].dt)
	}
	return hardest
}

// evenPace is the least speed that a sample can stand for, on a clock with a grain.
func (b *bench) evenPace(s sample) float64 { return pace(s) * s.dt / (s.dt + b.ClockGrain) }

// measureStrafing turns the input to the side at top speed, on the ground and in the air.
func (b *bench) measureStrafing() {
	if b.TopSpeed == 0 {
		return
	}
	const seconds = 0.5
	runUp := b.runUp()
	turned := func(s sample) bool { return s.input.Yaw != 0 }
	p := b.run(course{seconds: runUp + seconds, level: b.field(runUp + seconds), cues: []cue{{0, forward}, {runUp, sim.Input{Forward: 1, Yaw: 40}}}})
	if b.gainOf(p.from(turned)) > 0 && len(b.cruise) > 1 {
		// Friction hides a part of the push while turning, and none at the start of a run.
		shortest := b.tick() - b.ClockGrain
		b.TurnGain = max(pace(b.cruise[0]), pace(b.cruise[1])-pace(b.cruise[0])) * b.tick() / (shortest * shortest)
	}
	if b.Gravity == 0 {
		return
	}
	edge := b.snap(b.cruise.during(0, runUp).last().pos.X + 1)
	off := runUp + (b.snap(1)+2*b.traits.Shape.Radius)/b.TopSpeed + (mostLate+1)*b.tick()
	c := course{
		seconds: off + 2*seconds, level: sim.Level{Boxes: []sim.Box{b.slab(-b.reach(0), edge, 0)}},
		cues: []cue{{0, forward}, {off, sim.Input{Forward: 1, Yaw: 80}}},
	}
	if p = b.run(c).from(turned); b.gainOf(p) == 0 {
		// Where only a small speed along the input counts, the pawn has to keep turning.
		const degreesPerSecond = 150
		for after := b.tick(); after < 2*seconds; after += b.tick() {
			c.cues = append(c.cues, cue{off + after, sim.Input{Forward: 1, Yaw: 90 + degreesPerSecond*after}})
		}
		p = b.run(c).from(turned)
	}
	// The stored velocity, where there is one, is free of the clock's grain.
	if b.StrafeGain = b.gainOf(p); b.StrafeGain > 0 && b.ClockGrain > 0 && len(p) > 4 {
		b.StrafeGain = p[4].stored.Sub(p[0].stored).Flat().Len() / (p[4].time - p[0].time) * (1 + sameSpeed)
	}
}

// measureCrouchClamp creeps with the stick a little to one side.
func (b *bench) measureCrouchClamp() {
	in := sim.Input{Forward: 1, Right: 0.3}
	upright := b.velocityWith(in, 0)
	in.Crouch = true
	crouched := b.velocityWith(in, 0)
	b.CrouchClamps = crouched.Len() > still && angleBetween(upright, crouched) > 2*mostAstray && crouched.Y/crouched.X < upright.Y/upright.X
}

// measureJumpBoost jumps at top speed, with each of the game's own switches.
func (b *bench) measureJumpBoost() {
	if b.JumpPeak == 0 || b.TopSpeed == 0 {
		return
	}
	runUp := b.runUp()
	for _, in := range b.switches() {
		jump := in
		jump.Jump = true
		seconds := runUp + (mostLate+2)*b.tick()
		p := b.run(course{seconds: seconds, level: b.runway(seconds), cues: []cue{{0, in}, {runUp, jump}}})
		before := p.until(presses).plateau()
		if gain := p.from(presses).most(b.evenPace) - before; gain > 2*sameSpeed*before {
			b.JumpBoost = max(b.JumpBoost, gain)
		}
	}
}

func (b *bench) measureImpulse() {
	if !slices.Contains(b.game.Events, sim.Impulse) {
		return
	}
	const speed = 600
	at := b.runUp()
	kick := geom.V(0, speed, speed)
	p := b.run(course{
		seconds: at + (mostLate+3)*b.tick(), level: b.field(at + 1), cues: []cue{{0, forward}},
		events: []sim.Event{{Time: duration(at), Kind: sim.Impulse, Vector: kick}},
	}).from(func(s sample) bool { return s.event })
	flight := p.from(func(s sample) bool { return s.speed.Z > speed/4 })
	if late := float64(len(p) - len(flight)); len(flight) == 0 || late > mostLate {
		b.suspect("impulse lost", "an impulse of %d cm/s upward doesn't lift the pawn", speed)
	} else {
		b.ImpulseLate = late
	}
}

func (b *bench) measureTeleport() {
	if !slices.Contains(b.game.Events, sim.Teleport) || b.Gravity == 0 {
		return
	}
	// A fall shows the velocity even in a game whose input sets the horizontal part anew in each tick.
	const at = 0.5
	p := b.run(course{seconds: at + 4*b.tick(), events: []sim.Event{{Time: duration(at), Kind: sim.Teleport}}})
	event := func(s sample) bool { return s.event }
	if after := p.from(event); len(after) > 1 {
		b.TeleportStops = after[1].speed.Z > p.until(event).last().speed.Z/2
	}
}

func (b *bench) measureBase() {
	if !rides(b.game, &b.traits) || b.JumpPeak == 0 {
		return
	}
	const speed, at, whole = 200, 1.0, 4.0
	base := b.slab(-b.reach(1), b.reach(1), 0)
	base.Path = []sim.Waypoint{{}, {Time: duration(whole), Offset: geom.V(speed*whole, 0, 0)}, {Time: duration(2 * whole)}}
	arcs := b.run(course{seconds: at + b.JumpTime/2, level: sim.Level{Boxes: []sim.Box{base}}, cues: []cue{{at, sim.Input{Jump: true}}}}).arcs()
	b.BaseStays = len(arcs) > 0 && len(arcs[0].path) > 1 && arcs[0].path[1].speed.X < speed/4
}

// measurePushOut starts the pawn half a radius inside a wall.
func (b *bench) measurePushOut() {
	shape := b.traits.Shape
	level := b.runway(0)
	level.Boxes = append(level.Boxes, b.slab(0, b.reach(0), b.snap(2*shape.Height)))
	end := b.run(course{seconds: 0.5, level: level, at: geom.V(-shape.Radius/2, 0, 0)}).last().pos
	b.StaysInside = end.X > -0.75*shape.Radius && end.Z < shape.Height
}
