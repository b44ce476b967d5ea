package fuzz_test

import (
	"context"
	"fmt"
	"log"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

// A search for the smallest match that breaks a rule of one's own.
func ExampleRun() {
	dry := props.Rule{Name: "dry", Watch: func(props.Subject) props.Judge {
		return func(_, row *sim.Row) *sim.Finding {
			if row.Role == sim.Authority && row.Mode == sim.Swimming {
				return &sim.Finding{Message: "it swims"}
			}
			return nil
		}
	}}
	result, err := fuzz.Run(context.Background(), reference.Game(), fuzz.Options{
		Seed: 1, Cases: 1000, StopAtFirst: true, Rules: []props.Rule{dry}, Only: []string{"dry"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, g := range result.Groups {
		fmt.Println(g.Finding.Signature(), "with", len(g.Scenario.Players), "player")
	}
	// Output: dry/authority with 1 player
}
