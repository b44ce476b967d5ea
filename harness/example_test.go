package harness_test

import (
	"testing"

	"github.com/retick/retick/harness"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

// This is the whole of a program that has every retick command, for whichever game it is given.
func ExampleMain() {
	harness.Main(reference.Game())
}

// In a _test.go file, this is the body of func TestCorpus(t *testing.T).
func ExampleTest() {
	var t *testing.T
	harness.Test(t, reference.Game(), "testdata")
}

// A game's own rule is applied wherever the built-in ones are.
func ExampleConfig() {
	aboveTheVoid := props.Rule{
		Name: "above-the-void",
		Doc:  "nobody falls out of the world",
		Watch: func(props.Subject) props.Judge {
			return func(_, row *sim.Row) *sim.Finding {
				if row.Pos.Z < -10000 {
					return &sim.Finding{Kind: "fell", Message: "it is 100 m below the map"}
				}
				return nil
			}
		},
	}
	harness.Config{Game: reference.Game(), Rules: []props.Rule{aboveTheVoid}}.Main()
}
