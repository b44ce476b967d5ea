package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/job"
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

The pawn's shape and limits are the game's, under the scenario's [tuning]: give --mover, or tune the reference game to
match yours. A recording brings its own scenario, and is checked as it was recorded.

--tolerance is how far a logged position may be from the true one, by default the scenario's tolerance.pos. Every
rule's tolerance of distance grows by it.`,
		Example: a.examples("check rows.jsonl --scenario level.toml", "check server.csv a.csv --scenario level.toml --engine unreal --tolerance 0.1"),
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			src, err := a.openRows(cmd.Context(), names, &flags.logs, job.OpenOptions{Scenario: flags.scenario})
			if err != nil {
				return err
			}
			defer src.Close()
			v, err := a.judge(cmd.Context(), src, job.JudgeOptions{Only: flags.rules, Tolerance: flags.tolerance}, flags.viewArgs(names)...)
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
