package oracle

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Hull is a shape at a place: an upright capsule, a sphere, or a box turned any way.
type Hull struct {
	Centre geom.Vec3
	// half is half the size along each of the hull's own axes. A capsule's radius is its X.
	half geom.Vec3
	box  bool
	// turn is a box's rotation, or zero for none.
	turn geom.Quat
}

var up = geom.V(0, 0, 1)

// Pawn returns a pawn's shape with its feet at a place. A height of zero means the standing one.
func Pawn(shape sim.Shape, feet geom.Vec3, height float64) Hull {
	if height <= 0 {
		height = shape.Height
	}
	if !shape.Box {
		height = max(height, 2*shape.Radius)
	}
	return Hull{Centre: feet.AddScaled(up, height/2), half: geom.V(shape.Radius, shape.Radius, height/2), box: shape.Box}
}

// Body returns a rigid body's shape.
func Body(body *sim.Body, centre geom.Vec3, rot geom.Quat) Hull {
	if r := body.Sphere; r > 0 {
		return Hull{Centre: centre, half: geom.V(r, r, r)}
	}
	return Hull{Centre: centre, half: body.Box.Scale(0.5), box: true, turn: rot.Unit()}
}

// Moved returns the hull, moved.
func (h Hull) Moved(by geom.Vec3) Hull {
	h.Centre = h.Centre.Add(by)
	return h
}

// Grown returns the hull with a margin on every side.
func (h Hull) Grown(margin float64) Hull {
	h.half = h.half.Add(geom.V(margin, margin, margin))
	return h
}

// Feet returns the middle of an upright hull's underside.
func (h Hull) Feet() geom.Vec3 { return h.Centre.AddScaled(up, -h.half.Z) }

// Core returns the radius of the largest ball that fits in the hull.
func (h Hull) Core() float64 { return min(h.half.X, h.half.Y, h.half.Z) }

// Bounds returns a box round the hull.
func (h Hull) Bounds() geom.Bounds {
	half := h.half
	if h.turned() {
		r := half.Len()
		half = geom.V(r, r, r)
	}
	return geom.Bounds{Min: h.Centre.Sub(half), Max: h.Centre.Add(half)}
}

func (h *Hull) turned() bool { return h.turn != geom.Quat{} }

// Contact is how a hull stands to one face.
type Contact struct {
	// Gap is the distance between them; where they overlap, it is minus the depth. Past a box's edges and corners it
	// may be less than the distance, but it is zero exactly when they touch.
	Gap float64
	// Normal is the direction in which moving the hull widens the gap fastest.
	Normal geom.Vec3
	// Point is the nearest point of the face. For a box, only its place along Normal is exact.
	Point geom.Vec3
	// Face is valid until its site is next asked about another time.
	Face *Face
}

// contact measures the hull against a face. It may give up and return false once the gap must be more than reach.
func (h *Hull) contact(f *Face, reach float64) (Contact, bool) {
	t := geom.Triangle{f.Triangle[0].Sub(h.Centre), f.Triangle[1].Sub(h.Centre), f.Triangle[2].Sub(h.Centre)}
	c := Contact{Face: f}
	if h.box {
		c.Gap, c.Normal, c.Point = h.boxGap(t)
	} else {
		radius, stem := h.half.X, h.half.Z-h.half.X
		if math.Abs(t[0].Dot(f.Up))-stem*f.Up.Z-radius > reach {
			return c, false
		}
		c.Gap, c.Normal, c.Point = stemGap(stem, &t, f.Up)
		c.Gap -= radius
	}
	c.Point = c.Point.Add(h.Centre)
	return c, c.Gap <= reach
}

