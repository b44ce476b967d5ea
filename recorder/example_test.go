package recorder_test

import (
	"fmt"
	"log"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

type noNetwork struct{ sim.Host }

func (noNetwork) Send(sim.Packet) {}

// A tap turns each tick of a node into an entry: all that went in, and all that came out.
func ExampleTap() {
	game := reference.Game()
	settings, _ := game.Resolve(nil)
	tap, err := recorder.NewTap(game, sim.NodeConfig{
		Name: sim.ServerName, Scenario: &sim.Scenario{Level: &sim.Level{}}, Settings: settings, Host: noNetwork{},
	})
	if err != nil {
		log.Fatal(err)
	}
	_ = tap.Apply(sim.Event{Entity: "a", Kind: sim.Join})
	entry, _ := tap.Tick(sim.Frame{End: time.Second / 60, Dt: time.Second / 60})
	fmt.Println("in:", entry.Calls[0].Event.Kind)
	fmt.Println("out:", entry.Rows[0].Role, entry.Rows[0].Entity)
	// Output:
	// in: join
	// out: authority a
}
