package shrink

import (
	"slices"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/link"
)

// lookBacks are how long before the finding a restart is tried, in milliseconds.
var lookBacks = []time.Duration{200, 300, 400, 500, 700, 1000, 1300, 1600, 2000, 3000, 4000, 6000, 8000, 12000, 20000, 30000}

// restart is one way to begin a match again from the middle. A scenario can't hold a node's whole state, so no one way
// always works.
type restart struct {
	history history
	at      time.Duration
	// role is whose word is taken for where a pawn was. Its own client is in step with its script; the server is not.
	role sim.Role
	// only, if set, is the one entity kept.
	only string
	// lead is extra time in which pawns get up to speed, and shove gives them their velocity at once.
	lead  time.Duration
	shove bool
	// toward, if set, replaces each script by a straight run to that place.
	toward *geom.Vec3
	reseed uint64
}

// restart cuts time from the start, putting everything where it had got to.
func (s *shrinker) restart() {
	const slack = 600 * time.Millisecond // the finding may come a little later than it did
	found, longest := s.Finding, lookBacks[len(lookBacks)-1]*time.Millisecond
	if found.Time <= 2*lookBacks[0]*time.Millisecond || s.spent() {
		return
	}
	h := s.watch(sim.Span{From: found.Time - longest - time.Second, To: found.Time - 2*beat}, sim.Authority, sim.Autonomous)
	traits, _ := edit.Traits(s.game, s.Scenario.Tuning) // the scenario has run, so its tuning is good
	for _, at := range s.restartTimes(h) {
		for _, r := range s.ways(restart{history: h, at: at, role: sim.Autonomous}) {
			end := min(s.Scenario.Duration-2*beat, found.Time.Truncate(beat)-r.at+r.lead+slack)
			if r.at > r.lead && s.try(func(c *sim.Scenario) { r.apply(c); edit.End(c, end); freeStarts(c, traits) }) {
				return
			}
		}
	}
}

// restartTimes lists moments before the finding, the latest first. They include the last few at which the entity set
// off from rest, since a restart from there loses nothing.
func (s *shrinker) restartTimes(h history) []time.Duration {
	const mostRests = 3
	last := s.Finding.Time.Truncate(beat)
	var times []time.Duration
	for _, back := range lookBacks {
		times = append(times, last-back*time.Millisecond)
	}
	v, latest, earliest := view{s.Finding.Entity, sim.Autonomous}, times[0], max(0, times[len(times)-1])
	for t := latest; t > earliest && len(times) < len(lookBacks)+mostRests; t -= beat {
		if h.stillAt(v, t) && !h.stillAt(v, t+beat) {
			times = append(times, t)
		}
	}
	slices.Sort(times)
	slices.Reverse(times)
	return slices.DeleteFunc(slices.Compact(times), func(t time.Duration) bool { return t <= 0 })
}

// ways lists the restarts to try at one moment, those that give the plainest scenario first.
func (s *shrinker) ways(plain restart) []restart {
	sc := s.Scenario
	with := func(change func(*restart)) restart {
		r := plain
		change(&r)
		return r
	}
	ways := []restart{plain, with(func(r *restart) { r.lead = 3 * beat })}
	if sc.Duration > time.Second { // worth a scenario that is harder to read
		ways = append(ways,
			with(func(r *restart) { r.toward = new(s.Finding.Pos) }),
			with(func(r *restart) { r.lead = 4 * beat }),
			with(func(r *restart) { r.shove = true }),
			with(func(r *restart) { r.role = sim.Authority }))
	}
	chancy := func(p sim.Player) bool {
		up, down := p.Link.Up, p.Link.Down
		return up.Jitter+down.Jitter > 0 || up.Loss+up.Duplicate+up.Damage+down.Loss+down.Duplicate+down.Damage > 0
	}
	if sc.Duration > time.Second && slices.ContainsFunc(sc.Players, chancy) { // chance is drawn anew at other times
		ways = append(ways, with(func(r *restart) { r.reseed = 1 }), with(func(r *restart) { r.reseed = 2 }))
	}
	if len(sc.Players)+len(sc.Bodies) == 1 || sc.Player(s.Finding.Entity) == nil || s.Finding.Role == sim.Simulated {
		return ways
	}
	alone := slices.Clone(ways)
	for i := range alone {
		alone[i].only = s.Finding.Entity
	}
	return append(alone, ways...)
}

