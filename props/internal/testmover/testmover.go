// Package testmover is a small mover for tests: a box among still boxes, or a capsule among triangles too. It can take the
// conventions of other families of games, and faults. It declares no handling, so the rules have to measure it.
package testmover

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
)

// What every style has in common, in centimetres and seconds.
const (
	Radius        = 30
	Height        = 180
	MaxStep       = 30
	Skin          = 0.1
	Speed         = 600
	Gravity       = 980
	JumpSpeed     = 420
	TerminalSpeed = 4000
	// Acceleration is that of the style Steady, and Sprint what the input "sprint" multiplies the speed of Blocks by.
	Acceleration = 3000
	Sprint       = 1.3
)

// Style is a way of accelerating and braking.
type Style int

// The styles.
const (
	// Instant sets the horizontal velocity from the input, in the air too.
	Instant Style = iota
	// Steady moves it toward the wanted one at a constant rate, and at a tenth of that in the air.
	Steady
	// Arena has friction, and caps only the speed along the input, so that strafing gains speed. Its clock is in whole
	// milliseconds, and it pushes nothing out of walls.
	Arena
	// Blocks steps 20 times a second, moves vertically first, stores its velocity after drag, applies an impulse a tick
	// late, jumps again while the key is held, and gains speed from a sprinting jump.
	Blocks
	// Eased closes a share of the gap to the wanted velocity in each second, and a third of that share in the air.
	Eased
	// Surf is like Arena on the ground. In the air it steers hard, but only up to a tenth of its speed along the input.
	Surf
	// Committed is like Instant on the ground, and has no control in the air.
	Committed
	// Forced is a rigid body with a little drag, which a force pushes toward the wanted velocity.
	Forced
)

// Options describes a mover.
type Options struct {
	Style Style
	Jumping
	// Capsule makes it one. That takes no steps, and is held to a floor that is up to Snap below it.
	Capsule bool
	Snap    float64
	// OneSided lets a capsule through the backs of triangles.
	OneSided bool
	// TickHz is the fixed tick that it declares. InnerTick, in seconds, is one that it keeps to itself: it runs as many as
	// each move has time for.
	TickHz, InnerTick float64
	// StepsInAir lets a box take a step while it falls.
	StepsInAir bool
	// Creep, if set, is the most that each axis of the stick counts for while it crouches.
	Creep float64
	// NotesEvents has it keep each teleport and impulse for its next move.
	NotesEvents bool
	// Float32 rounds its position and velocity after each step.
	Float32 bool
	// SpeedGrain, if set, is what stored velocities are rounded to.
	SpeedGrain float64
	// Fault, if set, runs after each step, and is given the state from before it.
	Fault func(before, after *State, m *sim.Move)
	// Events replaces the handlers of those kinds.
	Events map[sim.EventKind]func(*World, *State, sim.Event)
}

// World is the level's boxes, and the setting "gravity".
type World struct {
	boxes      []geom.Bounds
	capsules   *capsules
	gravity    float64
	stepsInAir bool
}

// State is one pawn.
type State struct {
	Pos, Vel       geom.Vec3
	Grounded, Held bool
	// Standing is for how many seconds it has been on the ground.
	Standing float64
	// Kicks are the impulses to apply in this step and the next, and Spare the time that no tick has used yet.
	Kicks [2]geom.Vec3
	Spare float64
	// Warp is where its next move begins, if Warps.
	Warp  geom.Vec3
	Warps bool
	JumpState
}

