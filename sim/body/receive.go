package body

import (
	"math/bits"
	"time"

	"github.com/retick/retick/sim"
)

// packetState is what a client remembers of the packets between it and the server.
type packetState struct {
	// Newest is when the newest update was sent, and Parts has a bit for each part of it that came. Count is the
	// number of its parts, once the last has come.
	Newest time.Duration
	Parts  uint64
	Count  int
	// If HasWhole is set, Whole is the stamp of the newest update that came whole. Owed says that the server should hear.
	HasWhole, Owed bool
	Whole          uint32
	NextSlot       int64
	// Answered is when the newest ping to be answered left.
	NextPing, Answered time.Duration
}

// admit reports whether a part is neither old nor repeated.
func (m *packetState) admit(u *update, sent time.Duration) bool {
	if m.Parts == 0 || sent > m.Newest {
		m.Newest, m.Parts, m.Count = sent, 0, 0
	}
	if sent < m.Newest || m.Parts&(1<<u.part) != 0 {
		return false
	}
	if m.Parts |= 1 << u.part; u.last {
		m.Count = u.part + 1
	}
	if bits.OnesCount64(m.Parts) == m.Count {
		m.HasWhole, m.Whole = true, u.sent
	}
	m.Owed = true
	return true
}

func (c *client) readPackets(own time.Duration) {
	for _, data := range c.inbox {
		if e, ok := readEcho(data); ok {
			c.takeEcho(e, own)
		} else if c.format.readUpdate(data, &c.read) {
			c.takeUpdate(&c.read, own)
		}
	}
	c.inbox = c.inbox[:0]
}

func (c *client) takeEcho(e echo, own time.Duration) {
	if asked := c.format.unstamp(e.asked, own); c.Clock.Samples == 0 || asked > c.Packets.Answered {
		c.Packets.Answered = asked
		c.Clock.sample(asked, c.format.unstamp(e.sent, own+c.Clock.Offset), own)
	}
}

func (c *client) takeUpdate(u *update, own time.Duration) {
	if sent := c.format.unstamp(u.sent, own+c.Clock.Offset); c.Packets.admit(u, sent) {
		for i := range u.entries {
			c.take(&u.entries[i], sent+u.lead, own)
		}
	}
}

// take makes an entry its body's target, unless it only repeats a resting state.
func (c *client) take(e *entry, trueAt, own time.Duration) {
	known, done := &c.Copies[e.index], &c.results[e.index]
	teleported := e.cuts != known.Cuts && !known.Hidden
	if known.Heard && e.Asleep && e.Snapshot == known.Target && !teleported {
		return
	}
	known.Heard, known.Target, known.Load, known.Cuts = true, e.Snapshot, e.load, e.cuts
	known.True, known.Arrived = trueAt, own
	done.fresh, done.teleported = true, done.teleported || teleported
}

func (c *client) sendReceipt(own time.Duration) error {
	m, slot := &c.Packets, c.slot(own)
	r := receipt{sent: c.format.stamp(own), ping: own >= m.NextPing, acks: m.HasWhole, whole: m.Whole}
	if due := r.ping || m.Owed && slot >= m.NextSlot; !due || !c.receives {
		return nil
	}
	if m.Owed, m.NextSlot = false, slot+1; r.ping {
		m.NextPing = own + c.Clock.pingInterval()
	}
	return c.sendTo(sim.ServerName)(r.write(&c.writer))
}
