package main

import (
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkStep is retick's side of the race alone, for profiling. RETICK_LEVEL names a Y-up mesh in metres.
func BenchmarkStep(b *testing.B) {
	level := os.Getenv("RETICK_LEVEL")
	if level == "" {
		b.Skip("set RETICK_LEVEL to a mesh file")
	}
	file := filepath.Join(b.TempDir(), "workload")
	if err := writeWorkload(file, level, 100); err != nil {
		b.Fatal(err)
	}
	w, err := readWorkload(file)
	if err != nil {
		b.Fatal(err)
	}
	c, err := newCrowd(w)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		c.run()
	}
	b.ReportMetric(c.metres/pawns, "m/pawn")
}