// Game returns the game that the options describe.
func Game(o Options) *sim.Game {
	mover := sim.Mover[*World, State]{
		Name:     "testmover",
		Settings: []sim.Setting{{Name: "gravity", Default: Gravity, Min: 200, Max: 5000}},
		Traits:   o.traits,
		NewWorld: func(level *sim.Level, s sim.Settings) (*World, error) {
			w := &World{gravity: s["gravity"], stepsInAir: o.StepsInAir}
			if o.Capsule {
				w.capsules = newCapsules(level, o.OneSided)
			}
			for _, box := range level.Boxes {
				w.boxes = append(w.boxes, box.Bounds)
			}
			return w, nil
		},
		Spawn: func(w *World, p *sim.Player) State {
			return State{Pos: o.place(w, p.At), JumpState: JumpState{Jumps: 1}}
		},
		Step: func(w *World, s *State, m *sim.Move) {
			before := *s
			if o.advance(w, s, m); o.Fault != nil {
				o.Fault(&before, s, m)
			}
		},
		Pose: func(_ *World, s *State) sim.Pose {
			return sim.Pose{Pos: s.Pos, Vel: s.Vel, Mode: sim.OnGround(s.Grounded)}
		},
		Events: map[sim.EventKind]func(*World, *State, sim.Event){
			sim.Teleport: func(w *World, s *State, e sim.Event) {
				if s.Warp, s.Warps = e.Vector, true; !o.NotesEvents {
					o.warp(w, s)
				}
			},
			sim.Impulse: o.impulse,
		},
	}
	if o.Style == Blocks {
		mover.Inputs = []sim.Setting{{Name: "sprint", Switch: true}}
	}
	for kind, handler := range o.Events {
		mover.Events[kind] = handler
	}
	return netcode.NewGame(mover)
}

func (o *Options) traits(s sim.Settings) sim.Traits {
	t := sim.Traits{
		Shape: sim.Shape{Box: true, Radius: Radius, Height: Height}, MaxSpeed: Speed, Gravity: s["gravity"], JumpSpeed: JumpSpeed,
		TerminalSpeed: TerminalSpeed, MaxStep: MaxStep, FloorGap: Skin, Skin: Skin, TickHz: o.TickHz, OneSided: o.OneSided,
	}
	if o.Capsule {
		t.Shape.Box, t.MaxStep, t.WalkableZ, t.Accepts = false, 0, WalkableZ, sim.Triangles|sim.OneSidedMeshes
	}
	if o.Style == Blocks {
		t.TickHz, t.MaxSpeed = 20, Speed*Sprint
	}
	return t
}

func (o *Options) warp(w *World, s *State) {
	if s.Warps {
		s.Pos, s.Grounded, s.Warps = o.place(w, s.Warp), s.Grounded && o.Style == Blocks, false
	}
}

func (o *Options) impulse(_ *World, s *State, e sim.Event) {
	switch {
	case o.Style == Blocks:
		s.Kicks[1] = s.Kicks[1].Add(e.Vector)
	case o.NotesEvents:
		s.Kicks[0] = s.Kicks[0].Add(e.Vector)
	default:
		s.Vel, s.Grounded = s.Vel.Add(e.Vector), false
	}
}

// place lifts a pawn onto whatever it is put inside.
func (o *Options) place(w *World, pos geom.Vec3) geom.Vec3 {
	if o.Capsule {
		return w.capsules.place(pos)
	}
	for again := o.Style != Arena; again; {
		again = false
		for _, box := range w.boxes {
			if overlaps(pos, &box, -1) {
				pos.Z, again = box.Max.Z+Skin, true
			}
		}
	}
	return pos
}

// advance cuts a move into the steps of the game's own clock.
func (o *Options) advance(w *World, s *State, m *sim.Move) {
	switch dt := m.Dt.Seconds(); {
	case o.InnerTick > 0:
		for s.Spare += dt; s.Spare >= o.InnerTick; s.Spare -= o.InnerTick {
			o.step(w, s, &m.Input, o.InnerTick)
		}
	case o.Style == Arena:
		whole := math.Floor((dt+s.Spare)*1000) / 1000
		s.Spare += dt - whole
		o.step(w, s, &m.Input, whole)
	default:
		o.step(w, s, &m.Input, dt)
	}
}

func toFloat32(v geom.Vec3) geom.Vec3 {
	return geom.V(float64(float32(v.X)), float64(float32(v.Y)), float64(float32(v.Z)))
}

