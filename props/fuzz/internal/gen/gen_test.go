package gen

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

func matches(game *sim.Game, n int) []*sim.Scenario {
	generator := rapid.Custom(func(t *rapid.T) *sim.Scenario { return Match(t, game, nil) })
	all := make([]*sim.Scenario, n)
	for i := range all {
		all[i] = generator.Example(i)
	}
	return all
}

// toyWith returns a game that declares the traits, a key and a stick of its own, and no event but the teleport.
func toyWith(traits sim.Traits) *sim.Game {
	mover := toy.Mover()
	mover.Inputs = []sim.Setting{{Name: "sprint", Switch: true}, {Name: "lean", Min: -2, Max: 3, Default: 1}}
	mover.Traits = func(sim.Settings) sim.Traits { return traits }
	return netcode.NewGame(mover)
}

var voxels = sim.Traits{
	Shape: sim.Shape{Box: true, Radius: 30, Height: 180}, MaxSpeed: 430, JumpSpeed: 840, Gravity: 3200, MaxStep: 60, TickHz: 20, Grid: 100,
}

// Validate refuses whatever a game's traits don't allow.
func TestMatchesAreValidAndEndQuietly(t *testing.T) {
	const everything = ^sim.Features(0)
	halves := voxels
	halves.Grid, halves.Accepts = 12.5, sim.Water|sim.MovingBoxes
	for name, game := range map[string]*sim.Game{
		"reference": reference.Game(), "voxels": toyWith(voxels), "small voxels": toyWith(halves), "undeclared": toyWith(sim.Traits{}),
		"one-sided": toyWith(sim.Traits{OneSided: true, Accepts: everything}),
		"tiny":      toyWith(sim.Traits{Shape: sim.Shape{Radius: 0.5, Height: 1}, MaxSpeed: 5, WalkableZ: 1, Accepts: everything}),
		"giant":     toyWith(sim.Traits{Shape: sim.Shape{Radius: 500, Height: 3000}, MaxSpeed: 1e5, WalkableZ: 0.01, Accepts: everything}),
	} {
		for i, sc := range matches(game, 300) {
			if err := scenario.Validate(sc, game); err != nil {
				t.Fatalf("%s, match %d: %v", name, i, err)
			}
			if last := lastTrouble(sc); last > sc.Duration-Quiet {
				t.Fatalf("%s, match %d: something still happens at %v of %v", name, i, last, sc.Duration)
			}
		}
	}
}

func lastTrouble(sc *sim.Scenario) (last time.Duration) {
	hitches := sc.Server.Hitches
	for _, p := range sc.Players {
		hitches = slices.Concat(hitches, p.Hitches)
		last = max(last, p.Join, p.Leave)
		for i, cue := range p.Script {
			if in := cue.Input; i == len(p.Script)-1 && (in.Forward != 0 || in.Right != 0 || in.Jump || in.Extra.On("sprint")) {
				return sc.Duration
			}
			last = max(last, cue.Time)
		}
		for _, c := range []sim.Channel{p.Link.Up, p.Link.Down} {
			if c.Loss+c.Duplicate+c.Damage > 0 && c.Heal == 0 {
				return sc.Duration
			}
			last = max(last, c.Heal)
			for _, outage := range c.Outages {
				last = max(last, outage.To)
			}
		}
	}
	for _, h := range hitches {
		last = max(last, h.Time+h.Duration)
	}
	for _, e := range sc.Events {
		last = max(last, e.Time+e.Buff.Duration)
	}
	return last
}

type tally map[string]int

func (t tally) note(what string, happened bool) {
	if happened {
		t[what]++
	} else {
		t[what] += 0
	}
}

func (t tally) require(tb testing.TB, least int) {
	tb.Helper()
	for what, n := range t {
		if n < least {
			tb.Errorf("%s: in %d matches, want at least %d", what, n, least)
		}
	}
}

