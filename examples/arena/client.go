package arena

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/state"
	"github.com/retick/retick/sim/wire"
)

// client predicts its own fighter, and draws the others.
type client struct {
	clientState
	config sim.NodeConfig
	walls  walls
	inbox  [][]byte
	packet wire.Writer
	// row is its own fighter's, which is filled in as the tick goes on.
	row sim.Row
}

// clientState is all that changes during a match, and so all that is saved.
type clientState struct {
	Own fighter
	// Unspent is the time since the last command, and Pressed has the buttons that were down in it.
	Unspent time.Duration
	Pressed command
	// Pending are the commands not yet acknowledged. The last is Latest, and has the number Commands.
	Pending           []command
	Latest            command
	Commands, Dropped int64
	Corrections       int64
	// Offset goes from the fighter to where it is drawn. It shrinks to nothing in the time Smoothing.
	Offset    geom.Vec3
	Smoothing time.Duration
	Timeline  timeline
}

func newClient(config sim.NodeConfig) (sim.Node, error) {
	player := config.Scenario.Player(config.Name)
	if player == nil {
		return nil, fmt.Errorf("the scenario has no player %q", config.Name)
	}
	c := &client{config: config, walls: wallsOf(config.Scenario.Level)}
	c.walls.place(&c.Own, player.At)
	return c, nil
}

// Apply implements [sim.Node].
func (c *client) Apply(sim.Event) error { return errors.New("events happen on the server") }

// Receive implements [sim.Node].
func (c *client) Receive(p sim.Packet) { c.inbox = append(c.inbox, p.Data) }

// Tick implements [sim.Node].
func (c *client) Tick(frame sim.Frame) error {
	c.row = sim.Row{Entity: c.config.Name, Role: sim.Autonomous, Has: sim.HasCorrection | sim.HasShown, Cut: frame.Tick == 0}
	fresh := false
	for _, packet := range c.inbox {
		if s, ok := readSnapshot(packet); ok && c.Timeline.add(s, frame.Start) {
			fresh = true
		}
	}
	c.inbox = c.inbox[:0]
	if fresh {
		c.reconcile(c.Timeline.newest())
	}
	c.Timeline.advance(frame)
	c.predict(frame)
	c.smooth(frame.Dt)
	if c.row.Ran == 0 {
		return nil
	}
	writeCommands(&c.packet, c.firstPending(), c.Pending)
	return send(c.config.Host, sim.ServerName, &c.packet)
}

func (c *client) firstPending() int64 { return c.Commands - int64(len(c.Pending)) + 1 }

// reconcile starts again from the server's state, and replays the commands that the server had not yet run.
func (c *client) reconcile(s *snapshot) {
	if acked := s.Acked - c.firstPending() + 1; acked > 0 {
		c.Pending = slices.Delete(c.Pending, 0, min(int(acked), len(c.Pending)))
	}
	predicted := c.Own
	c.Own = s.Own
	for _, pending := range c.Pending {
		c.walls.run(&c.Own, pending.input())
	}
	if c.Own == predicted {
		return
	}
	miss := c.Own.Pos.Sub(predicted.Pos)
	c.Offset, c.Smoothing = c.Offset.Sub(miss), smoothingTime
	if c.Offset.Len() > snapDistance {
		c.Offset = geom.Vec3{}
	}
	c.Corrections++
	c.row.Cut, c.row.Correction = true, &sim.Correction{Number: c.Corrections, Move: s.Acked, Error: miss}
}

// smooth takes a frame's share off the offset.
func (c *client) smooth(dt time.Duration) {
	if dt >= c.Smoothing {
		c.Offset, c.Smoothing = geom.Vec3{}, 0
		return
	}
	c.Offset = c.Offset.Scale(1 - float64(dt)/float64(c.Smoothing))
	c.Smoothing -= dt
}

// predict makes as many commands as the frame covers, and runs them at once.
func (c *client) predict(frame sim.Frame) {
	next := commandOf(frame.Input)
	next.Jump, next.Fire = next.Jump || c.Pressed.Jump, next.Fire || c.Pressed.Fire
	next.View = c.Timeline.shownTime()
	c.Pressed = next
	c.Unspent += frame.Dt
	due := min(c.Unspent/step, maxCommands)
	c.Unspent %= step
	for range due {
		c.Pending, c.Latest, c.Pressed = append(c.Pending, next), next, command{}
		c.Commands++
		c.row.AddMove(c.Own.Pos, step)
		if c.walls.run(&c.Own, next.input()) {
			c.row.Events = append(c.row.Events, sim.Notice{Kind: sim.Shot})
		}
	}
	if over := len(c.Pending) - keptCommands; over > 0 {
		c.Pending, c.Dropped = slices.Delete(c.Pending, 0, over), c.Dropped+int64(over)
	}
}

// AppendRows implements [sim.Node].
func (c *client) AppendRows(rows []sim.Row) []sim.Row {
	row := c.row
	row.SetPose(c.Own.pose())
	row.SetMoves(c.Commands, c.Dropped, c.Latest.input())
	row.Shown = c.Own.Pos.Add(c.Offset)
	row.Extra = sim.Fields{sim.Number("reload", float64(c.Own.Reload))}
	return c.Timeline.appendRows(append(rows, row))
}

// Save implements [sim.Node].
func (c *client) Save() ([]byte, error) { return state.Marshal(&c.clientState) }

// Restore implements [sim.Node].
func (c *client) Restore(saved []byte) error {
	c.clientState = clientState{}
	return state.Unmarshal(saved, &c.clientState)
}
