package props

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

// Match lets a [Judge] look beyond its own subject. The rows of all nodes come in order of their time, so the server's
// row of a long tick can come after a client has heard of it. No row may be kept or changed.
type Match struct{ match *match }

// Nodes returns the names of the nodes that have had a tick, in order.
func (m Match) Nodes() []string { return slices.Sorted(maps.Keys(m.match.nodes)) }

// Rows yields the rows of a node's latest tick.
func (m Match) Rows(node string) iter.Seq[*sim.Row] {
	return func(yield func(*sim.Row) bool) {
		n := m.match.nodes[node]
		for i := 0; n != nil && i < len(n.tracks); i++ {
			if t := n.tracks[i]; t.row.Time == n.end && !yield(t.row) {
				return
			}
		}
	}
}

// Row returns an entity's latest row on a node, or nil.
func (m Match) Row(node, entity string) *sim.Row {
	if n := m.match.nodes[node]; n != nil && n.byName[entity] != nil {
		return n.byName[entity].row
	}
	return nil
}

// ServerPath yields the server's rows of an entity from a time on, oldest first, as far as five seconds back. They have
// their place in the match, Pos, Vel, Rot, Spin, Mode, Height, Cap, Move and Cut.
func (m Match) ServerPath(entity string, from time.Duration) iter.Seq[*sim.Row] {
	const kept = sim.HasVel | sim.HasRot | sim.HasSpin | sim.HasMode | sim.HasHeight | sim.HasCap | sim.HasMove
	return func(yield func(*sim.Row) bool) {
		e := m.match.entities[entity]
		if e == nil {
			return
		}
		all := e.path.samples.all()
		first, _ := slices.BinarySearchFunc(all, from, func(s sample, from time.Duration) int { return int(max(-1, min(1, s.time-from))) })
		var row sim.Row
		for i := range all[first:] {
			s := &all[first+i]
			row = sim.Row{
				Node: sim.ServerName, Tick: s.tick, Time: s.time, Entity: entity, Role: sim.Authority, Has: s.has & kept,
				Pos: s.pos, Vel: s.vel, Rot: s.rot, Spin: s.spin, Mode: s.mode, Height: s.height, Cap: s.cap, Move: s.move, Cut: s.cut,
			}
			if !yield(&row) {
				return
			}
		}
	}
}

// Heard returns a time such that all which the server knew by then has surely reached a client by its latest tick,
// given the link's delay, loss and outages and the rate of snapshots. For any other name it is that tick's time, or zero.
func (m Match) Heard(client string) time.Duration {
	switch n := m.match.nodes[client]; {
	case n == nil:
		return 0
	case client == sim.ServerName:
		return n.end
	default:
		return m.match.heardDown(n, n.start)
	}
}
