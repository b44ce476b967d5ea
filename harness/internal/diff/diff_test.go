package diff_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// walk has a row every so many hundredths of a second, until a last one, of a pawn that goes 1 cm in each.
func walk(every, last int, change func(*sim.Row)) lineup.Rows {
	return func(yield func(*sim.Row, error) bool) {
		for i := every; i <= last; i += every {
			row := sim.Row{Node: "server", Entity: "a", Tick: int64(i), Time: time.Duration(i) * 10 * time.Millisecond, Pos: geom.V(float64(i), 0, 0)}
			if change != nil {
				change(&row)
			}
			if !yield(&row, nil) {
				return
			}
		}
	}
}

func TestWhatCountsAsADifference(t *testing.T) {
	log, replayed := diff.Options{Loose: true}, diff.Options{NewFieldsPass: true}
	late := func(r *sim.Row) { r.Time += 400 * time.Microsecond }
	fuel := func(r *sim.Row) { r.Extra = sim.Fields{sim.Number("fuel", 1)} }
	for name, c := range map[string]struct {
		got      lineup.Rows
		options  diff.Options
		field    string
		warnings int
	}{
		"the same":                     {got: walk(1, 100, nil)},
		"a row short":                  {got: walk(1, 99, nil), field: "row"},
		"a field more":                 {got: walk(1, 100, fuel), field: "extra.fuel"},
		"a field more in a replay":     {got: walk(1, 100, fuel), options: replayed},
		"a sparse log":                 {got: walk(10, 100, late), options: log},
		"a log two rows short":         {got: walk(10, 80, nil), options: log},
		"a log three rows short":       {got: walk(10, 70, nil), options: log, field: "row"},
		"a log that goes on":           {got: walk(1, 200, nil), options: log, field: "row"},
		"a log of one row":             {got: walk(50, 50, nil), options: log, warnings: 1},
		"a log that is a little wrong": {got: walk(10, 100, func(r *sim.Row) { r.Pos.Z = 0.001 }), options: log, field: "pos.z"},
	} {
		d, err := diff.Rows(walk(1, 100, nil), c.got, c.options, diff.Rule, "differs")
		if field := append(d.Findings, sim.Finding{})[0].Field; err != nil || field != c.field || len(d.Warnings) != c.warnings {
			t.Errorf("%s: got %q, %q, %v", name, field, d.Warnings, err)
		}
	}
}

func TestComparingNothingIsAnError(t *testing.T) {
	other := walk(1, 9, func(r *sim.Row) { r.Entity = "b" })
	if _, err := diff.Rows(walk(1, 9, nil), other, diff.Options{Loose: true}, diff.Rule, ""); !errors.Is(err, diff.ErrNoPairs) {
		t.Errorf("got %v", err)
	}
}

// The samples fall 0, 0.1, 0.2, 0.4 and 0.8 s after the first difference, and the peak between the last two.
func TestTheLargestDifferenceIsReportedAndIsInTheGrowth(t *testing.T) {
	got := walk(1, 100, func(r *sim.Row) {
		if r.Tick >= 10 {
			r.Pos.Y = 1
		}
		if r.Tick == 65 {
			r.Pos.Y = 40
		}
	})
	d, err := diff.Rows(walk(1, 100, nil), got, diff.Options{}, diff.Rule, "differs")
	if err != nil {
		t.Fatal(err)
	}
	largest := job.Gap{Node: "server", Entity: "a", Tick: 65, Time: 0.65, Distance: 40, Want: [3]float64{65, 0, 0}, Got: [3]float64{65, 40, 0}}
	if d.Findings[0].Tick != 10 || d.Largest == nil || *d.Largest != largest {
		t.Errorf("first at tick %d, largest %+v", d.Findings[0].Tick, d.Largest)
	}
	if line := fmt.Sprint(d.Growth); line != "[{0.1 1} {0.2 1} {0.3 1} {0.5 1} {0.65 40} {0.9 1}]" {
		t.Errorf("growth %s", line)
	}
}

func TestNothingIsLargestWithinTheTolerance(t *testing.T) {
	options := diff.Options{DiffOptions: job.DiffOptions{Tolerances: map[string]float64{"pos": 2}}}
	d, err := diff.Rows(walk(1, 9, nil), walk(1, 9, func(r *sim.Row) { r.Pos.Y = 1 }), options, diff.Rule, "differs")
	if err != nil || d.Largest != nil || d.Growth != nil {
		t.Errorf("%+v, %v", d, err)
	}
}
