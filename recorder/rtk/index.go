package rtk

import (
	"encoding/binary"
	"sort"
	"time"

	"github.com/retick/retick/recorder/internal/codec"
)

const (
	magic        = "\x89RTK\r\n\x1a\n"
	headerOffset = codec.StartSize + codec.CountSize
	footerSize   = 8
	// finished stands in place of how far a file has reached, if it ends with an index.
	finished = 0
	// maxMarks bounds a node's part of the index, so that memory doesn't grow with a recording's length.
	maxMarks = 1024
)

var le = binary.LittleEndian

// index is the content of the index block.
type index struct {
	Tallies codec.Tallies
	Nodes   []nodeIndex
	// Unfinished marks a copy of a recording that was.
	Unfinished bool
}

// nodeIndex says where to start looking for a node's chunks.
type nodeIndex struct {
	// Marks are the node's first chunk, and then every stride-th that starts with a keyframe.
	Marks []mark

	stride, skipped int
}

type mark struct {
	Start  time.Duration
	Offset int64
}

func newIndex(nodes int) index {
	return index{Tallies: make(codec.Tallies, nodes), Nodes: make([]nodeIndex, nodes)}
}

func (x *index) add(b codec.Block, offset int64) error {
	if err := x.Tallies.Add(b); err != nil {
		return err
	}
	if b.Keyframe || b.Seq == 0 {
		x.Nodes[b.Node].add(mark{b.Start, offset})
	}
	return nil
}

func (n *nodeIndex) add(m mark) {
	if n.skipped++; n.skipped < n.stride {
		return
	}
	if n.Marks, n.skipped = append(n.Marks, m), 0; len(n.Marks) > maxMarks {
		for i := 0; i < len(n.Marks); i += 2 {
			n.Marks[i/2] = n.Marks[i]
		}
		n.Marks, n.stride = n.Marks[:maxMarks/2+1], 2*max(n.stride, 1)
	}
}

// before returns the offset of the last mark at or before a time, or else of the first. There must be one.
func (n *nodeIndex) before(t time.Duration) int64 {
	after := sort.Search(len(n.Marks), func(i int) bool { return n.Marks[i].Start > t })
	return n.Marks[max(after-1, 0)].Offset
}
