package fuzz

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/internal/grouping"
	"github.com/retick/retick/props/fuzz/internal/reach"
	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/sim"
)

const (
	// mostWanted is how many features a case is kept for. With more it would shrink too little to be read.
	mostWanted = 24
	// Every plain feature is worth a case. Combined ones are only if there are leastCombined of them.
	plainWorth, leastCombined = 8, 14
	mostCounted               = 160
	// aftermath is how long a case goes on after its last feature, so that its golden shows what came of that.
	aftermath = 300 * time.Millisecond
)

// pick is a candidate that is to be added, for some of its features.
type pick struct {
	*candidate
	wanted []reach.Feature
	// These come of trimming it: the family of a rule that it breaks, or else the small case and what that reaches.
	breaks  string
	small   *sim.Scenario
	reaches []reach.Sighting
}

// pickSome returns candidates that have different things to add.
func (g *grower) pickSome(n int) (picks []*pick) {
	taken := make([]bool, len(g.features))
	for id, f := range g.features {
		taken[id] = f.covered
	}
	for range n {
		k := g.best(taken)
		if k == nil {
			break
		}
		fresh := slices.DeleteFunc(slices.Clone(k.features), func(id int) bool { return taken[id] })
		slices.SortStableFunc(fresh, func(a, b int) int {
			f, other := &g.features[a], &g.features[b]
			return f.rank() - other.rank()
		})
		p := &pick{candidate: k}
		for _, id := range fresh[:min(len(fresh), mostWanted)] {
			p.wanted = append(p.wanted, g.features[id].Feature)
		}
		for _, id := range fresh { // it is likely to keep most of the others too
			taken[id] = true
		}
		picks = append(picks, p)
	}
	return picks
}

// best returns the candidate that adds most for its size, or nil if none is worth a case.
func (g *grower) best(taken []bool) (best *candidate) {
	most := 0.0
	for _, k := range g.candidates {
		plain, combined := 0, 0
		for _, id := range k.features {
			if !taken[id] && g.features[id].Combined() {
				combined++
			} else if !taken[id] {
				plain++
			}
		}
		if k.broken || plain == 0 && combined < leastCombined {
			continue
		}
		if worth := float64(plainWorth*min(plain, mostWanted)+min(combined, mostCounted)) / bulk(k.scenario); worth > most {
			best, most = k, worth
		}
	}
	return best
}

// bulk is about how much there is to read in a scenario and its golden, in plain cases.
func bulk(sc *sim.Scenario) float64 {
	lines := 10*(len(sc.Players)*len(sc.Players)+len(sc.Bodies)+len(sc.Tuning)) + len(sc.Level.Boxes) + len(sc.Level.Polygons) + len(sc.Events)
	for i := range sc.Players {
		lines += len(sc.Players[i].Script) + int(sc.Players[i].Hz/20)
	}
	return float64(20+lines) / 40
}

// trim shrinks a pick to what it is wanted for. A fault may show only later in its match, so the whole must keep the
// rules as well as the part.
func (g *grower) trim(ctx context.Context, p *pick) error {
	const mostRuns = 60
	whole, err := g.judge(ctx, p.scenario)
	if err != nil {
		return err
	}
	if broken := slices.Concat(whole.Findings, whole.Known); len(broken) > 0 {
		p.breaks = broken[0].Family()
		return nil
	}
	if p.small, p.reaches = p.scenario, g.sightings(whole.meter); lastOf(p.wanted, p.reaches) == nil {
		p.breaks = "a second run that differs from the first"
		return nil
	}
	r, err := shrink.Scenario(ctx, g.game, p.scenario, func(ctx context.Context, sc *sim.Scenario) (*sim.Finding, error) {
		seen, err := g.watch(ctx, sc)
		last := lastOf(p.wanted, seen)
		if last == nil || last.Time+aftermath > sc.Duration && sc.Duration < p.scenario.Duration {
			return nil, err
		}
		return &sim.Finding{Node: sim.ServerName, Entity: last.Entity, Time: min(last.Time+aftermath, sc.Duration)}, nil
	}, shrink.Options{MaxRuns: mostRuns, For: g.timeLeft()})
	if err != nil {
		return err
	}
	part, err := g.judge(ctx, r.Scenario)
	if err == nil && part.Passed() && len(part.Known) == 0 {
		p.small, p.reaches = r.Scenario, g.sightings(part.meter)
	}
	return err
}

// timeLeft is how long shrinking may still take, or zero for no limit. It gets as long in all as the candidates had.
func (g *grower) timeLeft() time.Duration {
	if g.For == 0 {
		return 0
	}
	return max(time.Nanosecond, 2*g.For-time.Since(g.began))
}

// lastOf returns the latest moment at which one of the features is first reached, or nil if one never is.
func lastOf(features []reach.Feature, seen []reach.Sighting) *reach.Moment {
	var last reach.Moment
	for _, f := range features {
		i := slices.IndexFunc(seen, func(s reach.Sighting) bool { return s.Feature == f })
		if i < 0 {
			return nil
		}
		if seen[i].Time >= last.Time {
			last = seen[i].Moment
		}
	}
	return &last
}

// take adds a pick that has been trimmed, unless it breaks a rule or another of its batch has done its job.
func (g *grower) take(p *pick) {
	const mostNamed = 6
	if p.breaks != "" {
		if !p.broken {
			g.growth.Rejected[p.breaks]++
		}
		p.broken = true
		return
	}
	a := Addition{Scenario: p.small}
	for _, f := range p.wanted {
		if !g.features[g.ids[f]].covered && len(a.Adds) < mostNamed && (len(a.Adds) < 2 || !f.Combined()) {
			a.Adds = append(a.Adds, f.String())
		}
	}
	if len(a.Adds) == 0 {
		return
	}
	for _, id := range g.number(p.reaches) {
		if f := &g.features[id]; !f.covered {
			f.covered, a.Features = true, a.Features+1
		}
	}
	stem := grouping.FileName(a.Adds[0])
	a.Name = stem
	for n := 2; slices.ContainsFunc(g.growth.Added, func(other Addition) bool { return other.Name == a.Name }); n++ {
		a.Name = fmt.Sprintf("%s-%d", stem, n)
	}
	a.Scenario.About = "Generated, to reach what the corpus didn't:\n  " + strings.Join(a.Adds, "\n  ")
	g.growth.Added = append(g.growth.Added, a)
}
