package fuzz

import (
	"slices"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz/internal/reach"
	"github.com/retick/retick/sim"
)

// strength orders statuses by how much they say: a rule that failed once has failed.
var strength = []props.Status{props.Off, props.Waived, props.NotChecked, props.Passed, props.Failed}

// add sums one case's report into the result. Every case has the same rules and waivers, in the same order.
func (r *Result) add(report *props.Report) {
	r.Rows += report.Rows
	for i, o := range report.Outcomes {
		if i == len(r.Outcomes) {
			r.Outcomes = append(r.Outcomes, o)
			continue
		}
		sum := &r.Outcomes[i]
		if sum.Judged += o.Judged; slices.Index(strength, o.Status) > slices.Index(strength, sum.Status) {
			sum.Status, sum.Reason = o.Status, o.Reason
		}
	}
	for _, p := range report.PassedOver {
		if i := slices.IndexFunc(r.PassedOver, func(sum props.PassedOver) bool { return sum.Rule == p.Rule && sum.Reason == p.Reason }); i >= 0 {
			r.PassedOver[i].Rows += p.Rows
		} else {
			r.PassedOver = append(r.PassedOver, p)
		}
	}
	for i, w := range report.Waivers {
		if i == len(r.Waivers) {
			r.Waivers = append(r.Waivers, props.WaiverUse{Waiver: w.Waiver})
		}
		r.Waivers[i].Rows += w.Rows
		r.Waivers[i].Largest = max(r.Waivers[i].Largest, w.Largest)
	}
}

// reachCount counts the cases that get to each state.
type reachCount struct {
	goals *reach.Goals
	// states has the goals, and then any other state in the order found.
	states []reach.State
	cases  map[reach.State]int
}

func newReachCount(game *sim.Game, traits sim.Traits) *reachCount {
	goals := reach.NewGoals(game, traits)
	return &reachCount{goals: goals, states: goals.States(), cases: map[reach.State]int{}}
}

func (r *reachCount) add(m *reach.Meter) {
	for _, state := range r.goals.Reached(m) {
		if r.cases[state]++; r.cases[state] == 1 && !slices.Contains(r.states, state) {
			r.states = append(r.states, state)
		}
	}
}

func (r *reachCount) list() (list []Reached) {
	for _, state := range r.states {
		list = append(list, Reached{state.Group, state.Name, r.cases[state]})
	}
	first := func(of Reached) int {
		return slices.IndexFunc(r.states, func(s reach.State) bool { return s.Group == of.Group })
	}
	slices.SortStableFunc(list, func(a, b Reached) int { return first(a) - first(b) })
	return list
}
