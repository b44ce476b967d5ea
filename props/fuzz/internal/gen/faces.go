package gen

import "github.com/retick/retick/sim/geom"

// These obstacles are made of polygons, at any angle.

// pitch is the angle of a slope: at the limit, or anywhere from level to sheer.
func (c *course) pitch() float64 {
	return pick(c.dice, c.near(c.slope), c.near(c.slope), c.whole(3, c.slope), c.whole(c.slope/2, c.slope), c.steep())
}

func (c *course) steep() float64 { return c.whole(c.slope+1, 89) }

// direction returns the horizontal and the vertical part of a line at an angle.
func direction(degrees, length float64) (run, rise float64) {
	sin, cos := geom.SinCos(degrees)
	return float64(length * cos), float64(length * sin)
}

// corner is two walls that meet at any angle, seen from inside or outside, upright or leaning.
func (c *course) corner() {
	angle := pick(c.dice, c.whole(5, 179), c.whole(5, 179), c.near(90), c.whole(20, 89), c.whole(91, 150), c.whole(181, 350))
	length := float64(10 * c.radius)
	axis := 180 + pick(c.dice, 0, c.whole(-30, 30))
	arms := [2]geom.Vec3{geom.V(length, 0, 0).Turn(axis - float64(angle/2)), geom.V(length, 0, 0).Turn(axis + float64(angle/2))}
	lean := geom.V(0, 0, c.tall())
	if c.percent(30) {
		lean.X, lean.Y = c.scaled(lean.Z, -0.5, 0.9), c.scaled(lean.Z, -0.3, 0.3)
	}
	apex := geom.V(c.up(-min(0, arms[0].X, arms[1].X)-min(0, lean.X)), 0, 0)
	c.aim(apex.X, 0)
	c.behind = ahead
	c.sheet(apex, apex.Add(arms[0]), lean)
	if c.percent(15) {
		lean = geom.V(0, 0, c.rise())
	}
	c.sheet(apex, apex.Add(arms[1]), lean)
}

// incline is a slope up to a crest, and then a plateau, a way down, a drop or another slope.
func (c *course) incline() {
	foot := pick(c.dice, 0, 0, 0, c.rise())
	run, rise := direction(c.pitch(), pick(c.dice, 200.0, 60, 400, 700))
	top := foot + rise
	c.aim(run, 0)
	c.ramp(span{0, run}, span{foot, top})
	on, lift := direction(pick(c.dice, 0, 0, -c.pitch(), -c.pitch(), c.pitch()), 300)
	if c.percent(85) {
		c.ramp(span{run, run + on}, span{top, top + lift})
	}
	high := max(top, top+lift)
	if c.percent(15) {
		c.behind = up
		c.ramp(span{0, run + on}, span{top + c.headroom(), top + c.headroom()})
		return
	}
	c.spot(max(c.radius+1, float64(run/2)), 0, high+c.whole(1, 50))
	c.spot(max(c.radius+1, run+float64(on/2)), 0, high)
	c.sideWall(c.up(run+on), high)
}

// wedge is two faces that meet in a crease, which may itself slope, across the pawn's way or along it.
func (c *course) wedge() {
	length := float64(8 * c.radius)
	run, rise := direction(pick(c.dice, c.steep(), c.steep(), c.pitch()), length)
	otherRun, otherRise := direction(pick(c.dice, c.steep(), c.steep(), c.pitch()), length)
	along, climb := direction(pick(c.dice, 0, 0, c.whole(1, c.slope), c.near(c.slope), c.steep()), 2*length)
	crease, sides := geom.V(along, 0, climb), [2]geom.Vec3{geom.V(0, run, rise), geom.V(0, -otherRun, otherRise)}
	from := geom.Vec3{}
	if c.percent(30) {
		crease, sides = crease.Turn(90), [2]geom.Vec3{sides[0].Turn(90), sides[1].Turn(90)}
		from = geom.V(run, -float64(along/2), 0)
	}
	middle := from.AddScaled(crease, 0.5)
	c.aim(middle.X, middle.Y)
	c.sheet(from, from.Add(sides[0]), crease)
	c.sheet(from, from.Add(sides[1]), crease)
	c.spot(max(c.radius+1, c.up(middle.X)), c.whole(-20, 20), c.up(climb+max(rise, otherRise)))
}

