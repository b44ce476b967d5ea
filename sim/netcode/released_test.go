package netcode_test

import (
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
)

// testdata/skater.rtk is testdata/skater.toml as the first release recorded it, with a keyframe every second.
func TestAReleasedRecordingOfAUsersMoverReplaysBitForBit(t *testing.T) {
	file, err := rtk.Open("testdata/skater.rtk")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for _, from := range []time.Duration{0, 1500 * time.Millisecond} {
		repeatedTouches := 0
		err := replay.Isolated(t.Context(), netcode.NewGame(skaterMover()), file, replay.Options{From: from}, func(recorded, got *recorder.Entry) error {
			if recorder.DigestOf(recorded) != recorder.DigestOf(got) {
				t.Fatalf("tick %d on %s:\nrecorded %+v\ngot      %+v", got.Frame.Tick, got.Node, recorded.Rows, got.Rows)
			}
			for _, row := range got.Rows {
				if slices.Contains(row.Events, sim.Notice{Kind: sim.EndTouch, Other: "pad", Repeat: true}) {
					repeatedTouches++
				}
			}
			return nil
		})
		if err != nil || from == 0 && repeatedTouches == 0 {
			t.Errorf("from %v: %d touches were repeats (%v)", from, repeatedTouches, err)
		}
	}
}
