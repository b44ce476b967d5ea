package pawn_test

import (
	"fmt"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/pawn"
)

// A pawn runs for two seconds at 60 Hz, with no netcode round it.
func ExampleMover() {
	floor := sim.Box{Name: "floor", Bounds: geom.Bounds{Min: geom.V(-2000, -2000, -20), Max: geom.V(2000, 2000, 0)}}
	mover := pawn.Mover()
	world, err := mover.NewWorld(&sim.Level{Boxes: []sim.Box{floor}}, nil)
	if err != nil {
		panic(err)
	}
	player := &sim.Player{Name: "a", At: geom.V(0, 0, 2.15)}
	state := mover.Spawn(world, player)
	for range 120 {
		mover.Step(world, &state, &sim.Move{Player: player, Input: sim.Input{Forward: 1}, Dt: time.Second / 60})
	}
	pose := mover.Pose(world, &state)
	fmt.Printf("%s on %s at x = %.1f, stored speed %.1f\n", pose.Mode, pose.Base, pose.Pos.X, pose.Vel.Len())
	// Output: walking on floor at x = 1110.3, stored speed 571.9
}
