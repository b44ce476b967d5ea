package sim

import "time"

// ServerName is the name of the server's node. A client's node has its player's name.
const ServerName = "server"

// Node is one machine in a match. What it does must follow from the calls made on it and the answers of its [Host].
//
// A tick is any number of Apply and Receive calls, then Tick, then AppendRows. Save and Restore come between ticks.
// A node that holds resources may also be an [io.Closer], and one that can explain itself a [Tracer].
type Node interface {
	// Apply makes an event happen. Only the server gets events; every player, from the first on, joins by one.
	Apply(Event) error
	// Receive hands over a packet, which the node must not change but may keep until the tick ends.
	Receive(Packet)
	// Tick runs one frame.
	Tick(Frame) error
	// AppendRows appends a row for each entity, in a repeatable order. The caller sets Node, Tick and Time. Slices in
	// the rows are the caller's to keep, so the node must not write to them again.
	AppendRows([]Row) []Row
	// Save returns all that changes during a match, and no settings. The state package does this by field name.
	Save() ([]byte, error)
	// Restore returns to a saved state, on this node or a new one.
	Restore([]byte) error
}

// NodeConfig is what a node is made from.
type NodeConfig struct {
	// Name is [ServerName] or a player's name.
	Name string
	// Scenario gives the level, the players and the rates. It is shared and must not be changed. Scripts, links and
	// events are not for the node to read: they reach it through its methods.
	Scenario *Scenario
	// Settings has a value for each of the game's settings.
	Settings Settings
	Host     Host
}

// Host is a node's only way to the world outside. Each answer is recorded, and given again in replay.
type Host interface {
	// Send sends a packet to the node named as its peer. The data may be reused once Send returns.
	Send(Packet)
	// Now reads the node's clock.
	Now() time.Duration
	// Seed returns a fresh random number.
	Seed() uint64
}

// Packet is a message between two nodes.
type Packet struct {
	// Peer is the other node: the sender of a packet received, the receiver of one sent.
	Peer string
	Data []byte
}

// Frame is one tick of one node. It runs at Start, and its rows carry End as their time.
type Frame struct {
	// Tick counts the node's frames from zero.
	Tick       int64
	Start, End time.Duration
	// Dt is the frame's length as the node measures it: End − Start, times a player's clock rate.
	Dt time.Duration
	// Input is what a client's player is doing.
	Input Input
}

// Adopter is a [Node] that can take the state of its entities from recorded rows. That lets explain step once from each
// recorded state, and so tell the ticks that differ on their own from those that only inherit a difference.
type Adopter interface {
	// Adopt is called between ticks, with the rows recorded for the tick that has just run.
	Adopt([]Row) error
}
