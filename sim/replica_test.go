package sim_test

import (
	"testing"

	"github.com/retick/retick/sim"
)

func TestReplicaOf(t *testing.T) {
	game := &sim.Game{Strategies: []string{"mine", "none", "aged", "other"}, Replicas: map[string]func(sim.Settings) sim.Replica{
		"mine": func(s sim.Settings) sim.Replica { return sim.Replica{Method: sim.Chases, SnapDistance: s["far"]} },
	}}
	for strategy, want := range map[string]sim.Replica{
		"":      {Method: sim.Chases, SnapDistance: 7},
		"none":  {Method: sim.Unsynced, Collides: true},
		"aged":  {Collides: true},
		"other": {},
	} {
		if got := game.ReplicaOf(strategy, sim.Settings{"far": 7}); got != want {
			t.Errorf("%q promises %+v, want %+v", strategy, got, want)
		}
	}
}
