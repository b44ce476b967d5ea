package body

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body/internal/physics"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/state"
	"github.com/retick/retick/sim/wire"
)

// server holds the authority copy of every body.
type server struct {
	*match
	serverState
	world  *physics.World
	inbox  []sim.Packet
	writer wire.Writer
}

type serverState struct {
	Physics physics.State
	Pawns   pawnSet `retick:"Crowd"`
	// Records has an entry for each body.
	Records []bodyRecord `retick:"Ledger"`
	// Clients is in order of joining.
	Clients  []clientRecord `retick:"Audience"`
	NextSlot int64
}

type bodyRecord struct {
	// Changed is the start of the last tick in which the body was awake.
	Changed time.Duration
	Cuts    uint8
	// Placed is set once the body has a row that the next one carries on from.
	Placed  bool
	notices []sim.Notice `retick:"-"`
}

// clientRecord is a client that is told of the bodies.
type clientRecord struct {
	Name string
	// Knows is the start of the last tick of which it is known to have every body's state. It starts before the match.
	Knows time.Duration
	// If Heard is set, Newest is the stamp of its newest receipt.
	Heard  bool
	Newest uint32
}

func newServer(m *match) *server {
	return &server{match: m, world: m.newWorld(&m.physics), serverState: serverState{Records: make([]bodyRecord, len(m.strategies))}}
}

func (s *server) bodies() []physics.Body { return s.world.Bodies }

func (s *server) apply(event sim.Event) (bool, error) {
	i := s.indexOf(event.Entity)
	if i < 0 {
		s.seat(event)
		return false, nil
	}
	b, record := &s.world.Bodies[i], &s.Records[i]
	switch event.Kind {
	case sim.Teleport:
		s.world.Teleport(i, event.Vector)
		record.Cuts, record.Placed = (record.Cuts+1)%(1<<cutBits), false
	case sim.Impulse:
		b.Vel = b.Vel.Add(event.Vector)
		b.Wake()
	default:
		return true, fmt.Errorf("the event %q is for players, and %q is a body", event.Kind, event.Entity)
	}
	record.notices = append(record.notices, sim.Notice{Kind: event.Kind})
	return true, nil
}

func (s *server) seat(event sim.Event) {
	if event.Kind != sim.Join && event.Kind != sim.Leave {
		return
	}
	s.Clients = slices.DeleteFunc(s.Clients, func(l clientRecord) bool { return l.Name == event.Entity })
	if player := s.Scenario.Player(event.Entity); event.Kind == sim.Join && (player == nil || !player.Blind) {
		s.Clients = append(s.Clients, clientRecord{Name: event.Entity, Knows: -time.Hour})
	}
}

func (s *server) receive(p sim.Packet) { s.inbox = append(s.inbox, p) }

func (s *server) tick(frame sim.Frame, rows []sim.Row, trace *sim.Trace) ([]sim.Row, error) {
	for _, p := range s.inbox {
		if err := s.takeReceipt(p, frame.Start); err != nil {
			return rows, err
		}
	}
	s.inbox = s.inbox[:0]
	s.Pawns.observe(s.match, rows, frame.Start, frame.End)
	for i := range s.world.Bodies {
		s.world.Bodies[i].Load = s.loadOn(i, frame.Start, rows)
		s.noteChange(i, frame.Start)
	}
	s.world.Step(frame.Start, frame.End, s.Pawns.pawns)
	for i := range s.world.Bodies {
		s.noteChange(i, frame.Start)
		row := s.row(i)
		if far := row.Pos.Max(row.Pos.Neg()); max(far.X, far.Y, far.Z) > wire.Reach {
			return rows, fmt.Errorf("body %q has left the world, which reaches 1000 km each way", row.Entity)
		}
		if rows = append(rows, row); trace != nil {
			traceAbout(trace, row.Entity)
			traceStep(trace, s.world, i)
		}
	}
	return rows, s.broadcast(frame)
}

func (s *server) noteChange(i int, now time.Duration) {
	if !s.world.Bodies[i].Asleep {
		s.Records[i].Changed = now.Truncate(time.Microsecond)
	}
}

func (s *server) row(i int) sim.Row {
	record := &s.Records[i]
	row := s.rowOf(i, &s.world.Bodies[i], sim.Authority)
	row.Cut, row.Via, row.Events = !record.Placed, s.world.Detour(i), record.notices
	record.Placed, record.notices = true, nil
	return row
}

