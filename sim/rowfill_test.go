package sim_test

import (
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestFillingARowFlagsWhatWasGiven(t *testing.T) {
	var row sim.Row
	row.AddMove(geom.V(1, 0, 0), time.Millisecond)
	row.AddMove(geom.V(2, 0, 0), time.Millisecond)
	row.AddRewind(sim.Rewind{Move: 7, Target: "b"})
	row.SetPose(sim.Pose{Height: 100})
	row.SetPose(sim.Pose{Pos: geom.V(3, 0, 0), Mode: sim.Walking})
	row.SetMoves(7, 1, sim.Input{Jump: true})

	want := sim.Row{
		Has: sim.HasVel | sim.HasRot | sim.HasMode | sim.HasInput | sim.HasMove | sim.HasRan | sim.HasDropped | sim.HasDt | sim.HasRewinds,
		Pos: geom.V(3, 0, 0), Rot: geom.YawQuat(0), Mode: sim.Walking, Via: []geom.Vec3{{X: 1}, {X: 2}},
		Input: sim.Input{Jump: true}, Move: 7, Ran: 2, Dropped: 1, Dt: 2 * time.Millisecond, Rewinds: []sim.Rewind{{Move: 7, Target: "b"}},
	}
	if !row.Equal(&want) {
		t.Errorf("got  %+v\nwant %+v", row, want)
	}
}
