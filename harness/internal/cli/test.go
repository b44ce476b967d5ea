package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/report"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/internal/atomicfile"
)

const defaultCorpus = "corpus"

type testFlags struct {
	update, allRules bool
	only             []string
	shard            shard
	junit            string
	report           string
}

type testResult struct {
	outcome
	sharded
	reported
	Cases   int           `json:"cases"`
	Rows    int64         `json:"rows"`
	Results suite.Results `json:"results"`
	Orphans []string      `json:"orphans,omitempty"`
	// Notes name the files that are not run, and the rules that are off.
	Notes []string `json:"notes,omitempty"`
	Error string   `json:"error,omitempty"`
}

func testCommand(a *app) *cobra.Command {
	var flags testFlags
	cmd := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Run a corpus against its goldens, invariants and expectations",
		Long: `Run every scenario (.toml) and recording (.rtk) in DIR and below it, on all cores, and compare the rows with
the goldens in the folder "golden" beside each. DIR is "corpus" if there is one, and else the present folder.
It may also be a single case. A case that can't be read doesn't stop the others, but makes the exit status 2.

It ends with a table of what changed in each case: from which tick, by how much, and whether it heals. In the JUnit file
a known failure is skipped, and a job that can't run is an error.`,
		Example: a.examples("test corpus", "test corpus --only 'stairs-*' --update", "test corpus --shard 2/4 --junit shard2.xml"),
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := output.JUnit.Check("--junit", flags.junit); err != nil {
				return err
			}
			r, err := a.test(cmd.Context(), corpusRoot(args), flags)
			if err != nil {
				return err
			}
			return cmp.Or(a.writeJUnit(flags.junit, r.Results), a.publish(a.testJob(r, corpusRoot(args), flags), r, r.print))
		},
	}
	cmd.Flags().BoolVar(&flags.update, "update", false, "approve the rows of each case that breaks no rule or expectation")
	cmd.Flags().BoolVar(&flags.allRules, "all-rules", false, "apply the two-sided rules, such as flight and jump, even without a profile.toml")
	cmd.Flags().StringArrayVar(&flags.only, "only", nil, "run only the cases whose name, file or folder matches `GLOB`; repeatable")
	cmd.Flags().Var(&flags.shard, "shard", "run only the I-th of N parts of the cases, counting from 1")
	cmd.Flags().StringVar(&flags.junit, "junit", "", "also write the results to `FILE` as JUnit XML")
	a.addSummaryFlag(cmd)
	addReportFlag(cmd, &flags.report, "a triage page, and a viewer's page for each case that fails")
	return cmd
}

func corpusRoot(args []string) string {
	if len(args) > 0 {
		return args[0]
	}
	if info, err := os.Stat(defaultCorpus); err == nil && info.IsDir() {
		return defaultCorpus
	}
	return "."
}

func (a *app) test(ctx context.Context, root string, flags testFlags) (*testResult, error) {
	corpus, err := suite.Find(root)
	if err != nil {
		return nil, err
	}
	if err := corpus.Only(flags.only...); err != nil {
		return nil, err
	}
	var names []string
	var cases []suite.Case
	for i, c := range corpus.Cases {
		if names = append(names, c.Name); flags.shard.Has(i) {
			cases = append(cases, c)
		}
	}
	folder, err := report.NewFolder(flags.report)
	if err != nil {
		return nil, err
	}
	bar := a.progress("testing", int64(len(cases)))
	runner := a.runner(root, flags.update, flags.selection()...)
	runner.AllRules = flags.allRules
	results := runner.RunAll(ctx, cases, func() { _ = bar.Add(1) })
	_ = bar.Finish()
	// One shard measures for all, and a run of a few chosen cases is about those alone.
	if flags.shard.Has(0) && len(flags.only) == 0 && corpus.Root == root {
		results = append(results, a.drift(ctx, runner, corpus.Cases)...)
	}
	r := &testResult{
		outcome: outcome{results.Findings()}, sharded: a.sharded("test", flags.shard, append(names, fmt.Sprint(flags.allRules))...),
		Cases: len(cases), Rows: results.Rows(), Results: results, Orphans: corpus.Orphans,
		Notes: slices.Concat(corpus.Ignored, runner.RulesHint(corpus.Cases, "give --all-rules")), Error: messageOf(results.Err()),
	}
	if j := a.testJob(r, root, flags); ctx.Err() == nil {
		r.Report = writeReport(ctx, folder, j, report.InCorpus(runner))
		r.Error = j.Error
	}
	return r, ctx.Err()
}

// drift returns a result for each profile that there is something to say about.
func (a *app) drift(ctx context.Context, runner *suite.Runner, cases []suite.Case) (results suite.Results) {
	for _, file := range suite.Profiles(cases) {
		if r := runner.Drift(ctx, file, a.command); r.Status != suite.Passed || len(r.Warnings) > 0 {
			results = append(results, r)
		}
	}
	return results
}

// selection returns the flags that choose the same cases, so that approving them approves no unseen change.
func (f testFlags) selection() (args []string) {
	for _, pattern := range f.only {
		args = append(args, "--only", pattern)
	}
	if f.shard.Count > 1 {
		args = append(args, "--shard", f.shard.String())
	}
	return args
}

func (a *app) runner(root string, update bool, selection ...string) *suite.Runner {
	return &suite.Runner{
		Opener: a.opener(), Update: update,
		See:    a.seeCase,
		Accept: a.command(slices.Concat([]string{"test", root}, selection, []string{"--update"})...),
	}
}

func (r *testResult) print(w io.Writer) {
	printNotes(w, r.Orphans, r.Notes)
	r.Results.Print(w)
	r.printReport(w)
}

func printNotes(w io.Writer, orphans, notes []string) {
	for _, note := range (&suite.Corpus{Orphans: orphans, Ignored: notes}).Notes() {
		fmt.Fprintln(w, "note", finding.Printable(note))
	}
}

func (a *app) writeJUnit(path string, results suite.Results) error {
	if a.wroteJUnit = true; path == "" {
		return nil
	}
	return atomicfile.Write(path, func(w io.Writer) error { return results.WriteJUnit(w, "retick") })
}

// reportFailure replaces the JUnit file, so that CI doesn't read an earlier one as the result of a job that never ran.
func (a *app) reportFailure(cmd *cobra.Command, err error) error {
	path, _ := cmd.Flags().GetString("junit") // most commands have no such flag
	if a.wroteJUnit || output.JUnit.Check("--junit", path, cmd.Flags().Args()...) != nil {
		return err
	}
	return errors.Join(err, a.writeJUnit(path, suite.Results{{Name: cmd.Name(), Case: cmd.Name(), Status: suite.Broken, Error: err.Error()}}))
}

// failure lets a case that could not be run outrank the findings of the others.
func failure(message string, shown error) error {
	if message != "" {
		return errors.New(message)
	}
	return shown
}
