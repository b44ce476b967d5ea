package edit

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func match() *sim.Scenario {
	cue := func(at time.Duration, forward float64) sim.Cue {
		return sim.Cue{Time: at * time.Second, Input: sim.Input{Forward: forward}}
	}
	return &sim.Scenario{
		Duration: 10 * time.Second,
		Level:    &sim.Level{Boxes: []sim.Box{{Bounds: geom.Bounds{Max: geom.V(1, 1, 1)}}}},
		Players: []sim.Player{
			{Name: "a", Script: []sim.Cue{cue(0, 1), cue(3, 0.5), cue(4, -1), cue(8, 0)}},
			{Name: "b", Join: 3 * time.Second, Leave: 4 * time.Second},
		},
		Bodies: []sim.Body{{Name: "car", Driver: "b"}},
		Events: []sim.Event{
			{Time: 3 * time.Second, Kind: sim.Impulse, Entity: "b", Vector: geom.V(0, 0, 5)},
			{Time: 6 * time.Second, Kind: sim.Teleport, Entity: "a", Vector: geom.V(7, 0, 0)},
		},
	}
}

func TestEditsLeaveTheOriginalAlone(t *testing.T) {
	original := match()
	sc := Clone(original)
	MapScene(sc, func(p geom.Vec3) geom.Vec3 { return p.Scale(2) })
	Skip(sc, sim.Span{From: time.Second, To: 5 * time.Second})
	End(sc, time.Second)
	Name(sc, "no-hole")
	if diff := cmp.Diff(match(), original); diff != "" {
		t.Error(diff)
	}
}

func TestMapSceneMovesPlacesButNotImpulses(t *testing.T) {
	sc := match()
	MapScene(sc, func(p geom.Vec3) geom.Vec3 { return p.Add(geom.V(100, 0, 0)) })
	if sc.Level.Boxes[0].Max.X != 101 || sc.Players[0].At.X != 100 || sc.Events[1].Vector.X != 107 || sc.Events[0].Vector.X != 0 {
		t.Errorf("%+v", sc)
	}
}

func TestSkipKeepsTheInputThatHeldAtItsEnd(t *testing.T) {
	sc := match()
	Skip(sc, sim.Span{From: 2 * time.Second, To: 5 * time.Second})
	var script []float64
	for _, cue := range sc.Players[0].Script {
		script = append(script, cue.Time.Seconds(), cue.Input.Forward)
	}
	if !slices.Equal(script, []float64{0, 1, 2, -1, 5, 0}) || sc.Duration != 7*time.Second {
		t.Errorf("the script is %v in %v", script, sc.Duration)
	}
	// b was in the match only within the stretch.
	if len(sc.Players) != 1 || len(sc.Events) != 1 || sc.Events[0].Time != 3*time.Second || sc.Bodies[0].Driver != "" {
		t.Errorf("%+v", sc)
	}
}

func TestEndDropsWhatComesLater(t *testing.T) {
	sc := match()
	if End(sc, 4*time.Second); len(sc.Players[0].Script) != 2 || sc.Players[1].Leave != 0 || len(sc.Events) != 1 {
		t.Errorf("%+v", sc)
	}
}

func TestRoundGivesShortNumbers(t *testing.T) {
	if Round(0.31, 0.1) != 0.3 || Round(126, 50) != 150 || math.Signbit(Round(-0.2, 1)) {
		t.Error(Round(0.31, 0.1), Round(126, 50), Round(-0.2, 1))
	}
}
