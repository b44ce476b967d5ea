package netcode_test

import (
	"slices"
	"testing"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
)

// The match has bursts, repeated packets, idle steps, dropped moves and a correction.
func TestAnnouncedMovesAreThoseThatRun(t *testing.T) {
	const text = `seconds = 3
event = [{time = 0.5, entity = "a", teleport = [0, 0, 50]}]
[[player]]
name = "a"
at = [0, 0, 0]
script = [{time = 0, forward = 1}, {time = 1, yaw = 40}]
link = {delay_ms = 40, jitter_ms = 30, loss = 0.2, duplicate = 0.2, outages = [[1, 1.6]]}
[[player]]
name = "b"
at = [100, 0, 0]
clock_rate = 1.5`
	var announced []sim.Move
	mover, longest := toy.Mover(), 0
	step := mover.Step
	mover.Announce = func(_ toy.World, _ *toy.Puck, m *sim.Move) {
		announced = append(announced, *m)
		longest = max(longest, len(announced))
	}
	mover.Step = func(w toy.World, p *toy.Puck, m *sim.Move) {
		if len(announced) > 0 {
			if next := announced[0]; next.Player != m.Player || next.Time != m.Time || next.Dt != m.Dt || !next.Input.Equal(m.Input) {
				t.Errorf("announced %+v, but ran %+v", next, *m)
			}
			announced = announced[1:]
		}
		step(w, p, m)
	}
	got, want := play(t, netcode.NewGame(mover), text).rows, play(t, toyGame(), text).rows
	if !slices.EqualFunc(got, want, func(a, b sim.Row) bool { return a.Equal(&b) }) {
		t.Error("announcing changed the rows")
	}
	if len(announced) > 0 || longest < 10 {
		t.Errorf("%d moves never ran, and at most %d were announced together", len(announced), longest)
	}
}
