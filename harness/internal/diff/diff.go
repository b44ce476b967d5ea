// Package diff compares the rows of two sources, which need not come from the same node, clock or engine. Every job that
// compares two runs does it here, on a [replay.Comparer].
package diff

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Options choose the rows, and say how to pair them. Of the tolerances, only the map counts.
type Options struct {
	job.DiffOptions
	// Loose is for logs: times may be rounded, and a field, an entity or a tick that only one side has is passed over.
	Loose bool
	// NewFieldsPass is for a recording and its replay: a field of the game's own that only the replay has is no difference.
	NewFieldsPass bool
	// Keep, if set, chooses among the rows of the side that is not wanted, or of the one that has the row.
	Keep func(*sim.Row) bool
}

// logSlack is how far a log's time, rounded to a millisecond, can be from the true one.
const logSlack = 501 * time.Microsecond

// snapshotStep is the rounding of a proxy's position and velocity.
const snapshotStep = 0.00501

type differ struct {
	Options
	job.Difference
	nodes [2]string
	// seen says of each side whether it has the node and the entity asked for.
	seen [2]struct {
		node, entity bool
		// last is the time of the latest row chosen, and paired that of the latest that found a partner.
		last, paired time.Duration
	}
	comparer replay.Comparer
	ends     ends
	growth   growth
}

// Rows compares two streams, and gives the first difference as a finding with the rule and message given. It is an error
// if no two rows can be compared. With an error, the result holds what was compared until then.
func Rows(want, got lineup.Rows, o Options, rule, message string) (*job.Difference, error) {
	d := &differ{Options: o, nodes: [2]string{o.WantNode, o.GotNode}, comparer: replay.Comparer{Tolerances: o.Tolerances}}
	want, got = d.chosen(want, 0), d.chosen(got, 1)
	var err error
	switch {
	case o.ByMove:
		err = lineup.ByMove(want, got, d.add)
	case o.Loose:
		err = lineup.ByTimeWithin(want, got, logSlack, d.add)
	default:
		err = lineup.ByTime(want, got, d.add)
	}
	d.Largest, d.Growth = d.growth.largest, d.growth.line()
	var cut *track
	if err == nil && !o.ByMove && !d.crossesNodes() {
		cut, d.Warnings = d.ends.finish(&d.comparer)
	} else {
		d.Warnings = d.unpairedTails()
	}
	if d.Compared = d.comparer.Result(); err == nil && d.Compared.Rows == 0 {
		err = d.whyNoRows()
	}
	if f, differs := d.Compared.Finding(rule, message); differs {
		if o.ByMove {
			f.Message += fmt.Sprintf(", after move %d", d.Compared.First.Move)
		}
		if cut != nil && f.Field == "row" {
			f.Then = cut.sequel()
		}
		d.Findings = []sim.Finding{f}
	}
	return &d.Difference, err
}

// unpairedTails is for two nodes' views, which end at different times as a matter of course, but not by more than a
// bad link explains.
func (d *differ) unpairedTails() (warnings []string) {
	const latency = time.Second
	for side, seen := range d.seen {
		if seen.last-seen.paired > latency {
			warnings = append(warnings, fmt.Sprintf("the %s side goes on until %.3f s, and nothing after %.3f s was compared",
				[...]string{"first", "second"}[side], seen.last.Seconds(), seen.paired.Seconds()))
		}
	}
	return warnings
}

// ErrNoPairs is in the error for two sides that have no row in common.
var ErrNoPairs = errors.New("no two rows line up")

func (d *differ) whyNoRows() error {
	for side, seen := range d.seen {
		if node := d.nodes[side]; node != "" && !seen.node {
			return fmt.Errorf("%w: there is no node %q", ErrNoPairs, node)
		}
		if d.Entity != "" && !seen.entity {
			return fmt.Errorf("%w: there is no entity %q", ErrNoPairs, d.Entity)
		}
	}
	const check = "%w: check the names of nodes and entities, the window and the clocks"
	if d.ByMove {
		return fmt.Errorf(check+"; lining up by move needs the field move on both sides, and --by time doesn't", ErrNoPairs)
	}
	return fmt.Errorf(check, ErrNoPairs)
}

func (d *differ) crossesNodes() bool { return d.nodes[0] != d.nodes[1] }

// chosen filters one side. Across nodes, both sides' rows take the second's name, so that they pair.
func (d *differ) chosen(rows lineup.Rows, side int) lineup.Rows {
	return func(yield func(*sim.Row, error) bool) {
		for row, err := range rows {
			if err != nil {
				yield(nil, err)
				return
			}
			seen := &d.seen[side]
			seen.node, seen.entity = seen.node || row.Node == d.nodes[side], seen.entity || row.Entity == d.Entity
			if node := d.nodes[side]; node != "" && row.Node != node || d.Entity != "" && row.Entity != d.Entity ||
				d.From != 0 && row.Time < d.From || d.To != 0 && row.Time > d.To {
				continue
			}
			seen.last = row.Time
			renamed := *row
			if renamed.Node = cmp.Or(d.nodes[1], row.Node); !yield(&renamed, nil) {
				return
			}
		}
	}
}

func (d *differ) add(a, b *sim.Row) bool {
	if d.Keep != nil && !d.Keep(cmp.Or(b, a)) {
		return true
	}
	views := d.ByMove || d.crossesNodes()
	if d.Loose {
		d.ends.add(a, b)
	}
	if a == nil || b == nil {
		if d.Loose || views {
			d.Unpaired++
		} else {
			d.comparer.Add(a, b)
		}
		return true
	}
	d.seen[0].paired, d.seen[1].paired = max(d.seen[0].paired, a.Time), max(d.seen[1].paired, b.Time)
	if views {
		a, b = stateOf(a), stateOf(b)
	}
	if d.Loose || views {
		keepCommon(a, b)
	} else if d.NewFieldsPass {
		b.Extra, b.Input.Extra = shared(b.Extra, a.Extra), shared(b.Input.Extra, a.Input.Extra)
	}
	d.comparer.Tolerances = d.Tolerances
	if d.ByMove && (a.Role == sim.Simulated) != (b.Role == sim.Simulated) {
		d.compareAsSnapshot(a, b)
	}
	if views || d.Loose {
		a.Role, a.Tick, a.Time = b.Role, b.Tick, b.Time
	}
	d.comparer.Add(a, b)
	d.growth.add(a, b, a.Pos != b.Pos && len(d.comparer.Differences(a, b)) > 0)
	return true
}

// stateOf keeps what two nodes should agree on, and drops the counters that each keeps for itself.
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
	a.Extra, b.Extra = shared(a.Extra, b.Extra), shared(b.Extra, a.Extra)
	a.Input.Extra, b.Input.Extra = shared(a.Input.Extra, b.Input.Extra), shared(b.Input.Extra, a.Input.Extra)
	// These have no flag, so a side that never logs them can't be told from one that has none in this row.
	a.Base, a.Cut, a.Via, a.Events = b.Base, b.Cut, b.Via, b.Events
}

// shared returns those of one row's own fields that another row has too.
func shared(own, other sim.Fields) sim.Fields {
	return slices.DeleteFunc(slices.Clone(own), func(f sim.Field) bool { _, has := other.Get(f.Name); return !has })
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