func TestMatchesCoverEverySortOfTrouble(t *testing.T) {
	seen := tally{}
	for _, sc := range matches(reference.Game(), 2000) {
		p := sc.Players[len(sc.Players)-1]
		for what, happened := range map[string]bool{
			"an outage": len(p.Link.Up.Outages) > 0, "damage": p.Link.Down.Damage > 0, "a hitch": len(p.Hitches) > 0,
			"a server's hitch": len(sc.Server.Hitches) > 0, "uneven frames": len(p.Frames) > 0, "1000 Hz": p.Hz == 1000,
			"a fast clock": p.ClockRate > 1, "a late join": p.Join > 0, "leaving": p.Leave > 0, "three players": len(sc.Players) > 2,
			"counters at their wrap": sc.CounterStart > math.MaxUint32-100, "100 km out": p.At.Len() > 1e7, "a setting": len(sc.Tuning) > 0,
			"a driven body": len(sc.Bodies) > 0 && sc.Bodies[0].Driver != "", "an equivalence": len(sc.Rules) > 0,
			"no collision": p.PassesWorld,
		} {
			seen.note(what, happened)
		}
		for _, kind := range pawnEvents {
			seen.note(string(kind), slices.ContainsFunc(sc.Events, func(e sim.Event) bool { return e.Kind == kind }))
		}
	}
	for _, sc := range matches(toyWith(voxels), 100) {
		seen.note("the game's own key", slices.ContainsFunc(sc.Players[0].Script, func(c sim.Cue) bool { return c.Input.Extra.On("sprint") }))
	}
	seen.require(t, 10)
}

// It is not enough that a thing is in the level: the pawn must meet it.
func TestPawnsMeetTheThresholds(t *testing.T) {
	game, seen := reference.Game(), tally{}
	for _, sc := range matches(game, 3200) {
		if len(sc.Tuning) > 0 || len(sc.Bodies) > 0 || sc.Duration > 2*Quiet || len(sc.Players) > 1 || sc.Players[0].Hz > 100 {
			continue
		}
		sc.Duration -= Quiet
		met, site := tally{}, oracle.Of(sc.Level).Site()
		err := replay.Run(t.Context(), game, sc, replay.Options{Node: sim.ServerName}, recorder.SinkFunc(func(e *recorder.Entry) error {
			for i := range e.Rows {
				site.Time = e.Rows[i].BaseTime
				noteRow(met, &e.Rows[i], site)
			}
			return nil
		}))
		if err != nil {
			t.Fatal(err)
		}
		for what, n := range met {
			seen.note(what, n > 0)
		}
	}
	seen.require(t, 3)
}

