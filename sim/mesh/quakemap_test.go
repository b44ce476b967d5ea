package mesh

import (
	"math"
	"strings"
	"testing"

	"github.com/retick/retick/sim/geom"
)

// volume is positive only if the triangles close round it and face outward.
func volume(triangles []geom.Triangle) (sum float64) {
	for _, t := range triangles {
		shift := geom.V(7, 11, 13) // off the origin, so that a missing face counts
		sum += t[0].Add(shift).Dot(t[1].Add(shift).Cross(t[2].Add(shift))) / 6
	}
	return sum
}

func TestBrushes(t *testing.T) {
	const (
		slab     = 512 * 512 * 16
		standard = "floor 0 0 0 1 1"
		top      = "( 0 0 0 ) ( 0 1 0 ) ( 1 0 0 ) " + standard + "\n"
	)
	floor := fixture(t, "floor.map")
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(floor) }
	for name, c := range map[string]struct {
		text      string
		triangles int
		volume    float64
		note      string
	}{
		"standard":  {floor, 12, slab, ""},
		"Valve 220": {edit(standard, "{fence [ 1 0 0 0 ] [ 0 -1 0 0 ] 0 1 1"), 12, slab, ""},
		"Quake III": {edit("{\n(", "{\nbrushDef\n{\n(", "}\n}", "}\n}\n}", standard, "( ( 1 0 0 ) ( 0 1 0 ) ) base/floor 0 0 0"), 12, slab, ""},
		"ramp":      {edit(top, "( -256 0 -16 ) ( -256 1 -16 ) ( 256 0 0 ) "+standard+"\n"), 8, slab / 2, ""},
		"spare":     {edit(top, top+top+"( 0 0 9 ) ( 0 1 9 ) ( 1 0 9 ) "+standard+"\n"), 12, slab, ""},
		"clip":      {edit("floor", "clip"), 12, slab, ""},
		"trigger":   {floor + edit("worldspawn", "trigger_once"), 12, slab, "left out 1 of 2"},
		"water":     {floor + edit("floor", "*water1") + edit(standard, standard+" 32 0 0"), 12, slab, "left out 2 of 3"},
		"door":      {floor + edit("worldspawn", "func_door"), 24, 2 * slab, `"func_door" stand still`},
		"open":      {floor + edit(top, ""), 12, slab, "enclose no space"},
		"patch":     {floor + "{\n{\npatchDef2\n{\npipe\n( 3 3 0 0 0 )\n}\n}\n}\n", 12, slab, "1 curved patches"},
	} {
		m, err := Load(write(t, t.TempDir(), "m.map", c.text), geom.Space{})
		notes := strings.Join(m.Notes, "\n")
		if err != nil || len(m.Triangles) != c.triangles || math.Abs(volume(m.Triangles)-c.volume) > 1e-6 ||
			!strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: %d triangles round a volume of %v, notes %q, error %v", name, len(m.Triangles), volume(m.Triangles), notes, err)
		}
	}
	for text, want := range map[string]string{
		floor[:len(floor)-2]:       "m.map:11: the file is cut off",
		floor + "}":                "m.map:13: a brace closes",
		edit("( 1 0 0 )", "( 1 )"): "m.map:10: a face needs three points",
		edit("-16", "low"):         `m.map:9: the coordinate "low"`,
		"Version 2\n" + floor:      `m.map:1: "Version 2" is not a property or a face`,
	} {
		_, err := Load(write(t, t.TempDir(), "m.map", text), geom.Space{})
		wantError(t, err, want)
	}
}

func FuzzMap(f *testing.F) { fuzzParse(f, "m.map", "", fixture(f, "floor.map")) }
