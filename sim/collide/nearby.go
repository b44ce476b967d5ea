package collide

import (
	"math"
	"slices"

	"github.com/retick/retick/sim/geom"
)

// Nearby remembers the solids round one place, which saves searching the level for each query. It changes no answer.
// The zero value is ready to use.
type Nearby struct {
	from   *tree
	region geom.Bounds
	centre geom.Vec3
	// margin, in cm, is far over the rounding error of float32 in the region, so a plane only rules out what the exact
	// test would.
	margin float64
	solids []*solid
	// planes has a separating plane for each solid. An actor moves little from one query to the next, so the plane that
	// ruled a solid out last time nearly always does so again, for the price of two dot products.
	planes []planeBlock
	// floor is the place among solids of what last stopped a move down. Tried first, it shortens the next such move, and
	// so rules out the most.
	floor int
}

// query is a capsule, its move, and how far from it a solid counts.
type query struct {
	Capsule
	move geom.Vec3
	skin float64
	// region is the box round all that counts.
	region geom.Bounds
	cull   cullQuery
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

// shorten tells the planes that only a share of the move is still of interest.
func (q *query) shorten(share float64) {
	q.cull.move = [3]float32{float32(q.move.X * share), float32(q.move.Y * share), float32(q.move.Z * share)}
}

// staticNear returns at least the solids that stand still in the query's region, and readies the query for their planes.
func (s *Scene) staticNear(q *query) *Nearby {
	if s.SkipLevel {
		return &s.nothing
	}
	n := s.nearby
	if n.from != s.static || !encloses(&n.region, &q.region) {
		n.refill(s.static, &q.region)
	}
	half := float64(q.Height*0.5) - q.Radius
	if half < 0 {
		half = 0
	}
	c := &q.cull
	c.middle[0], c.middle[1] = float32(q.Feet.X-n.centre.X), float32(q.Feet.Y-n.centre.Y)
	c.middle[2] = float32(q.Feet.Z - n.centre.Z + q.Radius + half)
	c.move[0], c.move[1], c.move[2] = float32(q.move.X), float32(q.move.Y), float32(q.move.Z)
	c.half, c.room = float32(half), float32(q.Radius+q.skin+n.margin)
	return n
}

func (n *Nearby) refill(from *tree, region *geom.Bounds) {
	// The spare room, in cm, lasts a running pawn some ticks, and covers its steps up and down.
	spare := geom.V(80, 80, 70)
	n.from, n.region = from, geom.Bounds{Min: region.Min.Sub(spare), Max: region.Max.Add(spare)}
	n.centre, n.margin = n.region.Centre(), float64(n.region.Max.Dist(n.region.Min)*1e-5)
	n.solids, n.floor = from.gather(n.solids[:0], &n.region), 0
	blocks := (len(n.solids) + lanes - 1) / lanes
	n.planes = slices.Grow(n.planes[:0], blocks)[:blocks]
	clear(n.planes)
	for i := len(n.solids); i < blocks*lanes; i++ {
		n.planes[i/lanes].offset[i%lanes] = unusedLane
	}
}

// candidates returns a bit for each of the solids from the first on, up to maxCulled, that its plane doesn't rule out.
func (n *Nearby) candidates(first int, q *query) uint64 {
	blocks := n.planes[uint(first)/lanes:]
	if len(blocks) > maxCulled/lanes {
		blocks = blocks[:maxCulled/lanes]
	}
	return cull(blocks, &q.cull)
}

// inRegion reports whether a solid's bounds meet the query's region. If not, the side that parts them becomes its plane.
func (n *Nearby) inRegion(i int, q *query) bool {
	if i >= len(n.solids) {
		return false // an unused lane, which a query that isn't finite fails to rule out
	}
	b, r := &n.solids[i].bounds, &q.region
	if meet(b, r) {
		return true
	}
	// The side with the widest gap is likely to last longest.
	var normal [3]float32
	widest, offset := math.Inf(-1), 0.0
	try := func(x, y, z float32, gap, reach float64) {
		if gap > widest {
			normal, widest, offset = [3]float32{x, y, z}, gap, reach
		}
	}
	try(1, 0, 0, r.Min.X-b.Max.X, b.Max.X-n.centre.X)
	try(-1, 0, 0, b.Min.X-r.Max.X, n.centre.X-b.Min.X)
	try(0, 1, 0, r.Min.Y-b.Max.Y, b.Max.Y-n.centre.Y)
	try(0, -1, 0, b.Min.Y-r.Max.Y, n.centre.Y-b.Min.Y)
	try(0, 0, 1, r.Min.Z-b.Max.Z, b.Max.Z-n.centre.Z)
	try(0, 0, -1, b.Min.Z-r.Max.Z, n.centre.Z-b.Min.Z)
	p, lane := &n.planes[uint(i)/lanes], uint(i)%lanes
	p.x[lane], p.y[lane], p.z[lane], p.tilt[lane], p.offset[lane] = normal[0], normal[1], normal[2], normal[2]*normal[2], float32(offset)
	return false
}

// setPlane gives a solid the plane with this unit normal that just touches it.
func (n *Nearby) setPlane(i int, normal geom.Vec3) {
	p, lane := &n.planes[uint(i)/lanes], uint(i)%lanes
	x, y, z := float32(normal.X), float32(normal.Y), float32(normal.Z)
	if z == p.z[lane] && x == p.x[lane] && y == p.y[lane] {
		return
	}
	s := n.solids[i]
	p.x[lane], p.y[lane], p.z[lane], p.tilt[lane] = x, y, z, float32(math.Abs(normal.Z))
	p.offset[lane] = float32(s.extent(normal) + normal.Dot(s.origin.Sub(n.centre)))
}
