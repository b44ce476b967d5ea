package codec

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/retick/retick/recorder"
	"github.com/zeebo/xxh3"
)

// Damaged returns an error that wraps [recorder.ErrDamaged].
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %w", recorder.ErrDamaged, fmt.Errorf(format, args...))
}

// Kind is what a block holds.
type Kind byte

// The kinds of block.
const (
	HeaderBlock Kind = 'H'
	ChunkBlock  Kind = 'C'
	IndexBlock  Kind = 'I'
	SealBlock   Kind = 'S'
)

// Marker starts every block, so that salvage can find its feet again.
const Marker = "\xb7RTb"

// HeadSize is the size of an encoded [Head], and sumSize that of the checksum that ends a block.
const (
	HeadSize = 52
	sumSize  = 8
)

// A block may stand for freeWeight bytes of memory, and weightPerByte more for each byte that it takes up. The writer
// pads what compresses better than that, so a reader can refuse any bomb unopened.
const (
	freeWeight    = 16 << 20
	weightPerByte = 128
)

// Head describes a block. All but Kind, Owner and the sizes is for chunks only.
type Head struct {
	Kind Kind
	// Owner is the checksum of the recording's header block, so that a block fits no other recording. In the header
	// itself it is the recording's number in its store, or zero.
	Owner uint64
	// Keyframe and AfterGap are those of the first entry. No later entry of a chunk has either.
	Keyframe, AfterGap bool
	// ByPeer says that the packets received come first, as a [packetLog]. Version 1 has no such chunk.
	ByPeer bool
	// Node is an index into the header's nodes, and Seq counts that node's chunks from zero.
	Node    int
	Seq     uint32
	Entries uint32
	// Start is when the first entry starts, and End when the last one ends.
	Start, End time.Duration

	raw, stored uint32
}

// Size returns the size of the whole block.
func (h Head) Size() int64 { return HeadSize + int64(h.stored) + sumSize }

// allowance returns how much memory the block's content may take.
func (h Head) allowance() int64 { return freeWeight + weightPerByte*int64(h.stored) }

func (h Head) put(b []byte) {
	copy(b, Marker)
	b[4], b[5] = byte(h.Kind), 0
	for i, on := range [...]bool{h.Keyframe, h.AfterGap, h.ByPeer} {
		if on {
			b[5] |= 1 << i
		}
	}
	le.PutUint16(b[6:], uint16(h.Node))
	le.PutUint32(b[8:], h.Seq)
	le.PutUint32(b[12:], h.Entries)
	le.PutUint64(b[16:], uint64(h.Start))
	le.PutUint64(b[24:], uint64(h.End))
	le.PutUint32(b[32:], h.raw)
	le.PutUint32(b[36:], h.stored)
	le.PutUint64(b[40:], h.Owner)
	le.PutUint32(b[48:], uint32(xxh3.Hash(b[:48])))
}

var le = binary.LittleEndian

// ParseHead reads and checks the start of a block.
func ParseHead(b []byte) (Head, error) {
	if len(b) < HeadSize || string(b[:4]) != Marker || le.Uint32(b[48:]) != uint32(xxh3.Hash(b[:48])) {
		return Head{}, Damaged("the head of a block fails its checksum")
	}
	h := Head{
		Kind: Kind(b[4]), Keyframe: b[5]&1 != 0, AfterGap: b[5]&2 != 0, ByPeer: b[5]&4 != 0,
		Node: int(le.Uint16(b[6:])), Seq: le.Uint32(b[8:]), Entries: le.Uint32(b[12:]),
		Start: time.Duration(le.Uint64(b[16:])), End: time.Duration(le.Uint64(b[24:])),
		raw: le.Uint32(b[32:]), stored: le.Uint32(b[36:]), Owner: le.Uint64(b[40:]),
	}
	limit := int64(maxChunk)
	if h.Kind == HeaderBlock {
		limit = maxHeader
	}
	if int64(h.raw) > min(limit, h.allowance()) || int64(h.stored) > limit+limit/64 {
		return Head{}, Damaged("a block of %d bytes claims to unpack to %d, which is past the limit", h.stored, h.raw)
	}
	return h, nil
}

// Block is a whole block whose checksums hold.
type Block struct {
	Head
	Bytes []byte
}

// Sum returns the block's checksum.
func (b Block) Sum() uint64 { return le.Uint64(b.Bytes[len(b.Bytes)-sumSize:]) }

// ParseBlock checks that data is a whole block of this kind and owner.
func ParseBlock(data []byte, kind Kind, owner uint64) (Block, error) {
	head, err := ParseHead(data)
	if err != nil {
		return Block{}, err
	}
	b := Block{head, data}
	if int64(len(data)) != head.Size() || b.Sum() != xxh3.Hash(data[:len(data)-sumSize]) {
		return Block{}, Damaged("a block fails its checksum")
	}
	if head.Kind != kind {
		return Block{}, Damaged("a block of kind %q stands where one of kind %q belongs", head.Kind, kind)
	}
	if head.Owner != owner {
		return Block{}, Damaged("a block belongs to another recording")
	}
	return b, nil
}

var compressor = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true),
		zstd.WithAllLitEntropyCompression(true), zstd.WithEncoderConcurrency(min(runtime.GOMAXPROCS(0), 4)))
})

var decompressor = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(maxHeader))
})

// pack makes a block in buf's memory. The weight is the memory that the content takes once it is read. Each part is
// compressed apart, with a code of its own for its bytes.
func pack(buf []byte, head Head, weight int64, parts ...[]byte) (Block, error) {
	encoder, err := compressor()
	if err != nil {
		return Block{}, err
	}
	buf = append(buf[:0], make([]byte, HeadSize)...)
	for _, part := range parts {
		head.raw += uint32(len(part))
		if len(part) > 0 {
			buf = encoder.EncodeAll(part, buf)
		}
	}
	weight = max(weight, int64(head.raw))
	if short := (weight-freeWeight)/weightPerByte + 1 - int64(len(buf)-HeadSize); weight > freeWeight && short > 0 {
		const skippableFrame = 0x184d2a50
		buf = append(le.AppendUint32(le.AppendUint32(buf, skippableFrame), uint32(short)), make([]byte, short)...)
	}
	head.stored = uint32(len(buf) - HeadSize)
	head.put(buf)
	return Block{head, le.AppendUint64(buf, xxh3.Hash(buf))}, nil
}

// unpack returns the block's content, in buf's memory.
func (b Block) unpack(buf []byte) ([]byte, error) {
	decoder, err := decompressor()
	if err != nil {
		return nil, err
	}
	const slack = 64 // lets the decoder copy in wide strides
	size := int(b.raw) + slack
	raw, err := decoder.DecodeAll(b.Bytes[HeadSize:len(b.Bytes)-sumSize], slices.Grow(buf[:0], size)[:0:size])
	if err != nil {
		return nil, Damaged("a block does not unpack: %w", err)
	}
	if len(raw) != int(b.raw) {
		return nil, Damaged("a block unpacks to %d bytes, not %d", len(raw), b.raw)
	}
	return raw, nil
}
