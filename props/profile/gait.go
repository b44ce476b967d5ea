package profile

import (
	"math"
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// A pawn holds its input for holdTime seconds, and then coasts for coastTime. Its speed is the mean over plateauTime.
const holdTime, coastTime, plateauTime = 1.5, 1.0, 0.2

func (p path) plateau() float64 { return p.tail(plateauTime).velocity().Flat().Len() }

// timeTo returns how long the speed took to pass a value, from another, to within a part of a tick.
func (p path) timeTo(from, to float64) (seconds float64, reached bool) {
	for _, s := range p {
		now := pace(s)
		if (now-to)*(from-to) <= 0 {
			return seconds + s.dt*max(0.5, (to-from)/(now-from)), true
		}
		seconds, from = seconds+s.dt, now
	}
	return seconds, false
}

// still is the speed, in cm/s, under which a pawn is taken not to move.
const still = 0.5

// speedUp returns the speed that a pawn reaches from rest, and its mean acceleration to 90% of that.
func (p path) speedUp() (top, acceleration float64) {
	if top = p.plateau(); top < still {
		return 0, 0
	}
	seconds, _ := p.timeTo(0, 0.9*top)
	return top, 0.9 * top / seconds
}

// slowDown returns the mean deceleration from a speed to 10% of it. If the pawn is still faster at the end, it is taken to
// go on slowing as it has: at a steady rate, or by a share in each second.
func (p path) slowDown(from, noise float64) float64 {
	if from < still || len(p) == 0 {
		return 0
	}
	seconds, reached := p.timeTo(from, 0.1*from)
	if reached {
		return 0.9 * from / seconds
	}
	// These are centred on the middle and the end of the time that counts.
	seconds -= plateauTime / 2
	halfway, end := p.during(-settling, p[0].time-p[0].dt+(seconds+plateauTime)/2).plateau(), p.plateau()
	switch {
	case end > from*(0.99-noise):
		return 0
	case math.Abs(halfway-(from+end)/2) < math.Abs(halfway-math.Sqrt(from*end)):
		return (from - end) / seconds
	}
	return 0.9 * from * math.Log(from/end) / (math.Ln10 * seconds)
}

// gait runs a course with forward held and then let go. A pawn that is still speeding up at the end gets longer.
func (b *bench) gait(lay func(seconds float64) course) (top, acceleration, braking float64, held path) {
	var all path
	for _, hold := range []float64{holdTime, 4 * holdTime} {
		c := lay(hold + coastTime)
		c.seconds, c.cues = hold+coastTime, []cue{{0, forward}, {hold, sim.Input{}}}
		all = b.run(c).from(steers)
		held = all.until(coasts)
		if held.plateau() <= 1.01*held.during(0, hold-0.5).plateau() {
			break
		}
	}
	top, acceleration = held.speedUp()
	return top, acceleration, all[len(held):].slowDown(top, 0), held
}

func (b *bench) measureRun() {
	b.TopSpeed, b.Acceleration, b.Braking, b.cruise = b.gait(func(seconds float64) course { return course{level: b.runway(seconds)} })
	if stored := b.cruise.last().stored.Flat().Len(); stored > 0 && stored < 0.99*b.TopSpeed {
		b.VelocityLoss = min(0.9, 1-stored/b.TopSpeed)
	}
}

// runUp returns a time in which the pawn gets to its top speed.
func (b *bench) runUp() float64 {
	seconds := 0.0
	if b.Acceleration > 0 {
		seconds = min(3*b.TopSpeed/b.Acceleration, 4*holdTime)
	}
	return math.Ceil((seconds+plateauTime+0.1)/b.tick()) * b.tick()
}

// velocityWith returns the steady velocity under an input.
func (b *bench) velocityWith(in sim.Input, hz float64) geom.Vec3 {
	seconds, floor := b.runUp(), b.field
	if in.Forward > 0 && in.Right == 0 && in.Yaw == 0 {
		floor = b.runway
	}
	return b.run(course{seconds: seconds, level: floor(seconds), cues: []cue{{0, in}}, hz: hz}).tail(plateauTime).velocity().Flat()
}

// speedWith returns the top speed under an input. One that goes astray is suspect.
func (b *bench) speedWith(what string, in sim.Input) float64 {
	v := b.velocityWith(in, 0)
	if off := angleBetween(v, in.Wish()); v.Len() > still && off > mostAstray {
		b.suspect("wrong way", "%s, it goes %.0f° off the way that is asked", what, off)
	}
	return v.Len()
}

// mostAstray is the angle, in degrees, by which a pawn's way may differ from its input's.
const mostAstray = 3

func angleBetween(a, b geom.Vec3) float64 { return geom.Atan2(a.Cross(b).Len(), a.Dot(b)) }

func (b *bench) measureBack() { b.BackSpeed = b.speedWith("backward", sim.Input{Forward: -1}) }
func (b *bench) measureHalf() {
	b.HalfInputSpeed = b.speedWith("at half input", sim.Input{Forward: 0.5})
}
func (b *bench) measureWalk() {
	b.WalkSpeed = b.speedWith("walking", sim.Input{Forward: 1, Walk: true})
}
func (b *bench) measureCrouch() {
	b.CrouchSpeed = b.speedWith("crouched", sim.Input{Forward: 1, Crouch: true})
}

// measureSide faces so that the pawn goes along X, as it did forward.
func (b *bench) measureSide() {
	b.SideSpeed = b.speedWith("sideways", sim.Input{Right: 1, Yaw: 90})
	b.DiagonalSpeed = b.velocityWith(sim.Input{Forward: 1, Right: 1, Yaw: 45}, 0).Len()
	if straight := max(b.TopSpeed, b.SideSpeed); b.DiagonalSpeed > straight*(1+sameSpeed) {
		b.suspect("fast diagonals", "forward and sideways at once give %.0f cm/s, and either alone at most %.0f", b.DiagonalSpeed, straight)
		b.DiagonalSpeed = straight
	}
}

// sameSpeed is the share by which speeds that should be equal may differ.
const sameSpeed = 0.05

// switches returns forward, and then forward with each of the game's own switches flipped.
func (b *bench) switches() []sim.Input {
	inputs := []sim.Input{forward}
	for _, s := range b.game.Inputs {
		if s.Switch {
			inputs = append(inputs, sim.Input{Forward: 1, Extra: sim.Fields{sim.Number(s.Name, 1-s.Default)}})
		}
	}
	return inputs
}

func (b *bench) measureInputs() {
	for _, in := range b.switches()[1:] {
		k := inputKey(in.Extra[0].Name)
		k.set(b.Profile, b.velocityWith(in, 0).Len())
	}
}

func (b *bench) pool(seconds float64) course {
	r := b.snap(2 * max(b.reach(seconds), b.traits.SwimSpeed*seconds))
	water := sim.Box{Kind: sim.WaterBox, Bounds: geom.Bounds{Min: geom.V(-r, -r, -r), Max: geom.V(r, r, r)}}
	return course{level: sim.Level{Boxes: []sim.Box{water}}}
}

func (b *bench) sky(float64) course {
	return course{events: []sim.Event{{Time: duration(-settling), Kind: sim.Fly, Value: 1}}}
}

func (b *bench) measureSwim() {
	if swims(b.game, &b.traits) {
		b.SwimSpeed, b.SwimAcceleration, b.SwimBraking, _ = b.gait(b.pool)
	}
}

func (b *bench) measureFly() {
	if slices.Contains(b.game.Events, sim.Fly) {
		b.FlySpeed, b.FlyAcceleration, b.FlyBraking, _ = b.gait(b.sky)
	}
}

// measurePitch compares looking up with looking down, so that sinking or floating cancels out.
func (b *bench) measurePitch() {
	lay := b.sky
	switch {
	case !floats(b.game, &b.traits):
		return
	case !slices.Contains(b.game.Events, sim.Fly):
		lay = b.pool
	}
	var rise, speed float64
	for _, pitch := range []float64{45, -45} {
		c := lay(1)
		c.seconds, c.cues = 1, []cue{{0, sim.Input{Forward: 1, Pitch: pitch}}}
		v := b.run(c).tail(plateauTime).velocity()
		rise, speed = rise+math.Copysign(1, pitch)*v.Z, speed+v.Len()
	}
	if b.IgnoresPitch = math.Abs(rise) < 0.1*speed; rise < -0.1*speed {
		b.suspect("pitch inverted", "a swimmer or flyer goes down when it looks up")
	}
}
