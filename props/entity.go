package props

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// entity is what all nodes have shown of one pawn or body.
type entity struct {
	name string
	// body is nil for a pawn. player is never nil, but has no name unless the scenario lists it.
	body   *sim.Body
	player *sim.Player
	// replica is what the game promises of the clients' copies.
	replica sim.Replica
	// server and own are its tracks on the server and on its own client, once they have a row.
	server, own *track

	// events are those that the server's rows have not yet passed.
	events []sim.Event
	// boosts are the buffs that may still be running on the server, with the move time that each has left.
	boosts []sim.Boost
	// topBoost bounds what buffs can ever multiply its speed by, and slowed says that a penalty or buff may stop it.
	topBoost float64
	slowed   bool
	// topThrust bounds what buffs can ever multiply its acceleration by.
	topThrust float64
	// pushed says that some event may give it speed, and flies that one lets it fly.
	pushed, flies bool
	// defersEvents says that the server has been seen to keep an event for the next move.
	defersEvents bool
	// whole says that the server's rows have run unbroken since it joined.
	whole bool

	moves ledger
	// embeddedMove is the server's move count when it last had a cause to be inside the level, or −1, and embeddedAt the time.
	embeddedMove int64
	embeddedAt   time.Duration
	// fastest is the server's highest speed of late, and carried that of the moving boxes near it there.
	fastest, carried recentPeak

	rest      resting
	causes    causes
	headings  headings
	path      serverPath
	agreement agreement
	shots     shots
	mass      *mass
	// restless is when a body last moved, or was kept awake.
	restless time.Duration
	lastPair pairTotals
}

func (m *match) entity(name string) *entity {
	e := m.entities[name]
	if e != nil {
		return e
	}
	e = &entity{name: name, player: m.player(name), topBoost: 1, topThrust: 1, embeddedMove: -1}
	e.slowed = e.player.WeaponPenalty > 0
	if i := slices.IndexFunc(m.scenario.Bodies, func(b sim.Body) bool { return b.Name == name }); i >= 0 {
		e.body = &m.scenario.Bodies[i]
		e.replica = m.game.ReplicaOf(e.body.Sync, m.settings)
	} else {
		e.replica = m.traits.Proxies
	}
	for _, event := range m.scenario.Events {
		if event.Entity == name {
			e.expect(event)
		}
	}
	m.entities[name] = e
	return e
}

func (e *entity) expect(event sim.Event) {
	e.events = append(e.events, event)
	e.pushed = e.pushed || event.Kind == sim.Impulse || event.Kind == sim.Buff || event.Kind == sim.Fly
	switch event.Kind {
	case sim.Fly:
		e.flies = true
	case sim.Buff:
		e.topBoost *= max(1, event.Buff.Speed)
		e.topThrust *= max(1, event.Buff.Acceleration)
		e.slowed = e.slowed || min(event.Buff.Speed, event.Buff.Acceleration) < 1
	case sim.WeaponPenalty:
		e.slowed = true
	}
}

// eventEffects is what the server did to an entity in one tick, apart from moving it.
type eventEffects struct {
	any, teleport, flew bool
	// target is where the last of a number of teleports in the scenario leads.
	target  geom.Vec3
	targets int
	// impulse is the most speed that impulses added. It is infinite if a row tells of one that the scenario doesn't.
	impulse float64
	// boost is the most that buffs multiplied its speed by.
	boost float64
	// due are the events themselves.
	due []sim.Event
}

// logLatitude is how long after its time another engine's log may show an event.
const logLatitude = 100 * time.Millisecond

// effectsOn returns what the newest server row may have been subject to.
func (e *entity) effectsOn(t *track) eventEffects {
	h := eventEffects{boost: 1}
	due, past := t.node.start, t.node.start
	if !t.tapped {
		due, past = t.row.Time, t.node.start-logLatitude
	}
	passed := 0
	for i, event := range e.events {
		if event.Time > due {
			break
		}
		h.due = e.events[:i+1]
		if event.Time <= past {
			passed++
		}
		h.add(event)
		if event.Kind == sim.Teleport {
			h.target, h.targets = event.Vector, h.targets+1
		}
		if event.Kind == sim.Buff && event.Time <= past {
			e.boosts = append(e.boosts, event.Buff)
		} else if event.Kind == sim.Buff {
			h.boost *= max(1, event.Buff.Speed)
		}
	}
	e.events = e.events[passed:]
	h.addNotices(t.row)
	h.boost *= e.spendBoosts(t)
	return h
}

func (h *eventEffects) add(event sim.Event) {
	h.any = h.any || event.Kind != sim.Join
	switch event.Kind {
	case sim.Teleport:
		h.teleport = true
	case sim.Fly:
		h.flew = true
	case sim.Impulse:
		h.impulse += event.Vector.Len()
	}
}

func (h *eventEffects) addNotices(row *sim.Row) {
	for _, notice := range row.Events {
		switch notice.Kind {
		case sim.Impulse:
			if h.any = true; h.impulse == 0 {
				h.impulse = math.Inf(1)
			}
		case sim.Teleport, sim.WeaponPenalty, sim.Fly, sim.Buff:
			h.add(sim.Event{Kind: notice.Kind})
		}
	}
}

// spendBoosts returns the product of the running buffs, and counts the tick off them. Without dt, move time may lag
// behind the clock by any outage, so they never end.
func (e *entity) spendBoosts(t *track) float64 {
	product, running := 1.0, e.boosts[:0]
	for _, boost := range e.boosts {
		product *= max(1, boost.Speed)
		// One more step is granted, for a game that counts a buff down after the move.
		if boost.Duration >= 0 || t.row.Dt == 0 {
			boost.Duration -= t.row.Dt
			running = append(running, boost)
		}
	}
	e.boosts = running
	return product
}
