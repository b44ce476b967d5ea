package props_test

import (
	"testing"
	"time"

	"github.com/retick/retick/internal/bench/cputime"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// BenchmarkAllRules plays each match bare and then with every rule on, in turn, and reports the ratio.
func BenchmarkAllRules(b *testing.B) {
	for name, file := range map[string]string{
		"stairs":    "../corpus/stairs-beside-wall.toml",
		"turntable": "../corpus/turntable.toml",
		"dungeon":   "../../shared/cases/real/dungeon-match.toml",
		"pandora":   "../../shared/cases/real/pandora-match.toml",
	} {
		b.Run(name, func(b *testing.B) {
			game := reference.Game()
			sc, err := scenario.Load(file, game)
			if err != nil {
				b.Skip(err)
			}
			bare := func() error {
				return replay.Run(b.Context(), game, sc, replay.Options{}, recorder.SinkFunc(func(*recorder.Entry) error { return nil }))
			}
			judged := func() error {
				_, err := props.Run(b.Context(), game, sc, props.Options{})
				return err
			}
			timed(b, judged) // builds the level's indexes
			var without, with time.Duration
			for b.Loop() {
				without += timed(b, bare)
				with += timed(b, judged)
			}
			b.ReportMetric(with.Seconds()/without.Seconds(), "×bare")
			b.ReportMetric(without.Seconds()*1000/float64(b.N), "bare-ms")
		})
	}
}

func timed(b *testing.B, run func() error) time.Duration {
	start := cputime.Used()
	if err := run(); err != nil {
		b.Fatal(err)
	}
	return cputime.Used() - start
}
