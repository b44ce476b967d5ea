package collide

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestSweepAgreesWithPlainSearch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	hits := 0
	for range 600 {
		triangle, c := randomTriangle(r), &Capsule{randomPoint(r, 200), radius, height}
		move := triangle[r.IntN(3)].Sub(c.Feet).Add(randomPoint(r, 120))
		if searchedGap(c, triangle) < skin {
			continue
		}
		var hit Hit
		blocked := NewScene(levelOf(triangle)).Sweep(&hit, c, move, skin)
		for i := range 9 {
			if gap := searchedGap(c.At(c.Feet.AddScaled(move, hit.Fraction*float64(i)/8)), triangle); gap < skin-2*graze {
				t.Fatalf("%v moved by %v comes within %v of %v", c, move, gap, triangle)
			}
		}
		if blocked {
			hits++
			end := c.At(c.Feet.AddScaled(move, hit.Fraction))
			near(t, "the gap where it stops", searchedGap(end, triangle), skin, 1e-5)
			near(t, "the point's distance from the triangle", searchedGap(&Capsule{Feet: hit.Point}, triangle), 0, 1e-3)
			near(t, "the point's distance from the capsule", searchedGap(end, geom.Triangle{hit.Point, hit.Point, hit.Point}), skin, 1e-5)
		}
	}
	if hits < 100 {
		t.Errorf("only %d sweeps hit anything", hits)
	}
}

func TestABoxBlocksAsItsTrianglesDo(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	b := box(-50, -80, -30, 60, 70, 40)
	triangles := b.Triangles()
	whole, cut := sceneOf(b), NewScene(levelOf(triangles[:]...))
	for range 2000 {
		c := &Capsule{randomPoint(r, 1).Unit().Scale(400), radius, height}
		move := randomPoint(r, 100).Sub(c.Feet)
		var got, want Hit
		if blocked := whole.Sweep(&got, c, move, skin); blocked != cut.Sweep(&want, c, move, skin) {
			t.Fatalf("%v moved by %v: only one is blocked", c, move)
		} else if blocked {
			near(t, "fraction", got.Fraction, want.Fraction, 1e-8)
			near(t, "distance to the triangle named", searchedGap(&Capsule{Feet: got.Point}, triangles[got.Triangle()]), 0, 1e-5)
		}
	}
}

func TestAnswersDoNotDependOnEarlierQueries(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	var triangles []geom.Triangle
	for range 150 {
		triangle, shift := randomTriangle(r), randomPoint(r, 700)
		triangles = append(triangles, geom.Triangle{triangle[0].Add(shift), triangle[1].Add(shift), triangle[2].Add(shift)})
	}
	level := levelOf(append(triangles, triangles...)...)
	used, c := NewScene(level), capsuleAt(0, 0, 0)
	for range 20000 {
		move := randomPoint(r, 20).AddScaled(c.Feet, -0.002)
		var got, want Hit
		blocked := used.Sweep(&got, c, move, skin)
		if NewScene(level).Sweep(&want, c, move, skin); got != want {
			t.Fatalf("a used scene gives %+v, a fresh one %+v", got, want)
		}
		if blocked && got.Triangle() >= len(triangles) {
			t.Fatalf("a tie went to triangle %d, not to its earlier twin", got.Triangle())
		}
		if a, b := used.Contacts(nil, c, 5), NewScene(level).Contacts(nil, c, 5); len(a) != len(b) {
			t.Fatalf("a used scene has %d contacts, a fresh one %d", len(a), len(b))
		}
		c.Feet = c.Feet.AddScaled(move, got.Fraction)
	}
}

func TestSeamsCatchNothingAtAnyAngleOrOffset(t *testing.T) {
	for _, offset := range []float64{0, 5e7, -1e8} {
		for degrees := 0.0; degrees < 90; degrees += 7 {
			place := func(x, y, z float64) geom.Vec3 { return geom.V(x, y, z).Turn(degrees).Add(geom.V(offset, offset, 0)) }
			var wall []geom.Triangle
			for x := -100.0; x < 1000; x += 13 {
				wall = append(wall, geom.Triangulate([]geom.Vec3{place(x, 0, 0), place(x+13, 0, 0), place(x+13, 0, 300), place(x, 0, 300)})...)
			}
			scene, c := NewScene(levelOf(wall...)), &Capsule{place(0, -50, 0), radius, height}
			var hit Hit
			into := geom.V(0, 40, 0).Turn(degrees)
			scene.Sweep(&hit, c, into, skin)
			near(t, "the way to the wall", 40*hit.Fraction, 50-radius-skin, 1e-6)
			if scene.Sweep(&hit, c.At(c.Feet.AddScaled(into, hit.Fraction)), geom.V(900, 0, 50).Turn(degrees), skin) {
				t.Errorf("at %v° and %v cm out, a seam stops the slide at %v", degrees, offset, hit.Fraction)
			}
		}
	}
}

func TestInsideTheSkinOnlyGoingDeeperIsBlocked(t *testing.T) {
	scene := sceneOf(box(-500, -500, -20, 500, 500, 0))
	for _, z := range []float64{0.05, 0, -5} {
		for rise, want := range map[float64]bool{1: false, 0: false, -1e-3: true} {
			var hit Hit
			if got := scene.Sweep(&hit, capsuleAt(0, 0, z), geom.V(100, 0, rise), skin); got != want || got && hit.Fraction != 0 {
				t.Errorf("from %v rising %v: blocked %v at %v", z, rise, got, hit.Fraction)
			}
		}
	}
}

