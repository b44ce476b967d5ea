package replay

import (
	"iter"
	"time"

	"github.com/retick/retick/recorder"
)

// Entries yields what a recording holds, all nodes together in the order of their rows, within the options' node and
// window. An entry is valid until the next is yielded.
func Entries(rec recorder.Recording, options Options) iter.Seq2[*recorder.Entry, error] {
	return func(yield func(*recorder.Entry, error) bool) {
		for entry, err := range merged(rec, &options) {
			if (err != nil || options.wants(entry.Node, entry.Frame)) && !yield(entry, err) {
				return
			}
		}
	}
}

// merged is Entries, with the lead-in from each node's keyframe before the window.
func merged(rec recorder.Recording, options *Options) iter.Seq2[*recorder.Entry, error] {
	return func(yield func(*recorder.Entry, error) bool) {
		if err := checkNode(options.Node, rec.Header().Nodes); err != nil {
			yield(nil, err)
			return
		}
		var cursors []*cursor
		for _, node := range rec.Header().Nodes {
			if options.wantsNode(node) {
				// The tick that ends at From starts before it.
				c := openCursor(rec, node, max(options.From-1, 0))
				defer c.stop()
				cursors = append(cursors, c)
			}
		}
		for {
			c := earliest(cursors)
			if c == nil || c.err == nil && options.past(c.entry.Frame.End) || !yield(c.entry, c.err) || c.err != nil {
				return
			}
			c.advance()
		}
	}
}

// cursor is a place in one node's log. At the end, both entry and err are nil.
type cursor struct {
	entry *recorder.Entry
	err   error
	next  func() (*recorder.Entry, error, bool)
	stop  func()
}

func openCursor(rec recorder.Recording, node string, from time.Duration) *cursor {
	c := new(cursor)
	c.next, c.stop = iter.Pull2(rec.Scan(node, from))
	c.advance()
	return c
}

func (c *cursor) advance() {
	if c.entry, c.err, _ = c.next(); c.err != nil {
		c.entry = nil
	}
}

// earliest returns a cursor that has failed, or else the first whose entry ends soonest.
func earliest(cursors []*cursor) *cursor {
	var first *cursor
	for _, c := range cursors {
		if c.err != nil {
			return c
		}
		if c.entry != nil && (first == nil || c.entry.Frame.End < first.entry.Frame.End) {
			first = c
		}
	}
	return first
}
