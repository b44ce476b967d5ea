package movetest_test

import (
	"testing"

	"github.com/retick/retick/examples/voxel/movetest"
	"github.com/retick/retick/harness"
)

func TestCorpus(t *testing.T) { harness.Test(t, movetest.Game, "testdata") }

func TestInvariants(t *testing.T) {
	harness.Check(t, movetest.Game, harness.Search{Seed: 1, Cases: 300})
}

func FuzzMovement(f *testing.F) { harness.Fuzz(f, movetest.Game, harness.Search{}) }
