package harness_test

import (
	"testing"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/store"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/scenario"
)

// crate is a stranger's pawn: a box in float32 metres with Y up, which hops along an endless floor at 25 Hz.
type crate struct {
	pos  [3]float32
	rise float32
	hops map[int]bool
}

func crateGame(gravity float32) *sim.Game {
	const dt = 1.0 / 25
	space := geom.Space{YUp: true, Unit: 100}
	return netcode.NewGame(sim.Mover[struct{}, crate]{
		Name: "crate",
		Traits: func(sim.Settings) sim.Traits {
			return sim.Traits{Shape: sim.Shape{Box: true, Radius: 50, Height: 100}, TickHz: 25}
		},
		NewWorld: func(*sim.Level, sim.Settings) (struct{}, error) { return struct{}{}, nil },
		Spawn:    func(_ struct{}, p *sim.Player) crate { return crate{pos: space.To32(p.At), hops: map[int]bool{}} },
		Pose:     func(_ struct{}, c *crate) sim.Pose { return sim.Pose{Pos: space.From32(c.pos)} },
		Step: func(_ struct{}, c *crate, m *sim.Move) {
			if m.Input.Jump && c.pos[1] == 0 {
				c.rise, c.hops[len(c.hops)] = 4, true
			}
			c.rise -= gravity * dt
			c.pos[0] += float32(m.Input.Forward) * dt
			if c.pos[1] += c.rise * dt; c.pos[1] < 0 {
				c.pos[1], c.rise = 0, 0
			}
		},
	})
}

func TestAStrangersMoverRecordsAndReplaysByThePublicAPI(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	game := crateGame(10)
	sc, err := scenario.Parse("hop.toml", []byte(`seconds = 3
		player = [{name = "a", at = [0, 0, 0], link = "average", script = [{time = 0, forward = 1}, {time = 1, jump = true}]},
			{name = "b", at = [0, 300, 0], hz = 60}]`), game)
	must(err)
	shelf, err := store.Open(t.TempDir())
	must(err)
	defer shelf.Close()
	w, err := shelf.Create("hop", replay.NewHeader(game, sc), store.Options{})
	must(err)
	must(replay.Run(t.Context(), game, sc, replay.Options{Keyframes: time.Second / 2}, w))
	must(w.Commit())
	rec, err := shelf.Recording("hop")
	must(err)

	compare := func(game *sim.Game, linked bool, from time.Duration) replay.Difference {
		var c replay.Comparer
		play := replay.Isolated
		if linked {
			play = replay.Linked
		}
		must(play(t.Context(), game, rec, replay.Options{From: from}, func(recorded, got *recorder.Entry) error {
			c.AddEntries(recorded, got)
			return nil
		}))
		return c.Result()
	}
	for _, d := range []replay.Difference{compare(game, false, 0), compare(game, true, 0), compare(game, false, 1600*time.Millisecond)} {
		if d.First != nil || len(d.Tracks) != 6 {
			t.Errorf("%d tracks, differing in %v", len(d.Tracks), d.Fields)
		}
	}
	// Gravity first matters in the tick of the first hop, which starts at 1 s.
	if f, _ := compare(crateGame(11), false, 0).Finding(sim.RuleReplay, ""); f.Node != "a" || f.Tick != 25 || f.Field != "pos.z" {
		t.Errorf("got %v", f)
	}
}
