package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/harness/internal/view"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

type fuzzFlags struct {
	fuzz.Options
	out    string
	report string
	known  []string
	shard  shard
}

func fuzzCommand(a *app) *cobra.Command {
	var f fuzzFlags
	cmd := &cobra.Command{
		Use:   "fuzz [SCENARIO]",
		Short: "Search for matches that break an invariant",
		Long: `Generate levels, input, frame times, links and events, run them on all cores, and apply every invariant.
Findings are grouped by signature; one of each is shrunk and saved as a scenario that run reproduces.

Given a scenario, explore its level from its players' places instead, and also report holes, traps and how much
of the floor was visited.

A seed and a number of cases give the same result on any number of cores. Ctrl-C keeps what was found.`,
		Example: a.examples("fuzz", "fuzz --for 20m --known corpus --out findings", "fuzz --seed 7 --cases 5000 --rule no-tunnelling",
			"fuzz dungeon.toml --for 2m --set tuning.max_speed=3000", "fuzz --seed 7 --cases 100000 --shard 1/4 --json > 1.json"),
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			return a.fuzz(cmd.Context(), &f, slices.Concat(args, []string{""})[0])
		},
	}
	flags := cmd.Flags()
	f.For = 30 * time.Second
	flags.Var((*seconds)(&f.For), "for", "search for this `TIME`, such as 90 or 20m; with --cases there is no limit unless one is given")
	flags.IntVar(&f.Cases, "cases", 0, "stop after `N` cases, counted over all shards")
	flags.Uint64Var(&f.Seed, "seed", 0, "pick the cases by `N` (default a fresh seed, which is printed)")
	flags.StringSliceVar(&f.Only, "rule", nil, "apply only the rule `NAME`; repeatable")
	flags.StringArrayVar(&f.known, "known", nil, "count and search past what the cases in `DIR` show; repeatable")
	flags.StringVar(&f.out, "out", "findings", "save the scenarios of new findings in `DIR`")
	flags.BoolVar(&f.StopAtFirst, "first", false, "stop at the first case with a new finding")
	flags.IntVar(&f.Workers, "workers", 0, "run `N` cases at once (default one for each core)")
	flags.Var(&f.shard, "shard", "run only the I-th of N parts of the cases; needs --seed")
	addReportFlag(cmd, &f.report, "a page for each new finding, and one for a level's audit")
	return cmd
}

func (f *fuzzFlags) check(cmd *cobra.Command) error {
	const mostWorkers = 1024
	given := cmd.Flags().Changed
	switch {
	case f.For <= 0:
		return errors.New("--for must be above zero, such as 30s or 20m")
	case given("cases") && f.Cases <= 0:
		return errors.New("--cases must be above zero")
	case f.Workers < 0 || f.Workers > mostWorkers:
		return fmt.Errorf("--workers must be from 1 to %d", mostWorkers)
	case f.shard.Count > 1 && !given("seed"):
		return errors.New("--shard needs --seed, so that all shards divide the same cases")
	}
	if info, err := os.Stat(f.out); f.out == "" || err == nil && !info.IsDir() {
		return fmt.Errorf("--out %q is not a folder", f.out)
	}
	if given("cases") && !given("for") {
		f.For = 0
	}
	if !given("seed") {
		f.Seed = rand.Uint64N(1e9)
	}
	f.Shard, f.Shards = max(0, f.shard.Index-1), f.shard.Count
	return nil
}

