package body_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/wire"
)

const thrown = ball + "at = [0, 0, 100]\nvelocity = [300, 0, 200]\n"

func sameRows(a, b []sim.Row) bool {
	return slices.EqualFunc(a, b, func(p, q sim.Row) bool { return p.Equal(&q) })
}

func TestWithoutBodiesTheNodesAreTheGamesOwn(t *testing.T) {
	inner := netcode.NewGame(toy.Mover())
	settings, _ := body.With(inner).Resolve(nil)
	config := sim.NodeConfig{Name: sim.ServerName, Scenario: parse(t, inner, "seconds = 1"), Settings: settings}
	own, _ := inner.NewNode(config)
	if wrapped, err := body.With(inner).NewNode(config); err != nil || fmt.Sprintf("%T", wrapped) != fmt.Sprintf("%T", own) {
		t.Errorf("got a %T and %v", wrapped, err)
	}
}

func TestAnyGamesPawnsKickBodies(t *testing.T) {
	puck := body.With(netcode.NewGame(toy.Mover()))
	all := playOn(t, puck, parse(t, puck, "seconds = 1\n[[player]]\nname = \"a\"\nat = [-80, 0, -10]\nscript = [{time = 0, forward = 1}]"+
		ball+"at = [0, 0, 0]\n"+floating))
	near(t, "the ball's speed", all["server/b"].last().Vel.X, 1.5*toy.Speed, 1)
}

func TestWrappingAgainChangesNothing(t *testing.T) {
	again, sc := body.With(game), parse(t, game, "seconds = 1"+floor+watcher+thrown)
	if len(again.Settings) != len(game.Settings) || !sameRows(playOn(t, again, sc)["a/b"], playOn(t, game, sc)["a/b"]) {
		t.Error("the settings or the rows differ")
	}
}

// tally is a strategy with a memory, which shows in its rows.
type tally struct{ packets []float64 }

func (s *tally) Follow(b *body.State, tick *body.Tick) body.Outcome {
	if *b = tick.Target.State; tick.Fresh {
		s.packets = append(s.packets, tick.Age)
	}
	return body.Outcome{ErrorTime: float64(len(s.packets))}
}

func TestEveryNodeCarriesOnFromAKeyframe(t *testing.T) {
	own := body.With(game, body.Define[tally](body.Description{Name: "tally"}))
	text := "seconds = 2\n[tuning]\nphysics_drift = 0.1" + stack(2) +
		"[[player]]\nname = \"a\"\nat = [-400, 300, 2.15]\nlink = \"bad\"\nscript = [{time = 0.3, forward = 1}]\n"
	for i, sync := range own.Strategies {
		text += fmt.Sprintf("[[body]]\nname = %q\nsphere = 20\nat = [%d, 300, 60]\nsync = %[1]q\n", sync, 60*i)
	}
	sc := parse(t, own, text+"driver = \"a\"\n")
	solos, restored := map[string]*replay.Solo{}, 0
	eachEntry(t, own, sc, replay.Options{Keyframes: 300 * time.Millisecond}, func(e *recorder.Entry) {
		var err error
		if e.Keyframe != nil {
			if solos[e.Node], err = replay.NewSolo(own, sc, e.Node); err == nil {
				err = solos[e.Node].Restore(e)
				restored++
			}
		}
		if err != nil {
			t.Errorf("restoring %s: %v", e.Node, err)
			return
		}
		got, err := solos[e.Node].Play(e)
		samePacket := func(p, q sim.Packet) bool { return bytes.Equal(p.Data, q.Data) }
		if !t.Failed() && (err != nil || !sameRows(got.Rows, e.Rows) || !slices.EqualFunc(got.Sent, e.Sent, samePacket)) {
			t.Errorf("%s differs at tick %d: %v", e.Node, e.Frame.Tick, err)
		}
	})
	if restored < 10 {
		t.Errorf("only %d keyframes were tried", restored)
	}
}

type unsaveable struct{ Hook func() }

func (*unsaveable) Follow(*body.State, *body.Tick) body.Outcome { return body.Outcome{} }

