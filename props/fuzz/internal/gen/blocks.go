package gen

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// These obstacles are made of blocks, which every game accepts.

func (c *course) wall() {
	c.aim(0, 0)
	wide := around(3 * c.lane().to)
	if c.Accepts.Has(sim.Triangles) && c.percent(40) {
		c.behind = ahead
		c.sheet(geom.V(0, wide.from, 0), geom.V(0, wide.to, 0), geom.V(0, 0, c.tall()))
		return
	}
	c.block(span{0, c.size(pick(c.dice, 20, 0.1, 1, 100))}, wide, span{0, c.up(c.tall())})
}

// rise is the height of a step: at the limit as often as not.
func (c *course) rise() float64 {
	limit := max(c.step, 5)
	return c.size(pick(c.dice, c.near(limit), c.near(limit), c.near(limit+c.FloorGap), c.scaled(limit, 0.1, 1),
		c.scaled(limit, 0.5, 1), c.scaled(limit, 1, 2), c.between(0, 3, 0.1)))
}

// headroom is the height of a ceiling that the pawn only just fits under, or only just doesn't.
func (c *course) headroom() float64 {
	return c.size(c.near(pick(c.dice, c.height, c.height+c.FloorGap, c.crouch, c.crouch+c.FloorGap,
		c.height+c.scaled(c.step+10, 0, 1), c.whole(c.crouch, c.height))))
}

// ceiling covers the lane at a height.
func (c *course) ceiling(x span, z float64) { c.block(x, c.lane(), span{z, z + c.up(20)}) }

// sideWall sometimes stands a wall along an obstacle, near enough to rub against.
func (c *course) sideWall(length, height float64) {
	if c.percent(30) {
		side, y := c.sign(), c.up(c.radius+pick(c.dice, 1.0, 5, 30))
		c.block(span{0, length}, span{float64(side * y), float64(side * (y + c.up(20)))}, span{0, c.up(height + c.tall())})
		c.aim(length, float64(2*side*y))
	}
}

func (c *course) singleStep() {
	rise, length := c.rise(), c.size(pick(c.dice, 400, 400, 100, 10, 1.0))
	c.aim(0, 0)
	c.block(span{0, length}, c.lane(), span{0, rise})
	switch {
	case c.percent(35):
		c.ceiling(span{0, length + c.up(100)}, rise+c.headroom())
	case c.percent(20): // a wall just past the edge leaves little or nothing to stand on
		x := c.size(c.scaled(c.radius, 0.1, 2))
		c.block(span{x, x + c.up(20)}, c.lane(), span{0, c.up(c.tall())})
	default:
		c.spot(c.radius+1, 0, rise)
	}
	c.sideWall(length, rise)
}

func (c *course) stairs() {
	steps, rise := c.count(2, 5), c.rise()
	tread := c.size(pick(c.dice, 30, 2, 10, c.radius, c.near(c.width()), 100))
	length, top := float64(tread*float64(steps))+c.up(200+c.width()), float64(rise*float64(steps))
	c.aim(0, 0)
	for i := range steps {
		c.block(span{float64(tread * float64(i)), length}, c.lane(), span{0, float64(rise * float64(i+1))})
	}
	c.spot(length-100-c.radius, 0, top)
	c.sideWall(length, top)
}

func (c *course) boxCorner() {
	x, y, side := c.up(3*c.radius), c.up(c.radius+c.whole(1, 100)), c.sign()
	height := span{0, c.up(c.tall())}
	c.aim(x, float64(side*y))
	c.block(span{x, x + c.up(20)}, around(y+c.lane().to), height)
	c.block(span{0, x}, span{float64(side * y), float64(side * (y + c.up(20)))}, pick(c.dice, height, height, span{0, c.rise()}))
	c.spot(x-c.radius-1, 0, 0)
}

