package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/explain"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

type explainFlags struct {
	job.ExplainOptions
	tick     int64
	linked   bool
	scenario string
	logs     logFlags
	against  againstFlags
}

func explainCommand(a *app) *cobra.Command {
	var flags explainFlags
	cmd := &cobra.Command{
		Use:   "explain SOURCE",
		Short: "Trace the tick of a finding, and name the step that caused it",
		Long: `Play the ticks that lead to the earliest finding again with tracing on: each slice, velocity, sweep and branch.

Where there is another side to trace, it names the first step at which the two part: the settings without --set, the
defaults of a recording's day, another build given by --against, for a correction the client, or a rule's twin of the
match. That step may be up to 2 s before the finding, and on another node. Otherwise it infers the likeliest step, and
says so. For a difference it also tells the ticks that differ on their own from those that drift.

With --entity alone it lists that player's corrections and their reasons, for which the server's rows are enough.`,
		Example: a.examples("explain findings/stuck.toml", "explain corpus/stairs.toml --set tuning.max_step=15",
			"explain match.rtk --tick 2410 --node server --entity alice", "explain match.rtk --entity alice",
			"explain match.rtk --entity alice --correction 3", "explain corpus/stairs.toml --against ./movetest-v1.4"),
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("tick") {
				flags.Tick = &flags.tick
			}
			if cmd.Flags().Changed("correction") && flags.Correction < 1 {
				return errors.New("--correction counts from 1")
			}
			return a.explain(cmd.Context(), args[0], &flags)
		},
	}
	f := cmd.Flags()
	f.Int64Var(&flags.tick, "tick", 0, "trace the tick `K`, whether or not it has a finding")
	f.StringVar(&flags.Node, "node", "", "look only at the node `N`; with --tick, the server by default")
	f.StringVar(&flags.Entity, "entity", "", "look only at the entity `E`; alone, list its corrections")
	f.StringVar(&flags.Rule, "rule", "", "explain a finding of the rule `R`")
	f.Int64Var(&flags.Correction, "correction", 0, "compare server and client before the entity's correction `N`")
	flags.against.addFlags(cmd)
	f.BoolVar(&flags.linked, "linked", false, "replay a recording linked")
	f.BoolVar(&flags.Alone, "alone", false, "compare with no recording, golden or other settings")
	f.StringVar(&flags.scenario, "scenario", "", "the `SCENARIO` that a log was played in, which is played to trace it")
	flags.logs.addFlags(cmd)
	return cmd
}

func (a *app) explain(ctx context.Context, name string, flags *explainFlags) error {
	options := job.OpenOptions{Scenario: flags.scenario}
	if flags.linked {
		options.Replay = job.AsTested
	}
	src, err := a.openRows(ctx, []string{name}, &flags.logs, options)
	if err != nil {
		return err
	}
	defer src.Close()
	other, err := a.otherBuild(ctx, &flags.against)
	if err != nil {
		return err
	}
	defer other.Close()
	flags.Corrections = flags.Entity != "" && flags.Tick == nil && flags.Correction == 0 && flags.Rule+flags.Node == "" && other == nil
	e, err := explain.Against(ctx, src, flags.ExplainOptions, other)
	if err != nil {
		return err
	}
	if flags.Corrections {
		r := correctionsResult{remarks: remarks(e.Remarks), Case: name, Entity: e.Entity, Corrections: e.Corrections}
		if src.Playable() == nil {
			r.next = a.command("explain", name, "--entity", e.Entity, "--correction", "N")
		}
		return a.show(r, r.print)
	}
	r := &explainResult{
		remarks: remarks(e.Remarks), Case: name, Node: e.Node, Role: e.Role, Entity: e.Entity, Tick: e.Tick, Time: finding.Seconds(e.Time),
		Trace: append([]job.TraceLine{}, e.Trace...), Blame: e.Blame, Drift: e.Drift, at: e.Time,
	}
	if e.Finding != nil {
		again := slices.Concat([]string{"explain", name}, flags.logs.args(), flags.against.args())
		if flags.scenario != "" {
			again = append(again, "--scenario", flags.scenario)
		}
		r.outcome = a.found(name, []sim.Finding{*e.Finding}, again...)
	}
	return a.show(r, r.print)
}

type leadUpResult struct {
	outcome
	Ticks explain.LeadUp `json:"ticks"`
}

func traceCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: explain.TraceCommand + " SOURCE PLACE", Short: "Trace some ticks for another build's explain --against", Hidden: true,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			var at explain.Place
			if err := json.Unmarshal([]byte(args[1]), &at); err != nil {
				return fmt.Errorf("the place: %w", err)
			}
			src, err := a.opener().Open(cmd.Context(), args[0], job.OpenOptions{Replay: job.AsTested})
			if err != nil {
				return err
			}
			defer src.Close()
			ticks, err := explain.Trace(cmd.Context(), src, at)
			if err != nil {
				return err
			}
			return a.show(leadUpResult{Ticks: ticks}, func(w io.Writer) { fmt.Fprintf(w, "traced %s; --json gives them\n", count(len(ticks), "tick")) })
		},
	}
}
