package toy

import (
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestThePuckGlidesAndCountsPresses(t *testing.T) {
	mover, world := Mover(), World{Speed: Speed}
	puck := mover.Spawn(world, &sim.Player{At: geom.V(1, 2, 3)})
	for _, jump := range []bool{true, true, false, true} {
		mover.Step(world, &puck, &sim.Move{Dt: time.Second / 4, Input: sim.Input{Forward: 1, Jump: jump}})
	}
	if puck.Pos != geom.V(1+Speed, 2, 3) || puck.Steps != 4 || puck.Seconds != 1 || puck.Jumps != 2 {
		t.Errorf("%+v", puck)
	}
}
