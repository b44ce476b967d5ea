package props

import (
	"cmp"
	"slices"

	"github.com/retick/retick/sim"
)

// Report is what a [Checker] found.
type Report struct {
	// Findings are in the order found: the worst of each family, circumstance and entity, and one for each broken
	// expectation. A fault that lasts is placed at its first row, and has the size of its worst.
	Findings []sim.Finding
	// Omitted counts the findings past [MaxFindings]. The least severe go first.
	Omitted int
	// Known is like Findings, for those that [Options.Known] covers.
	Known []sim.Finding
	// Waivers has the scenario's waivers and then those of the options, each with what it covered.
	Waivers []WaiverUse
	// Outcomes has one for each invariant, then one for [sim.RuleExpect] if the scenario expects anything.
	Outcomes []Outcome
	// PassedOver counts the rows that a rule applies to but could not judge, by rule and reason.
	PassedOver []PassedOver
	// Rows counts the rows taken.
	Rows int64
}

// PassedOver counts the rows that one rule left unjudged for one reason.
type PassedOver struct {
	Rule, Reason string
	Rows         int64
}

// WaiverUse is what one waiver covered in a match.
type WaiverUse struct {
	sim.Waiver
	// Shared says that it comes from the options, not the scenario, and so may be meant for another match.
	Shared bool
	// Rows counts the rows at fault that it covered, and Largest is the greatest size among them.
	Rows    int64
	Largest float64
}

// MaxFindings is the most findings that a report keeps.
const MaxFindings = 100

// Passed reports whether nothing was found.
func (r *Report) Passed() bool { return len(r.Findings) == 0 }

// WorstFirst returns the findings by falling [sim.Finding.Severity], and in the order found among equals.
func (r *Report) WorstFirst() []sim.Finding {
	findings := slices.Clone(r.Findings)
	slices.SortStableFunc(findings, func(a, b sim.Finding) int { return cmp.Compare(b.Severity(), a.Severity()) })
	return findings
}

// Count returns the number of rules that ended with a status.
func (r *Report) Count(status Status) int {
	n := 0
	for _, outcome := range r.Outcomes {
		if outcome.Status == status {
			n++
		}
	}
	return n
}

// Outcome is how one rule ended.
type Outcome struct {
	Rule   string
	Status Status
	// Reason says why a rule was waived, off or not checked.
	Reason string
	// Judged counts the rows on which the rule could have failed.
	Judged int64
}

// Status is the verdict on one rule.
type Status string

// The verdicts.
const (
	Passed     Status = "passed"      // it judged at least one row, and held on all
	Failed     Status = "failed"      // it has a finding
	Waived     Status = "waived"      // the scenario turns it off, with a reason
	Off        Status = "off"         // it runs on request only, or the options leave it out
	NotChecked Status = "not checked" // fields or traits are missing, or no row gave it anything to judge
)
