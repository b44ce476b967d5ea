package netcode

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/retick/retick/internal/movercall"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Witness makes the calls on a mover for a server that has netcode of its own, and owns its world and its states. It
// tells each call to a log, in the form that the server of a [sim.Scenario.CallsOnly] replays. The live package's Calls
// is a witness with a recorder for its log, and is what a server should use.
type Witness[W, S any] struct {
	s      *callServer[W, S]
	log    Log
	packet []byte
}

// Log is told of each of a [Witness]'s calls before it is made.
type Log interface {
	Apply(sim.Event) error
	Receive(sim.Packet)
}

// NewWitness returns a witness whose calls go to the log that tap returns. Tap is given a node that has the witness's
// rows and saves its state, and that takes no notice of events and packets.
func NewWitness[W, S any](mover sim.Mover[W, S], world W, sc *sim.Scenario, tap func(sim.Node) (Log, error)) (*Witness[W, S], error) {
	settings, err := NewGame(mover).Resolve(sc.Tuning)
	if err != nil {
		return nil, err
	}
	if mover.NewWorld != nil {
		mover.NewWorld = func(*sim.Level, sim.Settings) (W, error) { return world, nil }
	}
	e, err := newEngine(&mover, sim.NodeConfig{Name: sim.ServerName, Scenario: sc, Settings: settings})
	if err != nil {
		return nil, fmt.Errorf("mover %q: %w", mover.Name, err)
	}
	w := &Witness[W, S]{s: newCallServer(e)}
	if w.log, err = tap(passiveNode{w.s}); err != nil {
		return nil, err
	}
	return w, nil
}

// passiveNode is a node that takes no notice of calls, because they are made on it some other way.
type passiveNode struct{ sim.Node }

func (passiveNode) Apply(sim.Event) error { return nil }
func (passiveNode) Receive(sim.Packet)    {}

func (w *Witness[W, S]) record(name string, call movercall.Call) {
	w.s.call = call
	w.packet = w.s.call.Append(w.packet[:0])
	w.log.Receive(sim.Packet{Peer: name, Data: w.packet})
}

// Step calls the mover's Step. It sets the move's Player, and empties its Via and Notices first.
func (w *Witness[W, S]) Step(name string, state *S, m *sim.Move) {
	seat := w.seatOf(name, state, m.Time-m.Dt)
	input := m.Input
	input.Extra = slices.Clone(input.Extra)
	velocities := slices.ContainsFunc(m.Others, func(n sim.Neighbour) bool { return n.Vel != geom.Vec3{} })
	w.record(name, movercall.Call{
		Kind: movercall.Step, Input: input, Dt: m.Dt, Time: m.Time, Others: w.othersOf(m, velocities), Velocities: velocities,
	})
	m.Player, m.Via, m.Notices = seat.player, m.Via[:0], m.Notices[:0]
	w.s.mover.Step(w.s.world, state, m)
	w.copy(seat, state)
	w.s.wasStepped(seat, input, m)
}

// othersOf gives a neighbour as its seat where that says the same, which is shorter to record.
func (w *Witness[W, S]) othersOf(m *sim.Move, velocities bool) []movercall.Other {
	others := w.s.call.Others[:0]
	for _, n := range m.Others {
		other := movercall.Other{Neighbour: n}
		if i, seated := w.s.find(n.Entity); seated {
			known := w.s.neighbour(&w.s.Seats[i].actor)
			if !velocities {
				known.Vel = geom.Vec3{}
			}
			if known == n {
				other = movercall.Other{Seat: i + 1}
			}
		}
		others = append(others, other)
	}
	return others
}

// Apply calls the mover's handler for an event, or fails if it has none.
func (w *Witness[W, S]) Apply(state *S, event sim.Event) error {
	handle := w.s.mover.Events[event.Kind]
	if handle == nil || event.Kind == sim.Join || event.Kind == sim.Leave {
		return fmt.Errorf("mover %q has no handler for the event %q", w.s.mover.Name, event.Kind)
	}
	seat := w.seatOf(event.Entity, state, event.Time)
	err := w.log.Apply(event)
	w.s.handle(seat, event, func(world W, _ *S, event sim.Event) {
		handle(world, state, event)
		w.copy(seat, state)
	})
	return err
}

// Claim notes where a player's client said that its pawn would be after the latest step.
func (w *Witness[W, S]) Claim(name string, pos geom.Vec3) {
	if i, seated := w.s.find(name); seated {
		w.record(name, movercall.Call{Kind: movercall.Claim, Pos: pos})
		w.s.judgeClaim(w.s.Seats[i])
	}
}

// Leave notes that a player is gone.
func (w *Witness[W, S]) Leave(name string) {
	leave := sim.Event{Entity: name, Kind: sim.Leave}
	w.s.fail(w.log.Apply(leave))
	w.s.fail(w.s.Apply(leave))
}

// join seats a player whom the server has spawned already. To spawn it again might add to the server's world.
func (w *Witness[W, S]) join(name string, pos geom.Vec3, now time.Duration) *seat[S] {
	s := w.s
	s.fail(w.log.Apply(sim.Event{Time: now, Entity: name, Kind: sim.Join, Vector: pos}))
	seat := &seat[S]{Name: name, At: pos, Joined: now}
	if seat.player = s.playerIn(seat); s.opaqueState && s.mover.Clone == nil {
		seat.state = s.mover.Spawn(s.world, seat.player) // Decode needs a state to write over
	}
	seat.place(sim.Pose{Pos: pos})
	seat.notice(sim.Notice{Kind: sim.Join})
	return seat
}

// seatOf returns a player's seat, which it makes if they are new. It records a state that changed since the last call.
func (w *Witness[W, S]) seatOf(name string, state *S, now time.Duration) *seat[S] {
	s := w.s
	i, seated := s.find(name)
	if !seated {
		s.Seats = slices.Insert(s.Seats, i, w.join(name, s.mover.Pose(s.world, state).Pos, max(now, 0)))
	}
	seat := s.Seats[i]
	if seated && w.same(&seat.state, state) {
		return seat
	}
	encoded, err := s.encode(state)
	s.fail(err)
	before, pose := seat.Pose, s.mover.Pose(s.world, state)
	w.record(name, movercall.Call{
		Kind: movercall.Set, State: encoded, Pos: pose.Pos, Moved: pose.Pos != before.Pos, Kick: pose.Vel.Sub(before.Vel),
	})
	w.copy(seat, state)
	s.wasSet(seat, before.Pos)
	return seat
}

func (w *Witness[W, S]) same(a, b *S) bool {
	if !w.s.opaqueState {
		return reflect.DeepEqual(a, b)
	}
	first, errFirst := w.s.encode(a)
	second, errSecond := w.s.encode(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}

// copy gives the seat a state of its own that equals the server's.
func (w *Witness[W, S]) copy(seat *seat[S], state *S) {
	s := w.s
	if !s.opaqueState || s.mover.Clone != nil {
		var err error
		seat.state, err = s.clone(state)
		s.fail(err)
		return
	}
	encoded, err := s.mover.Encode(state)
	if err == nil {
		err = s.mover.Decode(encoded, &seat.state)
	}
	s.fail(err)
}
