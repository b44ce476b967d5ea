// Package codec turns headers and entries into checksummed, compressed blocks, and back. The .rtk file and the store
// hold the same blocks; the rtk package's comment draws them.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Limits on what one recording may hold.
const (
	MaxNodes = 4096
	// maxRows and maxItems bound one entry: its rows, and the elements of all its lists together.
	maxRows  = 1 << 16
	maxItems = 1 << 20
	// maxChunk bounds a chunk before compression, and so one entry with its keyframe and packets.
	maxChunk = 64 << 20
	// maxHeader bounds the memory that a header takes once it is read.
	maxHeader = 1 << 30
)

var errShort = errors.New("the data ends too soon")

// The streams of a chunk. Like is kept with like, which compresses better.
const (
	flagStream = iota
	numberStream
	wordStream
	byteStream
	streamCount
)

// coder writes values to its streams, or reads them back, as changes to a slot that holds the value before. One
// description of a type thus serves both ways, and the two cannot drift apart.
//
// Each method takes the value to write, which is ignored when reading, and leaves or returns the value coded.
type coder struct {
	reading bool
	// streams grow while writing, and are consumed from the front while reading.
	streams [streamCount][]byte
	// flags holds the byte of the flag stream that is in use, and mask its next bit; zero asks for a new byte.
	flags, mask byte

	texts   []string
	indexes map[string]int
	// items counts down the list elements that the entry may still have.
	items int
	err   error
}

func (c *coder) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *coder) flag(on bool) bool {
	if c.mask == 0 {
		c.nextFlags()
	}
	mask := c.mask
	c.mask <<= 1
	if c.reading {
		return c.flags&mask != 0
	}
	if on {
		flags := c.streams[flagStream]
		flags[len(flags)-1] |= mask
	}
	return on
}

func (c *coder) nextFlags() {
	c.flags, c.mask = 0, 1
	if !c.reading {
		c.streams[flagStream] = append(c.streams[flagStream], 0)
	} else if next := c.take(flagStream, 1); next != nil {
		c.flags = next[0]
	}
}

// align starts a new byte of flags, so that like rows give like bytes.
func (c *coder) align() { c.mask = 0 }

func (c *coder) take(stream int, n uint64) []byte {
	s := c.streams[stream]
	if n > uint64(len(s)) {
		c.fail(errShort)
		return nil
	}
	c.streams[stream] = s[n:]
	return s[:n:n]
}

func (c *coder) uvarint(x uint64) uint64 {
	if !c.reading {
		c.streams[numberStream] = binary.AppendUvarint(c.streams[numberStream], x)
		return x
	}
	x, n := binary.Uvarint(c.streams[numberStream])
	if n <= 0 {
		c.fail(errShort)
		return 0
	}
	c.streams[numberStream] = c.streams[numberStream][n:]
	return x
}

func (c *coder) word(x uint64) uint64 {
	if !c.reading {
		c.streams[wordStream] = binary.LittleEndian.AppendUint64(c.streams[wordStream], x)
		return x
	}
	if data := c.take(wordStream, 8); data != nil {
		return binary.LittleEndian.Uint64(data)
	}
	return 0
}

// bytes returns a part of the stream itself when reading.
func (c *coder) bytes(data []byte) []byte {
	n := c.uvarint(uint64(len(data)))
	if c.reading {
		return c.take(byteStream, n)
	}
	c.streams[byteStream] = append(c.streams[byteStream], data...)
	return data
}

func (c *coder) float(slot *float64, v float64) {
	was := math.Float64bits(*slot)
	if change := was ^ math.Float64bits(v); c.flag(change != 0) {
		*slot = math.Float64frombits(was ^ c.word(change))
	}
}

func zigzag(x int64) uint64   { return uint64(x<<1) ^ uint64(x>>63) }
func unzigzag(x uint64) int64 { return int64(x>>1) ^ -int64(x&1) }

// number codes the difference from the slot, which may wrap.
func number[T ~int64 | ~uint64 | ~uint32](c *coder, slot *T, v T) {
	if c.flag(v != *slot) {
		*slot += T(unzigzag(c.uvarint(zigzag(int64(v - *slot)))))
	}
}

func text[T ~string](c *coder, slot *T, v T) {
	if c.flag(!c.reading && v != *slot) {
		*slot = T(c.intern(string(v)))
	}
}

// intern codes a string by its place among those of the chunk so far. The next free place brings a new one.
func (c *coder) intern(s string) string {
	index, known := c.indexes[s]
	if !known {
		index = len(c.texts)
	}
	switch i := c.uvarint(uint64(index)); {
	case i < uint64(len(c.texts)):
		return c.texts[i]
	case i > uint64(len(c.texts)) || i >= 4*maxItems:
		c.fail(fmt.Errorf("there is no text number %d", i))
		return ""
	}
	s = string(c.bytes([]byte(s)))
	if !c.reading {
		c.indexes[s] = len(c.texts)
	}
	c.texts = append(c.texts, s)
	return s
}

// length codes the length of a list, and holds it to the limits before anything is allocated.
func (c *coder) length(was, n, limit int) int {
	length := uint64(was)
	number(c, &length, uint64(n))
	if length > uint64(min(limit, c.items)) {
		c.fail(fmt.Errorf("a tick may have at most %d rows, and %d calls, packets, fields and points", maxRows, maxItems))
	}
	if c.err != nil {
		return 0
	}
	c.items -= int(length)
	return int(length)
}

// list codes each element against the one that had its place before.
func list[S ~[]T, T any](c *coder, slot *S, v S, limit int, code func(c *coder, slot, v *T)) {
	was := len(*slot)
	n := c.length(was, len(v), limit)
	s := slices.Grow(*slot, max(n-was, 0))[:n]
	if n > was {
		clear(s[was:])
	}
	if c.reading {
		v = s
	}
	for i := range s {
		code(c, &s[i], &v[i])
	}
	*slot = s
}

// keptList is [list] for a slice that the reader's caller may keep, so that it is never written to twice.
func keptList[S ~[]T, T any](c *coder, slot *S, v S, code func(c *coder, slot, v *T)) {
	if c.reading && len(*slot) > 0 {
		*slot = slices.Clone(*slot)
	}
	list(c, slot, v, maxItems, code)
	if c.reading && len(*slot) == 0 {
		*slot = nil
	}
}

// optional codes a pointer, and what it points to against a zero value.
func optional[T any](c *coder, v *T, code func(c *coder, slot, v *T)) *T {
	if !c.flag(v != nil) {
		return nil
	}
	slot := new(T)
	if c.reading {
		v = slot
	}
	code(c, slot, v)
	return slot
}
