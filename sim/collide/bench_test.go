package collide_test

import (
	"math"
	"runtime"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// BenchmarkMillionTriangles indexes rolling terrain and walks across it. B/op is all that this allocates, and kept-MB what
// the scene then holds, beyond the 72 MB of the triangles themselves.
func BenchmarkMillionTriangles(b *testing.B) {
	const side = 708
	at := func(x, y int) geom.Vec3 {
		return geom.V(float64(x*100), float64(y*100), 50*math.Sin(float64(x)/5)*math.Cos(float64(y)/7))
	}
	triangles := make([]geom.Triangle, 0, 2*side*side)
	for i := range side * side {
		x, y := i%side, i/side
		triangles = append(triangles, geom.Triangle{at(x, y), at(x+1, y), at(x+1, y+1)}, geom.Triangle{at(x, y), at(x+1, y+1), at(x, y+1)})
	}
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	before := live()
	b.ReportAllocs()
	var scene *collide.Scene
	for b.Loop() {
		scene = collide.NewScene(&sim.Level{Meshes: []sim.Mesh{{Triangles: triangles}}})
		var hit collide.Hit
		for d := 100.0; d < side*100; d += 10 {
			if !scene.Sweep(&hit, &collide.Capsule{Feet: geom.V(d, d, 100), Radius: 34, Height: 176}, geom.V(0, 0, -200), 0.1) {
				b.Fatalf("no ground at %v", d)
			}
		}
	}
	b.ReportMetric(live()-before, "kept-MB")
	runtime.KeepAlive(scene)
}
