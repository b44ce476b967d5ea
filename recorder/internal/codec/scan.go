package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/retick/retick/recorder"
)

// Blocks yields one node's chunks in order, from the last that starts with a keyframe at or before the given time, or
// else from the first. A block is valid until the next is yielded.
type Blocks func(node int, from time.Duration) iter.Seq2[Block, error]

// Scan is [recorder.Recording.Scan] over blocks. It holds them to the tallies, so that none can go missing unseen, and
// starts each error with the recording's name.
func Scan(name string, h *recorder.Header, tallies Tallies, blocks Blocks, node string, from time.Duration) iter.Seq2[*recorder.Entry, error] {
	return func(yield func(*recorder.Entry, error) bool) {
		index := slices.Index(h.Nodes, node)
		if index < 0 {
			yield(nil, fmt.Errorf("%s: no node %q was recorded, only %q", name, node, h.Nodes))
			return
		}
		named := func(e *recorder.Entry, err error) bool {
			if err != nil {
				err = fmt.Errorf("%s: node %q: %w", name, node, err)
			}
			return yield(e, err)
		}
		var d Decoder
		for block, err := range tallies[index].expect(blocks(index, from), from) {
			if err != nil {
				named(nil, err)
			}
			if err != nil || !d.Yield(block, node, false, named) {
				return
			}
		}
	}
}

// expect passes on the blocks of a scan, and adds an error where one is missing.
func (t Tally) expect(blocks iter.Seq2[Block, error], from time.Duration) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		if t.Chunks == 0 {
			return
		}
		next := uint32(0)
		for b, err := range blocks {
			if err != nil {
				yield(b, err)
				return
			}
			if next == 0 && b.Keyframe && b.Start <= from {
				next = b.Seq
			}
			if b.Seq != next || next >= t.Chunks {
				break
			}
			if next++; !yield(b, nil) || next == t.Chunks {
				return
			}
		}
		yield(Block{}, Damaged("chunk %d of %d is missing", next+1, t.Chunks))
	}
}

// Decoder reads chunks. Its zero value is ready for use.
type Decoder struct {
	c   entryCoder
	raw []byte
}

// Yield yields a chunk's entries, or an error, and reports whether to go on. It can mark the first as after a gap.
func (d *Decoder) Yield(b Block, node string, afterGap bool, yield func(*recorder.Entry, error) bool) bool {
	more := true
	err := d.Decode(b, node, func(e *recorder.Entry) bool {
		e.AfterGap, afterGap = e.AfterGap || afterGap, false
		more = yield(e, nil)
		return more
	})
	if err != nil {
		yield(nil, err)
	}
	return more && err == nil
}

// Decode hands each entry of a chunk to visit, until that returns false.
func (d *Decoder) Decode(b Block, node string, visit func(*recorder.Entry) bool) (err error) {
	if d.raw, err = b.unpack(d.raw); err != nil {
		return err
	}
	c := &d.c
	c.reset()
	c.reading, c.byPeer, c.last.Node = true, b.ByPeer, node
	raw := d.raw
	if b.ByPeer {
		raw, c.err = c.received.decode(raw)
	}
	c.split(raw)
	var entry recorder.Entry
	for i := uint32(0); i < b.Entries && c.err == nil; i++ {
		before := c.last.Frame.Start
		c.entry(&c.last)
		if c.err == nil && !b.admits(i, &c.last, before) {
			c.fail(errors.New("an entry is at odds with its head"))
		}
		if entry = c.last; c.err == nil && !visit(&entry) {
			return nil
		}
	}
	if c.size() > 0 || b.Entries == 0 {
		c.fail(errors.New("it holds more than its entries"))
	}
	if c.err != nil {
		return Damaged("chunk %d is malformed: %w", b.Seq+1, c.err)
	}
	return nil
}

// admits reports whether e may be entry i of the chunk. Seeking trusts heads, so they must be true.
func (h Head) admits(i uint32, e *recorder.Entry, before time.Duration) bool {
	if i == h.Entries-1 && e.Frame.End != h.End {
		return false
	}
	if i == 0 {
		return e.Frame.Start == h.Start && (e.Keyframe != nil) == h.Keyframe && e.AfterGap == h.AfterGap
	}
	return e.Frame.Start >= before && e.Keyframe == nil && !e.AfterGap
}

// split finds the streams of a chunk: the lengths of all but the last, then each in turn.
func (c *coder) split(raw []byte) {
	var lengths [streamCount - 1]uint64
	for i := range lengths {
		length, n := binary.Uvarint(raw)
		if n <= 0 {
			c.fail(errShort)
			return
		}
		lengths[i], raw = length, raw[n:]
	}
	c.streams[byteStream] = raw
	for i, length := range lengths {
		c.streams[i] = c.take(byteStream, length)
	}
}
