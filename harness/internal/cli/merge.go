package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/report"
	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/harness/internal/shards"
	"github.com/retick/retick/harness/internal/suite"
)

type mergeFlags struct {
	junit, out, report string
	against            againstFlags
}

func mergeCommand(a *app) *cobra.Command {
	var f mergeFlags
	cmd := &cobra.Command{
		Use:   "merge RESULT.json...",
		Short: "Join the results of a job's shards",
		Long: `Join the results that the shards of one test or fuzz job printed with --json, or wrote with --result.
A shard that is missing or did not finish is named, and the exit status is 2. So it is for a result of another job.

The findings of fuzz are grouped as one process would have grouped them, those of unfinished shards included.
A shard of fuzz that was retried is counted once, from whichever of its results got furthest.`,
		Example: a.examples("test corpus --shard 1/2 --json > 1.json", "test corpus --shard 2/2 --json > 2.json", "merge 1.json 2.json",
			"merge results/*.json --out findings"),
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			if err := output.JUnit.Check("--junit", f.junit, files...); err != nil {
				return err
			}
			job, err := shards.Read(files)
			if err != nil {
				return err
			}
			if len(f.against.args()) > 0 && (f.report == "" || job.Whole().Command != "fuzz") {
				return errors.New("merge takes another build only to draw it in the --report of fuzz")
			}
			folder, err := report.NewFolder(f.report)
			if err != nil {
				return err
			}
			if job.Whole().Command == "fuzz" {
				return a.mergeFuzz(cmd.Context(), job, folder, f)
			}
			return a.mergeTests(cmd.Context(), job, folder, f)
		},
	}
	cmd.Flags().StringVar(&f.junit, "junit", "", "also write the cases of test to `FILE` as JUnit XML")
	cmd.Flags().StringVar(&f.out, "out", "", "save the scenario of each finding of fuzz in `DIR`")
	a.addSummaryFlag(cmd)
	addReportFlag(cmd, &f.report, "a triage page, and a viewer's page for each finding, which plays its case again")
	f.against.addFlags(cmd)
	return cmd
}

func (a *app) mergeFuzz(ctx context.Context, job *shards.Job, folder *report.Folder, f mergeFlags) error {
	if f.junit != "" {
		return errors.New("--junit needs the results of test, not of fuzz")
	}
	r, err := search.Merge(job)
	if err != nil {
		return err
	}
	if f.out != "" {
		r.Error = cmp.Or(r.Error, messageOf(r.SaveGroups(f.out)))
	}
	other, err := a.otherBuild(ctx, &f.against)
	if err != nil {
		return err
	}
	defer other.Close()
	j := report.OfSearch("fuzz, in "+count(r.Shards, "shard"), r)
	r.Report = writeReport(ctx, folder, j, report.Generated(a.opener(), other, nil))
	r.Error = j.Error
	return a.publish(j, fuzzResult{r}, func(w io.Writer) {
		r.Print(w)
		for _, g := range r.Groups {
			printMergedGroup(w, g.Count, g.Signature, g.Files)
		}
		printMerged(w, "fuzz", r.Shards-len(r.Missing), int64(r.Cases), len(r.Groups), int64(r.Known))
	})
}

type mergedTests struct {
	*shards.Merged
	reported
}

func (m mergedTests) failed() bool { return len(m.Findings) > 0 }

func (a *app) mergeTests(ctx context.Context, job *shards.Job, folder *report.Folder, f mergeFlags) error {
	if f.out != "" {
		return errors.New("--out needs the results of fuzz")
	}
	m, err := shards.MergeTests(job)
	if err != nil {
		return err
	}
	j := report.OfTest("test, in "+count(m.Shards, "shard"), m.Results)
	j.Notes, j.Error = (&suite.Corpus{Orphans: m.Orphans, Ignored: m.Notes}).Notes(), m.Error
	r := mergedTests{m, reported{writeReport(ctx, folder, j, report.InCorpus(a.runner(".", false)))}}
	m.Error = j.Error
	return cmp.Or(a.writeJUnit(f.junit, m.Results), a.publish(j, r, func(w io.Writer) {
		printNotes(w, m.Orphans, m.Notes)
		m.Results.Print(w)
		for _, g := range m.Groups {
			printMergedGroup(w, g.Count, g.Signature, g.Cases)
		}
		printMerged(w, m.Command, m.Shards, m.Cases, len(m.Groups), m.Known)
		r.printReport(w)
	}))
}

func printMergedGroup(w io.Writer, n int, signature string, files []string) {
	fmt.Fprintf(w, "%4d × %s\n", n, finding.Printable(signature+"  "+finding.Some(files)))
}

func printMerged(w io.Writer, command string, parts int, cases int64, groups int, known int64) {
	fmt.Fprintf(w, "%s of %s merged: %s, %s", count(parts, "shard"), finding.Printable(command), count(cases, "case"), count(groups, "distinct finding"))
	if known > 0 {
		fmt.Fprintf(w, ", %d known", known)
	}
	fmt.Fprintln(w)
}
