package collide

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

// Nearby remembers the solids round one place, which saves searching the level for each query. It changes no answer.
// The zero value is ready to use.
type Nearby struct {
	from   *tree
	region geom.Bounds
	solids []nearSolid
}

// nearSolid is a solid and a separating plane, which has all of the solid behind it. An actor moves little from one query to the next, so the
// plane that ruled a solid out last time nearly always does so again, for the price of two dot products.
type nearSolid struct {
	// The plane is relative to the region's least corner. With no normal, it rules nothing out.
	normal geom.Vec3
	offset float64
	// tilt is the size of the normal's Z.
	tilt  float64
	solid *solid
}

// planeMargin, in cm, is far over any rounding error, so a plane only rules out what the exact test would.
const planeMargin = 1e-5

func (f *nearSolid) setPlane(normal geom.Vec3, in *Nearby) {
	f.normal, f.tilt = normal, math.Abs(normal.Z)
	f.offset = f.solid.extent(normal) + normal.Dot(f.solid.origin.Sub(in.region.Min))
}

// query is a capsule, its move, and how far from it a solid counts.
type query struct {
	Capsule
	move geom.Vec3
	skin float64
	// region is the box round all that counts.
	region geom.Bounds
	// These are for the separating planes: the middle of the capsule's axis now and at the earliest hit so far, half the
	// axis, and the room needed round it.
	middle, end geom.Vec3
	half, room  float64
}

func (q *query) set(c *Capsule, move geom.Vec3, skin float64) {
	q.Feet, q.Radius, q.Height, q.move, q.skin = c.Feet, c.Radius, c.Height, move, skin
	wide := c.Radius + skin
	q.region.Min.X, q.region.Max.X = stretch(c.Feet.X-wide, c.Feet.X+wide, move.X)
	q.region.Min.Y, q.region.Max.Y = stretch(c.Feet.Y-wide, c.Feet.Y+wide, move.Y)
	q.region.Min.Z, q.region.Max.Z = stretch(c.Feet.Z-skin, c.Feet.Z+c.Height+skin, move.Z)
}

func stretch(least, most, by float64) (float64, float64) {
	if by < 0 {
		return least + by, most
	}
	return least, most + by
}

// staysBehind reports whether the separating plane keeps its solid out of reach for the whole move.
func (q *query) staysBehind(f *nearSolid) bool {
	wanted := f.offset + float64(f.tilt*q.half) + q.room
	return f.normal.Dot(q.middle) > wanted && f.normal.Dot(q.end) > wanted
}

// staticNear returns at least the solids that stand still in the query's region, in no order.
func (s *Scene) staticNear(q *query) []nearSolid {
	if s.SkipLevel {
		return nil
	}
	n := s.nearby
	if n.from != s.static || !encloses(&n.region, &q.region) {
		s.refill(n, &q.region)
	}
	low, length := q.axis(n.region.Min)
	q.half, q.room = float64(length/2), q.Radius+q.skin+planeMargin
	q.middle = geom.V(low.X, low.Y, low.Z+q.half)
	q.end = q.middle.Add(q.move)
	return n.solids
}

func (s *Scene) refill(n *Nearby, region *geom.Bounds) {
	// The margin, in cm, lasts a running pawn some ticks, and covers its steps up and down.
	margin := geom.V(50, 50, 70)
	n.from, n.region = s.static, geom.Bounds{Min: region.Min.Sub(margin), Max: region.Max.Add(margin)}
	s.found = s.static.gather(s.found[:0], &n.region)
	n.solids = n.solids[:0]
	for _, near := range s.found {
		n.solids = append(n.solids, nearSolid{solid: near})
	}
}
