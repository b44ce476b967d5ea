package mesh

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/sim/geom"
)

// sample returns the path of one of other people's files, which are kept beside the repository.
func sample(t *testing.T, name string) string {
	t.Helper()
	const folder = "../../../shared/data"
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("the sample files are not here: %v", err)
	}
	return filepath.Join(folder, name)
}

func wantShape(t *testing.T, name string, triangles []geom.Triangle, count int, want geom.Bounds, tolerance float64) {
	t.Helper()
	if len(triangles) != count {
		t.Errorf("%s: %d triangles, want %d", name, len(triangles), count)
		return
	}
	box := triangles[0].Bounds()
	for _, triangle := range triangles {
		box = box.Union(triangle.Bounds())
	}
	if box.Min.Dist(want.Min) > tolerance || box.Max.Dist(want.Max) > tolerance {
		t.Errorf("%s: the box is %v, want %v", name, box, want)
	}
}

func TestSampleFormats(t *testing.T) {
	expected, err := os.ReadFile(sample(t, "formats/expected.tsv"))
	lines := strings.Split(strings.TrimSpace(string(expected)), "\n")[1:]
	if err != nil || len(lines) == 0 {
		t.Fatal("no expected values: ", err)
	}
	for _, line := range lines {
		name, numbers, _ := strings.Cut(line, "\t")
		var count int
		var box geom.Bounds
		if _, err := fmt.Sscan(numbers, &count, &box.Min.X, &box.Min.Y, &box.Min.Z, &box.Max.X, &box.Max.Y, &box.Max.Z); err != nil {
			t.Fatal(err)
		}
		switch m, err := Load(sample(t, "formats/"+name), geom.Space{}); {
		case strings.Contains(name, "Draco"):
			wantError(t, err, "compressed with Draco")
		case err != nil:
			t.Error(err)
		default:
			// The expected values have seven digits.
			wantShape(t, name, m.Triangles, count, box, 1e-6*max(box.Min.Len(), box.Max.Len(), 1))
		}
	}
}

func TestSampleConcaveAreas(t *testing.T) {
	for name, want := range map[string]float64{"concave_polygon": 0.2455, "issue-319-002": 19.5837, "issue-319-003": 616.9090} {
		m, err := Load(sample(t, "formats/obj/"+name+".obj"), geom.Space{})
		var area float64
		for _, triangle := range m.Triangles {
			area += triangle.Area()
		}
		if err != nil || math.Abs(area-want) > 1e-4 {
			t.Errorf("%s: the area is %.5f, want %v; error %v", name, area, want, err)
		}
	}
}

func TestSampleLevels(t *testing.T) {
	for _, level := range []struct {
		name     string
		count    int
		min, max geom.Vec3
	}{
		{"recast_dungeon.obj", 10133, geom.V(-25.015, -0.003, -90.041), geom.V(49.305, 40.177, 8.891)},
		{"recast_nav_test.obj", 1612, geom.V(-28.889, -4.87, -46.3), geom.V(62.495, 17.011, 31.053)},
		{"recast_undulating.obj", 5202, geom.V(4999.106, -4.055, 4999.552), geom.V(5098, 6.814, 5098.797)},
		{"avian_character_controller_demo.glb", 54, geom.V(-7.5, 0, -10.5), geom.V(7.5, 2, 10.5)},
		{"ahoy_playground.glb", 1140, geom.V(-40.127, -28.835, -96.868), geom.V(53.541, 17.693, 196.732)},
		{"sauerbraten_pandora.obj", 60810, geom.V(-736, 0, -416), geom.V(736, 448, 416)},
	} {
		m, err := Load(sample(t, "levels/"+level.name), geom.Space{})
		if err != nil {
			t.Fatal(err)
		}
		wantShape(t, level.name, m.Triangles, level.count, geom.Bounds{Min: level.min, Max: level.max}, 1e-3)
	}
}
