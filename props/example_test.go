package props_test

import (
	"context"
	"fmt"
	"log"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// A rule of one's own runs beside the built-in ones, and a scenario adjusts it in the same way.
func Example() {
	killPlane := props.Rule{
		Name:     "kill-plane",
		Doc:      "no pawn falls out of the level",
		Settings: []sim.Setting{{Name: "z", Default: -1000, Min: -1e6, Max: 1e6}},
		Watch: func(s props.Subject) props.Judge {
			if s.Role != sim.Authority {
				return nil
			}
			return func(_, row *sim.Row) *sim.Finding {
				if row.Pos.Z < s.Values["z"] {
					return &sim.Finding{Kind: "fell out", Message: "it fell out of the level"}
				}
				return nil
			}
		},
	}

	game := reference.Game()
	sc, err := scenario.Parse("drop.toml", []byte(`
		seconds = 2
		player = [{name = "a", at = [0, 0, 0]}]
		rules.kill-plane.z = -500`), game)
	if err != nil {
		log.Fatal(err)
	}
	report, err := props.Run(context.Background(), game, sc, props.Options{Rules: []props.Rule{killPlane}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Findings[0])
	// Output: kill-plane: it fell out of the level, at tick 61 (1.033 s) on server, authority "a"
}
