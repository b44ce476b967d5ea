package shrink_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

var game = reference.Game()

func parse(tb testing.TB, text string) *sim.Scenario {
	tb.Helper()
	sc, err := scenario.Parse("test.toml", []byte(text), game)
	if err != nil {
		tb.Fatal(err)
	}
	return sc
}

func text(tb testing.TB, sc *sim.Scenario) string {
	tb.Helper()
	data, err := scenario.Marshal(sc, game)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func wantScenario(t *testing.T, got *shrink.Result, want string) {
	t.Helper()
	if diff := cmp.Diff(text(t, parse(t, want)), text(t, got.Scenario)); diff != "" || !got.Complete {
		t.Errorf("complete: %v; not the minimum (-want +got):\n%s", got.Complete, diff)
	}
}

// firstFinding runs a scenario as the run command would, from its text.
func firstFinding(tb testing.TB, game *sim.Game, sc *sim.Scenario, rules ...props.Rule) sim.Finding {
	tb.Helper()
	report, err := props.Run(tb.Context(), game, parse(tb, text(tb, sc)), props.Options{Rules: rules})
	if err != nil || report.Passed() {
		tb.Fatalf("no finding (%v) in\n%s", err, text(tb, sc))
	}
	return report.Findings[0]
}

const clutter = `
seconds = 6
seed = 9
counter_start = 77
server = {hz = 30, snapshot_hz = 10, hitches = [{time = 1, seconds = 0.2}]}
tuning = {max_speed = 500, gravity = 700}
box = [
  {min = [-5000, -5000, -20], max = [5000, 5000, 0]},
  {name = "lift", min = [312.34, 98.7, 0], max = [417, 230, 104], spin = 30, path = [{time = 0, offset = [0, 0, 0]}, {time = 1, offset = [0, 0, 9]}]},
]
polygon = [{points = [[900, 0, 0], [900, 90, 0], [900, 0, 90]]}]
body = [{name = "ball", sphere = 20, at = [0, 900, 20], driver = "a"}]
event = [
  {time = 0, entity = "b", impulse = [123.4, 0, 0]},
  {time = 2, entity = "a", teleport = [0, 0, 50]},
  {time = 3, entity = "ball", impulse = [0, 0, 300]},
]

[[player]]
name = "a"
at = [0, 0, 2.15]
link = "bad"
script = [{time = 0, forward = 1}, {time = 1, jump = true}]

[[player]]
name = "b"
at = [-213.7, 18.2, 2.15]
hz = 144
weapon_penalty = 0.2
link = {delay_ms = 80, jitter_ms = 10, loss = 0.1, duplicate = 0.1, outages = [[1, 1.2], [2, 2.5]]}
script = [{time = 0.02, right = 0.4, yaw = 33.3, crouch = true, walk = true}, {time = 0.05, jump = true}, {time = 4, right = 0}]
`

// These tests read the scenario and run nothing, so each minimum follows from its test alone.
func TestExactMinima(t *testing.T) {
	b := func(sc *sim.Scenario) sim.Player {
		if p := sc.Player("b"); p != nil {
			return *p
		}
		return sim.Player{}
	}
	const plainB = "seconds = 0.1\n[[player]]\nname = 'b'\nat = [-200, 0, 2.15]\n"
	for name, c := range map[string]struct {
		needs func(*sim.Scenario) bool
		want  string
	}{
		"a player":  {func(sc *sim.Scenario) bool { return b(sc).Name != "" }, plainB},
		"a rate":    {func(sc *sim.Scenario) bool { return b(sc).Hz > 100 }, plainB + "hz = 120"},
		"a fault":   {func(sc *sim.Scenario) bool { return b(sc).Link.Down.Loss > 0 }, plainB + "link = {down = {loss = 0.1}}"},
		"a setting": {func(sc *sim.Scenario) bool { return b(sc).Name != "" && sc.Tuning["gravity"] == 700 }, plainB + "[tuning]\ngravity = 700"},
		"a button": {func(sc *sim.Scenario) bool {
			return slices.ContainsFunc(b(sc).Script, func(c sim.Cue) bool { return c.Input.Crouch })
		}, plainB + "script = [{time = 0, crouch = true}]"},
		"an event": {func(sc *sim.Scenario) bool {
			return slices.ContainsFunc(sc.Events, func(e sim.Event) bool { return e.Entity == "b" && e.Vector.X > 110 })
		}, plainB + "[[event]]\ntime = 0\nentity = 'b'\nimpulse = [120, 0, 0]"},
		"a shape": {func(sc *sim.Scenario) bool {
			return b(sc).Name != "" && slices.ContainsFunc(sc.Level.Boxes, func(box sim.Box) bool { return box.Spin != 0 && box.Min.X > 312 })
		}, plainB + "[[box]]\nname = 'lift'\nmin = [312.3, 100, 0]\nmax = [400, 200, 100]\nspin = 30"},
	} {
		t.Run(name, func(t *testing.T) {
			sc := parse(t, clutter)
			got, err := shrink.Scenario(t.Context(), game, sc, func(_ context.Context, sc *sim.Scenario) (*sim.Finding, error) {
				if c.needs(sc) {
					return &sim.Finding{Entity: "b"}, nil
				}
				return nil, nil
			}, shrink.Options{})
			if err != nil {
				t.Fatal(err)
			}
			wantScenario(t, got, c.want)
			if text(t, sc) != text(t, parse(t, clutter)) {
				t.Error("the caller's scenario was changed")
			}
		})
	}
}

func TestBoundsAndErrors(t *testing.T) {
	always := func(context.Context, *sim.Scenario) (*sim.Finding, error) { return &sim.Finding{}, nil }
	never := func(context.Context, *sim.Scenario) (*sim.Finding, error) { return nil, nil }
	if _, err := shrink.Scenario(t.Context(), game, parse(t, clutter), never, shrink.Options{}); !errors.Is(err, shrink.ErrNotShown) {
		t.Errorf("with nothing to show: %v", err)
	}
	if r, err := shrink.Scenario(t.Context(), game, parse(t, clutter), always, shrink.Options{MaxRuns: 2}); err != nil || r.Runs != 2 || r.Complete {
		t.Errorf("with two runs allowed: %+v, %v", r, err)
	}
	ctx, stop := context.WithCancel(t.Context())
	r, err := shrink.Scenario(ctx, game, parse(t, clutter), always, shrink.Options{Progress: func(shrink.Result) { stop() }})
	if err != nil || r.Runs != 1 || r.Complete || r.Scenario.Duration != 100*time.Millisecond {
		t.Errorf("stopped after its first step, which cuts the end: %+v, %v", r, err)
	}
}

// noWalls breaks when a walking pawn runs into a wall.
var noWalls = props.Rule{Name: "no-walls", Watch: func(props.Subject) props.Judge {
	return func(_, row *sim.Row) *sim.Finding {
		hit := slices.ContainsFunc(row.Events, func(n sim.Notice) bool { return n.Kind == sim.HitWall })
		if hit && row.Role == sim.Authority && row.Mode == sim.Walking {
			return &sim.Finding{Kind: "hit", Message: "it hit a wall"}
		}
		return nil
	}
}}

func TestLongWalkOnAMeshKeepsOneFloorAndOneWall(t *testing.T) {
	sc := parse(t, `
seconds = 12
[[player]]
name = "idle"
at = [50, 1500, 2.15]
[[player]]
name = "walker"
at = [50, 50, 2.15]
link = "average"
script = [{time = 1, forward = 1}, {time = 2, jump = true}, {time = 3, jump = false, crouch = true}, {time = 4, crouch = false}]`)
	var mesh sim.Mesh
	for x := 0.0; x < 6000; x += 500 {
		for y := -2000.0; y < 2000; y += 500 {
			top := geom.Bounds{Min: geom.V(x, y, -1), Max: geom.V(x+500, y+500, 0)}.Triangles()
			mesh.Triangles = append(mesh.Triangles, top[2], top[3])
		}
	}
	wall := geom.Triangle{geom.V(4900, -1000, 0), geom.V(4900, 1000, 0), geom.V(4900, 0, 1000)}
	mesh.Triangles = append(mesh.Triangles, wall)
	sc.Level = &sim.Level{Meshes: []sim.Mesh{mesh}}

	found := firstFinding(t, game, sc, noWalls)
	var texts []string
	for range 2 {
		r, err := shrink.Finding(t.Context(), game, sc, found, shrink.Options{Rules: []props.Rule{noWalls}})
		if err != nil {
			t.Fatal(err)
		}
		s := r.Scenario
		texts = append(texts, text(t, s))
		if len(s.Players) != 1 || len(s.Players[0].Script) != 1 || len(s.Level.Meshes) != 0 || len(s.Level.Polygons) != 2 ||
			s.Duration > 500*time.Millisecond || s.Players[0].At.Len() > 200 || strings.Contains(texts[0], "link") {
			t.Fatalf("want one player near the origin, one cue, two polygons and half a second:\n%s", texts[0])
		}
		if again := firstFinding(t, game, s, noWalls); again != r.Finding {
			t.Errorf("the saved scenario gives %v, not %v", again, r.Finding)
		}
	}
	if texts[0] != texts[1] {
		t.Errorf("two runs differ:\n%s", cmp.Diff(texts[0], texts[1]))
	}
}

// Dropping the wall, the floor or the input would fail the expectation too, but not in the same way.
func TestExpectationKeepsItsCause(t *testing.T) {
	const wallInTheWay = `
box = [{min = [-1000, -1000, -100], max = [1000, 1000, 0]}, {min = [200, -100, 0], max = [300, 100, 300]}]
`
	sc := parse(t, "seconds = 5"+wallInTheWay+`
polygon = [{points = [[0, 500, 0], [90, 500, 0], [0, 500, 90]]}]
player = [{name = "a", at = [0, 0, 2.15], script = [{time = 2, forward = 1}]}, {name = "b", at = [0, -500, 2.15]}]
expect = [{entity = "b", mode = "walking"}, {entity = "a", from = 4, x = [900, 2000]}]`)
	r, err := shrink.Finding(t.Context(), game, sc, firstFinding(t, game, sc), shrink.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// The wait goes, but the two seconds of walking stay, or 900 cm would be out of reach with no wall too.
	wantScenario(t, r, "seconds = 2"+wallInTheWay+`
player = [{name = "a", at = [0, 0, 2.15], script = [{time = 0, forward = 1}]}]
expect = [{entity = "a", from = 2, x = [900, 2000]}]`)
}

func TestShrunkExpectationHoldsOnceFixed(t *testing.T) {
	for _, expect := range []string{"from = 2, x = [900, inf]", "travel = [900, inf]"} {
		sc := parse(t, `seconds = 2
tuning = {max_step = 10}
box = [{min = [-500, -500, -20], max = [2000, 500, 0]}, {min = [200, -500, 0], max = [2000, 500, 30]}]
player = [{name = "a", at = [0, 0, 2.15], script = [{time = 0, forward = 1}]}]
expect = [{entity = "a", `+expect+"}]")
		r, err := shrink.Finding(t.Context(), game, sc, firstFinding(t, game, sc), shrink.Options{})
		if err != nil {
			t.Fatal(err)
		}
		r.Scenario.Tuning = nil
		if report, err := props.Run(t.Context(), game, r.Scenario, props.Options{}); err != nil || !report.Passed() {
			t.Errorf("with the usual step height it still fails (%v):\n%s", err, text(t, r.Scenario))
		}
	}
}

// The kerb would round to 100 cm, and the pawn never gets to the platform behind it.
func TestShrunkExpectationKeepsTheObstacleAndTheWayOn(t *testing.T) {
	sc := parse(t, `seconds = 3
box = [
  {min = [-500, -500, -20], max = [250, 500, 0]}, {min = [200, -500, 0], max = [500, 500, 60]},
  {min = [500, -500, 0], max = [3000, 500, 60]}, {min = [0, 900, 0], max = [100, 1000, 60]},
]
player = [{name = "a", at = [0, 0, 2.15], script = [{time = 0, forward = 1}]}]
expect = [{entity = "a", from = 3, x = [1200, inf], z = [60, 65]}]`)
	r, err := shrink.Finding(t.Context(), game, sc, firstFinding(t, game, sc), shrink.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Scenario.Level.Boxes) != 3 || strings.Contains(r.Finding.Message, "line") {
		t.Errorf("want three boxes, and no line of the old file in %q:\n%s", r.Finding.Message, text(t, r.Scenario))
	}
	r.Scenario.Tuning = sim.Settings{"max_step": 70}
	if report, err := props.Run(t.Context(), game, r.Scenario, props.Options{}); err != nil || !report.Passed() {
		t.Errorf("with a step as high as the kerb it still fails (%v):\n%s", err, text(t, r.Scenario))
	}
}

// In the round trip of 0.2 s, 500 cm/s take the pawn about a metre from where its client has it.
func TestCorrectionForAnEventKeepsItsPull(t *testing.T) {
	sc := parse(t, `seconds = 3
box = [{min = [-9000, -9000, -20], max = [9000, 9000, 0]}]
event = [{time = 1, entity = "a", impulse = [0, 400, 300]}]
player = [{name = "a", at = [0, 0, 2.15], link = {delay_ms = 100}}]`)
	r, err := shrink.Correction(t.Context(), game, sc, "a", 1, shrink.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var pull float64
	if _, err := fmt.Sscanf(r.Finding.Message, "corrected by %f", &pull); err != nil || pull < 60 || pull > 140 {
		t.Errorf("%s:\n%s", r.Finding.Message, text(t, r.Scenario))
	}
}

func TestChosenCorrection(t *testing.T) {
	sc := parse(t, `
seconds = 6
box = [{min = [-9000, -9000, -20], max = [9000, 9000, 0]}]
event = [{time = 1, entity = "a", teleport = [500, 0, 2.15]}, {time = 5, entity = "a", impulse = [0, 0, 300]}]
[[player]]
name = "a"
at = [0, 0, 2.15]
script = [{time = 0, forward = 1}]
link = {delay_ms = 50, outages = [[2.5, 3.2]]}`)
	for number, want := range map[int64]string{1: "teleport", 2: "outages"} {
		r, err := shrink.Correction(t.Context(), game, sc, "a", number, shrink.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := text(t, r.Scenario)
		for _, cause := range []string{"teleport", "outages", "impulse"} {
			if strings.Contains(got, cause) != (cause == want) || r.Scenario.Duration > 1500*time.Millisecond {
				t.Errorf("correction %d should keep only %s, and be short:\n%s", number, want, got)
			}
		}
		if f := firstFinding(t, game, r.Scenario); f.Signature() != r.Finding.Signature() || f.Time != r.Finding.Time {
			t.Errorf("running it gives %v, not %v", f, r.Finding)
		}
	}
	if _, err := shrink.Correction(t.Context(), game, sc, "a", 99, shrink.Options{}); err == nil || !strings.Contains(err.Error(), "no correction 99") {
		t.Errorf("a correction that never came: %v", err)
	}
}
