package collide

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

// Capsule is an upright capsule. With a Height of twice its Radius it is a sphere.
type Capsule struct {
	// Feet is its lowest point.
	Feet           geom.Vec3
	Radius, Height float64
}

// At returns the same capsule with its feet somewhere else.
func (c *Capsule) At(feet geom.Vec3) *Capsule { return &Capsule{feet, c.Radius, c.Height} }

func (c *Capsule) bounds() geom.Bounds {
	return geom.Bounds{
		Min: geom.V(c.Feet.X-c.Radius, c.Feet.Y-c.Radius, c.Feet.Z),
		Max: geom.V(c.Feet.X+c.Radius, c.Feet.Y+c.Radius, c.Feet.Z+c.Height),
	}
}

// axis returns the lower end of the line that the capsule is wrapped round, relative to origin, and the line's length.
func (c *Capsule) axis(origin geom.Vec3) (low geom.Vec3, length float64) {
	low = c.Feet.Sub(origin)
	low.Z += c.Radius
	if length = c.Height - c.Radius - c.Radius; length < 0 {
		length = 0
	}
	return low, length
}

// solid is one convex obstacle: a triangle, or a block, which is a box turned about the vertical and rounded off.
// Another capsule is a block with no width.
type solid struct {
	bounds geom.Bounds
	// origin is what a and b are relative to.
	origin geom.Vec3
	// a and b are a triangle's other corners, or a block's least and greatest ones.
	a, b geom.Vec3
	// facing is a triangle's unit normal, zero if it has no area; or the direction of a block's X axis.
	facing geom.Vec3
	// twiceArea is a triangle's, and round is the radius of a block's edges.
	twiceArea, round float64
	shape            *shape
	// order settles ties. For what stands still, it is the index of the first triangle.
	order int32
	block bool
}

// shape is what the solids of one mesh, box, polygon or actor have in common.
type shape struct {
	name          string
	box           int
	moving, actor bool
}

// flatSliver is the ratio of width to length under which a triangle's normal is mostly rounding error.
const flatSliver = 1e-6

func triangleSolid(t geom.Triangle, of *shape, order int) solid {
	a, b := t[1].Sub(t[0]), t[2].Sub(t[0])
	s := solid{bounds: t.Bounds(), origin: t[0], a: a, b: b, shape: of, order: int32(order)}
	if cross := a.Cross(b); cross.Len() > flatSliver*max(a.Dot(a), b.Dot(b)) {
		s.facing, s.twiceArea = cross.Unit(), cross.Len()
	}
	return s
}

func boxSolid(box geom.Bounds, of *shape, order int) solid {
	return solid{
		bounds: box, origin: box.Min, b: box.Max.Sub(box.Min), facing: geom.V(1, 0, 0),
		shape: of, order: int32(order), block: true,
	}
}

func capsuleSolid(c *Capsule, of *shape, order int) solid {
	low, length := c.axis(c.Feet)
	return solid{
		bounds: c.bounds(), origin: c.Feet, a: low, b: geom.V(0, 0, low.Z+length), facing: geom.V(1, 0, 0),
		round: c.Radius, shape: of, order: int32(order), block: true,
	}
}

// approach is how an upright line lies from a solid, before either is rounded off. It is small enough for registers.
type approach struct {
	// normal leads from the solid's nearest point to the line.
	normal geom.Vec3
	// distance is zero or less if the line goes through the solid: it must then move that far back along normal.
	distance float64
}

// nearest takes the line's lower end, relative to the solid's origin, and its length.
func (s *solid) nearest(low geom.Vec3, length float64) approach {
	if s.block {
		return s.nearestOnBlock(low, length)
	}
	return s.nearestOnTriangle(low, length)
}

// nearestPoint returns the point of the solid that an approach leads from. Beside the line, it prefers a low one.
func (s *solid) nearestPoint(low geom.Vec3, length float64, at approach) geom.Vec3 {
	point := low.AddScaled(at.normal, -at.distance)
	switch {
	case at.normal.Z < 0:
		point.Z += length
	case at.normal.Z > 0:
	case s.block:
		point.Z = clamp(low.Z, s.a.Z, s.b.Z)
	case s.nearestToPoint(low).normal.Z < 0:
		beside, _ := s.nearestInPlan(low)
		point.Z = clamp(beside.Z, low.Z, low.Z+length)
	}
	return point
}

func (s *solid) nearestOnBlock(low geom.Vec3, length float64) approach {
	low = s.unturn(low)
	on := geom.V(clamp(low.X, s.a.X, s.b.X), clamp(low.Y, s.a.Y, s.b.Y), clamp(low.Z, s.a.Z, s.b.Z))
	found := across(geom.V(low.X-on.X, low.Y-on.Y, clamp(on.Z, low.Z, low.Z+length)-on.Z))
	if found.distance == 0 {
		found = s.wayOutOfBlock(low, length)
	}
	return approach{s.turn(found.normal), found.distance}
}

func (s *solid) wayOutOfBlock(low geom.Vec3, length float64) approach {
	best := approach{geom.V(0, 0, 1), low.Z - s.b.Z}
	for _, side := range [...]approach{
		{geom.V(1, 0, 0), low.X - s.b.X}, {geom.V(-1, 0, 0), s.a.X - low.X},
		{geom.V(0, 1, 0), low.Y - s.b.Y}, {geom.V(0, -1, 0), s.a.Y - low.Y},
		{geom.V(0, 0, -1), s.a.Z - low.Z - length},
	} {
		if side.distance > best.distance {
			best = side
		}
	}
	return best
}

// extent returns how far the solid reaches from its origin in a unit direction. A block must not be turned.
func (s *solid) extent(way geom.Vec3) float64 {
	if s.block {
		return positive(float64(way.X*s.b.X)) + positive(float64(way.Y*s.b.Y)) + positive(float64(way.Z*s.b.Z))
	}
	a, b := way.Dot(s.a), way.Dot(s.b)
	return positive(a + positive(b-a))
}

// turn takes a direction from a block's own axes to the world's.
func (s *solid) turn(v geom.Vec3) geom.Vec3 {
	cos, sin := s.facing.X, s.facing.Y
	return geom.V(float64(v.X*cos)-float64(v.Y*sin), float64(v.X*sin)+float64(v.Y*cos), v.Z)
}

func (s *solid) unturn(v geom.Vec3) geom.Vec3 {
	cos, sin := s.facing.X, s.facing.Y
	return geom.V(float64(v.X*cos)+float64(v.Y*sin), float64(v.Y*cos)-float64(v.X*sin), v.Z)
}

// touching is the distance, in cm, under which the direction between two points is noise.
const touching = 1e-9

func across(apart geom.Vec3) approach {
	distance := math.Sqrt(apart.Dot(apart))
	if distance < touching {
		return approach{}
	}
	return approach{geom.V(apart.X/distance, apart.Y/distance, apart.Z/distance), distance}
}

// positive is max(x, 0) with no branch to mispredict.
func positive(x float64) float64 { return float64((x + math.Abs(x)) * 0.5) }

// clamp avoids the built-in min and max, whose handling of NaN is slow.
func clamp(x, least, most float64) float64 {
	if x < least {
		return least
	}
	if x > most {
		return most
	}
	return x
}
