package geom_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/retick/retick/sim/geom"
)

func outline(xy ...float64) (corners []geom.Vec3) {
	for i := 0; i < len(xy); i += 2 {
		corners = append(corners, geom.V(xy[i], xy[i+1], 0))
	}
	return corners
}

// wantCovered compares the triangles' area with the shoelace formula's. Any overlap or spill makes it too large.
func wantCovered(t *testing.T, name string, corners []geom.Vec3) {
	t.Helper()
	var twice geom.Vec3
	for i, p := range corners {
		twice = twice.Add(p.Cross(corners[(i+1)%len(corners)]))
	}
	var area float64
	triangles := geom.Triangulate(corners)
	for _, triangle := range triangles {
		area += triangle.Area()
	}
	if want := twice.Len() / 2; len(triangles) != len(corners)-2 || math.Abs(area-want) > 1e-9*(1+want) {
		t.Fatalf("%s: %d triangles of area %v, want %d of %v: %.3v", name, len(triangles), area, len(corners)-2, want, corners[:min(len(corners), 60)])
	}
}

func wantCoveredEveryWay(t *testing.T, name string, corners []geom.Vec3) {
	t.Helper()
	for range 2 {
		for start := range corners {
			turned := slices.Concat(corners[start:], corners[:start])
			for range 3 {
				wantCovered(t, name, turned)
				for i, p := range turned {
					turned[i] = geom.V(p.Z, p.X, p.Y)
				}
			}
		}
		slices.Reverse(corners)
	}
}

func TestTriangulateAwkwardOutlines(t *testing.T) {
	for name, corners := range map[string][]geom.Vec3{
		"dart":      outline(0, 0, 2, 1, 4, 0, 2, 4),
		"in line":   outline(0, 0, 1, 0, 2, 0, 2, 1, 1, 1, 1, 2, 0, 2, 0, 1),
		"repeats":   outline(0, 0, 0, 0, 2, 0, 2, 1, 1, 1, 1, 1, 1, 1, 1, 2, 0, 2, 0, 0),
		"spike":     outline(0, 0, 2, 0, 2, 1, 5, 1, 2, 1, 2, 2, 0, 2),
		"slit":      outline(0, 0, 4, 0, 4, 2, 1, 2, 4, 2, 4, 4, 0, 4),
		"ring":      outline(0, 0, 3, 0, 3, 3, 0, 3, 0, 0, 1, 1, 1, 2, 2, 2, 2, 1, 1, 1),
		"two holes": outline(0, 0, 5, 0, 5, 3, 4, 2, 4, 1, 3, 1, 3, 2, 4, 2, 5, 3, 0, 3, 0, 0, 1, 1, 1, 2, 2, 2, 2, 1, 1, 1),
		"no area":   outline(0, 0, 1, 1, 2, 2, 3, 3),
	} {
		wantCoveredEveryWay(t, name, corners)
	}
}

func star(random *rand.Rand, n int) []geom.Vec3 {
	corners := make([]geom.Vec3, n)
	for i := range corners {
		corners[i] = geom.V(10+90*random.Float64(), 0, 0).Turn(360 * float64(i) / float64(n))
	}
	return corners
}

func TestTriangulateRandomOutlines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		outer, hole := star(random, 6+random.IntN(12)), star(random, 3+random.IntN(8))
		wantCoveredEveryWay(t, "star", slices.Clone(outer))
		ring := append(outer, outer[0]) //nolint:gocritic // outer is not used again
		for i := len(hole); i >= 0; i-- {
			ring = append(ring, hole[i%len(hole)].Scale(0.05))
		}
		wantCoveredEveryWay(t, "star with a hole", ring)
		skyline := outline(8, 0, 0, 0)
		for x := range 8 {
			height := float64(1 + random.IntN(3))
			skyline = append(skyline, outline(float64(x), height, float64(x+1), height)...)
		}
		wantCoveredEveryWay(t, "skyline", skyline)
	}
	wantCovered(t, "large star", star(random, 4000))
}

func TestTriangulateBentPolygonStaysWithinItsOutline(t *testing.T) {
	corners := outline(0, 0, 2, 1, 4, 0, 2, 4)
	corners[1].Z = 0.3
	for _, triangle := range geom.Triangulate(corners) {
		if triangle.Normal().Z <= 0 {
			t.Errorf("%v is folded over", triangle)
		}
	}
}

func FuzzTriangulate(f *testing.F) {
	f.Add([]byte{0, 0, 4, 4, 4, 0, 0, 4})
	f.Fuzz(func(t *testing.T, xy []byte) {
		var corners []geom.Vec3
		for ; len(xy) >= 2; xy = xy[2:] {
			corners = append(corners, geom.V(float64(xy[0]), float64(xy[1]), float64(xy[0]%3)))
		}
		if got := len(geom.Triangulate(corners)); got != max(len(corners)-2, 0) {
			t.Fatalf("%d corners gave %d triangles", len(corners), got)
		}
	})
}
