package netcode_test

import (
	"context"
	"fmt"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
)

// A step function of one line becomes a server and two clients, which see the runner in all three roles.
func ExampleNewGame() {
	game := netcode.NewGame(sim.Mover[struct{}, geom.Vec3]{
		Name:     "glider",
		Traits:   func(sim.Settings) sim.Traits { return sim.Traits{Shape: sim.Shape{Radius: 30, Height: 180}} },
		NewWorld: func(*sim.Level, sim.Settings) (struct{}, error) { return struct{}{}, nil },
		Spawn:    func(_ struct{}, p *sim.Player) geom.Vec3 { return p.At },
		Step: func(_ struct{}, pos *geom.Vec3, m *sim.Move) {
			*pos = pos.AddScaled(m.Input.Wish(), 600*m.Dt.Seconds())
		},
		Pose: func(_ struct{}, pos *geom.Vec3) sim.Pose { return sim.Pose{Pos: *pos} },
	})
	match := &sim.Scenario{Duration: time.Second, Level: &sim.Level{}, Players: []sim.Player{
		{Name: "runner", Script: []sim.Cue{{Input: sim.Input{Forward: 1}}}},
		{Name: "watcher"},
	}}

	err := replay.Run(context.Background(), game, match, replay.Options{From: time.Second}, recorder.SinkFunc(func(e *recorder.Entry) error {
		for _, row := range e.Rows {
			if row.Entity == "runner" {
				fmt.Printf("%s: x = %.0f\n", row.Role, row.Pos.X)
			}
		}
		return nil
	}))
	fmt.Println(err)
	// Output:
	// authority: x = 590
	// autonomous: x = 600
	// simulated: x = 570
	// <nil>
}
