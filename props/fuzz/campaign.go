package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"pgregory.net/rapid"

	"github.com/retick/retick/internal/adjust"
	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/props"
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

type judge func(context.Context, *sim.Scenario, ...recorder.Sink) (*props.Report, error)

// outcome is a case that has run.
type outcome struct {
	scenario *sim.Scenario
	report   *props.Report
	err      error
	// learn, if set, tells the source what the case showed.
	learn func()
}

// generated is the source of a campaign that makes its own levels.
type generated struct {
	scenarios *rapid.Generator[*sim.Scenario]
	adjust    map[string]sim.RuleOptions
}

func (g generated) next(seed chance.Source) job {
	return func(ctx context.Context, judge judge) outcome {
		sc := adjust.Rules(g.scenarios.Example(int(seed)), g.adjust)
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
	result Result
	// firsts has the first finding of each group, and examples its first few cases.
	firsts   []sim.Finding
	examples [][]example
	// An audit's holes or traps are the same within reach of each other. A known one covers a little more, since
	// shrinking has moved it.
	reach, knownReach float64
}

func newCampaign(game *sim.Game, options Options) (*campaign, error) {
	c := &campaign{Options: options, game: game, result: Result{Known: map[string]int{}}}
	scenarios, err := Scenarios(game, options.Tuning)
	if err != nil {
		return nil, err
	}
	c.source = generated{scenarios, options.Adjust}
	// A rule that doesn't exist is the caller's mistake, not the first case's.
	sample := adjust.Rules(cmp.Or(options.Audit, &sim.Scenario{Level: &sim.Level{}, Tuning: options.Tuning}), options.Adjust)
	if _, err = props.NewChecker(game, sample, c.checks()); err == nil && options.Audit != nil {
		options.Audit = sample
		err = c.explore(options)
	}
	return c, err
}

func (c *campaign) explore(options Options) error {
	e, err := newExplorer(c.game, options)
	if err == nil {
		c.source, c.reach, c.knownReach = e, explore.Reach(e.traits), explore.Reach(e.traits)+explore.Width(e.traits)
	}
	return err
}

func (c *campaign) checks() props.Options {
	return props.Options{Rules: c.Rules, Only: c.Only, AllRules: c.AllRules}
}

// running is a case on its way through a worker.
type running struct {
	number int
	job    job
	done   chan outcome
}

// search runs cases side by side, but takes their outcomes in order. So whenever it stops, the result is that of the
// first so many cases.
func (c *campaign) search(ctx context.Context) error {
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
	for number := c.Shard; !c.foundEnough(); {
		for ; len(pending) < c.source.lag() && (c.Cases == 0 || number < c.Cases); number += c.Shards {
			r := running{number, c.source.next(chance.Source(c.Seed).With(uint64(number))), make(chan outcome, 1)}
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
		pending = pending[1:]
	}
	return nil
}

func (c *campaign) foundEnough() bool {
	return slices.ContainsFunc(c.result.Groups, func(g Group) bool { return c.StopAtFirst || g.Finding.Signature() == hangSignature })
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

func (c *campaign) judge(ctx context.Context, sc *sim.Scenario, also ...recorder.Sink) (*props.Report, error) {
	checks := c.checks()
	// An audit searches for traps only where it suspects one, even when that rule was asked for by name.
	if _, inquiry := sc.Rules[explore.TrapRule]; c.Audit != nil && !inquiry {
		if i := slices.Index(checks.Only, explore.TrapRule); i >= 0 {
			checks.Only = slices.Concat(checks.Only[:i], checks.Only[i+1:], []string{"finite"})
		}
	}
	return props.Run(ctx, c.game, sc, checks, also...)
}

func (c *campaign) take(number int, o outcome) {
	r := &c.result
	r.Cases++
	r.Rows += o.report.Rows
	r.Outcomes = addOutcomes(r.Outcomes, o.report.Outcomes)
	if o.learn != nil {
		o.learn()
	}
	var seen []string
	for _, f := range o.report.Findings {
		switch signature := f.Signature(); {
		case slices.Contains(seen, signature):
		case c.isKnown(f):
			r.Known[signature]++
		case c.Ignore != nil && c.Ignore(o.scenario, f):
			continue
		default:
			c.group(example{number, o.scenario, f})
		}
		seen = append(seen, f.Signature())
	}
	c.report(Progress{})
}

func (c *campaign) report(p Progress) {
	if c.Progress != nil {
		p.Cases, p.Found, p.Visited = c.result.Cases, len(c.result.Groups), c.source.visited()
		c.Progress(p)
	}
}

// strength orders statuses by how much they say: a rule that failed once has failed.
var strength = []props.Status{props.Off, props.Waived, props.NotChecked, props.Passed, props.Failed}

func addOutcomes(sum, one []props.Outcome) []props.Outcome {
	if sum == nil {
		return one
	}
	for i, o := range one {
		o.Judged += sum[i].Judged
		if slices.Index(strength, o.Status) <= slices.Index(strength, sum[i].Status) {
			o.Status, o.Reason = sum[i].Status, sum[i].Reason
		}
		sum[i] = o
	}
	return sum
}
