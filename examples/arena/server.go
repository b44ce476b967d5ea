package arena

import (
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/state"
	"github.com/retick/retick/sim/wire"
)

// server decides where every fighter is, and who was hit.
type server struct {
	serverState
	config sim.NodeConfig
	walls  walls
	inbox  []sim.Packet
	packet wire.Writer
	rows   []sim.Row
}

// serverState is all that changes during a match, and so all that is saved.
type serverState struct {
	// Players are in order of name.
	Players      []*player
	Now          time.Duration
	NextSnapshot time.Duration
}

type player struct {
	Name    string
	Fighter fighter
	// Latest is the last command run. Commands counts those run or dropped.
	Latest            command
	Commands, Dropped int64
	// Budget is the time for which commands may still be run. It stops a client whose clock runs fast.
	Budget time.Duration
	// Teleports counts the times that the fighter was placed.
	Teleports uint8
	Hits      int
	History   []record

	// row is filled in as the tick goes on.
	row sim.Row `retick:"-"`
}

func newServer(config sim.NodeConfig) *server {
	return &server{config: config, walls: wallsOf(config.Scenario.Level)}
}

func (s *server) find(name string) (int, bool) {
	return slices.BinarySearchFunc(s.Players, name, func(p *player, name string) int { return strings.Compare(p.Name, name) })
}

// Apply implements [sim.Node].
func (s *server) Apply(event sim.Event) error {
	i, present := s.find(event.Entity)
	if event.Kind == sim.Join && !present {
		s.Players, present = slices.Insert(s.Players, i, &player{Name: event.Entity, Budget: allowance}), true
	}
	if !present {
		return nil
	}
	p := s.Players[i]
	p.row.Events = append(p.row.Events, sim.Notice{Kind: event.Kind})
	switch event.Kind {
	case sim.Leave:
		s.Players = slices.Delete(s.Players, i, i+1)
	case sim.Impulse:
		p.Fighter.Vel, p.Fighter.Grounded = p.Fighter.Vel.Add(event.Vector), false
	case sim.Join, sim.Teleport:
		s.walls.place(&p.Fighter, event.Vector)
		p.Teleports++
		p.row.Cut = true
	}
	return nil
}

// Receive implements [sim.Node].
func (s *server) Receive(p sim.Packet) { s.inbox = append(s.inbox, p) }

// Tick implements [sim.Node].
func (s *server) Tick(frame sim.Frame) error {
	for _, p := range s.Players {
		if joining := len(p.History) == 0; !joining {
			p.Budget = min(p.Budget, allowance) + frame.Start - s.Now
		}
	}
	s.Now = frame.Start
	for _, packet := range s.inbox {
		if i, present := s.find(packet.Peer); present {
			s.runCommands(s.Players[i], packet.Data)
		}
	}
	s.inbox, s.rows = s.inbox[:0], s.rows[:0]
	for _, p := range s.Players {
		p.remember(s.Now)
		s.rows = append(s.rows, p.takeRow())
	}
	if s.Now < s.NextSnapshot {
		return nil
	}
	interval := time.Duration(float64(time.Second) / s.config.Scenario.Server.SnapshotRate())
	s.NextSnapshot = (s.Now/interval + 1) * interval
	return s.sendSnapshots()
}

// runCommands runs those of a packet's commands that are new.
func (s *server) runCommands(p *player, packet []byte) {
	first, commands, ok := readCommands(packet)
	if !ok {
		return
	}
	// The client no longer has the commands before its first.
	if lost := first - p.Commands - 1; lost > 0 {
		p.Commands, p.Dropped = p.Commands+lost, p.Dropped+lost
	}
	for i, c := range commands {
		if first+int64(i) <= p.Commands {
			continue
		}
		p.Commands++
		if p.Budget < step {
			p.Dropped++
			continue
		}
		p.Budget, p.Latest = p.Budget-step, c
		p.row.AddMove(p.Fighter.Pos, step)
		if s.walls.run(&p.Fighter, c.input()) {
			s.shoot(p, c)
		}
	}
}

func (s *server) sendSnapshots() error {
	for _, p := range s.Players {
		told := snapshot{Time: s.Now, Own: p.Fighter, Acked: p.Commands}
		listed := s.config.Scenario.Player(p.Name)
		for _, other := range s.Players {
			if f := &other.Fighter; other != p && (listed == nil || !listed.Blind) {
				told.Others = append(told.Others, sighting{other.Name, f.Pos, f.Vel, f.Yaw, f.Grounded, other.Teleports})
			}
		}
		told.write(&s.packet)
		if err := send(s.config.Host, p.Name, &s.packet); err != nil {
			return err
		}
	}
	return nil
}

// takeRow completes the player's row of this tick, and starts the next.
func (p *player) takeRow() sim.Row {
	row := p.row
	p.row = sim.Row{}
	row.Entity, row.Role = p.Name, sim.Authority
	row.SetPose(p.Fighter.pose())
	row.SetMoves(p.Commands, p.Dropped, p.Latest.input())
	row.Extra = sim.Fields{sim.Number("reload", float64(p.Fighter.Reload)), sim.Number("hits", float64(p.Hits))}
	return row
}

// AppendRows implements [sim.Node].
func (s *server) AppendRows(rows []sim.Row) []sim.Row { return append(rows, s.rows...) }

// Save implements [sim.Node].
func (s *server) Save() ([]byte, error) { return state.Marshal(&s.serverState) }

// Restore implements [sim.Node].
func (s *server) Restore(saved []byte) error {
	s.serverState = serverState{}
	return state.Unmarshal(saved, &s.serverState)
}
