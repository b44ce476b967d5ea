package netcode

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/wire"
)

// move is one step of a client's pawn. Times are whole microseconds.
type move struct {
	// Stamp is the client's own clock at the end of the move. It wraps.
	Stamp uint32
	Dt    int64
	// Time is the match's clock at the end of the move, as the client reckons it.
	Time  int64
	Input packedInput
}

// A packet of moves is a head, then each move as a byte of these flags and the parts that differ from what the move
// before it suggests, then the claim.
const (
	newDt = 1 << iota
	newStamp
	newTime
	newAxes
	newYaw
	newPitch
	newButtons
	newExtra
)

// batch is the content of one packet of moves.
type batch struct {
	// First is the counter of the first move.
	First uint32
	// Oldest says that the client has no earlier move to send.
	Oldest bool
	// Echo is the number of the last correction that the client applied.
	Echo  int64
	Moves []move
	// Claim is where the last move ended, if Claimed.
	Claimed bool
	Claim   claim
}

type claim struct {
	Pos  geom.Vec3
	Mode sim.Mode
}

// claimRoom is enough for a claim with a mode of the game's own.
const claimRoom = 24 + maxModeName

// write packs as many of the moves as fit, and returns how many. The claim goes with the last of them all.
func (b *batch) write(w, scratch *wire.Writer) int {
	const headRoom = 24
	scratch.Reset()
	previous, n := move{Stamp: b.Moves[0].Stamp - uint32(b.Moves[0].Dt)}, 0
	start := previous.Stamp
	for ; n < len(b.Moves); n++ {
		m := &b.Moves[n]
		if n > 0 && scratch.Len()+m.room() > wire.MaxContent-headRoom-claimRoom {
			break
		}
		m.write(scratch, &previous)
		previous = *m
	}
	claimed := b.Claimed && n == len(b.Moves)
	w.Bits(uint64(b.First), 32)
	w.Bits(uint64(start), 32)
	w.Bits(uint64(n), 14)
	w.Bool(b.Oldest)
	w.Bool(claimed)
	w.Uint(uint64(b.Echo))
	w.Append(scratch)
	if claimed {
		writeMode(w, b.Claim.Mode)
		w.Vec(b.Claim.Pos, positionDecimals)
	}
	return n
}

func (b *batch) read(r *wire.Reader, declared []sim.Setting) {
	b.First = uint32(r.Bits(32))
	m := move{Stamp: uint32(r.Bits(32))}
	n := r.Bits(14)
	b.Oldest, b.Claimed, b.Echo = r.Bool(), r.Bool(), int64(r.Uint())
	b.Moves = b.Moves[:0]
	for i := uint64(0); i < n && r.OK(); i++ {
		m.read(r, declared)
		b.Moves = append(b.Moves, m)
	}
	if b.Claimed {
		b.Claim = claim{Mode: readMode(r), Pos: r.Vec(positionDecimals)}
	}
	if n == 0 {
		r.Fail()
	}
}

// room is the most bytes that the move can take.
func (m *move) room() int { return 32 + 10*len(m.Input.Extra) }

func (m *move) write(w *wire.Writer, previous *move) {
	in, old := &m.Input, &previous.Input
	elapsed := int64(int32(m.Stamp - previous.Stamp))
	changes := [...]int64{m.Dt - previous.Dt, elapsed - m.Dt, m.Time - previous.Time - elapsed}
	var flags uint64
	for bit, changed := range [...]bool{
		changes[0] != 0, changes[1] != 0, changes[2] != 0, in.Forward != old.Forward || in.Right != old.Right,
		in.Yaw != old.Yaw, in.Pitch != old.Pitch, in.Buttons != old.Buttons, !in.Extra.Equal(old.Extra),
	} {
		if changed {
			flags |= 1 << bit
		}
	}
	w.Bits(flags, 8)
	for _, change := range changes {
		if change != 0 {
			w.Int(change)
		}
	}
	in.write(w, flags)
}

func (p *packedInput) write(w *wire.Writer, flags uint64) {
	if flags&newAxes != 0 {
		w.Bits(uint64(p.Forward), 8)
		w.Bits(uint64(p.Right), 8)
	}
	if flags&newYaw != 0 {
		w.Bits(uint64(p.Yaw), yawBits)
	}
	if flags&newPitch != 0 {
		w.Bits(uint64(p.Pitch), yawBits)
	}
	if flags&newButtons != 0 {
		w.Bits(uint64(p.Buttons), 8)
	}
	if flags&newExtra != 0 {
		w.Uint(uint64(len(p.Extra)))
		for _, f := range p.Extra {
			w.Float(f.Number)
		}
	}
}

// read turns the move before into this one.
func (m *move) read(r *wire.Reader, declared []sim.Setting) {
	flags := r.Bits(8)
	change := func(flag uint64) int64 {
		if flags&flag == 0 {
			return 0
		}
		return r.Int()
	}
	m.Dt += change(newDt)
	elapsed := m.Dt + change(newStamp)
	m.Stamp += uint32(elapsed)
	m.Time += elapsed + change(newTime)
	m.Input.read(r, flags, declared)
	if m.Dt <= 0 {
		r.Fail()
	}
}

func (p *packedInput) read(r *wire.Reader, flags uint64, declared []sim.Setting) {
	if flags&newAxes != 0 {
		p.Forward, p.Right = max(int8(r.Bits(8)), -axisSteps), max(int8(r.Bits(8)), -axisSteps)
	}
	if flags&newYaw != 0 {
		p.Yaw = uint16(r.Bits(yawBits))
	}
	if flags&newPitch != 0 {
		p.Pitch = uint16(r.Bits(yawBits))
	}
	if flags&newButtons != 0 {
		p.Buttons = uint8(r.Bits(8))
	}
	if flags&newExtra != 0 {
		p.Extra = make(sim.Fields, 0, len(declared))
		for i, n := uint64(0), r.Uint(); i < n && r.OK(); i++ {
			if value := r.Float(); i < uint64(len(declared)) {
				p.Extra = append(p.Extra, sim.Number(declared[i].Name, value))
			}
		}
	}
	p.Extra = completeExtra(p.Extra, declared)
}
