package process_test

import (
	"context"
	"fmt"
	"log"

	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim/scenario"
)

func Example() {
	ctx := context.Background()
	// command() is a line for the shell, such as "node mover.js". Here it starts a puck that glides at 2 m/s.
	mover, err := process.Start(ctx, command(), process.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer mover.Close()

	sc, err := scenario.Parse("glide.toml", []byte(`
seconds = 1
player = [{name = "a", at = [0, 0, 0], script = [{time = 0, forward = 1}]}]
expect = [{entity = "a", from = 1, x = [195, 200]}]`), mover.Game())
	if err != nil {
		log.Panic(err)
	}
	report, err := props.Run(ctx, mover.Game(), sc, props.Options{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(mover.Game().Name, "passed:", report.Passed())
	// Output: puck passed: true
}
