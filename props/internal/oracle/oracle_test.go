package oracle

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

var (
	capsule = sim.Shape{Radius: 34, Height: 176}
	crate   = sim.Shape{Box: true, Radius: 30, Height: 180}
	floor   = box(-1000, -1000, -20, 1000, 1000, 0)
)

func box(x0, y0, z0, x1, y1, z1 float64) sim.Box {
	return sim.Box{Bounds: geom.Bounds{Min: geom.V(x0, y0, z0), Max: geom.V(x1, y1, z1)}}
}

func siteOf(boxes ...sim.Box) *Site { return Of(&sim.Level{Boxes: boxes}).Site() }

func randomPoint(r *rand.Rand, size float64) geom.Vec3 {
	return geom.V(r.Float64()-0.5, r.Float64()-0.5, r.Float64()-0.5).Scale(size)
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-4) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestGaps(t *testing.T) {
	s := siteOf(floor, box(100, -50, 0, 200, 50, 20), box(-900, -900, 0, -300, -300, 600))
	cube := &sim.Body{Box: geom.V(20, 20, 20)}
	for name, c := range map[string]struct {
		hull Hull
		want float64
	}{
		"capsule over the floor": {Pawn(capsule, geom.V(0, 0, 2), 0), 2},
		"capsule in the floor":   {Pawn(capsule, geom.V(0, 0, -3), 0), -3},
		"capsule by an edge":     {Pawn(capsule, geom.V(70, 0, 26), 0), 50 - 34},
		"box beside a step":      {Pawn(crate, geom.V(69, 0, 5), 0), 1},
		"box in a step":          {Pawn(crate, geom.V(74, 0, 5), 0), -4},
		"wholly inside a box":    {Pawn(capsule, geom.V(-600, -600, 212), 0), -300 - 34},
		"sphere":                 {Body(&sim.Body{Sphere: 10}, geom.V(0, 0, 14), geom.Quat{}), 4},
		"cube on its edge":       {Body(cube, geom.V(0, 0, 15), geom.AxisAngle(geom.V(1, 0, 0), 45)), 15 - 10*math.Sqrt2},
	} {
		near(t, name, Nearest(s.AppendContacts(nil, c.hull, 30)).Gap, c.want)
	}
}

func TestCapsuleGapAgreesWithSampling(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const stem, grid = 54, 80
	for range 300 {
		offset := randomPoint(r, 200)
		tri := geom.Triangle{randomPoint(r, 300).Add(offset), randomPoint(r, 300).Add(offset), randomPoint(r, 300).Add(offset)}
		if r.IntN(3) == 0 {
			tri[1].X, tri[1].Y = tri[0].X, tri[0].Y
		}
		sampled := math.Inf(1)
		for i := range grid + 1 {
			for j := range grid + 1 - i {
				p := tri[0].AddScaled(tri[1].Sub(tri[0]), float64(i)/grid).AddScaled(tri[2].Sub(tri[0]), float64(j)/grid)
				sampled = min(sampled, p.Dist(geom.V(0, 0, clamp(p.Z, stem))))
			}
		}
		if gap, _, _ := stemGap(stem, &tri, tri.Normal()); gap > sampled+1e-9 || gap < sampled-5 {
			t.Fatalf("gap to %v = %v, but sampling gives %v", tri, gap, sampled)
		}
	}
}

func TestTreeFindsWhatASearchOfAllFinds(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var all []geom.Bounds
	for i := range 2000 {
		p := randomPoint(r, float64(i%2)*1000)
		all = append(all, geom.Bounds{Min: p, Max: p}.Grow(r.Float64()*30))
	}
	index := newTree(all)
	for _, query := range all[:50] {
		var want []int32
		for i, b := range all {
			if b.Overlaps(query) {
				want = append(want, int32(i))
			}
		}
		got := index.appendMeeting(nil, query)
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("found %d items, want %d", len(got), len(want))
		}
	}
}

func TestSweeps(t *testing.T) {
	s := siteOf(floor, box(100, -50, 0, 200, 50, 20))
	for name, c := range map[string]struct {
		hull Hull
		move geom.Vec3
		want float64
	}{
		"capsule meets the edge": {Pawn(capsule, geom.V(0, 0, 2), 0), geom.V(200, 0, 0), 100 - 30},
		"box slides to the step": {Pawn(crate, geom.V(0, 0, 0), 0), geom.V(200, 0, 0), 70},
		"box lands":              {Pawn(crate, geom.V(80, 0, 50), 0), geom.V(0, 0, -100), 30},
		"capsule passes":         {Pawn(capsule, geom.V(0, 84.1, 0), 0), geom.V(300, 0, 0), 300},
	} {
		share, _ := s.Sweep(c.hull, c.move)
		near(t, name, share*c.move.Len(), c.want)
	}
}

func TestMovingBoxesStandWhereTheTimePutsThem(t *testing.T) {
	lift := box(-200, -20, -20, 200, 20, 0)
	lift.Spin = 90
	lift.Path = []sim.Waypoint{{}, {Time: 2 * time.Second, Offset: geom.V(0, 0, 400)}, {Time: 4 * time.Second}}
	s := siteOf(lift)
	s.Time = time.Second
	landed, _, ok := s.Drop(Pawn(capsule, geom.V(0, 150, 300), 0), 500, 0.7)
	if !ok {
		t.Fatal("no floor under the pawn")
	}
	near(t, "feet", landed.Feet().Z, 200)
	if n := s.Around(landed.Bounds(), s.Time).Movers; n != 1 {
		t.Errorf("%d movers around, want 1", n)
	}
}

func TestAMovingBoxMayHaveNoThickness(t *testing.T) {
	disc := box(-30, -30, 0, 30, 30, 0)
	disc.Spin = 90
	near(t, "gap", Nearest(siteOf(disc).AppendContacts(nil, Pawn(capsule, geom.V(0, 0, 2), 0), 30)).Gap, 2)
}

func TestBarrierAllowsAWayRound(t *testing.T) {
	s := siteOf(floor, box(0, -1000, 0, 1, 0, 400))
	for y, blocked := range map[float64]bool{-500: true, -10: false, 40: false} {
		p := Passage{From: geom.V(-50, y, 36), To: geom.V(50, y, 36), Radius: 34, Detour: 40}
		if got := s.Barrier(p) != nil; got != blocked {
			t.Errorf("at y = %v, blocked = %v", y, got)
		}
	}
}

func TestClimbStopsAtTheFirstHighStep(t *testing.T) {
	s := siteOf(floor, box(10, -50, 0, 99, 50, 30), box(12, -50, 0, 99, 50, 60), box(14, -50, 0, 99, 50, 96))
	near(t, "top", s.Climb(Pawn(capsule, geom.Vec3{}, 0).Bounds(), 35, 35, 0.7), 60)
}
