package collide

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestVectorCullingAgreesWithThePlainKind(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	number := func(size float64) float32 {
		if r.IntN(200) == 0 {
			return float32(math.NaN())
		}
		return float32((r.Float64() - 0.5) * size)
	}
	for range 500 {
		blocks := make([]planeBlock, r.IntN(maxCulled/lanes+1))
		for i := range len(blocks) * lanes {
			b, lane := &blocks[i/lanes], i%lanes
			b.x[lane], b.y[lane], b.z[lane], b.tilt[lane], b.offset[lane] = number(2), number(2), number(2), number(2), number(200)
		}
		q := cullQuery{
			middle: [3]float32{number(200), number(200), number(200)}, half: number(50),
			move: [3]float32{number(100), number(100), number(100)}, room: number(50),
		}
		if got, want := cull(blocks, &q), cullPlain(blocks, &q); got != want {
			t.Fatalf("%+v against %+v kept %b, want %b", q, blocks, got, want)
		}
	}
}
