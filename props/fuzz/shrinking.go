package fuzz

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/retick/retick/internal/grouping"
	"github.com/retick/retick/props/internal/explore"
	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/sim"
)

// shrinkAll gives each draft its scenario.
func (c *campaign) shrinkAll(ctx context.Context, drafts []*draft) {
	var workers sync.WaitGroup
	var mu sync.Mutex
	progress, slots := Progress{Shrinking: true, Found: len(drafts)}, make(chan struct{}, c.Workers)
	c.report(progress)
	deadline := time.Now().Add(c.ShrinkFor)
	for i, d := range drafts {
		slots <- struct{}{}
		workers.Go(func() {
			defer func() { <-slots }()
			ctx, stop := c.shareOfTime(ctx, deadline, len(drafts)-i)
			defer stop()
			c.shrinkDraft(ctx, d)
			d.CutShort = !c.NoShrink && ctx.Err() != nil
			mu.Lock()
			defer mu.Unlock()
			progress.Shrunk++
			c.report(progress)
		})
	}
	workers.Wait()
}

// shareOfTime gives a group its part of the time left for shrinking, so that the first can't use it all up.
func (c *campaign) shareOfTime(ctx context.Context, deadline time.Time, waiting int) (context.Context, context.CancelFunc) {
	if c.ShrinkFor <= 0 {
		return context.WithCancel(ctx)
	}
	turns := (waiting + c.Workers - 1) / c.Workers
	return context.WithTimeout(ctx, time.Until(deadline)/time.Duration(turns))
}

// shrinkDraft shrinks the first case that shows its finding again. A later one might end smaller, but then the result
// would depend on which cases share a shard.
func (c *campaign) shrinkDraft(ctx context.Context, d *draft) {
	i := slices.IndexFunc(d.examples, func(e example) bool { return c.showsAgain(ctx, e) })
	if d.Unrepeatable = i < 0; d.Unrepeatable {
		return
	}
	e := d.examples[i]
	if d.adopt(e); c.NoShrink || e.finding.Rule == explore.TrapRule { // a trap's case is short already, and shows the way in
		return
	}
	r, err := c.shrink(ctx, e)
	if err != nil { // the case as it was generated still shows the finding
		return
	}
	// Without AllRules, each family is promised a group of its own.
	if d.adopt(example{e.number, r.Scenario, r.Finding}); r.Complete && c.AllRules {
		d.Shows, d.Bare = c.fingerprint(ctx, &d.Group)
	}
}

// fingerprint returns what tells a shrunk case's fault from others.
func (c *campaign) fingerprint(ctx context.Context, g *Group) (shows []sim.Finding, bare string) {
	if grouping.HasPlace(g.Finding) || g.Finding.Family() == hangFamily || g.Finding.Rule == RuleDiff {
		return nil, ""
	}
	if report, err := c.judge(ctx, g.Scenario); err == nil {
		shows = slices.DeleteFunc(report.Findings, func(f sim.Finding) bool { return f.Entity != g.Finding.Entity })
	}
	anywhere := g.Finding
	anywhere.Circumstance = ""
	if r, err := c.shrink(ctx, example{g.Case, g.Scenario, anywhere}); err == nil && r.Complete {
		if r.Finding.Role == sim.Autonomous { // a client predicts with the server's code
			r.Finding.Role = sim.Authority
		}
		bare = r.Finding.Signature()
	}
	return shows, bare
}

func (c *campaign) shrink(ctx context.Context, e example) (*shrink.Result, error) {
	options := shrink.Options{Rules: c.Rules, AllRules: c.AllRules, Profile: c.Profile, Known: c.known.anywhere}
	if e.finding.Rule == RuleDiff {
		return c.pair().shrink(ctx, e, options)
	}
	return shrink.Finding(ctx, c.game, e.scenario, e.finding, options)
}

// showsAgain runs a case a second time. A hang is taken on trust, since it has already lasted the whole tick limit.
func (c *campaign) showsAgain(ctx context.Context, e example) bool {
	if e.finding.Family() == hangFamily {
		return true
	}
	report, err := c.judge(ctx, e.scenario)
	same := func(f sim.Finding) bool { return f.Family() == e.finding.Family() }
	return ctx.Err() != nil || err == nil && slices.ContainsFunc(report.Findings, same)
}
