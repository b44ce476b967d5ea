package arena

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/wire"
)

func sealed(t *testing.T, write func(*wire.Writer)) []byte {
	t.Helper()
	var w wire.Writer
	write(&w)
	packet, err := w.Seal()
	if err != nil {
		t.Fatal(err)
	}
	return packet
}

func TestCommandsCrossTheWire(t *testing.T) {
	sent := []command{{Forward: -axisSteps, Right: 5, Yaw: 65535, Jump: true}, {Pitch: 9, Fire: true, View: time.Hour}}
	packet := sealed(t, func(w *wire.Writer) { writeCommands(w, 41, sent) })
	if first, got, ok := readCommands(packet); !ok || first != 41 || !slices.Equal(got, sent) {
		t.Errorf("got %v from number %d, ok %v", got, first, ok)
	}
	packet[1] ^= 1
	if _, _, ok := readCommands(packet); ok {
		t.Error("a damaged packet was taken")
	}
}

func TestASnapshotHasTheOwnFighterExactlyAndTheOthersRounded(t *testing.T) {
	sent := snapshot{
		Time: time.Minute, Acked: 7,
		Own:    fighter{Pos: geom.V(1.0/3, 2, 3), Vel: geom.V(4, 5, 6), Yaw: 0.1, Grounded: true, JumpHeld: true, Reload: 3},
		Others: []sighting{{Name: "b", Pos: geom.V(1.52, 0, 0), Yaw: 90, Grounded: true, Teleports: 255}},
	}
	got, ok := readSnapshot(sealed(t, sent.write))
	sent.Others[0].Pos.X = 1.5
	if !ok || !reflect.DeepEqual(got, sent) {
		t.Errorf("got  %+v\nwant %+v", got, sent)
	}
}