func (c *course) corridor() {
	gap, length := c.size(pick(c.dice, c.near(c.width()), c.near(c.width()), c.scaled(c.width(), 0.5, 1.6))), c.up(300)
	left := c.snap(float64(gap / 2))
	height := span{0, c.up(c.tall())}
	c.aim(c.radius, left-float64(gap/2))
	c.block(span{0, length}, span{left, left + c.up(200)}, height)
	c.block(span{pick(c.dice, 0, 0, c.up(50)), length}, span{left - gap - c.up(200), left - gap}, height)
	if c.percent(30) {
		c.block(span{c.up(200), length}, span{left - gap, left}, pick(c.dice, height, span{0, c.rise()}))
	}
	if gap > c.width()+1 {
		c.spot(c.radius+1, left-float64(gap/2), 0)
	}
}

func (c *course) roof() {
	z := pick(c.dice, c.headroom(), c.headroom(), c.size(c.height+c.scaled(c.jump, 0, 1)))
	c.aim(0, 0)
	c.ceiling(span{0, c.up(pick(c.dice, 600.0, 200, 10))}, z)
	if z > c.height+c.FloorGap+1 {
		c.spot(c.radius+1, 0, 0)
	}
}

// ledge is about as high as a jump reaches, or high enough to fall from.
func (c *course) ledge() {
	z := c.size(pick(c.dice, c.near(c.jump), c.near(c.jump+c.radius), c.near(c.jump+c.step), c.scaled(c.height, 0.3, 3)))
	c.aim(0, 0)
	c.block(span{0, c.up(200 + c.width())}, c.lane(), span{0, z})
	c.spot(c.radius+c.whole(1, 50), 0, z)
	c.spot(c.radius+150, 0, z)
}

// crack is two blocks with a gap that the pawn may hang in, or drop through.
func (c *course) crack() {
	z := pick(c.dice, c.rise(), c.up(c.height))
	gap := c.size(pick(c.dice, c.near(c.width()), c.scaled(c.width(), 0, 1), 0.1))
	x := c.up(100 + c.width())
	other := pick(c.dice, z, z, c.size(c.near(z)), z+c.rise())
	c.aim(x+gap, 0)
	c.block(span{0, x}, c.lane(), span{0, z})
	c.block(span{x + gap, x + gap + c.up(200)}, c.lane(), span{0, other})
	c.spot(c.radius+1, 0, z)
	c.spot(x+float64(gap/2), 0, max(z, other)+c.whole(1, 80))
}

// tiles is a floor and a wall in pieces, which meet exactly or very nearly.
func (c *course) tiles() {
	tile, z, y := c.size(pick(c.dice, 100.0, 50, 150)), c.size(pick(c.dice, 10.0, 1)), c.up(c.radius+1)
	paved, misfit := c.percent(50), 0.0
	if c.Grid == 0 {
		misfit = pick(c.dice, 0, 0, 0.001, 0.05, 0.5)
	}
	x := 0.0
	for i := range c.count(2, 4) {
		off := float64(misfit * float64(i%2))
		if paved {
			c.block(span{x, x + tile}, c.lane(), span{0, z + off})
		}
		c.block(span{x, x + tile}, span{y - off, y + c.up(20)}, span{0, c.up(c.tall())})
		x += tile
	}
	c.aim(x, y+c.whole(0, 200))
	c.spot(c.radius+1, 0, z+misfit)
}

func (c *course) pillars() {
	for range c.count(1, 3) {
		x, y := c.snap(c.whole(0, 150)), c.snap(c.scaled(c.radius, -2, 2))
		edge := c.size(pick(c.dice, 30, 0.5, 5))
		height := pick(c.dice, c.up(c.tall()), c.rise(), c.size(c.jump))
		c.aim(x, y)
		c.block(span{x, x + edge}, span{y, y + edge}, span{0, height})
	}
	c.spot(c.radius+c.whole(1, 100), 0, c.up(c.tall())+c.rise())
}
