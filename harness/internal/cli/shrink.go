package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

type shrinkFlags struct {
	out, rule, entity string
	correction        int64
	force             bool
}

type shrinkResult struct {
	outcome
	File   string       `json:"file"`
	Before scenarioSize `json:"before"`
	After  scenarioSize `json:"after"`
	Runs   int          `json:"runs"`
	// Complete is false if Ctrl-C or a bound on the work ended the search.
	Complete bool `json:"complete"`
}

// scenarioSize counts each triangle of a mesh as a shape.
type scenarioSize struct {
	Players int     `json:"players"`
	Shapes  int     `json:"shapes"`
	Seconds float64 `json:"seconds"`
}

func sizeOf(sc *sim.Scenario) scenarioSize {
	size := scenarioSize{len(sc.Players), len(sc.Level.Boxes) + len(sc.Level.Polygons), finding.Seconds(sc.Duration)}
	for _, mesh := range sc.Level.Meshes {
		size.Shapes += len(mesh.Triangles)
	}
	return size
}

func (s scenarioSize) String() string {
	return fmt.Sprintf("%s, %s, %v s", count(s.Players, "player"), count(s.Shapes, "shape"), s.Seconds)
}

func shrinkCommand(a *app) *cobra.Command {
	var f shrinkFlags
	cmd := &cobra.Command{
		Use:   "shrink SOURCE --out FILE",
		Short: "Write the smallest scenario with the same finding",
		Long: `Turn a scenario or a recording that breaks an invariant or an expectation into the smallest scenario that breaks
it in the same way: less time, fewer players, events and faults, plainer input, and only the triangles that matter.
With --correction, keep one of a player's corrections instead. Ctrl-C writes the smallest so far.

The exit status is 1 when a scenario was written, since that shows a finding, and 2 if there was nothing to shrink.`,
		Example: a.examples("shrink match.rtk --out stuck.toml", "shrink long.toml --rule no-penetration --out corpus/wall.toml",
			"shrink match.rtk --entity alice --correction 3 --out pull.toml"),
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			return a.shrink(cmd.Context(), args[0], f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "write the scenario to `FILE`")
	flags.StringVar(&f.rule, "rule", "", "keep the first finding of the rule `NAME`, or of \"expect\" (default the first of all)")
	flags.StringVar(&f.entity, "entity", "", "keep a finding or a correction of the player or body `NAME`")
	flags.Int64Var(&f.correction, "correction", 0, "keep the player's `N`-th correction, counting from 1")
	flags.BoolVar(&f.force, "force", false, "replace FILE if it exists")
	return cmd
}

// check refuses now what would otherwise fail after all the work.
func (f shrinkFlags) check(cmd *cobra.Command) error {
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
	case cmd.Flags().Changed("correction") && f.correction < 1:
		return errors.New("--correction counts from 1")
	case f.correction > 0 && f.rule != "":
		return errors.New("give --rule or --correction, not both")
	}
	return nil
}

func (a *app) shrink(ctx context.Context, name string, f shrinkFlags) error {
	bar := a.progress("running "+finding.Printable(name), -1)
	defer bar.Close()
	sc, err := a.scenarioToShrink(ctx, name)
	if err != nil {
		return err
	}
	small, err := a.shrinkBy(ctx, sc, f, shrink.Options{Rules: a.Rules, Progress: func(best shrink.Result) {
		bar.Describe(sizeOf(best.Scenario).String())
		_ = bar.Add(1) // a bar that can't be drawn is no reason to stop
	}})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	small.Scenario.About = fmt.Sprintf("%s: %s.\nShrunk from %s.", small.Finding.Rule, small.Finding.Message, filepath.Base(name))
	if err := scenario.Save(f.out, small.Scenario, a.Game); err != nil {
		return err
	}
	_ = bar.Finish()
	r := shrinkResult{File: f.out, Before: sizeOf(sc), After: sizeOf(small.Scenario), Runs: small.Runs, Complete: small.Complete}
	r.Findings = finding.Of(f.out, a.seeSaved(f.out), small.Finding)
	return a.show(r, r.print)
}

func (a *app) scenarioToShrink(ctx context.Context, name string) (*sim.Scenario, error) {
	src, err := a.open(name)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	if err := src.Playable(); err != nil || src.Kind == source.Scenario {
		return src.Scenario, err
	}
	sc, err := replay.ScenarioOf(ctx, a.Game, src.Recording)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	sc.Checks = src.Scenario.Checks // the side file's too
	return scenario.Override(sc, a.Game, a.sets...)
}

// shrinkBy finds what the flags ask to keep, and shrinks to that.
func (a *app) shrinkBy(ctx context.Context, sc *sim.Scenario, f shrinkFlags, options shrink.Options) (*shrink.Result, error) {
	isBody := slices.ContainsFunc(sc.Bodies, func(b sim.Body) bool { return b.Name == f.entity })
	if f.entity != "" && sc.Player(f.entity) == nil && !isBody {
		return nil, fmt.Errorf("there is no player or body %q", f.entity)
	}
	if f.correction > 0 {
		if f.entity == "" && len(sc.Players) != 1 {
			return nil, errors.New("--correction needs --entity, to say whose it is")
		} else if f.entity == "" {
			f.entity = sc.Players[0].Name
		}
		return shrink.Correction(ctx, a.Game, sc, f.entity, f.correction, options)
	}
	checks, sought := props.Options{Rules: a.Rules}, "finding"
	if f.rule != "" {
		checks.Only, sought = []string{f.rule}, "finding of "+f.rule
	}
	report, err := props.Run(ctx, a.Game, sc, checks)
	if err != nil {
		return nil, err
	}
	findings := slices.DeleteFunc(report.Findings, func(got sim.Finding) bool {
		return f.entity != "" && got.Entity != f.entity || f.rule != "" && got.Rule != f.rule
	})
	if len(findings) == 0 {
		if f.entity != "" {
			sought += fmt.Sprintf(" on %q", f.entity)
		}
		return nil, fmt.Errorf("nothing to shrink: run as a scenario with today's code, it gives no %s", sought)
	}
	return shrink.Finding(ctx, a.Game, sc, shrink.First(findings), options)
}

func (r shrinkResult) print(w io.Writer) {
	r.Findings.Print(w)
	fmt.Fprintf(w, "wrote %s in %s\n  from     %v\n  to       %v\n", finding.Printable(r.File), count(r.Runs, "run"), r.Before, r.After)
	if !r.Complete {
		fmt.Fprintln(w, "  the search was cut short; shrinking the result may make it smaller still")
	}
}
