package replay_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
)

func TestAnyWindowOfAnyNodeReplaysBitForBit(t *testing.T) {
	game := toyGame()
	sc := parse(game, busyMatch)
	for _, lean := range []bool{false, true} {
		rec := record(t, game, sc, func(h *recorder.Header) { h.Lean = lean }, nil)
		for name, r := range replayers {
			for from := time.Duration(0); from < 4*time.Second; from += 250 * time.Millisecond {
				options := replay.Options{From: from, To: from + time.Second, Node: []string{"", "server", "a", "b", ""}[from/250e6%5]}
				d, err := r.compare(game, rec, options)
				if want := len(rowsOf(t, game, sc, options)); err != nil || d.First != nil || d.Rows != int64(want) {
					t.Errorf("%s %+v: %d of %d rows compared, %v, %v", name, options, d.Rows, want, d.Fields, err)
				}
			}
		}
	}
}

func TestAChangeIsFoundAtItsFirstTick(t *testing.T) {
	rec := record(t, toyGame(), parse(toyGame(), busyMatch), nil, nil)
	retuned := toy.Mover()
	retuned.Settings[0].Default = 101
	if moved := replay.MovedDefaults(netcode.NewGame(retuned), rec.Header()); fmt.Sprint(moved) != "[{max_speed 100 101}]" {
		t.Errorf("moved defaults: %v", moved)
	}
	for name, r := range replayers {
		overridden := must(r.compare(toyGame(), rec, replay.Options{Scenario: parse(toyGame(), busyMatch, "tuning.max_speed=101")}))
		for _, d := range []replay.Difference{overridden, must(r.compare(netcode.NewGame(retuned), rec, replay.Options{}))} {
			// The player first moves in the tick that starts at 1 s, and its own client sees that first.
			if f, _ := d.Finding(sim.RuleReplay, ""); f.Node != "b" || f.Tick != 144 || f.Field != "pos.x" || d.Healed() {
				t.Errorf("%s: %v", name, f)
			}
		}
	}
}

