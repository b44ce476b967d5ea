package netcode

import (
	"errors"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/state"
	"github.com/retick/retick/sim/wire"
)

// client predicts its own pawn and keeps a proxy of each other one.
type client[W, S any] struct {
	*engine[W, S]
	clientState[S]

	inbox   [][]byte
	part    snapshotPart
	scratch wire.Writer
	outbox  []move
}

type clientState[S any] struct {
	Own pawn[S]
	// Elapsed is the client's own clock: the sum of its frames.
	Elapsed time.Duration
	Clock   matchClock
	// Waiting is the input of frames that made no move, so that their presses still count.
	Waiting packedInput
	// Saved are the moves not yet acknowledged; the last is number Moves.
	Saved          []savedMove
	Moves, Dropped int64
	// NextSend is the first slot in which moves may be sent.
	NextSend int64

	// Applied is the number of the latest correction taken.
	Applied        int64
	Assembly       assembly
	Acks, Snapshot newest
	// Proxies are in order of name.
	Proxies []*proxy
	// Exits are the triggers that its own pawn has left, in moves that a correction may yet replay.
	Exits []exit
}

// newest is the highest counter that packets of one kind have carried.
type newest struct {
	Counter uint32
	Any     bool
}

// admit reports whether a packet is from the newest tick yet seen. A tick can send several.
func (n *newest) admit(counter uint32) bool {
	if n.Any && wire.Newer(n.Counter, counter) {
		return false
	}
	*n = newest{counter, true}
	return true
}

func newClient[W, S any](e *engine[W, S]) *client[W, S] {
	c := &client[W, S]{engine: e}
	c.Own.Input = c.Own.Input.released(e.mover.Inputs)
	if e.hasWorld {
		e.spawn(&c.Own, e.playerNamed(e.Name))
	}
	return c
}

// Apply implements [sim.Node].
func (c *client[W, S]) Apply(sim.Event) error {
	return errors.New("events happen on the server, not on a client")
}

// Receive implements [sim.Node].
func (c *client[W, S]) Receive(p sim.Packet) {
	if p.Peer == sim.ServerName {
		c.inbox = append(c.inbox, p.Data)
	}
}

// Tick implements [sim.Node].
func (c *client[W, S]) Tick(frame sim.Frame) error {
	c.Own.begin()
	for _, packet := range c.inbox {
		c.consume(packet, frame)
	}
	c.inbox = c.inbox[:0]
	// The match's clock is followed by the frames' true length, whatever dt the client claims.
	span := min(frame.End-frame.Start, maxDt)
	c.Clock.advance(span.Microseconds())
	now := (frame.Start + span).Microseconds() + c.Clock.Offset
	if c.trace != nil {
		c.traceFor(c.Name, 0, false)
		c.trace.Note(stepMatchClock, "reckoned the server's time", seconds("time", microseconds(now)), seconds("aim", microseconds(c.Clock.Aim)))
	}
	c.predict(frame, now)
	c.send(frame)
	if c.hasWorld {
		row := c.pawnRow(&c.Own, sim.Autonomous)
		row.Move, row.Dropped = c.Moves, c.Dropped
		c.stepProxies(frame, span, microseconds(now))
	}
	return c.failure()
}

func (c *client[W, S]) consume(packet []byte, frame sim.Frame) {
	switch r := wire.Open(packet); r.Bits(8) {
	case kindAck:
		if a := readAck(&r); r.OK() && c.Acks.admit(a.counter) {
			c.acknowledge(&a)
		}
	case kindSnapshot:
		if c.part.read(&r, c.boxesMove); r.OK() && c.hasWorld && c.Snapshot.admit(c.part.counter) {
			c.updateProxies(frame)
		}
	}
}

// AppendRows implements [sim.Node].
func (c *client[W, S]) AppendRows(rows []sim.Row) []sim.Row {
	if !c.hasWorld {
		return rows
	}
	rows = append(rows, c.Own.row)
	for _, p := range c.Proxies {
		rows = append(rows, p.row)
	}
	return rows
}

// Save implements [sim.Node].
func (c *client[W, S]) Save() (_ []byte, err error) {
	if c.hasWorld {
		if c.Own.State, err = c.encode(&c.Own.state); err != nil {
			return nil, err
		}
	}
	return state.Marshal(&c.clientState)
}

// Restore implements [sim.Node].
func (c *client[W, S]) Restore(saved []byte) error {
	var restored clientState[S]
	// States in older recordings have no exits.
	if err := state.Unmarshal(saved, &restored); err != nil && !lacksOnly(err, "Exits") {
		return err
	}
	if slices.Contains(restored.Proxies, nil) {
		return errors.New("the saved state has an empty proxy")
	}
	for _, p := range restored.Proxies {
		p.player = c.playerNamed(p.Name)
	}
	if c.hasWorld {
		if err := c.restorePawn(&restored.Own, c.playerNamed(c.Name)); err != nil {
			return err
		}
		if restored.Elapsed == 0 {
			restored.Own.place(restored.Own.Pose) // its first row is still to come
		}
	}
	c.clientState = restored
	return c.failure()
}

// Adopt implements [sim.Adopter].
func (c *client[W, S]) Adopt(rows []sim.Row) error {
	for i := range rows {
		row := &rows[i]
		if at, known := c.findProxy(row.Entity); known {
			c.Proxies[at].adopt(row)
		} else if row.Entity == c.Name && c.hasWorld {
			if err := c.adopt(&c.Own, row); err != nil {
				return err
			}
		}
	}
	return nil
}
