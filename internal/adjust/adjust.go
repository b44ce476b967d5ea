// Package adjust lays a search's options for rules over the matches that it makes.
package adjust

import (
	"maps"

	"github.com/retick/retick/sim"
)

// Rules returns the scenario with these options in place of its own for the same rules. The scenario given is unchanged.
func Rules(sc *sim.Scenario, rules map[string]sim.RuleOptions) *sim.Scenario {
	if len(rules) == 0 {
		return sc
	}
	out := *sc
	out.Rules = maps.Collect(maps.All(sc.Rules))
	maps.Copy(out.Rules, rules)
	return &out
}
