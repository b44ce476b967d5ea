package collide

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestPushOutTakesTheShortestWay(t *testing.T) {
	floor, wall := box(-500, -500, -20, 500, 500, 0), box(100, -500, 0, 300, 500, 900)
	sheet := levelOf(geom.Triangle{{Y: -900, Z: -900}, {Y: 900, Z: -900}, {Z: 900}})
	for name, c := range map[string]struct {
		scene    *Scene
		at, want geom.Vec3
	}{
		"free":               {sceneOf(floor), geom.V(0, 0, 1), geom.V(0, 0, 1)},
		"sunk in the floor":  {sceneOf(floor), geom.V(0, 0, -10), geom.V(0, 0, skin)},
		"floor and wall":     {sceneOf(floor, wall), geom.V(90, 0, -5), geom.V(100-radius-skin, 0, skin)},
		"wholly in a box":    {sceneOf(floor, wall), geom.V(220, 0, 400), geom.V(300+radius+skin, 0, 400)},
		"across a sheet":     {NewScene(sheet), geom.V(-3, 0, 0), geom.V(-radius-skin, 0, 0)},
		"in a seam of tiles": {sceneOf(box(-500, -500, -900, 0, 500, 0), box(0, -500, -900, 500, 500, 0)), geom.V(5, 0, -150), geom.V(5, 0, skin)},
	} {
		push := c.scene.PushOut(&Capsule{c.at, radius, height}, skin, 1000)
		if near(t, name, c.at.Add(push.Move).Dist(c.want), 0, 1e-3); push.Trapped || push.Inside != (c.at != c.want) {
			t.Errorf("%s: %+v", name, push)
		}
	}
}

func TestPushOutNeverPassesAWall(t *testing.T) {
	for width := 60.0; width <= 70; width++ {
		scene := sceneOf(box(-1, -900, -900, 0, 900, 900), box(width, -900, -900, width+1, 900, 900))
		push := scene.PushOut(capsuleAt(25, 0, 0), skin, 300)
		if push.Trapped != (width < 2*radius) {
			t.Errorf("in a gap of %v: %+v", width, push)
		}
		if x := 25 + push.Move.X; !push.Trapped && (x < radius-graze || x > width-radius+graze) {
			t.Errorf("in a gap of %v it ends at %v", width, x)
		}
	}
}

func TestPushOutPassesThroughANeighbourOnlyIfItMustAndNeverDown(t *testing.T) {
	block := func(x0, x1, z0, z1 float64) sim.Box {
		return sim.Box{Bounds: geom.Bounds{Min: geom.V(x0, -5000, z0), Max: geom.V(x1, 5000, z1)}}
	}
	floor, wall, own := block(-5000, 5000, -1, 0), block(-51, -50, 0, 900), block(-50, 300, 0, 900)
	for about, c := range map[string]struct {
		boxes []sim.Box
		want  geom.Vec3
	}{
		"by the open side":            {[]sim.Box{floor, wall, own}, geom.V(300+radius+skin, 0, 0)},
		"through the thinner wall":    {[]sim.Box{floor, wall, own, block(300, 301, 0, 900)}, geom.V(-51-radius-skin, 0, 0)},
		"not at all, if only by down": {[]sim.Box{floor, block(-5000, 5000, 0, 900)}, geom.Vec3{}},
	} {
		push := NewScene(&sim.Level{Boxes: c.boxes}).PushOut(&Capsule{geom.V(0, 0, 2), radius, height}, skin, 500)
		if push.Move.Dist(c.want) > 0.01 || push.Trapped != (c.want == geom.Vec3{}) {
			t.Errorf("it should leave %s, by %v: %+v", about, c.want, push)
		}
	}
}

func TestPushOutEndsFree(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 300 {
		triangles := []geom.Triangle{randomTriangle(r), randomTriangle(r), randomTriangle(r)}
		c := &Capsule{randomPoint(r, 60).Sub(geom.V(0, 0, height/2)), radius, height}
		push := NewScene(&sim.Level{Meshes: []sim.Mesh{{Triangles: triangles}}}).PushOut(c, skin, 1000)
		for _, triangle := range triangles {
			if gap := searchedGap(c.At(c.Feet.Add(push.Move)), triangle); push.Trapped || gap < -graze {
				t.Fatalf("%v among %v: %+v leaves a gap of %v", c, triangles, push, gap)
			}
		}
	}
}

// A move is the nearest allowed one if what was taken from it is at right angles to it, and helps no allowed move.
func TestSlideIsTheNearestAllowedMove(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for range 2000 {
		var normals []geom.Vec3
		for range 1 + r.IntN(5) {
			normals = append(normals, randomPoint(r, 1).Unit())
		}
		normals = append(normals, normals[0])
		allowed := func(v geom.Vec3) bool {
			worst := math.Inf(1)
			for _, n := range normals {
				worst = min(worst, n.Dot(v))
			}
			return worst >= -1e-7
		}
		move := randomPoint(r, 10)
		slid := Slide(move, normals)
		if near(t, "the angle", move.Sub(slid).Dot(slid), 0, 1e-6); !allowed(slid) {
			t.Fatalf("%v along %v gives %v, which goes into one", move, normals, slid)
		}
		for range 20 {
			if other := randomPoint(r, 1); allowed(other) && move.Sub(slid).Dot(other) > 1e-6 {
				t.Fatalf("%v along %v gives %v, but toward %v is nearer", move, normals, slid, other)
			}
		}
	}
}
