package netcode

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/wire"
)

// engine is the part that server and client share: the mover, its world, and the sending of packets.
type engine[W, S any] struct {
	sim.NodeConfig
	mover  *sim.Mover[W, S]
	world  W
	traits sim.Traits
	// fixedDt is the length of every move, in a game with a fixed tick.
	fixedDt     time.Duration
	boxesMove   bool
	opaqueState bool
	// hasWorld is false on a client that only sends input.
	hasWorld bool
	// announcing makes steps announce their moves, and run none.
	announcing bool

	trace *sim.Trace
	// err is the first failure, which ends the match.
	err error

	move      sim.Move
	obstacles obstacles
	others    []sim.Neighbour
	fields    sim.Fields
	packet    wire.Writer
}

func newEngine[W, S any](mover *sim.Mover[W, S], config sim.NodeConfig) (*engine[W, S], error) {
	e := &engine[W, S]{NodeConfig: config, mover: mover, traits: traitsOf(mover, config.Settings)}
	if err := cmp.Or(e.checkMover(), e.checkState()); err != nil {
		return nil, err
	}
	if config.Name != sim.ServerName && config.Scenario.Player(config.Name) == nil {
		return nil, fmt.Errorf("the scenario has no player %q", config.Name)
	}
	if e.traits.TickHz > 0 {
		e.fixedDt = time.Duration(math.Round(1e9 / e.traits.TickHz))
	}
	level := cmp.Or(config.Scenario.Level, &sim.Level{})
	e.boxesMove = slices.ContainsFunc(level.Boxes, func(b sim.Box) bool { return b.Moves() })
	if e.hasWorld = config.Name == sim.ServerName || !e.traits.AuthorityOnly; !e.hasWorld {
		return e, nil
	}
	var err error
	e.world, err = mover.NewWorld(level, config.Settings)
	return e, err
}

func (e *engine[W, S]) checkMover() error {
	m, shape := e.mover, e.traits.Shape
	switch {
	case m.Name == "" || m.Traits == nil || m.NewWorld == nil || m.Spawn == nil || m.Step == nil || m.Pose == nil:
		return errors.New("each of Name, Traits, NewWorld, Spawn, Step and Pose must be set")
	case (m.Encode == nil) != (m.Decode == nil):
		return errors.New("set both Encode and Decode, or neither")
	case !(shape.Radius > 0 && shape.Height > 0):
		return errors.New("its Traits must give the Shape a Radius and a Height, in centimetres")
	case e.traits.TickHz != 0 && !(e.traits.TickHz >= 5 && e.traits.TickHz <= 1000):
		return fmt.Errorf("its TickHz must be from 5 to 1000, or zero, not %v", e.traits.TickHz)
	}
	return nil
}

// SetTrace implements [sim.Tracer].
func (e *engine[W, S]) SetTrace(trace *sim.Trace) { e.trace = trace }

// Close closes the world, if it needs that.
func (e *engine[W, S]) Close() error {
	if closer, ok := any(e.world).(io.Closer); ok && e.hasWorld {
		return closer.Close()
	}
	return nil
}

func (e *engine[W, S]) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// failure returns the world's error, which is the likelier cause, or else the node's.
func (e *engine[W, S]) failure() error {
	if world, ok := any(e.world).(interface{ Err() error }); ok && e.hasWorld {
		return cmp.Or(world.Err(), e.err)
	}
	return e.err
}

// startPacket empties the packet and writes its kind.
func (e *engine[W, S]) startPacket(kind uint64) *wire.Writer {
	e.packet.Reset()
	e.packet.Bits(kind, 8)
	return &e.packet
}

// sendPacket seals the packet and sends it to each peer.
func (e *engine[W, S]) sendPacket(peers ...string) {
	data, err := e.packet.Seal()
	if err != nil {
		e.fail(err)
		return
	}
	for _, peer := range peers {
		e.Host.Send(sim.Packet{Peer: peer, Data: data})
	}
}

// counter returns a count as the wire carries it.
func (e *engine[W, S]) counter(count int64) uint32 { return e.Scenario.CounterStart + uint32(count) }

// count undoes counter, giving the count nearest to a known one.
func (e *engine[W, S]) count(counter uint32, near int64) int64 {
	return near + int64(int32(counter-e.counter(near)))
}

// traceFor says which entity and move the next trace lines belong to.
func (e *engine[W, S]) traceFor(entity string, move int64, repeat bool) {
	if e.trace != nil {
		e.trace.Entity, e.trace.Move, e.trace.Repeat = entity, move, repeat
	}
}

// newMove readies the one move that is reused for every step.
func (e *engine[W, S]) newMove(player *sim.Player, input sim.Input, dt, end time.Duration) *sim.Move {
	e.move = sim.Move{
		Player: player, Input: input, Dt: dt, Time: end, Others: e.others, Trace: e.trace,
		Via: e.move.Via[:0], Notices: e.move.Notices[:0],
	}
	return &e.move
}

// playerNamed returns a copy of the scenario's player, or a plain one: a live match can't list its players ahead.
func (e *engine[W, S]) playerNamed(name string) *sim.Player {
	player := sim.Player{Name: name}
	if listed := e.Scenario.Player(name); listed != nil {
		player = *listed
	}
	return &player
}
