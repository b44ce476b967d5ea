package job

import (
	"time"

	"github.com/retick/retick/props/fuzz"
)

// GrowOptions say which corpus to grow, and from how many generated cases.
type GrowOptions struct {
	// Dir is the corpus's folder.
	Dir string
	// Seed, Cases, For, Workers and Progress are those of [fuzz.Options]. With neither Cases nor For, there are 1500 cases.
	Seed     uint64
	Cases    int
	For      time.Duration
	Workers  int
	Progress func(fuzz.Progress)
	// Most is how many cases to add at most. Zero means 150.
	Most int
}

// Grown is what was added to a corpus.
type Grown struct {
	fuzz.Growth
	// Files has the scenario of each addition. Its golden is in the folder "golden" beside it.
	Files []string
}