func TestAChangeToTheProxyAloneShowsOnlyInTheSimulatedRoleAndHeals(t *testing.T) {
	mover := toy.Mover()
	mover.Proxy = func(toy.World, *sim.Pose, *sim.Move) {}
	rec := record(t, netcode.NewGame(mover), parse(toyGame(), busyMatch), nil, nil)
	mover.Proxy = func(_ toy.World, p *sim.Pose, m *sim.Move) {
		if m.Time > 2*time.Second && m.Time < 2200*time.Millisecond {
			p.Pos.Z = 7
		}
	}
	for name, r := range replayers {
		d := must(r.compare(netcode.NewGame(mover), rec, replay.Options{}))
		if d.First == nil || !d.Healed() || d.Distance() != 7 || slices.ContainsFunc(d.Tracks, func(t replay.Track) bool {
			return (t.Differing > 0) != (t.Role == sim.Simulated)
		}) {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func TestNewStateDoesNotVoidARecordingAndAKeyframeNamesWhatItLacks(t *testing.T) {
	rec := record(t, toyGame(), parse(toyGame(), busyMatch), nil, nil)
	old := toy.Mover()
	type grown struct {
		toy.Puck `retick:"Puck"`
	}
	game := netcode.NewGame(sim.Mover[toy.World, grown]{
		Name: old.Name, Settings: old.Settings, Traits: old.Traits, NewWorld: old.NewWorld,
		Spawn:  func(w toy.World, p *sim.Player) grown { return grown{old.Spawn(w, p)} },
		Step:   func(w toy.World, s *grown, m *sim.Move) { old.Step(w, &s.Puck, m) },
		Pose:   func(w toy.World, s *grown) sim.Pose { return old.Pose(w, &s.Puck) },
		Events: map[sim.EventKind]func(toy.World, *grown, sim.Event){sim.Teleport: func(toy.World, *grown, sim.Event) {}},
	})
	if _, err := replayers["isolated"].compare(game, rec, replay.Options{From: time.Second}); err == nil || !strings.Contains(err.Error(), "has no field Puck") {
		t.Errorf("got %v", err)
	}

	fewer := toy.Mover()
	fewer.Fields = func(dst sim.Fields, p *toy.Puck) sim.Fields {
		return append(dst, sim.Number("Steps", float64(p.Steps)))
	}
	rec = record(t, netcode.NewGame(fewer), parse(toyGame(), busyMatch), nil, nil)
	if d := must(replayers["isolated"].compare(toyGame(), rec, replay.Options{})); d.First != nil {
		t.Errorf("new fields differ: %v", d.Fields)
	}
}

func TestIsolatedReplayResumesAfterAGapAndLinkedSaysWhyNot(t *testing.T) {
	game, rows := toyGame(), 0
	rec := record(t, game, parse(game, busyMatch), nil, func(e *recorder.Entry) bool {
		e.AfterGap = e.Node == "server" && e.Frame.Tick == 120
		keep := e.Node != "server" || e.Frame.Tick < 70 || e.Frame.Tick >= 120
		if keep {
			rows += len(e.Rows)
		}
		return keep
	})
	if d, err := replayers["isolated"].compare(game, rec, replay.Options{}); err != nil || d.First != nil || d.Rows != int64(rows) {
		t.Errorf("%+v, %v", d, err)
	}
	if _, err := replayers["linked"].compare(game, rec, replay.Options{}); err == nil || !strings.Contains(err.Error(), `"server" before 2.000 s are missing`) {
		t.Errorf("got %v", err)
	}
}

func TestLinkedReplayStopsWhereACutRecordingDoes(t *testing.T) {
	rec := record(t, toyGame(), parse(toyGame(), busyMatch), nil, func(e *recorder.Entry) bool { return e.Frame.End <= 2630*time.Millisecond })
	if d, err := replayers["linked"].compare(toyGame(), rec, replay.Options{}); err != nil || d.First != nil || d.Rows < 1000 {
		t.Errorf("%+v, %v", d, err)
	}
}

func TestWhatIsolatedReplayCannotFollowIsRefusedAndLinkedPlaysIt(t *testing.T) {
	game := toyGame()
	rec := record(t, game, parse(game, busyMatch), nil, nil)
	for set, want := range map[string]string{"server.hz=30": "the server's rates", "player.b.hz=60": `the rate of "b"`, "player.b.link=perfect": `the link of "b"`} {
		options := replay.Options{Scenario: parse(game, busyMatch, set)}
		if _, err := replayers["isolated"].compare(game, rec, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", set, err)
		}
		if d, err := replayers["linked"].compare(game, rec, options); err != nil || d.First == nil {
			t.Errorf("%s, linked: no difference, %v", set, err)
		}
	}
	game.Wire++
	if _, err := replayers["isolated"].compare(game, rec, replay.Options{}); err == nil || !strings.Contains(err.Error(), "wire version") {
		t.Errorf("got %v", err)
	}
	game.Name = "other"
	if _, err := replayers["linked"].compare(game, rec, replay.Options{}); err == nil || !strings.Contains(err.Error(), `of the game "toy"`) {
		t.Errorf("got %v", err)
	}
}

func TestARecordingTurnsBackIntoItsScenario(t *testing.T) {
	game := toyGame()
	sc := parse(game, busyMatch)
	again := must(replay.ScenarioOf(t.Context(), game, record(t, game, sc, nil, nil)))
	want := rowsOf(t, game, sc, replay.Options{})
	if !slices.EqualFunc(want, rowsOf(t, game, again, replay.Options{}), func(a, b sim.Row) bool { return a.Equal(&b) }) {
		t.Error("the rows differ")
	}

	// The server's last 2 s, as if taken live: the teleport is half a second in, and the player then goes on turning.
	live := record(t, game, sc, func(h *recorder.Header) { h.OneClock, h.Nodes = false, []string{"server"} },
		func(e *recorder.Entry) bool { return e.Node == "server" && e.Frame.Start >= 2*time.Second })
	likeness := must(replay.ScenarioOf(t.Context(), game, live))
	rows := rowsOf(t, game, likeness, replay.Options{Node: "server"})
	end := rowsOf(t, game, sc, replay.Options{Node: "server", From: 4 * time.Second})[0]
	if last := rows[len(rows)-1]; likeness.Duration != 2*time.Second || likeness.Events[0].Time != time.Second/2 || last.Pos.Dist(end.Pos) > 20 {
		t.Errorf("the likeness ends at %v, the match at %v", last.Pos, end.Pos)
	}
}

// dice is a whole node that depends on its clock and seeds, the first of which it draws as it is built.
type dice struct {
	host sim.Host
	sum  uint64
}

func (d *dice) Apply(sim.Event) error { return nil }
func (d *dice) Receive(sim.Packet)    {}
func (d *dice) Save() ([]byte, error) { return fmt.Append(nil, d.sum), nil }

func (d *dice) Tick(sim.Frame) error {
	d.sum = d.sum*31 + d.host.Seed() + uint64(d.host.Now())
	return nil
}

func (d *dice) AppendRows(rows []sim.Row) []sim.Row {
	return append(rows, sim.Row{Entity: "dice", Extra: sim.Fields{sim.Text("sum", fmt.Sprint(d.sum))}})
}

func (d *dice) Restore(saved []byte) error {
	_, err := fmt.Sscan(string(saved), &d.sum)
	return err
}

func TestClockReadsAndSeedsAreGivenAgain(t *testing.T) {
	game := &sim.Game{
		Name: "dice", Traits: func(sim.Settings) sim.Traits { return sim.Traits{} },
		NewNode: func(c sim.NodeConfig) (sim.Node, error) { return &dice{c.Host, c.Host.Seed()}, nil },
	}
	rec := record(t, game, parse(game, "seconds = 1"), nil, nil)
	for _, from := range []time.Duration{0, 600 * time.Millisecond} {
		if d, err := replayers["isolated"].compare(game, rec, replay.Options{From: from}); err != nil || d.First != nil || d.Rows == 0 {
			t.Errorf("from %v: %+v, %v", from, d, err)
		}
	}
}