func (r restart) apply(sc *sim.Scenario) {
	for _, name := range entities(sc) {
		if r.only != "" && name != r.only {
			edit.Remove(sc, name)
		}
	}
	start := r.at - r.lead
	sc.Seed += r.reseed
	r.settleEvents(sc)
	for i := range sc.Players {
		r.placePlayer(sc, &sc.Players[i])
	}
	for i := range sc.Bodies {
		b := &sc.Bodies[i]
		if was, ok := r.history.at(view{b.Name, sim.Authority}, r.at); ok {
			b.At, b.Yaw, b.Velocity, b.Spin = was.pos, was.yaw, was.vel, was.spin
		}
	}
	if slices.ContainsFunc(sc.Level.Boxes, func(b sim.Box) bool { return len(b.Path) > 0 }) {
		for i := range edit.OwnLevel(sc).Boxes {
			advancePath(&sc.Level.Boxes[i], start)
		}
	}
	edit.Skip(sc, sim.Span{To: start})
}

// settleEvents drops the events that are past, keeping what they left behind.
func (r restart) settleEvents(sc *sim.Scenario) {
	var kept []sim.Event
	for _, e := range sc.Events {
		replaced := func(old sim.Event) bool { return old.Entity == e.Entity && old.Kind == e.Kind }
		switch left := e.Time + e.Buff.Duration - r.at; {
		case e.Time >= r.at:
			kept = append(kept, e)
		case e.Kind == sim.WeaponPenalty:
			sc.Player(e.Entity).WeaponPenalty = e.Value
		case e.Kind == sim.Fly || e.Kind == sim.Buff:
			kept = slices.DeleteFunc(kept, replaced)
			if e.Kind == sim.Buff && left > 0 {
				e.Buff.Duration = left + r.lead
			}
			if e.Value != 0 || left > 0 {
				e.Time = r.at - r.lead
				kept = append(kept, e)
			}
		}
	}
	sc.Events = kept
}

func (r restart) placePlayer(sc *sim.Scenario, p *sim.Player) {
	start := r.at - r.lead
	for _, c := range edit.Channels(p) {
		dropTrace(c, sim.Span{From: start, To: sc.Duration})
	}
	was, ok := r.history.at(view{p.Name, r.role}, r.at)
	if !ok {
		return
	}
	p.At = was.pos
	if r.shove && was.vel != (geom.Vec3{}) {
		sc.Events = slices.Insert(sc.Events, 0, sim.Event{Time: start, Entity: p.Name, Kind: sim.Impulse, Vector: was.vel})
	}
	next := slices.IndexFunc(p.Script, func(c sim.Cue) bool { return c.Time > r.at })
	if next < 0 {
		next = len(p.Script)
	}
	if next == 0 {
		return
	}
	p.Script = p.Script[next-1:]
	held := &p.Script[0]
	held.Input.Jump = held.Input.Jump && held.Time == r.at // a button still down would be pressed anew
	held.Time = start
	if r.toward != nil {
		way := r.toward.Sub(p.At)
		held.Input.Forward, held.Input.Right, held.Input.Yaw = 1, 0, geom.Atan2(way.Y, way.X)
		p.Script = p.Script[:1]
	}
}

// advancePath makes a box start as far along its path as it would be at a time.
func advancePath(b *sim.Box, by time.Duration) {
	if len(b.Path) == 0 {
		return
	}
	period := b.Path[len(b.Path)-1].Time
	if period <= 0 || by%period == 0 {
		return
	}
	by %= period
	here := b.At(by).Offset
	ahead, behind := []sim.Waypoint{{Offset: here}}, []sim.Waypoint{}
	for _, w := range b.Path {
		switch {
		case w.Time > by:
			ahead = append(ahead, sim.Waypoint{Time: w.Time - by, Offset: w.Offset})
		case 0 < w.Time && w.Time < by:
			behind = append(behind, sim.Waypoint{Time: w.Time + period - by, Offset: w.Offset})
		}
	}
	b.Path = slices.Concat(ahead, behind, []sim.Waypoint{{Time: period, Offset: here}})
}

// dropTrace replaces a measured link by its usual delay during a span, with an outage wherever it lost or stalled.
func dropTrace(c *sim.Channel, during sim.Span) {
	const step, stall = 10 * time.Millisecond, 150 * time.Millisecond
	if c.Trace == nil {
		return
	}
	traced := sim.Channel{Trace: c.Trace}
	var delays []time.Duration
	for t := during.From; t <= during.To; t += step {
		delays = append(delays, link.WorstDelay(traced, sim.Span{From: t, To: t}))
	}
	usual := slices.Sorted(slices.Values(delays))[len(delays)/2]
	usual = min(usual, slices.Min(delays)+stall).Round(time.Millisecond)
	var outages []sim.Span
	for i, delay := range delays {
		t := during.From + time.Duration(i)*step
		switch n := len(outages); {
		case !link.InOutage(*c, t) && delay < usual+stall:
		case n > 0 && outages[n-1].To == t:
			outages[n-1].To += step
		default:
			outages = append(outages, sim.Span{From: t, To: t + step})
		}
	}
	c.Trace, c.Delay, c.Outages = nil, c.Delay+usual, outages
}
