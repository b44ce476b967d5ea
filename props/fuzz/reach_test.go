package fuzz_test

import (
	"slices"
	"testing"

	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim/reference"
)

func TestCasesReachEveryState(t *testing.T) {
	r := campaign(t, reference.Game(), fuzz.Options{Seed: 1, Cases: 600, Only: []string{"finite"}})
	for _, state := range r.Reach {
		if state.Cases == 0 {
			t.Errorf("no case reaches %+v", state)
		}
	}
	if len(r.Reach) < 80 {
		t.Errorf("only %d states are listed", len(r.Reach))
	}
}

// The puck declares no gravity and handles only teleports, and its rows have no mode.
func TestOnlyStatesThatTheGameHasAreExpected(t *testing.T) {
	r := campaign(t, dasher, fuzz.Options{Seed: 1, Cases: 30, Only: []string{"finite"}})
	has := func(name string) bool {
		return slices.ContainsFunc(r.Reach, func(s fuzz.Reached) bool { return s.State == name })
	}
	if !has("teleport while walking") || has("impulse while walking") || has("press just after landing") || has("swimming") {
		t.Errorf("got %v", r.Reach)
	}
}
