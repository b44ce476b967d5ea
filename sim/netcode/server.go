package netcode

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/state"
	"github.com/retick/retick/sim/wire"
)

// server holds the authority copy of every pawn.
type server[W, S any] struct {
	*engine[W, S]
	serverState[S]

	batch       batch
	body, entry wire.Writer
	observers   []string
}

type serverState[S any] struct {
	// Seats are in order of name.
	Seats []*seat[S]
	Ticks int64
	// NextSnapshot is the first slot in which a snapshot is due.
	NextSnapshot int64
}

// seat is all that the server knows of one player.
type seat[S any] struct {
	pawn[S] `retick:"Pawn"`
	Name    string
	At      geom.Vec3
	Joined  time.Duration
	Started bool
	Guard   guard
	// Moves counts those run or dropped.
	Moves, Dropped int64
	// Time is the match time at which the latest step ended.
	Time time.Duration
	// Corrections counts those issued, and Echo is the last that the client is known to have applied.
	Corrections, Echo int64
	Cuts              uint8

	// inbox holds this tick's packets, and reply the answer to them, if one is owed.
	inbox [][]byte `retick:"-"`
	reply ack      `retick:"-"`
	owed  bool     `retick:"-"`
}

func newServer[W, S any](e *engine[W, S]) *server[W, S] { return &server[W, S]{engine: e} }

func (s *server[W, S]) find(name string) (int, bool) {
	return slices.BinarySearchFunc(s.Seats, name, func(seat *seat[S], name string) int {
		return strings.Compare(seat.Name, name)
	})
}

// Apply implements [sim.Node]. An event for a player who is not in the match does nothing.
func (s *server[W, S]) Apply(event sim.Event) error {
	i, seated := s.find(event.Entity)
	handle := s.mover.Events[event.Kind]
	switch {
	case event.Kind == sim.Join && seated:
		return fmt.Errorf("player %q has already joined", event.Entity)
	case event.Kind == sim.Join:
		s.Seats = slices.Insert(s.Seats, i, s.newSeat(event))
	case event.Kind == sim.Leave && seated:
		s.Seats = slices.Delete(s.Seats, i, i+1)
	case event.Kind != sim.Leave && handle == nil:
		return fmt.Errorf("mover %q has no handler for the event %q", s.mover.Name, event.Kind)
	case seated:
		s.handle(s.Seats[i], event, handle)
	}
	return nil
}

func (s *server[W, S]) newSeat(join sim.Event) *seat[S] {
	seat := &seat[S]{Name: join.Entity, At: join.Vector, Joined: join.Time, Time: join.Time}
	seat.Input = seat.Input.released(s.mover.Inputs)
	s.spawn(&seat.pawn, s.playerIn(seat))
	seat.notice(sim.Notice{Kind: sim.Join})
	s.noteEvent(seat, sim.Join)
	return seat
}

func (s *server[W, S]) playerIn(seat *seat[S]) *sim.Player {
	player := s.playerNamed(seat.Name)
	player.At, player.Join = seat.At, seat.Joined
	return player
}

// handle corrects the client at once, since an event such as a buff changes nothing that a claim would show.
func (s *server[W, S]) handle(seat *seat[S], event sim.Event, handle func(W, *S, sim.Event)) {
	handle(s.world, &seat.state, event)
	if pose := s.mover.Pose(s.world, &seat.state); pose.Pos != seat.Pose.Pos {
		seat.place(pose)
		seat.Cuts++
	} else {
		seat.Pose = pose
	}
	seat.notice(sim.Notice{Kind: event.Kind})
	s.correct(seat, geom.Vec3{})
	s.noteEvent(seat, event.Kind)
}

// Receive implements [sim.Node].
func (s *server[W, S]) Receive(p sim.Packet) {
	if i, seated := s.find(p.Peer); seated {
		s.Seats[i].inbox = append(s.Seats[i].inbox, p.Data)
	}
}

// Tick implements [sim.Node].
func (s *server[W, S]) Tick(frame sim.Frame) error {
	s.Ticks++
	s.announce(frame)
	s.obstacles = obstacles{all: s.obstacles.all[:0]}
	for _, seat := range s.Seats {
		s.obstacles.all = s.appendSolid(s.obstacles.all, &seat.actor)
	}
	for _, seat := range s.Seats {
		s.beginTurn(&seat.actor)
		s.serve(seat, frame)
		s.endTurn(&seat.actor)
		s.answer(seat)
		row := s.pawnRow(&seat.pawn, sim.Authority)
		row.Move, row.Dropped = seat.Moves, seat.Dropped
	}
	if now := slot(frame.Start, s.Scenario.Server.SnapshotRate()); now >= s.NextSnapshot && !s.traits.AuthorityOnly {
		s.NextSnapshot = now + 1
		s.sendSnapshot()
	}
	return s.failure()
}

// AppendRows implements [sim.Node].
func (s *server[W, S]) AppendRows(rows []sim.Row) []sim.Row {
	for _, seat := range s.Seats {
		rows = append(rows, seat.row)
	}
	return rows
}

// Save implements [sim.Node].
func (s *server[W, S]) Save() (_ []byte, err error) {
	for _, seat := range s.Seats {
		if seat.State, err = s.encode(&seat.state); err != nil {
			return nil, fmt.Errorf("pawn %q: %w", seat.Name, err)
		}
	}
	return state.Marshal(&s.serverState)
}

// Restore implements [sim.Node].
func (s *server[W, S]) Restore(saved []byte) error {
	var restored serverState[S]
	if err := state.Unmarshal(saved, &restored); err != nil {
		return err
	}
	if slices.Contains(restored.Seats, nil) {
		return errors.New("the saved state has an empty seat")
	}
	for _, seat := range restored.Seats {
		if err := s.restorePawn(&seat.pawn, s.playerIn(seat)); err != nil {
			return err
		}
	}
	s.serverState = restored
	return s.failure()
}

// Adopt implements [sim.Adopter].
func (s *server[W, S]) Adopt(rows []sim.Row) error {
	for i := range rows {
		if at, seated := s.find(rows[i].Entity); seated {
			if err := s.adopt(&s.Seats[at].pawn, &rows[i]); err != nil {
				return err
			}
		}
	}
	return nil
}
