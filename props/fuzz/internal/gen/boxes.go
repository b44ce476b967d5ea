package gen

import (
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// These obstacles are boxes of special kinds.

func (c *course) kerb() {
	rise := c.rise()
	c.aim(0, 0)
	c.box(span{0, c.up(200)}, c.lane(), span{0, rise}).NoStepUp = true
	c.spot(c.radius+1, 0, rise)
}

func (c *course) trigger() {
	c.aim(0, 0)
	c.box(span{0, c.size(pick(c.dice, 100, 0.5))}, c.lane(), span{0, c.up(c.height)}).Kind = sim.TriggerBox
}

// pool is water over the floor, often with an edge to climb out at.
func (c *course) pool() {
	depth, length := c.size(pick(c.dice, 2*c.height, c.near(c.height/2), c.scaled(c.height, 0.2, 3))), c.up(float64(6*c.radius)+100)
	c.wet = true
	c.aim(length, 0)
	c.box(span{0, length}, c.lane(), span{0, depth}).Kind = sim.WaterBox
	if c.percent(60) {
		c.block(span{length, length + c.up(200)}, c.lane(), span{0, c.size(depth + c.scaled(c.step+10, -1, 2))})
	}
	c.spot(c.radius+20, 0, pick(c.dice, 0, c.whole(0, depth), depth+50))
}

// platform is a lift, a ferry or a turntable to ride on.
func (c *course) platform() {
	half, top := c.up(c.scaled(c.radius, 2, 6)), c.size(pick(c.dice, 10, c.rise(), 100))
	x := c.up(float64(1.5 * half)) // room to turn in
	c.aim(x, 0)
	box := c.box(span{x - half, x + half}, around(half), span{top - c.up(20), top})
	if c.percent(60) {
		c.shuttle(box, pick(c.dice, geom.V(0, 0, 1), geom.V(1, 0, 0), geom.V(0, 1, 0), geom.V(1, -1, 1)))
	}
	if box.Path == nil || c.percent(25) {
		box.Spin = float64(c.sign() * pick(c.dice, 90.0, 20, 180, 400))
	}
	// Only those who start with the match can count on finding the box there.
	c.rides = append(c.rides, c.world(geom.V(x+c.scaled(half, -0.5, 0.5), c.scaled(half, -0.5, 0.5), top+c.hover())))
	c.reach(2 * x)
	if c.percent(25) { // something to be carried into
		c.block(span{2 * x, 2*x + c.up(20)}, c.lane(), span{0, c.up(top + c.tall())})
	}
}

// pusher is a moving wall, or a turning bar.
func (c *course) pusher() {
	x := c.up(150)
	c.aim(x, 0)
	box := c.box(span{x, x + c.size(pick(c.dice, 40.0, 4))}, around(c.up(140)), span{0, pick(c.dice, c.up(c.tall()), c.rise())})
	if c.percent(40) {
		box.Spin = float64(c.sign() * pick(c.dice, 60.0, 180))
	} else {
		c.shuttle(box, pick(c.dice, geom.V(-1, 0, 0), geom.V(0, 1, 0)))
	}
	c.reach(2*x + 40)
}

// shuttle sends a box out and back, sometimes with a wait at the far end.
func (c *course) shuttle(box *sim.Box, way geom.Vec3) {
	far := way.Scale(pick(c.dice, 100.0, 30, 250))
	out := c.millis(1000, 300, 600, 2000)
	box.Path = []sim.Waypoint{{}, {Time: out, Offset: c.turned(far)}}
	if c.percent(30) {
		out += 500 * time.Millisecond
		box.Path = append(box.Path, sim.Waypoint{Time: out, Offset: c.turned(far)})
	}
	box.Path = append(box.Path, sim.Waypoint{Time: out + c.millis(1000, 300, 600)})
}
