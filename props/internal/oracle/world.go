// Package oracle answers plain questions about a level: what is near a shape, how deep it is in, what it would meet.
//
// It judges the sweeps of games, so it shares no code and no method with them. Everything here rests on one measure,
// the gap between a shape and a triangle; a sweep just closes that gap step by step.
package oracle

import (
	"math"

	"github.com/retick/retick/internal/memo"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// World is a level, indexed. It never changes, so goroutines may share it; each asks through a [Site] of its own.
type World struct {
	faces []Face
	boxes []block
	// index holds the faces, then the boxes.
	index tree
}

// Face is one solid triangle.
type Face struct {
	geom.Triangle
	// Up is the unit normal on the upper side.
	Up geom.Vec3
	// Shape names its mesh, box or polygon.
	Shape string
	// NoStepUp is that of its box, and Moves says that the box has a path or a spin.
	NoStepUp, Moves bool

	bounds geom.Bounds
}

func newFace(t geom.Triangle, shape string) Face {
	up := t.Normal()
	if up.Z < 0 {
		up = up.Neg()
	}
	return Face{Triangle: t, Up: up, Shape: shape, bounds: t.Bounds()}
}

func (f *Face) hasArea() bool { return f.Up != geom.Vec3{} }

var worlds memo.Cache[sim.Level, *World]

// Of returns the level's world, which is built once. A nil level is an empty one.
func Of(level *sim.Level) *World {
	if level == nil {
		return &World{}
	}
	return worlds.Get(level, func() *World { return build(level) })
}

func build(level *sim.Level) *World {
	w := &World{}
	var bounds []geom.Bounds
	for _, f := range level.Faces() {
		face := newFace(f.Triangle, f.Shape)
		if !face.hasArea() {
			continue
		}
		face.NoStepUp = f.Box >= 0 && level.Boxes[f.Box].NoStepUp
		w.faces = append(w.faces, face)
		bounds = append(bounds, face.bounds)
	}
	for i, box := range level.Boxes {
		if box.Kind != sim.TriggerBox {
			b := newBlock(box, level.BoxName(i))
			w.boxes = append(w.boxes, b)
			bounds = append(bounds, b.roams)
		}
	}
	w.index = newTree(bounds)
	return w
}

// Faces returns the triangles that stand still and have an area. The slice is shared.
func (w *World) Faces() []Face { return w.faces }

// block is a solid or water box.
type block struct {
	sim.Box
	// roams holds every place that it ever takes.
	roams geom.Bounds
	// sweep is the distance from its axis to a corner.
	sweep float64
	// sides are those of a box that moves, as it was written.
	sides []Face
}

func newBlock(box sim.Box, name string) block {
	box.Name = name
	b := block{Box: box, sweep: box.Max.Sub(box.Min).Flat().Len() / 2}
	turned := box.Bounds
	if box.Spin != 0 {
		centre := box.Centre()
		turned.Min.X, turned.Min.Y = centre.X-b.sweep, centre.Y-b.sweep
		turned.Max.X, turned.Max.Y = centre.X+b.sweep, centre.Y+b.sweep
	}
	b.roams = turned
	if box.Moves() {
		b.sides = movingSides(&box)
	}
	for _, point := range box.Path {
		b.roams = b.roams.Union(geom.Bounds{Min: turned.Min.Add(point.Offset), Max: turned.Max.Add(point.Offset)})
	}
	return b
}

func movingSides(box *sim.Box) (sides []Face) {
	for _, t := range box.Triangles() {
		if side := newFace(t, box.Name); side.hasArea() {
			side.NoStepUp, side.Moves = box.NoStepUp, true
			sides = append(sides, side)
		}
	}
	return sides
}

func (b *block) solid() bool { return b.Kind == sim.SolidBox }

// topSpeed is the most that any of its points ever makes. It is infinite if its path has a jump.
func (b *block) topSpeed() float64 {
	speed := 0.0
	for i := 1; i < len(b.Path); i++ {
		if distance := b.Path[i].Offset.Dist(b.Path[i-1].Offset); distance > 0 {
			speed = max(speed, distance/(b.Path[i].Time-b.Path[i-1].Time).Seconds())
		}
	}
	if len(b.Path) > 1 && b.Path[0].Offset != b.Path[len(b.Path)-1].Offset {
		return math.Inf(1)
	}
	return speed + math.Abs(geom.Radians(b.Spin))*b.sweep
}

// outside returns how far a point is from the bounds; inside them, it is minus the distance to the nearest side.
func outside(b geom.Bounds, p geom.Vec3) float64 {
	past := b.Min.Sub(p).Max(p.Sub(b.Max))
	return past.Max(geom.Vec3{}).Len() + min(max(past.X, past.Y, past.Z), 0)
}
