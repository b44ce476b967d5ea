package golden_test

import (
	"fmt"
	"log"

	"github.com/retick/retick/golden"
)

// A run is compared with its golden row by row. Here the run is the golden's own rows, with one of them moved.
func Example() {
	const path = "testdata/format1/parts.golden"
	check, err := golden.NewCheck(path, golden.Options{Tolerances: map[string]float64{"pos": 0.01}})
	if err != nil {
		log.Panic(err)
	}
	defer check.Close()
	for row, err := range golden.Read(path) {
		if err != nil {
			log.Panic(err)
		}
		got := *row
		if got.Node == "server" && got.Tick == 2 {
			got.Pos.Z = 22.15
		}
		if err := check.WriteRow(&got); err != nil {
			log.Panic(err)
		}
	}
	result, err := check.Finish()
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.Rows, "rows compared")
	fmt.Println(result.Finding)
	// Output:
	// 8 rows compared
	// golden: differs from its golden, at tick 2 (0.030 s) on server, authority "a": pos.z want 2.15 got 22.15
}
