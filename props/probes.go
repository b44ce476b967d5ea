package props

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/explore"
	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/props/internal/twin"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// The rules here are those that the fuzzer turns on. As rules, they let a saved scenario show what it found. All but
// one run further matches of their own, once the match itself has ended.

var (
	// recutRule cuts each triangle and each still box in four, and compares the server's pawns.
	//
	// Kinds: paths part.
	recutRule = equivalence(twin.RecutRule, "cutting the same surfaces into more pieces changes no pawn's path", 2, twin.Recut)
	// movedRule moves the scene by a quarter of `Traits.Extent`, up to 1 km, and compares the server's pawns.
	//
	// Kinds: paths part.
	movedRule = equivalence(twin.MovedRule, "moving the whole scene changes no pawn's path", 2, twin.Moved)
	// wrappedRule tries three values of `counter_start` just short of 2³². Counters take no part in the arithmetic of
	// movement, so it has no tolerance.
	//
	// Kinds: paths part.
	wrappedRule = equivalence(twin.WrappedRule, "starting counters near their wrap changes no position on any node", 0, twin.Wrapped)

	// turnedRule gives the scene a quarter turn, or a half turn if the pawn is a box, and compares the server's pawns.
	//
	// Kinds: paths part.
	turnedRule = optIn(equivalence(twin.TurnedRule, "turning the whole scene about the vertical changes no pawn's path", 2, twin.Turned))
	// mirroredRule swaps left and right, and compares the server's pawns.
	//
	// Kinds: paths part.
	mirroredRule = optIn(equivalence(twin.MirroredRule, "mirroring the whole scene mirrors each pawn's path", 2, twin.Mirrored))
	// rateRule plays a player's input on a plain floor, and then one jump, at 60 Hz and at about its own rate. Each change
	// of velocity may come a tick early or late.
	//
	// Kinds: paths part, jump height.
	rateRule = Rule{
		Name: twin.RateRule, Doc: "the same input gives the same path and jump at another frame rate", OnRequest: true, optIn: true,
		Settings: []sim.Setting{
			{Name: "tolerance", Default: 2, Max: 1e4, Doc: "how far apart the two runs may be, in cm"},
			{Name: "share", Default: 0.04, Max: 1, Doc: "and by what share of the way gone, or of the jump's height"},
		},
		watch: watchScripted, conclude: concludeRate,
	}

	// holeRule places its finding where the pawn went down past the floor that it last stood on.
	//
	// Kinds: fell out, no floor.
	holeRule = Rule{Name: explore.HoleRule, Doc: "no pawn falls out of the level", OnRequest: true, watch: watchHole}
	// trapRule tries runs, jumps and crawls in all directions from where the match ends.
	//
	// Kinds: trapped.
	trapRule = Rule{
		Name: explore.TrapRule, Doc: "each pawn can get away from where the match leaves it", OnRequest: true,
		Settings: []sim.Setting{{Name: "distance", Max: 1e5, Doc: "how far it must be able to get, in cm; 0 means ten times its width"}},
		watch:    func(*ruleRun, *track) watcher { return nil },
		conclude: concludeTrap,
	}
)

// conclude runs the rules that wait for the end of a whole match.
func (c *Checker) conclude() error {
	for _, rr := range c.runs {
		switch {
		case rr.rule.conclude == nil || !rr.enabled():
		case !c.match.tapped || c.match.diverged:
			rr.skip("it needs a match that can be run again")
		default:
			if err := rr.rule.conclude(c.match.ctx, rr, c.match); err != nil {
				return err
			}
		}
	}
	return nil
}

func equivalence(name, doc string, tolerance float64, changes func(*sim.Scenario, sim.Traits) []twin.Change) Rule {
	return Rule{
		Name: name, Doc: doc, OnRequest: true, watch: watchScripted,
		Settings: []sim.Setting{{Name: "tolerance", Default: tolerance, Max: 1e4, Doc: "how far apart the two runs may be, in cm"}},
		conclude: func(ctx context.Context, rr *ruleRun, m *match) error {
			if rr.skip(m.whyNoTwin(name)); rr.reason != "" {
				return nil
			}
			for _, change := range changes(m.scenario, m.traits) {
				rr.judged++
				f, err := twin.Compare(ctx, m.game, m.scenario, change, rr.values["tolerance"])
				if f != nil {
					rr.fail(&sim.Row{Node: f.Node, Role: f.Role, Entity: f.Entity, Tick: f.Tick, Time: f.Time, Pos: f.Pos}, *f)
				}
				if f != nil || err != nil {
					return err
				}
			}
			return nil
		},
	}
}

func optIn(r Rule) Rule {
	r.optIn = true
	return r
}

// concludeRate tries the first player that has input.
func concludeRate(ctx context.Context, rr *ruleRun, m *match) error {
	i := slices.IndexFunc(m.scenario.Players, func(p sim.Player) bool { return len(p.Script) > 0 && !p.Static })
	switch {
	case m.traits.TickHz > 0:
		rr.skip("the game has a fixed tick")
	case i < 0:
		rr.skip("it needs a scenario with a player who has input")
	default:
		rr.judged++
		player := &m.scenario.Players[i]
		f, err := twin.CompareRates(ctx, m.game, m.scenario, player, twin.Tolerance{Distance: rr.values["tolerance"], Share: rr.values["share"]})
		if f != nil {
			// The place and the time are those of another match, so the finding is put at this one's start.
			f.Then = fmt.Sprintf("that is %.2f s into a run on a plain floor", f.Time.Seconds())
			rr.fail(&sim.Row{Node: f.Node, Role: f.Role, Entity: f.Entity, Time: player.Join, Pos: player.At}, *f)
		}
		return err
	}
	return nil
}

