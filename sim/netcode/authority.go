package netcode

import (
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/wire"
)

// A move may claim a match time this far ahead of the server's clock, and this far behind. An honest client stays
// within both; past them it would meet moving boxes where nobody else sees them.
const (
	maxLead = 500 * time.Millisecond
	maxLag  = 2 * time.Second
)

// serve runs the moves that came from one player or, if they are overdue, steps the pawn without them.
func (s *server[W, S]) serve(seat *seat[S], frame sim.Frame) {
	if !seat.Started {
		seat.Started = true
		seat.Guard = guard{Budget: allowance, Now: frame.Start, Heard: frame.Start, Spent: s.counter(0)}
	}
	seat.Guard.advance(frame.Start)
	seat.begin()
	for _, packet := range seat.inbox {
		r := wire.Open(packet)
		if r.Bits(8) != kindMoves {
			continue
		}
		if s.batch.read(&r, s.mover.Inputs); r.OK() {
			s.runBatch(seat, frame)
		}
	}
	seat.inbox = seat.inbox[:0]
	if seat.Guard.overdue() {
		s.idle(seat, frame)
	}
}

func (s *server[W, S]) runBatch(seat *seat[S], frame sim.Frame) {
	b := &s.batch
	seat.owed = true
	seat.Echo = max(seat.Echo, min(b.Echo, seat.Corrections))
	first := s.count(b.First, seat.Moves)
	if gap := first - seat.Moves - 1; gap > 0 {
		if !b.Oldest {
			return // the moves between are still to come
		}
		seat.Moves += gap
		seat.Dropped += gap
		s.traceFor(seat.Name, seat.Moves, false)
		s.trace.Note(stepMoves, "gave up on moves that will never come", sim.Number("count", float64(gap)))
	}
	known := seat.Moves + 1 - first
	if known >= int64(len(b.Moves)) {
		return
	}
	for i := range b.Moves[known:] {
		s.run(seat, &b.Moves[known+int64(i)], frame)
	}
	seat.reply.timed = true
	seat.reply.lateness = (frame.Start + min(frame.Dt, maxDt)).Microseconds() - b.Moves[len(b.Moves)-1].Time
	// Moves made before the client knew of the latest correction are run, but not judged.
	if b.Claimed && b.Echo == seat.Corrections {
		s.judge(seat, b.Claim)
	}
}

func (s *server[W, S]) run(seat *seat[S], m *move, frame sim.Frame) {
	seat.Moves++
	s.traceFor(seat.Name, seat.Moves, false)
	s.noteMove(stepMoves, "received", m)
	dt := s.dtOf(m)
	if refusal := seat.Guard.admit(m.Stamp, dt); refusal != "" {
		seat.Dropped++
		s.trace.Note(stepGuard, refusal, sim.Number("dropped", float64(seat.Dropped)))
		return
	}
	claimed := microseconds(m.Time)
	seat.Time = max(min(claimed, frame.End+maxLead), frame.Start-maxLag, seat.Time)
	if seat.Time != claimed && s.boxesMove {
		seat.notice(sim.Notice{Kind: sim.ClockHeld})
	}
	if s.trace != nil {
		s.trace.Note(stepGuard, "granted", seconds("budget", seat.Guard.Budget))
	}
	s.stepSeat(seat, m.Input, dt)
	seat.tick.ran++
}

func (e *engine[W, S]) dtOf(m *move) time.Duration {
	if e.fixedDt > 0 {
		return e.fixedDt
	}
	return microseconds(min(m.Dt, maxDt.Microseconds()))
}

func (s *server[W, S]) idle(seat *seat[S], frame sim.Frame) {
	s.traceFor(seat.Name, 0, false)
	steps, dt := s.stepsIn(frame.Start, frame.Start+frame.Dt)
	for range steps {
		s.trace.Note(stepGuard, "no move came in time: stepped with no input")
		seat.Guard.idle(dt)
		seat.Time = max(seat.Time+dt, frame.Start-maxLag).Truncate(time.Microsecond)
		s.stepSeat(seat, seat.Input.released(s.mover.Inputs), dt)
		seat.notice(sim.Notice{Kind: sim.Idle})
	}
}

// stepsIn returns how many steps, and of what length, cover the time between two readings of a clock.
func (e *engine[W, S]) stepsIn(from, to time.Duration) (int64, time.Duration) {
	if e.fixedDt > 0 {
		most := int64((maxDt + e.fixedDt - 1) / e.fixedDt)
		return min(slot(to, e.traits.TickHz)-slot(from, e.traits.TickHz), most), e.fixedDt
	}
	dt := min(microseconds(to.Microseconds()-from.Microseconds()), maxDt)
	if dt <= 0 {
		return 0, 0
	}
	return 1, dt
}

func (s *server[W, S]) judge(seat *seat[S], claimed claim) {
	// Both sides are rounded alike, so that equal states are no distance apart.
	miss := onWire(seat.Pose.Pos).Sub(claimed.Pos)
	if miss.Len() <= s.traits.CorrectionDistance && modeOnWire(seat.Pose.Mode) == claimed.Mode {
		s.trace.Note(stepJudge, "the claim is near enough: acknowledged")
		return
	}
	if s.trace != nil {
		s.trace.Note(stepJudge, "the claim is off: correction issued", sim.Number("distance", miss.Len()),
			sim.Text("mode", string(seat.Pose.Mode)), sim.Text("claimed_mode", string(claimed.Mode)))
	}
	s.correct(seat, miss)
}

// correct issues a correction; all that come in one tick are one.
func (s *server[W, S]) correct(seat *seat[S], miss geom.Vec3) {
	if seat.tick.correction == nil && !s.traits.AuthorityOnly {
		seat.Corrections++
		seat.tick.correction = &sim.Correction{Number: seat.Corrections, Move: seat.Moves, Error: miss}
	}
}

// answer acknowledges this tick's moves. A correction goes with every answer, with the newest state, until it is echoed.
func (s *server[W, S]) answer(seat *seat[S]) {
	a, owed := seat.reply, seat.owed
	seat.reply, seat.owed = ack{}, false
	a.counter, a.moves = s.counter(s.Ticks), s.counter(seat.Moves)
	parts := [][]byte{nil}
	if seat.Echo < seat.Corrections {
		encoded, err := s.encode(&seat.state)
		if err == nil {
			parts, err = splitState(encoded)
		}
		s.fail(err)
		a.correction, a.parts = seat.Corrections, len(parts)
	} else if !owed {
		return
	}
	for a.part, a.state = range parts {
		a.write(s.startPacket(kindAck))
		s.sendPacket(seat.Name)
	}
}

// stepSeat runs a move that ends at the seat's time. A teleport is counted, so that proxies don't smooth it.
func (s *server[W, S]) stepSeat(seat *seat[S], input packedInput, dt time.Duration) {
	s.noteInput(stepGuard, "runs", input, dt, seat.Time)
	if s.step(&seat.pawn, input, dt, seat.Time, false) {
		seat.Cuts++
	}
}
