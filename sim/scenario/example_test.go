package scenario_test

import (
	"fmt"
	"log"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

var game = &sim.Game{
	Name:     "runner",
	Settings: []sim.Setting{{Name: "max_speed", Default: 600, Min: 1, Max: 2000}},
	Inputs:   []sim.Setting{{Name: "sprint", Switch: true}},
}

func Example() {
	const text = `# A run with a sprint.
seconds = 3

[[player]]
name = "a"
script = [{time = 0, forward = 1}, {time = 1, forward = 1, sprint = true}]
`
	sc, err := scenario.Parse("run.toml", []byte(text), game, "tuning.max_speed=650", "player.*.link=bad")
	if err != nil {
		log.Fatal(err)
	}
	data, err := scenario.Marshal(sc, game)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", data)
	// Output:
	// # A run with a sprint.
	// seconds = 3
	//
	// [tuning]
	// max_speed = 650
	//
	// [[player]]
	// name = "a"
	// link = "bad"
	// script = [{time = 0, forward = 1}, {time = 1, sprint = true}]
}

func ExampleParse_error() {
	_, err := scenario.Parse("run.toml", []byte("seconds = 3\n[tuning]\nmax_sped = 650"), game)
	fmt.Println(err)
	// Output: run.toml:3: tuning: unknown key "max_sped"; the nearest is "max_speed"
}
