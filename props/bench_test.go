package props_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/retick/retick/internal/cputime"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// BenchmarkAllRules plays each match bare and then with every rule on, in turn, and reports the ratio.
func BenchmarkAllRules(b *testing.B) {
	for name, file := range map[string]string{
		"stairs":    "../corpus/stairs-beside-wall.toml",
		"turntable": "../corpus/turntable.toml",
		"dungeon":   "../../shared/cases/real/dungeon-match.toml",
		"crowd":     "../../shared/cases/real/dungeon-match.toml",
		"pandora":   "../../shared/cases/real/pandora-match.toml",
	} {
		b.Run(name, func(b *testing.B) {
			game := reference.Game()
			sc, err := scenario.Load(file, game)
			if err != nil {
				b.Skip(err)
			}
			if name == "crowd" {
				sc = crowd(sc)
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

// crowd makes a match of 16 players, who set out one after another from the same places.
func crowd(sc *sim.Scenario) *sim.Scenario {
	many := *sc
	many.Duration, many.Players = 30*time.Second, nil
	for i := range 16 {
		p := sc.Players[i%len(sc.Players)]
		p.Name, p.Join = fmt.Sprint("p", i), time.Duration(i)*time.Second/2
		many.Players = append(many.Players, p)
	}
	return &many
}

func timed(b *testing.B, run func() error) time.Duration {
	start := cputime.Used()
	if err := run(); err != nil {
		b.Fatal(err)
	}
	return cputime.Used() - start
}
