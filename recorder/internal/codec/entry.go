package codec

import (
	"math"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// entryCoder codes the entries of one chunk, each against the one before. The order of the calls in this file is the
// format: a change to it needs a new [Version], and a way to read the old one.
type entryCoder struct {
	coder
	last recorder.Entry
	// lastRead is the latest answer of the host. Clock reads lie close together.
	lastRead uint64
	// received takes the packets of calls out of the streams, if byPeer is set.
	received packetLog
	byPeer   bool
}

func (c *entryCoder) entry(e *recorder.Entry) {
	slot := &c.last
	c.items = maxItems
	c.align()
	slot.AfterGap = c.flag(e.AfterGap)
	keyframe := e.Keyframe
	if slot.Keyframe = nil; c.flag(keyframe != nil) {
		if slot.Keyframe = c.bytes(keyframe); c.reading {
			slot.Keyframe = append([]byte{}, slot.Keyframe...) // the caller's to keep
		}
	}
	c.frame(&slot.Frame, &e.Frame)
	c.digest(&slot.Digest, e.Digest)
	list(&c.coder, &slot.Reads, e.Reads, maxItems, c.read)
	list(&c.coder, &slot.Calls, e.Calls, maxItems, c.call)
	list(&c.coder, &slot.Sent, e.Sent, maxItems, (*coder).packet)
	list(&c.coder, &slot.Rows, e.Rows, maxRows, c.row)
}

// frame expects a frame to follow the one before, and to be as long.
func (c *coder) frame(slot, f *sim.Frame) {
	length := slot.End - slot.Start
	drift := slot.Dt - length
	slot.Tick++
	number(c, &slot.Tick, f.Tick)
	slot.Start = slot.End
	number(c, &slot.Start, f.Start)
	slot.End = slot.Start + length
	number(c, &slot.End, f.End)
	slot.Dt = slot.End - slot.Start + drift
	number(c, &slot.Dt, f.Dt)
	c.input(&slot.Input, &f.Input)
}

func (c *coder) digest(slot *recorder.Digest, d recorder.Digest) {
	c.hashes(&slot.Rows, &slot.Sent, d.Rows, d.Sent)
	c.hashes(&slot.Extra, &slot.Names, d.Extra, d.Names)
}

func (c *coder) hashes(lowSlot, highSlot *uint32, low, high uint32) {
	if change := uint64(high^*highSlot)<<32 | uint64(low^*lowSlot); c.flag(change != 0) {
		change = c.word(change)
		*lowSlot, *highSlot = *lowSlot^uint32(change), *highSlot^uint32(change>>32)
	}
}

func (c *entryCoder) read(_ *coder, slot, v *uint64) {
	number(&c.coder, &c.lastRead, *v)
	*slot = c.lastRead
}

func (c *entryCoder) call(_ *coder, slot, v *recorder.Call) {
	slot.Event = optional(&c.coder, v.Event, (*coder).event)
	if !c.byPeer {
		c.packet(&slot.Packet, &v.Packet)
		return
	}
	if text(&c.coder, &slot.Packet.Peer, v.Packet.Peer); !c.reading {
		c.received.add(v.Packet.Peer, v.Packet.Data)
		return
	}
	data, err := c.received.take(slot.Packet.Peer)
	if slot.Packet.Data = data; len(data) == 0 {
		slot.Packet.Data = nil
	}
	c.fail(err)
}

func (c *coder) packet(slot, p *sim.Packet) {
	text(c, &slot.Peer, p.Peer)
	if slot.Data = c.bytes(p.Data); len(slot.Data) == 0 {
		slot.Data = nil
	}
}

func (c *coder) event(slot, e *sim.Event) {
	number(c, &slot.Time, e.Time)
	text(c, &slot.Entity, e.Entity)
	text(c, &slot.Kind, e.Kind)
	c.vec(&slot.Vector, &e.Vector)
	c.float(&slot.Value, e.Value)
	c.float(&slot.Buff.Acceleration, e.Buff.Acceleration)
	c.float(&slot.Buff.Speed, e.Buff.Speed)
	number(c, &slot.Buff.Duration, e.Buff.Duration)
}

func (c *coder) input(slot, in *sim.Input) {
	c.float(&slot.Forward, in.Forward)
	c.float(&slot.Right, in.Right)
	c.float(&slot.Yaw, in.Yaw)
	c.float(&slot.Pitch, in.Pitch)
	slot.Jump, slot.Crouch, slot.Walk = c.flag(in.Jump), c.flag(in.Crouch), c.flag(in.Walk)
	keptList(c, &slot.Extra, in.Extra, (*coder).field)
}

func (c *entryCoder) row(_ *coder, slot, r *sim.Row) {
	c.align()
	slot.Node, slot.Tick, slot.Time = c.last.Node, c.last.Frame.Tick, c.last.Frame.End
	c.identity(slot, r)
	c.state(slot, r)
	c.moves(slot, r)
	slot.Cut = c.flag(r.Cut)
	keptList(&c.coder, &slot.Via, r.Via, (*coder).vec)
	keptList(&c.coder, &slot.Events, r.Events, (*coder).notice)
	// Fields that were added to rows since format 1 travel among the game's own.
	extra := rowfield.Pack(r)
	slot.Extra = rowfield.Pack(slot)
	keptList(&c.coder, &slot.Extra, extra, (*coder).field)
	c.fail(rowfield.Unpack(slot))
}

func (c *coder) identity(slot, r *sim.Row) {
	text(c, &slot.Node, r.Node)
	number(c, &slot.Tick, r.Tick)
	number(c, &slot.Time, r.Time)
	text(c, &slot.Entity, r.Entity)
	text(c, &slot.Role, r.Role)
	number(c, &slot.Has, r.Has)
}

func (c *coder) state(slot, r *sim.Row) {
	c.vec(&slot.Pos, &r.Pos)
	c.vec(&slot.Vel, &r.Vel)
	c.float(&slot.Rot.X, r.Rot.X)
	c.float(&slot.Rot.Y, r.Rot.Y)
	c.float(&slot.Rot.Z, r.Rot.Z)
	c.float(&slot.Rot.W, r.Rot.W)
	text(c, &slot.Mode, r.Mode)
	text(c, &slot.Base, r.Base)
	c.vec(&slot.Shown, &r.Shown)
	c.float(&slot.Height, r.Height)
	c.float(&slot.Cap, r.Cap)
	number(c, &slot.BaseTime, r.BaseTime)
	c.vec(&slot.Spin, &r.Spin)
	text(c, &slot.Sync, r.Sync)
	c.float(&slot.ErrorTime, r.ErrorTime)
}

func (c *coder) moves(slot, r *sim.Row) {
	c.input(&slot.Input, &r.Input)
	number(c, &slot.Move, r.Move)
	number(c, &slot.Ran, r.Ran)
	number(c, &slot.Dropped, r.Dropped)
	number(c, &slot.Dt, r.Dt)
	slot.Correction = optional(c, r.Correction, (*coder).correction)
}

func (c *coder) correction(slot, v *sim.Correction) {
	number(c, &slot.Number, v.Number)
	number(c, &slot.Move, v.Move)
	c.vec(&slot.Error, &v.Error)
}

func (c *coder) notice(slot, n *sim.Notice) {
	text(c, &slot.Kind, n.Kind)
	text(c, &slot.Other, n.Other)
	slot.Repeat = c.flag(n.Repeat)
}

func (c *coder) field(slot, f *sim.Field) {
	if c.flag(!c.reading && (f.Name != slot.Name || f.IsText != slot.IsText || f.Text != slot.Text)) {
		text(c, &slot.Name, f.Name)
		slot.IsText = c.flag(f.IsText)
		text(c, &slot.Text, f.Text)
	}
	c.float(&slot.Number, f.Number)
}

func (c *coder) vec(slot, v *geom.Vec3) {
	if c.flag(!c.reading && bitsOf(*slot) != bitsOf(*v)) {
		c.float(&slot.X, v.X)
		c.float(&slot.Y, v.Y)
		c.float(&slot.Z, v.Z)
	}
}

func bitsOf(v geom.Vec3) [3]uint64 {
	return [3]uint64{math.Float64bits(v.X), math.Float64bits(v.Y), math.Float64bits(v.Z)}
}
