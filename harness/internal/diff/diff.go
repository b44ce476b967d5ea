// Package diff compares two streams of rows that need not come from the same node, clock or engine.
package diff

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Options choose the rows, and say how to line them up.
type Options struct {
	// Nodes, where set, is the only node of each side.
	Nodes    [2]string
	Entity   string
	From, To time.Duration
	// ByMove pairs the rows that follow the same move of a pawn, in place of those with the same time.
	ByMove bool
	// Loose is for logs: times may be rounded, and what only one side has is passed over.
	Loose      bool
	Tolerances map[string]float64
}

// Result is how the two compare.
type Result struct {
	replay.Difference
	// Unpaired counts the rows that were passed over for want of a partner.
	Unpaired int64
	// Growth follows the first entity that differs, at doubling intervals.
	Growth []Sample
}

// Sample is how far apart the two are at a time in seconds.
type Sample struct {
	Time     float64 `json:"time"`
	Distance float64 `json:"distance"`
}

// logSlack is how far a log's time, rounded to a millisecond, can be from the true one.
const logSlack = 501 * time.Microsecond

// snapshotStep is the rounding of a proxy's position and velocity.
const snapshotStep = 0.00501

type differ struct {
	// seen says of each side whether it has the node and the entity asked for.
	seen [2]struct{ node, entity bool }
	Options
	Result
	comparer replay.Comparer
	// followed is the first row that differs, and due when its next sample is.
	followed *sim.Row
	due      time.Duration
}

// Run compares two streams, of which a is the one wanted. It is an error if no two rows can be compared.
func Run(a, b lineup.Rows, o Options) (*Result, error) {
	d := &differ{Options: o, comparer: replay.Comparer{Tolerances: o.Tolerances}}
	a, b = d.chosen(a, 0), d.chosen(b, 1)
	var err error
	switch {
	case o.ByMove:
		err = lineup.ByMove(a, b, d.add)
	case o.Loose:
		err = lineup.ByTimeWithin(a, b, logSlack, d.add)
	default:
		err = lineup.ByTime(a, b, d.add)
	}
	if d.Difference = d.comparer.Result(); err == nil && d.Rows == 0 {
		err = d.whyNoRows()
	}
	return &d.Result, err
}

func (d *differ) whyNoRows() error {
	for side, seen := range d.seen {
		if node := d.Nodes[side]; node != "" && !seen.node {
			return fmt.Errorf("no two rows line up: there is no node %q", node)
		}
		if d.Entity != "" && !seen.entity {
			return fmt.Errorf("no two rows line up: there is no entity %q", d.Entity)
		}
	}
	const check = "no two rows line up: check the names of nodes and entities, the window and the clocks"
	if d.ByMove {
		return errors.New(check + "; lining up by move needs the field move on both sides, and --by time doesn't")
	}
	return errors.New(check)
}

func (d *differ) crossesNodes() bool { return d.Nodes[0] != d.Nodes[1] }

// chosen filters one side. Across nodes, both sides' rows take the second's name, so that they pair.
func (d *differ) chosen(rows lineup.Rows, side int) lineup.Rows {
	return func(yield func(*sim.Row, error) bool) {
		for row, err := range rows {
			if err != nil {
				yield(nil, err)
				return
			}
			seen := &d.seen[side]
			seen.node, seen.entity = seen.node || row.Node == d.Nodes[side], seen.entity || row.Entity == d.Entity
			if node := d.Nodes[side]; node != "" && row.Node != node || d.Entity != "" && row.Entity != d.Entity ||
				d.From != 0 && row.Time < d.From || d.To != 0 && row.Time > d.To {
				continue
			}
			renamed := *row
			if renamed.Node = cmp.Or(d.Nodes[1], row.Node); !yield(&renamed, nil) {
				return
			}
		}
	}
}

func (d *differ) add(a, b *sim.Row) bool {
	views := d.ByMove || d.crossesNodes()
	if a == nil || b == nil {
		if d.Loose || views {
			d.Unpaired++
		} else {
			d.comparer.Add(a, b)
		}
		return true
	}
	if views {
		a, b = stateOf(a), stateOf(b)
	}
	if d.Loose || views {
		keepCommon(a, b)
	}
	d.comparer.Tolerances = d.Tolerances
	if d.ByMove && (a.Role == sim.Simulated) != (b.Role == sim.Simulated) {
		d.compareAsSnapshot(a, b)
	}
	if views || d.Loose {
		a.Role, a.Tick, a.Time = b.Role, b.Tick, b.Time
	}
	d.comparer.Add(a, b)
	d.follow(a, b)
	return true
}

// stateOf keeps what two nodes should agree on, and drops the books that each keeps for itself.
func stateOf(r *sim.Row) *sim.Row {
	return &sim.Row{
		Node: r.Node, Tick: r.Tick, Time: r.Time, Entity: r.Entity, Role: r.Role,
		Has: r.Has & (sim.HasVel | sim.HasRot | sim.HasMode | sim.HasHeight), Move: r.Move,
		Pos: r.Pos, Vel: r.Vel, Rot: r.Rot, Mode: r.Mode, Height: r.Height, Extra: r.Extra,
	}
}

func keepCommon(a, b *sim.Row) {
	common := a.Has & b.Has
	a.Has, b.Has = common, common
	shared := func(own, other sim.Fields) sim.Fields {
		return slices.DeleteFunc(slices.Clone(own), func(f sim.Field) bool { _, has := other.Get(f.Name); return !has })
	}
	a.Extra, b.Extra = shared(a.Extra, b.Extra), shared(b.Extra, a.Extra)
	a.Input.Extra, b.Input.Extra = shared(a.Input.Extra, b.Input.Extra), shared(b.Input.Extra, a.Input.Extra)
	// These have no flag, so a side that never logs them can't be told from one that has none in this row.
	a.Base, a.Cut, a.Via, a.Events = b.Base, b.Cut, b.Via, b.Events
}

// compareAsSnapshot leaves only the position, which is all that a proxy's row keeps of its snapshot.
func (d *differ) compareAsSnapshot(a, b *sim.Row) {
	a.Has, b.Has = 0, 0
	d.comparer.Tolerances = maps.Clone(d.Tolerances)
	if d.comparer.Tolerances == nil {
		d.comparer.Tolerances = map[string]float64{}
	}
	d.comparer.Tolerances["pos"] = max(d.Tolerances["pos"], snapshotStep)
}

func (d *differ) healed() bool { return len(d.Growth) > 0 && d.Growth[len(d.Growth)-1].Distance == 0 }

func (d *differ) follow(a, b *sim.Row) {
	const firstInterval, mostSamples = 100 * time.Millisecond, 7
	if d.followed == nil && a.Pos != b.Pos && len(d.comparer.Differences(a, b)) > 0 {
		d.followed, d.due = b, b.Time
	}
	if f := d.followed; f != nil && f.Node == b.Node && f.Entity == b.Entity && b.Time >= d.due && len(d.Growth) < mostSamples && !d.healed() {
		distance := a.Pos.Dist(b.Pos)
		if !(distance <= 1e300) {
			distance = 1e300
		}
		d.Growth = append(d.Growth, Sample{float64(b.Time) / 1e9, distance})
		d.due = f.Time + max(firstInterval, 2*(d.due-f.Time))
	}
}
