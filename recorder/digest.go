package recorder

import (
	"math"
	"math/bits"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/zeebo/xxh3"
)

// DigestOf returns the hashes of an entry's rows and of the packets that it sent. Rows that are [sim.Row.Equal] have
// the same hash on every CPU and in every release, and the order of a row's extra fields makes no difference.
func DigestOf(e *Entry) Digest {
	rows, sent := hash(len(e.Rows)), hash(len(e.Sent))
	var extra, names hash
	for i := range e.Rows {
		rows = rows.row(&e.Rows[i])
		values, keys := sumFields(e.Rows[i].Extra)
		extra, names = extra.word(values), names.word(keys)
	}
	for _, p := range e.Sent {
		sent = sent.text(p.Peer).word(xxh3.Hash(p.Data))
	}
	return Digest{Rows: rows.sum(), Sent: sent.sum(), Extra: extra.sum(), Names: names.sum()}
}

// hash folds words in order. Lean recordings keep its results, so it must never change: a field that is added to a row
// is folded in, from the table of fields, only where it is not zero.
type hash uint64

// word is one-to-one in h and in x, so a difference in a single word always survives.
func (h hash) word(x uint64) hash {
	return hash(bits.RotateLeft64((uint64(h)^x)*0x9e3779b97f4a7c15, 29)*0xbf58476d1ce4e5b9 + 1)
}

func (h hash) sum() uint32 { return uint32(h.word(uint64(h>>32)) >> 32) }

func (h hash) int(x int64) hash   { return h.word(uint64(x)) }
func (h hash) text(s string) hash { return h.word(xxh3.HashString(s)) }

func (h hash) flag(on bool) hash {
	if on {
		return h.word(1)
	}
	return h.word(0)
}

func (h hash) float(x float64) hash {
	if math.IsNaN(x) {
		return h.word(math.MaxUint64) // CPUs disagree on a NaN's bits
	}
	return h.word(math.Float64bits(x))
}

func (h hash) vec(v geom.Vec3) hash { return h.float(v.X).float(v.Y).float(v.Z) }

func (h hash) row(r *sim.Row) hash {
	h = h.text(r.Node).int(r.Tick).int(int64(r.Time)).text(r.Entity).text(string(r.Role)).word(uint64(r.Has))
	h = h.vec(r.Pos).vec(r.Vel).float(r.Rot.X).float(r.Rot.Y).float(r.Rot.Z).float(r.Rot.W)
	h = h.text(string(r.Mode)).text(r.Base).vec(r.Shown).float(r.Height).float(r.Cap).int(int64(r.BaseTime))
	h = h.input(&r.Input).int(r.Move).int(r.Ran).int(r.Dropped).int(int64(r.Dt)).flag(r.Correction != nil)
	if c := r.Correction; c != nil {
		h = h.int(c.Number).int(c.Move).vec(c.Error)
	}
	h = h.vec(r.Spin).text(r.Sync).float(r.ErrorTime).flag(r.Cut).int(int64(len(r.Via))).int(int64(len(r.Events)))
	for _, point := range r.Via {
		h = h.vec(point)
	}
	for _, notice := range r.Events {
		h = h.text(string(notice.Kind)).text(notice.Other).flag(notice.Repeat)
	}
	for _, f := range rowfield.AppendAdded(nil, r) {
		h = h.text(f.Name).float(f.Number).text(f.Text)
	}
	return h
}

func (h hash) input(in *sim.Input) hash {
	h = h.float(in.Forward).float(in.Right).float(in.Yaw).float(in.Pitch)
	extra, _ := sumFields(in.Extra)
	return h.flag(in.Jump).flag(in.Crouch).flag(in.Walk).word(extra)
}

// sumFields adds up the fields' own hashes, so that reordering a game's struct doesn't void its recordings.
func sumFields(fields sim.Fields) (values, names uint64) {
	for i := range fields {
		f := &fields[i]
		name := xxh3.HashString(f.Name)
		one := hash(name).float(f.Number)
		if f.IsText || f.Text != "" {
			one = one.flag(f.IsText).text(f.Text)
		}
		values, names = values+uint64(one.word(uint64(one>>32))), names+name
	}
	return values, names
}
