package twin_test

import (
	"testing"

	"github.com/retick/retick/props/internal/twin"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestASymmetryTakesTheWholeSceneAlong(t *testing.T) {
	for name, c := range map[string]struct {
		changes func(*sim.Scenario, sim.Traits) []twin.Change
		// image is where (1, 2, 3) goes, and spin what becomes of a turn to the left.
		image geom.Vec3
		spin  float64
	}{
		"turned":   {twin.Turned, geom.V(-2, 1, 3), 10},
		"mirrored": {twin.Mirrored, geom.V(1, -2, 3), -10},
	} {
		at, input := geom.V(1, 2, 3), sim.Input{Forward: 0.5, Right: 0.25, Yaw: 30}
		sc := &sim.Scenario{
			Level:   &sim.Level{Boxes: []sim.Box{{Bounds: geom.Bounds{Max: at}, Spin: 10}}},
			Players: []sim.Player{{At: at, Script: []sim.Cue{{Input: input}}}},
			Events:  []sim.Event{{Kind: sim.Impulse, Vector: at}},
		}
		change := c.changes(sc, sim.Traits{})[0]
		change.Apply(sc)
		box, player := sc.Level.Boxes[0], sc.Players[0]
		if player.At != c.image || sc.Events[0].Vector != c.image || change.Back(c.image) != at {
			t.Errorf("%s: the player is at %v, and the impulse is %v", name, player.At, sc.Events[0].Vector)
		}
		if box.Min != c.image.Min(geom.Vec3{}) || box.Max != c.image.Max(geom.Vec3{}) || box.Spin != c.spin {
			t.Errorf("%s: the box is %+v", name, box)
		}
		if got := change.Back(player.Script[0].Input.Wish()); got.Dist(input.Wish()) > 1e-9 {
			t.Errorf("%s: the input asks for %v, not %v", name, got, input.Wish())
		}
	}
}
