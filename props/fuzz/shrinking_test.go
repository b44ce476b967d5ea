package fuzz_test

import (
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
)

func TestOneBugThatBreaksTwoRulesGivesOneFile(t *testing.T) {
	// The dash breaks this rule in the very tick that it breaks the speed cap.
	brisk := props.Rule{Name: "brisk", Watch: func(s props.Subject) props.Judge {
		return func(_, row *sim.Row) *sim.Finding {
			if row.Role != sim.Simulated && row.Vel.Flat().Len() > s.Traits.MaxSpeed+1 {
				return &sim.Finding{Kind: "too brisk"}
			}
			return nil
		}
	}}
	r := campaign(t, dasher, fuzz.Options{Seed: 3, Cases: 20, AllRules: true, Rules: []props.Rule{brisk}, Only: []string{tooFast, brisk.Name}})
	if len(r.Groups) != 1 {
		t.Fatalf("%d groups, not one", len(r.Groups))
	}
	g := r.Groups[0]
	known := fuzz.KnownFrom(g.Scenario, []sim.Finding{g.Finding})
	for _, rule := range []string{tooFast, brisk.Name} {
		if ofRule := func(f sim.Finding) bool { return f.Rule == rule }; !slices.ContainsFunc(g.Seen, ofRule) || !slices.ContainsFunc(known, ofRule) {
			t.Errorf("the case doesn't stand for %s:\n%s", rule, g.Scenario.About)
		}
	}
}

func TestAFindingIsKeptWhenThereIsNoTimeToShrinkIt(t *testing.T) {
	r := campaign(t, dasher, fuzz.Options{Seed: 3, Cases: 20, StopAtFirst: true, Only: []string{tooFast}, ShrinkFor: time.Nanosecond})
	if len(r.Groups) == 0 || r.Interrupted {
		t.Fatalf("%+v", r)
	}
	for _, g := range r.Groups {
		if saveAndRun(t, dasher, g); !g.CutShort || g.Unrepeatable {
			t.Errorf("cut short: %v, unrepeatable: %v", g.CutShort, g.Unrepeatable)
		}
	}
}
