package fuzz

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/retick/retick/props/fuzz/internal/reach"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
)

// GrowOptions say where new cases for a corpus come from.
type GrowOptions struct {
	// Options describe the campaign whose cases are the candidates, and the rules that an addition must keep. They can
	// have no Audit and no Against. In their Progress, Found counts the additions so far.
	Options
	// Corpus has the cases that there are already.
	Corpus []*sim.Scenario
	// Most is how many to add at most. Zero means 150.
	Most int
}

// Growth is what would make a corpus reach more.
type Growth struct {
	Added []Addition
	// Candidates counts the cases that were generated.
	Candidates int
	// Before and After count the features that the corpus reaches: modes, contacts, inputs and happenings, alone and in pairs.
	Before, After int
	// Rejected counts the candidates that were wanted but break a rule, by the family of their first finding.
	Rejected map[string]int
	// More says that Most was reached with more still to add.
	More bool
}

// Addition is a small case that breaks no rule.
type Addition struct {
	// Name suits a file, and no other addition has it.
	Name     string
	Scenario *sim.Scenario
	// Adds names the chief things that it reaches first, and Features counts them all.
	Adds     []string
	Features int
}

// Grow chooses the fewest generated cases that reach what a corpus doesn't, and shrinks each to what it adds. The same
// options give the same result on any number of cores.
func Grow(ctx context.Context, game *sim.Game, options GrowOptions) (*Growth, error) {
	if options.Audit != nil || options.Against != nil || options.Most < 0 {
		return nil, errors.New("growing a corpus takes no audit, no other build, and no negative number of cases")
	}
	c, err := newCampaign(game, options.Options)
	if err != nil {
		return nil, err
	}
	g := &grower{campaign: c, began: time.Now(), ids: map[reach.Feature]int{}, growth: Growth{Rejected: map[string]int{}}}
	if err := g.survey(ctx, options.Corpus); err != nil {
		return nil, err
	}
	if err := g.gather(ctx, options.Options); err != nil {
		return nil, err
	}
	g.growth.Before = g.countCovered()
	if err := g.choose(ctx, cmp.Or(options.Most, 150)); err != nil {
		return nil, err
	}
	g.growth.After = g.countCovered()
	return &g.growth, nil
}

// grower knows features by number, in the order met.
type grower struct {
	*campaign
	ids        map[reach.Feature]int
	features   []feature
	candidates []*candidate
	growth     Growth
	began      time.Time
}

type feature struct {
	reach.Feature
	// holders counts the candidates that reach it.
	holders int
	covered bool
}

// rank puts plain features before combined ones, and among those the rarest first.
func (f *feature) rank() int {
	if f.Combined() {
		return f.holders + math.MaxInt32/2
	}
	return f.holders
}

// candidate is a generated case.
type candidate struct {
	scenario *sim.Scenario
	features []int
	// broken is set once it is known to break a rule.
	broken bool
}

func (g *grower) number(sightings []reach.Sighting) (ids []int) {
	for _, s := range sightings {
		id, known := g.ids[s.Feature]
		if !known {
			id = len(g.features)
			g.ids[s.Feature], g.features = id, append(g.features, feature{Feature: s.Feature})
		}
		ids = append(ids, id)
	}
	return ids
}

func (g *grower) countCovered() int {
	return len(slices.DeleteFunc(slices.Clone(g.features), func(f feature) bool { return !f.covered }))
}

func (g *grower) sightings(m *reach.Meter) []reach.Sighting {
	return append(g.reached.goals.Sightings(m), m.Features()...)
}

// watch plays a scenario with no rules. One that crashes reaches nothing.
func (g *grower) watch(ctx context.Context, sc *sim.Scenario) ([]reach.Sighting, error) {
	traits, err := edit.Traits(g.game, sc.Tuning)
	if err != nil {
		return nil, err
	}
	meter := reach.NewMeter(sc, traits)
	if crash, err := stream(ctx, g.game, sc, meter); err != nil || crash != nil {
		return nil, err
	}
	return g.sightings(meter), nil
}

// survey marks what the corpus reaches.
func (g *grower) survey(ctx context.Context, corpus []*sim.Scenario) error {
	seen := make([][]reach.Sighting, len(corpus))
	err := g.inParallel(len(corpus), func(i int) (err error) {
		seen[i], err = g.watch(ctx, corpus[i])
		return err
	})
	for _, id := range g.number(slices.Concat(seen...)) {
		g.features[id].covered = true
	}
	return err
}

func (g *grower) inParallel(n int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(g.Workers)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// gather plays the candidates. Few will be wanted, so the rules wait until then.
func (g *grower) gather(ctx context.Context, options Options) error {
	options.Only, options.AllRules, options.StopAtFirst, options.Steer = []string{finiteRule}, false, false, true
	c, err := newCampaign(g.game, options)
	if err != nil {
		return err
	}
	// Only whole cases have proxies and time to come to rest, and variations reach more pairs of features.
	s := c.source.(*steered)
	s.wholeShare, s.freshFirst = 0.4, 0
	c.observe = func(o outcome) {
		sc := edit.Clone(o.scenario)
		sc.Rules = maps.Clone(options.Adjust) // a twin would slow every test of the corpus
		k := &candidate{scenario: sc, features: g.number(g.sightings(o.report.meter))}
		for _, id := range k.features {
			g.features[id].holders++
		}
		g.candidates = append(g.candidates, k)
	}
	err = c.search(ctx)
	g.growth.Candidates = len(g.candidates)
	return cmp.Or(err, ctx.Err())
}

// choose adds cases a few at a time, so that they can be shrunk side by side.
func (g *grower) choose(ctx context.Context, most int) error {
	const batch = 4
	for {
		picks := g.pickSome(max(1, min(batch, most-len(g.growth.Added))))
		if g.growth.More = len(picks) > 0 && len(g.growth.Added) == most; len(picks) == 0 || g.growth.More {
			return nil
		}
		if err := g.inParallel(len(picks), func(i int) error { return g.trim(ctx, picks[i]) }); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		for _, p := range picks {
			g.take(p)
		}
		g.report(Progress{Shrinking: true, Found: len(g.growth.Added), Shrunk: len(g.growth.Added)})
	}
}
