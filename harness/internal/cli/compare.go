package cli

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/compare"
	"github.com/retick/retick/harness/internal/report"
	"github.com/retick/retick/harness/job"
)

type compareResult struct {
	outcome
	reported
	// Of is "bodies" or "proxies".
	Of       string        `json:"of"`
	Variants []job.Variant `json:"variants"`
	remarks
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

It checks no rule. --sweep takes any key that --set does, and tries it under the scenario's own strategies or those of
--sync. Each figure is taken over all copies on all clients, from what a player is shown. A dash, or null in JSON, is a
measure that this match can't give, such as the time to converge when nothing comes to rest.

The JSON has "of" ("bodies" or "proxies") and a list "variants", each with its "name", the "set" that makes it, and
these keys. Its times are in seconds.

  KEY                              MEANING
  position_rms, position_worst     the distance from the server's copy at the same instant
  heading_rms, heading_worst       the angle between the two orientations
  position_jitter, heading_jitter  the RMS second difference of that error, per tick, so compare it only at equal
                                   frame rates
  lag                              the delay of the server's path, from -0.25 to 1 s, that fits the copies best
  hard_snaps                       ticks in which a strategy hard-snapped, or a proxy jumped over 50 cm unsmoothed
  converged, converge              for what ends at rest: whether each copy ends within the wire's precision, and the
                                   longest that one took from the server's last movement
  input_delay                      from a driver's first change of forward or right until its own client shows the
                                   body 1 cm or 1° from where it is without that input; for a proxy, from its
                                   owner's change
  penetration                      the deepest that a copy was in the level
  bytes_down, bytes_up             the payload of all the game's packets, the pawns' too, per client and second
  corrections                      those that clients applied to their own pawns`,
		Example: a.examples("compare car.toml", "compare car.toml --sync unreal --sweep tuning.angle_lerp=0.1,0.2,0.4",
			"compare duel.toml --sweep server.snapshot_hz=10,20,60"),
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.compare(cmd, args[0], &flags) },
	}
	cmd.Flags().StringSliceVar(&flags.strategies, "sync", nil, "try only these strategies, as `NAME,...`")
	cmd.Flags().StringArrayVar(&flags.sweeps, "sweep", nil, "try each value of one key, as `KEY=VALUE,...`")
	flags.addFlags(cmd)
	addReportFlag(cmd, &flags.report, "the table, and a page with the variants overlaid")
	return cmd
}

func (a *app) compare(cmd *cobra.Command, path string, flags *compareFlags) error {
	if err := flags.check(cmd); err != nil {
		return err
	}
	if len(flags.sweeps) > 1 {
		return errors.New("give --sweep once; --set fixes the other keys")
	}
	src, err := a.opener().OpenScenario(path)
	if err != nil {
		return err
	}
	folder, err := report.NewFolder(flags.report)
	if err != nil {
		return err
	}
	bar := a.progress("comparing", -1)
	c, err := compare.Source(cmd.Context(), src, job.CompareOptions{
		Strategies: flags.strategies, Sweep: append(flags.sweeps, "")[0], From: flags.From, To: flags.To, Progress: func() { _ = bar.Add(1) },
	})
	if _ = bar.Finish(); err != nil {
		return err
	}
	r := compareResult{Of: c.Of, Variants: c.Variants, remarks: remarks(c.Remarks)}
	if folder != nil {
		r.Report, err = a.reportComparison(cmd.Context(), folder, path, flags.window, c.Variants)
	}
	return cmp.Or(err, a.show(r, func(w io.Writer) {
		compare.WriteTable(w, c.Variants)
		r.printRemarks(w)
		r.printReport(w)
	}))
}
