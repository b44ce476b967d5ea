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

// steered is the source of a campaign that keeps each case that reaches something new, and varies those whose features
// have been rarest.
type steered struct {
	generated
	game *sim.Game
	seed uint64
	// code is nil unless the program counts what code runs.
	code *reach.Code
	// niches has one for each feature so far, in the order found.
	niches  []*niche
	byKey   map[reach.Feature]*niche
	kept    []*sim.Scenario
	started int
}

// niche is a feature, with the case that first reached it.
type niche struct {
	scenario *sim.Scenario
	reach.Moment
	// cases counts those that have reached the feature, and tries the variations made to reach it again.
	cases, tries int
}

func newSteered(game *sim.Game, g generated, seed uint64) *steered {
	return &steered{generated: g, game: game, seed: seed, code: reach.NewCode(), byKey: map[reach.Feature]*niche{}}
}

// The counters of code are the whole process's, so with them one case runs at a time.
func (s *steered) lag() int {
	if s.code != nil {
		return 1
	}
	return 64
}

func (s *steered) finish(r *Result) { r.Kept = s.kept }

func (s *steered) next(seed chance.Source) job {
	const warmUp, varied = 128, 0.5
	if s.started++; s.started <= warmUp || len(s.niches) == 0 || seed.With(1).Unit() >= varied {
		return s.play(func() *sim.Scenario { return s.scenarios.Example(int(seed)) }, true)
	}
	parent := *s.choose(seed.With(2))
	return s.play(func() *sim.Scenario {
		sc := rapid.Custom(func(t *rapid.T) *sim.Scenario {
			return gen.Mutate(t, s.game, parent.scenario, parent.Entity, parent.Time)
		}).Example(int(seed))
		if scenario.Validate(sc, s.game) != nil { // as with a case of a pool that someone has written
			return s.scenarios.Example(int(seed))
		}
		return sc
	}, true)
}

// choose returns the least worn of a few niches.
func (s *steered) choose(luck chance.Source) (best *niche) {
	const rivals = 16
	for i := range uint64(rivals) {
		n := s.niches[uint64(luck.With(i))%uint64(len(s.niches))]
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
			s.started++
			jobs = append(jobs, s.play(func() *sim.Scenario { return sc }, false))
		}
	}
	return jobs
}

func (s *steered) play(draw func() *sim.Scenario, keep bool) job {
	return func(ctx context.Context, judge judge) outcome {
		sc := draw()
		o := outcome{scenario: s.adjust(sc)}
		s.ran()
		if o.report, o.err = judge(ctx, o.scenario); o.err != nil {
			return o
		}
		sightings := append(s.ran(), o.report.meter.Features()...)
		o.learn = func() {
			// The variations of a case that breaks a rule would mostly break it again.
			if s.learn(sc, sightings, o.report.Passed() && len(o.report.Known) == 0) && keep {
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

// learn counts a case's features, and reports whether it has become the parent of any.
func (s *steered) learn(sc *sim.Scenario, sightings []reach.Sighting, fit bool) (isNew bool) {
	for _, sighting := range sightings {
		n := s.byKey[sighting.Feature]
		if n == nil && fit && len(sc.Players) > 0 {
			n, isNew = &niche{scenario: sc, Moment: sighting.Moment}, true
			s.niches, s.byKey[sighting.Feature] = append(s.niches, n), n
		}
		if n != nil {
			n.cases++
		}
	}
	return isNew
}
