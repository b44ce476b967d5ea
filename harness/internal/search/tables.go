package search

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
)

// Reach counts the cases that got to each state.
type Reach []Reached

// Reached is one of the states.
type Reached struct {
	Group string `json:"group"`
	State string `json:"state"`
	Cases int    `json:"cases"`
}

func reachOf(states []fuzz.Reached) Reach {
	r := Reach{}
	for _, s := range states {
		r = append(r, Reached(s))
	}
	return r
}

// Groups divides the states by their group.
func (r Reach) Groups() (groups []Reach) {
	for len(r) > 0 {
		n := slices.IndexFunc(r, func(s Reached) bool { return s.Group != r[0].Group })
		if n < 0 {
			n = len(r)
		}
		groups, r = append(groups, r[:n]), r[n:]
	}
	return groups
}

// Never names the states that no case got to.
func (r Reach) Never() (names []string) {
	for _, s := range r {
		if s.Cases == 0 {
			names = append(names, s.State)
		}
	}
	return names
}

// print gives each group a line, with the states that no case got to, or else the rarest.
func (r Reach) print(w io.Writer) {
	label := "reached"
	for _, group := range r.Groups() {
		never, rarest := group.Never(), slices.MinFunc(group, func(a, b Reached) int { return a.Cases - b.Cases })
		detail := fmt.Sprintf("the rarest is %s, in %s", rarest.State, finding.Count(rarest.Cases, "case"))
		if len(never) > 0 {
			detail = "never " + finding.Some(never)
		}
		printLine(w, label, "%s: %d of %d; %s", rarest.Group, len(group)-len(never), len(group), detail)
		label = ""
	}
}

// Against says what a change does to movement.
type Against struct {
	Build     string       `json:"build"`
	Differing int          `json:"differing"`
	Refused   int          `json:"refused"`
	Refusal   string       `json:"refusal,omitempty"`
	Partings  []Parting    `json:"partings"`
	Rules     []RuleChange `json:"rules"`
}

// Parting is a [fuzz.Parting].
type Parting struct {
	Circumstance string   `json:"circumstance"`
	Field        string   `json:"field"`
	Role         sim.Role `json:"role"`
	Cases        int      `json:"cases"`
	Median       float64  `json:"median"`
	Largest      float64  `json:"largest"`
}

// RuleChange is a [fuzz.RuleChange].
type RuleChange struct {
	Family string `json:"family"`
	Came   int    `json:"came"`
	Went   int    `json:"went"`
}

func againstOf(name string, c *fuzz.Comparison) *Against {
	r := &Against{Build: name, Differing: c.Differing, Refused: c.Refused, Refusal: c.Refusal, Partings: []Parting{}, Rules: []RuleChange{}}
	for _, p := range c.Partings {
		r.Partings = append(r.Partings, Parting(p))
	}
	for _, rule := range c.Rules {
		r.Rules = append(r.Rules, RuleChange(rule))
	}
	return r
}

// Headline gives the share of the cases played that differ.
func (r *Against) Headline(cases int) string {
	compared := cases - r.Refused
	line := fmt.Sprintf("%s of %s differ from %s (%.1f%%)", finding.Grouped(int64(r.Differing)), finding.Count(compared, "case"), r.Build,
		100*float64(r.Differing)/float64(max(1, compared)))
	if r.Refused > 0 {
		line += fmt.Sprintf("; in %d more, %s", r.Refused, r.Refusal)
	}
	return line
}

// Tables returns where the builds part and which findings came or went, each with its heading first. One with nothing in
// it is left out.
func (r *Against) Tables() (tables [][][]string) {
	const shown = 10
	where := [][]string{{"they first differ when", "in", "cases", "median cm", "largest cm"}}
	var rest Parting
	for i, p := range r.Partings {
		if i >= shown {
			rest.Cases, rest.Largest = rest.Cases+p.Cases, max(rest.Largest, p.Largest)
			continue
		}
		if p.Role == sim.Simulated {
			p.Field = "a proxy's " + p.Field
		}
		where = append(where, []string{cmp.Or(p.Circumstance, "-"), p.Field, fmt.Sprint(p.Cases), fmt.Sprintf("%.2f", p.Median), fmt.Sprintf("%.2f", p.Largest)})
	}
	if rest.Cases > 0 {
		where = append(where, []string{fmt.Sprint(len(r.Partings)-shown, " rarer ways"), "", fmt.Sprint(rest.Cases), "", fmt.Sprintf("%.2f", rest.Largest)})
	}
	rules := [][]string{{"findings of", "came", "went"}}
	for _, c := range r.Rules {
		rules = append(rules, []string{c.Family, fmt.Sprint(c.Came), fmt.Sprint(c.Went)})
	}
	return slices.DeleteFunc([][][]string{where, rules}, func(table [][]string) bool { return len(table) == 1 })
}

func (r *Against) print(w io.Writer, cases int) {
	fmt.Fprintf(w, "\n%s\n", finding.Printable(r.Headline(cases)))
	for _, table := range r.Tables() {
		fmt.Fprintln(w)
		columns := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
		for _, row := range table {
			fmt.Fprintf(columns, "  %s\n", finding.Printable(strings.Join(row, "\t")))
		}
		_ = columns.Flush() // the caller flushes w, and hears of its failure
	}
	if r.Differing > 0 && len(r.Rules) == 0 {
		fmt.Fprintln(w, "\n  no finding of a rule came or went")
	}
}
