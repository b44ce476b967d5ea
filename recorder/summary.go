package recorder

import (
	"errors"
	"time"
)

// ErrDamaged is in the chain of every error that says that recorded bytes are changed, missing or malformed.
var ErrDamaged = errors.New("damaged")

// ErrNewerFormat is in the chain of the error for a file or store that only a later release can read.
var ErrNewerFormat = errors.New("written by a newer retick")

// Summary says how much a recording holds.
type Summary struct {
	// Nodes are in the order of the header's.
	Nodes []NodeSummary
	// Bytes is the size of the header and the entries, compressed.
	Bytes int64
	// Unfinished says that the recording was never closed, or lost its end: its last moments may be missing.
	Unfinished bool
}

// NodeSummary says how much of one node was recorded.
type NodeSummary struct {
	Name  string
	Ticks int64
	// From is when its first tick starts, and To when its last one ends.
	From, To time.Duration
	// Gaps counts the places between those where ticks are missing.
	Gaps int
}

// Total adds up the nodes, and spans them all. It has no name.
func (s Summary) Total() NodeSummary {
	var total NodeSummary
	for _, n := range s.Nodes {
		switch {
		case n.Ticks == 0:
		case total.Ticks == 0:
			total.From, total.To = n.From, n.To
		default:
			total.From, total.To = min(total.From, n.From), max(total.To, n.To)
		}
		total.Ticks += n.Ticks
		total.Gaps += n.Gaps
	}
	return total
}
