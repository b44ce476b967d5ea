package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
	"net"
	"net/netip"
	"time"

	"github.com/retick/retick/sim"
)

// The first byte of a datagram.
const (
	kindHello   = 'H' // then the player's name
	kindWelcome = 'W' // then when the match began
	kindGame    = 'G'
	kindBye     = 'B'
)

// patience is how long a peer may be silent before it is given up.
const patience = 20 * time.Second

// endpoint is the transport. It knows nothing of recording.
type endpoint struct {
	conn  *net.UDPConn
	match *sim.Scenario
	epoch time.Time
	delay time.Duration

	inbox, outbox chan datagram
	sent          chan struct{}
	peers         map[string]netip.AddrPort
	left          int
	heard         time.Time
}

type datagram struct {
	peer netip.AddrPort
	data []byte
	due  time.Time
}

// message is a packet for the game or, if it has an event, a player joining or leaving.
type message struct {
	sim.Packet
	event sim.EventKind
}

func listen(match *sim.Scenario, delay time.Duration) (*endpoint, error) {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	e := &endpoint{
		conn: conn, match: match, epoch: time.Now(), delay: delay, heard: time.Now(), peers: map[string]netip.AddrPort{},
		inbox: make(chan datagram, 4096), outbox: make(chan datagram, 4096), sent: make(chan struct{}),
	}
	go e.read()
	go e.write()
	return e, nil
}

func (e *endpoint) address() string { return e.conn.LocalAddr().String() }

func (e *endpoint) read() {
	buffer := make([]byte, 2048)
	for {
		n, from, err := e.conn.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if n > 0 {
			e.inbox <- datagram{peer: from, data: bytes.Clone(buffer[:n])}
		}
	}
}

func (e *endpoint) write() {
	defer close(e.sent)
	for d := range e.outbox {
		time.Sleep(time.Until(d.due))
		_, _ = e.conn.WriteToUDPAddrPort(d.data, d.peer) // a packet may be lost
	}
}

func (e *endpoint) post(peer string, kind byte, data []byte) {
	if address, known := e.peers[peer]; known {
		e.outbox <- datagram{address, append([]byte{kind}, data...), time.Now().Add(e.delay)}
	}
}

func (e *endpoint) send(p sim.Packet) { e.post(p.Peer, kindGame, p.Data) }

// join says hello until the server answers, and takes its clock.
func (e *endpoint) join(server, name string) (err error) {
	if e.peers[sim.ServerName], err = netip.ParseAddrPort(server); err != nil {
		return err
	}
	for time.Since(e.heard) < patience {
		e.post(sim.ServerName, kindHello, []byte(name))
		select {
		case d := <-e.inbox:
			if d.data[0] == kindWelcome && len(d.data) == 9 {
				began := time.Unix(0, int64(binary.BigEndian.Uint64(d.data[1:])))
				e.epoch = time.Now().Add(-time.Since(began)) // with a monotonic reading, so frames never go back
				return nil
			}
		case <-time.After(time.Second):
		}
	}
	return errors.New("the server doesn't answer")
}

// messages yields what has come since it was last called.
func (e *endpoint) messages() iter.Seq[message] {
	return func(yield func(message) bool) {
		for range len(e.inbox) {
			if m, ok := e.open(<-e.inbox); ok && !yield(m) {
				return
			}
		}
	}
}

func (e *endpoint) open(d datagram) (m message, ok bool) {
	kind, body := d.data[0], d.data[1:]
	for name, address := range e.peers {
		if address == d.peer {
			m.Peer, e.heard = name, time.Now()
		}
	}
	switch _, taken := e.peers[string(body)]; {
	case kind == kindHello && e.match.Player(string(body)) != nil:
		if !taken {
			m.Peer, m.event, e.peers[string(body)] = string(body), sim.Join, d.peer
		}
		e.post(m.Peer, kindWelcome, binary.BigEndian.AppendUint64(nil, uint64(e.epoch.UnixNano())))
		return m, !taken
	case kind == kindBye && m.Peer != "":
		delete(e.peers, m.Peer)
		m.event = sim.Leave
		e.left++
		return m, true
	}
	m.Data = body
	return m, kind == kindGame && m.Peer != ""
}

// deserted reports whether every player has come and gone, or none has been heard from for a long time.
func (e *endpoint) deserted() bool {
	return e.left >= len(e.match.Players) || time.Since(e.heard) > patience
}

func (e *endpoint) close() {
	e.post(sim.ServerName, kindBye, nil)
	close(e.outbox)
	<-e.sent
	e.conn.Close()
}
