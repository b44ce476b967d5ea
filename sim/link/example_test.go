package link_test

import (
	"fmt"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link"
)

func Example() {
	line := link.New(sim.Channel{Delay: 50 * time.Millisecond}, 1, "a", link.Up)
	line.Send(0, []byte("jump"))
	for _, now := range []time.Duration{49 * time.Millisecond, 50 * time.Millisecond} {
		data, arrived := line.Next(now)
		fmt.Printf("%v: %q %v\n", now, data, arrived)
	}
	// Output:
	// 49ms: "" false
	// 50ms: "jump" true
}
