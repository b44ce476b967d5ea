package codec

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/retick/retick/recorder"
)

// Piece is where a sound block lies.
type Piece struct {
	Head
	Sum    uint64
	source io.ReaderAt
	offset int64
}

// Load reads the block again.
func (p Piece) Load() (Block, error) {
	data := make([]byte, p.Size())
	if n, err := p.source.ReadAt(data, p.offset); n < len(data) {
		return Block{}, err
	}
	return ParseBlock(data, p.Kind, p.Owner)
}

// Carve finds every sound block in a file, whatever lies between them. It passes over what cannot be read.
func Carve(source io.ReaderAt, size int64) []Piece {
	var pieces []Piece
	window := make([]byte, 16<<10)
	// Looking inside a broken block finds what follows a hole in it. Patience keeps that from taking for ever.
	patience := 4 * size
	for offset := int64(0); offset+HeadSize <= size; {
		n, _ := source.ReadAt(window, offset)
		at := firstHead(window[:n])
		if at < 0 {
			offset += int64(len(window) - HeadSize)
			continue
		}
		head, _ := ParseHead(window[at:n])
		piece := Piece{Head: head, source: source, offset: offset + int64(at)}
		if offset = piece.offset + HeadSize; piece.offset+head.Size() > size {
			continue
		}
		if block, err := piece.Load(); err == nil {
			piece.Sum, offset = block.Sum(), piece.offset+head.Size()
			pieces = append(pieces, piece)
		} else if patience -= head.Size(); patience < 0 {
			offset = piece.offset + head.Size()
		}
	}
	return pieces
}

func firstHead(data []byte) int {
	for at := 0; ; at++ {
		next := bytes.Index(data[at:], []byte(Marker))
		if at += next; next < 0 {
			return -1
		}
		if _, err := ParseHead(data[at:]); err == nil {
			return at
		}
	}
}

// Remains is a [recorder.Recording] of the chunks that are left of one. After a lost chunk it goes on from the next
// keyframe, and marks a gap.
type Remains struct {
	header *recorder.Header
	size   int64
	// chunks has those of each node that can be replayed, in order.
	chunks [][]Piece
	// Unfinished is for its maker to set, unless the end of the recording is known to be there.
	Unfinished bool
}

// Gather finds among the pieces the header that has this checksum, and its chunks.
func Gather(pieces []Piece, sum uint64) (*Remains, error) {
	at := slices.IndexFunc(pieces, func(p Piece) bool { return p.Kind == HeaderBlock && p.Sum == sum })
	if at < 0 {
		return nil, Damaged("its header is lost, and with it the level and the settings")
	}
	header := pieces[at]
	block, err := header.Load()
	if err != nil {
		return nil, err
	}
	r := &Remains{size: header.Size()}
	if r.header, err = UnpackHeader(block); err != nil {
		return nil, err
	}
	r.chunks = make([][]Piece, len(r.header.Nodes))
	for _, p := range pieces {
		if p.Kind == ChunkBlock && p.Owner == header.Sum && p.Node < len(r.chunks) {
			r.chunks[p.Node] = append(r.chunks[p.Node], p)
		}
	}
	for node, chunks := range r.chunks {
		r.chunks[node] = playable(chunks)
	}
	return r, nil
}

func playable(chunks []Piece) (kept []Piece) {
	slices.SortFunc(chunks, func(a, b Piece) int { return cmp.Compare(a.Seq, b.Seq) })
	next := uint32(0)
	for _, p := range chunks {
		if p.Seq == next || p.Seq > next && p.Keyframe {
			p.AfterGap = p.AfterGap || p.Seq > next
			kept, next = append(kept, p), p.Seq+1
		}
	}
	return kept
}

// Reaches reports whether each node has the last chunk that was tallied.
func (r *Remains) Reaches(tallies Tallies) bool {
	return slices.EqualFunc(r.chunks, tallies, func(chunks []Piece, t Tally) bool {
		return t.Chunks == 0 || len(chunks) > 0 && chunks[len(chunks)-1].Seq+1 == t.Chunks
	})
}

// Header implements [recorder.Recording].
func (r *Remains) Header() *recorder.Header { return r.header }

// Summary says how much is left.
func (r *Remains) Summary() recorder.Summary {
	tallies := make(Tallies, len(r.chunks))
	for node, chunks := range r.chunks {
		for _, p := range chunks {
			tallies[node].count(p.Head, p.Sum)
		}
	}
	summary := tallies.Summary(r.header.Nodes, r.size)
	summary.Unfinished = r.Unfinished
	return summary
}

// Scan implements [recorder.Recording].
func (r *Remains) Scan(node string, from time.Duration) iter.Seq2[*recorder.Entry, error] {
	return func(yield func(*recorder.Entry, error) bool) {
		index := slices.Index(r.header.Nodes, node)
		if index < 0 {
			yield(nil, errors.New("no such node was recorded"))
			return
		}
		chunks, first := r.chunks[index], 0
		for i, p := range chunks {
			if p.Keyframe && p.Start <= from {
				first = i
			}
		}
		var d Decoder
		for _, p := range chunks[first:] {
			block, err := p.Load()
			if err != nil {
				yield(nil, err)
			}
			if err != nil || !d.Yield(block, node, p.AfterGap, yield) {
				return
			}
		}
	}
}
