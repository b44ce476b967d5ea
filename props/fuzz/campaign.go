package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"pgregory.net/rapid"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz/internal/reach"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/props/internal/explore"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// source makes a campaign's cases. Its methods are called by one goroutine, in the order of the cases.
type source interface {
	// next prepares a case. It may depend on all cases up to lag before it, and on no later one.
	next(seed chance.Source) job
	lag() int
	// finish adds what the source itself has learnt to the result.
	finish(*Result)
	visited() float64
}

// job runs one case, on any goroutine.
type job func(context.Context, judge) outcome

type judge func(context.Context, *sim.Scenario, ...recorder.Sink) (verdict, error)

// verdict is what came of playing one scenario.
type verdict struct {
	*props.Report
	// meter is nil if nothing was played.
	meter *reach.Meter
	// change is set if it was compared with another build.
	change *change
}

// outcome is a case that has run.
type outcome struct {
	scenario *sim.Scenario
	report   verdict
	err      error
	// learn, if set, tells the source what the case showed.
	learn func()
}

// generated is the source of a campaign that makes its own levels.
type generated struct {
	scenarios *rapid.Generator[*sim.Scenario]
	adjust    func(*sim.Scenario) *sim.Scenario
}

func (g generated) next(seed chance.Source) job {
	return func(ctx context.Context, judge judge) outcome {
		sc := g.adjust(g.scenarios.Example(int(seed)))
		report, err := judge(ctx, sc)
		return outcome{scenario: sc, report: report, err: err}
	}
}

// No case depends on another, so the lag only bounds what waits behind a slow one.
func (generated) lag() int         { return 1024 }
func (generated) finish(*Result)   {}
func (generated) visited() float64 { return 0 }

type campaign struct {
	Options
	game   *sim.Game
	source source
	// firstJobs play the pool.
	firstJobs  []job
	result     Result
	found      tally
	known      known
	reached    *reachCount
	comparison *comparisonSum
	// observe, if set, sees each case in order.
	observe func(outcome)
	// saved is when the last checkpoint was, and savedBuckets how many buckets it had.
	saved        time.Time
	savedBuckets int
}

func newCampaign(game *sim.Game, options Options) (*campaign, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	options.Shards, options.Workers = max(1, options.Shards), cmp.Or(max(0, options.Workers), runtime.GOMAXPROCS(0))
	c := &campaign{Options: options, game: game, result: Result{Known: map[string]int{}}, comparison: newComparisonSum()}
	if options.Against != nil {
		c.Only = without(options.Only, []string{RuleDiff})
	}
	scenarios, err := Scenarios(game, options.Tuning)
	if err != nil {
		return nil, err
	}
	c.source, c.found.byFamily = generated{scenarios, c.adjust}, !options.AllRules
	// A rule that doesn't exist is the caller's mistake, not the first case's.
	sample := c.adjust(cmp.Or(options.Audit, &sim.Scenario{Level: &sim.Level{}, Tuning: options.Tuning}))
	checker, err := props.NewChecker(game, sample, c.checks())
	if err != nil {
		return nil, err
	}
	if options.Steer || len(options.Pool) > 0 {
		s := newSteered(game, generated{scenarios, c.adjust}, options.Seed, c.quickJudge(checker))
		c.source, c.firstJobs = s, s.resumeAll(&options)
	}
	traits, err := edit.Traits(game, sample.Tuning)
	if err != nil {
		return nil, err
	}
	if options.Audit != nil {
		options.Audit = sample
		e, err := newExplorer(game, options)
		if err != nil {
			return nil, err
		}
		c.source, c.found.samePlace, traits = e, explore.Reach(e.traits), e.traits
	}
	c.known, c.reached = newKnown(&options, traits), newReachCount(game, traits)
	return c, nil
}

// adjust puts the campaign's options for rules into a case, so that a saved finding keeps them.
func (c *campaign) adjust(sc *sim.Scenario) *sim.Scenario {
	adjusted := *sc
	if len(c.Adjust) > 0 {
		adjusted.Rules = maps.Collect(maps.All(sc.Rules))
		maps.Copy(adjusted.Rules, c.Adjust)
	}
	adjusted.Waivers = slices.Concat(sc.Waivers, c.Waivers)
	if c.AllRules && c.Audit == nil {
		dealTwin(&adjusted)
	}
	return &adjusted
}

func (c *campaign) checks() props.Options {
	return props.Options{Rules: c.Rules, Only: c.Only, AllRules: c.AllRules, Profile: c.Profile, Known: c.known.anywhere}
}

// running is a case on its way through a worker.
type running struct {
	number int
	job    job
	done   chan outcome
}

// search runs cases side by side, but takes their outcomes in order. So whenever it stops, the result is that of the
// first so many cases.
func (c *campaign) search(ctx context.Context) (err error) {
	if err := c.checkpoint(); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, c.checkpoint()) }()
	ctx, stop := context.WithCancel(ctx)
	if c.For > 0 {
		defer time.AfterFunc(c.For, stop).Stop()
	}
	work := make(chan running, c.source.lag())
	var workers sync.WaitGroup
	defer func() { stop(); close(work); workers.Wait() }()
	for range c.Workers {
		workers.Go(func() { c.work(ctx, work) })
	}

	var pending []running
	for index := -len(c.firstJobs); !c.foundEnough(); {
		for ; len(pending) < c.source.lag(); index++ {
			r, more := c.prepare(index)
			if !more {
				break
			}
			pending = append(pending, r)
			work <- r
		}
		if len(pending) == 0 {
			break
		}
		first := pending[0]
		switch o := <-first.done; {
		case o.err != nil && ctx.Err() != nil:
			return nil
		case o.err != nil:
			return fmt.Errorf("case %d of seed %d: %w", first.number, c.Seed, o.err)
		default:
			c.take(first.number, o)
		}
		if pending = pending[1:]; len(c.found.buckets) > c.savedBuckets || time.Since(c.saved) > checkpointEvery {
			if err := c.checkpoint(); err != nil {
				return err
			}
		}
	}
	return nil
}

