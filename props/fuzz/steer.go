package fuzz

import (
	"context"
	"maps"

	"pgregory.net/rapid"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/internal/grouping"
	"github.com/retick/retick/props/fuzz/internal/gen"
	"github.com/retick/retick/props/fuzz/internal/reach"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// steered is the source of a campaign that spends its time on what is new. Most of its cases are brief, and look for
// features that no case has had. Others vary the cases whose features have been rarest. A few are whole, as those of a
// campaign that isn't steered.
type steered struct {
	generated
	game *sim.Game
	seed uint64
	// wholeShare is the share of the cases that are whole.
	wholeShare float64
	// freshFirst counts down the cases that come before any is varied.
	freshFirst int
	// quick judges the cases that are brief or varied.
	quick judge
	// code is nil unless the program counts what code runs.
	code *reach.Code
	// niches has one for each feature so far, in the order found, and plain those that are not combined.
	niches, plain []*niche
	byKey         map[reach.Feature]*niche
	kept          []*sim.Scenario
}

// niche is a feature, with a case that reaches it.
type niche struct {
	scenario *sim.Scenario
	reach.Moment
	// cases counts those that have reached the feature, and tries the variations made to reach it again.
	cases, tries int
}

func newSteered(game *sim.Game, g generated, seed uint64, quick judge) *steered {
	s := &steered{generated: g, game: game, seed: seed, quick: quick, wholeShare: 0.1, code: reach.NewCode(), byKey: map[reach.Feature]*niche{}}
	// A short search finds a planted bug later, not sooner, for varying its cases. A pool is a long one carried on.
	if s.code == nil {
		s.freshFirst = 2000
	}
	return s
}

// The counters of code are the whole process's, so with them one case runs at a time.
func (s *steered) lag() int {
	if s.code != nil {
		return 1
	}
	return 64
}

func (s *steered) finish(r *Result) { r.Kept = s.kept }

// origin is how a case came about.
type origin int

const (
	whole origin = iota
	brief
	varied
	pooled
)

func (s *steered) next(seed chance.Source) job {
	const variedShare = 0.35
	fresh := func() *sim.Scenario { return s.scenarios.Example(int(seed)) }
	s.freshFirst = max(0, s.freshFirst-1)
	switch draw := seed.With(1).Unit(); {
	case draw < s.wholeShare:
		return s.play(fresh, whole)
	case draw > s.wholeShare+variedShare || len(s.plain) == 0 || s.freshFirst > 0:
		return s.play(func() *sim.Scenario { return gen.Brief(fresh()) }, brief)
	}
	parent := *s.choose(seed.With(2))
	return s.play(func() *sim.Scenario {
		sc := rapid.Custom(func(t *rapid.T) *sim.Scenario {
			return gen.Mutate(t, s.game, parent.scenario, parent.Entity, parent.Time)
		}).Example(int(seed))
		if scenario.Validate(sc, s.game) != nil { // as with a case of a pool that someone has written
			return fresh()
		}
		return sc
	}, varied)
}

// choose returns the least worn of a few niches. Most are combined ones, so the plain ones are favoured.
func (s *steered) choose(luck chance.Source) (best *niche) {
	const rivals, plainShare = 6, 0.8
	among := s.niches
	if luck.Unit() < plainShare {
		among = s.plain
	}
	for i := range uint64(rivals) {
		n := among[uint64(luck.With(i))%uint64(len(among))]
		if best == nil || n.cases+n.tries < best.cases+best.tries {
			best = n
		}
	}
	best.tries++
	return best
}

// resumeAll returns the jobs that play a pool under the campaign's settings, without the cases that those make invalid.
func (s *steered) resumeAll(o *Options) (jobs []job) {
	for _, kept := range o.Pool {
		if o.Shards > 1 && grouping.FoundBy(kept.About, o.Seed) {
			continue
		}
		sc := edit.Clone(kept)
		sc.Tuning, sc.Checks = maps.Collect(maps.All(sc.Tuning)), sim.Checks{Rules: sc.Rules}
		if maps.Copy(sc.Tuning, o.Tuning); scenario.Validate(sc, s.game) == nil {
			s.freshFirst = 0
			jobs = append(jobs, s.play(func() *sim.Scenario { return sc }, pooled))
		}
	}
	return jobs
}

func (s *steered) play(draw func() *sim.Scenario, from origin) job {
	return func(ctx context.Context, judge judge) outcome {
		sc := draw()
		o := outcome{scenario: s.adjust(sc)}
		if from == brief || from == varied {
			judge = s.quick
		}
		s.ran()
		if o.report, o.err = judge(ctx, o.scenario); o.err != nil {
			return o
		}
		sightings := append(s.ran(), o.report.meter.Features()...)
		o.learn = func() {
			// The variations of a case that breaks a rule would mostly break it again.
			if fit := o.report.Passed() && len(o.report.Known) == 0; fit && s.learn(sc, sightings, from) && from != pooled {
				kept := *sc
				kept.About = "Kept for the pool, by a search " + grouping.OfSeed(s.seed)
				s.kept = append(s.kept, &kept)
			}
		}
		return o
	}
}

func (s *steered) ran() []reach.Sighting {
	if s.code == nil {
		return nil
	}
	return s.code.Ran()
}

// learn counts a case's features, and reports whether any is new.
func (s *steered) learn(sc *sim.Scenario, sightings []reach.Sighting, from origin) (isNew bool) {
	for _, sighting := range sightings {
		n := s.byKey[sighting.Feature]
		if n == nil {
			n, isNew = &niche{}, true
			if s.niches, s.byKey[sighting.Feature] = append(s.niches, n), n; !sighting.Combined() {
				s.plain = append(s.plain, n)
			}
		}
		// A brief case is cheap to vary, and is another way there.
		if n.cases++; n.scenario == nil || from == brief {
			n.scenario, n.Moment = sc, sighting.Moment
		}
	}
	return isNew
}
