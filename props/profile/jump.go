package profile

import (
	"cmp"
	"math"
	"slices"

	"github.com/retick/retick/sim"
)

// arc is one jump.
type arc struct {
	path
	// floor is the height that it began at, and late the ticks from the press to the first rise.
	floor, late float64
}

func (a arc) peak() float64 { return a.most(func(s sample) float64 { return s.pos.Z - a.floor }) }

// leastRise, in centimetres, tells a jump from the play in a floor gap.
const leastRise = 0.05

func presses(s sample) bool { return s.input.Jump }

func sinks(s sample) bool { return s.speed.Z <= 0 }

// arcs cuts a path on a level floor into its jumps.
func (p path) arcs() []arc {
	floor := p.until(presses).last().pos.Z
	var list []arc
	for p = p.from(presses); ; {
		rest := p.from(func(s sample) bool { return s.pos.Z > floor+leastRise && s.speed.Z > 0 })
		if len(rest) == 0 {
			return list
		}
		// A pawn that jumps as it lands may never show at the floor.
		end := len(rest.until(func(s sample) bool { return s.speed.Z < 0 }))
		end += len(rest[end:].until(func(s sample) bool { return s.speed.Z > 0 || s.mode == sim.Walking || s.pos.Z <= floor+leastRise }))
		list, p = append(list, arc{rest[:end], floor, float64(len(p) - len(rest))}), rest[end:]
	}
}

// airTime returns a time that a jump won't outlast.
func (b *bench) airTime() float64 {
	if b.JumpTime > 0 {
		return b.JumpTime + 2*b.tick()
	}
	// A game may rise under less gravity than it falls.
	gravity := min(cmp.Or(b.Gravity, 980), cmp.Or(b.traits.Gravity, math.Inf(1)))
	return min(2.5*cmp.Or(b.traits.JumpSpeed, 500)/gravity+0.2, 10)
}

// landingTime is how long, in seconds, a pawn stands before it jumps, in case its spawn counts as a landing.
const landingTime = 0.4

// pressing returns a course in which a standing pawn presses and releases the key, in turn.
func (b *bench) pressing(seconds float64, times ...float64) course {
	c := course{seconds: seconds, level: b.runway(0), wait: landingTime}
	for i, time := range times {
		c.cues = append(c.cues, cue{time, sim.Input{Jump: i%2 == 0}})
	}
	return c
}

func (b *bench) jumps(seconds, hz float64, times ...float64) []arc {
	c := b.pressing(seconds, times...)
	c.hz = hz
	return b.run(c).arcs()
}

func firstPeak(arcs []arc) float64 {
	if len(arcs) == 0 {
		return 0
	}
	return arcs[0].peak()
}

func (b *bench) measureJump() {
	b.RisingGravity, b.ReleasedGravity = b.Gravity, b.Gravity
	// Some games wait half a second before a held key jumps again.
	held := b.jumps(b.airTime()+0.3, 0, 0)
	if len(held) == 0 {
		return
	}
	first := held[0]
	b.JumpPeak, b.JumpTime, b.JumpRepeats = first.peak(), first.seconds()+b.tick()/2, len(held) > 1
	if b.JumpLate = first.late; first.late > mostLate {
		b.suspect("late jump", "a jump starts %.0f ticks after its press", first.late)
		b.JumpLate = 0
	}
	b.HangSpeed = b.hangIn(first.path, min(b.Gravity, b.gravityIn(first.until(sinks), b.Gravity)))
	hangs := func(s sample) bool { return s.speed.Z <= b.HangSpeed }
	b.RisingGravity = b.gravityIn(first.until(hangs), b.Gravity)
	b.ReleasedGravity = b.RisingGravity
	if tap := b.jumps(b.JumpTime, 0, 0, b.tick()); len(tap) > 0 {
		// The release itself may cut the speed, so the ticks round it are left out.
		const cutOver = 2
		b.TapPeak, b.ReleasedGravity = tap[0].peak(), b.gravityIn(tap[0].path[min(cutOver, len(tap[0].path)):].until(hangs), b.RisingGravity)
	}
}

// gravityIn returns the gravity of a rise, or the usual one if the two can't be told apart.
func (b *bench) gravityIn(rise path, usual float64) float64 {
	// A clock's grain blurs the speeds at both ends of it.
	blur := rise.most(func(s sample) float64 { return s.speed.Z }) * b.ClockGrain / b.tick()
	noise := 0.02*usual + 2*blur/max(rise.seconds(), b.tick())
	if g, _ := rise.gravityOf(b.FallDrag, false); len(rise) > 2 && math.Abs(g-usual) > noise {
		return g
	}
	return usual
}

// rise returns the stored vertical speed, which no clock's grain blurs, or else the one that the positions show.
func (s sample) rise() float64 { return cmp.Or(s.stored.Z, s.speed.Z) }

