package live

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/codec"
)

// history keeps the latest chunks of a recording in memory.
type history struct {
	header  *recorder.Header
	length  time.Duration
	chunker *codec.Chunker
	blocks  []codec.Block
	// seen is when, by the wall clock, the latest tick came.
	seen time.Time
}

func newHistory(header *recorder.Header, length time.Duration) *history {
	h := &history{header: header, length: length}
	h.chunker = codec.NewChunker(header, codec.VersionFor(header.Lean), 0, h.put)
	return h
}

func (h *history) add(e *recorder.Entry) error {
	h.seen = time.Now()
	return h.chunker.Write(e)
}

func (h *history) put(b codec.Block) error {
	b.Bytes = bytes.Clone(b.Bytes)
	h.blocks = append(h.blocks, b)
	h.blocks = slices.Delete(h.blocks, 0, h.entrance(h.length))
	// A node that can't be saved has no keyframe to cut at, and its past must still be let go.
	if first := h.blocks[0]; !first.Keyframe && first.End < b.End-h.length {
		h.blocks = slices.Delete(h.blocks, 0, 1)
	}
	return nil
}

// entrance returns the last chunk that starts with a keyframe at least this long before the end, or else the first.
func (h *history) entrance(length time.Duration) int {
	from := h.blocks[len(h.blocks)-1].End - length
	for i, b := range slices.Backward(h.blocks) {
		if b.Keyframe && b.Start <= from {
			return i
		}
	}
	return 0
}

// last returns a recording that shares nothing that will change.
func (h *history) last(length time.Duration) (recorder.Recording, error) {
	if err := h.chunker.Flush(); err != nil {
		return nil, err
	}
	if len(h.blocks) == 0 {
		return nil, errors.New("no tick has been recorded yet")
	}
	blocks := slices.Clone(h.blocks[h.entrance(length):])
	if first := blocks[0]; !first.Keyframe && first.Seq > 0 {
		return nil, errors.New("the node saves no keyframes, so it can only be replayed from its start, which is gone")
	}
	header := *h.header
	header.Started = h.seen.Add(blocks[0].Start - blocks[len(blocks)-1].End)
	return excerpt{&header, blocks}, nil
}

// excerpt is a stretch of history, to be read from its start.
type excerpt struct {
	header *recorder.Header
	blocks []codec.Block
}

func (x excerpt) Header() *recorder.Header { return x.header }

func (x excerpt) Scan(node string, _ time.Duration) iter.Seq2[*recorder.Entry, error] {
	return func(yield func(*recorder.Entry, error) bool) {
		var d codec.Decoder
		for i, b := range x.blocks {
			if !d.Yield(b, node, i == 0 && b.Seq > 0, yield) {
				return
			}
		}
	}
}
