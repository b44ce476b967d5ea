package testmover_test

import (
	"math"
	"testing"
	"time"

	"github.com/retick/retick/props/internal/testmover"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestEachFamilyRunsUpToAWall(t *testing.T) {
	const wall = 300
	sc := &sim.Scenario{
		Duration: 2 * time.Second,
		Level: &sim.Level{Boxes: []sim.Box{
			{Bounds: geom.Bounds{Min: geom.V(-900, -900, -20), Max: geom.V(900, 900, 0)}},
			{Bounds: geom.Bounds{Min: geom.V(wall, -900, 0), Max: geom.V(900, 900, 400)}},
		}},
		Players: []sim.Player{{Name: "a", At: geom.V(0, 0, 1), Script: []sim.Cue{{Input: sim.Input{Forward: 1}}}}},
	}
	want := geom.V(wall-testmover.Radius-testmover.Skin, 0, testmover.Skin)
	for family, options := range testmover.Families {
		if sc.Players[0].Script[0].Input.Extra = nil; options.Style == testmover.Blocks {
			sc.Players[0].Script[0].Input.Extra = sim.Fields{sim.Number("sprint", 0)}
		}
		got := geom.V(math.NaN(), 0, 0)
		err := replay.Run(t.Context(), testmover.Game(options), sc, replay.Options{Node: sim.ServerName}, recorder.SinkFunc(func(e *recorder.Entry) error {
			for i := range e.Rows {
				got = e.Rows[i].Pos
			}
			return nil
		}))
		if err != nil || !(got.Dist(want) < 0.01) {
			t.Errorf("%s ends at %v, want %v: %v", family, got, want, err)
		}
	}
}
