// Package movercall codes the calls that a server with netcode of its own made on a mover. A recording keeps them as
// that server's incoming packets, with the player as their peer. Every bit of every value is kept.
//
// The first byte is the kind. A new layout takes a new kind, and the old ones stay readable.
package movercall

import (
	"encoding/binary"
	"math"
	"math/bits"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Kind is what a call did.
type Kind byte

// The kinds of call.
const (
	// Step ran a move.
	Step Kind = 1 + iota
	// Set gave the pawn a state that did not come from the mover.
	Set
	// Claim told where the client thought that the pawn was.
	Claim
	// stepWithVelocities is how a Step is coded whose neighbours have velocities.
	stepWithVelocities
	// Exact holds, as its State, the next Step's move in the terms of a mover in another process.
	Exact
)

// Call is one call. Only the fields of its kind are coded.
type Call struct {
	Kind Kind

	// These are a Step's.
	Input    sim.Input
	Dt, Time time.Duration
	Others   []Other
	// Velocities says that the step was shown the others' velocities. Otherwise they were all zero.
	Velocities bool

	// Pos is what a Claim claimed, or where a Set put the pawn.
	Pos geom.Vec3
	// State is a Set's, encoded. Moved says that it changed the pawn's position, and Kick what it added to its velocity.
	State []byte
	Moved bool
	Kick  geom.Vec3
}

// Other is another pawn that a step was shown.
type Other struct {
	// Seat, if not zero, counts from one to the pawn that it was, just as that stood. Neighbour is then left out.
	Seat int
	sim.Neighbour
}

// Append appends the call's bytes.
func (c *Call) Append(dst []byte) []byte {
	coder := coder{data: dst}
	c.code(&coder)
	return coder.data
}

// Read overwrites the call, and reports whether data was one. State is a part of data.
func (c *Call) Read(data []byte) bool {
	*c = Call{Others: c.Others[:0]}
	coder := coder{data: data, reading: true}
	c.code(&coder)
	return !coder.failed && len(coder.data) == 0
}

func (c *Call) code(k *coder) {
	kind := c.Kind
	if kind == Step && c.Velocities {
		kind = stepWithVelocities
	}
	number(k, &kind)
	if c.Kind, c.Velocities = kind, kind == stepWithVelocities; c.Velocities {
		c.Kind = Step
	}
	switch c.Kind {
	case Step:
		number(k, &c.Dt)
		number(k, &c.Time)
		k.input(&c.Input)
		list(k, &c.Others, func(k *coder, o *Other) {
			if k.other(o); c.Velocities && o.Seat == 0 {
				k.vec(&o.Vel)
			}
		})
	case Set:
		k.vec(&c.Pos)
		k.flag(&c.Moved)
		k.vec(&c.Kick)
		k.rest(&c.State)
	case Exact:
		k.rest(&c.State)
	case Claim:
		k.vec(&c.Pos)
	default:
		k.failed = true
	}
}

// coder appends values to data, or consumes them from it, so that one description serves both ways.
type coder struct {
	data            []byte
	reading, failed bool
}

func number[T ~uint8 | ~int | ~int64 | ~uint64](k *coder, v *T) {
	if !k.reading {
		k.data = binary.AppendUvarint(k.data, uint64(*v))
		return
	}
	x, n := binary.Uvarint(k.data)
	*v, k.data, k.failed = T(x), k.data[max(n, 0):], k.failed || n <= 0
}

// maxList bounds the neighbours of a step, and the fields of its input.
const maxList = 1 << 16

func list[S ~[]T, T any](k *coder, s *S, code func(*coder, *T)) {
	n := len(*s)
	number(k, &n)
	if k.reading {
		if k.failed = k.failed || n < 0 || n > min(len(k.data), maxList); k.failed || n == 0 {
			return
		}
		*s = append(*s, make(S, n)...)
	}
	for i := range *s {
		code(k, &(*s)[i])
	}
}

// float turns the bytes round, so that round numbers are short.
func (k *coder) float(v *float64) {
	x := bits.ReverseBytes64(math.Float64bits(*v))
	if number(k, &x); k.reading {
		*v = math.Float64frombits(bits.ReverseBytes64(x))
	}
}

func (k *coder) flag(v *bool) {
	var x uint8
	if *v {
		x = 1
	}
	if number(k, &x); k.reading {
		*v = x != 0
	}
}

func (k *coder) text(v *string) {
	n := len(*v)
	switch number(k, &n); {
	case !k.reading:
		k.data = append(k.data, *v...)
	case n < 0 || n > len(k.data):
		k.failed = true
	default:
		*v, k.data = string(k.data[:n]), k.data[n:]
	}
}

// rest codes bytes that end the call.
func (k *coder) rest(v *[]byte) {
	if k.reading {
		*v, k.data = k.data, nil
	} else {
		k.data = append(k.data, *v...)
	}
}

func (k *coder) vec(v *geom.Vec3) {
	k.float(&v.X)
	k.float(&v.Y)
	k.float(&v.Z)
}

func (k *coder) input(in *sim.Input) {
	k.float(&in.Forward)
	k.float(&in.Right)
	k.float(&in.Yaw)
	k.float(&in.Pitch)
	k.flag(&in.Jump)
	k.flag(&in.Crouch)
	k.flag(&in.Walk)
	list(k, &in.Extra, (*coder).field)
}

func (k *coder) field(f *sim.Field) {
	k.text(&f.Name)
	k.float(&f.Number)
	k.flag(&f.IsText)
	k.text(&f.Text)
}

func (k *coder) other(o *Other) {
	if number(k, &o.Seat); o.Seat == 0 {
		k.text(&o.Entity)
		k.vec(&o.Pos)
		k.float(&o.Height)
		k.text(&o.Base)
		number(k, &o.BaseTime)
		k.flag(&o.Proxy)
	}
}
