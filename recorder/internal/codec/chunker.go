package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/recorder"
)

// chunkTarget is the size, before compression, at which a chunk is ended.
const chunkTarget = 256 << 10

// Chunker gathers each node's entries into chunks. After its first error it takes nothing more.
type Chunker struct {
	lean  bool
	nodes map[string]*openChunk
	order []*openChunk
	// put takes a block, whose bytes are reused once it returns.
	put func(Block) error
	buf []byte
	err error

	// since is when the earliest entry began that came after the last Flush, if dirty says that there is one.
	since, until time.Duration
	dirty        bool
}

type openChunk struct {
	entryCoder
	head Head
	// latest is the start of the node's latest entry.
	latest time.Duration
}

// NewChunker starts, in a version of the format, the recording that has this header, whose block has the checksum owner.
func NewChunker(h *recorder.Header, version uint32, owner uint64, put func(Block) error) *Chunker {
	c := &Chunker{lean: h.Lean, put: put, nodes: map[string]*openChunk{}}
	for i, name := range h.Nodes {
		chunk := &openChunk{head: Head{Kind: ChunkBlock, Owner: owner, Node: i, ByPeer: version >= 2}}
		chunk.byPeer = chunk.head.ByPeer
		chunk.last.Node, chunk.indexes = name, map[string]int{}
		c.nodes[name], c.order = chunk, append(c.order, chunk)
	}
	return c
}

// Write adds an entry.
func (c *Chunker) Write(e *recorder.Entry) error {
	if c.err == nil {
		if c.err = c.write(e); c.err != nil {
			c.err = fmt.Errorf("recording tick %d of %q: %w", e.Frame.Tick, e.Node, c.err)
		}
	}
	return c.err
}

func (c *Chunker) write(e *recorder.Entry) error {
	chunk := c.nodes[e.Node]
	if chunk == nil {
		return errors.New("the header names no such node")
	}
	if (chunk.head.Seq > 0 || chunk.head.Entries > 0) && e.Frame.Start < chunk.latest {
		return fmt.Errorf("it starts at %v, before the last one did at %v", e.Frame.Start, chunk.latest)
	}
	if e.Keyframe != nil || e.AfterGap {
		if err := c.end(chunk); err != nil {
			return err
		}
	}
	if err := chunk.add(c.asStored(e)); err != nil {
		return err
	}
	if !c.dirty {
		c.since, c.until, c.dirty = e.Frame.Start, e.Frame.End, true
	}
	c.since, c.until = min(c.since, e.Frame.Start), max(c.until, e.Frame.End)
	if chunk.size() >= chunkTarget {
		return c.end(chunk)
	}
	return nil
}

// asStored puts a digest in place of what a lean recording leaves out.
func (c *Chunker) asStored(e *recorder.Entry) *recorder.Entry {
	if !c.lean {
		return e
	}
	lean := *e
	if lean.Digest == (recorder.Digest{}) {
		lean.Digest = recorder.DigestOf(e)
	}
	lean.Rows, lean.Sent = nil, nil
	return &lean
}

// Unflushed returns the stretch of match time that was written since the last Flush.
func (c *Chunker) Unflushed() time.Duration { return c.until - c.since }

// Flush ends every node's chunk.
func (c *Chunker) Flush() error {
	for _, chunk := range c.order {
		if c.err == nil {
			c.err = c.end(chunk)
		}
	}
	c.since, c.until, c.dirty = 0, 0, false
	return c.err
}

func (c *Chunker) end(chunk *openChunk) error {
	if chunk.head.Entries == 0 {
		return nil
	}
	s := &chunk.streams
	var front []byte
	for _, stream := range s[:streamCount-1] {
		front = binary.AppendUvarint(front, uint64(len(stream)))
	}
	front = append(append(front, s[flagStream]...), s[numberStream]...)
	parts := [][]byte{front, s[wordStream], s[byteStream]}
	if chunk.byPeer {
		parts = append(chunk.received.encode(), parts...)
	}
	block, err := pack(c.buf, chunk.head, 0, parts...)
	if err != nil {
		return err
	}
	c.buf = block.Bytes
	chunk.head.Seq, chunk.head.Entries = chunk.head.Seq+1, 0
	chunk.reset()
	return c.put(block)
}

func (c *openChunk) add(e *recorder.Entry) error {
	if c.head.Entries == 0 {
		c.head.Start, c.head.Keyframe, c.head.AfterGap = e.Frame.Start, e.Keyframe != nil, e.AfterGap
	}
	c.head.Entries++
	c.head.End, c.latest = e.Frame.End, e.Frame.Start
	c.entry(e)
	if c.size() > maxChunk-streamCount*binary.MaxVarintLen32 {
		return fmt.Errorf("a tick may take %d MiB, with its keyframe and packets", maxChunk>>20)
	}
	return c.err
}

func (c *entryCoder) size() int {
	total := c.received.size
	for _, stream := range c.streams {
		total += len(stream)
	}
	return total
}

// reset forgets all but the node's name, so that each chunk can be read alone.
func (c *entryCoder) reset() {
	for i := range c.streams {
		c.streams[i] = c.streams[i][:0]
	}
	clear(c.indexes)
	c.received.reset()
	c.texts, c.lastRead, c.err = c.texts[:0], 0, nil
	last := &c.last
	*last = recorder.Entry{Node: last.Node, Calls: last.Calls[:0], Reads: last.Reads[:0], Sent: last.Sent[:0], Rows: last.Rows[:0]}
}
