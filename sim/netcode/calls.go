package netcode

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/retick/retick/internal/movercall"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/state"
)

// callServer stands in for a server that had netcode of its own. Its packets are the calls that were made on the mover,
// and it makes each again as it comes. It has no clock guard, and sends nothing.
type callServer[W, S any] struct {
	*server[W, S]
	// inputs has each player's latest, which no wire has rounded.
	inputs map[string]sim.Input
	call   movercall.Call
}

type savedCalls struct {
	Server json.RawMessage
	Inputs map[string]sim.Input
}

func newCallServer[W, S any](e *engine[W, S]) *callServer[W, S] {
	return &callServer[W, S]{server: newServer(e), inputs: map[string]sim.Input{}}
}

// Apply implements [sim.Node].
func (s *callServer[W, S]) Apply(event sim.Event) error {
	if event.Kind == sim.Leave {
		delete(s.inputs, event.Entity)
	}
	return s.server.Apply(event)
}

// Receive implements [sim.Node].
func (s *callServer[W, S]) Receive(p sim.Packet) {
	i, seated := s.find(p.Peer)
	if !seated || !s.call.Read(p.Data) {
		s.fail(fmt.Errorf("a recorded call for %q is malformed", p.Peer))
		return
	}
	switch seat := s.Seats[i]; s.call.Kind {
	case movercall.Step:
		s.repeatStep(seat)
	case movercall.Set:
		before := seat.Pose.Pos
		s.fail(s.decode(&seat.pawn, s.call.State))
		s.wasSet(seat, before)
	case movercall.Claim:
		s.judgeClaim(seat)
	case movercall.Exact:
		if world, ok := any(s.world).(interface{ NextMove(exact []byte) error }); ok {
			s.fail(world.NextMove(s.call.State))
		}
	}
}

func (s *callServer[W, S]) repeatStep(seat *seat[S]) {
	s.others = s.others[:0]
	for _, other := range s.call.Others {
		if other.Seat < 0 || other.Seat > len(s.Seats) {
			s.fail(errors.New("a recorded step meets a pawn that is not there"))
			return
		}
		if other.Seat > 0 {
			other.Neighbour = s.neighbour(&s.Seats[other.Seat-1].actor)
		}
		if !s.call.Velocities {
			other.Vel = geom.Vec3{}
		}
		s.others = append(s.others, other.Neighbour)
	}
	s.traceFor(seat.Name, seat.Moves+1, false)
	m := s.newMove(seat.player, s.call.Input, s.call.Dt, s.call.Time)
	s.mover.Step(s.world, &seat.state, m)
	s.wasStepped(seat, s.call.Input, m)
}

// wasStepped adds to a pawn's log the step that has just changed its state.
func (s *callServer[W, S]) wasStepped(seat *seat[S], input sim.Input, m *sim.Move) {
	seat.begin()
	seat.Pose = s.mover.Pose(s.world, &seat.state)
	seat.follow(m, false)
	seat.Moves++
	seat.tick.ran++
	s.inputs[seat.Name] = input
}

// wasSet reports a state that was set from outside the mover as a teleport or an impulse, so that no rule blames the
// mover for it.
func (s *callServer[W, S]) wasSet(seat *seat[S], before geom.Vec3) {
	if seat.Pose = s.mover.Pose(s.world, &seat.state); seat.Pose.Pos != before {
		seat.place(seat.Pose)
	}
	if s.call.Moved {
		seat.notice(sim.Notice{Kind: sim.Teleport})
	}
	if s.call.Kick != (geom.Vec3{}) {
		seat.notice(sim.Notice{Kind: sim.Impulse})
	}
}

func (s *callServer[W, S]) judgeClaim(seat *seat[S]) {
	if miss := seat.Pose.Pos.Sub(s.call.Pos); !(miss.Len() <= s.traits.CorrectionDistance) {
		s.trace.Note(stepJudge, "the claim is off", sim.Number("distance", miss.Len()))
		s.correct(seat, miss)
	}
}

// Tick implements [sim.Node].
func (s *callServer[W, S]) Tick(sim.Frame) error {
	for _, seat := range s.Seats {
		row := s.pawnRow(&seat.pawn, sim.Authority)
		row.Move, row.Input = seat.Moves, s.inputs[seat.Name]
		row.Has &^= sim.HasDropped // only the server's own netcode knew
	}
	return s.failure()
}

// Save implements [sim.Node].
func (s *callServer[W, S]) Save() ([]byte, error) {
	server, err := s.server.Save()
	if err != nil {
		return nil, err
	}
	return state.Marshal(&savedCalls{server, s.inputs})
}

// Restore implements [sim.Node].
func (s *callServer[W, S]) Restore(data []byte) error {
	var saved savedCalls
	if err := state.Unmarshal(data, &saved); err != nil {
		return err
	}
	if s.inputs = saved.Inputs; s.inputs == nil {
		s.inputs = map[string]sim.Input{}
	}
	return s.server.Restore(saved.Server)
}
