package body

import (
	"math/bits"
	"time"

	"github.com/retick/retick/sim/body/internal/physics"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/wire"
)

// The first byte of each packet. The package comment gives the rest.
const (
	kindUpdate  = 0xB0
	kindReceipt = 0xB1
	kindEcho    = 0xB2
)

const (
	stampBits, partBits, cutBits = 32, 6, 4
	// maxBodies, each of at most maxEntry bytes, fit in the parts that partBits can number.
	maxBodies, maxEntry = 256, 144
	// maxAccel keeps any acceleration within what a packet can hold.
	maxAccel = wire.Reach / 10
)

// format is how a match's packets are written.
type format struct {
	// location and velocity are numbers of decimals, and rotation one of bits.
	location, velocity, rotation int
	bodies                       int
	counterStart                 uint32
}

// stamp returns a time as wrapping microseconds.
func (f format) stamp(t time.Duration) uint32 { return f.counterStart + uint32(t.Microseconds()) }

// unstamp returns the time with that stamp which is nearest to another.
func (f format) unstamp(stamp uint32, near time.Duration) time.Duration {
	return near.Truncate(time.Microsecond) + time.Duration(int32(stamp-f.stamp(near)))*time.Microsecond
}

// header starts each part of an update from the server.
type header struct {
	// sent is when the server's tick began, and lead how much later the states in it are true.
	sent uint32
	lead time.Duration
	part int
}

// entry is one body in an update.
type entry struct {
	index int
	Snapshot
	// cuts counts its teleports, and wraps.
	cuts uint8
	load physics.Load
}

// update is one part, as it was read.
type update struct {
	header
	entries []entry
	last    bool
}

// receipt is what a client sends.
type receipt struct {
	sent uint32
	// If acks is set, whole is the stamp of the newest update of which every part came.
	acks  bool
	whole uint32
	// ping asks for an echo.
	ping bool
}

// echo is the server's answer to a ping, in the tick that it arrives: that receipt's stamp, and the server's own.
type echo struct{ asked, sent uint32 }

func (h *header) write(w *wire.Writer) {
	w.Reset()
	w.Bits(kindUpdate, 8)
	w.Bits(uint64(h.sent), stampBits)
	w.Uint(uint64(h.lead.Microseconds()))
	w.Bits(uint64(h.part), partBits)
}

// endPart follows the last entry of a part.
func endPart(w *wire.Writer, last bool) ([]byte, error) {
	w.Bool(false)
	w.Bool(last)
	return w.Seal()
}

// readUpdate reads a packet into u, and reports whether it is a sound update.
func (f format) readUpdate(data []byte, u *update) bool {
	r := wire.Open(data)
	if r.Bits(8) != kindUpdate {
		return false
	}
	u.sent, u.lead = uint32(r.Bits(stampBits)), time.Duration(min(r.Uint(), 1<<stampBits))*time.Microsecond
	u.part = int(r.Bits(partBits))
	for u.entries = u.entries[:0]; r.Bool(); {
		u.entries = append(u.entries, f.readEntry(&r))
		if len(u.entries) > f.bodies {
			return false
		}
	}
	u.last = r.Bool()
	return r.OK()
}

func (f format) indexBits() int { return bits.Len(uint(f.bodies - 1)) }

func (f format) writeEntry(w *wire.Writer, e *entry) {
	w.Bool(true)
	w.Bits(uint64(e.index), f.indexBits())
	w.Bits(uint64(e.cuts), cutBits)
	w.Vec(e.Pos, f.location)
	writeRotation(w, e.Rot, f.rotation)
	if w.Bool(e.Asleep); e.Asleep {
		return
	}
	w.Vec(e.Vel, f.velocity)
	w.Vec(e.Spin, f.velocity)
	for _, v := range [...]geom.Vec3{e.Accel, e.SpinAccel, e.load.Push, e.load.Thrust, e.load.Turn, {Z: e.load.Steer}} {
		v = wire.RoundVec(v.Limit(maxAccel), f.velocity)
		if w.Bool(v != geom.Vec3{}); v != (geom.Vec3{}) {
			w.Vec(v, f.velocity)
		}
	}
}

func (f format) readEntry(r *wire.Reader) entry {
	e := entry{index: int(r.Bits(f.indexBits())), cuts: uint8(r.Bits(cutBits))}
	if e.index >= f.bodies {
		r.Fail()
	}
	e.Pos, e.Rot, e.Asleep = r.Vec(f.location), readRotation(r, f.rotation), r.Bool()
	if e.Asleep {
		return e
	}
	e.Vel, e.Spin = r.Vec(f.velocity), r.Vec(f.velocity)
	var steer geom.Vec3
	for _, v := range [...]*geom.Vec3{&e.Accel, &e.SpinAccel, &e.load.Push, &e.load.Thrust, &e.load.Turn, &steer} {
		if r.Bool() {
			*v = r.Vec(f.velocity)
		}
	}
	e.load.Steer = steer.Z
	return e
}

func (c *receipt) write(w *wire.Writer) ([]byte, error) {
	w.Reset()
	w.Bits(kindReceipt, 8)
	w.Bits(uint64(c.sent), stampBits)
	w.Bool(c.ping)
	if w.Bool(c.acks); c.acks {
		w.Bits(uint64(c.whole), stampBits)
	}
	return w.Seal()
}

func readReceipt(data []byte) (c receipt, ok bool) {
	r := wire.Open(data)
	if r.Bits(8) != kindReceipt {
		return c, false
	}
	if c.sent, c.ping, c.acks = uint32(r.Bits(stampBits)), r.Bool(), r.Bool(); c.acks {
		c.whole = uint32(r.Bits(stampBits))
	}
	return c, r.OK()
}

func (e echo) write(w *wire.Writer) ([]byte, error) {
	w.Reset()
	w.Bits(kindEcho, 8)
	w.Bits(uint64(e.asked), stampBits)
	w.Bits(uint64(e.sent), stampBits)
	return w.Seal()
}

func readEcho(data []byte) (e echo, ok bool) {
	r := wire.Open(data)
	if r.Bits(8) != kindEcho {
		return e, false
	}
	e.asked, e.sent = uint32(r.Bits(stampBits)), uint32(r.Bits(stampBits))
	return e, r.OK()
}
