package body

import (
	"math/bits"
	"time"

	"github.com/retick/retick/sim"
)

// idlePing is how often a client measures the round trip while it has nothing to acknowledge.
const idlePing = 500 * time.Millisecond

// mail is what a client remembers of the packets between it and the server.
type mail struct {
	// Newest is when the newest update was sent, and Parts has a bit for each part of it that came. Count is the
	// number of its parts, once the last has come.
	Newest time.Duration
	Parts  uint64
	Count  int
	// If HasWhole is set, Whole is the stamp of the newest update that came whole. Owed says that the server should hear.
	HasWhole, Owed bool
	Whole          uint32
	NextSlot       int64
	NextPing       time.Duration
}

// admit reports whether a part is neither old nor repeated.
func (m *mail) admit(u *update, sent time.Duration) bool {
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
	m.Owed = m.Owed || len(u.entries) > 0
	return true
}

func (c *client) readMail(own time.Duration) {
	for _, data := range c.inbox {
		u := &c.read
		if !c.format.readUpdate(data, u) {
			continue
		}
		sent := c.format.unstamp(u.sent, own+c.Clock.Offset)
		if !c.Mail.admit(u, sent) {
			continue
		}
		if u.echoes {
			c.Clock.sample(c.format.unstamp(u.echo, own), sent-u.held, sent, own)
		}
		for i := range u.entries {
			c.take(&u.entries[i], sent+u.lead, own)
		}
	}
	c.inbox = c.inbox[:0]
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
	m, slot := &c.Mail, c.slot(own)
	if !c.listens || slot < m.NextSlot || !m.Owed && own < m.NextPing {
		return nil
	}
	m.Owed, m.NextSlot, m.NextPing = false, slot+1, own+idlePing
	data, err := (&receipt{sent: c.format.stamp(own), acks: m.HasWhole, whole: m.Whole}).write(&c.writer)
	if err == nil {
		c.Host.Send(sim.Packet{Peer: sim.ServerName, Data: data})
	}
	return err
}
