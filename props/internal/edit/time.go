package edit

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

// End makes a clone end at the given time, and drops all that would come later.
func End(sc *sim.Scenario, end time.Duration) {
	sc.Duration = end
	for _, p := range slices.Clone(sc.Players) {
		if p.Join >= end {
			Remove(sc, p.Name)
		}
	}
	lateHitch := func(h sim.Hitch) bool { return h.Time >= end }
	sc.Server.Hitches = slices.DeleteFunc(sc.Server.Hitches, lateHitch)
	sc.Events = slices.DeleteFunc(sc.Events, func(e sim.Event) bool { return e.Time >= end })
	for i := range sc.Players {
		p := &sc.Players[i]
		p.Hitches = slices.DeleteFunc(p.Hitches, lateHitch)
		p.Script = slices.DeleteFunc(p.Script, func(c sim.Cue) bool { return c.Time >= end })
		if p.Leave >= end {
			p.Leave = 0
		}
		for _, c := range Channels(p) {
			c.Outages = slices.DeleteFunc(c.Outages, func(s sim.Span) bool { return s.From >= end })
			if c.Heal >= end {
				c.Heal = 0
			}
		}
	}
	for i := range sc.Bodies {
		b := &sc.Bodies[i]
		b.Forces = slices.DeleteFunc(b.Forces, func(f sim.Force) bool { return f.Time >= end })
	}
	for i := range sc.Expects {
		if e := &sc.Expects[i]; e.To != nil && *e.To >= end {
			e.To = nil
		}
	}
}

// Channels returns both directions of a player's link.
func Channels(p *sim.Player) [2]*sim.Channel { return [2]*sim.Channel{&p.Link.Up, &p.Link.Down} }

// Remove takes a player or a body out of a clone, with all that refers to it.
func Remove(sc *sim.Scenario, name string) {
	sc.Players = slices.DeleteFunc(sc.Players, func(p sim.Player) bool { return p.Name == name })
	sc.Bodies = slices.DeleteFunc(sc.Bodies, func(b sim.Body) bool { return b.Name == name })
	sc.Events = slices.DeleteFunc(sc.Events, func(e sim.Event) bool { return e.Entity == name })
	sc.Expects = slices.DeleteFunc(sc.Expects, func(e sim.Expect) bool { return e.Entity == name || e.Node == name })
	for i := range sc.Bodies {
		if b := &sc.Bodies[i]; b.Driver == name {
			b.Driver, b.Thrust, b.Steering = "", nil, nil
		}
	}
}

// Skip cuts a stretch of time out of a clone. What came later comes earlier, and what came within the stretch comes at
// its start. Link traces and moving boxes keep their own time.
func Skip(sc *sim.Scenario, cut sim.Span) {
	s := skipper(cut)
	sc.Duration = s.time(sc.Duration)
	sc.Server.Hitches = s.hitches(sc.Server.Hitches)
	for i := range sc.Events {
		sc.Events[i].Time = s.time(sc.Events[i].Time)
	}
	for _, p := range slices.Clone(sc.Players) {
		if p.Leave != 0 && s.time(p.Leave) <= s.time(p.Join) {
			Remove(sc, p.Name)
		}
	}
	for i := range sc.Players {
		s.player(&sc.Players[i])
	}
	for i := range sc.Bodies {
		sc.Bodies[i].Forces = skipTimeline(s, sc.Bodies[i].Forces, func(f *sim.Force) *time.Duration { return &f.Time })
	}
	for i := range sc.Expects {
		e := &sc.Expects[i]
		e.From = s.time(e.From)
		if e.To != nil {
			e.To = new(s.time(*e.To))
		}
	}
}

type skipper sim.Span

func (s skipper) time(t time.Duration) time.Duration {
	if t <= s.From {
		return t
	}
	return max(s.From, t-(s.To-s.From))
}

func (s skipper) player(p *sim.Player) {
	p.Join, p.Leave, p.Hitches = s.time(p.Join), s.time(p.Leave), s.hitches(p.Hitches)
	p.Script = skipTimeline(s, p.Script, func(c *sim.Cue) *time.Duration { return &c.Time })
	for _, c := range Channels(p) {
		for i, outage := range c.Outages {
			c.Outages[i] = sim.Span{From: s.time(outage.From), To: s.time(outage.To)}
		}
		c.Outages = slices.DeleteFunc(c.Outages, func(o sim.Span) bool { return o.From == o.To })
		if c.Heal != 0 && s.time(c.Heal) == 0 {
			c.Loss, c.Duplicate, c.Damage = 0, 0, 0
		}
		c.Heal = s.time(c.Heal)
	}
}

func (s skipper) hitches(hitches []sim.Hitch) []sim.Hitch {
	hitches = slices.DeleteFunc(hitches, func(h sim.Hitch) bool { return s.From <= h.Time && h.Time < s.To })
	for i := range hitches {
		hitches[i].Time = s.time(hitches[i].Time)
	}
	return hitches
}

// skipTimeline is for entries that each replace the one before: of those that come to share a time, the last stays.
func skipTimeline[T any](s skipper, entries []T, when func(*T) *time.Duration) []T {
	kept := entries[:0]
	for _, entry := range entries {
		at := when(&entry)
		*at = s.time(*at)
		if n := len(kept); n > 0 && *at == s.From && *when(&kept[n-1]) == s.From {
			kept = kept[:n-1]
		}
		kept = append(kept, entry)
	}
	return kept
}
