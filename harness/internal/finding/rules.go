package finding

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retick/retick/props"
)

// Rule is the verdict on one rule, as results give it.
type Rule struct {
	Rule   string       `json:"rule"`
	Status props.Status `json:"status"`
	Reason string       `json:"reason,omitempty"`
	// Rows counts those on which the rule could have failed.
	Rows int64 `json:"rows"`
	// PassedOver counts the rows that it applies to but could not judge.
	PassedOver []PassedOver `json:"passed_over,omitempty"`
	// Waivers are those that name it, each with what it covered.
	Waivers []WaiverUse `json:"waivers,omitempty"`
}

// PassedOver counts the rows that a rule left unjudged for one reason.
type PassedOver struct {
	Reason string `json:"reason"`
	Rows   int64  `json:"rows"`
}

// Rules are the verdicts of one match.
type Rules []Rule

// RulesOf returns a report's verdicts.
func RulesOf(report *props.Report) Rules {
	rules := make(Rules, len(report.Outcomes))
	for i, o := range report.Outcomes {
		rules[i] = Rule{Rule: o.Rule, Status: o.Status, Reason: o.Reason, Rows: o.Judged}
		for _, p := range report.PassedOver {
			if p.Rule == o.Rule {
				rules[i].PassedOver = append(rules[i].PassedOver, PassedOver{p.Reason, p.Rows})
			}
		}
		for _, w := range report.Waivers {
			if w.Rule == o.Rule {
				rules[i].Waivers = append(rules[i].Waivers, WaiverUse{waiverOf(w.Waiver), w.Line, w.Shared, w.Rows, w.Largest})
			}
		}
	}
	return rules
}

// MarshalJSON never gives null.
func (rs Rules) MarshalJSON() ([]byte, error) { return json.Marshal(append([]Rule{}, rs...)) }

// With returns the rules that ended with a status.
func (rs Rules) With(status props.Status) Rules {
	return slices.DeleteFunc(slices.Clone(rs), func(r Rule) bool { return r.Status != status })
}

// Print says how many rows each rule judged and passed over, and why others were not applied. Rules with the same
// reason share a line.
func (rs Rules) Print(w io.Writer) {
	for _, status := range []props.Status{props.Failed, props.Passed, props.Waived, props.NotChecked} {
		var reasons []string
		names := map[string][]string{}
		for _, r := range rs.With(status) {
			if names[r.Reason] == nil {
				reasons = append(reasons, r.Reason)
			}
			if r.Rows > 0 {
				r.Rule += " (" + Grouped(r.Rows) + ")"
			}
			names[r.Reason] = append(names[r.Reason], r.Rule)
		}
		for _, reason := range reasons {
			line := strings.TrimSuffix(strings.Join(names[reason], ", ")+": "+reason, ": ")
			fmt.Fprintf(w, "  %-12s %s\n", status, Printable(line))
		}
	}
	for _, r := range rs {
		var parts []string
		for _, p := range r.PassedOver {
			parts = append(parts, Count(p.Rows, "row")+", "+p.Reason)
		}
		if parts != nil && r.Status != props.NotChecked {
			fmt.Fprintf(w, "  %-12s %s\n", "passed over", Printable(r.Rule+": "+strings.Join(parts, "; ")))
		}
	}
	for _, line := range rs.Waived() {
		fmt.Fprintf(w, "  %-12s %s\n", props.Waived, Printable(line))
	}
}

// NeverChecked names the rules that were on, yet had nothing to judge in any of the matches.
func NeverChecked(matches ...Rules) []string {
	var names []string
	judged := map[string]bool{}
	for _, r := range slices.Concat(matches...) {
		judged[r.Rule] = judged[r.Rule] || r.Status == props.Passed || r.Status == props.Failed
		if r.Status == props.NotChecked && !slices.Contains(names, r.Rule) {
			names = append(names, r.Rule)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return judged[name] })
}
