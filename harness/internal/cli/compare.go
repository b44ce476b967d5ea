package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/compare"
	"github.com/retick/retick/harness/internal/view"
)

type compareResult struct {
	outcome
	reported
	// Of is "bodies" or "proxies".
	Of       string            `json:"of"`
	Variants []comparedVariant `json:"variants"`
}

type comparedVariant struct {
	Name string   `json:"name"`
	Set  []string `json:"set"`
	compare.Measures
}

type compareFlags struct {
	window
	strategies, sweeps []string
	report             string
}

func compareCommand(a *app) *cobra.Command {
	var flags compareFlags
	cmd := &cobra.Command{
		Use:   "compare SCENARIO",
		Short: "Measure sync strategies, or the values of a setting, side by side",
		Long: `Play the same match under each sync strategy, or with each value of one setting, and
measure how well the clients' copies of the bodies follow the server's. With no body
in the scenario, measure the proxies of the pawns.

A dash is a measure that this match can't give, such as the time to converge when
nothing comes to rest.`,
		Example: a.examples("compare car.toml", "compare car.toml --sync unreal --sweep tuning.angle_lerp=0.1,0.2,0.4",
			"compare duel.toml --sweep server.snapshot_hz=10,20,60"),
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.compare(cmd, args[0], &flags) },
	}
	cmd.Flags().StringSliceVar(&flags.strategies, "sync", nil, "try only these strategies, as `NAME,...`")
	cmd.Flags().StringArrayVar(&flags.sweeps, "sweep", nil, "try each value of one key, as `KEY=VALUE,...`")
	flags.addFlags(cmd)
	addReportFlag(cmd, &flags.report, "a page with the variants overlaid")
	return cmd
}

func (a *app) compare(cmd *cobra.Command, path string, flags *compareFlags) error {
	if err := flags.check(cmd); err != nil {
		return err
	}
	if len(flags.sweeps) > 1 {
		return errors.New("give --sweep once; --set fixes the other keys")
	}
	sc, err := a.loadScenario(path)
	if err != nil {
		return err
	}
	if flags.From >= sc.Duration {
		return fmt.Errorf("--from %v leaves nothing: %s ends at %v s", (*seconds)(&flags.From), path, (*seconds)(&sc.Duration))
	}
	variants, err := compare.Variants(a.Game, sc, flags.strategies, append(flags.sweeps, "")[0])
	if err != nil {
		return err
	}
	report, err := view.NewReport(flags.report)
	if err != nil {
		return err
	}
	bar := a.progress("comparing", int64(len(variants)))
	results, err := compare.Run(cmd.Context(), a.Game, variants,
		compare.Options{From: flags.From, To: flags.To, Done: func() { _ = bar.Add(1) }})
	_ = bar.Finish()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	res := compareResult{Of: "bodies"}
	if len(sc.Bodies) == 0 {
		res.Of = "proxies"
	}
	for _, r := range results {
		res.Variants = append(res.Variants, comparedVariant{r.Name, append([]string{}, r.Sets...), r.Measures})
	}
	if report != nil {
		res.Report, err = a.reportComparison(cmd.Context(), report, path, flags.window, results)
	}
	return cmp.Or(err, a.show(res, func(w io.Writer) {
		compare.WriteTable(w, results)
		if len(flags.sweeps) > 0 && len(results) > 1 && !slices.ContainsFunc(results, func(r compare.Result) bool {
			return !reflect.DeepEqual(r.Measures, results[0].Measures)
		}) {
			fmt.Fprintln(w, "The sweep changes no measure. If the setting is for another strategy, name that with --sync.")
		}
		res.printReport(w)
	}))
}
