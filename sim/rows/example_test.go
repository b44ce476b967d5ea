package rows_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/retick/retick/sim/rows"
)

func ExampleNewReader() {
	const unityLog = "Time,Name,Position,Grounded\n0.02,a,\"(1, 0.5, 2)\",True\n"
	var options rows.Options
	if err := options.Set("engine", "unity"); err != nil {
		log.Fatal(err)
	}
	reader, err := rows.NewReader(strings.NewReader(unityLog), "unity.csv", options)
	if err != nil {
		log.Fatal(err)
	}
	row, err := reader.Read()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", rows.AppendJSON(nil, row))
	// Output:
	// {"node":"server","tick":0,"time":0.02,"entity":"a","role":"authority","pos":[100,200,50],"mode":"walking"}
}
