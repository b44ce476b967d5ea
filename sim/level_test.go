package sim_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestFacesAreTheStillSolidShapesInOrder(t *testing.T) {
	unit := geom.Bounds{Max: geom.V(1, 1, 1)}
	level := sim.Level{
		Polygons: []sim.Polygon{{Points: []geom.Vec3{{}, {X: 1}, {X: 1, Y: 1}, {Y: 1}}}},
		Boxes:    []sim.Box{{Bounds: unit, Kind: sim.WaterBox}, {Bounds: unit}, {Bounds: unit, Spin: 1}, {Bounds: unit, Name: "wall"}},
		Meshes:   []sim.Mesh{{Triangles: make([]geom.Triangle, 3)}},
	}
	last := map[string]int{}
	for i, face := range level.Faces() {
		last[face.Shape] = i
	}
	if got := fmt.Sprint(last); got != "map[box2:14 mesh1:2 polygon1:28 wall:26]" {
		t.Error(got)
	}
}

func ExampleBox_At() {
	lift := sim.Box{
		Bounds: geom.Bounds{Min: geom.V(-100, -100, -20), Max: geom.V(100, 100, 0)},
		Spin:   90,
		Path:   []sim.Waypoint{{}, {Time: 2 * time.Second, Offset: geom.V(0, 0, 400)}, {Time: 4 * time.Second}},
	}
	rider := geom.V(100, 0, 0)
	for _, t := range []time.Duration{time.Second, 3 * time.Second, 6 * time.Second} {
		fmt.Println(t, lift.At(t).ToWorld(rider))
	}
	// Output:
	// 1s {0 100 200}
	// 3s {0 -100 200}
	// 6s {-100 0 400}
}
