package replay_test

import (
	"bytes"
	"context"
	"testing"
	"time"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/scenario"
)

// busyMatch has a bit of everything, so that keyframes fall amid corrections, silences and packets in flight.
const busyMatch = `
seconds = 4
[[player]]
name = "b"
at = [0, 0, 0]
hz = 144
link = "bad"
script = [{time = 1, forward = 1}, {time = 2.001, jump = true}, {time = 2.002, jump = false}, {time = 3, yaw = 50}]
[[player]]
name = "a"
at = [0, 500, 0]
hz = 25
join = 0.3
leave = 3.7
clock_rate = 1.2
link = {delay_ms = 30, outages = [[1.2, 1.9]]}
[[event]]
time = 2.5
entity = "b"
teleport = [0, -900, 0]
`

func toyGame() *sim.Game { return netcode.NewGame(toy.Mover()) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func parse(game *sim.Game, text string, sets ...string) *sim.Scenario {
	return must(scenario.Parse("match.toml", []byte(text), game, sets...))
}

// record keeps the entries of a run that pass the filter, which may also change them and the header.
func record(t *testing.T, game *sim.Game, sc *sim.Scenario, header func(*recorder.Header), keep func(*recorder.Entry) bool) recorder.Recording {
	t.Helper()
	var file bytes.Buffer
	h := replay.NewHeader(game, sc)
	if header != nil {
		header(h)
	}
	w := must(rtk.NewWriter(&file, h))
	err := replay.Run(t.Context(), game, sc, replay.Options{Keyframes: 250 * time.Millisecond}, recorder.SinkFunc(func(e *recorder.Entry) error {
		if keep != nil && !keep(e) {
			return nil
		}
		return w.Write(e)
	}))
	if err != nil || w.Commit() != nil {
		t.Fatal("recording failed", err)
	}
	return must(rtk.Read(bytes.NewReader(file.Bytes()), int64(file.Len()), "match.rtk"))
}

type replayer func(context.Context, *sim.Game, recorder.Recording, replay.Options, func(recorded, got *recorder.Entry) error) error

var replayers = map[string]replayer{"isolated": replay.Isolated, "linked": replay.Linked}

func (r replayer) compare(game *sim.Game, rec recorder.Recording, options replay.Options) (replay.Difference, error) {
	var c replay.Comparer
	err := r(context.Background(), game, rec, options, func(recorded, got *recorder.Entry) error {
		c.AddEntries(recorded, got)
		return nil
	})
	return c.Result(), err
}

func rowsOf(t *testing.T, game *sim.Game, sc *sim.Scenario, options replay.Options) (rows []sim.Row) {
	t.Helper()
	err := replay.Run(t.Context(), game, sc, options, recorder.SinkFunc(func(e *recorder.Entry) error {
		rows = append(rows, e.Rows...)
		return nil
	}))
	if err != nil {
		t.Fatal(err)
	}
	return rows
}
