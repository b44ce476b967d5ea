package cli

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/report"
	"github.com/retick/retick/harness/internal/suite"
)

func (a *app) addSummaryFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.summary, "summary", "", "also write the result to `FILE` as Markdown, for a pull request or $GITHUB_STEP_SUMMARY")
}

func (a *app) testJob(r *testResult, root string, flags testFlags) *report.Job {
	again := append([]string{"test", root}, flags.selection()...)
	if flags.allRules {
		again = append(again, "--all-rules")
	}
	j := report.OfTest("test "+root, r.Results)
	j.Again = a.command(again...)
	j.Notes, j.Error = (&suite.Corpus{Orphans: r.Orphans, Ignored: r.Notes}).Notes(), r.Error
	return j
}

// publish is show for a job that CI runs. It also writes the summary and, under GitHub Actions, the annotations. Those
// go to standard error, which the runner reads too, so that they spoil no JSON.
func (a *app) publish(j *report.Job, r result, text func(io.Writer)) error {
	saved := a.writeSummary(j)
	if !report.UnderActions() {
		return cmp.Or(saved, failure(j.Error, a.show(r, text)))
	}
	shown := a.show(r, func(w io.Writer) {
		var all strings.Builder
		text(&all)
		_, _ = io.WriteString(w, report.Inert(all.String())) // show hears of a failure when it flushes
	})
	_, _ = io.WriteString(a.Stderr, j.Annotations()) // there is nowhere left to report that
	return cmp.Or(saved, failure(j.Error, shown))
}

// writeSummary does so once.
func (a *app) writeSummary(j *report.Job) error {
	path := a.summary
	if a.summary = ""; path == "" {
		return nil
	}
	return j.SaveSummary(path)
}

// summariseFailure keeps CI from showing an earlier summary as the result of a job that never ran.
func (a *app) summariseFailure(cmd *cobra.Command, err error) error {
	if report.CheckSummary(a.summary, cmd.Flags().Args()...) != nil {
		return err
	}
	return errors.Join(err, a.writeSummary(&report.Job{Title: cmd.Name(), Error: err.Error()}))
}
