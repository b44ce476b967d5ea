package netcode_test

import (
	"fmt"
	"testing"

	"github.com/retick/retick/internal/cputime"
	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/scenario"
)

// BenchmarkOverhead divides a whole match's CPU time by the steps of a mover that does next to nothing. That takes in
// the clock, the taps, the packets, the links, and rows with ten fields of state.
func BenchmarkOverhead(b *testing.B) {
	for _, authorityOnly := range []bool{true, false} {
		for _, players := range []int{1, 16} {
			b.Run(fmt.Sprintf("authority-only=%v/players=%d", authorityOnly, players), func(b *testing.B) {
				mover, steps := toy.Mover(), 0
				traits := mover.Traits
				mover.Traits = func(s sim.Settings) sim.Traits { t := traits(s); t.AuthorityOnly = authorityOnly; return t }
				mover.Step = func(_ toy.World, p *toy.Puck, _ *sim.Move) { steps++; p.Pos.X++ }
				game, text := netcode.NewGame(mover), "seconds = 60\n"
				for i := range players {
					text += fmt.Sprintf("[[player]]\nname = 'p%d'\nat = [0, 0, 0]\nobserves = false\nscript = [{time = 0, forward = 1}]\n", i)
				}
				sc, err := scenario.Parse("match.toml", []byte(text), game)
				start := cputime.Used()
				for err == nil && b.Loop() {
					err = replay.Run(b.Context(), game, sc, replay.Options{}, recorder.SinkFunc(func(*recorder.Entry) error { return nil }))
				}
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64((cputime.Used()-start).Nanoseconds())/float64(steps)/1000, "cpu-µs/step")
			})
		}
	}
}
