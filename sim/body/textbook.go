package body

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body/internal/physics"
	"github.com/retick/retick/sim/geom"
)

var (
	noStrategy = deafen(Define[none](Description{
		Name: "none", Simulates: true, Replica: always(sim.Replica{Method: sim.Unsynced, Collides: true}),
	}))
	snapStrategy        = Define[snap](Description{Name: "snap", Replica: always(sim.Replica{Method: sim.Holds})})
	interpolateStrategy = Define[interpolate](Description{Name: "interpolate", Replica: always(sim.Replica{Method: sim.Interpolates})})
	extrapolateStrategy = Define[extrapolate](Description{
		Name: "extrapolate", Accelerations: true, Replica: always(sim.Replica{Method: sim.Extrapolates}),
	})
)

func deafen(s Strategy) Strategy {
	s.unsent = true
	return s
}

// none leaves the body to the client's physics.
type none struct{}

func (*none) Follow(*State, *Tick) Outcome { return Outcome{} }

// snap shows each packet as it comes.
type snap struct{}

func (*snap) Follow(body *State, tick *Tick) Outcome {
	*body = tick.Target.State
	return snappedIf(tick.Fresh)
}

func snappedIf(snapped bool) Outcome {
	if snapped {
		return Outcome{Action: HardSnapped}
	}
	return Outcome{}
}

// interpolate takes one send interval to go from the packet before last to the last.
type interpolate struct {
	From, To State
	Started  bool
}

func (s *interpolate) Follow(body *State, tick *Tick) Outcome {
	if !s.Started {
		s.To, s.Started = *body, true
	}
	if tick.Fresh {
		s.From, s.To = s.To, tick.Target.State
	}
	if tick.Teleported {
		s.From, *body = s.To, s.To
		return Outcome{Action: HardSnapped}
	}
	before := *body
	*body = mix(s.From, s.To, tick.shownAt()/tick.Interval)
	if *body == before {
		return Outcome{}
	}
	return Outcome{Action: Corrected}
}

// extrapolate dead-reckons from the newest packet.
type extrapolate struct{}

func (*extrapolate) Follow(body *State, tick *Tick) Outcome {
	*body = tick.Target.after(tick.shownAt())
	return snappedIf(tick.Fresh)
}

// shownAt returns the time from the target's arrival to the end of the tick, which is when its result is seen.
func (t *Tick) shownAt() float64 { return t.Since + t.Dt }

// after returns the state that constant accelerations lead to in t seconds.
func (s Snapshot) after(t float64) State {
	if s.Asleep {
		return s.State
	}
	halfSquare := float64(t * t / 2)
	return State{
		Pos:  s.Pos.AddScaled(s.Vel, t).AddScaled(s.Accel, halfSquare),
		Rot:  physics.Turned(s.Rot, s.Spin.Scale(t).AddScaled(s.SpinAccel, halfSquare)),
		Vel:  s.Vel.AddScaled(s.Accel, t),
		Spin: s.Spin.AddScaled(s.SpinAccel, t),
	}
}

// mix returns the state a share of the way from one to another. It ends on the very bits of the second.
func mix(from, to State, share float64) State {
	// Tick lengths are whole nanoseconds, so those of one interval may add up to a hair less than it.
	const allOfIt = 1 - 1e-6
	if share >= allOfIt || from == to {
		return to
	}
	return State{
		Pos: from.Pos.Lerp(to.Pos, share), Rot: from.Rot.Slerp(to.Rot, share),
		Vel: from.Vel.Lerp(to.Vel, share), Spin: from.Spin.Lerp(to.Spin, share),
	}
}

// turnBetween returns the short turn from one rotation to another, as an axis whose length is the angle in degrees.
func turnBetween(from, to geom.Quat) geom.Vec3 {
	axis, degrees := from.Toward(to)
	return axis.Scale(degrees)
}
