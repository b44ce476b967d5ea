//go:build long

package store

import (
	"testing"

	"github.com/retick/retick/recorder/internal/fixture"
)

func TestLongCrashesInBothFormats(t *testing.T) {
	defer func(usual fixture.Match) { fresh = usual }(fresh)
	crashes := 0
	for _, fresh = range []fixture.Match{{Seed: 3, Ticks: 500}, {Seed: 3, Ticks: 500, Lean: true, Noise: 30}} {
		crashes += crashAtEveryWrite(t)
	}
	if t.Log(crashes, "crashes"); crashes < 2000 {
		t.Errorf("only %d crashes were tried", crashes)
	}
}
