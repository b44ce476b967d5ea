package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/sim/scenario"
)

type shrinkFlags struct {
	job.ShrinkOptions
	out, scenario string
	force         bool
	logs          logFlags
}

type shrinkResult struct {
	outcome
	remarks
	File   string      `json:"file"`
	Before search.Size `json:"before"`
	After  search.Size `json:"after"`
	Runs   int         `json:"runs"`
	// Complete is false if Ctrl-C or a bound on the work ended the search.
	Complete bool `json:"complete"`
}

func shrinkCommand(a *app) *cobra.Command {
	var f shrinkFlags
	cmd := &cobra.Command{
		Use:   "shrink SOURCE --out FILE",
		Short: "Write the smallest scenario with the same finding",
		Long: `Turn a scenario or a recording that breaks an invariant or an expectation into the smallest scenario that breaks
it in the same way: less time, fewer players, events and faults, plainer input, and only the triangles that matter.
The result is as legal as the source: shapes stay thick and closed, and starts stay free. The finding keeps its
circumstance and about its size.

With --correction, keep one of a player's corrections instead. Ctrl-C writes the smallest so far.

The exit status is 1 when a scenario was written, since that shows a finding, and 2 if there was nothing to shrink.

Of a client's finding it keeps the server's, if that shows the same within a second. Given a log, it shrinks the
--scenario, if that breaks the same rule on today's code.`,
		Example: a.examples("shrink match.rtk --out stuck.toml", "shrink long.toml --rule no-penetration --out corpus/wall.toml",
			"shrink match.rtk --entity alice --correction 3 --out pull.toml"),
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			return a.shrink(cmd.Context(), args[0], &f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "write the scenario to `FILE`")
	flags.StringVar(&f.Rule, "rule", "", "keep the first finding of the rule `NAME`, or of \"expect\" (default the first of all)")
	flags.StringVar(&f.Entity, "entity", "", "keep a finding or a correction of the player or body `NAME`")
	flags.Int64Var(&f.Correction, "correction", 0, "keep the player's `N`-th correction, counting from 1")
	flags.Var((*seconds)(&f.For), "shrink-for", "stop after this `TIME`, and write the smallest so far (default no limit)")
	flags.BoolVar(&f.force, "force", false, "replace FILE if it exists")
	flags.StringVar(&f.scenario, "scenario", "", "the `SCENARIO` that a log was played in, which is what is shrunk")
	f.logs.addFlags(cmd)
	return cmd
}

// check refuses now what would otherwise fail after all the work.
func (f *shrinkFlags) check(cmd *cobra.Command) error {
	_, taken := os.Lstat(f.out)
	folder, missing := os.Stat(filepath.Dir(f.out))
	switch {
	case f.out == "":
		return errors.New("--out FILE is needed, such as --out small.toml")
	case source.KindOf(f.out) != source.Scenario:
		return fmt.Errorf("--out %s: the name of a scenario ends in .toml", f.out)
	case taken == nil && !f.force:
		return fmt.Errorf("%s exists; --force replaces it", f.out)
	case missing != nil || !folder.IsDir():
		return fmt.Errorf("--out %s: there is no folder %s", f.out, filepath.Dir(f.out))
	case cmd.Flags().Changed("shrink-for") && f.For <= 0:
		return errors.New("--shrink-for must be above zero, such as 30s or 5m")
	case cmd.Flags().Changed("correction") && f.Correction < 1:
		return errors.New("--correction counts from 1")
	}
	return nil
}

func (a *app) shrink(ctx context.Context, name string, f *shrinkFlags) error {
	src, err := a.openRows(ctx, []string{name}, &f.logs, job.OpenOptions{Scenario: f.scenario})
	if err != nil {
		return err
	}
	defer src.Close()
	if err := output.Scenario.Check("--out", f.out, append(src.Files(), f.logs.file)...); err != nil {
		return err
	}
	bar := a.progress("running "+finding.Printable(name), -1)
	defer bar.Close()
	f.Progress = func(best shrink.Result) {
		bar.Describe(search.SizeOf(best.Scenario).String())
		_ = bar.Add(1) // a bar that can't be drawn is no reason to stop
	}
	small, err := src.Shrink(ctx, f.ShrinkOptions)
	if err != nil {
		return err
	}
	if err := scenario.Save(f.out, small.Scenario, a.Game); err != nil {
		return err
	}
	_ = bar.Finish()
	r := shrinkResult{
		outcome: outcome{finding.Of(f.out, a.seeSaved(f.out), small.Finding)}, remarks: remarks(small.Remarks),
		File: f.out, Before: search.SizeOf(small.Original), After: search.SizeOf(small.Scenario), Runs: small.Runs, Complete: small.Complete,
	}
	return a.show(r, r.print)
}

func (r shrinkResult) print(w io.Writer) {
	r.Findings.Print(w)
	fmt.Fprintf(w, "wrote %s in %s\n  from     %v\n  to       %v\n", finding.Printable(r.File), count(r.Runs, "run"), r.Before, r.After)
	if !r.Complete {
		fmt.Fprintln(w, "  the search was cut short; shrinking the result may make it smaller still")
	}
	r.printRemarks(w)
}
