package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/otherbuild"
	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/report"
	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/fuzz"
)

type fuzzFlags struct {
	fuzz.Options
	// level is the scenario to audit, if any.
	level, out, report, pool, result string
	exitZero                         bool
	known, tolerances                []string
	shard                            shard
	against                          againstFlags
	// other is the build that against names, once it is found.
	other *otherbuild.Program
	// notes are about the pool.
	notes []string
	label sharded
}

func fuzzCommand(a *app) *cobra.Command {
	var f fuzzFlags
	cmd := &cobra.Command{
		Use:   "fuzz [SCENARIO]",
		Short: "Search for matches that break an invariant, or that differ from another build",
		Long: `Generate levels, input, frame times, links and events, run them on all cores, and apply every invariant.
Findings are grouped, the worst first; one of each group is shrunk and saved as a scenario that run reproduces.

With --against or --against-mover, play each case on another build too. Then the findings are the differences,
and a table says how many cases differ, where, by how much, and which findings of the rules came or went.

Given a scenario, explore its level from its players' places instead, and also report holes, traps and how much
of the floor was visited.

A seed, a pool and a number of cases give the same result on any number of cores. Ctrl-C keeps what was found.
On machines that may be taken away, --result keeps it even through a kill, and merge joins those files.

Only a new finding gives exit status 1. A --rule that never has anything to judge gives 2. In JSON, "groups" has each
finding's signature, count, file and size, and "audit" the floor that was visited and every place that failed.`,
		Example: a.examples("fuzz", "fuzz --for 20m --known corpus --out findings", "fuzz --against origin/main --cases 2000",
			"fuzz --seed 7 --cases 5000 --rule no-tunnelling",
			"fuzz dungeon.toml --for 2m --set tuning.max_speed=3000", "fuzz --seed 7 --cases 100000 --shard 1/4 --result 1.json --exit-zero"),
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			f.level = slices.Concat(args, []string{""})[0]
			return a.fuzz(cmd.Context(), &f)
		},
	}
	flags := cmd.Flags()
	f.For = 30 * time.Second
	flags.Var((*seconds)(&f.For), "for", "search for this `TIME`, such as 90 or 20m; with --cases there is no limit unless one is given")
	flags.Var((*seconds)(&f.ShrinkFor), "shrink-for", "then shrink for at most this `TIME` (default as long as --for and at least 10s; no limit with --cases alone)")
	flags.IntVar(&f.Cases, "cases", 0, "stop after `N` cases, counted over all shards")
	flags.Uint64Var(&f.Seed, "seed", 0, "pick the cases by `N` (default a fresh seed, which is printed)")
	flags.StringSliceVar(&f.Only, "rule", nil, "apply only the rule `NAME`; repeatable")
	flags.StringArrayVar(&f.known, "known", nil, "count and search past what the cases in `DIR` show; repeatable")
	flags.StringVar(&f.out, "out", "findings", "save the scenarios of new findings in `DIR`")
	flags.BoolVar(&f.StopAtFirst, "first", false, "stop at the first case with a new finding")
	flags.IntVar(&f.Workers, "workers", 0, "run `N` cases at once (default one for each core)")
	flags.Var(&f.shard, "shard", "run only the I-th of N parts of the cases; needs --seed")
	flags.StringVar(&f.result, "result", "", "keep the result so far in `FILE`, as JSON for merge, also if the process is killed")
	flags.BoolVar(&f.exitZero, "exit-zero", false, "exit with 0 even if there are findings, so that only a search that failed or was stopped is retried")
	flags.BoolVar(&f.Steer, "steer", false, "keep the cases that reach something new, and vary those")
	flags.StringVar(&f.pool, "pool", "", "steer, starting from the cases in `DIR` and adding the new ones to it")
	f.against.addFlags(cmd)
	flags.StringArrayVar(&f.tolerances, "tolerance", nil, "let the builds differ by `N` in every number, or in a field by FIELD=N; repeatable")
	a.addSummaryFlag(cmd)
	addReportFlag(cmd, &f.report, "a triage page, a viewer's page for each new finding, and one for a level's audit")
	return cmd
}

func (f *fuzzFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	switch {
	case f.For <= 0:
		return errors.New("--for must be above zero, such as 30s or 20m")
	case given("shrink-for") && f.ShrinkFor <= 0:
		return errors.New("--shrink-for must be above zero, such as 30s or 5m")
	case given("cases") && f.Cases <= 0:
		return errors.New("--cases must be above zero")
	case f.pool != "" && f.level != "":
		return errors.New("an audit steers by its level's floor, and takes no --pool")
	case f.shard.Count > 1 && !given("seed"):
		return errors.New("--shard needs --seed, so that all shards divide the same cases")
	case len(f.tolerances) > 0 && len(f.against.args()) == 0:
		return errors.New("--tolerance is for comparing builds: give --against, or adjust a rule with --set rules.RULE.tolerance=N")
	}
	if info, err := os.Stat(f.out); f.out == "" || err == nil && !info.IsDir() {
		return fmt.Errorf("--out %q is not a folder", f.out)
	}
	if given("cases") && !given("for") {
		f.For = 0
	}
	if !given("shrink-for") && f.For > 0 {
		f.ShrinkFor = max(f.For, 10*time.Second)
	}
	if !given("seed") {
		f.Seed = rand.Uint64N(1e9)
	}
	f.Shard, f.Shards = max(0, f.shard.Index-1), f.shard.Count
	asked, err := withTolerances(job.DiffOptions{}, f.tolerances)
	if err == nil {
		f.Tolerances, err = diff.Tolerances(nil, asked)
	}
	return cmp.Or(err, checkWorkers(f.Workers), output.Result.Check("--result", f.result))
}

