package body

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body/internal/physics"
	"github.com/retick/retick/sim/state"
)

// node runs the game's own node and then the bodies.
type node struct {
	inner sim.Node
	match *match
	side  side
	trace *sim.Trace
	// rows are those of the latest tick, the inner node's first.
	rows []sim.Row
}

// side is the bodies' part of the server, or of a client.
type side interface {
	// apply sees every event, and reports whether it was for a body.
	apply(sim.Event) (bool, error)
	// tick takes the packets that came for it and the inner node's rows, and appends its own.
	tick(frame sim.Frame, rows []sim.Row, trace *sim.Trace) ([]sim.Row, error)
	receive(sim.Packet)
	bodies() []physics.Body
	save() ([]byte, error)
	restore([]byte) error
}

// Apply implements [sim.Node].
func (n *node) Apply(event sim.Event) error {
	if taken, err := n.side.apply(event); taken || err != nil {
		if n.trace != nil && err == nil {
			traceAbout(n.trace, event.Entity)
			traceState(n.trace, stepEvent, string(event.Kind), State(n.side.bodies()[n.match.indexOf(event.Entity)].Motion))
		}
		return err
	}
	return n.inner.Apply(event)
}

// Receive implements [sim.Node].
func (n *node) Receive(p sim.Packet) {
	if len(p.Data) > 0 && kindUpdate <= p.Data[0] && p.Data[0] <= kindEcho {
		n.side.receive(p)
	} else {
		n.inner.Receive(p)
	}
}

// Tick implements [sim.Node].
func (n *node) Tick(frame sim.Frame) (err error) {
	if frame.End <= frame.Start {
		return fmt.Errorf("tick %d has no length: bodies need a frame's Start and End", frame.Tick)
	}
	if err := n.inner.Tick(frame); err != nil {
		return err
	}
	n.rows, err = n.side.tick(frame, n.inner.AppendRows(n.rows[:0]), n.trace)
	return err
}

// AppendRows implements [sim.Node].
func (n *node) AppendRows(rows []sim.Row) []sim.Row { return append(rows, n.rows...) }

// saved holds the inner node's state as it is if that is JSON, so that its fields keep their names, and else as bytes.
type saved struct {
	Game, Bodies json.RawMessage
	GameBytes    []byte
}

// Save implements [sim.Node].
func (n *node) Save() ([]byte, error) {
	game, err := n.inner.Save()
	if err != nil {
		return nil, err
	}
	s := saved{Game: game}
	if len(game) == 0 || game[0] != '{' || game[len(game)-1] != '}' || !json.Valid(game) {
		s = saved{Game: json.RawMessage("false"), GameBytes: game}
	}
	if s.Bodies, err = n.side.save(); err != nil {
		return nil, err
	}
	return state.Marshal(&s)
}

// Restore implements [sim.Node].
func (n *node) Restore(data []byte) error {
	var s saved
	if err := state.Unmarshal(data, &s); err != nil {
		return err
	}
	if string(s.Game) != "false" {
		s.GameBytes = s.Game
	}
	return errors.Join(n.inner.Restore(s.GameBytes), n.side.restore(s.Bodies))
}

// SetTrace implements [sim.Tracer].
func (n *node) SetTrace(trace *sim.Trace) {
	n.trace = trace
	if tracer, ok := n.inner.(sim.Tracer); ok {
		tracer.SetTrace(trace)
	}
}

// Adopt implements [sim.Adopter].
func (n *node) Adopt(rows []sim.Row) error {
	adopter, ok := n.inner.(sim.Adopter)
	if !ok {
		return fmt.Errorf("taking a state from rows: %w", errors.ErrUnsupported)
	}
	for i := range rows {
		if row, j := &rows[i], n.match.indexOf(rows[i].Entity); j >= 0 {
			n.side.bodies()[j].Motion = physics.Motion{
				Pos: row.Pos, Rot: row.Rot, Vel: row.Vel, Spin: row.Spin, Asleep: row.Mode == sim.Asleep,
			}
		}
	}
	return adopter.Adopt(slices.DeleteFunc(slices.Clone(rows), func(r sim.Row) bool { return n.match.indexOf(r.Entity) >= 0 }))
}

// Close implements [io.Closer].
func (n *node) Close() error {
	if closer, ok := n.inner.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
