package shrink_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// when is a test that reads the scenario and runs nothing.
func when(holds func(*sim.Scenario) bool) shrink.Test {
	return func(_ context.Context, sc *sim.Scenario) (*sim.Finding, error) {
		if holds(sc) {
			return &sim.Finding{Entity: "a"}, nil
		}
		return nil, nil
	}
}

// This test lets every shape and start change as it likes, so only the shrinker's own care keeps them legal.
func TestGeneratedCasesStayLegal(t *testing.T) {
	const skin = 0.1
	oneSided := *game
	oneSided.Traits = func(settings sim.Settings) sim.Traits {
		traits := game.Traits(settings)
		traits.OneSided, traits.Skin = true, skin
		return traits
	}
	scenarios, err := fuzz.Scenarios(&oneSided, nil)
	check(t, err)
	room := func(sc *sim.Scenario, p sim.Player) float64 {
		traits, _ := edit.Traits(&oneSided, sc.Tuning)
		site := oracle.Of(sc.Level).Site()
		site.Time = p.Join
		return min(skin, oracle.Nearest(site.AppendContacts(nil, oracle.Pawn(traits.Shape, p.At, 0), skin)).Gap)
	}
	property := func(sc *sim.Scenario) {
		r, err := shrink.Scenario(t.Context(), &oneSided, sc, when(func(c *sim.Scenario) bool {
			return len(c.Players) == len(sc.Players) && len(c.Level.Boxes) >= len(sc.Level.Boxes) && 2*len(c.Level.Polygons) >= len(sc.Level.Polygons)
		}), shrink.Options{MaxRuns: 250})
		check(t, err)
		small := r.Scenario
		for i, box := range sc.Level.Boxes {
			if was, is := thickness(box), thickness(small.Level.Boxes[i]); is < min(was, 10)-1e-6 {
				t.Errorf("box %d was %v cm thick, and is %v", i+1, was, is)
			}
		}
		for i, p := range small.Players {
			if was, is := room(sc, sc.Players[i]), room(small, p); is < was-1e-6 {
				t.Errorf("%s had %v cm of room, and has %v", p.Name, was, is)
			}
		}
		if open, volume := closure(small.Level.Polygons); open > 0 || volume <= 0 && len(small.Level.Polygons) > 0 {
			t.Errorf("the polygons have %d open edges, and hold %v cm³", open, volume)
		}
		if t.Failed() {
			t.Fatalf("from\n%s\nto\n%s", text(t, sc), text(t, small))
		}
	}
	short := scenarios.Filter(func(sc *sim.Scenario) bool { return len(sc.Level.Polygons) <= 36 })
	for seed := range 25 {
		property(short.Example(seed))
	}
}

func thickness(b sim.Box) float64 {
	size := b.Max.Sub(b.Min)
	return min(size.X, size.Y, size.Z)
}

// closure counts the edges that no face runs back along, and sums the volume, which is positive if faces look outward.
func closure(faces []sim.Polygon) (open int, volume float64) {
	runs := map[[2]geom.Vec3]int{}
	for _, face := range faces {
		for i, a := range face.Points {
			b := face.Points[(i+1)%len(face.Points)]
			runs[[2]geom.Vec3{a, b}]++
			runs[[2]geom.Vec3{b, a}]--
			volume += face.Points[0].Dot(a.Cross(b)) / 6
		}
	}
	for _, n := range runs {
		open += max(0, n)
	}
	return open, volume
}

func TestFairMinima(t *testing.T) {
	const player = "seconds = 0.1\nplayer = [{name = 'a', at = [0, 0, 2.15]}]\n"
	hasBox := func(sc *sim.Scenario) bool { return len(sc.Players) == 1 && len(sc.Level.Boxes) == 1 }
	for name, c := range map[string]struct {
		from  string
		needs func(*sim.Scenario) bool
		want  string
	}{
		"a floor keeps its depth": {player + "box = [{min = [-512, -512, -20], max = [512, 512, 0]}]", hasBox,
			player + "box = [{min = [-500, -500, -20], max = [500, 500, 0]}]"},
		"a sliver becomes a wall": {player + "box = [{min = [200, -100, 0], max = [200.1, 100, 300]}]", hasBox,
			player + "box = [{min = [180, -100, 0], max = [200, 100, 300]}]"},
		"a wall that must be thin stays so": {player + "box = [{min = [200, -100, 0], max = [200.1, 100, 300]}]",
			func(sc *sim.Scenario) bool { return hasBox(sc) && thickness(sc.Level.Boxes[0]) < 1 },
			player + "box = [{min = [200, -100, 0], max = [200.1, 100, 300]}]"},
		// The radius is 34 cm, so a wall at 0 or 30 would be in the pawn.
		"a wall keeps out of the start": {player + "box = [{min = [34.6, -100, 0], max = [300, 100, 300]}]", hasBox,
			player + "box = [{min = [40, -100, 0], max = [300, 100, 300]}]"},
		"pawns keep out of each other": {
			"seconds = 0.1\nplayer = [{name = 'a', at = [-36, 0, 2.15]}, {name = 'b', at = [37, 0, 2.15]}]",
			func(sc *sim.Scenario) bool { return len(sc.Players) == 2 },
			"seconds = 0.1\nplayer = [{name = 'a', at = [-40, 0, 2.15]}, {name = 'b', at = [40, 0, 2.15]}]"},
		"a setting is rounded": {player + "tuning = {gravity = 1234.5, max_speed = 777}",
			func(sc *sim.Scenario) bool { return len(sc.Players) == 1 && sc.Tuning["gravity"] > 1100 },
			player + "tuning = {gravity = 1200}"},
		"an expectation loses its other parts": {player + "expect = [{entity = 'a', x = [1, 2], z = [0, 9], mode = 'walking'}]",
			func(sc *sim.Scenario) bool { return len(sc.Expects) == 1 && sc.Expects[0].X != nil },
			player + "expect = [{entity = 'a', x = [1, 2]}]"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := shrink.Scenario(t.Context(), game, parse(t, c.from), when(c.needs), shrink.Options{})
			check(t, err)
			wantScenario(t, got, c.want)
		})
	}
}

