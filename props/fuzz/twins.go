package fuzz

import (
	"maps"
	"math"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/props/internal/twin"
	"github.com/retick/retick/sim"
)

// dealTwin has a few cases compared at another frame rate, turned or mirrored. These rules run only with all rules, so
// the generator, which doesn't know whether they are wanted, can't name them. The choice depends only on the case.
func dealTwin(sc *sim.Scenario) {
	// Each takes two runs more, but those of same-rate are short and have one node.
	const odds = 50
	rules := [...]string{twin.RateRule, twin.RateRule, twin.TurnedRule, twin.MirroredRule}
	luck := chance.Source(sc.Seed).With(uint64(sc.Duration))
	for _, p := range sc.Players {
		luck = luck.With(math.Float64bits(p.At.X + p.At.Y))
		for _, cue := range p.Script {
			luck = luck.With(uint64(cue.Time))
		}
	}
	if i := int(luck.Unit() * odds); i < len(rules) {
		sc.Rules = maps.Clone(sc.Rules)
		edit.Name(sc, rules[i])
	}
}
