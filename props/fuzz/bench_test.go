package fuzz_test

import (
	"testing"

	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim/reference"
)

// BenchmarkCase is the cost of making, playing and judging one case of the reference game.
func BenchmarkCase(b *testing.B) {
	r, err := fuzz.Run(b.Context(), reference.Game(), fuzz.Options{Seed: 1, Cases: b.N, Workers: 1, AllRules: true, NoShrink: true})
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(r.Rows)/float64(b.N), "rows/op")
}
