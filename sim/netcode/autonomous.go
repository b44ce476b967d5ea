package netcode

import (
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

const (
	// keptMoves is how much of its past a client holds for the server to acknowledge.
	keptMoves = 2 * time.Second
	sendHz    = 60
)

// savedMove is a move, and the offset that went into its match time.
type savedMove struct {
	Move   move
	Offset int64
}

// predict makes this frame's moves, the last of which ends at the match time now, and runs them at once.
func (c *client[W, S]) predict(frame sim.Frame, now int64) {
	input := packInput(frame.Input, c.mover.Inputs).withPresses(c.Waiting, c.mover.Inputs)
	start := c.Elapsed
	c.Elapsed += frame.Dt
	steps, dt := c.stepsIn(start, c.Elapsed)
	if steps <= 0 {
		c.Waiting = input
		return
	}
	c.Waiting = packedInput{}
	c.collectOthers()
	end := min(c.Elapsed.Microseconds(), start.Microseconds()+steps*dt.Microseconds())
	for left := steps - 1; left >= 0; left-- {
		early := left * dt.Microseconds()
		m := move{Stamp: c.counter(end - early), Dt: dt.Microseconds(), Time: now - early, Input: input}
		c.Moves++
		c.Saved = append(c.Saved, savedMove{m, c.Clock.Offset})
		raised := len(c.Own.tick.notices)
		c.run(&m, c.Moves, false)
		c.noteExits(c.Own.tick.notices[raised:])
		c.Own.tick.ran++
	}
	c.dropOldest()
}

func (c *client[W, S]) run(m *move, number int64, repeat bool) {
	if c.hasWorld {
		if c.traceFor(c.Name, number, repeat); repeat {
			c.noteMove(stepCorrection, "replays", m)
		} else {
			c.noteMove(stepMoves, "made", m)
		}
		c.step(&c.Own, m.Input, c.dtOf(m), microseconds(m.Time), repeat)
	}
}

// collectOthers makes the proxies obstacles for the client's own pawn.
func (c *client[W, S]) collectOthers() {
	c.others = c.others[:0]
	if c.hasWorld && c.blocks(c.Own.player) {
		for _, p := range c.Proxies {
			c.others = c.appendSolid(c.others, &p.actor)
		}
	}
}

func (c *client[W, S]) dropOldest() {
	keep, room := len(c.Saved), keptMoves.Microseconds()
	for keep > 0 && c.Saved[keep-1].Move.Dt <= room {
		keep--
		room -= c.Saved[keep].Move.Dt
	}
	c.Saved = slices.Delete(c.Saved, 0, keep)
	c.Dropped += int64(keep)
}

// firstSaved returns the number of the oldest move held.
func (c *client[W, S]) firstSaved() int64 { return c.Moves - int64(len(c.Saved)) + 1 }

// send repeats every move not yet acknowledged, in as many packets as that takes.
func (c *client[W, S]) send(frame sim.Frame) {
	now := slot(frame.Start, sendHz)
	if now < c.NextSend || len(c.Saved) == 0 {
		return
	}
	c.NextSend = now + 1
	c.outbox = c.outbox[:0]
	for i := range c.Saved {
		c.outbox = append(c.outbox, c.Saved[i].Move)
	}
	b := batch{
		First: c.counter(c.firstSaved()), Oldest: true, Echo: c.Applied, Moves: c.outbox,
		Claimed: c.hasWorld && c.Own.Pose.Pos.IsFinite(), Claim: claim{c.Own.Pose.Pos, c.Own.Pose.Mode},
	}
	for len(b.Moves) > 0 {
		sent := b.write(c.startPacket(kindMoves), &c.scratch)
		c.sendPacket(sim.ServerName)
		b.First, b.Oldest, b.Moves = b.First+uint32(sent), false, b.Moves[sent:]
	}
}

func (c *client[W, S]) acknowledge(a *ack) {
	acknowledged := c.count(a.moves, c.Moves)
	if done := acknowledged - c.firstSaved() + 1; done > 0 && acknowledged <= c.Moves {
		if a.timed {
			c.Clock.sample(c.Saved[done-1].Offset + a.lateness)
		}
		c.Saved = slices.Delete(c.Saved, 0, int(done))
	}
	if c.trace != nil {
		c.traceFor(c.Name, 0, false)
		c.trace.Note(stepAck, "received", sim.Number("move", float64(acknowledged)), sim.Number("unacknowledged", float64(len(c.Saved))))
	}
	if a.correction > c.Applied && c.hasWorld {
		if encoded, whole := c.Assembly.add(a); whole {
			c.correct(encoded, a.correction, acknowledged)
		}
	} else if a.correction == 0 {
		c.forgetExits(acknowledged)
	}
}

// correct takes the server's state from after a move, and replays the moves since.
func (c *client[W, S]) correct(encoded []byte, number, afterMove int64) {
	predicted, touched, raised := c.Own.Pose.Pos, c.touching(), len(c.Own.tick.notices)
	if earlier := c.Own.tick.correction; earlier != nil {
		predicted = predicted.Sub(earlier.Error)
	}
	// A field that an old recording's server never had keeps its predicted value.
	if err := c.decode(&c.Own, encoded); err != nil && !isMissing(err) {
		c.fail(fmt.Errorf("correction %d: %w", number, err))
		return
	}
	c.Applied = number
	c.traceFor(c.Name, afterMove, true)
	c.notePose(stepCorrection, "took the server's state", &c.Own.Pose, sim.Number("moves_to_replay", float64(len(c.Saved))))
	c.collectOthers()
	c.announceMoves(c.replaySaved)
	c.replaySaved()
	if notices := c.Own.tick.notices; c.mover.Touching != nil {
		c.Own.tick.notices = slices.Concat(notices[:raised], reconcileTouches(notices[raised:], c.Exits, touched, c.touching()))
		c.forgetExits(afterMove)
		c.noteExits(c.Own.tick.notices[raised:])
		c.noteTouches(c.Own.tick.notices[raised:])
	}
	c.Own.place(c.Own.Pose)
	c.Own.tick.correction = &sim.Correction{Number: number, Move: afterMove, Error: c.Own.Pose.Pos.Sub(predicted)}
	c.trace.NoteVec(stepCorrection, "replayed", "error", c.Own.tick.correction.Error)
}

func (c *client[W, S]) replaySaved() {
	for i := range c.Saved {
		c.run(&c.Saved[i].Move, c.firstSaved()+int64(i), true)
	}
}
