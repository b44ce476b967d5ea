package wire

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"

	"github.com/retick/retick/sim/geom"
)

// Reader takes a packet apart, with the methods of [Writer] in the same order. After a fault it gives zeros.
type Reader struct {
	data []byte
	// at is the next bit.
	at     int
	failed bool
}

// Open starts to read a sealed packet. If the checksum is wrong, the reader has already failed.
func Open(packet []byte) Reader {
	end := len(packet) - crc32.Size
	if end < 0 || end > MaxContent || binary.LittleEndian.Uint32(packet[end:]) != crc32.Checksum(packet[:end], castagnoli) {
		return Reader{failed: true}
	}
	return Reader{data: packet[:end]}
}

// OK reports whether the packet is sound and has held all that was read.
func (r *Reader) OK() bool { return !r.failed }

// More reports whether a whole byte is left.
func (r *Reader) More() bool { return r.at+8 <= 8*len(r.data) }

// Fail marks the packet as bad, for a value that makes no sense.
func (r *Reader) Fail() { *r = Reader{failed: true} }

// Bits reads n bits.
func (r *Reader) Bits(n int) uint64 {
	if r.at+n > 8*len(r.data) {
		r.Fail()
		return 0
	}
	// Nearly every read lies within one word that starts at its first byte.
	if rest, skip := r.data[r.at>>3:], r.at&7; len(rest) >= 8 && skip+n <= 64 {
		r.at += n
		return binary.LittleEndian.Uint64(rest) >> skip & (1<<n - 1)
	}
	var v uint64
	for got := 0; got < n; {
		at := r.at + got
		v |= uint64(r.data[at>>3]>>(at&7)) << got
		got += 8 - at&7
	}
	r.at += n
	return v & (1<<n - 1)
}

// Align skips to the start of the next byte.
func (r *Reader) Align() { r.at = (r.at + 7) &^ 7 }

// Bool reads one bit.
func (r *Reader) Bool() bool { return r.Bits(1) == 1 }

// Uint reads a number of any size.
func (r *Reader) Uint() uint64 {
	var v uint64
	for shift := 0; shift < 64; shift += 7 {
		group := r.Bits(8)
		v |= group & 0x7f << shift
		if group < 0x80 {
			return v
		}
	}
	r.Fail()
	return 0
}

// Int reads a number of either sign.
func (r *Reader) Int() int64 { return unzigzag(r.Uint()) }

func unzigzag(v uint64) int64 { return int64(v>>1) ^ -int64(v&1) }

// Float reads an exact float.
func (r *Reader) Float() float64 { return math.Float64frombits(bits.ReverseBytes64(r.Uint())) }

// Bytes reads data, which shares the packet's memory.
func (r *Reader) Bytes() []byte {
	n := r.Uint()
	r.Align()
	rest := r.data[r.at/8:]
	if n > uint64(len(rest)) {
		r.Fail()
		return nil
	}
	r.at += 8 * int(n)
	return rest[:n:n]
}

// Text reads a string.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Vec reads a vector that was written with the same number of decimals.
func (r *Reader) Vec(decimals int) geom.Vec3 {
	width := int(r.Bits(widthBits))
	component := func() float64 { return float64(unzigzag(r.Bits(width))) / stepsPerUnit[decimals] }
	return geom.V(component(), component(), component())
}