func (o *Options) step(w *World, s *State, in *sim.Input, dt float64) {
	if dt == 0 {
		return
	}
	o.warp(w, s)
	s.Grounded = s.Grounded && (s.Kicks[0] == geom.Vec3{} || o.Style == Blocks)
	s.Vel, s.Kicks = s.Vel.Add(s.Kicks[0]), [2]geom.Vec3{s.Kicks[1]}
	grounded := s.Grounded
	o.steer(s, in, dt)
	if o.jump(s, in, o.Style == Blocks, dt) && in.Extra.On("sprint") {
		s.Vel = s.Vel.AddScaled(in.Wish(), Speed/2)
	}
	if o.Tuck > 0 && in.Crouch && !s.Grounded && !s.Tucked {
		s.Tucked = true
		w.sweep(&s.Pos, vertical, o.Tuck)
	}
	switch gravity := w.gravity * o.gravityShare(s); {
	case o.Capsule:
		w.capsules.move(s, gravity, o.Snap, dt)
	case o.Style == Blocks:
		w.moveLikeBlocks(s, dt, grounded)
	default:
		w.slide(s, dt)
		w.fall(s, gravity, dt)
	}
	if o.Float32 {
		s.Pos, s.Vel = toFloat32(s.Pos), toFloat32(s.Vel)
	}
	if grain := o.SpeedGrain; grain > 0 {
		s.Vel = geom.V(math.Round(s.Vel.X/grain), math.Round(s.Vel.Y/grain), math.Round(s.Vel.Z/grain)).Scale(grain)
	}
	if s.Standing += dt; !s.Grounded {
		s.Standing = 0
	}
}

// The share of its velocity that a pawn of the style Blocks keeps in each tick.
const keptOnGround, keptInAir = 0.55, 0.91

func (o *Options) steer(s *State, in *sim.Input, dt float64) {
	level, wanted, grip := s.Vel.Flat(), in.Wish().Scale(Speed), 0.1
	if s.Grounded {
		grip = 1
	}
	if clamp := func(x float64) float64 { return max(-o.Creep, min(o.Creep, x)) }; in.Crouch && o.Creep > 0 {
		wanted = sim.Input{Forward: clamp(in.Forward), Right: clamp(in.Right), Yaw: in.Yaw}.Wish().Scale(Speed)
	}
	switch o.Style {
	case Instant:
		level = wanted
	case Steady:
		level = level.Add(wanted.Sub(level).Limit(Acceleration * grip * dt))
	case Eased:
		level = level.Lerp(wanted, -math.Expm1(-9*max(grip, 1.0/3)*dt))
	case Committed:
		if s.Grounded {
			level = wanted
		}
	case Forced:
		if wanted != (geom.Vec3{}) || s.Grounded {
			level = level.Add(wanted.Sub(level).Limit(Acceleration * max(grip, 0.5) * dt))
		}
		const drag = 0.1
		level = level.Scale(1 - drag*dt)
	case Arena, Surf:
		const friction, stopSpeed, push = 6, 200, 10
		if speed := level.Len(); s.Grounded && speed > 0 {
			level = level.Scale(max(0, speed-max(speed, stopSpeed)*friction*dt) / speed)
		}
		way, most := wanted.Unit(), wanted.Len()
		if o.Style == Surf {
			grip, most = 1, min(most, grip*Speed)
		}
		level = level.AddScaled(way, max(0, min(push*grip*wanted.Len()*dt, most-level.Dot(way))))
	case Blocks:
		if in.Extra.On("sprint") {
			wanted = wanted.Scale(Sprint)
		}
		if s.Grounded {
			level = level.AddScaled(wanted, 1-keptOnGround)
		} else {
			level = level.AddScaled(wanted, 1-keptInAir)
		}
	}
	s.Vel.X, s.Vel.Y = level.X, level.Y
}
