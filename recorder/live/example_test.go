package live_test

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/retick/retick/recorder/live"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/pawn"
	"github.com/retick/retick/sim/reference"
)

// A server with netcode of its own records its calls on the mover.
func ExampleCalls() {
	mover, match := pawn.Mover(), &sim.Scenario{Level: &sim.Level{}}
	settings, _ := reference.Game().Resolve(match.Tuning)
	world, _ := mover.NewWorld(match.Level, settings)
	state := mover.Spawn(world, &sim.Player{Name: "a"})

	calls, err := live.NewCalls(mover, world, match)
	if err != nil {
		log.Fatal(err)
	}
	dir, _ := os.MkdirTemp("", "recordings")
	defer os.RemoveAll(dir)
	recording, _ := calls.Record(live.Folder(dir, live.Keep{Bytes: 1 << 30}), live.Options{RollAge: 10 * time.Minute})

	const dt = 20 * time.Millisecond
	for now := dt; now <= time.Second; now += dt {
		calls.Step("a", &state, &sim.Move{Input: sim.Input{Forward: 1}, Dt: dt}) // in place of mover.Step
		_ = calls.EndTick(now)
	}
	fmt.Println(calls.Close(), recording.Stats().Ticks)
	// Output: <nil> 50
}
