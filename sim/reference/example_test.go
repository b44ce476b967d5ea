package reference_test

import (
	"fmt"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

// What the game promises the rules follows from its settings.
func ExampleGame() {
	game := reference.Game()
	settings, err := game.Resolve(sim.Settings{"max_step": 50})
	if err != nil {
		panic(err)
	}
	traits := game.Traits(settings)
	fmt.Println(game.Name, traits.Shape.Radius, traits.MaxStep)
	// Output: reference 34 50
}
