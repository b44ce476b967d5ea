package fuzz

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz/internal/gen"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/props/internal/explore"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Audit is what exploring a level showed.
type Audit struct {
	// Visited and Unvisited are the walkable floor, as the middles of squares whose edge is Square. That is all floor
	// that faces up and has room for the pawn, whether or not there is a way to it.
	Visited, Unvisited []geom.Vec3
	Square             float64
	// Failures lists where rules broke, known signatures included, in the order found. Those close together are one.
	Failures []Failure
}

// Share returns how much of the walkable floor was visited, from 0 to 1.
func (a *Audit) Share() float64 {
	return float64(len(a.Visited)) / float64(max(1, len(a.Visited)+len(a.Unvisited)))
}

// Failure is a place in a level at which a rule broke. For a hole, it is where the pawn went down.
type Failure struct {
	// Signature is the findings' family.
	Rule, Signature string
	Pos             geom.Vec3
	// Count is how many cases broke it there.
	Count int
}

const mostFailures = 10_000

// explorer is the source of an audit's cases. Each is a leg: a short match from a place that an earlier one reached.
type explorer struct {
	game     *sim.Game
	base     *sim.Scenario
	traits   sim.Traits
	atlas    *atlas
	suspects suspects
	floor    *floorPlan
	// seeksTraps is false if the rule is waived or left out.
	seeksTraps bool
	trapRule   sim.RuleOptions
	failures   []Failure
}

func newExplorer(game *sim.Game, options Options) (*explorer, error) {
	base := edit.Clone(options.Audit)
	if len(base.Players) == 0 {
		return nil, errors.New("an audit starts from the players' places, and the scenario has no player")
	}
	if base.Tuning == nil {
		base.Tuning = sim.Settings{}
	}
	maps.Copy(base.Tuning, options.Tuning)
	traits, err := edit.Traits(game, base.Tuning)
	if err != nil {
		return nil, err
	}
	e := &explorer{game: game, base: base, traits: traits, floor: newFloorPlan(base, traits)}
	if len(e.floor.patches) == 0 && len(base.Level.Meshes) > 0 {
		return nil, errors.New("no floor of the level has room for a pawn: are the meshes' scale and up right?")
	}
	trap := base.Rules[explore.TrapRule]
	e.seeksTraps = trap.Waive == "" && options.Against == nil && (len(options.Only) == 0 || slices.Contains(options.Only, explore.TrapRule))
	e.atlas = newAtlas(base, e.floor.size)
	e.suspects = suspects{size: explore.Width(traits) / 2, reach: cmp.Or(trap.Values["distance"], explore.Reach(traits)), seen: map[explore.Cell]bool{}}
	edit.Name(base, explore.HoleRule)
	if e.trapRule = trap; trap.Waive == "" {
		delete(base.Rules, explore.TrapRule)
	}
	return e, nil
}

// The lag is short so that news of a place is soon used, and long enough to keep many cores busy.
func (*explorer) lag() int { return 64 }

func (e *explorer) visited() float64 {
	return float64(e.floor.visited) / float64(max(1, len(e.floor.patches)))
}

func (e *explorer) next(seed chance.Source) job {
	if suspect := e.suspects.take(seed.With(0)); suspect != nil {
		return e.inquiry(suspect)
	}
	from := e.atlas.choose(seed.With(1))
	trip := gen.Trip{Base: e.base, Player: e.base.Players[from.player], From: from.snapshot}
	if seed.With(2).Unit() < 0.7 {
		trip.Toward = e.floor.unvisitedNear(from.pos, float64(360*seed.With(3).Unit()))
	}
	trip.Lookout = e.atlas.lookout(from, seed.With(4))
	return func(ctx context.Context, judge judge) outcome {
		sc := rapid.Custom(func(t *rapid.T) *sim.Scenario { return gen.Leg(t, e.game, trip) }).Example(int(seed))
		o, steps := e.walk(ctx, judge, sc)
		o.learn = func() {
			for _, step := range steps {
				if step.Supported {
					e.floor.visit(step.Pos)
				}
			}
			e.note(o.report)
			// What comes after a finding, such as the far side of a wall, is no place to carry on from.
			for _, f := range slices.Concat(o.report.Findings, o.report.Known) {
				steps = slices.DeleteFunc(steps, func(step explore.Step) bool { return step.Time >= f.Time })
			}
			if e.atlas.learn(from, o.scenario, steps); e.seeksTraps && o.report.Passed() {
				e.suspects.add(o.scenario, steps)
			}
		}
		return o
	}
}

