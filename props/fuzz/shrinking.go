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

// shrinkAll gives each group its scenario, joins those that come from one fault, and puts the worst first.
func (c *campaign) shrinkAll(ctx context.Context, drafts []*draft) (groups []Group) {
	var workers sync.WaitGroup
	var mu sync.Mutex
	progress, slots := Progress{Shrinking: true, Found: len(drafts)}, make(chan struct{}, c.Workers)
	c.report(progress)
	deadline, cases := time.Now().Add(c.ShrinkFor), make([]shrunk, len(drafts))
	for i, d := range drafts {
		slots <- struct{}{}
		workers.Go(func() {
			defer func() { <-slots }()
			ctx, stop := c.shareOfTime(ctx, deadline, len(drafts)-i)
			defer stop()
			complete := c.shrinkGroup(ctx, &d.Group, d.buckets[0].examples)
			d.CutShort, cases[i] = !c.NoShrink && ctx.Err() != nil, shrunk{draft: d}
			if complete && c.AllRules { // without AllRules, each family is promised a group of its own
				cases[i].shows, cases[i].bare = c.fingerprint(ctx, &d.Group)
			}
			mu.Lock()
			defer mu.Unlock()
			progress.Shrunk++
			c.report(progress)
		})
	}
	workers.Wait()
	for _, d := range c.join(cases) {
		d.sumUp()
		d.Scenario.About = about(&d.Group, c.Seed)
		groups = append(groups, d.Group)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return worseFirst(a.Seen[0], b.Seen[0]) })
	return groups
}

// shareOfTime gives a group its part of the time left for shrinking, so that the first can't use it all up.
func (c *campaign) shareOfTime(ctx context.Context, deadline time.Time, waiting int) (context.Context, context.CancelFunc) {
	if c.ShrinkFor <= 0 {
		return context.WithCancel(ctx)
	}
	turns := (waiting + c.Workers - 1) / c.Workers
	return context.WithTimeout(ctx, time.Until(deadline)/time.Duration(turns))
}

// shrunk is a group, and what tells its fault from others if its case has been shrunk to the end.
type shrunk struct {
	*draft
	// shows is all that its case shows. Bare is the signature left when the case need not keep its circumstance.
	shows []sim.Finding
	bare  string
}

func (c *campaign) fingerprint(ctx context.Context, g *Group) (shows []sim.Finding, bare string) {
	if hasPlace(g.Finding) || g.Finding.Family() == hangFamily || g.Finding.Rule == RuleDiff {
		return nil, ""
	}
	if report, err := c.judge(ctx, g.Scenario); err == nil {
		shows = report.Findings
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

// join folds together the groups that come from one fault. A fault often breaks several rules, and a case that has
// nothing left to drop holds just one fault, so a group joins one whose case shows its finding too. A fault also shows in
// circumstances that it doesn't need, so groups join if they are the same without those.
func (c *campaign) join(cases []shrunk) (joined []*draft) {
	accountsFor := func(a, b shrunk) bool {
		shown := func(f sim.Finding) bool { return f.Entity == a.Finding.Entity && c.found.accountsFor(f, b.Finding) }
		return sameWhenShrunk(&a.Group, &b.Group) || a.bare != "" && a.bare == b.bare || !hasPlace(b.Finding) && slices.ContainsFunc(a.shows, shown)
	}
	var kept []shrunk
	for _, next := range cases {
		if i := slices.IndexFunc(kept, func(k shrunk) bool { return accountsFor(k, next) }); i >= 0 {
			kept[i].buckets = append(kept[i].buckets, next.buckets...)
			continue
		}
		kept = append(slices.DeleteFunc(kept, func(k shrunk) bool {
			if !accountsFor(next, k) {
				return false
			}
			next.buckets = append(next.buckets, k.buckets...)
			return true
		}), next)
	}
	for _, k := range kept {
		joined = append(joined, k.draft)
	}
	return joined
}

func sameWhenShrunk(a, b *Group) bool {
	return !hasPlace(a.Finding) && !a.Unrepeatable && !b.Unrepeatable && a.Finding.Signature() == b.Finding.Signature()
}

func (g *Group) adopt(e example) { g.Scenario, g.Finding, g.Case = e.scenario, e.finding, e.number }

// shrinkGroup gives a group the smallest scenario that its examples lead to, and reports whether it was shrunk to the end.
func (c *campaign) shrinkGroup(ctx context.Context, g *Group, examples []example) bool {
	g.adopt(examples[0])
	g.Unrepeatable = true
	var best *shrink.Result
	for _, e := range examples {
		if !c.showsAgain(ctx, e) {
			continue
		}
		if g.Unrepeatable {
			g.adopt(e)
			g.Unrepeatable = false
		}
		if c.NoShrink || e.finding.Rule == explore.TrapRule { // a trap's case is short already, and shows the way in
			break
		}
		r, err := c.shrink(ctx, e)
		if err != nil {
			continue
		}
		if best == nil || excess(r.Scenario) < excess(best.Scenario) {
			best = r
			g.adopt(example{e.number, r.Scenario, r.Finding})
		}
		if excess(g.Scenario) == 0 || !r.Complete || e.finding.Rule == explore.HoleRule {
			break
		}
	}
	return best != nil && best.Complete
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
