package profile

import (
	"slices"

	"github.com/retick/retick/sim"
)

// gravityOf fits the loss of vertical speed in each second to gravity + drag·speed. With fit false, drag is given.
func (p path) gravityOf(drag float64, fit bool) (float64, float64) {
	var n, sumV, sumA, sumVV, sumVA float64
	// Pairs of samples that lie some way apart keep rounding from counting.
	apart := max(1, len(p)/4)
	for i := apart; i < len(p); i++ {
		a, b := p[i-apart], p[i]
		seconds := b.time - b.dt/2 - (a.time - a.dt/2)
		v := (b.pos.Z - b.speed.Z*b.dt/2 - (a.pos.Z - a.speed.Z*a.dt/2)) / seconds
		loss := (a.speed.Z - b.speed.Z) / seconds
		n, sumV, sumA, sumVV, sumVA = n+1, sumV+v, sumA+loss, sumVV+v*v, sumVA+v*loss
	}
	if n == 0 {
		return 0, drag
	}
	if spread := n*sumVV - sumV*sumV; fit && n > 2 && spread > 0 {
		const leastDrag = 0.02
		if drag = (n*sumVA - sumV*sumA) / spread; drag < leastDrag {
			drag = 0
		}
	}
	return max(0, (sumA-drag*sumV)/n), drag
}

// measureFall drops the pawn with no level, steering for the first part of the way.
func (b *bench) measureFall(seconds float64) {
	p := b.run(course{seconds: max(seconds, holdTime), cues: []cue{{0, forward}, {holdTime, sim.Input{}}}})
	steered := p.from(steers).until(coasts)
	b.AirSpeed, b.AirAcceleration = steered.speedUp()
	if len(steered) > 0 && len(b.cruise) > 0 {
		first := min(2, len(steered), len(b.cruise))
		b.AirControl = steered[:first].velocity().Flat().Len() / max(still, b.cruise[:first].velocity().Flat().Len())
	}
	fastest := -p.tail(plateauTime).velocity().Z
	// The first sample is left out, since a spawn may count as standing.
	gaining := p[min(1, len(p)):].until(func(s sample) bool { return -s.speed.Z > 0.9*fastest || s.time > 2 })
	b.Gravity, b.FallDrag = gaining.gravityOf(0, true)
	earlier := -p.during(0, p.last().time-0.5).tail(plateauTime).velocity().Z
	switch {
	case fastest > still && fastest < 1.002*earlier:
		b.TerminalSpeed = fastest
	case b.FallDrag > 0:
		b.TerminalSpeed = b.Gravity / b.FallDrag
	case fastest < b.traits.TerminalSpeed:
		b.TerminalSpeed = b.traits.TerminalSpeed // it didn't fall for long enough to tell
	default:
		b.TerminalSpeed = 0
	}
	b.measureSpeedGrain(p)
}

// checkAirCompass steers a faller along each axis. Diagonals are left out, since a game may round each part of a velocity.
func (b *bench) checkAirCompass() {
	var speeds []float64
	for yaw := 0.0; yaw < 360; yaw += 90 {
		p := b.run(course{seconds: holdTime, cues: []cue{{0, sim.Input{Forward: 1, Yaw: yaw}}}})
		speeds = append(speeds, p.tail(plateauTime).velocity().Flat().Len())
	}
	if slowest, fastest := slices.Min(speeds), slices.Max(speeds); fastest-slowest > sameSpeed*max(b.TopSpeed, slowest)+still {
		b.suspect("compass", "speed in the air depends on the compass: %.0f cm/s at yaw %d, and %.0f at yaw %d",
			slowest, 90*slices.Index(speeds, slowest), fastest, 90*slices.Index(speeds, fastest))
		b.StrafeGain = 0 // a turn toward the fast side only seems to gain by steering
	}
}

// fallTime returns how long a fall must be to show the terminal speed.
func (b *bench) fallTime() float64 {
	const longest = 12
	if b.traits.Gravity > 0 && b.traits.TerminalSpeed > 0 {
		return min(b.traits.TerminalSpeed/b.traits.Gravity+1.5, longest)
	}
	return longest
}

// ledge runs the pawn off an edge after a distance, and lets go of the input some time after that.
func (b *bench) ledge(distance, release, seconds float64) (p path, edge float64) {
	edge = b.snap(distance)
	return b.run(course{
		seconds: seconds, level: sim.Level{Boxes: []sim.Box{b.slab(-b.reach(0), edge, 0)}},
		cues: []cue{{0, forward}, {release, sim.Input{}}},
	}), edge
}

// dropSpeed returns by how much a pawn that walks off a ledge falls faster than one that is let go there.
func (b *bench) dropSpeed(p path) float64 {
	floor := p.until(steers).last().pos.Z
	// By then a round foot has rolled off the edge, and no step down is tried.
	pastEdge := floor - b.traits.Shape.Radius - b.traits.MaxStep - 10
	left := p.from(func(s sample) bool { return s.pos.Z < floor-leastRise })
	below := left.from(func(s sample) bool { return s.pos.Z < pastEdge })
	if len(below) < 2 {
		return 0
	}
	s := below[1]
	return max(0, -s.speed.Z-b.Gravity*(s.time-left[0].time+left[0].dt))
}

func (b *bench) measureLedge() {
	if b.TopSpeed == 0 || b.Gravity == 0 {
		return
	}
	runUp, width := b.runUp(), 2*b.traits.Shape.Radius
	release := runUp + (b.snap(width)+width)/b.TopSpeed + 4*b.tick()
	p, edge := b.ledge(b.cruise.during(0, runUp).last().pos.X+1, release, release+coastTime)
	coasting := p.from(steers).from(coasts)
	if from := pace(p.until(func(s sample) bool { return len(coasting) > 0 && s.time >= coasting[0].time }).last()); from > still {
		b.AirBraking = coasting.slowDown(from, b.ClockGrain/b.tick()) * b.TopSpeed / from
	}
	past := p.from(func(s sample) bool { return s.pos.X-b.traits.Shape.Radius > edge+b.traits.Skin+b.traits.FloorGap })
	late := float64(len(past.until(func(s sample) bool { return s.mode != sim.Walking })))
	if b.GroundedLate = late; late > mostLate {
		b.suspect("walks on air", "it counts as walking for %.0f ticks past a ledge", late)
		b.GroundedLate = 0
	}
	b.DropSpeed = b.dropSpeed(p)
}

// checkDrop walks off a ledge after a long wait, which must make no difference.
func (b *bench) checkDrop() {
	const wait, margin, most = 2, 50, 300
	if b.TopSpeed == 0 || b.Gravity == 0 {
		return
	}
	edge := b.snap(1)
	p := b.run(course{
		seconds: wait + b.runUp() + (edge+b.traits.Shape.Radius)/b.TopSpeed + 1, cues: []cue{{wait, forward}},
		level: sim.Level{Boxes: []sim.Box{b.slab(-b.reach(0), edge, 0)}},
	})
	if after := b.dropSpeed(p); after > b.DropSpeed+margin || b.DropSpeed > most {
		b.suspect("gravity builds up", "after %d s on the ground, it walks off a ledge already falling at %.0f cm/s", wait, after)
		b.DropSpeed = 0
	}
}
