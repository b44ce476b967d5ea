package live

import (
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
)

// Calls records the calls that a server with netcode of its own makes on its mover. The server keeps its world and its
// players' states, and calls Step and Apply here in place of the mover's. A player joins when first seen. Where the
// server changes a state by itself, the new state is recorded; to notice that, each call copies and compares the state.
//
// Record may be called from any goroutine, and the rest only from the game's loop.
type Calls[W, S any] struct {
	node    *Node
	witness *netcode.Witness[W, S]
	// longest is the longest move so far, which dates the start of the first tick.
	longest time.Duration
}

// NewCalls returns the recorder for a server. The scenario gives the level and the settings that the world was made
// from, so that replay can make one like it.
func NewCalls[W, S any](mover sim.Mover[W, S], world W, sc *sim.Scenario) (*Calls[W, S], error) {
	calls := *sc
	calls.CallsOnly, calls.Bodies, calls.Events = true, nil, nil
	c := new(Calls[W, S])
	var err error
	c.witness, err = netcode.NewWitness(mover, world, &calls, func(node sim.Node) (_ netcode.Log, err error) {
		game := netcode.NewGame(mover)
		game.NewNode = func(sim.NodeConfig) (sim.Node, error) { return node, nil }
		c.node, err = NewNode(game, &calls, sim.ServerName, nil)
		return c.node, err
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Record is [Node.Record].
func (c *Calls[W, S]) Record(to Destination, opts Options) (*Recording, error) {
	return c.node.Record(to, opts)
}

// Step runs one move on a player's state. Give the move its Input and Dt and, if the mover uses them, Time and Others.
// Its Player is set to the scenario's of that name, or a plain one.
func (c *Calls[W, S]) Step(player string, state *S, move *sim.Move) {
	c.longest = max(c.longest, move.Dt)
	returned := false
	defer c.node.end(&returned, &c.node.last)
	c.witness.Step(player, state, move)
	returned = true
}

// Apply makes an event happen to the state of the player that it names. It fails if the mover has no handler for it.
func (c *Calls[W, S]) Apply(state *S, event sim.Event) error {
	returned := false
	defer c.node.end(&returned, &c.node.last)
	err := c.witness.Apply(state, event)
	returned = true
	return err
}

// Claim records where a player's client said that its pawn would be after the latest Step, in retick's units. If that
// is further off than the setting correction_distance, the tick's row shows a correction.
func (c *Calls[W, S]) Claim(player string, pos geom.Vec3) { c.witness.Claim(player, pos) }

// Leave records that a player is gone.
func (c *Calls[W, S]) Leave(player string) { c.witness.Leave(player) }

// EndTick ends a tick of the server at a time on the match's clock. An error says that a state could not be copied or
// encoded, so that the recording will not replay; the states themselves are stepped all the same.
func (c *Calls[W, S]) EndTick(now time.Duration) error {
	start := c.node.last.End
	if c.node.ticks == 0 {
		start = max(now-c.longest, 0)
	}
	end := max(now, start+1)
	_, err := c.node.Tick(sim.Frame{Start: start, End: end, Dt: end - start})
	return err
}

// Close stops the recording, if there is one. The world stays the server's to close. Defer it, and a step that panics
// is kept.
func (c *Calls[W, S]) Close() error { return c.node.Close() }
