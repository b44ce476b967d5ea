package collide_test

import (
	"fmt"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// A capsule runs at a wall, and slides along it with the rest of its move.
func Example() {
	wall := sim.Box{Name: "wall", Bounds: geom.Bounds{Min: geom.V(100, -500, 0), Max: geom.V(120, 500, 300)}}
	scene := collide.NewScene(&sim.Level{Boxes: []sim.Box{wall}})
	capsule := collide.Capsule{Radius: 30, Height: 180}
	move := geom.V(100, 50, 0)

	var hit collide.Hit
	if scene.Sweep(&hit, &capsule, move, 0.1) {
		rest := collide.Slide(move.Scale(1-hit.Fraction), []geom.Vec3{hit.Normal})
		fmt.Printf("stopped by %s at %.2f, slides on by %.2f\n", hit.Shape(), move.Scale(hit.Fraction), rest.Y)
	}
	// Output: stopped by wall at {69.90 34.95 0.00}, slides on by 15.05
}
