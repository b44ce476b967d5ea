package body_test

import (
	"context"
	"fmt"
	"log"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim/body"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// catchUp shows the newest packet, moved on by its age.
type catchUp struct{}

func (*catchUp) Follow(b *body.State, tick *body.Tick) body.Outcome {
	*b = tick.Target.State
	b.Pos = b.Pos.AddScaled(b.Vel, tick.Age+tick.Dt)
	return body.Outcome{Action: body.Corrected}
}

func Example() {
	game := body.With(reference.Game(), body.Define[catchUp](body.Description{Name: "catch-up"}))
	sc, err := scenario.Parse("puck.toml", []byte(`
		seconds = 1
		player = [{name = "a", at = [0, 500, 0], link = {delay_ms = 100}}]
		body = [{name = "puck", sphere = 20, at = [0, 0, 0], velocity = [600, 0, 0], gravity = false, linear_damping = 0, sync = "catch-up"}]
	`), game)
	if err != nil {
		log.Fatal(err)
	}
	err = replay.Run(context.Background(), game, sc, replay.Options{From: sc.Duration}, recorder.SinkFunc(func(e *recorder.Entry) error {
		puck := e.Rows[len(e.Rows)-1]
		fmt.Printf("%s has it at x = %.0f\n", e.Node, puck.Pos.X)
		return nil
	}))
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// server has it at x = 600
	// a has it at x = 600
}
