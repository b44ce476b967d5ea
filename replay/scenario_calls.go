package replay

import (
	"cmp"
	"slices"
	"time"

	"github.com/retick/retick/internal/movercall"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// callScripts makes a likeness of a recording of mover calls, which has every move where rows have only each tick's
// last. Each player's client gets one frame for each move, as long as that was and with its input.
type callScripts struct {
	*likeness
	game *sim.Game
	// clocks has the time at which each player's next move starts.
	clocks map[string]time.Duration
	call   movercall.Call
}

// The bounds of a scenario's frames.
const shortestFrame, longestFrame = time.Microsecond, time.Minute

func (c *callScripts) add(entry *recorder.Entry) {
	now := c.advance(entry)
	for _, call := range entry.Calls {
		if call.Event != nil {
			c.addEvent(*call.Event, now)
		} else if _, playing := c.clocks[call.Packet.Peer]; playing && c.call.Read(call.Packet.Data) {
			c.addCall(c.sc.Player(call.Packet.Peer))
		}
	}
	// Those who joined before the recording began start where their first row leaves them.
	for i := range entry.Rows {
		if row := &entry.Rows[i]; !c.seen[row.Entity] {
			c.join(row.Entity, row.Pos, now)
			c.kick(row.Entity, row.Vel)
		}
	}
}

func (c *callScripts) join(name string, at geom.Vec3, now time.Duration) {
	if c.sc.Player(name) == nil {
		c.sc.Players = append(c.sc.Players, sim.Player{Name: name})
	}
	player := c.sc.Player(name)
	player.At, player.Join, player.Leave = at, now, 0
	player.Clock, player.ClockRate, player.Link = sim.Clock{}, 0, sim.Link{}
	c.seen[name], c.clocks[name] = true, now
}

func (c *callScripts) addEvent(event sim.Event, now time.Duration) {
	switch clock, playing := c.clocks[event.Entity]; {
	case event.Kind == sim.Join && !playing:
		c.join(event.Entity, event.Vector, now)
	case playing:
		// The server has run the moves so far, and not the next, in its first tick after that starts.
		c.likeness.addEvent(event, clock+1)
	}
}

func (c *callScripts) addCall(player *sim.Player) {
	switch c.call.Kind {
	case movercall.Step:
		frame := min(max(c.call.Dt, shortestFrame), longestFrame)
		cue(player, c.clocks[player.Name], c.call.Input)
		player.Frames = append(player.Frames, frame)
		c.clocks[player.Name] += frame
	case movercall.Set:
		if c.call.Moved {
			c.happen(sim.Event{Entity: player.Name, Kind: sim.Teleport, Vector: c.call.Pos})
		}
		c.kick(player.Name, c.call.Kick)
	}
}

func (c *callScripts) kick(name string, by geom.Vec3) {
	if by != (geom.Vec3{}) {
		c.happen(sim.Event{Entity: name, Kind: sim.Impulse, Vector: by})
	}
}

// happen stands in for a change of state with an event, if the game has that.
func (c *callScripts) happen(event sim.Event) {
	if slices.Contains(c.game.Events, event.Kind) {
		c.addEvent(event, 0)
	}
}

// finish lets go of the controls after each player's last move, and leaves time for that to reach the server.
func (c *callScripts) finish(fixedTick bool) {
	const inTransit = 50 * time.Millisecond
	for name, clock := range c.clocks {
		player := c.sc.Player(name)
		cue(player, clock, sim.Input{})
		if fixedTick {
			player.Frames = nil
		} else if len(slices.Compact(slices.Clone(player.Frames))) == 1 {
			player.Frames = player.Frames[:1]
		}
		c.sc.Duration = max(c.sc.Duration, clock+inTransit)
	}
	slices.SortStableFunc(c.sc.Events, func(a, b sim.Event) int { return cmp.Compare(a.Time, b.Time) })
}
