package rowfield

import (
	"math"
	"slices"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Released fields stand in for added ones here, so that every kind is tried before the first field of that kind comes.
func TestAddedFieldsArePackedExactly(t *testing.T) {
	defer func(was []Column) { addedColumns = was }(addedColumns)
	addedColumns = columnsOf(slices.DeleteFunc(slices.Clone(released), func(f field) bool { return f.name == "correction" }))
	want := sim.Row{
		Pos: geom.V(math.Copysign(0, -1), math.NaN(), 0), Move: math.MaxInt64, Ran: -3, Dt: 1<<60 + 1, Mode: "0", Cut: true,
		Via: []geom.Vec3{{X: 0.1}}, Extra: sim.Fields{sim.Number("move", 2)},
	}
	got := sim.Row{Height: 180, Base: "left from the row before", Extra: Pack(&want)}
	if err := Unpack(&got); err != nil || !got.Equal(&want) {
		t.Errorf("got  %+v, error %v\nwant %+v", got, err, want)
	}
	if packed := Pack(&sim.Row{}); packed != nil {
		t.Errorf("a row without added fields is packed as %v", packed)
	}
}
