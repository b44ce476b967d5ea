package netcode

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/retick/retick/sim/wire"
)

const (
	// A state too large for one packet goes in parts, which must all come from one tick.
	partSize = 1100
	maxParts = 32
)

// ack tells a client how far the server has got, and may carry a correction.
type ack struct {
	// counter is the server's tick.
	counter uint32
	// moves is the counter of the last move run or dropped.
	moves uint32
	// lateness is by how many microseconds that move's time was behind the server's clock, if timed.
	timed    bool
	lateness int64
	// correction is its number, or zero for none. The state is from after that last move.
	correction  int64
	part, parts int
	state       []byte
}

func (a *ack) write(w *wire.Writer) {
	w.Bits(uint64(a.counter), 32)
	w.Bits(uint64(a.moves), 32)
	w.Uint(uint64(a.correction))
	if a.correction != 0 {
		w.Bits(uint64(a.part), 8)
		w.Bits(uint64(a.parts), 8)
		w.Bytes(a.state)
	}
	if a.timed {
		w.Int(a.lateness)
	}
}

func readAck(r *wire.Reader) ack {
	a := ack{counter: uint32(r.Bits(32)), moves: uint32(r.Bits(32)), correction: int64(r.Uint())}
	if a.correction != 0 {
		a.part, a.parts, a.state = int(r.Bits(8)), int(r.Bits(8)), r.Bytes()
		if a.part >= a.parts || a.parts > maxParts {
			r.Fail()
		}
	}
	if a.timed = r.More(); a.timed {
		a.lateness = r.Int()
	}
	return a
}

// splitState cuts an encoded state into the parts of a correction.
func splitState(encoded []byte) ([][]byte, error) {
	if len(encoded) > partSize*maxParts {
		return nil, fmt.Errorf("a pawn's state encodes to %d bytes, and a correction holds at most %d: "+
			"keep what never changes in the world, or leave it out with the tag `retick:\"-\"`", len(encoded), partSize*maxParts)
	}
	return slices.Collect(slices.Chunk(encoded, partSize)), nil
}

// assembly gathers the parts of the newest correction.
type assembly struct {
	Counter uint32
	Parts   [][]byte
}

// add returns the whole state, once it has every part.
func (s *assembly) add(a *ack) ([]byte, bool) {
	if s.Counter != a.counter || len(s.Parts) != a.parts {
		*s = assembly{Counter: a.counter, Parts: make([][]byte, a.parts)}
	}
	s.Parts[a.part] = slices.Clone(a.state)
	if slices.ContainsFunc(s.Parts, func(part []byte) bool { return part == nil }) {
		return nil, false
	}
	whole := bytes.Join(s.Parts, nil)
	*s = assembly{}
	return whole, true
}
