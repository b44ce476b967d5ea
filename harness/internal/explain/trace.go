package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Place is one entity in one tick of one node.
type Place struct {
	Node, Entity string
	Tick         int64
	// Time, if known, lets a recording start from a keyframe near it.
	Time time.Duration
}

// tick is a place, played with tracing on.
type tick struct {
	// row is nil if the tick crashed, or the entity has no row in it.
	row  *sim.Row
	time time.Duration
	// before is the entity's latest trace from the ticks just before.
	lines, before []Line
	depth         func(point) float64
}

var errDone = errors.New("done")

// Trace returns what an entity did in a tick.
func Trace(ctx context.Context, src *source.Source, at Place) ([]Line, error) {
	t, err := traceTick(ctx, src, at)
	if err != nil {
		return nil, err
	}
	return t.lines, nil
}

func traceTick(ctx context.Context, src *source.Source, at Place) (*tick, error) {
	// A server may run no move of a player for some ticks.
	const leadTicks, leadTime = 16, 2 * time.Second
	t, traces := new(tick), map[int64]*sim.Trace{}
	options := replay.Options{Node: at.Node, From: max(0, at.Time-leadTime)}
	options.Trace = func(node string, frame sim.Frame) *sim.Trace {
		if node != at.Node || frame.Tick < at.Tick-leadTicks || frame.Tick > at.Tick {
			return nil
		}
		traces[frame.Tick], t.time = new(sim.Trace), frame.End
		return traces[frame.Tick]
	}
	err := src.Entries(ctx, options, recorder.SinkFunc(func(e *recorder.Entry) error {
		if e.Frame.Tick < at.Tick {
			return nil
		}
		if i := slices.IndexFunc(e.Rows, func(r sim.Row) bool { return r.Entity == at.Entity }); i >= 0 && e.Frame.Tick == at.Tick {
			row := e.Rows[i]
			t.row = &row
		}
		return errDone
	}))
	// A tick that hangs is still writing to its trace.
	if crash, _ := errors.AsType[*replay.Crash](err); err != nil && !errors.Is(err, errDone) && (crash == nil || crash.Hang) {
		return nil, err
	}
	if traces[at.Tick] == nil {
		return nil, fmt.Errorf("node %q has no tick %d", at.Node, at.Tick)
	}
	t.lines = linesOf(traces[at.Tick].Lines, at.Entity)
	for k := at.Tick - 1; len(t.before) == 0 && traces[k] != nil; k-- {
		t.before = linesOf(traces[k].Lines, at.Entity)
	}
	return t, nil
}
