package netcode_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/wire"
)

func runner(seconds float64, keys string) string {
	return fmt.Sprintf("seconds = %v\n[[player]]\nname = 'a'\nat = [0, 0, 0]\nscript = [{time = 0, forward = 1}]\n%s\n", seconds, keys)
}

func TestServerRunsEachMoveOnceWithTheClientsBits(t *testing.T) {
	for _, hz := range []float64{10, 30, 60, 66.67, 144, 1000} {
		for _, start := range []uint32{0, 1<<32 - 20, 1<<32 - 1_500_000} {
			faults := "loss = 0.05, duplicate = 0.1, damage = 0.05"
			if hz == 10 {
				faults = "duplicate = 0.5" // two lost packets in a row would be a silence of 0.3 s
			}
			m := play(t, toyGame(), fmt.Sprintf(`seconds = 3
				counter_start = %d
				[[player]]
				name = "a"
				at = [0, 0, 0]
				hz = %v
				link = {delay_ms = 50, jitter_ms = 30, %s}
				script = [{time = 0, forward = 0.73, yaw = 0.7}, {time = 1.1, right = -0.37, yaw = 33.333}]`, start, hz, faults))
			predicted := map[int64]sim.Row{}
			for _, r := range m.of("a", "a") {
				predicted[r.Move] = r
			}
			for _, r := range m.of("server", "a") {
				if r.Move > 0 && (r.Pos != predicted[r.Move].Pos || r.Extra.Number("Steps") != float64(r.Move)) {
					t.Fatalf("%v Hz from %d: after move %d the server has %v, the client had %v", hz, start, r.Move, r, predicted[r.Move])
				}
			}
			near(t, "moves run", float64(m.last("server").Move), 2.9*hz, 0.15*hz)
			near(t, "corrections", float64(m.corrections("server")), 0, 0)
			near(t, "sends", float64(m.sends["a"]), 3*min(hz, 60), 1)
		}
	}
}

func TestABacklogOfMovesGoesInSeveralPackets(t *testing.T) {
	var script []string
	for i := range 1000 {
		script = append(script, fmt.Sprintf("{time = %v, forward = 1, yaw = %d, pitch = %d}", float64(i)/1000, i%360, i%80))
	}
	m := play(t, toyGame(), "seconds = 2\n[[player]]\nname = 'a'\nat = [0, 0, 0]\nhz = 1000\nlink = {delay_ms = 200, jitter_ms = 10}\nscript = ["+strings.Join(script, ",")+"]")
	if len(m.sent["a"]) <= m.sends["a"] || slices.Max(m.sent["a"]) > wire.MaxPacket {
		t.Errorf("%d packets in %d sends, the largest of %d bytes", len(m.sent["a"]), m.sends["a"], slices.Max(m.sent["a"]))
	}
	near(t, "moves run", m.last("server").Extra.Number("Steps"), 1780, 30)
	near(t, "corrections", float64(m.corrections("server")), 0, 0)
}

const teleport = "[[event]]\ntime = 1\nentity = 'a'\nteleport = [0, 3000, 0]\n"

func TestOneEventIsOneCorrectionOnAnyLink(t *testing.T) {
	for _, link := range []string{`"perfect"`, `"average"`, `"bad"`, `{delay_ms = 30, down = {outages = [[0.9, 1.8]]}}`} {
		m := play(t, toyGame(), runner(3, "link = "+link)+teleport)
		if server, client := m.corrections("server"), m.corrections("a"); server != 1 || client != 1 {
			t.Errorf("on %s the server issued %d and the client applied %d", link, server, client)
		}
		own := m.last("a")
		near(t, "y", own.Pos.Y, 3000, 0)
		near(t, "steps after replaying saved moves", own.Extra.Number("Steps"), 180, 0)
	}
}