const checkpointEvery = 10 * time.Second

func (c *campaign) checkpoint() error {
	if c.saved, c.savedBuckets = time.Now(), len(c.found.buckets); c.Checkpoint == nil {
		return nil
	}
	r := c.sumUp(c.found.drafts(c.Shards > 1))
	r.Interrupted = true
	return c.Checkpoint(r)
}

// sumUp returns the result so far, and leaves the campaign able to go on.
func (c *campaign) sumUp(drafts []*draft) *Result {
	r := c.result
	r.Outcomes, r.Reach = slices.Clone(r.Outcomes), c.reached.list()
	r.Groups, r.Parts = c.found.join(drafts, c.Seed)
	if c.Against != nil {
		r.Against = c.comparison.result()
	}
	c.source.finish(&r)
	return &r
}

// prepare returns this shard's case at an index, if it has so many. Those of the pool come before zero.
func (c *campaign) prepare(index int) (r running, more bool) {
	r.done = make(chan outcome, 1)
	if index < 0 {
		played := index + len(c.firstJobs)
		r.number, r.job = -1-played, c.firstJobs[played]
		return r, true
	}
	if r.number = c.Shard + index*c.Shards; c.Cases > 0 && r.number >= c.Cases {
		return r, false
	}
	r.job = c.source.next(chance.Source(c.Seed).With(uint64(r.number)))
	return r, true
}

func (c *campaign) foundEnough() bool {
	return slices.ContainsFunc(c.found.buckets, func(b *bucket) bool { return c.StopAtFirst || b.worst.Family() == hangFamily })
}

func (c *campaign) work(ctx context.Context, work <-chan running) {
	for r := range work {
		if err := ctx.Err(); err != nil {
			r.done <- outcome{err: err}
		} else {
			r.done <- r.job(ctx, c.judge)
		}
	}
}

func (c *campaign) judge(ctx context.Context, sc *sim.Scenario, also ...recorder.Sink) (verdict, error) {
	return c.judgeBy(ctx, c.checks(), sc, also...)
}

// quickJudge returns a judge without the rules that play a case again: restore, and the twins. It takes the names of the
// others from an unused checker. Rules that were asked for by name all stay.
func (c *campaign) quickJudge(sample *props.Checker) judge {
	report, err := sample.Finish(nil)
	if err != nil || len(c.Only) > 0 {
		return c.judge
	}
	var quick []string
	for _, o := range report.Outcomes {
		if o.Status != props.Off && o.Rule != "restore" && !strings.HasPrefix(o.Rule, "same-") {
			quick = append(quick, o.Rule)
		}
	}
	return func(ctx context.Context, sc *sim.Scenario, also ...recorder.Sink) (verdict, error) {
		checks := c.checks()
		checks.Only = quick
		return c.judgeBy(ctx, checks, sc, also...)
	}
}

func (c *campaign) judgeBy(ctx context.Context, checks props.Options, sc *sim.Scenario, also ...recorder.Sink) (v verdict, err error) {
	// An audit searches for traps only where it suspects one, even when that rule was asked for by name.
	if _, inquiry := sc.Rules[explore.TrapRule]; c.Audit != nil && !inquiry {
		if i := slices.Index(checks.Only, explore.TrapRule); i >= 0 {
			checks.Only = slices.Concat(checks.Only[:i], checks.Only[i+1:], []string{finiteRule})
		}
	}
	traits, err := edit.Traits(c.game, sc.Tuning)
	if err != nil {
		return v, err
	}
	v.meter = reach.NewMeter(sc, traits)
	if also = append(also, v.meter); c.Against != nil {
		v.Report, v.change, err = c.pair().judge(ctx, sc, checks, also...)
	} else {
		v.Report, err = props.Run(ctx, c.game, sc, checks, also...)
	}
	return v, err
}

func (c *campaign) pair() pair { return pair{c.game, c.Against, c.Tolerances} }

func (c *campaign) take(number int, o outcome) {
	r := &c.result
	if number >= 0 {
		r.Cases++
	} else {
		r.PoolCases++
	}
	r.add(o.report.Report)
	if o.report.meter != nil {
		c.reached.add(o.report.meter)
	}
	if o.report.change != nil {
		c.comparison.add(o.report.change)
	}
	if c.observe != nil {
		c.observe(o)
	}
	if o.learn != nil {
		o.learn()
	}
	counted := map[string]bool{}
	for i, f := range slices.Concat(o.report.Findings, o.report.Known) {
		switch signature, isKnown := c.known.covering(f); {
		case isKnown && !counted[signature]:
			counted[signature] = true
			r.Known[signature]++
		case isKnown || i >= len(o.report.Findings) || c.Ignore != nil && c.Ignore(o.scenario, f):
		default:
			c.found.add(example{number, o.scenario, f})
		}
	}
	c.report(Progress{Found: c.found.kinds()})
}

func (c *campaign) report(p Progress) {
	if c.Progress != nil {
		p.Cases, p.Visited = c.result.Cases, c.source.visited()
		c.Progress(p)
	}
}
