package scenario

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestValidateRefusesWhatNoFileCanSay(t *testing.T) {
	for want, spoil := range map[string]func(*sim.Scenario){
		"the scenario has no level; an empty one is &sim.Level{}":    func(sc *sim.Scenario) { sc.Level = nil },
		"server.frames_ms[1]: must be from 0.001 to 60000, not 0":    func(sc *sim.Scenario) { sc.Server.Frames[1] = 0 },
		"event[1]: must be in order of time, but 1 follows 9":        func(sc *sim.Scenario) { sc.Events[0].Time = 9 * time.Second },
		"player: has 260 entries; the limit is 256":                  func(sc *sim.Scenario) { sc.Players = slices.Repeat(sc.Players, 65) },
		`player[1].name: must be printable text, not "\xff"`:         func(sc *sim.Scenario) { sc.Players[1].Name = "\xff" },
		`tuning: unknown key "max_sped"; the nearest is "max_speed"`: func(sc *sim.Scenario) { sc.Tuning["max_sped"] = 1 },
		"player[2].link.up.trace.seconds: must be from 0.000001 to 8640000, not 0": func(sc *sim.Scenario) {
			sc.Players[2].Link.Up.Trace.Period = 0
		},
		`event[0]: must be of the kind teleport, impulse, weapon_penalty, fly, buff or stun, not "join"`: func(sc *sim.Scenario) {
			sc.Events[0].Kind = sim.Join
		},
		`player[0].script[0]: the input "x" is out of place: the game's own inputs are the numbers ["sprint" "gear"], in that order`: func(sc *sim.Scenario) {
			sc.Players[0].Script[0].Input.Extra = sim.Fields{sim.Number("x", 0)}
		},
		"polygon[64]: too many polygons with many corners; use a mesh": func(sc *sim.Scenario) {
			sc.Level.Polygons = slices.Repeat([]sim.Polygon{{Points: make([]geom.Vec3, maxCorners)}}, 65)
		},
	} {
		sc := loadEverything(t)
		spoil(sc)
		wantError(t, Validate(sc, fullGame()), want)
	}
}

// Each float in turn becomes NaN, and each time negative, so a number that nothing checks shows up.
func TestEveryNumberHasARange(t *testing.T) {
	sc := loadEverything(t)
	var spoil func(v reflect.Value, path string)
	try := func(v, bad reflect.Value, path string) {
		good := reflect.ValueOf(v.Interface())
		if v.Set(bad); !good.IsZero() && Validate(sc, fullGame()) == nil {
			t.Errorf("%s may be %v", path, bad)
		}
		v.Set(good)
	}
	spoil = func(v reflect.Value, path string) {
		switch v.Kind() {
		case reflect.Float64:
			try(v, reflect.ValueOf(math.NaN()), path)
		case reflect.Int32, reflect.Int64:
			try(v, reflect.ValueOf(-1).Convert(v.Type()), path)
		case reflect.Pointer:
			spoil(v.Elem(), path)
		case reflect.Slice, reflect.Array:
			for _, item := range v.Seq2() {
				spoil(item, path)
			}
		case reflect.Struct:
			for field, item := range v.Fields() {
				if field.Name != "Space" { // how the triangles were once read
					spoil(item, path+"."+field.Name)
				}
			}
		}
	}
	spoil(reflect.ValueOf(sc), "Scenario")
}

func TestCuesBuiltInGoMayLeaveOutOwnInputs(t *testing.T) {
	sc := mustParse(t, onePlayer)
	sc.Players[0].Script = []sim.Cue{{Input: sim.Input{Forward: 1}}}
	data, err := Marshal(sc, fullGame())
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, string(data), "seconds = 1\n\n[[player]]\nname = \"a\"\nscript = [{time = 0, forward = 1}]\n")
}

func BenchmarkValidate(b *testing.B) {
	sc, game := loadEverything(b), fullGame()
	for b.Loop() {
		if err := Validate(sc, game); err != nil {
			b.Fatal(err)
		}
	}
}
