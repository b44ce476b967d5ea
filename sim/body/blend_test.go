package body

import (
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

var blendDefaults = sim.Settings{"snap_distance": 400, "snap_angle": 90, "snap_velocity_angle": 120}

func TestBlendFollowsItsFormulas(t *testing.T) {
	body := State{Rot: geom.Quat{W: 1}, Vel: geom.V(100, 0, 0), Spin: geom.V(0, 0, 100)}
	tick := Tick{Settings: blendDefaults, Dt: 0.025, Interval: 0.1, Fresh: true, Target: Snapshot{
		State: State{Pos: geom.V(10, 0, 0), Rot: geom.YawQuat(10), Vel: geom.V(200, 0, 0), Spin: geom.V(0, 0, 200)},
		Accel: geom.V(800, 0, 0), SpinAccel: geom.V(0, 0, 800),
	}}
	// At t = 0.025, w = ¼: Vb = 125, Pt = 3.125 + 0.25, P′t = 10 + 5 + 0.25, and a quarter of the way is 6.34375.
	// At w = ½: Pt = 7.5 + 1 and P′t = 21. At w = ¾: Pt = 13.125 + 2.25 and P′t = 27.25. From w = 1 on it is P′t.
	var s blend
	for _, want := range []float64{6.34375, 14.75, 24.28125, 34, 41.25} {
		s.Follow(&body, &tick)
		if off := geom.V(body.Pos.X-want, body.Rot.Yaw()-want, 0); off.Len() > 1e-9 {
			t.Errorf("%v s after the packet, x is %v and yaw %v; want %v", tick.shownAt(), body.Pos.X, body.Rot.Yaw(), want)
		}
		tick.Fresh, tick.Since = false, tick.Since+tick.Dt
	}
}

func TestBlendSnapsJustPastEachThreshold(t *testing.T) {
	moving := func(speed, degrees float64) State {
		return State{Rot: geom.Quat{W: 1}, Vel: geom.V(speed, 0, 0).Turn(degrees)}
	}
	for _, c := range []struct {
		name        string
		under, over State
	}{
		{"distance", State{Pos: geom.V(399, 0, 0), Rot: geom.Quat{W: 1}}, State{Pos: geom.V(401, 0, 0), Rot: geom.Quat{W: 1}}},
		{"angle", State{Rot: geom.YawQuat(-89)}, State{Rot: geom.YawQuat(-91)}},
		{"angle between velocities", moving(200, 119), moving(200, 121)},
		{"speed at which that counts", moving(99, 180), moving(101, 180)},
	} {
		for want, target := range map[Action]State{Corrected: c.under, HardSnapped: c.over} {
			body := moving(200, 0)
			tick := Tick{Settings: blendDefaults, Dt: 0.01, Interval: 0.1, Fresh: true, Target: Snapshot{State: target}}
			if got := new(blend).Follow(&body, &tick).Action; got != want {
				t.Errorf("%s: got %s, want %s", c.name, got, want)
			}
		}
	}
}