func (a *app) fuzz(ctx context.Context, f *fuzzFlags, path string) (err error) {
	f.Rules, f.AllRules = a.Rules, true
	if f.Audit, err = a.loadScenario(path); err != nil {
		return err
	}
	if path == "" {
		if f.Tuning, f.Adjust, err = a.overridesAlone(); err != nil {
			return err
		}
	} else if i := slices.IndexFunc(a.sets, unusedByAudit.MatchString); i >= 0 {
		return fmt.Errorf("--set %s: an audit makes up its own scripts, links and lengths, and has no bodies", a.sets[i])
	}
	if f.Known, err = a.knownFindings(ctx, f); err != nil {
		return err
	}
	report, err := view.NewReport(f.report)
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
	r := a.fuzzResult(f, path, found)
	if err := cmp.Or(runErr, a.saveGroups(&r, found.Groups, f.out), r.fault(f.Only)); err != nil {
		r.Error = err.Error()
	}
	if report != nil {
		// What was found before Ctrl-C is kept, so it is reported too.
		r.Report, err = a.reportFuzz(context.WithoutCancel(ctx), report, &r, path, f.Audit, found)
		r.Error = cmp.Or(r.Error, messageOf(err))
	}
	return failure(r.Error, a.show(r, r.print))
}

var unusedByAudit = regexp.MustCompile(`^(seconds *=|body\.|player\.[^=]+\.(link|script|input)\b)`)

// overridesAlone returns the overrides, which can only be of settings and rules when all else is generated.
func (a *app) overridesAlone() (sim.Settings, map[string]sim.RuleOptions, error) {
	for _, set := range a.sets {
		if !strings.HasPrefix(set, "tuning.") && !strings.HasPrefix(set, "rules.") {
			return nil, nil, fmt.Errorf("--set %s: without a scenario only tuning.NAME and rules.RULE.KEY can be set, since the rest is generated", set)
		}
	}
	sc, err := scenario.Override(&sim.Scenario{Duration: time.Second, Level: &sim.Level{}}, a.Game, a.sets...)
	if err != nil {
		return nil, nil, err
	}
	return sc.Tuning, sc.Rules, nil
}

// knownFindings runs the known cases as they are written. One that has been fixed hides nothing any more.
func (a *app) knownFindings(ctx context.Context, f *fuzzFlags) (known []sim.Finding, _ error) {
	opener := a.opener().With(nil)
	for _, dir := range f.known {
		corpus, err := suite.Find(dir)
		if err != nil {
			// A nightly run's folder is empty at first, and missing too if it is also where findings go.
			info, statErr := os.Stat(dir)
			if statErr == nil && info.IsDir() && errors.Is(err, suite.ErrNoCases) ||
				errors.Is(statErr, fs.ErrNotExist) && filepath.Clean(dir) == filepath.Clean(f.out) {
				continue
			}
			return nil, fmt.Errorf("--known: %w", err)
		}
		for _, k := range corpus.Cases {
			shown, err := a.findingsOf(ctx, opener, k.Path)
			if err != nil {
				return nil, fmt.Errorf("--known: %w", err)
			}
			known = append(known, shown...)
		}
	}
	return known, nil
}

func (a *app) findingsOf(ctx context.Context, opener *source.Opener, path string) ([]sim.Finding, error) {
	src, err := opener.Open(ctx, path, job.OpenOptions{Replay: job.AsTested})
	if err != nil {
		return nil, err
	}
	defer src.Close()
	found, err := src.Findings(ctx, "", "", "")
	if errors.Is(err, job.ErrNothingChecked) {
		err = nil // a case that is only the level of some logs
	}
	return found, err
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

// saveGroups saves each group's scenario. A finding that can't be saved is still reported.
func (a *app) saveGroups(r *fuzzResult, groups []fuzz.Group, dir string) (failed error) {
	for _, g := range groups {
		path, err := g.Save(dir, a.Game)
		f, name, command := g.Finding, filepath.ToSlash(path), a.seeSaved(filepath.ToSlash(path))
		if err != nil {
			failed, name, command = cmp.Or(failed, err), fmt.Sprintf("case %d", g.Case), r.Again
		}
		if g.Unrepeatable {
			f.Cause = "it did not show again when the case was run a second time: the game depends on something outside the match"
		}
		r.Findings = append(r.Findings, finding.Of(name, command, f)...)
		r.Groups = append(r.Groups, fuzzGroup{f.Signature(), g.Count, g.Case, name, g.Unrepeatable, sizeOf(g.Scenario)})
	}
	return failed
}
