package gen

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// pawnEvents are the kinds that a scenario can write down.
var pawnEvents = []sim.EventKind{sim.Impulse, sim.Teleport, sim.Buff, sim.WeaponPenalty, sim.Fly}

// addEvents has a few things happen to a player while it is in the match, and reports whether it flies.
func (m *match) addEvents(p *sim.Player, during sim.Span) (flies bool) {
	kinds := slices.DeleteFunc(slices.Clone(pawnEvents), func(k sim.EventKind) bool { return !slices.Contains(m.game.Events, k) })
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

// addBodies throws, drops, stacks or drives a few rigid bodies.
func (m *match) addBodies() {
	size := pick(m.dice, 20.0, 5, 50)
	place := geom.V(-float64(2*size)-m.course.radius, 0, size)
	if m.course.gap > float64(2*size)+m.course.radius { // in the first pawn's way
		place.X = m.course.gap - size - 1
	}
	for i := range m.count(1, 3) {
		b := sim.Body{Name: "body" + strconv.Itoa(i+1), Sphere: size, Sync: pick(m.dice, m.game.Strategies...)}
		if m.percent(50) {
			b.Sphere, b.Box = 0, geom.V(size, pick(m.dice, size, float64(size/2)), 2*size)
			b.Yaw = pick(m.dice, 0, m.whole(0, 90))
		}
		place.Z += pick(m.dice, 0, 0, m.whole(0, 200))
		b.At = m.course.turned(place)
		place.Z += float64(2 * size)
		m.launch(&b)
		m.Bodies = append(m.Bodies, b)
	}
}

func (m *match) launch(b *sim.Body) {
	if m.percent(60) {
		b.Velocity = m.shove(b.At)
	}
	if m.percent(30) {
		b.Spin = geom.V(m.between(-700, 700, 10), m.between(-700, 700, 10), m.between(-700, 700, 10))
	}
	if m.percent(30) {
		b.Mass, b.Friction, b.Restitution = pick(m.dice, 1, 0.1, 500), new(m.between(0, 1, 0.1)), new(m.between(0, 1, 0.1))
	}
	// Only a body that falls asleep within the match tests convergence.
	if m.percent(75) {
		b.LinearDamping, b.AngularDamping = new(pick(m.dice, 3.0, 8)), new(8.0)
	}
	switch at := m.moment(0, m.calm/2); m.count(1, 8) {
	case 5:
		b.Driver = pick(m.dice, m.Players...).Name
	case 6:
		force := m.shove(b.At).Scale(cmp.Or(b.Mass, 1))
		b.Forces = []sim.Force{{Time: at, Force: edit.RoundVec(force, 1), Torque: geom.V(0, 0, m.between(-1e4, 1e4, 100)), Local: m.percent(50)}, {Time: m.calm}}
	case 7:
		m.Events = append(m.Events, sim.Event{Time: at, Entity: b.Name, Kind: sim.Impulse, Vector: m.shove(b.At)})
	case 8:
		m.Events = append(m.Events, sim.Event{Time: at, Entity: b.Name, Kind: sim.Teleport, Vector: b.At.Add(geom.V(0, 0, m.whole(0, 500)))})
	}
}
