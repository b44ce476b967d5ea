package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/harness/internal/shards"
)

type mergeFlags struct{ junit, out string }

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
		RunE: func(_ *cobra.Command, files []string) error {
			if err := output.JUnit.Check("--junit", f.junit, files...); err != nil {
				return err
			}
			job, err := shards.Read(files)
			if err != nil {
				return err
			}
			if job.Whole().Command == "fuzz" {
				return a.mergeFuzz(job, f)
			}
			return a.mergeTests(job, f)
		},
	}
	cmd.Flags().StringVar(&f.junit, "junit", "", "also write the cases of test to `FILE` as JUnit XML")
	cmd.Flags().StringVar(&f.out, "out", "", "save the scenario of each finding of fuzz in `DIR`")
	return cmd
}

func (a *app) mergeFuzz(job *shards.Job, f mergeFlags) error {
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
	return failure(r.Error, a.show(fuzzResult{r}, func(w io.Writer) {
		r.Print(w)
		for _, g := range r.Groups {
			printMergedGroup(w, g.Count, g.Signature, g.Files)
		}
		printMerged(w, "fuzz", r.Shards-len(r.Missing), int64(r.Cases), len(r.Groups), int64(r.Known))
	}))
}

type mergedTests struct{ *shards.Merged }

func (m mergedTests) failed() bool { return len(m.Findings) > 0 }

func (a *app) mergeTests(job *shards.Job, f mergeFlags) error {
	if f.out != "" {
		return errors.New("--out needs the results of fuzz")
	}
	m, err := shards.MergeTests(job)
	if err != nil {
		return err
	}
	return cmp.Or(a.writeJUnit(f.junit, m.Results), failure(m.Error, a.show(mergedTests{m}, func(w io.Writer) {
		printNotes(w, m.Orphans, m.Notes)
		m.Results.Print(w)
		for _, g := range m.Groups {
			printMergedGroup(w, g.Count, g.Signature, g.Cases)
		}
		printMerged(w, m.Command, m.Shards, m.Cases, len(m.Groups), m.Known)
	})))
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
