package recorder

import (
	"fmt"
	"io"
	"time"

	"github.com/retick/retick/sim"
)

// Tap stands between a game loop and its node, and turns each tick into an [Entry]. It is not safe for concurrent use.
type Tap struct {
	node  sim.Node
	host  sim.Host
	name  string
	entry Entry
	// bytes backs the packets of the entry.
	bytes []byte
	// open is set from the first call of a tick until its frame has run.
	open bool
}

// NewTap makes the node that config names, with a tap on its boundary.
func NewTap(game *sim.Game, config sim.NodeConfig) (*Tap, error) {
	t := &Tap{host: config.Host, name: config.Name}
	config.Host = tappedHost{t}
	node, err := game.NewNode(config)
	if err != nil {
		return nil, fmt.Errorf("making node %q: %w", config.Name, err)
	}
	t.node = node
	return t, nil
}

// Node returns the node behind the tap. Calls made on it directly are not recorded.
func (t *Tap) Node() sim.Node { return t.node }

func (t *Tap) begin() {
	if !t.open {
		e := &t.entry
		*e = Entry{Node: t.name, Calls: e.Calls[:0], Reads: e.Reads[:0], Sent: e.Sent[:0], Rows: e.Rows[:0]}
		t.bytes, t.open = t.bytes[:0], true
	}
}

func (t *Tap) keep(p sim.Packet) sim.Packet {
	start := len(t.bytes)
	t.bytes = append(t.bytes, p.Data...)
	return sim.Packet{Peer: p.Peer, Data: t.bytes[start:len(t.bytes):len(t.bytes)]}
}

// Keyframe saves the node's state into the coming tick's entry. Call it before anything else in that tick.
func (t *Tap) Keyframe() error {
	t.begin()
	state, err := t.node.Save()
	if err != nil {
		return fmt.Errorf("saving node %q: %w", t.name, err)
	}
	t.entry.Keyframe = state
	return nil
}

// Apply records an event and hands it to the node. One that the node refuses is left out: the match may go on without
// it, and replay could not.
func (t *Tap) Apply(e sim.Event) error {
	t.begin()
	t.entry.Calls = append(t.entry.Calls, Call{Event: &e})
	err := t.node.Apply(e)
	if err != nil {
		t.entry.Calls = t.entry.Calls[:len(t.entry.Calls)-1]
	}
	return err
}

// Receive records a packet and hands it to the node. The data may be reused once Receive returns.
func (t *Tap) Receive(p sim.Packet) {
	t.begin()
	p = t.keep(p)
	t.entry.Calls = append(t.entry.Calls, Call{Packet: p})
	t.node.Receive(p)
}

// Tick runs the frame and returns the tick's entry, which is valid until the tap is next called.
func (t *Tap) Tick(f sim.Frame) (*Entry, error) {
	t.begin()
	e := &t.entry
	e.Frame = f
	err := t.node.Tick(f)
	if err == nil {
		e.Rows = t.node.AppendRows(e.Rows)
	}
	for i := range e.Rows {
		row := &e.Rows[i]
		row.Node, row.Tick, row.Time = t.name, f.Tick, f.End
	}
	t.open = false
	return e, err
}

// Abandon ends a tick in which the node panicked, and returns what there is of its entry.
func (t *Tap) Abandon(f sim.Frame) *Entry {
	t.begin()
	t.entry.Frame, t.open = f, false
	return &t.entry
}

// Close closes the node, if it needs that.
func (t *Tap) Close() error {
	if closer, ok := t.node.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

type tappedHost struct{ tap *Tap }

func (h tappedHost) Send(p sim.Packet) {
	h.tap.begin()
	h.tap.entry.Sent = append(h.tap.entry.Sent, h.tap.keep(p))
	h.tap.host.Send(p)
}

func (h tappedHost) Now() time.Duration { return time.Duration(h.read(uint64(h.tap.host.Now()))) }

func (h tappedHost) Seed() uint64 { return h.read(h.tap.host.Seed()) }

func (h tappedHost) read(value uint64) uint64 {
	h.tap.begin()
	h.tap.entry.Reads = append(h.tap.entry.Reads, value)
	return value
}
