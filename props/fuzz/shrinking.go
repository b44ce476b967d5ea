package fuzz

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/retick/retick/props/internal/explore"
	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/sim"
)

// A group's cases are shrunk one after another until a result is this small.
const (
	smallShapes = 6
	smallTime   = 2 * time.Second
)

// shrinkAll gives each group its scenario, joins those that shrink to the same finding, and puts the worst first.
func (c *campaign) shrinkAll(ctx context.Context, drafts []*draft) (groups []Group) {
	var workers sync.WaitGroup
	var mu sync.Mutex
	progress, slots := Progress{Shrinking: true, Found: len(drafts)}, make(chan struct{}, c.Workers)
	c.report(progress)
	for _, d := range drafts {
		workers.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			c.shrinkGroup(ctx, &d.Group, d.buckets[0].examples)
			mu.Lock()
			defer mu.Unlock()
			progress.Shrunk++
			c.report(progress)
		})
	}
	workers.Wait()
	var joined []*draft
	for _, d := range drafts {
		if i := slices.IndexFunc(joined, func(j *draft) bool { return sameWhenShrunk(&j.Group, &d.Group) }); i >= 0 {
			joined[i].buckets = append(joined[i].buckets, d.buckets...)
		} else {
			joined = append(joined, d)
		}
	}
	for _, d := range joined {
		d.sumUp()
		d.Scenario.About = about(&d.Group, c.Seed)
		groups = append(groups, d.Group)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return worseFirst(a.Seen[0], b.Seen[0]) })
	return groups
}

func sameWhenShrunk(a, b *Group) bool {
	return !hasPlace(a.Finding) && !a.Unrepeatable && !b.Unrepeatable && a.Finding.Signature() == b.Finding.Signature()
}

func (g *Group) adopt(e example) { g.Scenario, g.Finding, g.Case = e.scenario, e.finding, e.number }

func (c *campaign) shrinkGroup(ctx context.Context, g *Group, examples []example) {
	g.adopt(examples[0])
	g.Unrepeatable = true
	for _, e := range examples {
		if !c.showsAgain(ctx, e) {
			continue
		}
		if c.NoShrink || e.finding.Rule == explore.TrapRule { // a trap's case is short already, and shows the way in
			g.adopt(e)
			g.Unrepeatable = false
			return
		}
		r, err := c.shrink(ctx, e)
		if err != nil {
			continue
		}
		if g.Unrepeatable || excess(r.Scenario) < excess(g.Scenario) {
			g.adopt(example{e.number, r.Scenario, r.Finding})
		}
		if g.Unrepeatable = false; excess(g.Scenario) == 0 || !r.Complete || e.finding.Rule == explore.HoleRule {
			return
		}
	}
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

// excess is how far a scenario is from small, in shapes and seconds.
func excess(sc *sim.Scenario) float64 {
	shapes := len(sc.Level.Boxes) + len(sc.Level.Polygons)
	for _, mesh := range sc.Level.Meshes {
		shapes += len(mesh.Triangles)
	}
	return float64(max(0, shapes-smallShapes)) + max(0, sc.Duration-smallTime).Seconds()
}
