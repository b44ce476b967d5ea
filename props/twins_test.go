package props_test

import (
	"testing"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/internal/testmover"
	"github.com/retick/retick/sim"
)

func TestTwinsAtTheirBounds(t *testing.T) {
	type state = testmover.State
	const floor = "seconds = 1\nbox = [{min = [-3000, -3000, -20], max = [3000, 3000, 0]}]\n"
	walk := floor + "player = [{name = \"a\", at = [0, 0, 0.1], script = [{time = 0, forward = 1}]}]"
	// A wind of x cm/s takes a pawn x cm in the second. The twin meets it from the other side, and may be 2 cm off.
	wind := func(x float64, _, s *state, dt time.Duration) { s.Pos.Y += x * dt.Seconds() }
	for rule, c := range map[string]struct {
		scenario     string
		fault        func(size float64, before, s *state, dt time.Duration)
		inside, past float64
	}{
		"same-turned":   {walk, wind, 0.95, 1.15},
		"same-mirrored": {walk, wind, 0.95, 1.15},
		// Of a jump of 90 cm, 4% and 1.1 cm may be lost.
		"same-rate": {
			floor + "player = [{name = \"a\", at = [0, 0, 0.1], script = [{time = 0, jump = true}]}]",
			func(cm float64, before, s *state, dt time.Duration) {
				if before.Grounded && !s.Grounded && dt < 10*time.Millisecond {
					s.Pos.Z += cm
				}
			}, 4.6, 4.9,
		},
	} {
		for size, want := range map[float64]props.Status{c.inside: props.Passed, c.past: props.Failed} {
			game := testmover.Game(testmover.Options{Fault: func(before, s *state, m *sim.Move) { c.fault(size, before, s, m.Dt) }})
			if got := probe(t, game, rule, c.scenario); got != want {
				t.Errorf("%s at %v: %s, not %s", rule, size, got, want)
			}
		}
	}
}
