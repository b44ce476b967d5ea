package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/props"
)

// OfSearch is the job of fuzzing, on one machine or merged from many.
func OfSearch(title string, r *search.Result) *Job {
	j := &Job{Title: title, Totals: r.Totals(), Error: r.Error, Rules: r.Rules, Reach: r.Reach.Groups(), Again: r.Again, Notes: r.Notes}
	for i, g := range r.Groups {
		f := Failure{Finding: r.Findings[i], Cases: g.Count, Worst: r.Findings[i].Size, WorstUnit: r.Findings[i].Unit, Scenario: g.Scenario}
		if len(g.Seen) > 0 && g.Seen[0].Unit == f.WorstUnit {
			f.Worst = max(f.Worst, g.Seen[0].Size)
		}
		j.Failures = append(j.Failures, f)
	}
	commonestFirst := func(a, b string) int { return cmp.Or(r.KnownCases[b]-r.KnownCases[a], cmp.Compare(a, b)) }
	for _, signature := range slices.SortedFunc(maps.Keys(r.KnownCases), commonestFirst) {
		rule, _, _ := strings.Cut(signature, "/")
		j.Accepted = append(j.Accepted, Accepted{statusKnown, signature, rule, "in " + finding.Count(r.KnownCases[signature], "case")})
	}
	for _, w := range r.Waivers {
		j.Accepted = append(j.Accepted, Accepted{statusWaived, w.Rule, w.Rule, w.Covered() + ": " + w.Reason})
	}
	for _, rule := range r.Rules.With(props.Waived) {
		j.Accepted = append(j.Accepted, Accepted{statusWaived, rule.Rule, rule.Rule, "turned off: " + rule.Reason})
	}
	if r.Audit != nil { // what an audit can reach is up to its level
		j.Reach, j.Totals = nil, fmt.Sprintf("%s; %.1f%% of the floor visited", j.Totals, 100*r.Audit.Share)
	}
	if r.Against != nil {
		j.Impact = []Table{{Caption: r.Against.Headline(r.Played())}}
		for _, lines := range r.Against.Tables() {
			j.Impact = append(j.Impact, Table{Lines: lines})
		}
	}
	return j
}
