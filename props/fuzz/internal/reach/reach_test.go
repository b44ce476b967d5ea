package reach_test

import (
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/props/fuzz/internal/reach"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// featuresOfARun has a pawn run east over a floor for half a second, in rows that have only a position.
func featuresOfARun(t *testing.T, speed float64, more ...sim.Box) (names []string) {
	const tick = 20 * time.Millisecond
	floor := sim.Box{Bounds: geom.Bounds{Min: geom.V(-1000, -1000, -10), Max: geom.V(1000, 1000, 0)}}
	sc := &sim.Scenario{Level: &sim.Level{Boxes: append(more, floor)}, Players: []sim.Player{{Name: "a"}}}
	meter := reach.NewMeter(sc, sim.Traits{Shape: sim.Shape{Radius: 30, Height: 180}, MaxSpeed: 500})
	for at := tick; at <= 25*tick; at += tick {
		row := sim.Row{Entity: "a", Role: sim.Authority, Time: at, Pos: geom.V(speed*at.Seconds(), 0, 0)}
		if err := meter.Write(&recorder.Entry{Frame: sim.Frame{Start: at - tick, End: at}, Rows: []sim.Row{row}}); err != nil {
			t.Fatal(err)
		}
	}
	for _, s := range meter.Features() {
		names = append(names, s.String())
	}
	return names
}

func TestEachBandNearALimitIsAFeature(t *testing.T) {
	bands := map[float64]string{399: "", 401: "near", 500: "at", 511: "past", 1001: "far-past"}
	for speed, want := range bands {
		names := featuresOfARun(t, speed)
		for _, band := range bands {
			if has := slices.Contains(names, "walking speed-"+band+"-limit"); band != "" && has != (band == want) {
				t.Errorf("at %v cm/s of 500 the features are %q", speed, names)
			}
		}
	}
}

func TestContactsComeFromTheLevel(t *testing.T) {
	wallAt := func(y float64) sim.Box {
		return sim.Box{Bounds: geom.Bounds{Min: geom.V(-1000, y, 0), Max: geom.V(1000, y+10, 300)}}
	}
	if names := featuresOfARun(t, 300, wallAt(30.5)); !slices.Contains(names, "walking wall") || !slices.Contains(names, "walking east") {
		t.Errorf("along a wall the features are %q", names)
	}
	if names := featuresOfARun(t, 300, wallAt(35)); slices.Contains(names, "walking wall") {
		t.Errorf("5 cm from a wall the features are %q", names)
	}
}
