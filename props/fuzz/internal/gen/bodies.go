package gen

import (
	"cmp"
	"strconv"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// addBodies throws, drops, stacks or drives a few rigid bodies.
func (m *match) addBodies() {
	size := pick(m.dice, 20.0, 5, 50)
	place := geom.V(-float64(2*size)-m.course.radius, 0, size)
	if m.course.gap > float64(2*size)+m.course.radius { // in the first pawn's way
		place.X = m.course.gap - size - 1
	}
	for range m.count(1, 3) {
		b := m.newBody(size)
		place.Z += pick(m.dice, 0, 0, m.whole(0, 200))
		b.At = m.course.turned(place)
		place.Z += float64(2 * size)
		m.launch(&b)
		m.Bodies = append(m.Bodies, b)
	}
}

// newBody returns a sphere or a box that reaches size above and below its centre.
func (m *match) newBody(size float64) sim.Body {
	b := sim.Body{Name: "body" + strconv.Itoa(len(m.Bodies)+1), Sphere: size}
	b.Sync = pick(m.dice, m.game.Strategies[0], pick(m.dice, m.game.Strategies...), pick(m.dice, m.game.Strategies...))
	if m.percent(50) {
		b.Sphere, b.Box = 0, geom.V(size, pick(m.dice, size, float64(size/2)), 2*size)
		b.Yaw = pick(m.dice, 0, m.whole(0, 90))
	}
	return b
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

// place adds a body of a drill, lightly damped unless it should soon sleep, and returns it until the next is added.
func (m *match) place(size float64, at geom.Vec3) *sim.Body {
	b := m.newBody(size)
	b.At = m.course.turned(at)
	if m.percent(60) {
		b.Mass = pick(m.dice, 1.0, 5, 40, 200)
	}
	if m.percent(40) {
		b.Friction, b.Restitution = new(m.between(0, 1, 0.1)), new(pick(m.dice, 0, 1, m.between(0, 1, 0.1)))
	}
	if damping := pick(m.dice, -1.0, -1, 0, 1, 3); damping >= 0 {
		b.LinearDamping, b.AngularDamping = new(damping), new(2*damping)
	}
	m.Bodies = append(m.Bodies, b)
	return &m.Bodies[len(m.Bodies)-1]
}

// bystander adds a player who watches the bodies from a distance, and sometimes joins late.
func (m *match) bystander(length time.Duration) {
	a := m.cast(geom.V(-300, -600, 0))
	a.wait(length)
	if m.percent(25) {
		m.cast(geom.V(-600, -600, 0)).player.Join = m.moment(length/2, length)
	}
}

// collision throws one body at another, which hangs in the air, falls beside it, or lies asleep on the floor.
func (m *match) collision() {
	size, speed := pick(m.dice, 20.0, 10, 50), pick(m.dice, 400.0, 150, 1000, 2500)
	lift, weightless := pick(m.dice, 0.0, 300, 300), m.percent(50)
	distance := float64(2*size) + m.scaled(min(speed, 600), 0.1, 0.3)
	thrown := m.place(size, geom.V(0, 0, size+lift))
	name, push := thrown.Name, m.course.turned(geom.V(speed, 0, 0))
	thrown.Weightless = weightless && lift > 0
	if lift == 0 && m.percent(50) { // once both are asleep
		m.Events = append(m.Events, sim.Event{Time: m.millis(1200, 900), Entity: name, Kind: sim.Impulse, Vector: push})
	} else {
		thrown.Velocity = push
	}
	target := m.place(size, geom.V(distance, pick(m.dice, 0, m.scaled(size, -0.7, 0.7)), size+lift))
	target.Weightless = weightless && lift > 0
	if m.percent(30) {
		target.Velocity = push.Scale(pick(m.dice, -1, -0.5, 0.25))
	}
	m.bystander(m.millis(1200, 1500))
}

// loose leaves a body to itself: dropped, slid, spun, stacked, pushed by a force, or driven.
func (m *match) loose() {
	c, size := m.course, pick(m.dice, 20.0, 10, 50)
	b := m.place(size, geom.V(0, 0, size+pick(m.dice, 0.0, 0, 60, 200)))
	if m.percent(50) {
		b.Velocity = c.turned(geom.V(pick(m.dice, 300.0, 100, 800), 0, pick(m.dice, 0.0, 0, 400)))
	}
	if m.percent(30) {
		b.Spin = geom.V(m.between(-400, 400, 10), m.between(-400, 400, 10), m.between(-400, 400, 10))
	}
	length := m.millis(1000, 1500)
	switch m.count(1, 6) {
	case 2:
		force := c.turned(geom.V(float64(cmp.Or(b.Mass, 10)*pick(m.dice, 800.0, 2000)), 0, 0))
		torque := geom.V(0, 0, m.between(-1e4, 1e4, 100))
		b.Forces = []sim.Force{{Time: m.moment(0, length-200*time.Millisecond), Force: force, Torque: torque, Local: m.percent(50)}, {Time: length}}
		b.Weightless = m.percent(30)
	case 3:
		driver := m.cast(geom.V(-300, 600, 0))
		b.Driver, b.Grip = driver.player.Name, pick(m.dice, 0.0, 4)
		driver.hold(length/2, func(in *sim.Input) { in.Forward = pick(m.dice, 1.0, -1) })
		driver.hold(length/2, func(in *sim.Input) { in.Right = m.sign() })
	case 4:
		e := sim.Event{Time: m.moment(length/4, length), Entity: b.Name, Kind: pick(m.dice, sim.Impulse, sim.Teleport)}
		if e.Vector = c.turned(geom.V(m.whole(-300, 300), m.whole(0, 300), m.whole(100, 400))); m.percent(30) {
			e.Time = length
		}
		m.Events = append(m.Events, e)
	case 5:
		m.place(size, geom.V(m.scaled(size, -0.3, 0.3), 0, b.At.Z+float64(2*size)+pick(m.dice, 0.0, 100)))
	case 6:
		c.block(span{c.up(150), c.up(150) + c.up(20)}, c.lane(), span{0, c.up(400)})
	}
	m.bystander(length)
}

// stack lets one body fall asleep on another, and then takes the lower away.
func (m *match) stack() {
	c, size := m.course, pick(m.dice, 20.0, 50)
	for _, z := range []float64{size, 3 * size} {
		b := m.place(size, geom.V(0, 0, z))
		b.Sphere, b.Box = 0, geom.V(2*size, 2*size, 2*size)
	}
	e := sim.Event{Time: m.millis(1000, 1200), Entity: m.Bodies[0].Name, Kind: sim.Teleport, Vector: c.turned(geom.V(400, 0, size))}
	if m.percent(50) {
		e.Kind, e.Vector = sim.Impulse, c.turned(geom.V(1500, 0, 0))
	}
	m.Events = append(m.Events, e)
	m.bystander(e.Time + 100*time.Millisecond)
}

// kick has a pawn run into a body that lies in its way, often asleep.
func (m *match) kick() {
	c, size := m.course, pick(m.dice, 20.0, 50)
	distance := c.radius + size + m.whole(20, 150)
	m.place(size, geom.V(distance, pick(m.dice, 0, m.scaled(size, -0.5, 0.5)), size))
	a := m.cast(geom.Vec3{})
	a.wait(m.millis(100, 900))
	a.run(c.walk(distance) + m.millis(300, 100, 600))
}
