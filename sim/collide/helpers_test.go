package collide

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const radius, height, skin = 34.0, 176.0, 0.1

func capsuleAt(x, y, z float64) *Capsule { return &Capsule{geom.V(x, y, z), radius, height} }

func levelOf(triangles ...geom.Triangle) *sim.Level {
	return &sim.Level{Meshes: []sim.Mesh{{Triangles: triangles}}}
}

func box(x0, y0, z0, x1, y1, z1 float64) sim.Box {
	return sim.Box{Bounds: geom.Bounds{Min: geom.V(x0, y0, z0), Max: geom.V(x1, y1, z1)}}
}

func sceneOf(boxes ...sim.Box) *Scene { return NewScene(&sim.Level{Boxes: boxes}) }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func randomPoint(r *rand.Rand, size float64) geom.Vec3 {
	return geom.V(r.Float64()-0.5, r.Float64()-0.5, r.Float64()-0.5).Scale(2 * size)
}

// randomTriangle is often upright, level, a sliver, a line or a point.
func randomTriangle(r *rand.Rand) geom.Triangle {
	t := geom.Triangle{randomPoint(r, 200), randomPoint(r, 200), randomPoint(r, 200)}
	switch r.IntN(8) {
	case 0:
		t[2] = geom.V(t[0].X, t[0].Y, t[2].Z)
	case 1:
		t[1].Z, t[2].Z = t[0].Z, t[0].Z
	case 2:
		t[2] = t[0].Lerp(t[1], r.Float64()).Add(randomPoint(r, math.Pow(10, -float64(r.IntN(10)))))
	case 3:
		t[2] = t[1]
	case 4:
		t[1], t[2] = t[0], t[0]
	}
	return t
}

// least finds the lowest value of a convex function on [0, 1].
func least(f func(float64) float64) float64 {
	const golden = 0.6180339887498949
	low, high := 0.0, 1.0
	a, b := 1-golden, golden
	fa, fb := f(a), f(b)
	for range 44 {
		if fa < fb {
			high, b, fb = b, a, fa
			a = high - golden*(high-low)
			fa = f(a)
		} else {
			low, a, fa = a, b, fb
			b = low + golden*(high-low)
			fb = f(b)
		}
	}
	return min(fa, fb)
}

// searchedGap measures from a capsule to a triangle by plain search, with none of the package's geometry.
func searchedGap(c *Capsule, t geom.Triangle) float64 {
	return least(func(u float64) float64 {
		return least(func(v float64) float64 {
			p := t[0].Lerp(t[1], u).Lerp(t[0].Lerp(t[2], u), v)
			return p.Dist(geom.V(c.Feet.X, c.Feet.Y, max(c.Feet.Z+c.Radius, min(c.Feet.Z+c.Height-c.Radius, p.Z))))
		})
	}) - c.Radius
}
