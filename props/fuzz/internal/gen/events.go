package gen

import (
	"slices"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// pawnEvents are the kinds that a scenario can write down.
var pawnEvents = []sim.EventKind{sim.Impulse, sim.Teleport, sim.Buff, sim.WeaponPenalty, sim.Fly}

// handled returns those of the kinds that the game has a handler for.
func (m *match) handled(kinds ...sim.EventKind) []sim.EventKind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k sim.EventKind) bool { return !slices.Contains(m.game.Events, k) })
}

// addEvents has a few things happen to a player while it is in the match, and reports whether it flies.
func (m *match) addEvents(p *sim.Player, during sim.Span) (flies bool) {
	kinds := m.handled(pawnEvents...)
	if len(kinds) == 0 || !m.percent(35) {
		return false
	}
	for range m.count(1, 3) {
		e := sim.Event{Time: m.moment(during.From, during.To-10*time.Millisecond), Entity: p.Name, Kind: pick(m.dice, kinds...)}
		switch e.Kind {
		case sim.Impulse:
			e.Vector = m.shove(p.At)
		case sim.Teleport:
			e.Vector = pick(m.dice, p.At, m.anywhere(), m.anywhere())
		case sim.WeaponPenalty:
			e.Value = pick(m.dice, 0.5, 0, 0.2, 0.9)
		case sim.Buff:
			e.Buff = sim.Boost{
				Acceleration: pick(m.dice, 2, 1, 0.5, 10), Speed: pick(m.dice, 1.5, 1, 0.5, 3, 6),
				Duration: min(m.millis(500, 50, 200, 1000), during.To-e.Time),
			}
		case sim.Fly:
			e.Value, flies = 1, true
			m.Events = append(m.Events, sim.Event{Time: m.moment(e.Time+10*time.Millisecond, during.To), Entity: p.Name, Kind: sim.Fly})
		}
		m.Events = append(m.Events, e)
	}
	return flies
}

// shove returns a velocity toward an obstacle, or any way, from a nudge to a shot.
func (m *match) shove(from geom.Vec3) geom.Vec3 {
	speed := pick(m.dice, 500.0, 0, 50, 1500, 4000, 10000)
	yaw := pick(m.dice, bearing(from, m.course.aims[0]), bearing(from, m.course.aims[0]), m.whole(0, 359))
	return edit.RoundVec(geom.V(speed, 0, pick(m.dice, 300.0, 0, 10, 600, -500, -4000)).Turn(yaw), 10)
}

// anywhere returns a place that is clear of the level: a spot of an obstacle, or on or over the floor before them.
func (m *match) anywhere() geom.Vec3 {
	if c := m.course; len(c.spots) > 0 && m.percent(50) {
		return pick(m.dice, c.spots...)
	}
	z := m.course.hover() + pick(m.dice, 0, 0, 1, m.whole(0, 200))
	return m.course.turned(geom.V(-m.whole(0, 600), m.whole(-300, 300), z))
}
