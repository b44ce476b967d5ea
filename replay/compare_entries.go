package replay

import (
	"bytes"
	"fmt"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// AddEntries compares a recorded tick with its replay: the rows, or their digests in a lean recording, and then the
// packets sent. A field under extra that only the replay has passes, so adding state doesn't void old recordings.
// Recorded may be nil, for a tick that the recording lacks.
func (c *Comparer) AddEntries(recorded, got *recorder.Entry) {
	if recorded == nil {
		recorded = &recorder.Entry{}
	}
	if recorded.Digest != (recorder.Digest{}) && len(recorded.Rows) == 0 {
		c.addDigest(recorded.Digest, got)
		return
	}
	for i := range recorded.Rows {
		c.add(&recorded.Rows[i], rowOf(got.Rows, recorded.Rows[i].Entity, i), true)
	}
	for i := range got.Rows {
		if rowOf(recorded.Rows, got.Rows[i].Entity, i) == nil {
			c.add(nil, &got.Rows[i], true)
		}
	}
	if field, differs := packetDifference(recorded.Sent, got.Sent); differs && len(c.Tolerances) == 0 {
		c.addSent(got, field)
	}
}

// rowOf finds an entity's row, which is nearly always at the index hinted.
func rowOf(rows []sim.Row, entity string, hint int) *sim.Row {
	if hint < len(rows) && rows[hint].Entity == entity {
		return &rows[hint]
	}
	for i := range rows {
		if rows[i].Entity == entity {
			return &rows[i]
		}
	}
	return nil
}

func (c *Comparer) addDigest(want recorder.Digest, got *recorder.Entry) {
	digest, all := recorder.DigestOf(got), wholeTick(got)
	hashes := func(field string, want, got uint32) FieldDifference {
		return FieldDifference{field, fmt.Sprintf("hash %08x", want), fmt.Sprintf("hash %08x", got)}
	}
	track := c.track(all)
	track.Rows++
	c.difference.Rows += int64(len(got.Rows))
	var differences []FieldDifference
	if digest.Rows != want.Rows {
		differences = append(differences, hashes("rows", want.Rows, digest.Rows))
	}
	if digest.Extra != want.Extra && digest.Names == want.Names {
		differences = append(differences, hashes("extra", want.Extra, digest.Extra))
	}
	if track.Healed = differences == nil && track.Differing > 0; differences != nil {
		c.difference.Differing += int64(len(got.Rows))
		track.differs(all.Time)
		c.keepIfFirst(all, differences)
	}
	if digest.Sent != want.Sent {
		c.addSent(got, hashes("sent", want.Sent, digest.Sent))
	}
}

func (c *Comparer) addSent(got *recorder.Entry, field FieldDifference) {
	c.difference.Sent++
	c.keepIfFirst(wholeTick(got), []FieldDifference{field})
}

// wholeTick is a row with no entity, to place a difference that belongs to none.
func wholeTick(e *recorder.Entry) *sim.Row {
	return &sim.Row{Node: e.Node, Tick: e.Frame.Tick, Time: e.Frame.End}
}

func packetDifference(want, got []sim.Packet) (FieldDifference, bool) {
	for i := range max(len(want), len(got)) {
		if i >= len(want) || i >= len(got) || want[i].Peer != got[i].Peer || !bytes.Equal(want[i].Data, got[i].Data) {
			return FieldDifference{fmt.Sprintf("sent.%d", i), describePacket(want, i), describePacket(got, i)}, true
		}
	}
	return FieldDifference{}, false
}

func describePacket(packets []sim.Packet, i int) string {
	if i >= len(packets) {
		return absent
	}
	p := packets[i]
	return fmt.Sprintf("%d bytes to %q, ending %x", len(p.Data), p.Peer, p.Data[max(0, len(p.Data)-4):])
}
