package replay

import (
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link"
)

func (p *peer) isServer() bool { return p.up == nil }

// deliver hands the node the events and packets that are due.
func (p *peer) deliver(tap *recorder.Tap) error {
	m := p.match
	if !p.isServer() {
		drain(p.down, m.now, sim.ServerName, tap)
		return nil
	}
	for ; len(m.events) > 0 && m.events[0].Time <= m.now; m.events = m.events[1:] {
		if err := tap.Apply(m.events[0]); err != nil {
			return err
		}
	}
	for _, client := range m.peers[1:] {
		drain(client.up, m.now, client.config.Name, tap)
	}
	return nil
}

func drain(line *link.Line, now time.Duration, from string, tap *recorder.Tap) {
	for data, ok := line.Next(now); ok; data, ok = line.Next(now) {
		tap.Receive(sim.Packet{Peer: from, Data: data})
	}
}

// Send implements [sim.Host]. Links join each client to the server, and a packet for anyone else is lost.
func (p *peer) Send(packet sim.Packet) {
	switch to := p.match.byName[packet.Peer]; {
	case to == nil || to.isServer() == p.isServer():
	case to.isServer():
		p.up.Send(p.match.now, packet.Data)
	case p.match.now < to.until:
		to.down.Send(p.match.now, packet.Data)
	}
}

// Now implements [sim.Host].
func (p *peer) Now() time.Duration { return p.schedule.claimed(p.match.now) }

// Seed implements [sim.Host].
func (p *peer) Seed() uint64 {
	p.seeds = p.seeds.With(1)
	return uint64(p.seeds)
}
