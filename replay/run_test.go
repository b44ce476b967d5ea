package replay_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
)

func framesOf(t *testing.T, keys string) (frames []sim.Frame) {
	t.Helper()
	sc := parse(toyGame(), "seconds = 0.5\n[[player]]\nname = 'a'\nat = [0, 0, 0]\n"+keys)
	err := replay.Run(t.Context(), toyGame(), sc, replay.Options{Node: "a"}, recorder.SinkFunc(func(e *recorder.Entry) error {
		frames = append(frames, e.Frame)
		return nil
	}))
	if err != nil {
		t.Fatal(err)
	}
	return frames
}

func TestTicksStartOnTheirGrid(t *testing.T) {
	frames := framesOf(t, "hz = 144")
	for k, f := range frames {
		if want := (sim.Frame{Tick: int64(k), Start: time.Duration(k * 1e9 / 144), End: time.Duration((k + 1) * 1e9 / 144)}); f.Tick != want.Tick || f.Start != want.Start || f.End != want.End {
			t.Fatalf("got %+v, want %+v", f, want)
		}
	}
	if len(frames) != 72 {
		t.Errorf("%d frames", len(frames))
	}
}

func TestFrameTimes(t *testing.T) {
	for keys, want := range map[string]string{
		"hz = 10\nhitches = [{time = 0.05, seconds = 0.25}]": "0+100 100+300 400+100",
		"frames_ms = [200, 50]\njoin = 0.01":                 "10+200 210+50 260+200 460+50",
		"hz = 10\njoin = 0.15\nleave = 0.4\nclock_rate = 2":  "200+200 300+200",
		"hz = 12.5\njoin = 0.3":                              "320+80 400+80 480+80",
	} {
		var got []string
		for _, f := range framesOf(t, keys) {
			got = append(got, fmt.Sprintf("%d+%d", f.Start.Milliseconds(), f.Dt.Milliseconds()))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %v, want %s", keys, got, want)
		}
	}
}

func TestAScriptEntryCountsFromTheNextTickAndAShortPressForOne(t *testing.T) {
	var got []string
	for _, f := range framesOf(t, `hz = 10
		script = [{time = 0.1, crouch = true}, {time = 0.11, jump = true, forward = 1}, {time = 0.12, jump = false, forward = 0},
			{time = 0.21, yaw = 5}, {time = 0.22, crouch = false}]`) {
		got = append(got, fmt.Sprint(f.Input.Crouch, f.Input.Jump, f.Input.Forward))
	}
	if want := []string{"false false 0", "true false 0", "true true 1", "false false 0", "false false 0"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestRowsComeInOrderOfTimeThenServerThenName(t *testing.T) {
	rows := rowsOf(t, toyGame(), parse(toyGame(), busyMatch), replay.Options{})
	order := map[string]int{"server": 0, "a": 1, "b": 2}
	if len(rows) < 1000 || !slices.IsSortedFunc(rows, func(a, b sim.Row) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), order[a.Node]-order[b.Node])
	}) {
		t.Errorf("%d rows, or out of order", len(rows))
	}
}

var discard = recorder.SinkFunc(func(*recorder.Entry) error { return nil })

func TestAPanicOrAHangIsACrashAtItsTick(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	for hang, fault := range map[bool]func(){false: func() { panic("boom") }, true: func() { <-release }} {
		mover := toy.Mover()
		mover.Step = func(_ toy.World, p *toy.Puck, _ *sim.Move) {
			if p.Steps++; p.Steps == 10 {
				fault()
			}
		}
		game := netcode.NewGame(mover)
		game.TickLimit = 300 * time.Millisecond
		err := replay.Run(t.Context(), game, parse(game, "seconds = 1\n[[player]]\nname = 'a'\nat = [0, 0, 0]"), replay.Options{}, discard)
		if crash, _ := errors.AsType[*replay.Crash](err); crash == nil || crash.Node != "a" || crash.Tick != 9 || crash.Hang != hang {
			t.Errorf("got %v", err)
		}
	}
}

func TestRunStopsWhenAskedOrGivenNonsense(t *testing.T) {
	sc, enough := parse(toyGame(), busyMatch), errors.New("enough")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := replay.Run(cancelled, toyGame(), sc, replay.Options{}, discard); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	if err := replay.Run(t.Context(), toyGame(), sc, replay.Options{}, recorder.SinkFunc(func(*recorder.Entry) error { return enough })); !errors.Is(err, enough) {
		t.Errorf("the sink's error: %v", err)
	}
	if err := replay.Run(t.Context(), toyGame(), sc, replay.Options{Node: "c"}, discard); fmt.Sprint(err) != `there is no node "c", only server, a, b` {
		t.Errorf("an unknown node: %v", err)
	}
	if err := replay.Run(t.Context(), toyGame(), &sim.Scenario{}, replay.Options{}, discard); err == nil {
		t.Error("a scenario with no level ran")
	}
}

func Example() {
	game := toyGame()
	sc := parse(game, `
		seconds = 1
		[[player]]
		name = "a"
		at = [0, 0, 0]
		script = [{time = 0, forward = 1}]`)

	lastTick := replay.Options{From: time.Second}
	err := replay.Run(context.Background(), game, sc, lastTick, recorder.SinkFunc(func(e *recorder.Entry) error {
		fmt.Printf("%s: %s at x = %.1f\n", e.Node, e.Rows[0].Role, e.Rows[0].Pos.X)
		return nil
	}))
	fmt.Println(err)
	// Output:
	// server: authority at x = 98.3
	// a: autonomous at x = 100.0
	// <nil>
}
