package arena_test

import (
	"testing"
	"time"

	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/harness"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

func TestCorpus(t *testing.T) { harness.Test(t, arena.Game, "corpus") }

func TestInvariants(t *testing.T) { harness.Check(t, arena.Game, harness.Search{Seed: 1, Cases: 200}) }

func TestAShotHitsWhatItsPlayerSaw(t *testing.T) {
	// The runner is 60 cm wide, so the shooter sees it in its sights from 1.2 s to 1.3 s. On the server it is there at 1 s.
	for fired, want := range map[time.Duration]float64{850: 0, 1150: 0, 1250: 1, 1350: 0} {
		sc, err := scenario.Load("corpus/shot-at-a-runner.toml", arena.Game)
		if err != nil {
			t.Fatal(err)
		}
		script := sc.Player("shooter").Script
		script[1].Time, script[2].Time = fired*time.Millisecond, (fired+20)*time.Millisecond
		var hits sim.Field
		err = replay.Run(t.Context(), arena.Game, sc, replay.Options{}, recorder.SinkFunc(func(e *recorder.Entry) error {
			for _, row := range e.Rows {
				if row.Entity == "shooter" && row.Role == sim.Authority {
					hits, _ = row.Extra.Get("hits")
				}
			}
			return nil
		}))
		if err != nil || hits.Number != want {
			t.Errorf("fired at %d ms: %v hits, want %v; error %v", fired, hits.Number, want, err)
		}
	}
}
