// Package fuzz searches any game for matches that break an invariant.
//
// [Scenarios] generates levels, input, frame times, links and events together, aimed at the thresholds that the game's
// traits declare. [Run] runs many of them on all cores, groups the findings and shrinks one of each group. Given
// a scenario, it explores that scenario's level instead, and reports its holes and traps too. Given another
// [Build], it reports where the two differ.
package fuzz

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pgregory.net/rapid"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz/internal/gen"
	"github.com/retick/retick/sim"
)

// Options describes a campaign. Set Cases, For or both: it ends at whichever comes first.
type Options struct {
	// Seed picks the cases. A seed and a number of cases give the same result on any number of cores.
	Seed uint64
	// Cases is how many cases there are, over all shards.
	Cases int
	// For is how long to search. Shrinking what was found comes on top, for at most ShrinkFor if that is above zero.
	For, ShrinkFor time.Duration
	// StopAtFirst ends the search at the first case with a new finding.
	StopAtFirst bool
	// NoShrink keeps each finding's case as it was generated.
	NoShrink bool

	// Steer keeps each case that reaches something new, in its rows or, in a program built with -cover
	// -covermode=atomic, in the game's code. Most cases are cut short, to try more in the time, and in a long search a
	// third are variations of those kept. The result is still the same on any number of cores, but a case then depends on
	// those before it, and so each shard has cases of its own.
	Steer bool
	// Pool has cases that earlier campaigns kept. They are played first, on top of Cases, and steering starts from them.
	// A shard passes over those kept under its own seed, so that it doesn't matter which shard starts first.
	Pool []*sim.Scenario

	// Audit, if set, gives a level to explore from its players' places, with its tuning, server and rules.
	Audit *sim.Scenario
	// Tuning fixes settings of the game in every case.
	Tuning sim.Settings
	// Rules are added to the built-in ones. Only, if not empty, names those to apply.
	Rules []props.Rule
	Only  []string
	// AllRules also applies the two-sided rules, as [props.Options.AllRules] does, and tells the findings of a family
	// apart by their circumstance and size.
	AllRules bool
	// Adjust waives or adjusts rules in every case, by name, as a scenario's own table of rules does.
	Adjust map[string]sim.RuleOptions
	// Profile is that of [props.Options].
	Profile *props.Profile
	// Waivers are added to every case.
	Waivers []sim.Waiver
	// Known lists findings whose like are counted and searched past, while the rest of their case is still judged. With
	// AllRules that is what [sim.Finding.Covers], and without it their whole family. An audit's holes and traps must also
	// be at the same place.
	Known []sim.Finding
	// Ignore, if set, is asked about each finding that is not known, in the order of the cases. One for which it returns
	// true is dropped.
	Ignore func(*sim.Scenario, sim.Finding) bool

	// Against, if set, is another build, which plays each case too. Then only a difference is a finding, of [RuleDiff],
	// and Tolerances are those of [replay.Comparer].
	Against    Build
	Tolerances map[string]float64

	// With Shards above one, only the cases whose number leaves the remainder Shard are run.
	Shard, Shards int
	// Workers is how many cases run at once. Zero means one for each core.
	Workers int
	// Progress, if set, is called after each case and each finding shrunk, by one goroutine at a time.
	Progress func(Progress)
	// Checkpoint, if set, is given the result so far, with nothing shrunk, for a caller that may be killed. It is called
	// before the first case, at each new signature, every ten seconds, and before shrinking. It must not keep or change
	// the result. An error ends the campaign.
	Checkpoint func(*Result) error
}

// Progress is how far a campaign has got.
type Progress struct {
	Cases int
	// Found counts the groups of new findings, and Shrunk those that are done.
	Found, Shrunk int
	// Shrinking says that the search is over.
	Shrinking bool
	// Visited is the share of an audited level's floor, from 0 to 1.
	Visited float64
}

// Result is what a campaign found.
type Result struct {
	// Cases and Rows count what was run and judged. PoolCases come on top of Cases.
	Cases, PoolCases int
	Rows             int64
	// Groups has the new findings, the worst first.
	Groups []Group
	// Parts are what the groups were joined from.
	Parts []Part
	// Known counts the cases that each known finding accounted for, by its signature.
	Known map[string]int
	// Outcomes sums up each rule over all cases, known findings included.
	Outcomes []props.Outcome
	// PassedOver and Waivers sum up those of all cases. A waiver with no rows covered nothing.
	PassedOver []props.PassedOver
	Waivers    []props.WaiverUse
	// Reach lists the states that the game can be expected to get to, and any other that it did, group by group.
	Reach []Reached
	// Kept has the cases that reached something new, if the campaign was steered. Those of its pool are not among them.
	Kept []*sim.Scenario
	// Against is set if there was another build.
	Against *Comparison
	// Audit is set if a level was explored.
	Audit *Audit
	// Interrupted says that the context ended first. What had been found is kept, shrunk or not.
	Interrupted bool
}

// Reached counts the cases that got to a state, such as "press just after landing" in the group "landings". No rule has
// judged a state that none got to.
type Reached struct {
	Group, State string
	Cases        int
}

// Scenarios returns the generator of a campaign's cases. Each ends with a healed link and two quiet seconds. The tuning,
// which may be nil, is kept in all of them; other settings vary now and then.
func Scenarios(game *sim.Game, tuning sim.Settings) (*rapid.Generator[*sim.Scenario], error) {
	if _, err := game.Resolve(tuning); err != nil {
		return nil, err
	}
	return rapid.Custom(func(t *rapid.T) *sim.Scenario { return gen.Match(t, game, tuning) }), nil
}

// Run runs a campaign. If a case can't be run, it returns the error together with all that it had found before.
func Run(ctx context.Context, game *sim.Game, options Options) (*Result, error) {
	c, err := newCampaign(game, options)
	if err != nil {
		return nil, err
	}
	err = c.search(ctx)
	drafts := c.found.drafts(c.Shards > 1)
	c.shrinkAll(ctx, drafts)
	r := c.sumUp(drafts)
	r.Interrupted = ctx.Err() != nil
	return r, err
}

// check refuses options that make no campaign.
func (o *Options) check() error {
	switch {
	case o.Cases < 0 || o.For < 0 || o.Cases == 0 && o.For == 0:
		return errors.New("a campaign needs a number of cases or a time to run for, above zero")
	case o.Audit != nil && (o.Steer || len(o.Pool) > 0):
		return errors.New("an audit steers by its level's floor, and takes no pool")
	case o.Shard < 0 || o.Shard >= max(1, o.Shards):
		return fmt.Errorf("there is no shard %d among %d, counting from zero", o.Shard, o.Shards)
	}
	return nil
}
