package motion_test

import (
	"math"
	"testing"

	"github.com/retick/retick/props/internal/motion"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// The judges are tested through the rules, in package props.

func TestACopyRunsOnByItsLaw(t *testing.T) {
	traits := sim.Traits{
		MaxSpeed: 600, SwimSpeed: 300, Gravity: 1000,
		Handling: sim.Handling{Acceleration: 2000, AirControl: 0.1, FluidDrag: 1, Buoyancy: 0.5},
		Proxies:  sim.Replica{Steering: sim.Steering{Friction: 5, MinAcceleration: 400}},
	}
	ahead, left := geom.V(1, 0, 0), geom.V(0, 1, 0)
	for name, c := range map[string]struct {
		mode       sim.Mode
		wish, want geom.Vec3
		top        float64
	}{
		"it brakes":                  {sim.Walking, geom.Vec3{}, geom.V(100, 0, 0), 600},
		"with a weak push too":       {sim.Walking, ahead.Scale(0.1), geom.V(100, 0, 0), 600},
		"it turns and speeds up":     {sim.Walking, left, geom.V(100, 300, 0), 600},
		"a lower cap is a weak push": {sim.Walking, ahead, geom.V(270, 0, 0), 270},
		"it falls":                   {sim.Falling, left, geom.V(200, 20, -100), 600},
		"it sinks and slows":         {sim.Swimming, geom.Vec3{}, geom.V(180, 0, -50), 300},
	} {
		if got, unsure := motion.RunOn(&traits, c.mode, geom.V(200, 0, 0), c.wish, c.top, 0.1); got.Dist(c.want) > 1e-9 || unsure != 0 {
			t.Errorf("%s: got %v ± %v, want %v", name, got, unsure, c.want)
		}
	}
}

func TestOnlyASwimmerOrFlyerGoesWhereItLooks(t *testing.T) {
	in := sim.Input{Forward: 1, Yaw: 90, Pitch: 30}
	for mode, want := range map[sim.Mode]geom.Vec3{sim.Walking: geom.V(0, 1, 0), sim.Swimming: geom.V(0, math.Sqrt(3)/2, 0.5)} {
		if got := motion.Wish(mode, &in); got.Dist(want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", mode, got, want)
		}
	}
}
