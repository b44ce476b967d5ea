// Package survey measures a mesh, and finds good places to stand in it.
package survey

import (
	"cmp"
	"context"
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// Result describes a mesh, in centimetres.
type Result struct {
	Bounds geom.Bounds
	// WalkableArea is that of the triangles that face up and are not too steep.
	WalkableArea float64
	// Spawns are places for a pawn's feet, the most open first.
	Spawns []geom.Vec3
}

// pawn is who is to stand in the level.
type pawn struct {
	collide.Capsule
	step, walkableZ, hover float64
}

// pawnOf takes a person's measures for what the game doesn't declare.
func pawnOf(traits sim.Traits) pawn {
	radius := cmp.Or(traits.Shape.Radius, 34)
	if traits.Shape.Box {
		radius *= math.Sqrt2
	}
	return pawn{
		Capsule:   collide.Capsule{Radius: radius, Height: max(cmp.Or(traits.Shape.Height, 176), 2*radius)},
		step:      max(traits.MaxStep, skin),
		walkableZ: cmp.Or(traits.WalkableZ, 0.71),
		hover:     max(0.9*traits.FloorGap, skin),
	}
}

// Mesh surveys a mesh that has triangles, and looks for up to count spawn points for a pawn with these traits.
func Mesh(ctx context.Context, mesh sim.Mesh, traits sim.Traits, count int) (Result, error) {
	result := Result{Bounds: mesh.Triangles[0].Bounds()}
	for _, t := range mesh.Triangles {
		result.Bounds = result.Bounds.Union(t.Bounds())
	}
	g := ground{pawn: pawnOf(traits), triangles: mesh.Triangles, scene: collide.NewScene(&sim.Level{Meshes: []sim.Mesh{mesh}})}
	floors, area := g.floors()
	result.WalkableArea = area
	if err := g.sample(ctx, floors, area); err != nil {
		return result, err
	}
	g.findRegions()
	g.findRoom()
	result.Spawns = g.spawns(count)
	return result, ctx.Err()
}

// floors tells floors from ceilings by their winding. A mesh in which next to nothing faces up is wound the other way.
func (g *ground) floors() ([]geom.Triangle, float64) {
	var up, down []geom.Triangle
	var upArea, downArea float64
	for _, t := range g.triangles {
		if z := t.Normal().Z; z >= g.pawn.walkableZ {
			up, upArea = append(up, t), upArea+t.Area()
		} else if -z >= g.pawn.walkableZ {
			down, downArea = append(down, t), downArea+t.Area()
		}
	}
	if upArea < downArea/4 {
		g.top = -1
		return down, downArea
	}
	g.top = 1
	return up, upArea
}