func TestAStrategyThatCannotBeSavedIsRefusedByField(t *testing.T) {
	own := body.With(game, body.Define[unsaveable](body.Description{Name: "mine"}))
	err := replay.Run(t.Context(), own, parse(t, own, "seconds = 1"+thrown+`sync = "mine"`), replay.Options{},
		recorder.SinkFunc(func(*recorder.Entry) error { return nil }))
	if err == nil || !strings.Contains(err.Error(), "unsaveable.Hook") {
		t.Errorf("got %v", err)
	}
}

func TestRepeatsAndCounterWrapChangeNothing(t *testing.T) {
	const match = "seconds = 2" + floor + watcher + thrown
	plain := play(t, match)["a/b"]
	for _, set := range []string{"player.a.link={delay_ms = 50, duplicate = 1}", "counter_start=4294000000"} {
		if !sameRows(plain, play(t, match, set)["a/b"]) {
			t.Errorf("%s changes the client's rows", set)
		}
	}
}

func TestOldAndDamagedPacketsAreIgnored(t *testing.T) {
	rows := play(t, "seconds = 5"+floor+watcher+ball+"at = [0, 0, 100]\nvelocity = [600, 0, 0]\nsync = \"snap\"\n"+floating,
		"player.a.link={delay_ms = 200, jitter_ms = 190, duplicate = 0.3, damage = 0.3}")["a/b"]
	for i := 1; i < len(rows); i++ {
		if pos := rows[i].Pos; pos.X < rows[i-1].Pos.X || pos.X > 600*rows[i].Time.Seconds() || pos.Y != 0 || pos.Z != 100 {
			t.Fatalf("tick %d goes from %v to %v", i, rows[i-1].Pos, pos)
		}
	}
	near(t, "where it got to", rows.last().Pos.X, 3000, 400)
}

func TestACrowdIsSentInPartsUntilItIsKnownToRest(t *testing.T) {
	text := "seconds = 4" + floor + watcher + "[[player]]\nname = \"blind\"\nat = [0, -4000, 2.15]\nobserves = false\n"
	for i := range 200 {
		text += fmt.Sprintf("[[body]]\nname = \"b%d\"\nsphere = 20\nat = [%d, 20000, 22]\nsync = \"snap\"\n", i, 100*i)
	}
	var last []sim.Row
	var lastUpdate time.Duration
	sc := parse(t, game, text, "player.a.link={delay_ms = 50, loss = 0.3}", "server.hz=20", "player.a.hz=20")
	eachEntry(t, game, sc, replay.Options{}, func(e *recorder.Entry) {
		for _, p := range e.Sent {
			if p.Data[0] == 0xB0 {
				lastUpdate = e.Frame.Start
			}
			if len(p.Data) > wire.MaxPacket || p.Data[0] >= 0x80 && (p.Peer == "blind" || e.Node == "blind") {
				t.Errorf("%s sent %s %d bytes of kind %#x", e.Node, p.Peer, len(p.Data), p.Data[0])
			}
		}
		if e.Node == "a" {
			last = slices.Clone(e.Rows)
		}
	})
	if resting := slices.DeleteFunc(last, func(r sim.Row) bool { return r.Mode != sim.Asleep || r.Pos.Z != 20 }); len(resting) != 200 {
		t.Errorf("%d bodies rest on the client", len(resting))
	}
	if lastUpdate > 3*time.Second {
		t.Errorf("sleeping bodies were still sent at %v", lastUpdate)
	}
}

func TestATraceTellsOfPawnsAndBodies(t *testing.T) {
	var trace sim.Trace
	options := replay.Options{Trace: func(string, sim.Frame) *sim.Trace { return &trace }}
	eachEntry(t, game, parse(t, game, "seconds = 0.2"+floor+watcher+thrown), options, func(*recorder.Entry) {})
	for _, want := range [][2]string{{"a", ""}, {"b", "body, aged"}, {"b", "body, physics"}} {
		if !slices.ContainsFunc(trace.Lines, func(l sim.TraceLine) bool { return l.Entity == want[0] && strings.HasPrefix(l.Step, want[1]) }) {
			t.Errorf("no line for %q", want)
		}
	}
}
