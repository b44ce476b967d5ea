package sim_test

import (
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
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

func TestARowHoldsTheRewindsOfItsLastShot(t *testing.T) {
	row := sim.Row{Extra: sim.Fields{sim.Number("ammo", 3)}}
	row.AddRewind(7, "gone", geom.V(9, 9, 9))
	row.AddRewind(8, "b", geom.V(1, 2, 3))
	row.AddRewind(8, "c", geom.V(4, 5, 6))
	if move, pos, ok := row.Rewind("b"); !ok || move != 8 || pos != geom.V(1, 2, 3) {
		t.Errorf("b was rewound for move %d to %v (%v)", move, pos, ok)
	}
	if _, _, ok := row.Rewind("gone"); ok || row.Extra.Number("ammo") != 3 || len(row.Extra) != 8 {
		t.Errorf("extra = %v", row.Extra)
	}
}
