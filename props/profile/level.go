package profile

import (
	"math"
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func (b *bench) measureGap() {
	b.RestingGap = max(0, b.cruise.last().pos.Z)
}

// highest returns the greatest multiple of a step, up to a limit, that passes a test which all lower ones pass.
func highest(limit, step float64, passes func(float64) bool) float64 {
	low, high := 0, int(limit/step)+1
	for high-low > 1 {
		if middle := (low + high) / 2; passes(float64(middle) * step) {
			low = middle
		} else {
			high = middle
		}
	}
	return float64(low) * step
}

// approach returns where an obstacle begins, and a time in which a runner is well past that.
func (b *bench) approach() (start, seconds float64) {
	width := 2 * b.traits.Shape.Radius
	start = b.snap(2 * width)
	return start, min(b.runUp()+(start+2*width)/b.TopSpeed, 10)
}

func (b *bench) measureStep() {
	if b.TopSpeed == 0 {
		return
	}
	start, seconds := b.approach()
	step := b.traits.Grid
	if step == 0 {
		step = 0.02
	}
	b.MaxStep = highest(max(b.traits.Shape.Height, 2*b.traits.MaxStep), step, func(height float64) bool {
		level := b.runway(seconds)
		level.Boxes = append(level.Boxes, b.slab(start, start+b.reach(seconds), height))
		end := b.run(course{seconds: seconds, level: level, cues: []cue{{0, forward}}}).last().pos
		return end.X > start && end.Z > height-leastRise-b.traits.FloorGap
	})
}

// measureAirStep jumps at a ledge that only a step on top of the jump would reach. Where the course can't tell, as with no
// control in the air, the game is taken to step.
func (b *bench) measureAirStep() {
	catches := b.traits.Shape.Radius // a round foot
	if b.traits.Shape.Box {
		catches = 0
	}
	if b.MaxStep <= catches {
		return
	}
	height := b.snap(b.JumpPeak + (catches+b.MaxStep)/2)
	if lower := height - b.traits.Grid; lower > b.JumpPeak+catches+0.1*b.MaxStep {
		height = lower // a coarse grid has rounded it too far up
	}
	if b.StepsInAir = b.JumpPeak == 0 || b.AirSpeed == 0 || height > b.JumpPeak+0.9*b.MaxStep; b.StepsInAir {
		return
	}
	start, seconds := b.approach()
	level := b.runway(seconds)
	level.Boxes = append(level.Boxes, b.slab(start, start+b.reach(seconds), height))
	p := b.run(course{seconds: seconds + b.JumpTime, level: level, cues: []cue{{0, forward}, {seconds, sim.Input{Forward: 1, Jump: true}}}})
	b.StepsInAir = p.most(func(s sample) float64 { return s.pos.Z }) > height-leastRise
}

// ramp returns a floor, a slope up from it, and a level top.
func (b *bench) ramp(start, degrees, length, seconds float64) sim.Level {
	sin, cos := geom.SinCos(degrees)
	x, z, side := start+length*cos, length*sin, 6*b.traits.Shape.Radius
	sheet := func(x0, z0, x1, z1 float64) sim.Polygon {
		return sim.Polygon{Points: []geom.Vec3{geom.V(x0, -side, z0), geom.V(x1, -side, z1), geom.V(x1, side, z1), geom.V(x0, side, z0)}}
	}
	level := b.runway(seconds)
	level.Polygons = []sim.Polygon{sheet(start, 0, x, z), sheet(x, z, x+b.reach(seconds), z)}
	return level
}

// measureSlope counts a ramp as walked if the pawn is still getting higher on it, on foot, after its momentum has gone.
func (b *bench) measureSlope() {
	if b.TopSpeed == 0 || !slopes(b.game, &b.traits) {
		return
	}
	start, seconds := b.approach()
	seconds++
	b.MaxSlope = highest(89, 0.1, func(degrees float64) bool {
		_, cos := geom.SinCos(degrees)
		end := b.run(course{seconds: seconds, level: b.ramp(start, degrees, b.reach(seconds)/cos, seconds), cues: []cue{{0, forward}}}).tail(0.5)
		return end.velocity().X > 0.02*b.TopSpeed && !slices.ContainsFunc(end, func(s sample) bool { return s.mode == sim.Falling })
	})
}

// measureRamp runs up a ramp and over its crest.
func (b *bench) measureRamp() {
	const degrees = 20
	sin, cos := geom.SinCos(degrees)
	if b.RampSpeed = b.TopSpeed; b.TopSpeed == 0 || !slopes(b.game, &b.traits) || b.traits.WalkableZ > cos {
		return
	}
	start, seconds := b.approach()
	length := b.TopSpeed*b.runUp() + 4*b.traits.Shape.Radius
	seconds += 2 * length / b.TopSpeed
	p := b.run(course{seconds: seconds, level: b.ramp(start, degrees, length, seconds), cues: []cue{{0, forward}}})
	crest := start + length*cos - 2*b.traits.Shape.Radius
	climb := p.until(func(s sample) bool { return s.pos.X > crest })
	b.RampSpeed = math.Min(climb.plateau(), b.TopSpeed)
	b.RampsLaunch = slices.ContainsFunc(p[len(climb):], func(s sample) bool {
		return s.mode == sim.Falling && s.pos.Z > length*sin+b.traits.FloorGap+1
	})
}

// measureSlideUp runs and jumps at a face that is too steep to walk on. Its speed may carry a pawn up, but only so far.
func (b *bench) measureSlideUp() {
	if b.MaxSlope == 0 || b.Gravity == 0 {
		return
	}
	degrees, width := min(b.MaxSlope+10, (b.MaxSlope+90)/2), 2*b.traits.Shape.Radius
	sin, cos := geom.SinCos(degrees)
	runUp, reach := b.runUp(), b.JumpPeak+b.MaxStep+b.traits.Shape.Radius*(1-cos)+1
	carried := reach + b.TopSpeed*b.TopSpeed/(2*min(b.Gravity, b.RisingGravity))
	seconds, foot := runUp+3, b.cruise.during(0, runUp).last().pos.X+width
	for _, jumps := range []bool{false, true} {
		c := course{seconds: seconds, level: b.ramp(foot, degrees, 2*carried/sin, seconds), cues: []cue{{0, forward}, {runUp, sim.Input{Forward: 1, Jump: jumps}}}}
		c.cues = append(c.cues, cue{runUp + b.JumpTime/2, forward})
		peak := b.run(c).most(func(s sample) float64 { return s.pos.Z })
		if peak > 1.2*carried {
			b.suspect("climbs steep faces", "it gets %.0f cm up a face of %.0f°, which is more than its speed can carry it", peak, degrees)
		}
		b.SlidesUp = b.SlidesUp || jumps && peak > 1.05*b.JumpPeak+b.RestingGap+1 || !jumps && peak > reach-b.JumpPeak
	}
}
