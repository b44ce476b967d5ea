package report

import (
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
)

// OfTest is the job of testing a corpus.
func OfTest(title string, results suite.Results) *Job {
	j := &Job{Title: title, Totals: results.Totals()}
	changes := [][]string{{"changed", "from", "on", "field", "rows", "up to", "heals"}}
	var rules []finding.Rules
	for _, r := range results {
		j.addCase(&r)
		rules = append(rules, r.Rules)
		if c := r.Change; c != nil {
			changes = append(changes, append([]string{r.Case}, c.Cells()...))
		}
	}
	if len(changes) > 1 {
		j.Impact = []Table{{Lines: changes}}
	}
	j.Rules, j.Warnings = finding.SumRules(rules...), append(j.Warnings, results.UnusedWaivers()...)
	return j
}

func (j *Job) addCase(r *suite.Result) {
	for _, f := range r.Findings {
		failure := Failure{Finding: f, Cases: 1, Worst: f.Size, WorstUnit: f.Unit}
		if f.Rule == sim.RuleGolden && r.Change != nil {
			failure.Worst, failure.WorstUnit = r.Change.Distance, "cm"
		}
		j.Failures = append(j.Failures, failure)
	}
	switch r.Status {
	case suite.Broken:
		j.Broken = append(j.Broken, BrokenCase{r.Case, r.Error})
	case suite.Known:
		broken := append(r.Rules.With(props.Failed), finding.Rule{})[0]
		j.Accepted = append(j.Accepted, Accepted{Status: statusKnown, Name: r.Case, Rule: broken.Rule, Detail: r.Summary()})
	}
	for _, rule := range r.Rules {
		lines := finding.Rules{rule}.Waived()
		if rule.Status == props.Waived {
			lines = append(lines, rule.Rule+" is turned off: "+rule.Reason)
		}
		for _, line := range lines {
			j.Accepted = append(j.Accepted, Accepted{Status: statusWaived, Name: r.Case, Rule: rule.Rule, Detail: line})
		}
	}
	for _, warning := range r.Warnings {
		j.Warnings = append(j.Warnings, r.Case+": "+warning)
	}
}
