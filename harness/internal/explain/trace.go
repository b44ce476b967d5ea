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
	// Time is when the tick ends, if that is known. It lets a recording start from a keyframe near it.
	Time time.Duration
}

func (p Place) role() sim.Role {
	switch p.Node {
	case sim.ServerName:
		return sim.Authority
	case p.Entity:
		return sim.Autonomous
	}
	return sim.Simulated
}

// Traced is what an entity did in a tick. Builds hand these to each other as JSON, so fields may only be added.
type Traced struct {
	Place
	Lines []Line
	// row is set on the node asked about, unless the tick crashed or the entity has no row in it.
	row *sim.Row
}

// LeadUp is the traces that lead to a place, in the order in which they ran. The last is that of the place itself.
type LeadUp []Traced

// leadTime is how far a lead-up reaches back: past the round trip of a bad link, and the flight of a jump.
const leadTime = 2 * time.Second

func (l LeadUp) last() *Traced { return &l[len(l)-1] }

// own keeps the ticks of the last one's node and entity.
func (l LeadUp) own() LeadUp {
	at := l.last().Place
	return slices.DeleteFunc(slices.Clone(l), func(t Traced) bool { return t.Node != at.Node || t.Entity != at.Entity })
}

var errDone = errors.New("done")

// Trace plays a source up to a place. It traces the entity there, on the server and on its own client, and a client's
// own pawn, whose lines tell of its clock and packets. In the last tick it traces all that ran before the entity too.
func Trace(ctx context.Context, src *source.Source, at Place) (LeadUp, error) {
	t := tracer{at: at, rows: map[int64]*sim.Row{}}
	options := replay.Options{Node: at.Node, From: max(0, at.Time-leadTime), Trace: t.open}
	err := src.Entries(ctx, options, recorder.SinkFunc(t.take))
	// A tick that hangs is still writing to its trace.
	if crash, _ := errors.AsType[*replay.Crash](err); err != nil && !errors.Is(err, errDone) && (crash == nil || crash.Hang) {
		return nil, err
	}
	if !t.reached {
		return nil, fmt.Errorf("node %q has no tick %d", at.Node, at.Tick)
	}
	return t.leadUp(), nil
}

type tracer struct {
	at      Place
	reached bool
	ticks   []nodeTick
	rows    map[int64]*sim.Row
}

type nodeTick struct {
	node  string
	frame sim.Frame
	trace *sim.Trace
}

func (t *tracer) open(node string, frame sim.Frame) *sim.Trace {
	isLast := node == t.at.Node && frame.Tick == t.at.Tick
	leads := t.at.Time > 0 && frame.End >= t.at.Time-leadTime && frame.Start <= t.at.Time &&
		(node == t.at.Node || node == sim.ServerName || node == t.at.Entity)
	if t.reached || !isLast && !leads {
		return nil
	}
	t.reached, t.ticks = isLast, append(t.ticks, nodeTick{node, frame, new(sim.Trace)})
	return t.ticks[len(t.ticks)-1].trace
}

func (t *tracer) take(e *recorder.Entry) error {
	if row := rowOf(e.Rows, t.at.Entity); row != nil && len(t.ticks) > 0 {
		t.rows[e.Frame.Tick] = new(*row)
	}
	if e.Frame.Tick >= t.at.Tick {
		return errDone
	}
	return nil
}

func (t *tracer) leadUp() (l LeadUp) {
	for i, tick := range t.ticks {
		var entities []string
		if i == len(t.ticks)-1 {
			entities = runBefore(tick.trace.Lines, t.at.Entity)
		} else if tick.node != sim.ServerName && tick.node != t.at.Entity {
			entities = []string{tick.node}
		}
		for _, entity := range append(entities, t.at.Entity) {
			l = append(l, Traced{Place: Place{tick.node, entity, tick.frame.Tick, tick.frame.End}, Lines: linesOf(tick.trace.Lines, entity)})
		}
		if tick.node == t.at.Node {
			l.last().row = t.rows[tick.frame.Tick]
		}
	}
	return l
}

// runBefore lists the other entities that have a line before an entity's last.
func runBefore(lines []sim.TraceLine, entity string) (others []string) {
	var seen []string
	for _, line := range lines {
		if line.Entity == entity {
			others = seen
		} else if line.Entity != "" && !slices.Contains(seen, line.Entity) {
			seen = append(seen, line.Entity)
		}
	}
	return others
}
