package cli

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
)

type checkFlags struct {
	logs      logFlags
	scenario  string
	rules     []string
	tolerance float64
}

func checkCommand(a *app) *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check ROWS... --scenario SCENARIO",
		Short: "Check invariants and expectations on rows from anywhere",
		Long: `Check rows that any program logged, as JSON Lines or CSV, one file for each machine. The scenario gives the
level, the limits and the expectations; nothing is simulated. A rule that lacks a field that it needs is reported as
not checked, and if nothing could be checked the exit status is 2.

A recording brings its own scenario, and is checked as it was recorded.`,
		Example: a.examples("check rows.jsonl --scenario level.toml", "check server.csv a.csv --scenario level.toml --engine unreal --tolerance 0.1"),
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			v, err := a.check(cmd.Context(), names, &flags)
			if err != nil {
				return err
			}
			return a.show(v, v.print)
		},
	}
	flags.addFlags(cmd)
	return cmd
}

func (f *checkFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.scenario, "scenario", "", "the `SCENARIO` that gives the level and the settings")
	cmd.Flags().StringArrayVar(&f.rules, "rule", nil, "apply only the rule `R`; repeatable")
	cmd.Flags().Float64Var(&f.tolerance, "tolerance", 0, "how far in `CM` a logged position may be from the true one")
	f.logs.addFlags(cmd)
}

func (f *checkFlags) options() (props.Options, error) {
	const widest = 1000
	if math.IsNaN(f.tolerance) || f.tolerance < 0 || f.tolerance > widest {
		return props.Options{}, fmt.Errorf("--tolerance must be from 0 to %d cm, not %v", widest, f.tolerance)
	}
	return props.Options{Only: f.rules, Slack: f.tolerance}, nil
}

// viewArgs returns the arguments of a view that judges the same rows in the same way.
func (f *checkFlags) viewArgs(names []string) []string {
	args := []string{"view", names[0]}
	for _, name := range names[1:] {
		args = append(args, "--with", name)
	}
	if f.scenario != "" {
		args = append(args, "--scenario", f.scenario)
	}
	for _, rule := range f.rules {
		args = append(args, "--rule", rule)
	}
	if f.tolerance != 0 {
		args = append(args, "--tolerance", fmt.Sprint(f.tolerance))
	}
	return append(args, f.logs.args()...)
}

func (a *app) check(ctx context.Context, names []string, flags *checkFlags) (verdict, error) {
	checks, err := flags.options()
	if err != nil {
		return verdict{}, err
	}
	src, err := a.openRows(names, &flags.logs, flags.scenario)
	if err != nil {
		return verdict{}, err
	}
	defer src.Close()
	if src.Scenario == nil && src.Kind != source.Recording {
		return verdict{}, fmt.Errorf("%s needs --scenario, for the level that it was played in", src.Name)
	}
	pace := newPace()
	trial := source.Trial{AsRecorded: true, Checks: checks, Sinks: []recorder.Sink{source.EachRow(pace.watch)}}
	v, err := a.judge(ctx, src, trial, flags.viewArgs(names)...)
	switch {
	case err != nil:
		return v, err
	case v.Rows == 0:
		return v, fmt.Errorf("nothing could be checked: %s has no rows", src.Name)
	case !v.failed() && len(v.Rules.With(props.Passed)) == 0:
		var reasons strings.Builder
		v.Rules.Print(&reasons)
		return v, fmt.Errorf("nothing could be checked in %s\n%s", src.Name, strings.TrimRight(reasons.String(), "\n"))
	case src.Kind != source.Recording:
		traits, err := a.traitsWith(src.Scenario.Tuning)
		v.Warning = pace.doubt(traits.MaxSpeed)
		return v, err
	}
	return v, nil
}
