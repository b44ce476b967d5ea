package netcode_test

import (
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/scenario"
	"github.com/retick/retick/sim/wire"
)

func TestMistakesInAMoverAreNamed(t *testing.T) {
	type withFunc struct{ onLand func() }
	noStep, noShape, half := toy.Mover(), toy.Mover(), toy.Mover()
	noStep.Step = nil
	noShape.Traits = func(sim.Settings) sim.Traits { return sim.Traits{} }
	half.Encode = func(*toy.Puck) ([]byte, error) { return nil, nil }
	opaque := sim.Mover[toy.World, withFunc]{
		Name: "opaque", Traits: half.Traits, NewWorld: half.NewWorld,
		Spawn: func(toy.World, *sim.Player) withFunc { return withFunc{onLand: func() {}} },
		Step:  func(toy.World, *withFunc, *sim.Move) {},
		Pose:  func(toy.World, *withFunc) sim.Pose { return sim.Pose{} },
	}
	for want, game := range map[string]*sim.Game{
		"Step and Pose must be set":       netcode.NewGame(noStep),
		"a Radius and a Height":           netcode.NewGame(noShape),
		"both Encode and Decode":          netcode.NewGame(half),
		"withFunc.onLand is of type func": netcode.NewGame(opaque),
	} {
		if _, err := tryPlay(t, game, "seconds = 1"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRowsShowTheCornersOfThePath(t *testing.T) {
	mover := toy.Mover()
	mover.Step = func(_ toy.World, p *toy.Puck, m *sim.Move) {
		m.Via = append(m.Via, p.Pos.Add(geom.V(5, 0, 0)), p.Pos.Add(geom.V(10, 0, 0)))
		p.Pos = p.Pos.Add(geom.V(10, 10, 0))
	}
	row := play(t, netcode.NewGame(mover), runner(1, "")).last("a")
	if len(row.Via) != 1 || row.Via[0] != row.Pos.Sub(geom.V(0, 10, 0)) {
		t.Errorf("went to %v via %v", row.Pos, row.Via)
	}
}

// FuzzPackets gives both kinds of node any content under a good checksum, as a cheating peer could.
func FuzzPackets(f *testing.F) {
	game := toyGame()
	sc, err := scenario.Parse("match.toml", []byte(runner(1.1, "")+watcher("")+teleport), game)
	if err != nil {
		f.Fatal(err)
	}
	err = replay.Run(f.Context(), game, sc, replay.Options{From: time.Second, To: 1020 * time.Millisecond},
		recorder.SinkFunc(func(e *recorder.Entry) error {
			for _, p := range e.Sent {
				f.Add(append([]byte(nil), p.Data[:len(p.Data)-4]...))
			}
			return nil
		}))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		var w wire.Writer
		for _, b := range content[:min(len(content), wire.MaxContent)] {
			w.Bits(uint64(b), 8)
		}
		packet, _ := w.Seal()
		frame := sim.Frame{End: time.Second / 60, Dt: time.Second / 60}
		for node, calls := range map[string][]recorder.Call{
			"server": {{Event: &sim.Event{Kind: sim.Join, Entity: "a"}}, {Packet: sim.Packet{Peer: "a", Data: packet}}},
			"a":      {{Packet: sim.Packet{Peer: "server", Data: packet}}},
		} {
			solo, _ := replay.NewSolo(game, sc, node)
			got, err := solo.Play(&recorder.Entry{Calls: calls, Frame: frame})
			if crash, ok := err.(*replay.Crash); ok { //nolint:errorlint // a crash is never wrapped
				t.Fatal(crash, crash.Stack)
			}
			if node == "server" && (err != nil || got.Rows[0].Dt > 250*time.Millisecond) {
				t.Fatalf("a client stopped the server, or moved for too long: %v", err)
			}
		}
	})
}
