package lineup_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/sim"
)

// stream makes rows of words such as "a2:5": entity a, at time 2, after move 5.
func stream(words string, last error) lineup.Rows {
	return lineup.Visited(func(visit func(*sim.Row) error) error {
		var row sim.Row
		for word := range strings.FieldsSeq(words) {
			var at int64
			row = sim.Row{Entity: word[:1], Base: word, Has: sim.HasMove}
			_, _ = fmt.Sscanf(word[1:], "%d:%d", &at, &row.Move)
			row.Time = time.Duration(at)
			if err := visit(&row); err != nil {
				return err
			}
		}
		return last
	})
}

func pairs(by func(a, b lineup.Rows, visit func(a, b *sim.Row) bool) error, a, b lineup.Rows) (string, error) {
	var words []string
	name := func(r *sim.Row) string {
		if r == nil {
			return "-"
		}
		return r.Base
	}
	err := by(a, b, func(a, b *sim.Row) bool {
		words = append(words, name(a)+"/"+name(b))
		return len(words) < 6
	})
	return strings.Join(words, " "), err
}

func TestByTimePairsRowsInAnyOrderAndKeepsTheOddOnes(t *testing.T) {
	got, err := pairs(lineup.ByTime, stream("a1 b1 c1 a2 a4 a5 a6", nil), stream("a1 c1 b1 a3 a4 a5 a6", nil))
	if want := "a1/a1 b1/b1 c1/c1 a2/- -/a3 a4/a4"; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestByMoveTakesTheFirstRowAfterEachMoveHoweverLate(t *testing.T) {
	got, err := pairs(lineup.ByMove, stream("a1:0 a5:2 a6:2 a7:3 a8:6", nil), stream("a1:1 a2:2 a3:3 a4:5 a9:6", nil))
	if want := "a5:2/a2:2 a7:3/a3:3 a8:6/a9:6"; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestAFailingStreamIsNotTakenForAShortOne(t *testing.T) {
	broken := errors.New("broken")
	if got, err := pairs(lineup.ByTime, stream("a1 a2 a3", nil), stream("a1 a2", broken)); got != "a1/a1" || !errors.Is(err, broken) {
		t.Errorf("got %s, %v", got, err)
	}
}