// watchScripted notices input that the scenario doesn't hold. That of a recording has no scripts.
func watchScripted(rr *ruleRun, t *track) watcher {
	if t.role != sim.Authority || len(t.entity.player.Script) > 0 {
		return nil
	}
	return func() {
		if t.row.Has.All(sim.HasInput) && !t.asksNothing(&t.row.Input) {
			rr.skip("it needs a scenario, not a recording")
		}
	}
}

// whyNoTwin returns why a twin may rightly differ from this match, or "".
func (m *match) whyNoTwin(rule string) string {
	sc := m.scenario
	if len(sc.Players) == 0 || sc.Duration == 0 {
		return "it needs a scenario with a player"
	}
	// Which way out is the shortest depends on the pieces, and may be a tie.
	site := m.world.Site()
	isInside := func(at geom.Vec3, when time.Duration) bool {
		site.Time = when
		return rule != twin.WrappedRule && !site.Clear(oracle.Pawn(m.traits.Shape, at, 0).Grown(-m.limits.sunk))
	}
	for i := range sc.Players {
		p := &sc.Players[i]
		for _, trace := range []*sim.LinkTrace{p.Link.Up.Trace, p.Link.Down.Trace} {
			if rule != twin.RecutRule && trace != nil && len(trace.Slots) > 0 {
				return "the size of packets changes, and with it their wait on a Mahimahi link"
			}
		}
		if isInside(p.At, p.Join) {
			return "a pawn starts inside the level"
		}
	}
	for _, e := range sc.Events {
		if e.Kind == sim.Teleport && sc.Player(e.Entity) != nil && isInside(e.Vector, e.Time) {
			return "a pawn is teleported into the level"
		}
	}
	return ""
}

func watchHole(rr *ruleRun, t *track) watcher {
	if t.role != sim.Authority || t.isBody() || t.entity.player.PassesWorld || !t.hasLevel() {
		return nil
	}
	bottom := explore.Bottom(t.scenario.Level) - max(t.traits.Shape.Height, 100)
	var stood *sim.Row
	// hole is where it went down past the floor that it last stood on, or else where it began.
	var hole geom.Vec3
	return func() {
		rr.judged++
		if t.before == nil || stood != nil && t.row.Pos.Z >= stood.Pos.Z {
			hole = t.row.Pos
		}
		switch row := t.row; {
		case row.Pos.Z < bottom && onFoot(row):
			at := *row
			at.Pos = hole
			rr.fail(&at, fellOut(row, stood, bottom))
		case row.Mode == sim.Walking || !row.Has.All(sim.HasMode) && t.before != nil && t.dt > 0 && t.before.Pos.Z == row.Pos.Z:
			if stood == nil {
				stood = new(sim.Row)
			}
			*stood, hole = *row, row.Pos
		}
	}
}

func fellOut(row, stood *sim.Row, bottom float64) sim.Finding {
	f := sim.Finding{
		Kind: "no floor", Message: "it fell out of the level without ever having stood on it",
		Cause: "its place may be wrong, or a mesh's scale or up axis",
	}
	if stood != nil {
		f.Kind, f.Message = "fell out", "it fell out of the level"
		f.Cause = fmt.Sprintf("it last stood at [%.0f, %.0f, %.0f], at %.3f s", stood.Pos.X, stood.Pos.Y, stood.Pos.Z, stood.Time.Seconds())
	}
	f.Field, f.Want, f.Got = "pos.z", atLeast(bottom), number(row.Pos.Z)
	return f
}

func concludeTrap(ctx context.Context, rr *ruleRun, m *match) error {
	reach := cmp.Or(rr.values["distance"], explore.Reach(m.traits))
	for _, player := range m.scenario.Players {
		t := m.entity(player.Name).server
		switch {
		case t == nil || t.broken || player.Static || player.Leave != 0:
			continue
		case t.row.Mode == sim.Falling || t.row.Mode == sim.Flying || t.row.Has.All(sim.HasHeight) && t.row.Height < m.traits.Shape.Height:
			rr.skip("the match ends with the pawn in the air or crouched")
			continue
		case slices.ContainsFunc(m.scenario.Level.Boxes, func(b sim.Box) bool { return mayComeNear(&b, t.row.Pos, reach) }):
			rr.skip("a moving box may carry the pawn away")
			continue
		}
		rr.judged++
		player.At = t.row.Pos
		held, err := explore.Escape(ctx, m.game, m.scenario, player, reach)
		if err != nil {
			return err
		}
		if held != nil {
			rr.fail(t.row, sim.Finding{
				Kind: "trapped", Message: fmt.Sprintf("it can't get away from [%.0f, %.0f, %.0f]", player.At.X, player.At.Y, player.At.Z),
				Field: "distance", Want: atLeast(reach), Got: number(held.Furthest),
				Cause: fmt.Sprintf("%d runs, jumps and crawls in all directions got it no further", held.Tries),
			})
		}
	}
	return nil
}

// mayComeNear reports whether a box moves, and is ever within a distance of a place.
func mayComeNear(b *sim.Box, at geom.Vec3, distance float64) bool {
	swept := b.Bounds
	for _, w := range b.Path {
		swept = swept.Union(geom.Bounds{Min: b.Min.Add(w.Offset), Max: b.Max.Add(w.Offset)})
	}
	if b.Spin != 0 {
		distance += b.Max.Sub(b.Min).Flat().Len()
	}
	return b.Moves() && swept.Grow(distance).Contains(at)
}
