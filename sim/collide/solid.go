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
func (c Capsule) At(feet geom.Vec3) Capsule { return Capsule{feet, c.Radius, c.Height} }

// Bounds returns the box round the capsule.
func (c Capsule) Bounds() geom.Bounds {
	return geom.Bounds{
		Min: geom.V(c.Feet.X-c.Radius, c.Feet.Y-c.Radius, c.Feet.Z),
		Max: geom.V(c.Feet.X+c.Radius, c.Feet.Y+c.Radius, c.Feet.Z+c.Height),
	}
}

// axis returns the lower end of the line that the capsule is wrapped round, relative to origin, and the line's length.
func (c Capsule) axis(origin geom.Vec3) (low geom.Vec3, length float64) {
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
	round  float64
	shape  *shape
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
		s.facing = cross.Unit()
	}
	return s
}

func boxSolid(box geom.Bounds, of *shape, order int) solid {
	return solid{
		bounds: box, origin: box.Min, b: box.Max.Sub(box.Min), facing: geom.V(1, 0, 0),
		shape: of, order: int32(order), block: true,
	}
}

func capsuleSolid(c Capsule, of *shape, order int) solid {
	low, length := c.axis(c.Feet)
	return solid{
		bounds: c.Bounds(), origin: c.Feet, a: low, b: geom.V(0, 0, low.Z+length), facing: geom.V(1, 0, 0),
		round: c.Radius, shape: of, order: int32(order), block: true,
	}
}

// approach is where an upright line is nearest to a solid, before either is rounded off.
type approach struct {
	// point is on the solid, relative to its origin, and normal leads from there to the line.
	point, normal geom.Vec3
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

func (s *solid) nearestOnBlock(low geom.Vec3, length float64) approach {
	low = s.unturn(low)
	on := geom.V(clamp(low.X, s.a.X, s.b.X), clamp(low.Y, s.a.Y, s.b.Y), clamp(low.Z, s.a.Z, s.b.Z))
	apart := geom.V(low.X-on.X, low.Y-on.Y, clamp(on.Z, low.Z, low.Z+length)-on.Z)
	found := between(on, apart)
	if found.distance == 0 {
		found = s.wayOutOfBlock(on, low, length)
	}
	found.point, found.normal = s.turn(found.point), s.turn(found.normal)
	return found
}

func (s *solid) wayOutOfBlock(on, low geom.Vec3, length float64) approach {
	best := approach{on, geom.V(0, 0, 1), low.Z - s.b.Z}
	for _, side := range [...]approach{
		{on, geom.V(1, 0, 0), low.X - s.b.X}, {on, geom.V(-1, 0, 0), s.a.X - low.X},
		{on, geom.V(0, 1, 0), low.Y - s.b.Y}, {on, geom.V(0, -1, 0), s.a.Y - low.Y},
		{on, geom.V(0, 0, -1), s.a.Z - low.Z - length},
	} {
		if side.distance > best.distance {
			best = side
		}
	}
	return best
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

func between(point, apart geom.Vec3) approach {
	distance := math.Sqrt(apart.Dot(apart))
	if distance < touching {
		return approach{point: point}
	}
	return approach{point, geom.V(apart.X/distance, apart.Y/distance, apart.Z/distance), distance}
}

// clamp spares the built-in min and max their care for NaN, which is slow.
func clamp(x, least, most float64) float64 {
	if x < least {
		return least
	}
	if x > most {
		return most
	}
	return x
}