func TestMovingBoxesAndActors(t *testing.T) {
	paddle := box(-200, -10, 0, 200, 10, 300)
	paddle.Name, paddle.Spin = "paddle", 45
	paddle.Path = []sim.Waypoint{{}, {Time: 4 * time.Second, Offset: geom.V(400, 0, 0)}}
	scene := sceneOf(paddle)
	scene.SetTime(2 * time.Second) // a quarter turn, and 200 along
	scene.SetActors([]Actor{{"b", *capsuleAt(-100, 150, 0)}})
	reach := func() (float64, *Hit) {
		var hit Hit
		scene.Sweep(&hit, capsuleAt(-500, 150, 0), geom.V(1000, 0, 0), skin)
		return -500 + 1000*hit.Fraction, &hit
	}
	x, hit := reach()
	if near(t, "x at the actor", x, -100-2*radius-skin, 1e-6); !hit.Actor() || hit.Shape() != "b" || hit.Triangle() != -1 {
		t.Errorf("hit %q", hit.Shape())
	}
	scene.SkipActors = true
	x, hit = reach()
	if near(t, "x at the paddle", x, 190-radius-skin, 1e-6); !hit.Moving() || hit.Shape() != "paddle" || hit.Box() != 0 {
		t.Errorf("hit %q", hit.Shape())
	}
	scene.SkipLevel = true
	x, _ = reach()
	near(t, "x with nothing in the way", x, 500, 0)
}

func TestSweepBox(t *testing.T) {
	cube := geom.Bounds{Min: geom.V(-10, -10, 0), Max: geom.V(10, 10, 20)}
	for degrees := 0.0; degrees < 80; degrees += 10 {
		place := func(y, z float64) geom.Vec3 { return geom.V(0, y, z).Turn(degrees).Add(geom.V(100, 0, 0)) }
		spun := box(100-1e-9, -500, -100, 100+1e-9, 500, 100)
		spun.Spin = degrees
		for _, scene := range []*Scene{NewScene(levelOf(geom.Triangle{place(-500, -100), place(500, -100), place(0, 900)})), sceneOf(spun)} {
			scene.SetTime(time.Second)
			var hit Hit
			scene.SweepBox(&hit, cube, geom.V(200, 0, 0), skin)
			sin, cos := math.Sincos(geom.Radians(degrees))
			near(t, "x", 200*hit.Fraction, 100-(10*cos+10*sin+skin)/cos, 1e-6)
			near(t, "normal", hit.Normal.Dist(geom.V(-cos, -sin, 0)), 0, 1e-9)
		}
	}
	tiles := sceneOf(box(-100, -100, -9, 50, 100, -skin), box(50, -100, -9, 200, 100, -skin), box(150, 20, -9, 200, 100, 50))
	if tiles.SweepBox(&Hit{}, cube, geom.V(200, 0, 0), skin) {
		t.Error("a seam in the floor, or a box beside the way, stopped the slide")
	}
}

func TestTouchesComeInOrder(t *testing.T) {
	far, thin, around := box(400, -50, 0, 600, 50, 200), box(200, -50, 0, 201, 50, 200), box(-10, -50, 0, 10, 50, 200)
	far.Kind, thin.Kind, around.Kind = sim.TriggerBox, sim.TriggerBox, sim.TriggerBox
	got := sceneOf(far, thin, around).Touches(nil, capsuleAt(0, 0, 0), geom.V(500, 0, 0))
	want := []Touch{{2, 0, false}, {1, (200 - radius) / 500, false}, {0, (400 - radius) / 500, true}}
	if len(got) != len(want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	for i := range want {
		if near(t, "fraction", got[i].Fraction, want[i].Fraction, 1e-9); got[i].Box != want[i].Box || got[i].Stays != want[i].Stays {
			t.Errorf("got %v, want %v", got[i], want[i])
		}
	}
}

func TestStackedWaterHasOneSurface(t *testing.T) {
	upper, lower := box(0, 0, 100, 50, 100, 250), box(0, 0, 0, 100, 100, 100)
	upper.Kind, lower.Kind = sim.WaterBox, sim.WaterBox
	scene := sceneOf(upper, lower)
	for x, want := range map[float64]float64{25: 250, 75: 100} {
		if surface, in := scene.Water(geom.V(x, 50, 10)); !in || surface != want {
			t.Errorf("at x = %v the surface is %v (%v), want %v", x, surface, in, want)
		}
	}
	if _, in := scene.Water(geom.V(75, 50, 101)); in {
		t.Error("a point over the surface is in the water")
	}
}

func TestTrianglesListsWhatIsNear(t *testing.T) {
	level := levelOf(geom.Triangle{{X: 900}, {X: 901}, {X: 900, Y: 1}}, geom.Triangle{{}, {X: 1}, {Y: 1}})
	level.Boxes = []sim.Box{box(-50, -50, -20, 50, 50, 0)}
	got := NewScene(level).Triangles(nil, geom.Bounds{}.Grow(5))
	if len(got) != 3 || got[0] != level.Meshes[0].Triangles[1] || got[1].Normal().Z != 1 {
		t.Errorf("got %v, want the second triangle and the box's top", got)
	}
}
