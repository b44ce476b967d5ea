package props

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// queue is a slice that is taken from at its front without growing for ever.
type queue[T any] struct {
	items []T
	head  int
}

func (q *queue[T]) all() []T { return q.items[q.head:] }

func (q *queue[T]) drop(n int) { q.head += n }

// push appends an item, and drops the oldest if there would be more than limit.
func (q *queue[T]) push(item T, limit int) {
	if q.head = max(q.head, len(q.items)+1-limit); q.head > len(q.items)/2 {
		q.items, q.head = q.items[:copy(q.items, q.items[q.head:])], 0
	}
	q.items = append(q.items, item)
}

// ledger follows one player's moves from its client to the server.
type ledger struct {
	// entries are the moves that the client has made and the server has not yet run.
	entries queue[ledgerEntry]
	total   ledgerEntry

	// client and server are each side's latest state. made and run wait for the other side's row of the same move, which
	// may come first: a long frame's row comes when the frame ends.
	client, server moveState
	made, run      queue[moveState]
}

// ledgerEntry is a client's totals after one of its ticks.
type ledgerEntry struct {
	move int64
	// stretch tells apart the unbroken parts of the client's log. It is zero in no entry.
	stretch int
	// changes counts the ticks with a new input, and jumps those that may have begun a jump.
	changes, jumps int64
	input          sim.Input
}

// maxLedger is several seconds of the fastest client. Older moves go unchecked.
const maxLedger = 4096

func (l *ledger) add(t *track) {
	total, row := &l.total, t.row
	if t.before == nil {
		total.stretch++
	} else if row.Move == total.move {
		return
	}
	if !row.Input.Equal(total.input) {
		total.changes++
	}
	if t.asksJump(&row.Input) {
		total.jumps++
	}
	total.move, total.input = row.Move, row.Input
	l.entries.push(*total, maxLedger)
}

// reach forgets the moves before one, and returns that one's entry, or a zero one.
func (l *ledger) reach(move int64) ledgerEntry {
	for len(l.entries.all()) > 0 && l.entries.all()[0].move < move {
		l.entries.drop(1)
	}
	if waiting := l.entries.all(); len(waiting) > 0 && waiting[0].move == move {
		return waiting[0]
	}
	return ledgerEntry{}
}

// moveState is one side's pawn after a tick in which it made or ran moves. The counts are totals so far.
type moveState struct {
	move, tick int64
	// start and time bound the tick.
	start, time time.Duration
	has         sim.RowFields
	pos, vel    geom.Vec3
	mode        sim.Mode
	height, cap float64
	extra       sim.Fields
	input       sim.Input

	stretch        int
	dt             time.Duration
	dropped, idles int64
	shots          int64
	// idle says that the server stepped the pawn in this tick without a move, and event that something happened to it.
	idle, event bool
	// corrections is the number of the latest that the client had applied, or that the server had issued before this tick.
	corrections int64
	// corrected is the number of one that the server issued after this very move.
	corrected int64
	// disturbed is the end of the latest tick with a cause for the two sides to differ, or zero.
	disturbed time.Duration
}

// movePair is the state after one move, on both sides.
type movePair struct{ client, server moveState }

// serverRow returns enough of the server's row to place a finding.
func (p *movePair) serverRow(entity string) *sim.Row {
	s := &p.server
	return &sim.Row{Node: sim.ServerName, Tick: s.tick, Time: s.time, Entity: entity, Role: sim.Authority, Pos: s.pos}
}

// clientRow is the same for the client's.
func (p *movePair) clientRow(entity string) *sim.Row {
	c := &p.client
	return &sim.Row{Node: entity, Tick: c.tick, Time: c.time, Entity: entity, Role: sim.Autonomous, Pos: c.pos}
}

// note takes a track's newest row, and gives the track the pairs that it completes.
func (l *ledger) note(t *track) {
	if t.pairs = t.pairs[:0]; t.role == sim.Simulated || !t.row.Has.All(sim.HasMove) || t.diverged {
		return
	}
	state, waiting := &l.server, &l.run
	if t.role == sim.Autonomous {
		state, waiting = &l.client, &l.made
	}
	if moved := state.move != t.row.Move; state.take(t) && moved {
		waiting.push(*state, maxLedger)
	}
	for len(l.made.all()) > 0 && len(l.run.all()) > 0 {
		made, run := &l.made.all()[0], &l.run.all()[0]
		if made.move == run.move {
			t.pairs = append(t.pairs, movePair{*made, *run})
		}
		if made.move <= run.move {
			l.made.drop(1)
		}
		if run.move <= made.move {
			l.run.drop(1)
		}
	}
}

// take brings the state up to a row, and reports whether the other side has rows to pair it with, or may have.
func (s *moveState) take(t *track) bool {
	row := t.row
	s.idle, s.event = noticed(row, sim.Idle), t.role == sim.Authority && t.any
	lostTrack := t.before == nil && (!t.first || row.Move > max(row.Ran, 1) || row.Tick > 0 && t.role == sim.Authority && !noticed(row, sim.Join))
	if lostTrack || s.idle || s.event || row.Dropped != s.dropped || noticed(row, sim.ClockHeld) || t.mayMeetPawn() {
		s.disturbed = max(row.Time, 1)
	}
	if t.before == nil {
		s.stretch++
	}
	if s.idle {
		s.idles++
	}
	s.noteCorrection(t)
	s.move, s.tick, s.start, s.time, s.has = row.Move, row.Tick, t.node.start, row.Time, row.Has
	s.pos, s.vel, s.mode, s.height, s.cap, s.input = row.Pos, row.Vel, row.Mode, row.Height, row.Cap, row.Input
	s.dt, s.dropped, s.extra = s.dt+row.Dt, row.Dropped, row.Extra
	for _, n := range row.Events {
		if n.Kind == sim.Shot && !n.Repeat {
			s.shots++
		}
	}
	return !t.traits.AuthorityOnly && (t.entity.own != nil || row.Time-t.entity.player.Join < pathMemory)
}

func (s *moveState) noteCorrection(t *track) {
	s.corrected = 0
	switch c := t.row.Correction; {
	case t.role == sim.Autonomous && c != nil:
		s.corrections = c.Number
	case t.role == sim.Authority:
		if t.before != nil && t.before.Correction != nil {
			s.corrections = t.before.Correction.Number
		}
		if c != nil && c.Move == t.row.Move {
			s.corrected = c.Number
		}
	}
}

// mayMeetPawn reports whether another pawn may have been in the way of this tick's moves, replayed ones included.
func (t *track) mayMeetPawn() bool {
	if len(t.node.tracks) == 1 || !t.blocks() {
		return false
	}
	if c := t.row.Correction; c != nil && t.role == sim.Autonomous {
		return t.crowded(t.replayReach(c, time.Second))
	}
	return len(t.neighbours()) > 0 || slices.ContainsFunc(t.row.Events, func(n sim.Notice) bool { return n.Kind == sim.Bump })
}

// replayReach bounds how far from the pawn the moves went that it replayed after a correction. Each may have been a
// long one, and all together are taken to be no longer than twice the lag.
func (t *track) replayReach(c *sim.Correction, lag time.Duration) float64 {
	replayed := min(time.Duration(t.row.Move-c.Move)*max(t.dt, longSilence/2), 2*lag)
	return c.Error.Len() + replayed.Seconds()*max(t.row.Vel.Len(), t.traits.MaxSpeed*t.boost)
}