// stemGap measures from a triangle to the upright segment that reaches stem above and below the origin.
func stemGap(stem float64, t *geom.Triangle, normal geom.Vec3) (gap float64, away, point geom.Vec3) {
	height := t[0].Dot(normal)
	if height > 0 {
		normal, height = normal.Neg(), -height
	}
	// The point of the segment that is nearest to the plane is an end, unless the segment passes through it.
	var near geom.Vec3
	if normal.Z != 0 {
		near.Z = clamp(height/normal.Z, stem)
	}
	gap = near.Dot(normal) - height
	if point = near.AddScaled(normal, -gap); covers(t, normal, point) {
		return gap, normal, point
	}
	best, between := math.Inf(1), geom.Vec3{}
	for i := range t {
		onEdge, onStem := nearestToStem(stem, t[i], t[(i+1)%3])
		if d := onStem.Sub(onEdge); d.Dot(d) < best {
			best, between, point = d.Dot(d), d, onEdge
		}
	}
	if gap = math.Sqrt(best); gap == 0 {
		return 0, normal, point
	}
	return gap, between.Scale(1 / gap), point
}

func clamp(x, limit float64) float64 {
	switch {
	case x > limit:
		return limit
	case x < -limit:
		return -limit
	}
	return x
}

// covers reports whether a point of the triangle's plane lies in the triangle.
func covers(t *geom.Triangle, normal, p geom.Vec3) bool {
	a, b, c := t[0].Sub(p), t[1].Sub(p), t[2].Sub(p)
	u, v, w := a.Cross(b).Dot(normal), b.Cross(c).Dot(normal), c.Cross(a).Dot(normal)
	return u >= 0 && v >= 0 && w >= 0 || u <= 0 && v <= 0 && w <= 0
}

// nearestToStem returns the nearest points of the edge from a to b and of the upright segment.
func nearestToStem(stem float64, a, b geom.Vec3) (onEdge, onStem geom.Vec3) {
	edge := b.Sub(a)
	share := func(along, length2 float64) float64 {
		if length2 == 0 {
			return 0
		}
		return clamp(along/length2-0.5, 0.5) + 0.5
	}
	onEdge = a.AddScaled(edge, share(-a.Flat().Dot(edge), edge.Flat().Dot(edge)))
	if onStem.Z = clamp(onEdge.Z, stem); onStem.Z != onEdge.Z {
		onEdge = a.AddScaled(edge, share(onStem.Sub(a).Dot(edge), edge.Dot(edge)))
		onStem.Z = clamp(onEdge.Z, stem)
	}
	return onEdge, onStem
}

// boxGap measures from a triangle to the box at the origin, along whichever separating axis parts them most.
func (h *Hull) boxGap(t geom.Triangle) (gap float64, away, point geom.Vec3) {
	if h.turned() {
		back := h.turn.Inverse()
		t = geom.Triangle{back.Rotate(t[0]), back.Rotate(t[1]), back.Rotate(t[2])}
	}
	gap = math.Inf(-1)
	try := func(axis geom.Vec3) {
		if axis = axis.Unit(); axis == (geom.Vec3{}) {
			return
		}
		extent := h.half.Dot(axis.Max(axis.Neg()))
		a, b, c := t[0].Dot(axis), t[1].Dot(axis), t[2].Dot(axis)
		near := max(a, b, c)
		if low := min(a, b, c); low > -near {
			axis, near = axis.Neg(), -low
		}
		if -near-extent > gap {
			gap, away = -near-extent, axis
		}
	}
	try(t[1].Sub(t[0]).Cross(t[2].Sub(t[0])))
	for _, axis := range [3]geom.Vec3{{Z: 1}, {X: 1}, {Y: 1}} {
		try(axis)
		for i := range t {
			try(axis.Cross(t[(i+1)%3].Sub(t[i])))
		}
	}
	corner := geom.V(h.half.X*sign(away.X), h.half.Y*sign(away.Y), h.half.Z*sign(away.Z))
	point = corner.AddScaled(away, gap).Neg()
	if h.turned() {
		return gap, h.turn.Rotate(away), h.turn.Rotate(point)
	}
	return gap, away, point
}

func sign(x float64) float64 {
	if x == 0 {
		return 0
	}
	return math.Copysign(1, x)
}
