package mesh

import (
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/sim/geom"
)

// In a map's own units.
const (
	// brushReach is half the width of the square that each face is cut from.
	brushReach = 1 << 20
	// onPlane is how near a corner must be to a plane to count as on it.
	onPlane = 1.0 / (1 << 12)
	// cornerGrid takes the rounding out of a corner, so that faces and brushes that share it agree on its bits.
	cornerGrid = 1 << 16
)

// brush is the convex solid behind all its planes.
type brush struct {
	line     int
	planes   []plane
	textures []string
	liquid   bool
}

type plane struct{ point, normal geom.Vec3 }

func (p plane) heightOf(point geom.Vec3) float64 { return point.Sub(p.point).Dot(p.normal) }

// add takes three points that run clockwise, seen from outside. Like the compilers, it drops a face that has no plane,
// or the plane of another.
func (b *brush) add(points [3]geom.Vec3, texture string) {
	p := plane{points[1], points[0].Sub(points[1]).Cross(points[2].Sub(points[1])).Unit()}
	repeats := func(q plane) bool { return q.normal.Dist(p.normal) < 1e-9 && math.Abs(q.heightOf(p.point)) <= onPlane }
	if p.normal.Len() > 0.5 && !slices.ContainsFunc(b.planes, repeats) {
		b.planes = append(b.planes, p)
	}
	if !slices.Contains(b.textures, texture) {
		b.textures = append(b.textures, strings.Clone(texture))
	}
}

// triangles returns nil if the planes enclose no space, or leave it open.
func (b *brush) triangles() (triangles []geom.Triangle) {
	const leastFaces = 4
	faces := 0
	for i, face := range b.planes {
		corners := face.square()
		for j, other := range b.planes {
			if j != i {
				corners = other.clip(corners)
			}
		}
		for c, p := range corners {
			if !(p.Dist(face.point) < brushReach/2) {
				return nil
			}
			corners[c] = geom.V(snap(p.X), snap(p.Y), snap(p.Z))
		}
		if corners = slices.Compact(corners); len(corners) >= 3 {
			faces++
		}
		for c := 2; c < len(corners); c++ {
			triangles = append(triangles, geom.Triangle{corners[0], corners[c-1], corners[c]})
		}
	}
	if faces < leastFaces {
		return nil
	}
	return triangles
}

// snap also turns −0 into 0.
func snap(x float64) float64 { return float64(math.Round(float64(x*cornerGrid))/cornerGrid) + 0 }

// square returns a huge one on the plane, counter-clockwise from outside.
func (p plane) square() []geom.Vec3 {
	across := geom.V(0, 0, 1)
	if math.Abs(p.normal.Z) > 0.5 {
		across = geom.V(1, 0, 0)
	}
	u := across.Cross(p.normal).Unit().Scale(brushReach)
	v := p.normal.Cross(u)
	return []geom.Vec3{p.point.Add(u).Add(v), p.point.Sub(u).Add(v), p.point.Sub(u).Sub(v), p.point.Add(u).Sub(v)}
}

// clip returns the part of a convex polygon that is behind the plane.
func (p plane) clip(polygon []geom.Vec3) []geom.Vec3 {
	if !slices.ContainsFunc(polygon, func(corner geom.Vec3) bool { return p.heightOf(corner) > onPlane }) {
		return polygon
	}
	kept := make([]geom.Vec3, 0, len(polygon)+1)
	for i, from := range polygon {
		to := polygon[(i+1)%len(polygon)]
		a, b := p.heightOf(from), p.heightOf(to)
		if a <= onPlane {
			kept = append(kept, from)
		}
		if min(a, b) < -onPlane && max(a, b) > onPlane {
			kept = append(kept, from.Lerp(to, a/(a-b)))
		}
	}
	return kept
}
