package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/report"
	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/harness/internal/view"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/fuzz"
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
	cmd.Flags().StringVar(dir, "report", "", "write to `DIR` "+pages)
}

func messageOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// writeReport does nothing without a folder. A failure becomes the job's error, unless it has one.
func writeReport(ctx context.Context, folder *report.Folder, j *report.Job, cases report.Cases) (index string) {
	if folder == nil {
		return ""
	}
	index, err := folder.Write(ctx, j, cases)
	j.Error = cmp.Or(j.Error, messageOf(err))
	return index
}

func (f *fuzzFlags) job(r *search.Result) *report.Job {
	return report.OfSearch(strings.TrimSpace("fuzz "+f.level), r)
}

func (a *app) reportFuzz(ctx context.Context, folder *report.Folder, f *fuzzFlags, r *search.Result, audit *fuzz.Audit) {
	if folder != nil && audit != nil {
		about := fmt.Sprintf("%.1f%% of the floor visited; %s failed", 100*audit.Share(), count(len(audit.Failures), "place"))
		page := &view.Page{Title: "audit of " + f.level, Game: a.Game, Scenario: f.Audit, Audit: audit}
		r.Error = cmp.Or(r.Error, messageOf(folder.AddPage(ctx, "audit", about, page)))
	}
	j := f.job(r)
	r.Report = writeReport(ctx, folder, j, report.Generated(a.opener(), f.other, f.Tolerances))
	r.Error = j.Error
}

func (a *app) reportComparison(ctx context.Context, folder *report.Folder, path string, w window, results []job.Variant) (string, error) {
	page := view.Overlay(a.Game, path, results)
	page.Narrow(w.From, w.To)
	failed := folder.AddPage(ctx, path, "paths and plots, overlaid", page)
	j := &report.Job{Title: "compare " + path, Totals: count(len(results), "variant"), Unjudged: true, Impact: []report.Table{{Lines: page.Table}}}
	index, err := folder.Write(ctx, j, report.Cases{})
	return index, cmp.Or(err, failed)
}
