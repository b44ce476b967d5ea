package search

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
)

func printLine(w io.Writer, label, format string, args ...any) {
	fmt.Fprintf(w, "  %-12s %s\n", label, finding.Printable(fmt.Sprintf(format, args...)))
}

// Print gives the findings, what was judged and reached, and what a change does to movement.
func (r *Result) Print(w io.Writer) {
	for i, g := range r.Groups {
		fmt.Fprint(w, r.Findings[i].Text())
		g.print(w)
	}
	word := "ok  "
	if len(r.Findings) > 0 || r.Error != "" {
		word = "    "
	}
	fmt.Fprintln(w, word, r.Totals())
	for _, signature := range slices.Sorted(maps.Keys(r.KnownCases)) {
		printLine(w, "known", "%s, in %s", signature, finding.Count(r.KnownCases[signature], "case"))
	}
	r.Rules.Print(w)
	for _, use := range r.Waivers {
		printLine(w, "waiver", "%s (%s) %s", use.Rule, use.Reason, use.Covered())
	}
	if r.Audit != nil { // what an audit can reach is up to its level
		r.Audit.print(w)
	} else {
		r.Reach.print(w)
	}
	if r.Pool != nil {
		printLine(w, "pool", "%s played first; %d more reached something new", finding.Count(r.Pool.Played, "case"), r.Pool.Added)
	}
	for _, note := range r.Notes {
		printLine(w, "note", "%s", note)
	}
	if r.Again != "" {
		printLine(w, "again", "%s", r.Again)
	}
	if r.Report != "" {
		fmt.Fprintf(w, "wrote %s\n", finding.Printable(r.Report))
	}
	if r.Against != nil {
		r.Against.print(w, r.Played())
	}
}

// Totals is one line on how much was checked and found.
func (r *Result) Totals() string {
	ending := ""
	if r.Interrupted {
		ending = ", until interrupted"
	}
	return fmt.Sprintf("%s, %s checked%s; %s", finding.Count(r.Cases, "case"), finding.Count(r.Rows, "row"), ending,
		finding.Count(len(r.Groups), "new finding"))
}

// Covered says how much the waiver did.
func (w WaiverUse) Covered() string {
	if w.Rows == 0 {
		return "covered nothing in any case"
	}
	return fmt.Sprintf("covered %s, up to %.3f", finding.Count(w.Rows, "row"), w.Largest)
}

func (g *Group) print(w io.Writer) {
	if g.Scenario != "" {
		fmt.Fprintf(w, "  seen in  %s; case %d is saved, with %v\n", finding.Count(g.Count, "case"), g.Case, g.Size)
	}
	if worst := g.Seen[0]; worst.Unit != "" && (len(g.Seen) > 1 || worst.Signature != g.Signature) {
		line := fmt.Sprintf("%.3f %s, when %s", worst.Size, worst.Unit, cmp.Or(worst.Circumstance, "anywhere"))
		if len(g.Seen) > 1 {
			line += fmt.Sprintf("; %s in all, which the file lists", finding.Count(len(g.Seen), "signature"))
		}
		fmt.Fprintf(w, "  at worst %s\n", finding.Printable(line))
	}
}

func (a *Audit) print(w io.Writer) {
	const shown = 8
	printLine(w, "visited", "%.1f%% of the walkable floor: %d of %s of %v cm", 100*a.Share, len(a.Visited), finding.Count(a.Squares, "square"), a.Square)
	places := map[string][]string{}
	for _, f := range a.Failures {
		places[f.Rule] = append(places[f.Rule], fmt.Sprintf("[%.0f, %.0f, %.0f]", f.Pos[0], f.Pos[1], f.Pos[2]))
	}
	labels := map[string]string{"no-hole": "holes", "no-trap": "traps"}
	for _, rule := range slices.Sorted(maps.Keys(places)) {
		at, more := places[rule], ""
		if len(at) > shown {
			more = " and more, which --json lists"
		}
		printLine(w, finding.Printable(cmp.Or(labels[rule], rule)), "at %s: %s%s", finding.Count(len(at), "place"), strings.Join(at[:min(len(at), shown)], " "), more)
	}
}
