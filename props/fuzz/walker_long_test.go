//go:build long

package fuzz_test

import (
	"testing"

	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/props/internal/testmover"
)

func TestLongASoundWalkerGivesNoFinding(t *testing.T) {
	for _, g := range campaign(t, testmover.Game(testmover.Options{}), fuzz.Options{Seed: 1, Cases: 5000, AllRules: true, NoShrink: true}).Groups {
		t.Errorf("case %d: %v", g.Case, g.Finding)
	}
}
