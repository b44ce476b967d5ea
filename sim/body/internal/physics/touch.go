package physics

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

// tiny is a length below which a direction can't be trusted.
const tiny = 1e-6

// touch is where a shape meets, or nearly meets, another.
type touch struct {
	// normal points from the other shape to the first, and gap is the distance along it; an overlap is negative.
	normal geom.Vec3
	gap    float64
	// points are on the first shape.
	points [maxCorners]point
	count  int
}

type point struct {
	pos geom.Vec3
	gap float64
}

// touchSolid reports whether two solids are within margin of each other, and where.
func (t *touch) touchSolid(a, b *solid, margin float64) bool {
	switch {
	case a.pos.Dist(b.pos) > a.Outer()+b.Outer()+margin:
		return false
	case a.round():
		normal, distance := b.away(a.pos)
		t.atSphere(a, normal, distance)
	case b.round():
		normal, distance := a.away(b.pos)
		t.atPoint(b.pos.AddScaled(normal, -distance), normal.Neg(), distance-b.Radius)
	default:
		return t.touchHulls(&hull{box: a}, &hull{box: b}, margin)
	}
	return t.gap <= margin
}

// touchTriangle is touchSolid for a triangle, whose point nearest to the solid's centre is given.
func (t *touch) touchTriangle(a *solid, triangle *geom.Triangle, nearest geom.Vec3, margin float64) bool {
	offset := a.pos.Sub(nearest)
	distance := offset.Len()
	switch {
	case distance > a.Outer()+margin:
		return false
	case !a.round():
		return t.touchHulls(&hull{box: a}, &hull{triangle: triangle}, margin)
	case distance < tiny:
		offset = upward(triangle.Normal())
	}
	t.atSphere(a, offset.Unit(), distance)
	return true
}

func (t *touch) atSphere(a *solid, normal geom.Vec3, distance float64) {
	t.atPoint(a.pos.AddScaled(normal, -a.Radius), normal, distance-a.Radius)
}

func (t *touch) atPoint(pos, normal geom.Vec3, gap float64) {
	t.normal, t.gap, t.count = normal, gap, 1
	t.points[0] = point{pos, gap}
}

func upward(v geom.Vec3) geom.Vec3 {
	if v.Z < 0 {
		return v.Neg()
	}
	return v
}

// away returns the shortest way from the solid's surface to p, and its length, which is negative inside.
func (s *solid) away(p geom.Vec3) (direction geom.Vec3, distance float64) {
	offset := p.Sub(s.nearest(p))
	if length := offset.Len(); length >= tiny {
		return offset.Unit(), length - s.Radius
	}
	distance = math.Inf(-1)
	for i := 2; i >= 0; i-- {
		along := s.axes[i].Dot(p.Sub(s.pos))
		if out := math.Abs(along) - component(s.Half, i); out > distance {
			direction, distance = s.axes[i].Scale(sign(along)), out
		}
	}
	return direction, distance - s.Radius
}

func component(v geom.Vec3, i int) float64 { return [3]float64{v.X, v.Y, v.Z}[i] }

func sign(x float64) float64 {
	if x < 0 {
		return -1
	}
	return 1
}

// touchPawn is touchSolid for a pawn with its feet at pos. A pawn that has got right inside a body lets go of it.
func (t *touch) touchPawn(a *solid, p *Pawn, pos geom.Vec3, margin float64) bool {
	half := float64(p.Height / 2)
	centre := pos.Add(geom.V(0, 0, half))
	shape := Shape{Half: geom.V(p.Radius, p.Radius, half)}
	if a.pos.Dist(centre) > a.Outer()+shape.Outer()+margin {
		return false
	}
	if !p.Box {
		shape, centre = Shape{Radius: p.Radius}, nearestOnAxis(a, centre, max(half-p.Radius, 0))
	}
	other := place(shape, centre, geom.Quat{W: 1})
	if centre.Dist(a.nearest(centre)) < tiny || !t.touchSolid(a, &other, margin) {
		return false
	}
	// Pressing down would squeeze the body out from under the pawn at any speed.
	if t.normal.Z < 0 {
		t.normal = t.normal.Flat().Unit()
	}
	return t.normal != geom.Vec3{}
}

// nearestOnAxis returns the point nearest to a solid on the vertical line that reaches so far either side of centre.
func nearestOnAxis(a *solid, centre geom.Vec3, reach float64) geom.Vec3 {
	const rounds = 6
	onAxis, onSolid := centre, a.pos
	for range rounds {
		onAxis.Z = max(centre.Z-reach, min(centre.Z+reach, onSolid.Z))
		onSolid = a.nearest(onAxis)
	}
	return onAxis
}

// nearestOnTriangle returns the point of a triangle that is nearest to p.
func nearestOnTriangle(t *geom.Triangle, p geom.Vec3) geom.Vec3 {
	normal := t.Normal()
	nearest, least := p.AddScaled(normal, normal.Dot(t[0].Sub(p))), math.Inf(1)
	for i, from := range t {
		to := t[(i+1)%3]
		if to.Sub(from).Cross(p.Sub(from)).Dot(normal) > 0 {
			continue
		}
		if q := nearestOnSegment(from, to, p); q.Dist(p) < least {
			nearest, least = q, q.Dist(p)
		}
	}
	return nearest
}

func nearestOnSegment(from, to, p geom.Vec3) geom.Vec3 {
	along := to.Sub(from)
	square := along.Dot(along)
	if square == 0 {
		return from
	}
	return from.AddScaled(along, max(0, min(1, p.Sub(from).Dot(along)/square)))
}

// crosses reports whether a path that starts off the triangle reaches or passes through it.
func crosses(t *geom.Triangle, from, to geom.Vec3) bool {
	// seam widens the triangle, so that no path slips between two that share an edge.
	const seam = 1e-3
	normal := t.Normal()
	before, after := normal.Dot(from.Sub(t[0])), normal.Dot(to.Sub(t[0]))
	if math.Abs(before) < tiny || sign(before)*after >= tiny {
		return false
	}
	at := to
	if before != after {
		at = from.Lerp(to, min(1, before/(before-after)))
	}
	return nearestOnTriangle(t, at).Dist(at) <= seam
}
