package process_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// unforeseen has an outage while the pawn sinks by crouching. The stand-in stays still then, so it foresees no correction.
const unforeseen = `seconds = 3
[[player]]
name = "a"
at = [0, 0, 0]
link = {delay_ms = 40, outages = [[0.5, 1.3]]}
script = [{time = 0, crouch = true}, {time = 1.6, forward = 1}]
[[player]]
name = "b"
at = [0, 500, 0]
hz = 47
link = "bad"
script = [{time = 0.2, right = 1}]
[[event]]
time = 2
entity = "b"
teleport = [1, 2, 3]
`

func allRows(t *testing.T, game *sim.Game, text string) (rows []sim.Row) {
	t.Helper()
	_, err := props.Run(t.Context(), game, parse(t, game, text), props.Options{}, recorder.SinkFunc(func(e *recorder.Entry) error {
		rows = append(rows, e.Rows...)
		return nil
	}))
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestSendingMovesAheadChangesNoRow(t *testing.T) {
	// A mover with a log is sent each move only when that is needed.
	ahead, stepwise := start(t, process.Options{}).Game(), start(t, process.Options{Log: io.Discard}).Game()
	got, want := allRows(t, ahead, unforeseen), allRows(t, stepwise, unforeseen)
	if len(want) == 0 || !slices.EqualFunc(got, want, func(a, b sim.Row) bool { return a.Equal(&b) }) || len(ahead.Warnings()) > 0 {
		t.Errorf("%d rows differ from %d, with the warnings %q", len(got), len(want), ahead.Warnings())
	}
}

func TestStateOutsideThePawnsIsNamedWhenMovesAreRepeated(t *testing.T) {
	game := start(t, process.Options{}, "leak").Game()
	allRows(t, game, unforeseen)
	if got := strings.Join(game.Warnings(), "\n"); !strings.Contains(got, "keeps state outside its pawns") {
		t.Errorf("the warnings are %q", got)
	}
}

func TestACrashAmongMovesSentAheadIsFoundAtItsTick(t *testing.T) {
	game := start(t, process.Options{}, "step=exit").Game()
	report, _, err := judge(t.Context(), game, parse(t, game, glide))
	if err != nil || len(report.Findings) != 1 || report.Findings[0].Kind != "crash" || report.Findings[0].Tick != 30 {
		t.Errorf("error %v, report %+v", err, report)
	}
}
