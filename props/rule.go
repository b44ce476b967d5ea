package props

import (
	"context"
	"slices"

	"github.com/retick/retick/sim"
)

// Rule is an invariant. Scenarios waive and adjust a user's rules just as they do the built-in ones.
type Rule struct {
	// Name is what scenarios and findings call it, and Doc says in one line what holds.
	Name, Doc string
	// Needs lists the optional fields that it reads. Rows without them are not judged.
	Needs sim.RowFields
	// Settings are the values that a scenario may give it.
	Settings []sim.Setting
	// OnRequest leaves it off unless the scenario or [Options.Only] names it.
	OnRequest bool
	// Watch is called once for each entity on each node, and returns the judge of its rows, or nil to leave them alone.
	Watch func(Subject) Judge

	// optIn marks a built-in rule that runs only under [Options.AllRules] or where it is named, and that gives way to a
	// user's rule of the same name. A suite that passed without it must not fail by surprise.
	optIn bool
	// looksBack has the match keep the server's recent paths for it.
	looksBack bool
	// gain says what rows would show if they had the fields that it lacks. It follows "which".
	gain string
	// watch replaces Watch in a built-in rule.
	watch func(*ruleRun, *track) watcher
	// conclude, if set, judges a match that has run to its end.
	conclude func(context.Context, *ruleRun, *match) error
}

// Subject is one entity on one node, as a [Rule] meets it.
type Subject struct {
	Node, Entity string
	Role         sim.Role
	Scenario     *sim.Scenario
	Traits       sim.Traits
	// Values has a value for each of the rule's settings.
	Values sim.Settings
	// Match shows the other entities and nodes, as they are whenever the judge is called.
	Match Match
}

// Judge looks at each row of a subject, and returns nil if all is well. Of a finding it need only set Kind, Message
// and the values at fault. Before is nil for the first row and after a gap. Neither row may be kept or changed.
type Judge func(before, row *sim.Row) *sim.Finding

// Rules describes the built-in invariants. They have no Watch.
func Rules() []Rule { return slices.Clone(builtIn) }

// The doc comment of each of these becomes its section of docs/reference/rules.md.
var builtIn = []Rule{
	finiteRule, penetrationRule, tunnellingRule, speedRule, climbRule, groundedRule, progressRule, restRule, pawnOverlapRule,
	convergenceRule, falseCorrectionRule, correctionRateRule, inputOnceRule, proxyPathRule, restoreRule,
	flightRule, responseRule, jumpRule, effectRule,
	noticesRule, followsRule, predictionRule, moveClockRule, rewindRule, momentumRule,
	recutRule, movedRule, wrappedRule, rateRule, turnedRule, mirroredRule, holeRule, trapRule,
}

// withBuiltIn returns the built-in rules and then a user's own, which replace the opt-in rules of their names.
func withBuiltIn(own []Rule) []Rule {
	rules := slices.DeleteFunc(Rules(), func(r Rule) bool {
		return r.optIn && slices.ContainsFunc(own, func(o Rule) bool { return o.Name == r.Name })
	})
	return append(rules, own...)
}

// watcher judges the newest row of a track.
type watcher func()

func (r *Rule) watcher(rr *ruleRun, t *track) watcher {
	if r.watch != nil {
		return r.watch(rr, t)
	}
	judge := r.Watch(Subject{t.row.Node, t.row.Entity, t.row.Role, t.scenario, t.traits, rr.values, Match{t.match}})
	if judge == nil {
		return nil
	}
	return func() {
		rr.judged++
		if finding := judge(t.before, t.row); finding != nil {
			rr.fail(t.row, *finding)
		}
	}
}
