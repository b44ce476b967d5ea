package shrink_test

import (
	"context"
	"fmt"
	"log"

	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// Why was player b corrected?
func ExampleCorrection() {
	game := reference.Game()
	sc, err := scenario.Parse("match.toml", []byte(`
seconds = 5
box = [{min = [-5000, -5000, -20], max = [5000, 5000, 0]}]
player = [{name = "a", at = [0, 0, 2.15]}, {name = "b", at = [0, 500, 2.15], script = [{time = 0, forward = 1}]}]
event = [{time = 1, entity = "a", impulse = [0, 0, 300]}, {time = 4, entity = "b", weapon_penalty = 0.5}]`), game)
	if err != nil {
		log.Fatal(err)
	}
	small, err := shrink.Correction(context.Background(), game, sc, "b", 1, shrink.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(small.Scenario.Players), "player,", small.Scenario.Duration, "and a", small.Scenario.Events[0].Kind)
	// Output: 1 player, 300ms and a weapon_penalty
}
