package props_test

import (
	"testing"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim/reference"
)

// judgesNearlyAll fails if a rule passes over more than one in twenty of the rows that it applies to, in generated
// matches of the reference game.
func judgesNearlyAll(t *testing.T, cases int, only ...string) {
	t.Helper()
	game := reference.Game()
	matches, err := fuzz.Scenarios(game, nil)
	if err != nil {
		t.Fatal(err)
	}
	judged, passedOver := map[string]int64{}, map[string]int64{}
	for seed := range cases {
		report, err := props.Run(t.Context(), game, matches.Example(seed), props.Options{AllRules: true, Only: only})
		if err != nil {
			t.Fatal(err)
		}
		for _, o := range report.Outcomes {
			judged[o.Rule] += o.Judged
		}
		for _, p := range report.PassedOver {
			passedOver[p.Rule] += p.Rows
		}
	}
	for _, rule := range props.Rules() {
		all := judged[rule.Name] + passedOver[rule.Name]
		if all == 0 {
			continue
		}
		share := 100 * float64(judged[rule.Name]) / float64(all)
		if t.Logf("%-20s %5.1f%% of %d", rule.Name, share, all); share < 95 {
			t.Errorf("%s judges only %.1f%% of its rows", rule.Name, share)
		}
	}
	for _, rule := range only {
		if judged[rule] == 0 {
			t.Errorf("%s judged nothing", rule)
		}
	}
}

func TestThePawnRulesJudgeNearlyEveryRow(t *testing.T) {
	judgesNearlyAll(t, 100, "finite", "no-penetration", "no-tunnelling", "speed-cap", "climb-limit", "grounded", "progress", "rest", "pawn-overlap")
}
