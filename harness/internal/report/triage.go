package report

import (
	"cmp"
	"encoding/base64"
	"html/template"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/view"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
)

// maxScenario is the longest that the page holds to copy.
const maxScenario = 32 << 10

// group is the failures of one signature, the worst first.
type group struct {
	Signature string
	Cases     int
	Members   []*member
}

// member is a failure with what the triage page shows of it.
type member struct {
	Failure
	// Page is the address of its tick in the viewer, and NoPage says why there is none.
	Page, NoPage string
	// Text is its scenario's.
	Text    string
	picture []byte
}

// groupsOf orders the groups by their worst, and then by how common they are.
func groupsOf(failures []Failure) (groups []*group) {
	bySignature := map[string]*group{}
	for _, f := range slices.SortedStableFunc(slices.Values(failures), worseFirst) {
		g := bySignature[f.Signature()]
		if g == nil {
			g = &group{Signature: f.Signature()}
			bySignature[g.Signature], groups = g, append(groups, g)
		}
		if !slices.ContainsFunc(g.Members, func(m *member) bool { return m.Case == f.Case }) {
			g.Cases += f.Cases
		}
		g.Members = append(g.Members, &member{Failure: f})
	}
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(worseFirst(a.Members[0].Failure, b.Members[0].Failure), b.Cases-a.Cases)
	})
	return groups
}

func (f Failure) worst() sim.Finding { return sim.Finding{Size: f.Worst, Unit: f.WorstUnit} }

func worseFirst(a, b Failure) int { return cmp.Compare(b.worst().Severity(), a.worst().Severity()) }

// Band is that of its worst size, by which the page filters. What has no size, such as a crash, is large.
func (m *member) Band() string { return m.worst().Band() }

// Largest is its worst size, or "".
func (m *member) Largest() string {
	if m.WorstUnit == "" {
		return ""
	}
	return finding.Size(m.Worst, m.WorstUnit)
}

// Values are what was wanted and what came, as the terminal has them.
func (m *member) Values() []string {
	want, got := finding.Contrast(m.Want, m.Got)
	return []string{want, got}
}

// Picture is an address that holds the picture itself, so that the page needs no other file.
func (m *member) Picture() template.URL {
	if m.picture == nil {
		return ""
	}
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(m.picture))
}

// triage is what the template draws.
type triage struct {
	*Job
	Groups []*group
	Links  []link
}

// Of returns the faults that have been accepted with a status.
func (t triage) Of(status string) []Accepted {
	return slices.DeleteFunc(slices.Clone(t.Accepted), func(a Accepted) bool { return a.Status != status })
}

// RuleNames are those that there is something to filter by.
func (t triage) RuleNames() (names []string) {
	for _, f := range t.Failures {
		names = append(names, f.Rule)
	}
	for _, a := range t.Accepted {
		names = append(names, a.Rule)
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

// Applied leaves out the rules that were off.
func (t triage) Applied() finding.Rules {
	return slices.DeleteFunc(slices.Clone(t.Rules), func(r finding.Rule) bool { return r.Status == props.Off })
}

// Judging counts the rules that had a row to judge.
func (t triage) Judging() int {
	return len(t.Rules.With(props.Passed)) + len(t.Rules.With(props.Failed))
}

// States counts those that were reached, and all.
func (t triage) States() (counts [2]int) {
	for _, r := range t.Reach {
		counts[0], counts[1] = counts[0]+len(r)-len(r.Never()), counts[1]+len(r)
	}
	return counts
}

func triagePage(j *Job, groups []*group, links []link) (string, error) {
	functions := template.FuncMap{
		"count": finding.Count[int], "grouped": finding.Grouped, "words": strings.Fields,
		"passedOver": func(r finding.Rule) (rows int64) {
			for _, p := range r.PassedOver {
				rows += p.Rows
			}
			return rows
		},
		"sum": func(a, b int64) int64 { return a + b },
	}
	page, err := template.New("triage").Funcs(functions).Parse(view.Asset("triage.html"))
	if err != nil {
		return "", err
	}
	var body strings.Builder
	if err := page.Execute(&body, triage{j, groups, links}); err != nil {
		return "", err
	}
	return view.Document(j.Title, body.String(), "triage.css", "triage.js"), nil
}
