// Package recorder captures all that crosses a node's boundary, so that the node can be run again without the rest of
// its match.
package recorder

import (
	"iter"
	"time"

	"github.com/retick/retick/sim"
)

// Header is what a recording says of itself. With it, a recording needs no other file.
type Header struct {
	// Game and Wire are the game's name and the version of its packets.
	Game string
	Wire int
	// Scenario has the level, players, links, events and the settings that were overridden. It has no scripts: input
	// is in the clients' frames.
	Scenario *sim.Scenario
	// Defaults are the game's default settings on the day of recording.
	Defaults sim.Settings
	// Nodes names the nodes recorded: the server first, then clients by name.
	Nodes []string
	// OneClock says that all nodes ran on one virtual clock, joined by the scenario's links.
	OneClock bool
	// Lean says that entries have a Digest in place of their rows and the packets sent.
	Lean bool
	// Revision is the build's version control revision, if known.
	Revision string
	Started  time.Time
	Labels   map[string]string
}

// Entry is one tick of one node: what went in, and what came out.
type Entry struct {
	Node string
	// Keyframe, now and then, is the node's saved state from just before this tick.
	Keyframe []byte
	// AfterGap says that ticks before this one are missing, so that replay must start again from its Keyframe.
	AfterGap bool

	// Calls are the events and packets that came before the frame, in order.
	Calls []Call
	Frame sim.Frame
	// Reads are the host's answers to Now and Seed, in order.
	Reads []uint64

	Sent []sim.Packet
	Rows []sim.Row
	// Digest stands for Rows and Sent in a lean recording.
	Digest Digest
}

// Call is an event if Event is set, and else a packet received.
type Call struct {
	Event  *sim.Event
	Packet sim.Packet
}

// Digest is the hashes of a tick's rows and of the packets that it sent.
type Digest struct {
	// Rows leaves out the rows' extra fields.
	Rows, Sent uint32
	// Extra covers those, and Names their names alone. Where Names differs, the game's state has been refactored, and
	// Extra says nothing.
	Extra, Names uint32
}

// Sink takes entries, each node's in order. An entry and its Calls, Reads, Sent, Rows and packet data are reused after
// Write returns; a copy of a [sim.Row] may be kept.
type Sink interface {
	Write(*Entry) error
}

// Writer is a [Sink] that keeps a recording, in a file or a store.
type Writer interface {
	Sink
	// Flush passes on all entries so far. Where the writer has a disk, they are then safe from a crash.
	Flush() error
	// Size returns the bytes passed on so far.
	Size() int64
	// Commit finishes the recording.
	Commit() error
}

// SinkFunc is a function as a [Sink].
type SinkFunc func(*Entry) error

// Write calls f.
func (f SinkFunc) Write(e *Entry) error { return f(e) }

// Recording is a recorded match that can be read.
type Recording interface {
	Header() *Header
	// Scan yields a node's entries in order, from the last keyframe at or before the given time, or else from its
	// first entry. An entry is valid until the next is yielded, on the terms of a [Sink]. Scans may run side by side.
	Scan(node string, from time.Duration) iter.Seq2[*Entry, error]
}
