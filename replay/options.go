// Package replay runs matches on a virtual clock, and runs recorded ones again.
//
// [Run] plays a scenario. [Isolated] feeds each node of a recording what it was fed then, so a difference belongs to
// that node alone. [Linked] keeps the input, events and links but makes the packets anew, so it shows what a change
// would have done to the whole match. A [Comparer] says where two runs part.
//
// A tick runs at its start, after the events and packets that are due by then; at equal times the server goes first,
// then the clients by name. Entries come out in the order of their ends, which is the order of their rows.
package replay

import (
	"time"

	"github.com/retick/retick/sim"
)

// Options narrow or instrument a run. The zero value runs everything.
type Options struct {
	// Node, if set, is the only node whose entries come out.
	Node string
	// From and To keep the ticks that end between them, both included. A To of zero means the end.
	From, To time.Duration
	// Scenario replaces a recording's own, to replay it under other settings.
	Scenario *sim.Scenario
	// Keyframes is how often an entry carries its node's saved state. Zero means never.
	Keyframes time.Duration
	// Trace is asked before each tick for a trace to add to, and returns nil for a tick of no interest.
	Trace func(node string, frame sim.Frame) *sim.Trace
}

func (o *Options) wantsNode(name string) bool { return o.Node == "" || o.Node == name }

func (o *Options) wants(node string, frame sim.Frame) bool {
	return o.wantsNode(node) && frame.End >= o.From && !o.past(frame.End)
}

func (o *Options) past(t time.Duration) bool { return o.To > 0 && t > o.To }

func (o *Options) traceFor(node string, frame sim.Frame) *sim.Trace {
	if o.Trace == nil {
		return nil
	}
	return o.Trace(node, frame)
}
