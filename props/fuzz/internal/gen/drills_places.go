package gen

import (
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// duck crouches and stands up under a low ceiling, and walks on to a step that it may not have the headroom for.
func (m *match) duck() {
	c := m.course
	rise, x := c.size(c.scaled(c.step, 0.3, 0.95)), c.up(c.radius+m.whole(20, 100))
	room := c.up(c.height + c.FloorGap + 1 + pick(m.dice, c.scaled(rise, 0, 0.8), c.scaled(c.crouch, 0, 1)))
	c.ceiling(span{-c.up(c.width()), x + c.up(400)}, room)
	c.block(span{x, x + c.up(400)}, c.lane(), span{0, rise})
	a := m.cast(geom.Vec3{})
	a.tryRate(20)
	a.hold(m.millis(300, 500), func(in *sim.Input) { in.Crouch = true })
	a.hold(m.millis(300, 500), func(in *sim.Input) { in.Crouch = false })
	a.run(c.walk(x) + 300*time.Millisecond)
}

// scramble takes a run at a face that is too steep to stand on, and jumps at it.
func (m *match) scramble() {
	c := m.course
	x := c.up(c.radius + c.scaled(c.speed, 0.3, 0.6))
	run, rise := direction(m.whole(c.slope+2, (c.slope+90)/2), float64(2*c.tall()))
	c.ramp(span{x, x + run}, span{0, rise})
	a := m.cast(geom.Vec3{})
	a.face(c.heading + pick(m.dice, 0, m.whole(-30, 30)))
	a.tryRate(25)
	a.run(c.walk(x-c.radius) - m.millis(100, 50, 200))
	a.press(c.flight())
}

// swim starts in deep water, on its bottom, over it or beside it, and often has a bank to climb out at.
func (m *match) swim() {
	c := m.course
	depth, half := c.up(c.scaled(c.height, 1.5, 5)), c.up(pick(m.dice, 600.0, 250))
	c.box(around(half), around(half), span{0, depth}).Kind = sim.WaterBox
	start := pick(m.dice, geom.V(0, 0, edit.Round(depth/2-float64(c.height/2), 1)), geom.V(0, 0, 0), geom.V(0, 0, depth+m.whole(0, 150)),
		geom.V(0, 0, depth-c.scaled(c.height, 0.5, 0.7)), geom.V(-half-c.width(), 0, 0))
	atBank := false
	if m.percent(40) {
		c.block(span{half, half + c.up(300)}, around(half), span{0, c.size(depth + c.scaled(c.step+10, -1, 1.5))})
		if start.X == 0 && m.percent(70) {
			start.X, atBank = half-c.radius-m.whole(20, 100), m.percent(60)
		}
	}
	if atBank { // with its head out of the water, for long enough to climb out
		a := m.cast(geom.V(start.X, 0, depth-c.scaled(c.height, 0.55, 0.95)))
		a.tryRate(20)
		a.run(2600 * time.Millisecond)
		return
	}
	a := m.cast(start)
	a.tryRate(20)
	if m.percent(30) {
		a.stand(m.millis(500, 1000))
	}
	a.input.Pitch = pick(m.dice, 0, m.whole(-60, 80), 45)
	a.run(m.millis(700, 400, 1000))
	a.maybeHappen(75)
	if m.percent(15) && len(m.handled(sim.Fly)) > 0 {
		a.flyFor(m.millis(400, 200))
	}
	a.improvise(m.millis(1600, 1200, 2200), fluidMoves...)
}

// fly takes off from the ground or the air, in the open or before an obstacle.
func (m *match) fly() {
	if m.percent(35) {
		m.course.lay(1)
	}
	a := m.cast(geom.V(0, 0, pick(m.dice, 0.0, 0, 300)))
	a.tryRate(20)
	a.hold(m.millis(200, 50, 400), func(in *sim.Input) { in.Forward = pick(m.dice, 0.0, 1) })
	a.flyFor(m.millis(1200, 800, 1800))
	a.wait(m.millis(100, 400))
}

func (a *actor) flyFor(length time.Duration) {
	a.send(sim.Event{Kind: sim.Fly, Value: 1})
	end := a.now + length
	a.dive()
	a.maybeHappen(75)
	a.improvise(end, fluidMoves...)
	a.send(sim.Event{Kind: sim.Fly})
}

// ride stands on a wide lift, ferry or turntable, and then walks on it, jumps on it, or leaves it.
func (m *match) ride() {
	c := m.course
	half, top := c.up(c.scaled(c.radius, 4, 10)), c.up(pick(m.dice, 20.0, 150, 300))
	box := c.box(around(half), around(half), span{top - c.up(20), top})
	var lap time.Duration
	if m.percent(70) {
		way := pick(m.dice, ahead, up, geom.V(0, 1, 0), geom.V(-1, 1, 0), geom.V(1, 0, 1))
		out, speed := m.millis(2000, 1000, 3000, 400, 600), pick(m.dice, 200.0, 80, 400)
		box.Path = []sim.Waypoint{{}, {Time: out, Offset: c.turned(way.Scale(float64(speed * out.Seconds())))}, {Time: 2 * out}}
		if out < time.Second { // it stays on until the path has begun again
			lap = 2 * out
		}
	}
	if box.Path == nil || m.percent(20) {
		box.Spin = float64(m.sign() * pick(m.dice, 45.0, 20, 90))
	}
	a := m.cast(geom.V(c.scaled(half, -0.7, 0.7), c.scaled(half, -0.7, 0.7), top+pick(m.dice, 0.0, 0, 0, 60)))
	a.face(m.whole(0, 359))
	a.tryRate(20)
	a.stand(lap + m.millis(500, 300, 1200))
	switch m.count(1, 5) {
	case 1:
		a.press(c.flight() + 300*time.Millisecond)
	case 2:
		a.run(c.walk(float64(2*half)) + 200*time.Millisecond)
	case 3:
		a.run(200 * time.Millisecond)
		a.press(c.flight())
	case 4:
		a.happen()
	}
	a.improvise(m.millis(1200, 1800), groundMoves...)
}

// cargo sets a body down on a ferry or a lift, which may leave from under it once it sleeps.
func (m *match) cargo() {
	c, size := m.course, pick(m.dice, 20.0, 10)
	half, top := c.up(pick(m.dice, 300.0, 100)), c.up(150)
	way := c.turned(pick(m.dice, ahead, ahead, up, up.Scale(-0.3), geom.V(0, 1, 0)).Scale(pick(m.dice, 200.0, 400)))
	wait := pick(m.dice, 100*time.Millisecond, time.Second)
	c.box(around(half), around(half), span{top - c.up(20), top}).Path = []sim.Waypoint{
		{}, {Time: wait}, {Time: wait + time.Second, Offset: way}, {Time: 9 * time.Second, Offset: way}, {Time: 10 * time.Second},
	}
	m.place(size, geom.V(0, 0, top+size))
	m.bystander(wait + time.Second)
}

// triggers runs in and out of a few, thick, thin, overlapping or overhead. An event on the way makes a lagging client
// replay its moves through them.
func (m *match) triggers() {
	c := m.course
	x := c.snap(pick(m.dice, c.width()+50, c.width()+150, -100))
	first, inside, exit := x, geom.Vec3{}, 0.0
	for range m.count(1, 3) {
		length := c.size(pick(m.dice, 200.0, 1, 60, 400))
		low := pick(m.dice, 0, 0, 0, c.snap(c.scaled(c.height, 0.6, 1.3)))
		c.box(span{x, x + length}, c.lane(), span{low, low + c.up(c.height)}).Kind = sim.TriggerBox
		inside, exit = geom.V(x+float64(length/2), 0, 0), x+length+c.radius
		x = c.snap(x + pick(m.dice, length+c.width()+50, float64(length/2), length))
	}
	a := m.cast(geom.Vec3{})
	a.tryRate(25)
	a.input.Crouch = m.percent(12)
	if m.percent(35) { // just as it leaves the last
		a.run(c.walk(max(0, exit)) + m.millis(30, 0, 60))
	} else {
		a.run(c.walk(max(0, first-c.radius)) + m.millis(0, -50, -90, 30))
	}
	if len(m.handled(sim.Impulse)) > 0 && m.percent(40) { // in or out sooner than the client thought
		a.send(sim.Event{Kind: sim.Impulse, Vector: c.turned(geom.V(c.scaled(c.speed, -2, 2), 0, 100))})
	} else {
		a.maybeHappen(60)
	}
	a.run(m.millis(400, 200, 600))
	a.face(c.heading + 180)
	a.improvise(a.now+m.millis(300, 700), func(a *actor) { a.run(500 * time.Millisecond) }, (*actor).leap, (*actor).changeGait)
	if len(m.handled(sim.Teleport)) > 0 && m.percent(55) {
		a.teleport(inside)
		a.hold(m.millis(200, 50, 400), func(in *sim.Input) { in.Forward = pick(m.dice, 0.0, 1) })
		a.teleport(pick(m.dice, geom.V(-c.up(400), 0, 0), geom.V(-c.up(400), 0, 0), inside))
		a.wait(100 * time.Millisecond)
	}
}

// squeeze puts a pawn inside a block whose nearest way out is walled off, or has a box press it against a wall or ceiling.
func (m *match) squeeze() {
	c := m.course
	wall := func(from, thick float64) {
		c.block(span{from, from + c.size(thick)}, c.lane(), span{0, c.up(c.tall())})
	}
	start, length := geom.Vec3{}, m.millis(1000, 600)
	switch m.count(1, 5) {
	case 1, 2, 3:
		depth := c.snap(c.scaled(c.radius, -0.9, 0.4))
		c.block(span{depth, depth + c.up(c.scaled(c.height, 1, 5))}, c.lane(), span{0, c.up(pick(m.dice, c.tall(), float64(4*c.tall()), float64(4*c.tall()), 60))})
		if m.percent(75) {
			wall(c.snap(min(-c.radius-2, depth-c.scaled(c.radius, 1.1, 1.9))), pick(m.dice, 1.0, 0.1))
		}
		if len(m.handled(sim.Teleport)) > 0 && m.percent(50) {
			start.X = -c.up(400)
		}
	case 4:
		wall(-c.up(c.radius+30)-c.up(20), 20)
		from := c.up(c.radius + 20)
		pusher := c.box(span{from, from + c.up(40)}, around(c.up(140)), span{0, c.up(c.height)})
		pusher.Path = []sim.Waypoint{{}, {Time: length, Offset: c.turned(geom.V(-m.whole(20, 70), 0, 0))}, {Time: 2 * length}}
	default:
		start.Z = c.up(20)
		c.ceiling(around(c.up(200)), c.up(start.Z+c.height+40))
		lift := c.box(around(c.up(150)), around(c.up(150)), span{0, start.Z})
		lift.Path = []sim.Waypoint{{}, {Time: length, Offset: geom.V(0, 0, m.whole(20, 70))}, {Time: 2 * length}}
	}
	a := m.cast(start)
	if a.stand(200 * time.Millisecond); start.X != 0 {
		a.teleport(geom.Vec3{})
	}
	a.improvise(length, (*actor).brake, (*actor).brake, (*actor).stride, (*actor).changeGait)
}
