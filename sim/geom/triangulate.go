package geom

import (
	"math"
	"slices"
)

// Triangulate cuts a polygon of n corners into n − 2 triangles of the same winding. It may be concave, not quite flat,
// or joined to its holes by doubled edges. A convex one becomes a fan round its first corner. Repeated corners can give
// triangles with no area, and a polygon that crosses itself is cut somehow. The time taken grows at worst as n².
func Triangulate(corners []Vec3) []Triangle {
	if len(corners) < 3 {
		return nil
	}
	r := newRing(corners)
	triangles := make([]Triangle, 0, len(corners)-2)
	for tip, left := 1, len(corners); left > 2; left-- {
		tip = r.nextEar(tip, left)
		c := r.corners[tip]
		triangles = append(triangles, Triangle{corners[c.before], corners[tip], corners[c.after]})
		r.cut(tip)
		tip = c.after
	}
	return triangles
}

// ring is what is left of a polygon, flattened so that it runs counter-clockwise.
type ring struct {
	corners []ringCorner
	// dents are the corners, in order, that have at some time not turned left. Only they can reach into an ear.
	dents []int
	// work is what the search for ears may still spend.
	work int64
}

type ringCorner struct {
	flatPoint
	before, after int
	gone          bool
	// blocker is the dent that last kept this corner from being an ear, which most likely still does.
	blocker int
}

type flatPoint struct{ x, y float64 }

// leftOf is positive if p is to the left of the line from a to b.
func leftOf(a, b, p flatPoint) float64 {
	return float64((b.x-a.x)*(p.y-a.y)) - float64((b.y-a.y)*(p.x-a.x))
}

func newRing(points []Vec3) *ring {
	n := len(points)
	r := &ring{corners: make([]ringCorner, n), work: 8 * int64(n) * int64(n)}
	flatten := flattening(points)
	for i, p := range points {
		r.corners[i] = ringCorner{flatPoint: flatten(p), before: (i + n - 1) % n, after: (i + 1) % n}
	}
	for i := range r.corners {
		if r.turn(i) <= 0 {
			r.dents = append(r.dents, i)
		}
	}
	return r
}

// flattening drops the axis that the polygon faces most. That rounds nothing, so corners in line stay in line.
func flattening(points []Vec3) func(Vec3) flatPoint {
	var normal Vec3
	for i := 2; i < len(points); i++ {
		normal = normal.Add(points[i-1].Sub(points[0]).Cross(points[i].Sub(points[0])))
	}
	facing := func(toward, x, y float64) flatPoint {
		if toward < 0 {
			return flatPoint{y, x}
		}
		return flatPoint{x, y}
	}
	switch x, y, z := math.Abs(normal.X), math.Abs(normal.Y), math.Abs(normal.Z); {
	case z >= x && z >= y:
		return func(p Vec3) flatPoint { return facing(normal.Z, p.X, p.Y) }
	case y >= x:
		return func(p Vec3) flatPoint { return facing(normal.Y, p.Z, p.X) }
	}
	return func(p Vec3) flatPoint { return facing(normal.X, p.Y, p.Z) }
}

func (r *ring) triangleAt(i int) (a, b, c flatPoint) {
	tip := &r.corners[i]
	return r.corners[tip.before].flatPoint, tip.flatPoint, r.corners[tip.after].flatPoint
}

func (r *ring) turn(i int) float64 { return leftOf(r.triangleAt(i)) }

func (r *ring) cut(i int) {
	c := &r.corners[i]
	c.gone = true
	r.corners[c.before].after, r.corners[c.after].before = c.after, c.before
	for _, neighbour := range [2]int{c.before, c.after} {
		if place, listed := slices.BinarySearch(r.dents, neighbour); !listed && r.turn(neighbour) <= 0 {
			r.dents = slices.Insert(r.dents, place, neighbour)
		}
	}
}

// nextEar returns the first corner from start on that can be cut off. If none can, it returns the least harmful.
func (r *ring) nextEar(start, left int) int {
	if folded, ok := r.fold(); ok {
		return folded
	}
	flattest, i := start, start
	for ; left > 0 && r.work > 0; left, i = left-1, r.corners[i].after {
		r.work--
		if r.isEar(i) {
			return i
		}
		if math.Abs(r.turn(i)) < math.Abs(r.turn(flattest)) {
			flattest = i
		}
	}
	return flattest
}

// fold finds a corner that is repeated or is the tip of a spike with no width. Those go first, because no side of
// them is the inside.
func (r *ring) fold() (int, bool) {
	for _, i := range r.dents {
		if !r.corners[i].gone && r.isFold(i) {
			return i, true
		}
	}
	return 0, false
}

func (r *ring) isFold(i int) bool {
	a, b, c := r.triangleAt(i)
	return leftOf(a, b, c) == 0 && float64((b.x-a.x)*(c.x-b.x))+float64((b.y-a.y)*(c.y-b.y)) <= 0
}

func (r *ring) isEar(i int) bool {
	tip := &r.corners[i]
	if r.turn(i) <= 0 || r.blocks(tip.blocker, i) {
		return false
	}
	for _, dent := range r.dents {
		r.work--
		if r.blocks(dent, i) {
			tip.blocker = dent
			return false
		}
	}
	return true
}

// blocks reports whether a corner is in the way of cutting off the tip.
func (r *ring) blocks(corner, tip int) bool {
	p := &r.corners[corner]
	if p.gone || corner == tip || p.before == tip || p.after == tip {
		return false
	}
	a, b, c := r.triangleAt(tip)
	if leftOf(c, a, p.flatPoint) < 0 || leftOf(a, b, p.flatPoint) < 0 || leftOf(b, c, p.flatPoint) < 0 {
		return false
	}
	// Where the outline comes back to one of the ear's own corners, what matters is whether an edge leads into the ear.
	for _, t := range [3][3]flatPoint{{a, b, c}, {b, c, a}, {c, a, b}} {
		if p.flatPoint == t[0] {
			enters := func(q flatPoint) bool { return leftOf(t[0], t[1], q) > 0 && leftOf(t[2], t[0], q) > 0 }
			return enters(r.corners[p.before].flatPoint) || enters(r.corners[p.after].flatPoint)
		}
	}
	return true
}
