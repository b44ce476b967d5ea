package codec

import (
	"time"

	"github.com/retick/retick/recorder"
)

// Tally adds up one node's chunks. It is kept apart from them, by field name, as proof of what there was.
type Tally struct {
	Chunks       uint32
	Ticks, Bytes int64
	From, To     time.Duration
	Gaps         int
	// Hash is the sum of the chunks' checksums.
	Hash uint64
}

// Tallies has a tally for each node of a header.
type Tallies []Tally

// Add counts a chunk, which must be its node's next.
func (ts Tallies) Add(b Block) error {
	if b.Node >= len(ts) {
		return Damaged("a chunk belongs to node %d of %d", b.Node+1, len(ts))
	}
	t := &ts[b.Node]
	if b.Seq != t.Chunks {
		return Damaged("chunk %d of node %d is missing", t.Chunks+1, b.Node+1)
	}
	t.count(b.Head, b.Sum())
	return nil
}

func (t *Tally) count(h Head, sum uint64) {
	if t.Chunks == 0 {
		t.From = h.Start
	} else if h.AfterGap {
		t.Gaps++
	}
	t.Chunks++
	t.Ticks += int64(h.Entries)
	t.Bytes += h.Size()
	t.To = h.End
	t.Hash += sum
}

// Summary returns the tallies as users see them.
func (ts Tallies) Summary(nodes []string, headerSize int64) recorder.Summary {
	s := recorder.Summary{Bytes: headerSize}
	for i, t := range ts {
		s.Nodes = append(s.Nodes, recorder.NodeSummary{Name: nodes[i], Ticks: t.Ticks, From: t.From, To: t.To, Gaps: t.Gaps})
		s.Bytes += t.Bytes
	}
	return s
}
