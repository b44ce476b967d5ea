package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/harness/internal/view"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
)

// reported is the part of a result that --report adds.
type reported struct {
	// Report is the path of the index.
	Report string `json:"report,omitempty"`
}

func (r reported) printReport(w io.Writer) {
	if r.Report != "" {
		fmt.Fprintf(w, "wrote %s\n", finding.Printable(r.Report))
	}
}

func addReportFlag(cmd *cobra.Command, dir *string, pages string) {
	cmd.Flags().StringVar(dir, "report", "", "write to `DIR` an HTML index and "+pages)
}

func messageOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// finishReport writes the index even if a page failed.
func finishReport(report *view.Report, failed error) (string, error) {
	index, err := report.Finish()
	if err != nil {
		return "", err
	}
	return index, failed
}

func reportCases(ctx context.Context, report *view.Report, runner *suite.Runner, root string, cases []suite.Case, results suite.Results) (string, error) {
	report.Title, report.Summary = "test "+root, results.Totals()
	var failed error
	for i, r := range results {
		entry := view.Entry{Name: r.Case, Status: string(r.Status), Failed: true, Notes: slices.Concat(r.Warnings, r.Notes), Findings: r.Findings}
		switch r.Status {
		case suite.Failed:
			failed = cmp.Or(failed, report.AddSource(ctx, entry, func() (*source.Source, error) { return runner.Open(ctx, cases[i]) }))
		case suite.Broken:
			entry.Notes = []string{r.Error}
			report.Entries = append(report.Entries, entry)
		}
	}
	return finishReport(report, failed)
}

func (a *app) reportFuzz(ctx context.Context, report *view.Report, r fuzzResult, path string, level *sim.Scenario, found *fuzz.Result) (string, error) {
	report.Title = "fuzz " + path
	report.Summary = fmt.Sprintf("%s, %s. Again: %s", count(r.Cases, "case"), count(len(r.Groups), "new finding"), r.Again)
	var failed error
	if audit := found.Audit; audit != nil {
		status := fmt.Sprintf("%.1f%% of the floor visited; %s failed", 100*audit.Share(), count(len(audit.Failures), "place"))
		failed = report.AddPage(ctx, view.Entry{Name: "audit", Status: status, Failed: len(audit.Failures) > 0},
			&view.Page{Title: "audit of " + path, Game: a.Game, Scenario: level, Audit: audit})
	}
	for i, g := range found.Groups {
		entry := view.Entry{Name: g.Finding.Signature(), Status: "in " + count(g.Count, "case"), Failed: true, Findings: r.Findings[i : i+1]}
		src := a.opener().With(nil).FromScenario(r.Groups[i].File, g.Scenario)
		failed = cmp.Or(failed, report.AddSource(ctx, entry, func() (*source.Source, error) { return src, nil }))
	}
	return finishReport(report, failed)
}

func (a *app) reportComparison(ctx context.Context, report *view.Report, path string, w window, results []job.Variant) (string, error) {
	page := view.Overlay(a.Game, path, results)
	page.Narrow(w.From, w.To)
	report.Title, report.Summary, report.Table = "compare "+path, count(len(results), "variant"), page.Table
	return finishReport(report, report.AddPage(ctx, view.Entry{Name: path, Status: "paths and plots, overlaid"}, page))
}
