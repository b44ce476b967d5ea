package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/shards"
)

type mergeResult struct{ *shards.Merged }

func (m mergeResult) failed() bool { return len(m.Findings) > 0 }

func mergeCommand(a *app) *cobra.Command {
	var junit string
	cmd := &cobra.Command{
		Use:   "merge RESULT.json...",
		Short: "Join the --json results of a job's shards",
		Long: `Join the results that the shards of one test or fuzz job printed with --json, and group equal findings.
A shard that is missing, given twice, or from another job is an error.`,
		Example: a.examples("test corpus --shard 1/2 --json > 1.json", "test corpus --shard 2/2 --json > 2.json", "merge 1.json 2.json"),
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, files []string) error {
			if err := output.JUnit.Check("--junit", junit, files...); err != nil {
				return err
			}
			merged, err := shards.Merge(files)
			if err == nil && junit != "" && merged.Command != "test" {
				err = fmt.Errorf("--junit needs the results of test, not of %s", merged.Command)
			}
			if err != nil {
				return err
			}
			r := mergeResult{merged}
			return cmp.Or(a.writeJUnit(junit, merged.Results), failure(merged.Error, a.show(r, r.print)))
		},
	}
	cmd.Flags().StringVar(&junit, "junit", "", "also write the cases of test to `FILE` as JUnit XML")
	return cmd
}

func (m mergeResult) print(w io.Writer) {
	if m.Command == "test" {
		printNotes(w, m.Orphans, m.Notes)
		m.Results.Print(w)
	} else {
		m.Findings.Print(w)
	}
	for _, g := range m.Groups {
		fmt.Fprintf(w, "%4d × %s\n", g.Count, finding.Printable(g.Signature+"  "+finding.Some(g.Cases)))
	}
	fmt.Fprintf(w, "%s of %s merged: %s, %s", count(m.Shards, "shard"), finding.Printable(m.Command),
		count(m.Cases, "case"), count(len(m.Groups), "distinct finding"))
	if m.Known > 0 {
		fmt.Fprintf(w, ", %d known", m.Known)
	}
	fmt.Fprintln(w)
}
