package movercall

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

var calls = []Call{
	{
		Kind: Step, Dt: 1, Time: -2,
		Input: sim.Input{
			Forward: 0.1, Right: -1, Yaw: 1e300, Pitch: 3, Jump: true, Crouch: true, Walk: true,
			Extra: sim.Fields{sim.Number("sprint", 1), sim.Text("emote", "wave")},
		},
		Others: []Other{{Seat: 3}, {Neighbour: sim.Neighbour{Entity: "b", Pos: geom.V(1, 2, 3), Height: 4, Base: "lift", BaseTime: 5, Proxy: true}}},
	},
	{Kind: Step, Velocities: true, Others: []Other{
		{Seat: 3},
		{Neighbour: sim.Neighbour{Entity: "b", Pos: geom.V(1, 2, 3), Height: 4, Base: "lift", BaseTime: 5, Proxy: true, Vel: geom.V(6, 7, 8)}},
	}},
	{Kind: Set, State: []byte(`{}`), Pos: geom.V(1, 2, 3), Moved: true, Kick: geom.V(4, 5, 6)},
	{Kind: Claim, Pos: geom.V(0.1, 0.2, 0.3)},
}

func TestCallsComeBackWhole(t *testing.T) {
	for _, want := range calls {
		var got Call
		if !got.Read(want.Append(nil)) || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	for _, v := range []any{calls[0].Input, calls[1].Others[1].Neighbour} {
		for field, value := range reflect.ValueOf(v).Fields() {
			if value.IsZero() {
				t.Errorf("the field %s is new: code it, in a new kind of call", field.Name)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, call := range calls {
		f.Add(call.Append(nil))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second Call
		if first.Read(data) && (!second.Read(first.Append(nil)) || !bytes.Equal(first.Append(nil), second.Append(nil))) {
			t.Errorf("%+v came back as %+v", first, second)
		}
	})
}
