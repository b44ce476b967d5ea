package rowfield_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func fullRow() sim.Row {
	return sim.Row{
		Has: sim.HasSync<<1 - 1, Pos: geom.V(1, math.Copysign(0, -1), 3), Vel: geom.V(4, math.NaN(), 6),
		Rot: geom.YawQuat(10), Mode: sim.Walking, Base: "lift", Shown: geom.V(7, 8, 9), Height: 176, Cap: 600,
		BaseTime: 216666666, Move: 12, Ran: 2, Dropped: 1, Dt: 16667000, Spin: geom.V(1, 1, 1), Sync: "restored", ErrorTime: 0.25,
		Input:      sim.Input{Forward: 1, Right: -1, Yaw: 3, Pitch: 4, Jump: true, Crouch: true, Walk: true, Extra: sim.Fields{sim.Number("sprint", 1)}},
		Correction: &sim.Correction{Number: 2, Move: 11, Error: geom.V(0, 1e-9, 2)},
		Cut:        true, Via: []geom.Vec3{{X: 1e22}, {Y: math.Inf(1)}},
		Events: []sim.Notice{{Kind: sim.Bump, Other: "a;b:%3B*", Repeat: true}, {Kind: sim.Idle}},
		Extra:  sim.Fields{sim.Text("pos.x", "1"), sim.Number("n", 2)},
	}
}

func TestEveryFieldComesBackAndCountsForEquality(t *testing.T) {
	want := fullRow()
	var got sim.Row
	for _, f := range rowfield.Append(nil, &want) {
		if err := rowfield.Set(&got, f); err != nil {
			t.Fatal(err)
		}
	}
	if !got.Equal(&want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
	for field := range reflect.TypeFor[sim.Row]().Fields() {
		without := want
		reflect.ValueOf(&without).Elem().FieldByIndex(field.Index).SetZero()
		if identity := slices.Contains([]string{"Node", "Tick", "Time", "Entity", "Role"}, field.Name); !identity && without.Equal(&want) {
			t.Errorf("%s is not in the sample, or Equal ignores it", field.Name)
		}
	}
}

func TestSetLeavesCopiesAlone(t *testing.T) {
	original, want := fullRow(), fullRow()
	changed := original
	for _, name := range []string{"correction", "correction.move", "extra.n", "input.extra.sprint"} {
		if err := rowfield.Set(&changed, sim.Number(name, 77)); err != nil || !original.Equal(&want) {
			t.Errorf("setting %s changed a copy: %v", name, err)
		}
	}
}

func TestBadValuesAreNamed(t *testing.T) {
	for want, f := range map[string]sim.Field{
		"pos.x must be a number":    sim.Text("pos.x", "east"),
		"move: 1.5 is not a whole":  sim.Number("move", 1.5),
		"dt: NaN is not a time":     sim.Number("dt", math.NaN()),
		`via: "1,2" is not a point`: sim.Text("via", "1,2"),
		`no field "pos.w"`:          sim.Number("pos.w", 0),
	} {
		if err := rowfield.Set(new(sim.Row), f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
