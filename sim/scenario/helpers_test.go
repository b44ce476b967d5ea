package scenario

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/retick/retick/sim"
)

// fullGame accepts all that a scenario can say.
func fullGame() *sim.Game {
	return &sim.Game{
		Name: "full",
		Settings: []sim.Setting{
			{Name: "max_speed", Default: 600, Min: 1, Max: 10000},
			{Name: "max_step", Default: 35, Max: 200},
			{Name: "max_slice", Default: 0.0085, Min: 0.001, Max: 1, Names: map[string]float64{"pvp": 0.0085, "pve": 0.034}},
			{Name: "rotation_bits", Default: 8, Min: 8, Max: 16, Whole: true},
			{Name: "air.dash", Switch: true},
		},
		Inputs: []sim.Setting{
			{Name: "sprint", Switch: true},
			{Name: "gear", Default: 1, Min: -1, Max: 5, Whole: true, Names: map[string]float64{"reverse": -1}},
		},
		Events:     []sim.EventKind{sim.Teleport, sim.Impulse, sim.WeaponPenalty, sim.Fly, sim.Buff, "stun"},
		Strategies: []string{"aged", "unreal"},
	}
}

// voxelGame accepts only still, solid boxes on a grid.
func voxelGame() *sim.Game {
	return &sim.Game{
		Name:   "voxel",
		Events: []sim.EventKind{sim.Teleport},
		Traits: func(sim.Settings) sim.Traits { return sim.Traits{Grid: 100} },
	}
}

func mustParse(t *testing.T, text string, sets ...string) *sim.Scenario {
	t.Helper()
	sc, err := Parse("s.toml", []byte(text), fullGame(), sets...)
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func loadEverything(tb testing.TB) *sim.Scenario {
	tb.Helper()
	sc, err := Load("testdata/everything.toml", fullGame())
	if err != nil {
		tb.Fatal(err)
	}
	return sc
}

// reporter is a testing.T or a rapid.T.
type reporter interface {
	Helper()
	Errorf(format string, args ...any)
}

var sameBits = cmp.Comparer(func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) })

func wantSame[T any](t reporter, got, want T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, sameBits, cmp.Options(options)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || err.Error() != want {
		t.Errorf("\n got %v\nwant %s", err, want)
	}
}

// ignorePlaces leaves out where things were written, which the simulation never sees.
var ignorePlaces = cmp.Options{
	cmpopts.EquateEmpty(),
	cmpopts.IgnoreFields(sim.Mesh{}, "File", "Space"),
	cmpopts.IgnoreFields(sim.LinkTrace{}, "File"),
	cmpopts.IgnoreFields(sim.Expect{}, "Line"),
	cmpopts.IgnoreFields(sim.RuleOptions{}, "Line"),
	cmpopts.IgnoreFields(sim.KnownFailure{}, "Line"),
	cmpopts.IgnoreFields(sim.Waiver{}, "Line"),
}

func wantRoundTrip(t reporter, sc *sim.Scenario) {
	t.Helper()
	data, err := Marshal(sc, fullGame())
	if err != nil {
		t.Errorf("Marshal: %v", err)
		return
	}
	again, err := Parse("s.toml", data, fullGame())
	if err != nil {
		t.Errorf("%v\n%s", err, data)
		return
	}
	wantSame(t, again, sc, ignorePlaces)
}