func TestAStateLargerThanAPacketIsCorrectedWhole(t *testing.T) {
	mover, padding := toy.Mover(), 4000
	mover.Encode = func(p *toy.Puck) ([]byte, error) {
		return fmt.Appendf(nil, "%v %v %d %s", p.Pos.X, p.Pos.Y, p.Steps, strings.Repeat("x", padding)), nil
	}
	mover.Decode = func(data []byte, p *toy.Puck) error {
		_, err := fmt.Sscan(string(data), &p.Pos.X, &p.Pos.Y, &p.Steps)
		return err
	}
	m := play(t, netcode.NewGame(mover), runner(3, `link = "bad"`)+teleport)
	near(t, "y", m.last("a").Pos.Y, 3000, 0)
	near(t, "corrections", float64(m.corrections("a")), 1, 0)

	padding = 44_000
	if _, err := tryPlay(t, netcode.NewGame(mover), runner(3, "")+teleport); err == nil || !strings.Contains(err.Error(), "a correction holds at most") {
		t.Errorf("got %v for a state of 44 KB", err)
	}
}

func TestErrorIsCorrectedOnlyPastTheCorrectionDistance(t *testing.T) {
	for miss, want := range map[float64]int{1.72: 0, 1.74: 1} {
		mover, worlds := toy.Mover(), 0.0
		// The server's world is made first. Its speed, unused here, tells the sides apart.
		mover.NewWorld = func(*sim.Level, sim.Settings) (toy.World, error) { worlds++; return toy.World{Speed: worlds}, nil }
		mover.Step = func(w toy.World, p *toy.Puck, _ *sim.Move) {
			if p.Steps++; p.Steps == 30 && w.Speed == 2 {
				p.Pos.Y += miss
			}
		}
		if got := play(t, netcode.NewGame(mover), runner(2, `link = "bad"`)).corrections("a"); got != want {
			t.Errorf("%v cm off gave %d corrections, want %d", miss, got, want)
		}
	}
}

func TestAFixedTickGetsItsOwnDtAndEveryPress(t *testing.T) {
	for _, hz := range []int{10, 20, 144} {
		mover := toy.Mover()
		traits, step := mover.Traits, mover.Step
		mover.Traits = func(s sim.Settings) sim.Traits { t := traits(s); t.TickHz = 20; return t }
		mover.Step = func(w toy.World, p *toy.Puck, m *sim.Move) {
			if step(w, p, m); m.Dt != 50*time.Millisecond {
				t.Errorf("a move of %v", m.Dt)
			}
		}
		m := play(t, netcode.NewGame(mover), fmt.Sprintf(`seconds = 3
			[[player]]
			name = "a"
			at = [0, 0, 0]
			hz = %d
			script = [{time = 1.011, jump = true}, {time = 1.012, jump = false}]`, hz))
		near(t, "steps", m.last("a").Extra.Number("Steps"), 60, 0)
		near(t, "jumps", m.last("server").Extra.Number("Jumps"), 1, 0)
		near(t, "corrections", float64(m.corrections("server")), 0, 0)
	}
}

func TestAGamesOwnInputsReachTheServerExactly(t *testing.T) {
	mover := toy.Mover()
	mover.Inputs = []sim.Setting{{Name: "sprint", Switch: true}, {Name: "lean", Min: -1, Max: 1, Default: 0.5}}
	m := play(t, netcode.NewGame(mover), "seconds = 2\n[[player]]\nname = 'a'\nat = [0, 0, 0]\nscript = [{time = 1, sprint = true, lean = 0.1}]")
	for at, want := range map[float64]sim.Fields{
		0.5: {sim.Flag("sprint", false), sim.Number("lean", 0.5)},
		1.5: {sim.Flag("sprint", true), sim.Number("lean", 0.1)},
	} {
		if got := m.at("server", "a", at).Input.Extra; !got.Equal(want) {
			t.Errorf("at %v s: %v, want %v", at, got, want)
		}
	}
}

func TestMovesCarryTheMatchTimeAtWhichTheServerRunsThem(t *testing.T) {
	mover := toy.Mover()
	mover.Step = func(_ toy.World, p *toy.Puck, m *sim.Move) { p.Seconds = m.Time.Seconds() }
	for _, delay := range []int{0, 50, 200} {
		row := play(t, netcode.NewGame(mover), runner(4, fmt.Sprintf("link = {delay_ms = %d}", delay))).last("server")
		near(t, "the move's time", row.Extra.Number("Seconds"), row.Time.Seconds(), 0.001)
	}
}

func TestLeavingTheWorldIsAnError(t *testing.T) {
	_, err := tryPlay(t, toyGame(), runner(3, "")+"[tuning]\nmax_speed = 5e7")
	if err == nil || !strings.Contains(err.Error(), "beyond the 1000 km") {
		t.Errorf("got %v", err)
	}
}
