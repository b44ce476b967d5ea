package body

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

var blendStrategy = Define[blend](Description{Name: "blend", Accelerations: true, Settings: []sim.Setting{
	{Name: "snap_distance", Doc: "blend: error at which it snaps, in cm", Default: 400, Max: 1e9},
	{Name: "snap_angle", Doc: "blend: angle between the orientations at which it snaps", Default: 90, Max: 180},
	{Name: "snap_velocity_angle", Doc: "blend: angle between the velocities at which it snaps", Default: 120, Max: 180},
}, Replica: func(settings sim.Settings) sim.Replica {
	return sim.Replica{Method: sim.Blends, SnapDistance: settings["snap_distance"]}
}})

// blend is projective velocity blending: it projects both what was shown and what the packet says, and fades from the
// first to the second over one send interval.
type blend struct {
	// Shown is what was shown when the target came.
	Shown State
}

func (s *blend) Follow(body *State, tick *Tick) Outcome {
	target, action := tick.Target, Corrected
	if tick.Fresh {
		s.Shown = *body
		if tooFarToBlend(body, &target.State, tick.Settings) {
			s.Shown, action = target.State, HardSnapped
		}
	}
	t := tick.shownAt()
	share := min(t/tick.Interval, 1)
	old := target
	old.State = State{
		Pos: s.Shown.Pos, Rot: s.Shown.Rot,
		Vel: s.Shown.Vel.Lerp(target.Vel, share), Spin: s.Shown.Spin.Lerp(target.Spin, share),
	}
	*body = mix(old.after(t), target.after(t), share)
	if !tick.Fresh && tick.Since >= tick.Interval {
		action = Free
	}
	return Outcome{Action: action}
}

func tooFarToBlend(shown, target *State, settings sim.Settings) bool {
	// Below this speed, in cm/s, a change of direction is too small to see.
	const brisk = 100
	veer := 0.0
	if shown.Vel.Len() > brisk && target.Vel.Len() > brisk {
		veer = geom.Acos(shown.Vel.Unit().Dot(target.Vel.Unit()))
	}
	return shown.Pos.Dist(target.Pos) > settings["snap_distance"] ||
		turnBetween(shown.Rot, target.Rot).Len() > settings["snap_angle"] ||
		veer > settings["snap_velocity_angle"]
}
