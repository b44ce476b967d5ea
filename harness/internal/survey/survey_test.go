package survey

import (
	"slices"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

var person = sim.Traits{Shape: sim.Shape{Radius: 30, Height: 180}, MaxStep: 35, WalkableZ: 0.7, FloorGap: 2}

func boxes(all ...geom.Bounds) (mesh sim.Mesh) {
	for _, box := range all {
		triangles := box.Triangles()
		mesh.Triangles = append(mesh.Triangles, triangles[:]...)
	}
	return mesh
}

func box(x0, x1, y0, y1, z0, z1 float64) geom.Bounds {
	return geom.Bounds{Min: geom.V(x0, y0, z0), Max: geom.V(x1, y1, z1)}
}

// The floor runs on under a low shelf and under a tall block, and there is a small island. Only the middle is good.
func TestSpawnsAreOnOpenFloor(t *testing.T) {
	mesh := boxes(box(0, 3000, 0, 1000, -500, 0), box(0, 300, 0, 1000, 200, 210), box(2400, 3000, 0, 1000, -1, 900), box(5000, 5400, 0, 400, -9, 0))
	result, err := Mesh(t.Context(), mesh, person, 8)
	if want := 3000*1000 + 300*1000 + 600*1000 + 400*400.0; err != nil || result.WalkableArea != want || len(result.Spawns) != 8 {
		t.Fatalf("got %+v, error %v; want an area of %v", result, err, want)
	}
	for _, p := range result.Spawns {
		if !box(300, 2400-50, 50, 950, 0.1, 2).Contains(p) {
			t.Errorf("%v is not on the open floor", p)
		}
	}
}

func TestSpawnsAreNotInsideASolid(t *testing.T) {
	result, _ := Mesh(t.Context(), boxes(box(0, 1000, 0, 1000, -9, 0), box(0, 1000, 0, 1000, -1, 400)), person, 4)
	if len(result.Spawns) == 0 || slices.ContainsFunc(result.Spawns, func(p geom.Vec3) bool { return p.Z < 400 }) {
		t.Errorf("got %v", result.Spawns)
	}
}

func TestFloorWoundDownwardIsStillAFloor(t *testing.T) {
	mesh := sim.Mesh{Triangles: []geom.Triangle{{{}, {Y: 2000}, {X: 2000}}}}
	if result, _ := Mesh(t.Context(), mesh, person, 1); result.WalkableArea != 2e6 || len(result.Spawns) != 1 {
		t.Errorf("got %+v", result)
	}
}

func TestNoRoomGivesNoSpawns(t *testing.T) {
	if result, err := Mesh(t.Context(), boxes(box(0, 20, 0, 20, 0, 1)), person, 3); err != nil || len(result.Spawns) != 0 {
		t.Errorf("got %+v, error %v", result, err)
	}
}

func TestSpawnsAreIndoorsRatherThanOnTheRoof(t *testing.T) {
	floor, roof := box(-100, 1100, -100, 1100, -100, 0), box(-100, 1100, -100, 1100, 300, 400)
	room := boxes(floor, roof, box(-100, 0, -100, 1100, 0, 300), box(1000, 1100, -100, 1100, 0, 300),
		box(0, 1000, -100, 0, 0, 300), box(0, 1000, 1000, 1100, 0, 300))
	result, _ := Mesh(t.Context(), room, person, 5)
	if len(result.Spawns) != 5 || slices.ContainsFunc(result.Spawns, func(p geom.Vec3) bool { return !box(0, 1000, 0, 1000, 0, 3).Contains(p) }) {
		t.Errorf("in a closed room: got %v", result.Spawns)
	}
	// With no walls it is a platform, and as good a place as the ground.
	if result, _ = Mesh(t.Context(), boxes(floor, roof), person, 5); !slices.ContainsFunc(result.Spawns, func(p geom.Vec3) bool { return p.Z > 400 }) {
		t.Errorf("on a platform: got %v", result.Spawns)
	}
}
