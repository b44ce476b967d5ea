package body_test

import (
	"math"
	"testing"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

const (
	floor   = "\n[[box]]\nmin = [-50000, -50000, -100]\nmax = [50000, 50000, 0]\n"
	watcher = "\n[[player]]\nname = \"a\"\nat = [0, -3000, 2.15]\nlink = {delay_ms = 50}\n"
	ball    = "\n[[body]]\nname = \"b\"\nsphere = 20\n"
	crate   = "\n[[body]]\nname = \"b\"\nbox = [60, 60, 60]\n"
	// floating ends a body that nothing slows.
	floating = "gravity = false\nlinear_damping = 0\nangular_damping = 0\n"
)

var game = reference.Game()

func parse(t testing.TB, game *sim.Game, text string, sets ...string) *sim.Scenario {
	t.Helper()
	sc, err := scenario.Parse("test.toml", []byte(text), game, sets...)
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

// track is the rows of one entity on one node.
type track []sim.Row

// tracks are by "node/entity".
type tracks map[string]track

func play(t testing.TB, text string, sets ...string) tracks {
	t.Helper()
	return playOn(t, game, parse(t, game, text, sets...))
}

func playOn(t testing.TB, game *sim.Game, sc *sim.Scenario) tracks {
	t.Helper()
	all := tracks{}
	eachEntry(t, game, sc, replay.Options{}, func(e *recorder.Entry) {
		for _, row := range e.Rows {
			all[row.Node+"/"+row.Entity] = append(all[row.Node+"/"+row.Entity], row)
		}
	})
	return all
}

func eachEntry(t testing.TB, game *sim.Game, sc *sim.Scenario, options replay.Options, visit func(*recorder.Entry)) {
	t.Helper()
	err := replay.Run(t.Context(), game, sc, options, recorder.SinkFunc(func(e *recorder.Entry) error {
		visit(e)
		return nil
	}))
	if err != nil {
		t.Fatal(err)
	}
}

func (k track) last() sim.Row { return k[len(k)-1] }

// at returns the first row that ends at or about a time.
func (k track) at(seconds float64) sim.Row {
	for _, row := range k {
		if (row.Time + time.Microsecond).Seconds() >= seconds {
			return row
		}
	}
	return k.last()
}

// first returns the time of the first row after some time in which the strategy did something, or NaN.
func (k track) first(action string, after float64) float64 {
	for _, row := range k {
		if row.Sync == action && row.Time.Seconds() > after {
			return row.Time.Seconds()
		}
	}
	return math.NaN()
}

func near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}