func noteRow(met tally, row *sim.Row, site *oracle.Site) {
	const maxStep, slopeLimit = 35, 44.77
	shape := sim.Shape{Radius: 34, Height: 176}
	contacts := site.AppendContacts(nil, oracle.Pawn(shape, row.Pos, row.Height), 2.5)
	touches := func(what string, f func(oracle.Contact) bool) { met.note(what, slices.ContainsFunc(contacts, f)) }
	slope := func(c oracle.Contact) float64 { return geom.Acos(c.Face.Up.Z) }
	step := func(c oracle.Contact) float64 {
		b := c.Face.Bounds()
		return b.Max.Z - b.Min.Z - maxStep
	}
	touches("a slope just under the limit", func(c oracle.Contact) bool { return slope(c) < slopeLimit && slope(c) > slopeLimit-1 })
	touches("a slope just over the limit", func(c oracle.Contact) bool { return slope(c) > slopeLimit && slope(c) < slopeLimit+1 })
	touches("a step just under the limit", func(c oracle.Contact) bool { return c.Face.Up.Z == 0 && step(c) <= 0 && step(c) > -1 })
	touches("a step just over the limit", func(c oracle.Contact) bool { return c.Face.Up.Z == 0 && step(c) > 0 && step(c) < 1 })
	touches("a ceiling", func(c oracle.Contact) bool { return c.Normal.Z < -0.9 })
	touches("a moving box", func(c oracle.Contact) bool { return c.Face.Moves })
	touches("a box that forbids stepping", func(c oracle.Contact) bool { return c.Face.NoStepUp })
	touches("a sliver", func(c oracle.Contact) bool {
		return strings.HasPrefix(c.Face.Shape, "polygon") && c.Face.Area() < 0.6*c.Face.Bounds().Max.Dist(c.Face.Bounds().Min)
	})
	between := func(what string, f func(a, b geom.Vec3) bool) {
		touches(what, func(a oracle.Contact) bool {
			return slices.ContainsFunc(contacts, func(b oracle.Contact) bool { return f(a.Normal, b.Normal) })
		})
	}
	walls := func(a, b geom.Vec3) bool { return a.Z == 0 && b.Z == 0 }
	between("an acute corner", func(a, b geom.Vec3) bool { return walls(a, b) && a.Dot(b) < -0.1 && a.Dot(b) > -0.99 })
	between("a right corner", func(a, b geom.Vec3) bool { return walls(a, b) && math.Abs(a.Dot(b)) < 0.1 })
	between("an obtuse corner", func(a, b geom.Vec3) bool { return walls(a, b) && a.Dot(b) > 0.1 && a.Dot(b) < 0.9 })
	between("a gap as wide as the pawn", func(a, b geom.Vec3) bool { return walls(a, b) && a.Dot(b) < -0.99 })
	between("a wedge", func(a, b geom.Vec3) bool {
		return a.Z > 0 && a.Z < 0.71 && b.Z > 0 && b.Z < 0.71 && a.Flat().Dot(b.Flat()) < 0
	})
	for _, mode := range []sim.Mode{sim.Falling, sim.Flying, sim.Swimming} {
		met.note(string(mode), row.Mode == mode)
	}
	for _, kind := range []sim.EventKind{sim.BeginTouch, sim.PushedOut, sim.Idle} {
		met.note(string(kind), slices.ContainsFunc(row.Events, func(n sim.Notice) bool { return n.Kind == kind }))
	}
	met.note("dropped moves", row.Dropped > 0)
}

// A shape is closed and faces outward if each edge is met once in each direction, and the volume is positive.
func TestOneSidedGamesGetClosedShapes(t *testing.T) {
	faces := 0
	for i, sc := range matches(toyWith(sim.Traits{OneSided: true, JumpSpeed: 400, Accepts: sim.Triangles}), 300) {
		open, volume := map[[2]geom.Vec3]bool{}, 0.0
		for _, polygon := range sc.Level.Polygons {
			points := polygon.Points
			for k, p := range points {
				next := points[(k+1)%len(points)]
				if open[[2]geom.Vec3{next, p}] {
					delete(open, [2]geom.Vec3{next, p})
				} else {
					open[[2]geom.Vec3{p, next}] = true
				}
				volume += points[0].Sub(sc.Players[0].At).Dot(p.Sub(points[0]).Cross(next.Sub(points[0])))
			}
			if faces++; len(open) == 0 {
				if volume <= 0 {
					t.Fatalf("match %d has a shape that faces inward", i)
				}
				volume = 0
			}
		}
		if len(open) > 0 {
			t.Fatalf("match %d has %d open edges", i, len(open))
		}
	}
	if faces < 1000 {
		t.Errorf("only %d faces were built", faces)
	}
}

func TestBriefAndVariedMatchesAreValid(t *testing.T) {
	for name, game := range map[string]*sim.Game{"reference": reference.Game(), "voxels": toyWith(voxels)} {
		for i, whole := range matches(game, 150) {
			brief := Brief(whole)
			if err := scenario.Validate(brief, game); err != nil || brief.Duration >= whole.Duration {
				t.Fatalf("%s, match %d: %v of %v are left: %v", name, i, brief.Duration, whole.Duration, err)
			}
			sc := whole
			for generation := range 3 {
				sc = rapid.Custom(func(t *rapid.T) *sim.Scenario { return Mutate(t, game, sc, "", 0) }).Example(3*i + generation)
				if err := scenario.Validate(sc, game); err != nil {
					t.Fatalf("%s, match %d, generation %d: %v", name, i, generation, err)
				}
			}
		}
	}
}