// hangIn returns the highest vertical speed, near the top of a jump, at which the pull is clearly less than gravity.
func (b *bench) hangIn(jump path, gravity float64) (speed float64) {
	for i := 1; i < len(jump); i++ {
		from, to, dt := jump[i-1].rise(), jump[i].rise(), jump[i].dt
		fastest := max(math.Abs(from), math.Abs(to))
		least := (0.9*gravity-b.FallDrag*fastest)*(dt-b.ClockGrain) - b.SpeedGrain
		if from-to < least && fastest < jump[0].rise()/2 && from*to != 0 && jump[i].stored.Z != 0 {
			speed = max(speed, fastest+gravity*dt)
		}
	}
	return speed
}

// kicks counts the times that a pawn in the air gained upward speed, up to its landing.
func (b *bench) kicks(flight path) (count int) {
	least, gaining := math.Sqrt(2*b.Gravity*b.JumpPeak)/10, false
	for i := 1; i < len(flight) && flight[i].mode != sim.Walking; i++ {
		gains := flight[i].speed.Z > 0 && flight[i].speed.Z > flight[i-1].speed.Z+least
		if gains && !gaining {
			count++
		}
		gaining = gains
	}
	return count
}

// mostAirJumps is more than a game is likely to mean.
const mostAirJumps = 3

// measureAirJumps presses again at the top of each jump.
func (b *bench) measureAirJumps() {
	if b.JumpPeak == 0 {
		return
	}
	tick := b.tick()
	period := math.Ceil(0.6*b.JumpTime/tick) * tick
	var times []float64
	for i := range mostAirJumps + 2 {
		times = append(times, float64(i)*period, float64(i+1)*period-tick)
	}
	p := b.run(b.pressing((mostAirJumps+2)*period, times...))
	floor := p.until(presses).last().pos.Z
	flight := p.during(period/2, math.Inf(1)).until(func(s sample) bool { return s.pos.Z < floor+b.JumpPeak/4 })
	if b.AirJumps = float64(b.kicks(flight)); b.AirJumps > mostAirJumps {
		b.suspect("jump in the air", "each press in the air jumps again")
		b.AirJumps = 0
	}
}

// mostCoyoteTime, in seconds, is longer than a player could take for the game's kindness.
const mostCoyoteTime = 0.5

// measureCoyoteTime walks off a ledge, and presses ever later. A game with jumps in the air always has one left then.
func (b *bench) measureCoyoteTime() {
	if b.JumpPeak == 0 || b.TopSpeed == 0 || b.AirJumps > 0 {
		return
	}
	tick, edge := b.tick(), b.snap(1)
	c := course{
		seconds: b.runUp() + (edge+b.traits.Shape.Radius)/b.TopSpeed + 1, wait: landingTime,
		level: sim.Level{Boxes: []sim.Box{b.slab(-b.reach(0), edge, 0)}}, cues: []cue{{0, forward}},
	}
	p := b.run(c)
	floor := p.until(steers).last().pos.Z
	// A round foot sinks at the edge while it still walks, so the height counts only where there is no mode.
	falls := func(s sample) bool { return s.mode == sim.Falling || s.mode == "" && s.pos.Z < floor-leastRise }
	left := p.from(steers).until(falls).last().time
	b.CoyoteTime = highest(mostCoyoteTime+2*tick, tick, func(after float64) bool {
		c.seconds, c.cues = left+after+(mostLate+3)*tick, []cue{{0, forward}, {left + after, sim.Input{Forward: 1, Jump: true}}}
		return slices.ContainsFunc(b.run(c).from(presses), func(s sample) bool { return !sinks(s) })
	})
	if b.CoyoteTime > mostCoyoteTime {
		b.suspect("jump in the air", "it still jumps %.1f s after walking off a ledge", b.CoyoteTime)
		b.CoyoteTime = 0
	}
}

// measureCrouchLift crouches on the way up.
func (b *bench) measureCrouchLift() {
	if b.JumpPeak == 0 {
		return
	}
	c := b.pressing(b.JumpTime, 0)
	plain := firstPeak(b.run(c).arcs())
	c.cues = append(c.cues, cue{b.JumpTime / 8, sim.Input{Jump: true, Crouch: true}})
	if lift := firstPeak(b.run(c).arcs()) - plain; lift > 1 {
		b.CrouchLift = min(lift, b.traits.Shape.Height-b.traits.Shape.CrouchHeight)
	}
}

// checkLanding presses again just after a landing.
func (b *bench) checkLanding() {
	if b.JumpPeak == 0 {
		return
	}
	tick := b.tick()
	tap := b.jumps(b.JumpTime, 0, 0, tick)
	if len(tap) == 0 {
		return
	}
	landed := tap[0].last().time + 2*tick
	if again := b.jumps(landed+b.JumpTime/2, 0, 0, tick, landed, landed+tick); len(again) < 2 {
		b.suspect("jump lost on landing", "a fresh press just after a landing starts no jump")
	}
}
