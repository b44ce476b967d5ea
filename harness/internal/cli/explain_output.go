package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/retick/retick/harness/internal/explain"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

type explainResult struct {
	outcome
	remarks
	Case   string          `json:"case"`
	Node   string          `json:"node,omitempty"`
	Role   sim.Role        `json:"role,omitempty"`
	Entity string          `json:"entity,omitempty"`
	Tick   int64           `json:"tick"`
	Time   float64         `json:"time"`
	Trace  []job.TraceLine `json:"trace"`
	Blame  *job.Blame      `json:"blame,omitempty"`
	Drift  *job.Drift      `json:"drift,omitempty"`
	at     time.Duration
}

func (r *explainResult) print(w io.Writer) {
	defer r.printRemarks(w)
	r.Findings.Print(w)
	if r.Node == "" {
		if !r.failed() {
			fmt.Fprintf(w, "ok   %s  has no finding to explain; --tick traces any tick, and --entity lists a player's corrections\n", finding.Printable(r.Case))
		}
		return
	}
	if d := r.Drift; d != nil {
		fmt.Fprintf(w, "  %-8s %s\n", "drift", driftText(d))
	}
	if r.failed() {
		fmt.Fprintln(w)
	}
	place := finding.Finding{Finding: sim.Finding{Node: r.Node, Role: r.Role, Entity: r.Entity, Tick: r.Tick, Time: r.at}}
	fmt.Fprintln(w, finding.Printable(place.Place()))
	r.printTrace(w)
	if r.Blame != nil && !r.failed() {
		fmt.Fprintf(w, "\ncause  %s\n", strings.ReplaceAll(finding.Printable(explain.Cause(r.Blame, r.Trace)), "\n", "\n       "))
	}
}

func driftText(d *job.Drift) string {
	var runs []string
	listed := int64(0)
	for _, run := range d.Runs {
		if runs, listed = append(runs, fmt.Sprint(run[0])), listed+run[1]-run[0]+1; run[1] > run[0] {
			runs[len(runs)-1] += fmt.Sprint("-", run[1])
		}
	}
	if listed < d.Own {
		runs = append(runs, "...")
	}
	if d.Own == 0 {
		return fmt.Sprintf("in %s it differs, but in none does it move otherwise on its own: the cause is outside this entity's step", count(d.Differing, "tick"))
	}
	return fmt.Sprintf("in %s it differs; stepped from the other side's state, in %d on its own: %s", count(d.Differing, "tick"), d.Own, strings.Join(runs, ", "))
}

func (r *explainResult) printTrace(w io.Writer) {
	const most = 100
	if len(r.Trace) == 0 {
		fmt.Fprintln(w, "  nothing was traced: no step ran in this tick, or the game adds no lines to Move.Trace")
	}
	marked, from := -1, 0
	if r.Blame != nil {
		marked, from = r.Blame.Line, max(0, min(r.Blame.Line-most/2, len(r.Trace)-most))
	}
	to := min(len(r.Trace), from+most)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, line := range r.Trace[from:to] {
		if i += from; line.Move > 0 && (i == from || line.Move != r.Trace[i-1].Move || line.Repeat != r.Trace[i-1].Repeat) {
			fmt.Fprintf(table, "  move %d%s\t\n", line.Move, map[bool]string{true: ", replayed"}[line.Repeat])
		}
		fmt.Fprint(table, finding.Printable(fmt.Sprintf("  %1s %s\t%s\n", map[bool]string{true: ">"}[i == marked], line.Step, explain.Detail(line))))
	}
	_ = table.Flush() // show sees a failed write
	if left := len(r.Trace) - (to - from); left > 0 {
		fmt.Fprintf(w, "  and %s; --json gives all\n", count(left, "more line"))
	}
}

type correctionsResult struct {
	outcome
	remarks
	Case        string           `json:"case"`
	Entity      string           `json:"entity"`
	Corrections []job.Correction `json:"corrections"`
	// next is the command that goes into one of them.
	next string
}

func (r correctionsResult) print(w io.Writer) {
	defer r.printRemarks(w)
	fmt.Fprint(w, finding.Printable(fmt.Sprintf("%s: the server issued %q %s\n", r.Case, r.Entity, count(len(r.Corrections), "correction"))))
	if len(r.Corrections) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\nN\tTIME\tTICK\tPLACE\tSIZE\tREASON\n")
	for _, c := range r.Corrections {
		reason := c.Reason
		if c.Detail != "" {
			reason += ": " + c.Detail
		}
		fmt.Fprint(table, finding.Printable(fmt.Sprintf("%d\t%.3f s\t%d\t(%.0f, %.0f, %.0f)\t%.1f cm\t%s\n",
			c.Number, c.Time, c.Tick, c.Pos[0], c.Pos[1], c.Pos[2], c.Size, reason)))
	}
	_ = table.Flush() // show sees a failed write
	if r.next != "" {
		fmt.Fprintf(w, "\nto trace one:  %s\n", r.next)
	}
}