// funnel is three or more steep faces that leave no way down.
func (c *course) funnel() {
	faces, rim := c.count(3, 5), c.scaled(c.radius, 2, 5)
	depth, turn := c.scaled(rim, 0.6, 3), c.whole(0, 359)
	tip := geom.V(rim, 0, 0)
	corner := func(i int) geom.Vec3 { return tip.Add(geom.V(rim, 0, depth).Turn(turn + float64(360*(i%faces)/faces))) }
	c.aim(rim, 0)
	for i := range faces {
		c.polygon(tip, corner(i), corner(i+1))
	}
	for range 2 {
		c.spot(rim+c.whole(-20, 20), c.whole(-20, 20), depth)
	}
}

// overhang is a ceiling that comes down to meet the floor, or a slope.
func (c *course) overhang() {
	run, drop := direction(pick(c.dice, c.whole(5, 85), c.whole(2, 15)), 3*c.height)
	mouth := c.height + c.whole(5, 60)
	c.aim(run, 0)
	c.behind = up
	c.ramp(span{0, run}, span{mouth, mouth - drop})
	c.behind = down
	if c.percent(35) {
		along, rise := direction(c.whole(3, c.slope), 3*c.height)
		c.ramp(span{0, along}, span{0, rise})
	}
}

// slivers is a floor, ramp or wall of long thin triangles.
func (c *course) slivers() {
	run, rise := direction(pick(c.dice, 90, 0.5, c.pitch()), 400)
	y, tip := -c.radius, geom.V(0, c.whole(-50, 50), 0)
	at := func(y float64) geom.Vec3 { return geom.V(run, y, rise) }
	c.aim(run, 0)
	c.behind = ahead.Add(down)
	c.polygon(tip, at(c.lane().from), at(y))
	for range c.count(1, 3) {
		next := y + pick(c.dice, 1, 0.01, 0.1, c.radius)
		c.polygon(tip, at(y), at(next))
		y = next
	}
	c.polygon(tip, at(y), at(y+c.lane().to))
}

// terrain is rolling or jagged ground that rises out of the floor.
func (c *course) terrain() {
	const columns, rows = 4, 3
	cell := c.scaled(c.radius, 1, 5)
	highest := c.scaled(cell, 0.1, 1.6)
	var points [columns][rows]geom.Vec3
	for x := range points {
		for y := range rows {
			points[x][y] = geom.V(float64(cell*float64(x)), float64(cell*float64(y-1)), 0)
			if x > 0 {
				points[x][y].Z = c.whole(0, highest)
			}
		}
	}
	for x := range columns - 1 {
		for y := range rows - 1 {
			c.polygon(points[x][y], points[x+1][y], points[x+1][y+1])
			c.polygon(points[x][y], points[x+1][y+1], points[x][y+1])
		}
	}
	c.aim(cell, 0)
	c.spot(c.radius+c.scaled(cell, 0.5, 2), c.scaled(cell, -0.5, 0.5), highest+1)
}

// rubble is triangles that lie anyhow.
func (c *course) rubble() {
	size := c.scaled(c.height, 0.5, 2)
	point := func() geom.Vec3 {
		return geom.V(c.whole(0, size), c.scaled(size, -0.6, 0.6), c.scaled(size, -0.2, 0.7))
	}
	for range c.count(2, 5) {
		if t := (geom.Triangle{point(), point(), point()}); t.Area() > 0 {
			c.polygon(t[:]...)
		}
	}
	c.aim(float64(size/2), 0)
	c.spot(c.radius+float64(size/2), 0, size)
}
