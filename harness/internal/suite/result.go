package suite

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/retick/retick/harness/internal/finding"
)

// Status is how a case ended.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Updated Status = "updated"       // its golden was written
	Known   Status = "known failure" // it broke the rule that it is known to break, and no other
	Failed  Status = "failed"
	Broken  Status = "error" // it could not be run
)

// Result is what came of one case.
type Result struct {
	Name string `json:"name"`
	// Case is the name as findings give it, with the corpus's folder.
	Case   string `json:"case"`
	Status Status `json:"status"`
	// Mode is how the rows were made: "scenario", "linked", "isolated" or "log".
	Mode string `json:"mode,omitempty"`
	// Rows counts the rows that were compared with the golden, or written to it.
	Rows     int64         `json:"rows"`
	Findings finding.List  `json:"findings"`
	Rules    finding.Rules `json:"rules"`
	// Change is set if the rows differ from a golden, whether or not they then replaced it.
	Change   *finding.Change `json:"change,omitempty"`
	Notes    []string        `json:"notes,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
	Error    string          `json:"error,omitempty"`
	// Seconds is the wall time, for JUnit. It is left out of JSON so that equal runs give equal output.
	Seconds float64 `json:"-"`
}

// Summary is a line on a case that didn't fail.
func (r *Result) Summary() string {
	parts := []string{finding.Count(r.Rows, "row") + " compared"}
	switch r.Status {
	case Updated:
		parts[0] = finding.Count(r.Rows, "row") + " written"
	case Known:
		parts = nil
	}
	if r.Mode != "scenario" {
		parts = append(parts, r.Mode)
	}
	return finding.Printable(strings.Join(append(parts, r.Notes...), "; "))
}

// Text is all that there is to say about the case.
func (r *Result) Text() string {
	var b strings.Builder
	name := finding.Printable(r.Case)
	switch r.Status {
	case Broken:
		fmt.Fprintf(&b, "ERROR %s\n  %s\n", name, finding.Printable(r.Error))
	case Failed:
		r.Findings.Print(&b)
		for _, note := range r.Notes {
			fmt.Fprintf(&b, "  note     %s\n", finding.Printable(note))
		}
	default:
		word := map[Status]string{Passed: "ok  ", Updated: "new ", Known: "xfail"}[r.Status]
		fmt.Fprintf(&b, "%s %s  %s\n", word, name, r.Summary())
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(&b, "  warning  %s\n", finding.Printable(warning))
	}
	return b.String()
}

// Results are those of a corpus, in order of name.
type Results []Result

// Findings returns those of every case.
func (rs Results) Findings() finding.List {
	var all finding.List
	for _, r := range rs {
		all = append(all, r.Findings...)
	}
	return all
}

// UnusedWaivers tells of the profile's waivers that covered nothing in any of the cases.
func (rs Results) UnusedWaivers() []string {
	rules := make([]finding.Rules, len(rs))
	for i, r := range rs {
		rules[i] = r.Rules
	}
	return finding.UnusedWaivers(true, rules...)
}

// Count returns how many cases ended with a status.
func (rs Results) Count(status Status) int {
	n := 0
	for _, r := range rs {
		if r.Status == status {
			n++
		}
	}
	return n
}

// Err returns an error if a case could not be run.
func (rs Results) Err() error {
	if i := slices.IndexFunc(rs, func(r Result) bool { return r.Status == Broken }); i >= 0 {
		return fmt.Errorf("%s could not be run: %s", finding.Count(rs.Count(Broken), "case"), rs[i].Error)
	}
	return nil
}

// Rows returns how many rows were compared or written.
func (rs Results) Rows() int64 {
	var n int64
	for _, r := range rs {
		n += r.Rows
	}
	return n
}

// Print writes the cases that are well, then those that aren't, and ends with a table of what changed and the totals.
func (rs Results) Print(w io.Writer) {
	var troubled []string
	for _, r := range rs {
		if r.Status == Failed || r.Status == Broken {
			troubled = append(troubled, r.Text())
		} else {
			fmt.Fprint(w, r.Text())
		}
	}
	for _, text := range troubled {
		fmt.Fprint(w, "\n", text)
	}
	for _, line := range rs.UnusedWaivers() {
		fmt.Fprintln(w, "warning", finding.Printable(line))
	}
	fmt.Fprintln(w)
	rs.printChanges(w)
	rs.printUnchecked(w)
	fmt.Fprintln(w, rs.Totals())
}

// printUnchecked names the rules that the whole corpus leaves untested.
func (rs Results) printUnchecked(w io.Writer) {
	lists := make([]finding.Rules, len(rs))
	for i, r := range rs {
		lists[i] = r.Rules
	}
	if names := finding.NeverChecked(lists...); len(names) > 0 {
		fmt.Fprintf(w, "not checked in any case: %s\n", strings.Join(names, ", "))
	}
}

func (rs Results) printChanges(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	heading := "CHANGED\tFROM\tON\tFIELD\tROWS\tUP TO\tHEALS\n"
	for _, r := range rs {
		if c := r.Change; c != nil {
			fmt.Fprint(table, heading, finding.Printable(r.Case+"\t"+strings.Join(c.Cells(), "\t")+"\n"))
			heading = ""
		}
	}
	_ = table.Flush() // the caller sees a failed write when it flushes w
	if heading == "" {
		fmt.Fprintln(w)
	}
}

// Totals is one line on how the cases ended.
func (rs Results) Totals() string {
	var parts []string
	for _, status := range []Status{Passed, Updated, Known, Failed, Broken} {
		switch n := rs.Count(status); {
		case n > 0 && (status == Known || status == Broken):
			parts = append(parts, finding.Count(n, string(status)))
		case n > 0:
			parts = append(parts, fmt.Sprintf("%d %s", n, status))
		}
	}
	if len(rs) == 0 {
		return "0 cases: there are more shards than cases, so this one tested nothing"
	}
	if n := len(slices.DeleteFunc(slices.Clone(rs), func(r Result) bool { return len(r.Warnings) == 0 })); n > 0 {
		parts = append(parts, fmt.Sprintf("%d with a warning", n))
	}
	verb := "compared"
	if rs.Count(Updated) > 0 {
		verb = "compared or written"
	}
	return fmt.Sprintf("%s: %s; %s %s",
		finding.Count(len(rs), "case"), strings.Join(parts, ", "), finding.Count(rs.Rows(), "row"), verb)
}