// loadOn returns what its script and its driver do to a body.
func (s *server) loadOn(i int, now time.Duration, rows []sim.Row) (load physics.Load) {
	b, spec, rot := &s.Scenario.Bodies[i], &s.physics.Specs[i], s.world.Bodies[i].Rot
	if next := sort.Search(len(b.Forces), func(j int) bool { return b.Forces[j].Time > now }); next > 0 {
		force := b.Forces[next-1]
		load.Push = force.Force.Scale(1 / spec.Mass).Limit(maxAccel)
		if force.Local {
			load.Push, load.Thrust, force.Torque = geom.Vec3{}, load.Push, rot.Rotate(force.Torque)
		}
		load.Turn = spec.Turning(rot, force.Torque).Limit(maxAccel)
	}
	if j := slices.IndexFunc(rows, func(row sim.Row) bool { return row.Entity == b.Driver }); j >= 0 {
		load.Thrust.X += float64(rows[j].Input.Forward * orDefault(b.Thrust, defaultThrust))
		load.Steer -= float64(rows[j].Input.Right * orDefault(b.Steering, defaultSteering))
	}
	return load
}

func (s *server) takeReceipt(p sim.Packet, now time.Duration) error {
	got, ok := readReceipt(p.Data)
	i := slices.IndexFunc(s.Clients, func(l clientRecord) bool { return l.Name == p.Peer })
	if !ok || i < 0 || s.Clients[i].Heard && !wire.Newer(got.sent, s.Clients[i].Newest) {
		return nil
	}
	l := &s.Clients[i]
	l.Heard, l.Newest = true, got.sent
	// An acknowledgement of half an hour ago has wrapped into the future.
	if whole := s.format.unstamp(got.whole, now); got.acks && whole < now {
		l.Knows = max(l.Knows, whole)
	}
	if !got.ping {
		return nil
	}
	return s.sendTo(l.Name)(echo{got.sent, s.format.stamp(now)}.write(&s.writer))
}

func (s *server) broadcast(frame sim.Frame) error {
	slot := s.slot(frame.Start)
	if slot < s.NextSlot {
		return nil
	}
	s.NextSlot = slot + 1
	for i := range s.Clients {
		if err := s.update(&s.Clients[i], frame); err != nil {
			return fmt.Errorf("sending bodies: %w", err)
		}
	}
	return nil
}

// update sends every body that has changed since the client last had them all. So a resting state is repeated until
// it has arrived, and then costs nothing.
func (s *server) update(l *clientRecord, frame sim.Frame) error {
	head := header{sent: s.format.stamp(frame.Start), lead: frame.End - frame.Start}
	send, worthSending := s.sendTo(l.Name), false
	head.write(&s.writer)
	for i := range s.world.Bodies {
		if s.strategies[i].unsent || s.Records[i].Changed <= l.Knows {
			continue
		}
		if s.writer.Len()+maxEntry > wire.MaxContent {
			if err := send(endPart(&s.writer, false)); err != nil {
				return err
			}
			head.part++
			head.write(&s.writer)
		}
		e := s.entry(i)
		s.format.writeEntry(&s.writer, &e)
		worthSending = true
	}
	if !worthSending {
		return nil
	}
	return send(endPart(&s.writer, true))
}

func (s *server) entry(i int) entry {
	b := &s.world.Bodies[i]
	e := entry{index: i, Snapshot: Snapshot{State: State(b.Motion)}, cuts: s.Records[i].Cuts}
	if s.strategies[i].Accelerations {
		e.Accel, e.SpinAccel = b.Accel, b.SpinAccel
	}
	if s.strategies[i].Forecasts {
		e.load = b.Load
	}
	return e
}

func (s *server) save() ([]byte, error) {
	s.Physics = s.world.State
	return state.Marshal(&s.serverState)
}

func (s *server) restore(saved []byte) error {
	var restored serverState
	if err := state.Unmarshal(saved, &restored); err != nil {
		return err
	}
	if err := s.checkSaved(len(restored.Physics.Bodies), len(restored.Records)); err != nil {
		return err
	}
	s.serverState, s.world.State, s.inbox = restored, restored.Physics, s.inbox[:0]
	return nil
}