func checkWorkers(n int) error {
	const most = 1024
	if n < 0 || n > most {
		return fmt.Errorf("--workers must be from 1 to %d", most)
	}
	return nil
}

func (a *app) fuzz(ctx context.Context, f *fuzzFlags) (err error) {
	if err := search.Prepare(&f.Options, a.opener(), f.level, cmp.Or(f.level, ".")); err != nil {
		return err
	}
	if f.other, err = a.otherBuild(ctx, &f.against); err != nil {
		return err
	}
	if f.other != nil {
		defer f.other.Close()
		player, err := otherbuild.NewPlayer(ctx, f.other, a.Game)
		if err != nil {
			return err
		}
		defer player.Close()
		f.Against = player
	}
	if f.Known, err = search.Known(ctx, &f.Options, a.opener(), f.known, f.out); err != nil {
		return err
	}
	if f.pool != "" {
		f.Steer = true
		if f.Pool, f.notes, err = fuzz.LoadPool(f.pool, a.Game); err != nil {
			return err
		}
	}
	f.label = a.sharded("fuzz", f.shard, f.work()...)
	return a.runCampaign(ctx, f)
}

func (a *app) runCampaign(ctx context.Context, f *fuzzFlags) error {
	folder, err := report.NewFolder(f.report)
	if err != nil {
		return err
	}
	keep, err := a.keepAsItGoes(f)
	if err != nil {
		return err
	}
	if !a.json { // first of all, in case the game takes the whole process down
		fmt.Fprintf(a.Stdout, "seed %d\n", f.Seed)
	}
	finish := a.followFuzz(&f.Options)
	found, runErr := fuzz.Run(ctx, a.Game, f.Options)
	finish()
	if found == nil {
		return runErr
	}
	search.ExplainDifferences(ctx, a.opener(), f.other, found, f.forMerge())
	r, saveErr := a.fuzzResult(f, found, true)
	r.Error = messageOf(cmp.Or(runErr, saveErr, search.WhyNoPass(&f.Options, found)))
	// What was found before Ctrl-C is kept, so it is reported too.
	a.reportFuzz(context.WithoutCancel(ctx), folder, f, r.Result, found.Audit)
	r.Error = cmp.Or(r.Error, messageOf(keep(r.Result)))
	return f.status(r, a.publish(f.job(r.Result), r, r.Print))
}

// status applies --exit-zero, under which a search that was stopped fails whatever it had found.
func (f *fuzzFlags) status(r fuzzResult, err error) error {
	switch {
	case !f.exitZero || !errors.Is(err, errFindings):
		return err
	case r.Interrupted:
		return errors.New("interrupted")
	}
	return nil
}

// keepAsItGoes has the campaign add to its pool and write its result at each checkpoint. It returns the function that
// writes the last result.
func (a *app) keepAsItGoes(f *fuzzFlags) (keep func(*search.Result) error, _ error) {
	if keep = func(*search.Result) error { return nil }; f.result == "" && f.pool == "" {
		return keep, nil
	}
	if f.result != "" {
		keeper, err := search.NewKeeper(f.result, f.label)
		if err != nil {
			return nil, fmt.Errorf("--result: %w", err)
		}
		keep = keeper.Keep
	}
	pooled := 0
	f.Checkpoint = func(found *fuzz.Result) (err error) {
		if f.pool != "" {
			err, pooled = fuzz.SavePool(f.pool, a.Game, found.Kept[pooled:]), len(found.Kept)
		}
		if f.result == "" {
			return err
		}
		r, _ := a.fuzzResult(f, found, false) // a scenario that can't be written is reported at the end
		return cmp.Or(keep(r.Result), err)
	}
	return keep, nil
}

// followFuzz draws the progress line until the function that it returns is called.
func (a *app) followFuzz(options *fuzz.Options) (finish func()) {
	const steps = 1000
	bar, started := a.progress("fuzzing", steps+1), time.Now()
	var drawn time.Time
	options.Progress = func(p fuzz.Progress) {
		if !p.Shrinking && time.Since(drawn) < 100*time.Millisecond {
			return
		}
		drawn = time.Now()
		done, line := 0.0, fmt.Sprintf("%s, %s", count(p.Cases, "case"), count(p.Found, "new finding"))
		if options.For > 0 {
			done = float64(time.Since(started)) / float64(options.For)
		}
		if options.Cases > 0 {
			done = max(done, float64(p.Cases*max(1, options.Shards))/float64(options.Cases))
		}
		if options.Audit != nil {
			line += fmt.Sprintf(", %.0f%% of the floor", 100*p.Visited)
		}
		if p.Shrinking {
			done, line = 1, fmt.Sprintf("%s; shrunk %d", line, p.Shrunk)
		}
		bar.Describe(line)
		_ = bar.Set(int(min(done, 1) * steps)) // a bar that can't be drawn is no reason to stop
	}
	return func() { _ = bar.Finish() }
}