// walk runs a leg. If that ends in a long fall, it runs it again, for long enough to see where the fall ends.
func (e *explorer) walk(ctx context.Context, judge judge, sc *sim.Scenario) (outcome, []explore.Step) {
	for extended := false; ; extended = true {
		trail := explore.NewTrail(sc, e.traits, sc.Players[0].Name)
		report, err := judge(ctx, sc, trail)
		if err != nil || extended || !report.Passed() || !falling(trail.Steps) {
			return outcome{scenario: sc, report: report, err: err}, trail.Steps
		}
		sc.Duration += e.fallTime(trail.Steps[len(trail.Steps)-1].Pos.Z - explore.Bottom(sc.Level))
	}
}

func falling(steps []explore.Step) bool {
	n := len(steps)
	return n > 1 && !steps[n-1].Supported && steps[n-1].Pos.Z < steps[n-2].Pos.Z
}

func (e *explorer) fallTime(height float64) time.Duration {
	const longest = 20
	height = max(0, height) + float64(2*cmp.Or(e.traits.Shape.Height, 200))
	seconds := math.Sqrt(2*height/cmp.Or(e.traits.Gravity, 980)) + height/cmp.Or(e.traits.TerminalSpeed, 4000)
	return time.Duration(math.Ceil(min(seconds, longest))) * time.Second
}

// inquiry is the case that settles whether a place is a trap. Most are left at the first try. For one that isn't, it
// runs the leg that led there with the rule on, which gives a finding that can be shown again.
func (e *explorer) inquiry(s *suspect) job {
	return func(ctx context.Context, judge judge) outcome {
		o := outcome{scenario: edit.Clone(s.leg), report: verdict{Report: &props.Report{}}}
		pawn := o.scenario.Players[0]
		pawn.At = s.Pos
		held, err := explore.Escape(ctx, e.game, o.scenario, pawn, e.suspects.reach, e.base.Players...)
		if _, crashed := errors.AsType[*replay.Crash](err); held != nil || crashed {
			o.scenario.Rules[explore.TrapRule] = e.trapRule
			o.report, err = judge(ctx, o.scenario)
		}
		o.err, o.learn = err, func() {
			e.suspects.settle(s, !o.report.Passed())
			e.note(o.report)
		}
		return o
	}
}

// note puts a case's findings on the map.
func (e *explorer) note(report verdict) {
	for _, f := range slices.Concat(report.Findings, report.Known) {
		if f.Entity == "" || !f.Pos.IsFinite() {
			continue
		}
		signature, reach := f.Family(), explore.Reach(e.traits)
		if i := slices.IndexFunc(e.failures, func(at Failure) bool { return at.Signature == signature && at.Pos.Dist(f.Pos) <= reach }); i >= 0 {
			e.failures[i].Count++
		} else if len(e.failures) < mostFailures {
			e.failures = append(e.failures, Failure{f.Rule, signature, edit.RoundVec(f.Pos, 0.1), 1})
		}
	}
}

func (e *explorer) finish(r *Result) {
	// The rule itself runs only where a search has failed, but each place that was left has passed it.
	i := slices.IndexFunc(r.Outcomes, func(o props.Outcome) bool { return o.Rule == explore.TrapRule })
	switch cleared := e.suspects.cleared; {
	case i < 0 || !e.seeksTraps || r.Outcomes[i].Status == props.Failed:
	case cleared > 0:
		r.Outcomes[i] = props.Outcome{Rule: explore.TrapRule, Status: props.Passed, Judged: cleared}
	default:
		r.Outcomes[i] = props.Outcome{Rule: explore.TrapRule, Status: props.NotChecked, Reason: "the audit ended before any place was searched"}
	}
	a := &Audit{Square: e.floor.size, Failures: e.failures}
	for _, p := range e.floor.patches {
		if p.visited {
			a.Visited = append(a.Visited, p.centre)
		} else {
			a.Unvisited = append(a.Unvisited, p.centre)
		}
	}
	r.Audit = a
}
