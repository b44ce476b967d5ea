package live

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// Node is a game's node that can be recorded. A tick is any number of Apply and Receive calls, then Tick, all from the
// game's loop. Record may be called from any goroutine.
type Node struct {
	tap    *recorder.Tap
	header *recorder.Header
	wanted atomic.Pointer[Recording]

	// open is set during a tick, and recording is the one that will get it, if any.
	open      bool
	recording *Recording
	ticks     int64
	last      sim.Frame
}

// NewNode makes the server, or a player's client. The scenario gives the level, the settings and the rates; it need not
// list a server's players, who join by an event. It must not be changed afterwards.
func NewNode(game *sim.Game, sc *sim.Scenario, name string, host sim.Host) (*Node, error) {
	settings, err := game.Resolve(sc.Tuning)
	if err != nil {
		return nil, err
	}
	tap, err := recorder.NewTap(game, sim.NodeConfig{Name: name, Scenario: sc, Settings: settings, Host: host})
	if err != nil {
		return nil, err
	}
	return &Node{tap: tap, header: recorder.NewHeader(game, sc, name)}, nil
}

// Record starts a recording with the next tick, and returns at once. With a nil destination it keeps only its history.
// A node has one recording at a time.
func (n *Node) Record(to Destination, opts Options) (*Recording, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	header := *n.header
	header.Lean, header.Labels, header.Revision = opts.Lean, maps.Clone(opts.Labels), cmp.Or(opts.Revision, header.Revision)
	r := newRecording(&header, to, opts)
	if before := n.wanted.Load(); before != nil && !before.stopped.Load() || !n.wanted.CompareAndSwap(before, r) {
		return nil, errors.New("the node is being recorded already")
	}
	go r.run()
	return r, nil
}

func (n *Node) begin() {
	if n.open {
		return
	}
	n.open, n.recording = true, nil
	if r := n.wanted.Load(); r != nil && r.admit(n.tap, n.ticks, n.last.End) {
		n.recording = r
	}
}

// end is deferred by each call into the game. If that panicked, it keeps the tick so far, which replay will need to
// panic again.
func (n *Node) end(returned *bool, frame *sim.Frame) {
	if !*returned {
		n.begin()
		n.finish(n.tap.Abandon(*frame), false)
	}
}

func (n *Node) finish(e *recorder.Entry, sound bool) {
	e.Frame.Tick = n.ticks
	if n.recording != nil {
		n.recording.take(e, sound)
	}
	n.open, n.last, n.ticks = false, e.Frame, n.ticks+1
}

// Apply makes an event happen on the server. Each player joins by one.
func (n *Node) Apply(event sim.Event) error {
	n.begin()
	returned := false
	defer n.end(&returned, &n.last)
	err := n.tap.Apply(event)
	returned = true
	return err
}

// Receive hands the node a message, when the loop takes it from the transport. Its data may be reused at once.
func (n *Node) Receive(p sim.Packet) {
	n.begin()
	returned := false
	defer n.end(&returned, &n.last)
	n.tap.Receive(p)
	returned = true
}

// Tick runs a frame, which it numbers, and returns its rows. They are valid until the next call. Each frame should
// start where the last one ended, and none may start before the last one did.
func (n *Node) Tick(frame sim.Frame) ([]sim.Row, error) {
	n.begin()
	frame.Tick = n.ticks
	returned := false
	defer n.end(&returned, &frame)
	entry, err := n.tap.Tick(frame)
	returned = true
	n.finish(entry, err == nil)
	return entry.Rows, err
}

// Close stops the recording, if there is one, and closes the node. Defer it, and a tick that panics is kept.
func (n *Node) Close() error {
	var err error
	if r := n.wanted.Swap(nil); r != nil {
		err = r.Stop()
	}
	return errors.Join(err, n.tap.Close())
}

// Host is a [sim.Host] with the wall clock and fresh random seeds.
type Host struct {
	// Epoch is when the match began.
	Epoch time.Time
	// Transmit sends a packet, and must not keep its data.
	Transmit func(sim.Packet)
}

// Send calls Transmit.
func (h Host) Send(p sim.Packet) { h.Transmit(p) }

// Now returns the time since the epoch.
func (h Host) Now() time.Duration { return time.Since(h.Epoch) }

// Seed returns a random number.
func (Host) Seed() uint64 { return rand.Uint64() }
