package physics

import (
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const (
	// MaxStep is the most time that one call of Step simulates. The rest of a longer hitch is lost.
	MaxStep = time.Second
	// maxSpeed and maxSpin, in cm/s and radians a second, keep any force from overflowing.
	maxSpeed, maxSpin = 200_000, 200 * math.Pi
	// A substep lasts from longestSubstep down to shortestSubstep seconds, when something is fast for its size.
	longestSubstep, shortestSubstep = 1.001 / 120, 1.0 / 1000
	// skin is the gap within which resting shapes count as touching.
	skin = 1
	// slop is an overlap that is left alone, so that resting contacts don't flicker.
	slop = 0.05
	// lastingAccel, in cm/s², is the most that contacts may add to a body's own acceleration and still count as steady.
	lastingAccel = 2000
)

// Config is what a world is made from.
type Config struct {
	Specs []Spec
	Level Level
	// Movers are the level's solid boxes that move, and Blocks those that don't, whose faces are in Level too.
	Movers []*sim.Box
	Blocks []geom.Bounds
	// BounceSpeed is the least speed of impact that bounces.
	BounceSpeed float64
	// RollingResistance is the share of a sphere's weight that slows its rolling.
	RollingResistance float64
	// A body sleeps once no point of it, or of what it touches, has been faster than SleepSpeed for SleepSeconds.
	SleepSpeed, SleepSeconds float64
	// Kick is the restitution of a pawn, and PushForce the most force that it exerts.
	Kick, PushForce float64
}

// State is all that a world carries from step to step.
type State struct {
	Bodies []Body
	Forces []CachedForce `retick:"Supports"`
}

// World is bodies in a level. Between steps, the caller may change the bodies as it likes.
type World struct {
	State
	config     *Config
	levelQuery levelQuery
	// masses are the bodies, then the movers, then the level, then the pawns.
	masses   []mass
	pawns    []Pawn
	contacts []contact
	scratch  []scratch
	// kept and easing are room for separateOverlaps.
	kept   []velocity
	easing []contact
}

// scratch is what a step notes about a body.
type scratch struct {
	// before is its velocity at the start of the substep, and travel how far a point of it may move in it.
	before velocity
	travel float64
	// touched and struck say that it took an impulse in the substep, and that one was an impact.
	touched, struck bool
	// parting is the velocity that takes it out of overlaps. It lasts for one substep.
	parting velocity
	// marked is its velocity before the contacts were solved.
	marked velocity
	island int
	path   []geom.Vec3
}

// NewWorld returns a world with a body for each of the config's specs.
func NewWorld(config *Config, bodies []Body) *World {
	w := &World{
		State: State{Bodies: bodies}, config: config, levelQuery: levelQuery{level: config.Level},
		scratch: make([]scratch, len(bodies)),
	}
	for i := range bodies {
		w.Clear(i)
	}
	return w
}

// Step advances the bodies from one match time to another.
func (w *World) Step(from, to time.Duration, pawns []Pawn) {
	from = max(from, to-MaxStep)
	w.begin(pawns)
	if to <= from {
		return
	}
	count := w.substeps((to - from).Seconds())
	for i := range count {
		start, end := from+(to-from)*i/count, from+(to-from)*(i+1)/count
		w.gather(start, end, to)
		w.substep((end - start).Seconds())
	}
	for i := range w.Bodies {
		if w.free(i) {
			w.depenetrate(i)
		}
	}
	w.sleep((to - from).Seconds())
}

func (w *World) begin(pawns []Pawn) {
	w.pawns = pawns
	for i := range w.Bodies {
		b := &w.Bodies[i]
		if b.Load != (Load{}) {
			b.Wake()
		}
		b.Pushed = false
		w.scratch[i].path = append(w.scratch[i].path[:0], b.Pos)
	}
}

// free reports whether forces move the body.
func (w *World) free(i int) bool { return !w.Bodies[i].Asleep && !w.config.Specs[i].Held }

// substeps returns enough of them that no body moves by more than its own inner radius in one.
func (w *World) substeps(seconds float64) time.Duration {
	h := longestSubstep
	for i := range w.Bodies {
		if b, shape := &w.Bodies[i], w.config.Specs[i].Shape; w.free(i) {
			if speed := b.Vel.Len() + float64(geom.Radians(b.Spin.Len())*shape.Half.Len()); speed*h > shape.inner() {
				h = shape.inner() / speed
			}
		}
	}
	return time.Duration(math.Ceil(seconds / max(h, shortestSubstep)))
}

// gather lays out the masses for the substep from start to end, in a step that lasts until last.
func (w *World) gather(start, end, last time.Duration) {
	w.masses = w.masses[:0]
	for i := range w.Bodies {
		b := &w.Bodies[i]
		m := mass{solid: place(w.config.Specs[i].Shape, b.Pos, b.Rot)}
		if !b.Asleep {
			m.velocity = velocity{b.Vel, b.Spin.Scale(geom.Radians(1))}
		}
		w.masses = append(w.masses, m)
	}
	for _, box := range w.config.Movers {
		at := box.At(start)
		shape := Shape{Half: box.Max.Sub(box.Min).Scale(0.5)}
		w.masses = append(w.masses, mass{
			solid:    place(shape, at.Pivot.Add(at.Offset), geom.YawQuat(at.Yaw)),
			velocity: velocity{BoxVelocity(box, start, end), geom.V(0, 0, geom.Radians(box.Spin))},
		})
	}
	w.masses = append(w.masses, mass{})
	for _, p := range w.pawns {
		feet := p.Pos.AddScaled(p.Vel, (start - last).Seconds())
		w.masses = append(w.masses, mass{solid: solid{pos: feet}, velocity: velocity{vel: p.Vel}})
	}
}

// BoxVelocity returns a moving box's mean velocity between two times. Jumping back to the start of its path is no motion.
func BoxVelocity(box *sim.Box, from, to time.Duration) geom.Vec3 {
	if len(box.Path) == 0 {
		return geom.Vec3{}
	}
	first, last := box.Path[0], box.Path[len(box.Path)-1]
	if last.Time <= 0 {
		return geom.Vec3{}
	}
	laps := float64(to/last.Time - from/last.Time)
	moved := box.At(to).Offset.Sub(box.At(from).Offset).AddScaled(last.Offset.Sub(first.Offset), laps)
	return moved.Scale(1 / (to - from).Seconds())
}

// levelIndex is the level's place among the masses.
func (w *World) levelIndex() int { return len(w.Bodies) + len(w.config.Movers) }

// Summary says in a few fixed words what the latest substep did with a body.
func (w *World) Summary(i int) string {
	switch s := &w.scratch[i]; {
	case w.config.Specs[i].Held:
		return "not simulated"
	case w.Bodies[i].Asleep:
		return "asleep"
	case w.Bodies[i].Pushed:
		return "pushed by a pawn"
	case s.struck:
		return "impact"
	case s.touched:
		return "in contact"
	}
	return "in free flight"
}
