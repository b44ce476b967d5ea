package explore_test

import (
	"math"
	"testing"
	"time"

	"github.com/retick/retick/props/internal/explore"
	"github.com/retick/retick/props/internal/testmover"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func box(from, to geom.Vec3) sim.Box { return sim.Box{Bounds: geom.Bounds{Min: from, Max: to}} }

// The mover jumps 420²/(2·980) = 90 cm.
func TestAPitIsATrapOnlyIfItIsDeeperThanAJump(t *testing.T) {
	for depth, trap := range map[float64]bool{60: false, 200: true} {
		level := &sim.Level{Boxes: []sim.Box{
			box(geom.V(-2000, -2000, -20), geom.V(2000, 2000, 0)),
			box(geom.V(-2000, -2000, 0), geom.V(-50, 2000, depth)), box(geom.V(50, -2000, 0), geom.V(2000, 2000, depth)),
			box(geom.V(-50, -2000, 0), geom.V(50, -50, depth)), box(geom.V(-50, 50, 0), geom.V(50, 2000, depth)),
		}}
		player := sim.Player{Name: "a", At: geom.V(0, 0, testmover.Skin)}
		confined, err := explore.Escape(t.Context(), testmover.Game(testmover.Options{}), &sim.Scenario{Level: level}, player, 300)
		if err != nil || (confined != nil) != trap || trap && (confined.Furthest < 80 || confined.Furthest > 100) {
			t.Errorf("%v cm deep: %+v, %v", depth, confined, err)
		}
	}
}

func TestATrailRestartsOnlyUprightOnStillGround(t *testing.T) {
	sc := &sim.Scenario{Level: &sim.Level{Boxes: []sim.Box{{Name: "lift", Spin: 10}}}}
	trail := explore.NewTrail(sc, sim.Traits{Shape: sim.Shape{Height: 180}}, "a")
	for i, c := range []struct {
		row                    sim.Row
		supported, restartable bool
	}{
		{sim.Row{Mode: sim.Walking, Height: 180}, true, true},
		{sim.Row{Mode: sim.Walking, Height: 90}, true, false},
		{sim.Row{Mode: sim.Walking, Height: 180, Base: "lift"}, true, false},
		{sim.Row{Mode: sim.Falling, Height: 180}, false, false},
	} {
		c.row.Entity, c.row.Role, c.row.Has = "a", sim.Authority, sim.HasHeight
		if err := trail.Write(&recorder.Entry{Rows: []sim.Row{c.row}}); err != nil {
			t.Fatal(err)
		}
		if got := trail.Steps[i]; got.Supported != c.supported || got.Restartable != c.restartable {
			t.Errorf("row %d gives %+v", i, got)
		}
	}
}

func TestTheBottomIsAsLowAsAnyBoxGoes(t *testing.T) {
	lift := box(geom.V(0, 0, -10), geom.V(100, 100, 0))
	lift.Path = []sim.Waypoint{{}, {Time: time.Second, Offset: geom.V(0, 0, -500)}}
	if got := explore.Bottom(&sim.Level{Boxes: []sim.Box{lift}}); got != -510 {
		t.Errorf("got %v", got)
	}
	if got := explore.Bottom(&sim.Level{}); !math.IsInf(got, 1) {
		t.Errorf("an empty level gives %v", got)
	}
}