func TestASolidOfAMeshStaysWhole(t *testing.T) {
	sc := parse(t, "seconds = 1\nplayer = [{name = 'a', at = [0, 0, 2.15], script = [{time = 0, forward = 1}]}]")
	var mesh sim.Mesh
	for _, b := range []geom.Bounds{
		{Min: geom.V(-900, -900, -50), Max: geom.V(900, 900, 0)}, {Min: geom.V(200, -300, 0), Max: geom.V(400, 300, 300)},
		{Min: geom.V(-800, 0, 0), Max: geom.V(-700, 100, 100)},
	} {
		triangles := b.Triangles()
		mesh.Triangles = append(mesh.Triangles, triangles[:]...)
	}
	sc.Level = &sim.Level{Meshes: []sim.Mesh{mesh}}
	r, err := shrink.Finding(t.Context(), game, sc, firstFinding(t, game, sc, noWalls), shrink.Options{Rules: []props.Rule{noWalls}})
	check(t, err)
	if level := r.Scenario.Level; len(level.Boxes) != 2 || len(level.Polygons)+len(level.Meshes) > 0 {
		t.Errorf("want the floor and the wall, as two boxes:\n%s", text(t, r.Scenario))
	}
}

func TestCircumstanceAndSizeStay(t *testing.T) {
	// A smaller case could show this anywhere, and by a hair.
	tooFast := props.Rule{Name: "too-fast", Watch: func(props.Subject) props.Judge {
		return func(_, row *sim.Row) *sim.Finding {
			if over := math.Abs(row.Vel.Y) - 50; row.Role == sim.Authority && over > 0 {
				return &sim.Finding{Kind: "sideways", Size: over, Unit: "cm/s"}
			}
			return nil
		}
	}}
	sc := parse(t, `seconds = 2
box = [{min = [-2000, -2000, -20], max = [2000, 2000, 0]}, {min = [100, -2000, 0], max = [200, 2000, 300]}]
player = [{name = "a", at = [0, 0, 2.15], script = [{time = 0, forward = 1}, {time = 1, yaw = 60}]}]`)
	found := firstFinding(t, game, sc, tooFast)
	r, err := shrink.Finding(t.Context(), game, sc, found, shrink.Options{Rules: []props.Rule{tooFast}, AllRules: true})
	check(t, err)
	if found.Circumstance != "ground wall" || r.Finding.Signature() != found.Signature() || r.Scenario.Duration > time.Second {
		t.Errorf("%s became %s:\n%s", found.Signature(), r.Finding.Signature(), text(t, r.Scenario))
	}
}

func TestShrunkExpectationHasNoNeedlessInput(t *testing.T) {
	sc := parse(t, `seconds = 3
box = [{min = [-1000, -1000, -100], max = [1000, 1000, 0]}, {min = [200, -300, 0], max = [300, 300, 300]}]
expect = [{entity = "a", from = 3, x = [900, 2000]}]
[[player]]
name = "a"
at = [0, 0, 2.15]
script = [{time = 0, forward = 1, pitch = 20}, {time = 0.5, jump = true}, {time = 1, jump = false, crouch = true}, {time = 2, walk = true}]`)
	r, err := shrink.Finding(t.Context(), game, sc, firstFinding(t, game, sc), shrink.Options{})
	check(t, err)
	got := text(t, r.Scenario)
	if slices.ContainsFunc([]string{"pitch", "jump", "crouch", "walk"}, func(key string) bool { return strings.Contains(got, key) }) {
		t.Errorf("walking forward is enough:\n%s", got)
	}
}

func TestForEndsARunThatIsUnderWay(t *testing.T) {
	runs := 0
	stalls := func(ctx context.Context, _ *sim.Scenario) (*sim.Finding, error) {
		if runs++; runs > 2 {
			<-ctx.Done()
		}
		return &sim.Finding{}, ctx.Err()
	}
	r, err := shrink.Scenario(t.Context(), game, parse(t, clutter), stalls, shrink.Options{For: 20 * time.Millisecond})
	if err != nil || r.Complete || r.Runs > 2 {
		t.Errorf("%+v, %v", r, err)
	}
}
