package netcode

import (
	"math"
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/wire"
)

// snapshotEntry is one pawn in a snapshot.
type snapshotEntry struct {
	name string
	// cuts counts teleports, and wraps.
	cuts  uint8
	moves int64
	pose  sim.Pose
}

// A snapshot holds every pawn in order of name, so the state of one at rest keeps coming. Each of its packets stands
// alone and says which names it covers, so that a client can tell who has left:
//
//	kind, counter, last (1 bit), the name before the first here, entries...
func (s *server[W, S]) sendSnapshot() {
	s.observers = s.observers[:0]
	for _, seat := range s.Seats {
		if !seat.player.Blind {
			s.observers = append(s.observers, seat.Name)
		}
	}
	if len(s.observers) == 0 {
		return
	}
	const headRoom = 16
	after, latest := "", ""
	s.body.Reset()
	for _, seat := range s.Seats {
		// A pose that isn't finite is left out, for the finite rule to report from the row.
		if pose := seat.Pose; len(s.Seats) > 1 && pose.Pos.IsFinite() && pose.Vel.IsFinite() && pose.Accel.IsFinite() {
			s.entry.Reset()
			snapshotEntry{seat.Name, seat.Cuts, seat.Moves, pose}.write(&s.entry, s.boxesMove)
			if s.body.Len()+s.entry.Len() > wire.MaxContent-headRoom-len(after) {
				s.sendSnapshotPart(after, false)
				after = latest
			}
			s.body.Append(&s.entry)
			latest = seat.Name
		}
	}
	s.sendSnapshotPart(after, true)
}

func (s *server[W, S]) sendSnapshotPart(after string, last bool) {
	w := s.startPacket(kindSnapshot)
	w.Bits(uint64(s.counter(s.Ticks)), 32)
	w.Bool(last)
	w.Text(after)
	w.Append(&s.body)
	s.sendPacket(s.observers...)
	s.body.Reset()
}

// snapshotPart is one packet of a snapshot.
type snapshotPart struct {
	counter uint32
	last    bool
	after   string
	entries []snapshotEntry
}

func (p *snapshotPart) read(r *wire.Reader, boxesMove bool) {
	p.counter, p.last, p.after = uint32(r.Bits(32)), r.Bool(), r.Text()
	p.entries = p.entries[:0]
	for r.More() {
		p.entries = append(p.entries, readSnapshotEntry(r, boxesMove))
	}
}

// lacks reports whether a name is in the part's range but not in the part, which means that the player has left.
func (p *snapshotPart) lacks(name string) bool {
	covered := name > p.after && (p.last || len(p.entries) > 0 && name < p.entries[len(p.entries)-1].name)
	return covered && !slices.ContainsFunc(p.entries, func(s snapshotEntry) bool { return s.name == name })
}

func (s snapshotEntry) write(w *wire.Writer, boxesMove bool) {
	w.Text(s.name)
	w.Bits(uint64(s.cuts), 8)
	w.Uint(uint64(s.moves))
	w.Uint(hundredths(s.pose.Height))
	w.Uint(hundredths(s.pose.Cap))
	w.Bits(wire.PackAngle(s.pose.Yaw, yawBits), yawBits)
	if boxesMove {
		w.Text(s.pose.Base)
		w.Int(s.pose.BaseTime.Microseconds())
	}
	writeMode(w, s.pose.Mode)
	w.Vec(s.pose.Pos, positionDecimals)
	w.Vec(s.pose.Vel, positionDecimals)
	w.Vec(s.pose.Accel.Limit(wire.Reach/2), 0)
}

func readSnapshotEntry(r *wire.Reader, boxesMove bool) snapshotEntry {
	s := snapshotEntry{name: r.Text(), cuts: uint8(r.Bits(8)), moves: int64(r.Uint())}
	s.pose.Height, s.pose.Cap = float64(r.Uint())/100, float64(r.Uint())/100
	s.pose.Yaw = wire.UnpackAngle(r.Bits(yawBits), yawBits)
	if boxesMove {
		s.pose.Base, s.pose.BaseTime = r.Text(), microseconds(r.Int())
	}
	s.pose.Mode = readMode(r)
	s.pose.Pos, s.pose.Vel, s.pose.Accel = r.Vec(positionDecimals), r.Vec(positionDecimals), r.Vec(0)
	r.Align()
	return s
}

func hundredths(x float64) uint64 {
	if !(x > 0) {
		return 0
	}
	return uint64(math.Round(min(x, wire.Reach) * 100))
}

func onWire(v geom.Vec3) geom.Vec3 { return wire.RoundVec(v, positionDecimals) }

// maxModeName is where the name of a game's own mode is cut.
const maxModeName = 32

var commonModes = [...]sim.Mode{"", sim.Walking, sim.Falling, sim.Flying, sim.Swimming}

func modeOnWire(mode sim.Mode) sim.Mode { return mode[:min(len(mode), maxModeName)] }

func writeMode(w *wire.Writer, mode sim.Mode) {
	if i := slices.Index(commonModes[:], mode); i >= 0 {
		w.Bits(uint64(i), 3)
		return
	}
	w.Bits(uint64(len(commonModes)), 3)
	w.Text(string(modeOnWire(mode)))
}

func readMode(r *wire.Reader) sim.Mode {
	if i := r.Bits(3); i < uint64(len(commonModes)) {
		return commonModes[i]
	}
	return sim.Mode(r.Text())
}
