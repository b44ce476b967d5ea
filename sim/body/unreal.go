package body

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body/internal/physics"
	"github.com/retick/retick/sim/geom"
)

var unrealStrategy = Define[unreal](Description{Name: "unreal", Simulates: true, Settings: []sim.Setting{
	{Name: "ping_extrapolation", Doc: "unreal: share of the transit delay by which the target is moved on", Default: 0.1, Max: 10},
	{Name: "ping_limit", Doc: "unreal: most transit delay that counts, in seconds", Default: 100, Max: 3600},
	{Name: "error_per_linear", Doc: "unreal: weight of a centimetre of error", Default: 1, Max: 1000},
	{Name: "error_per_angular", Doc: "unreal: weight of a degree of error", Default: 1, Max: 1000},
	{Name: "max_restored_error", Doc: "unreal: weighted error under which a body is restored", Default: 1, Max: 1e6},
	{Name: "hard_snap_distance", Doc: "unreal: error at which it snaps at once, in cm", Default: 400, Max: 1e9},
	{Name: "position_lerp", Doc: "unreal: share of the position error closed in each tick", Max: 1},
	{Name: "angle_lerp", Doc: "unreal: share of the angle error closed in each tick", Default: 0.4, Max: 1},
	{Name: "linear_coefficient", Doc: "unreal: velocity added for each cm of error and second of tick", Default: 100, Max: 10000},
	{Name: "angular_coefficient", Doc: "unreal: spin added for each degree of error and second of tick", Default: 10, Max: 10000},
	{Name: "error_progress", Doc: "unreal: a correction that gains less in a tick, in cm, may be failing", Default: 15, Max: 1e6},
	{Name: "error_similarity", Doc: "unreal: product of two ticks' errors above which they are alike, in cm²", Default: 100, Max: 1e12},
	errorSeconds,
	{Name: "rest_seconds", Doc: "unreal: how long a body may stay away from a sleeping target", Default: 2, Max: 3600},
}, Replica: func(settings sim.Settings) sim.Replica {
	return sim.Replica{Method: sim.Chases, Collides: true, SnapDistance: settings["hard_snap_distance"]}
}})

// unreal is Unreal Engine 4's correction by error accumulation.
type unreal struct {
	// Chasing is set from a packet's arrival until the body is restored.
	Chasing            bool
	LastPos, LastError geom.Vec3
	ErrorTime          float64
	// Astray is for how long the body has been away from a target that sleeps.
	Astray float64
}

func (s *unreal) Follow(body *State, tick *Tick) Outcome {
	settings := tick.Settings
	s.Chasing, s.Astray = s.Chasing || tick.Fresh, s.Astray+tick.Dt
	if !tick.Target.Asleep || *body == tick.Target.State {
		s.Astray = 0
	}

	// 1. The target is moved on by a share of the transit delay, and not by its age.
	ahead := float64(min(tick.RoundTrip/2, settings["ping_limit"]) * settings["ping_extrapolation"])
	target := tick.Target.State
	if !target.Asleep {
		target.Pos, target.Rot = target.Pos.AddScaled(target.Vel, ahead), physics.Turned(target.Rot, target.Spin.Scale(ahead))
	}

	// 2. A small error ends the correction.
	offset, turn := target.Pos.Sub(body.Pos), turnBetween(body.Rot, target.Rot)
	weighted := float64(settings["error_per_linear"]*offset.Len()) + float64(settings["error_per_angular"]*turn.Len())
	if weighted < settings["max_restored_error"] && (s.Chasing || s.Astray > 0 && !tick.Pushed) {
		if target.Asleep {
			*body = target
		}
		*s = unreal{}
		return Outcome{Action: Restored}
	}

	if s.Chasing {
		s.accumulate(body.Pos, offset, tick)
	}

	// 4. A large or lasting error is cut short. The engine has no rest_seconds, and so leaves a body for good where
	// friction has stopped it a few centimetres short, or where a pawn has kicked it on this client alone.
	if s.Astray > settings["rest_seconds"] ||
		s.Chasing && (offset.Len() > settings["hard_snap_distance"] || s.ErrorTime > settings["error_seconds"]) {
		*body, *s = target, unreal{}
		return Outcome{Action: HardSnapped}
	}
	if !s.Chasing {
		return Outcome{}
	}

	// 5. Any other is closed a little.
	*body = State{
		Pos:  body.Pos.AddScaled(offset, settings["position_lerp"]),
		Rot:  body.Rot.Slerp(target.Rot, settings["angle_lerp"]),
		Vel:  target.Vel.AddScaled(offset, settings["linear_coefficient"]*tick.Dt),
		Spin: target.Spin.AddScaled(turn, settings["angular_coefficient"]*tick.Dt),
	}
	return Outcome{Corrected, s.ErrorTime}
}

// accumulate is step 3: the error time grows while the body gains little on an error that stays much the same.
func (s *unreal) accumulate(pos, offset geom.Vec3, tick *Tick) {
	progress, similarity := pos.Sub(s.LastPos).Dot(s.LastError.Unit()), offset.Dot(s.LastError)
	failing := progress < tick.Settings["error_progress"] && similarity > tick.Settings["error_similarity"]
	s.ErrorTime, s.LastPos, s.LastError = errorTimeAfter(s.ErrorTime, tick.Dt, failing), pos, offset
}

func errorTimeAfter(before, dt float64, failing bool) float64 {
	if failing {
		return before + dt
	}
	return max(before-dt, 0)
}
