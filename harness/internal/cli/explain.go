package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/explain"
	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/props"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

type explainFlags struct {
	rule, node, entity, against string
	tick, correction            int64
	linked, alone               bool
	logs                        logFlags
}

func explainCommand(a *app) *cobra.Command {
	var flags explainFlags
	cmd := &cobra.Command{
		Use:   "explain SOURCE",
		Short: "Trace the tick of a finding, and name the step that caused it",
		Long: `Play the tick of the earliest finding again with tracing on: each slice, velocity, sweep and branch.

Where there is another side to trace, it names the first step at which the two part: the settings without --set, the
defaults of a recording's day, another build given by --against, or for a correction the client. Otherwise it infers the
likeliest step, and says so. For a difference it also tells the ticks that differ on their own from those that drift.

With --entity alone it lists that player's corrections and their reasons, for which the server's rows are enough.`,
		Example: a.examples("explain findings/stuck.toml", "explain corpus/stairs.toml --set tuning.max_step=15",
			"explain match.rtk --tick 2410 --node server --entity alice", "explain match.rtk --entity alice",
			"explain match.rtk --entity alice --correction 3", "explain corpus/stairs.toml --against ./movetest-v1.4"),
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("tick") && (flags.tick < 0 || flags.correction != 0) {
				return errors.New("--tick counts from 0, and can't go with --correction")
			}
			return a.explain(cmd.Context(), args[0], &flags)
		},
	}
	f := cmd.Flags()
	f.Int64Var(&flags.tick, "tick", -1, "trace the tick `K`, whether or not it has a finding")
	f.Lookup("tick").DefValue = "0" // keeps "default -1" out of the help
	f.StringVar(&flags.node, "node", "", "look only at the node `N`; with --tick, the server by default")
	f.StringVar(&flags.entity, "entity", "", "look only at the entity `E`; alone, list its corrections")
	f.StringVar(&flags.rule, "rule", "", "explain a finding of the rule `R`")
	f.Int64Var(&flags.correction, "correction", 0, "compare server and client before the entity's correction `N`")
	f.StringVar(&flags.against, "against", "", "compare with another build of this `PROGRAM`, such as a good one")
	f.BoolVar(&flags.linked, "linked", false, "replay a recording linked")
	f.BoolVar(&flags.alone, "alone", false, "compare with no recording, golden or other settings")
	flags.logs.addFlags(cmd)
	return cmd
}

func (a *app) explain(ctx context.Context, name string, flags *explainFlags) error {
	src, err := a.openRows([]string{name}, &flags.logs, "")
	if err != nil {
		return err
	}
	defer src.Close()
	if flags.entity != "" && flags.tick < 0 && flags.correction == 0 && flags.rule+flags.node+flags.against == "" {
		list, err := a.complaint(src, flags.entity, rowsOf(ctx, src)).Corrections(ctx)
		if err != nil {
			return err
		}
		r := correctionsResult{Case: name, Entity: flags.entity, Corrections: list}
		if src.Playable() == nil {
			r.next = a.command("explain", name, "--entity", flags.entity, "--correction", "N")
		}
		return a.show(r, r.print)
	}
	if err := src.Playable(); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "retick-explain-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	options := &explain.Options{
		Game: a.Game, Scenario: src.Scenario, Play: playerOf(src, flags.linked || flags.against != ""), Judge: a.judgeOf(src),
		Rule: flags.rule, Node: flags.node, Entity: flags.entity,
	}
	closeOther, err := a.findOtherSide(ctx, src, flags, scratch, options)
	if err != nil {
		return err
	}
	defer closeOther()
	found, err := a.explainChoice(ctx, src, flags, options)
	if err != nil {
		return err
	}
	r := a.newExplainResult(name, found)
	return a.show(r, r.print)
}

func (a *app) explainChoice(ctx context.Context, src *source.Source, flags *explainFlags, o *explain.Options) (_ *explain.Result, err error) {
	if o.Node != "" && !slices.Contains(src.Nodes(), o.Node) {
		return nil, fmt.Errorf("%s has no node %q, only %q", src.Name, o.Node, src.Nodes())
	}
	if flags.tick < 0 && flags.correction == 0 {
		return explain.Finding(ctx, o)
	}
	if o.Entity, err = soleEntity(ctx, o); err != nil {
		return nil, err
	}
	if flags.tick >= 0 {
		o.Node = cmp.Or(o.Node, src.Nodes()[0])
		return explain.Tick(ctx, o, flags.tick)
	}
	list, err := a.complaint(src, o.Entity, o.Play.Rows(ctx)).Corrections(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(list, func(c explain.Correction) bool { return c.Number == flags.correction })
	if i < 0 {
		return nil, fmt.Errorf("%q has no correction %d; it has %d", o.Entity, flags.correction, len(list))
	}
	return explain.Sides(ctx, o, o.Entity, list[i])
}

// soleEntity returns the entity named, or else the only one that can be meant.
func soleEntity(ctx context.Context, o *explain.Options) (string, error) {
	if o.Entity != "" || o.Node != "" && o.Node != sim.ServerName {
		return cmp.Or(o.Entity, o.Node), nil
	}
	// A live match doesn't list its players, so only its rows can tell.
	sole := ""
	for row, err := range o.Play.Rows(ctx) {
		if err != nil {
			break // explaining the tick will meet it again, or end before it
		}
		if sole = cmp.Or(sole, row.Entity); row.Entity != sole {
			return "", fmt.Errorf("say which entity, with --entity: there are %q, %q and perhaps more", sole, row.Entity)
		}
	}
	return sole, nil
}

func (a *app) judgeOf(src *source.Source) func(context.Context, ...string) (*props.Report, error) {
	return func(ctx context.Context, only ...string) (*props.Report, error) {
		return src.Judge(ctx, source.Trial{Checks: props.Options{Rules: a.Rules, Only: only}})
	}
}

// rowsOf streams what a source says happened.
func rowsOf(ctx context.Context, src *source.Source) lineup.Rows {
	return lineup.Visited(func(visit func(*sim.Row) error) error { return src.Rows(ctx, replay.Options{}, visit) })
}

func (a *app) complaint(src *source.Source, entity string, rows lineup.Rows) explain.Complaint {
	c := explain.Complaint{Entity: entity, Rows: rows}
	var tuning sim.Settings
	if src.Scenario != nil {
		tuning = src.Scenario.Tuning
	}
	if traits, err := a.traitsWith(tuning); err == nil && traits.Accepts.Has(sim.SolidPawns) {
		// A client sees another pawn where it was some tenths of a second ago.
		const lag = 0.3
		c.Reach = max(2*traits.Shape.Radius, traits.Shape.Height) + lag*traits.MaxSpeed
	}
	if src.Playable() == nil {
		c.LosesState = func(ctx context.Context) (bool, error) {
			report, err := a.judgeOf(src)(ctx, "restore")
			return err == nil && !report.Passed(), err
		}
	}
	return c
}
