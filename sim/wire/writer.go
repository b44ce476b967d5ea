// Package wire packs values into packets, bit by bit, and seals them with a checksum.
//
// Bits fill each byte from its low end. A packet is its content, padded to a whole byte, then the CRC-32C of that
// content in four little-endian bytes. Errors stick: write or read everything, then check once.
package wire

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"

	"github.com/retick/retick/sim/geom"
)

const (
	// MaxPacket is the most bytes in a sealed packet.
	MaxPacket = 1200
	// MaxContent is MaxPacket without the checksum.
	MaxContent = MaxPacket - crc32.Size
	// Reach is how far a vector's components go either way: 1000 km.
	Reach = 1e8

	widthBits = 6
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Writer builds a packet. The zero value is ready to use.
type Writer struct {
	data []byte
	// spare counts the unused bits of the last byte.
	spare int
	err   error
}

// Reset starts a new packet in the same memory.
func (w *Writer) Reset() { *w = Writer{data: w.data[:0]} }

// Len returns the bytes written so far.
func (w *Writer) Len() int { return len(w.data) }

// Bits writes the low n bits of v.
func (w *Writer) Bits(v uint64, n int) {
	v &= 1<<n - 1
	if w.spare > 0 {
		w.data[len(w.data)-1] |= byte(v << (8 - w.spare))
		v >>= w.spare
	}
	for n -= w.spare; n > 0; n -= 8 {
		w.data = append(w.data, byte(v))
		v >>= 8
	}
	w.spare = -n
}

// Align skips to the start of the next byte.
func (w *Writer) Align() { w.spare = 0 }

// Bool writes one bit.
func (w *Writer) Bool(v bool) {
	if v {
		w.Bits(1, 1)
	} else {
		w.Bits(0, 1)
	}
}

// Uint writes a number in groups of seven bits, so that a small one is short.
func (w *Writer) Uint(v uint64) {
	for ; v >= 0x80; v >>= 7 {
		w.Bits(v|0x80, 8)
	}
	w.Bits(v, 8)
}

// Int is Uint for numbers of either sign.
func (w *Writer) Int(v int64) { w.Uint(zigzag(v)) }

func zigzag(v int64) uint64 { return uint64(v<<1) ^ uint64(v>>63) }

// Float writes every bit of a float; round numbers are short.
func (w *Writer) Float(v float64) { w.Uint(bits.ReverseBytes64(math.Float64bits(v))) }

// Bytes writes a length and, from the next whole byte, the data.
func (w *Writer) Bytes(data []byte) {
	w.Uint(uint64(len(data)))
	w.Align()
	w.data = append(w.data, data...)
}

// Text is Bytes for a string.
func (w *Writer) Text(s string) { w.Bytes([]byte(s)) }

// Append adds what another writer holds, from the next whole byte.
func (w *Writer) Append(other *Writer) {
	w.Align()
	w.data = append(w.data, other.data...)
	if w.err == nil {
		w.err = other.err
	}
}

// Vec writes a vector rounded to 0, 1 or 2 decimals, as one bit count and three integers of that width. A component
// beyond [Reach] is an error.
func (w *Writer) Vec(v geom.Vec3, decimals int) {
	if !(math.Abs(v.X) <= Reach && math.Abs(v.Y) <= Reach && math.Abs(v.Z) <= Reach) {
		if w.err == nil {
			w.err = fmt.Errorf("the vector (%g, %g, %g) is beyond the 1000 km that a packet can hold", v.X, v.Y, v.Z)
		}
		return
	}
	steps := stepsPerUnit[decimals]
	x, y, z := zigzag(round(v.X, steps)), zigzag(round(v.Y, steps)), zigzag(round(v.Z, steps))
	width := bits.Len64(x | y | z)
	w.Bits(uint64(width), widthBits)
	w.Bits(x, width)
	w.Bits(y, width)
	w.Bits(z, width)
}

// Seal adds the checksum and returns the packet, which is valid until Reset.
func (w *Writer) Seal() ([]byte, error) {
	if w.err != nil {
		return nil, w.err
	}
	if len(w.data) > MaxContent {
		return nil, fmt.Errorf("a packet of %d bytes is over the limit of %d", len(w.data)+crc32.Size, MaxPacket)
	}
	w.data = binary.LittleEndian.AppendUint32(w.data, crc32.Checksum(w.data, castagnoli))
	return w.data, nil
}
