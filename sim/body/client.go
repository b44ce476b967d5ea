package body

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body/internal/physics"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/state"
	"github.com/retick/retick/sim/wire"
)

// client holds a simulated copy of every body.
type client struct {
	*match
	clientState
	joined    time.Duration
	followers []follower
	world     *physics.World
	// forecast is nil unless a strategy asks for one.
	forecast *physics.World
	// receives is set unless every body is unsent.
	receives bool

	inbox   [][]byte
	read    update
	writer  wire.Writer
	known   Tick
	results []result
	shifted []physics.Pawn
}

type clientState struct {
	Physics, Forecast physics.State
	Pawns             pawnSet `retick:"Crowd"`
	Clock             clock
	Packets           packetState `retick:"Mail"`
	// Copies has an entry for each body.
	Copies  []replica
	Started bool
}

// replica is what a client knows of one body, beside its physics.
type replica struct {
	// Hidden is set on a client that joined late, until it learns where the body has got to.
	Hidden bool
	// The rest is empty until Heard is set. True is on the server's clock, and Arrived on the client's.
	Heard         bool
	Target        Snapshot
	Load          physics.Load
	Cuts          uint8
	True, Arrived time.Duration
	// OffTarget is for how long the forecast has been away from a target that sleeps.
	OffTarget time.Duration `retick:"Doubt"`
	Follower  json.RawMessage
}

// result is what one tick did with a body.
type result struct {
	Outcome
	fresh, teleported, cut bool
}

func newClient(m *match, player *sim.Player) *client {
	c := &client{match: m, results: make([]result, len(m.strategies))}
	if player != nil {
		c.joined = player.Join
	}
	shown := m.physics
	shown.Specs = slices.Clone(shown.Specs)
	for i, strategy := range m.strategies {
		f, _ := strategy.newFollower() // newMatch has tried it
		c.followers, c.Copies = append(c.followers, f), append(c.Copies, replica{Hidden: c.joined > 0 && !strategy.unsent})
		shown.Specs[i].Held = !strategy.Simulates
		c.receives = c.receives || !strategy.unsent
		if strategy.Forecasts && c.forecast == nil {
			c.forecast = m.newWorld(&m.physics)
		}
	}
	c.world = m.newWorld(&shown)
	return c
}

func (c *client) bodies() []physics.Body { return c.world.Bodies }

func (*client) apply(sim.Event) (bool, error) { return false, nil }

func (c *client) receive(p sim.Packet) {
	if p.Peer == sim.ServerName {
		c.inbox = append(c.inbox, p.Data)
	}
}

func (c *client) tick(frame sim.Frame, rows []sim.Row, trace *sim.Trace) ([]sim.Row, error) {
	dt := frame.End - frame.Start
	for i := range c.results {
		c.results[i] = result{cut: !c.Started}
	}
	if !c.Started {
		// Until it has measured better, the client supposes that it began on time.
		c.Started, c.Clock.Offset = true, c.joined-frame.Start
	}
	c.Clock.age(dt)
	c.readPackets(frame.Start)

	now := max(frame.Start+c.Clock.Offset, 0)
	c.Pawns.observe(c.match, rows, now, now+dt)
	if c.forecast != nil {
		c.refreshForecast(frame.Start, now, dt)
	}
	for i := range c.Copies {
		c.follow(i, frame.Start, now, dt)
		c.traceFollowing(trace, i)
	}
	c.step(c.world, now, now+dt, c.Pawns.pawns)
	if c.forecast != nil {
		c.step(c.forecast, now, now+dt, c.pawnsOnServer(0))
	}
	for i := range c.Copies {
		if !c.Copies[i].Hidden {
			rows = append(rows, c.row(i, now+dt, trace))
		}
	}
	return rows, c.sendReceipt(frame.Start)
}

