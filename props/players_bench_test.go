package props_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// BenchmarkPlayers compares the cost of a row, with the rules on, in matches of 10 and 100 players who all see each other.
func BenchmarkPlayers(b *testing.B) {
	game := reference.Game()
	perRow := func(players, seconds, times int) float64 {
		sc := arenaFor(b, game, players, seconds)
		var used time.Duration
		rows := 0
		for range times {
			used += timed(b, func() error {
				report, err := props.Run(b.Context(), game, sc, props.Options{AllRules: true})
				if err == nil {
					rows += int(report.Rows)
				}
				return err
			})
		}
		return float64(used.Nanoseconds()) / 1000 / float64(rows)
	}
	for b.Loop() {
		// Both are of one length, since the restore rule samples a match's first seconds the most.
		few, many := perRow(10, 2, 50), perRow(100, 2, 1)
		b.ReportMetric(few, "µs/row-of-10")
		b.ReportMetric(many, "µs/row-of-100")
		b.ReportMetric(many/few, "×")
	}
}

// arenaFor starts players 4 m apart among pillars, on average links. Each turns, and may jump, twice a second.
func arenaFor(b *testing.B, game *sim.Game, players, seconds int) *sim.Scenario {
	r := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	fmt.Fprintf(&text, "seconds = %d\n[[box]]\nmin = [-9000, -9000, -20]\nmax = [9000, 9000, 0]\n", seconds)
	for i := range 36 {
		x, y := i%6*800-600, i/6*800-600
		fmt.Fprintf(&text, "[[box]]\nmin = [%d, %d, 0]\nmax = [%d, %d, 300]\n", x-50, y-50, x+50, y+50)
	}
	for i := range players {
		fmt.Fprintf(&text, "[[player]]\nname = 'p%03d'\nat = [%d, %d, 2.15]\nlink = 'average'\nscript = [", i, i%10*400, i/10*400)
		for half := range 2 * seconds {
			fmt.Fprintf(&text, "{time = %g, forward = 1, yaw = %d, jump = %t},", float64(half)/2, r.IntN(360)-180, r.IntN(6) == 0)
		}
		text.WriteString("]\n")
	}
	sc, err := scenario.Parse("arena.toml", []byte(text.String()), game)
	if err != nil {
		b.Fatal(err)
	}
	return sc
}
