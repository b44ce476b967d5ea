package shrink

import (
	"maps"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func entities(sc *sim.Scenario) []string {
	var names []string
	for _, p := range sc.Players {
		names = append(names, p.Name)
	}
	for _, b := range sc.Bodies {
		names = append(names, b.Name)
	}
	return names
}

// dropEntities drops players and bodies: all the bystanders at once if it can, else one by one.
func (s *shrinker) dropEntities() {
	s.try(func(c *sim.Scenario) {
		for _, name := range entities(c) {
			if name != s.Finding.Entity && name != s.Finding.Node {
				edit.Remove(c, name)
			}
		}
	})
	for _, name := range slices.Backward(entities(s.Scenario)) {
		s.try(func(c *sim.Scenario) { edit.Remove(c, name) })
	}
}

// plainMatch puts everything but the level and the scripts back to its default, where it can.
func (s *shrinker) plainMatch() {
	thin(s, func(c *sim.Scenario) *[]sim.Expect { return &c.Expects })
	for i := range s.Scenario.Expects {
		s.plainExpect(i)
	}
	thin(s, func(c *sim.Scenario) *[]sim.Event { return &c.Events })
	for i := range s.Scenario.Players {
		s.plainPlayer(i)
	}
	for i := range s.Scenario.Bodies {
		s.plainBody(i)
	}
	s.plainClock(func(c *sim.Scenario) *sim.Clock { return &c.Server.Clock })
	s.tryEach(
		func(c *sim.Scenario) { c.Server.SnapshotHz = 0 },
		func(c *sim.Scenario) { c.CounterStart = 0 },
		func(c *sim.Scenario) { clear(c.Tuning) }, // some settings are valid only together
		func(c *sim.Scenario) { c.Seed = edit.DefaultSeed })
	for _, name := range slices.Sorted(maps.Keys(s.Scenario.Tuning)) {
		s.try(func(c *sim.Scenario) { delete(c.Tuning, name) })
	}
	// Waivers stay: without them the result would fail for reasons that its author had put aside.
	for _, name := range slices.Sorted(maps.Keys(s.Scenario.Rules)) {
		if name != s.Finding.Rule && s.Scenario.Rules[name].Waive == "" {
			s.try(func(c *sim.Scenario) { delete(c.Rules, name) })
		}
	}
}

// tryOn tries each change on one part of the scenario.
func tryOn[T any](s *shrinker, part func(*sim.Scenario) *T, changes ...func(*T)) {
	for _, change := range changes {
		s.try(func(c *sim.Scenario) { change(part(c)) })
	}
}

// plainExpect drops the parts of an expectation that hold.
func (s *shrinker) plainExpect(i int) {
	tryOn(s, func(c *sim.Scenario) *sim.Expect { return &c.Expects[i] },
		func(e *sim.Expect) { e.X = nil },
		func(e *sim.Expect) { e.Y = nil },
		func(e *sim.Expect) { e.Z = nil },
		func(e *sim.Expect) { e.Speed = nil },
		func(e *sim.Expect) { e.Mode = "" },
		func(e *sim.Expect) { e.Travel = nil },
		func(e *sim.Expect) { e.PeakZ = nil },
		func(e *sim.Expect) { e.Corrections = nil })
}

func (s *shrinker) plainPlayer(i int) {
	player := func(c *sim.Scenario) *sim.Player { return &c.Players[i] }
	tryOn(s, player,
		func(p *sim.Player) { p.Link = sim.Link{} },
		func(p *sim.Player) { p.Link.Up = sim.Channel{} },
		func(p *sim.Player) { p.Link.Down = sim.Channel{} },
		func(p *sim.Player) { p.Leave = 0 },
		func(p *sim.Player) { p.Join = 0 },
		func(p *sim.Player) { p.ClockRate = 0 },
		func(p *sim.Player) { p.WeaponPenalty = 0 },
		func(p *sim.Player) { p.Blind = false },
		func(p *sim.Player) { p.Static = false },
		func(p *sim.Player) { p.PassesWorld = false },
		func(p *sim.Player) { p.PassesActors = false },
		func(p *sim.Player) { p.Attachments = nil })
	s.plainClock(func(c *sim.Scenario) *sim.Clock { return &player(c).Clock })
	for way := range 2 {
		s.plainChannel(func(c *sim.Scenario) *sim.Channel { return edit.Channels(player(c))[way] })
	}
}

func (s *shrinker) plainClock(clock func(*sim.Scenario) *sim.Clock) {
	thin(s, func(c *sim.Scenario) *[]sim.Hitch { return &clock(c).Hitches })
	tryOn(s, clock, func(c *sim.Clock) { c.Hz, c.Frames = 0, nil })
	thin(s, func(c *sim.Scenario) *[]time.Duration { return &clock(c).Frames })
	if now := *clock(s.Scenario); now.Hz == 0 && len(now.Frames) == 0 {
		return
	}
	for _, hz := range commonRates {
		if clock(s.Scenario).Hz == hz || s.try(func(c *sim.Scenario) { clock(c).Hz, clock(c).Frames = hz, nil }) {
			return
		}
	}
}

// commonRates are tried in this order where the default rate won't do.
var commonRates = []float64{30, 120, 144, 20, 240, 10, 500}

func (s *shrinker) plainChannel(channel func(*sim.Scenario) *sim.Channel) {
	tryOn(s, channel,
		func(c *sim.Channel) { dropTrace(c, sim.Span{To: s.Scenario.Duration}) },
		func(c *sim.Channel) { c.Loss, c.Duplicate, c.Damage, c.Heal = 0, 0, 0, 0 },
		func(c *sim.Channel) { c.Loss = 0 },
		func(c *sim.Channel) { c.Duplicate = 0 },
		func(c *sim.Channel) { c.Damage = 0 },
		func(c *sim.Channel) { c.Heal = 0 },
		func(c *sim.Channel) { c.Jitter = 0 },
		func(c *sim.Channel) { c.Delay, c.Jitter = 0, 0 })
	thin(s, func(c *sim.Scenario) *[]sim.Span { return &channel(c).Outages })
	// A shorter delay lets the match end sooner.
	for _, delay := range []time.Duration{20 * time.Millisecond, 50 * time.Millisecond, 100 * time.Millisecond} {
		tryOn(s, channel, func(c *sim.Channel) { c.Delay, c.Jitter = min(c.Delay, delay), min(c.Jitter, delay) })
	}
}

func (s *shrinker) plainBody(i int) {
	tryOn(s, func(c *sim.Scenario) *sim.Body { return &c.Bodies[i] },
		func(b *sim.Body) { b.Driver, b.Thrust, b.Steering = "", nil, nil },
		func(b *sim.Body) { b.Velocity = geom.Vec3{} },
		func(b *sim.Body) { b.Spin = geom.Vec3{} },
		func(b *sim.Body) { b.Yaw = 0 },
		func(b *sim.Body) { b.Sync = "" },
		func(b *sim.Body) { b.Mass = 0 },
		func(b *sim.Body) { b.Friction = nil },
		func(b *sim.Body) { b.Restitution = nil },
		func(b *sim.Body) { b.LinearDamping, b.AngularDamping = nil, nil },
		func(b *sim.Body) { b.Grip = 0 },
		func(b *sim.Body) { b.Weightless = false })
	thin(s, func(c *sim.Scenario) *[]sim.Force { return &c.Bodies[i].Forces })
}