// follow runs a body's strategy, at a time that is given on the client's clock and on the server's.
func (c *client) follow(i int, own, now, dt time.Duration) {
	known, b, done := &c.Copies[i], &c.world.Bodies[i], &c.results[i]
	if !known.Heard {
		return
	}
	c.known = Tick{
		Settings: c.Settings, Dt: dt.Seconds(), Radius: c.physics.Specs[i].Outer(),
		Target: known.Target, Fresh: done.fresh, Teleported: done.teleported,
		Since: (own - known.Arrived).Seconds(), Age: max(now-known.True, 0).Seconds(),
		RoundTrip: c.Clock.RoundTrip.Seconds(), Interval: 1 / c.Scenario.Server.SnapshotRate(), Pushed: b.Pushed,
	}
	if c.strategies[i].Forecasts {
		c.known.Forecast = State(c.forecast.Bodies[i].Motion)
		if c.strategies[i].Simulates {
			b.Load = c.forecast.Bodies[i].Load
		}
	}
	if known.Hidden {
		known.Hidden, done.cut = false, true
		b.Motion = physics.Motion(cmp.Or(c.known.Forecast, known.Target.State))
	}
	before := b.Motion
	done.Outcome = c.followers[i].Follow((*State)(&b.Motion), &c.known)
	if b.Motion != before && !b.Asleep {
		if b.Wake(); c.strategies[i].Simulates && (b.Pos != before.Pos || b.Rot != before.Rot) {
			c.world.Clear(i)
		}
	}
	done.cut = done.cut || done.Action == HardSnapped || c.strategies[i].Simulates && b.Pos != before.Pos
}

// step runs the client's physics, with its drift.
func (c *client) step(world *physics.World, from, to time.Duration, pawns []physics.Pawn) {
	if drift := c.Settings["physics_drift"]; drift > 0 {
		// The error keeps one direction for a second at a time, so that it adds up alike at any frame rate.
		source := chance.Source(c.Scenario.Seed).WithName("physics_drift").WithName(c.Name).With(uint64(from / time.Second))
		for i := range world.Bodies {
			if b := &world.Bodies[i]; c.strategies[i].Simulates {
				own := source.WithName(c.Scenario.Bodies[i].Name)
				way := geom.V(own.With(0).Unit()-0.5, own.With(1).Unit()-0.5, own.With(2).Unit()-0.5).Unit()
				b.Vel = b.Vel.AddScaled(way, drift*b.Vel.Len()*min(to-from, physics.MaxStep).Seconds())
			}
		}
	}
	world.Step(from, to, pawns)
}

func (c *client) row(i int, end time.Duration, trace *sim.Trace) sim.Row {
	row, done := c.rowOf(i, &c.world.Bodies[i], sim.Simulated), &c.results[i]
	row.Has |= sim.HasSync
	row.Sync, row.ErrorTime, row.Cut, row.Via = string(cmp.Or(done.Action, Free)), done.ErrorTime, done.cut, c.world.Detour(i)
	if done.teleported {
		row.Events = []sim.Notice{{Kind: sim.Teleport}}
	}
	if len(c.physics.Movers) > 0 {
		row.Has, row.BaseTime = row.Has|sim.HasBaseTime, end
	}
	if trace != nil {
		traceAbout(trace, row.Entity)
		traceStep(trace, c.world, i)
	}
	return row
}

func (c *client) save() (_ []byte, err error) {
	if c.Physics = c.world.State; c.forecast != nil {
		c.Forecast = c.forecast.State
	}
	for i, f := range c.followers {
		if c.Copies[i].Follower, err = f.save(); err != nil {
			return nil, fmt.Errorf("body %q: %w", c.Scenario.Bodies[i].Name, err)
		}
	}
	return state.Marshal(&c.clientState)
}

func (c *client) restore(saved []byte) error {
	var restored clientState
	if err := state.Unmarshal(saved, &restored); err != nil {
		return err
	}
	counts := []int{len(restored.Physics.Bodies), len(restored.Copies)}
	if c.forecast != nil {
		counts = append(counts, len(restored.Forecast.Bodies))
	}
	if err := c.checkSaved(counts...); err != nil {
		return err
	}
	if c.clientState, c.world.State, c.inbox = restored, restored.Physics, c.inbox[:0]; c.forecast != nil {
		c.forecast.State = restored.Forecast
	}
	for i, f := range c.followers {
		if err := f.restore(c.Copies[i].Follower); err != nil {
			return fmt.Errorf("body %q: %w", c.Scenario.Bodies[i].Name, err)
		}
	}
	return nil
}
