package mesh

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// named is an OBJ with one triangle for each name, the first at x = 0, the next at x = 1, and so on.
func named(names ...string) (obj string) {
	for i, name := range names {
		obj += fmt.Sprintf("o %s\nv %d 0 0\nv %[2]d 1 0\nv %[2]d 0 1\nf -3 -2 -1\n", name, i)
	}
	return obj
}

func TestPartsAreChosenByName(t *testing.T) {
	for _, c := range []struct {
		how        sim.Mesh
		text, want string
	}{
		{sim.Mesh{}, named("a", "a_LOD1", "b-noimp"), "0 1 2"},
		{sim.Mesh{Exclude: []string{"water*"}}, named("rock", "water/deep", "water 2"), "0"},
		{sim.Mesh{Include: []string{"w*"}, Exclude: []string{"*2"}}, named("rock", "wall1", "wall2"), "1"},
		{sim.Mesh{Include: []string{"solid"}}, strings.Replace(named("a", "b"), "o b", "g b solid", 1), "1"},
		{sim.Mesh{Exclude: []string{"стена"}, Encoding: "windows-1251"}, named("a", "\xf1\xf2\xe5\xed\xe0"), "0"},
		{sim.Mesh{Exclude: []string{"Box#002"}}, named("Box#001", "Box#002 # a comment"), "0"},
		{sim.Mesh{Exclude: []string{"default"}}, strings.TrimPrefix(named("a", "b"), "o a"), "1"},
		{sim.Mesh{Include: []string{"solid"}}, strings.Replace(named("a", "b"), "o b", "g b \\\n solid", 1), "1"},
		{sim.Mesh{Engine: "unity"}, named("a_LOD0", "a_LOD1", "b"), "0 -2"},
		{sim.Mesh{Engine: "unreal"}, named("Wall", "UCX_Wall_00", "UCX_Wall_01", "Floor", "Floor_LOD2"), "1 2 3"},
		{sim.Mesh{Engine: "godot"}, named("a", "b-noimp", "c-navmesh"), "0"},
		{sim.Mesh{Engine: "godot"}, named("grass", "floor-col", "wall-colonly.001", "protocol"), "1 2"},
		{sim.Mesh{Exclude: []string{"watr*"}}, named("water"), `exclude: "watr*" matches no name in the file; the nearest is "water"`},
		{sim.Mesh{Include: []string{"["}}, named("a"), "is not a glob"},
		{sim.Mesh{Exclude: []string{"*"}}, named("a"), "every part is left out"},
		{sim.Mesh{Engine: "source"}, named("a"), `the engine "source" is not one of`},
	} {
		c.how.File = write(t, t.TempDir(), "m.obj", c.text)
		m, err := Read(c.how)
		var got []string
		for _, triangle := range m.Triangles {
			got = append(got, fmt.Sprint(triangle[0].X))
		}
		if strings.Join(got, " ") != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%+v: got %v, error %v, want %s", c.how, got, err, c.want)
		}
	}
}

// The engine's own point (1, 2, 3), as its exporter writes it, must land where its log's (1, 2, 3) does.
func TestAnExportLinesUpWithALog(t *testing.T) {
	for engine, c := range map[string]struct {
		vertex string
		log    geom.Space
	}{
		"unity":  {"-1 2 3", geom.Space{YUp: true, LeftHanded: true, Unit: 100}},
		"unreal": {"1 3 2", geom.Space{LeftHanded: true}},
		"godot":  {"1 2 3", geom.Space{YUp: true, Unit: 100}},
	} {
		path := write(t, t.TempDir(), "m.obj", "v "+c.vertex+"\nf 1 1 1")
		m, err := Read(sim.Mesh{File: path, Engine: engine, Space: SpaceOf(path, engine)})
		if want := c.log.From(1, 2, 3); err != nil || m.Triangles[0][0] != want {
			t.Errorf("%s: got %v, error %v, want %v", engine, m.Triangles, err, want)
		}
	}
}

func TestWhatIsNotAppliedIsNamed(t *testing.T) {
	for _, c := range []struct {
		how       sim.Mesh
		text      string
		triangles int
		message   string
	}{
		{sim.Mesh{}, fixture(t, "count-with-a-point.gltf"), 1, ""},
		{sim.Mesh{}, square(`"count":4`, `"count":0.4e1`), 2, ""},
		{sim.Mesh{}, square(`"count":4`, `"count":3.5`), 0, "not valid glTF"},
		{sim.Mesh{}, fixture(t, "required-extension.gltf"), 0, "CESIUM_RTC"},
		{sim.Mesh{}, fixture(t, "physics-shape.gltf"), 1, "OMI_physics_shape"},
		{sim.Mesh{Engine: "godot"}, fixture(t, "physics-shape.gltf"), 12, "left out 1 of 2 parts"},
		{sim.Mesh{Exclude: []string{"water_*"}}, fixture(t, "scenery.gltf"), 2, ""},
		{sim.Mesh{Exclude: []string{"sky"}}, square(plainNode, `{"children":[1,2]},{"mesh":0},{"name":"sky","children":[3]},{"mesh":0}`), 2, ""},
		{sim.Mesh{}, square(plainNode, `{"mesh":0,"weights":[1]}`), 2, "morph weights are not applied"},
		{sim.Mesh{}, square(`"scenes":[`, `"scenes":[{"nodes":[0]},`), 2, "the first is read"},
		{sim.Mesh{}, "call props.obj\nv0 0 0\n" + triangleOBJ, 1, "passed over 2 lines"},
	} {
		c.how.File = write(t, t.TempDir(), "m", c.text)
		m, err := Read(c.how)
		said := strings.Join(m.Notes, "\n")
		if err != nil {
			said = err.Error()
		}
		if len(m.Triangles) != c.triangles || !strings.Contains(said, c.message) || c.message == "" && said != "" {
			t.Errorf("%.200s: got %d triangles and %q, want %d and %q", c.text, len(m.Triangles), said, c.triangles, c.message)
		}
	}
}

// BenchmarkLoadOBJ reports all that is allocated, as a multiple of what the triangles themselves take.
func BenchmarkLoadOBJ(b *testing.B) {
	const count, triangleBytes = 100_000, 72
	path := filepath.Join(b.TempDir(), "m.obj")
	if err := os.WriteFile(path, []byte(strings.Repeat("v 0.5 0 0\nv 0 1.5 0\nv 0 0 2.5\nf -3/1 -2/1 -1/1\n", count)), 0o600); err != nil {
		b.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		if _, err := Load(path, geom.Space{}); err != nil {
			b.Fatal(err)
		}
	}
	runtime.ReadMemStats(&after)
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(b.N*count*triangleBytes), "allocated/kept")
}
