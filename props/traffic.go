package props

import (
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// line notices when packets are sent and none arrives. A live match has no other word on its links.
type line struct {
	waiting bool
	since   time.Duration
	// delays says that a packet has been seen to miss a tick, which none does on a perfect link.
	delays bool
}

func (l *line) send(now time.Duration) (silent bool) {
	if !l.waiting {
		l.waiting, l.since = true, now
	}
	return now-l.since > longSilence
}

// overhear takes in an entry's events and packets.
func (m *match) overhear(n *node, e *recorder.Entry) {
	n.frame = &e.Frame
	if m.tapped = true; e.AfterGap {
		n.gaps++
		n.troubled = e.Frame.End
	}
	for i := range e.Calls {
		if call := &e.Calls[i]; call.Event == nil {
			if l, _ := m.line(call.Packet.Peer, n.name); l != nil {
				l.waiting = false
			}
		} else if len(m.scenario.Events) == 0 {
			m.entity(call.Event.Entity).expect(*call.Event)
		}
	}
	if n.name != sim.ServerName {
		n.down.delays = n.down.delays || n.down.waiting && n.down.since < e.Frame.Start
	} else {
		for _, client := range m.clients {
			client.up.delays = client.up.delays || client.up.waiting && client.up.since < e.Frame.Start
		}
	}
	for i := range e.Sent {
		if l, client := m.line(n.name, e.Sent[i].Peer); l != nil && l.send(e.Frame.Start) {
			client.troubled = max(client.troubled, e.Frame.End)
		}
	}
}

// line returns the line between two nodes and its client, unless the scenario describes that link.
func (m *match) line(from, to string) (*line, *node) {
	name := from
	if from == sim.ServerName {
		name = to
	}
	client := m.nodes[name]
	switch {
	case client == nil || client.linked:
		return nil, nil
	case name == from:
		return &client.up, client
	}
	return &client.down, client
}

// longestTick is the longest of a node's ticks in the last few seconds.
type longestTick struct{ length, end time.Duration }

func (l *longestTick) note(start, end time.Duration) {
	if end-start >= l.length || end-l.end > pathMemory {
		*l = longestTick{end - start, end}
	}
}

// unknownLink stands in for a real connection that the scenario doesn't describe.
var unknownLink = sim.Link{
	Up:   sim.Channel{Delay: longSilence / 2, Jitter: longSilence / 2},
	Down: sim.Channel{Delay: longSilence / 2, Jitter: longSilence / 2},
}

// linkOf returns a client's link. It is taken as perfect only if its packets show that it is.
func (m *match) linkOf(client *node) *sim.Link {
	if client.linked || m.tapped && !client.up.delays && !client.down.delays {
		return &client.player.Link
	}
	return &unknownLink
}

// snapshotGap is the longest time between two of the server's snapshots.
func (m *match) snapshotGap() time.Duration {
	gap := time.Duration(float64(time.Second) / m.scenario.Server.SnapshotRate())
	if server := m.nodes[sim.ServerName]; server != nil {
		gap += server.longest.length
	}
	return gap
}

// sendInterval is how long a client may hold its moves before it sends them.
const sendInterval = 35 * time.Millisecond

// heardDown returns a time such that all which the server knew by then has surely reached a client by now.
func (m *match) heardDown(client *node, now time.Duration) time.Duration {
	return client.beforeSilence(heardBy(&m.linkOf(client).Down, now, m.snapshotGap()))
}

// heardUp is the same for what a client knew.
func (m *match) heardUp(client *node, now time.Duration) time.Duration {
	return client.beforeSilence(heardBy(&m.linkOf(client).Up, now, sendInterval+client.longest.length))
}

// beforeSilence goes back past all memory if a link that the scenario doesn't describe may have been down.
func (n *node) beforeSilence(heard time.Duration) time.Duration {
	if !n.linked && n.troubled > max(heard, 0) {
		return min(heard, beforeMatch)
	}
	return heard
}
