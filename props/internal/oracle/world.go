// Package oracle answers plain questions about a level: what is near a shape, how deep it is in, what it would meet.
//
// It judges the sweeps of games, so it shares no code and no method with them. Everything here rests on one measure,
// the gap between a shape and a triangle; a sweep just closes that gap step by step.
package oracle

import (
	"math"
	"time"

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
	// oneSided says that no triangle's back collides, whatever its mesh says.
	oneSided bool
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

	// facesDown says that its front is the lower side, and oneSided that its mesh has no backs.
	facesDown, oneSided bool
	// box is the index of its box in the level, or −1.
	box int32
}

func newFace(t geom.Triangle, shape string) Face {
	f := Face{Triangle: t, Up: t.Normal(), Shape: shape}
	if f.facesDown = f.Up.Z < 0; f.facesDown {
		f.Up = f.Up.Neg()
	}
	return f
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
	// To grow these by appending would leave several times a large level's size in garbage.
	count := 0
	for range level.Faces() {
		count++
	}
	w, bounds := &World{faces: make([]Face, 0, count)}, make([]geom.Bounds, 0, count+len(level.Boxes))
	for _, f := range level.Faces() {
		face := newFace(f.Triangle, f.Shape)
		if !face.hasArea() {
			continue
		}
		face.NoStepUp = f.Box >= 0 && level.Boxes[f.Box].NoStepUp
		face.box, face.oneSided = int32(f.Box), f.OneSided
		w.faces = append(w.faces, face)
		bounds = append(bounds, face.Bounds())
	}
	for i, box := range level.Boxes {
		if box.Kind != sim.TriggerBox {
			b := newBlock(box, level.BoxName(i))
			b.index = i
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
	// index is its place among the level's boxes.
	index int
	// speed is the most that any of its points ever makes, and jumps are the times in its path at which it skips.
	speed float64
	jumps []time.Duration
	// roams holds every place that it ever takes.
	roams geom.Bounds
	// sweep is the distance from its axis to a corner.
	sweep float64
	// sides are those of a box that moves, as it was written.
	sides      []Face
	sideBounds []geom.Bounds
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
		for i := range b.sides {
			b.sideBounds = append(b.sideBounds, b.sides[i].Bounds())
		}
	}
	for _, point := range box.Path {
		b.roams = b.roams.Union(geom.Bounds{Min: turned.Min.Add(point.Offset), Max: turned.Max.Add(point.Offset)})
	}
	b.measurePath()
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

func (b *block) measurePath() {
	for i := 1; i < len(b.Path); i++ {
		distance, took := b.Path[i].Offset.Dist(b.Path[i-1].Offset), b.Path[i].Time-b.Path[i-1].Time
		if took > 0 {
			b.speed = max(b.speed, distance/took.Seconds())
		} else if distance > 0 {
			b.jumps = append(b.jumps, b.Path[i].Time)
		}
	}
	if last := len(b.Path) - 1; last > 0 && b.Path[0].Offset != b.Path[last].Offset {
		b.jumps = append(b.jumps, b.Path[last].Time)
	}
	b.speed += math.Abs(geom.Radians(b.Spin)) * b.sweep
}

// topSpeed is the most that any of its points makes between two times. It is infinite if its path skips between them.
func (b *block) topSpeed(from, to time.Duration) float64 {
	from, to = min(from, to), max(from, to)
	for _, jump := range b.jumps {
		period := b.Path[len(b.Path)-1].Time
		if period > 0 && to >= jump && (to-jump)%period <= to-from {
			return math.Inf(1)
		}
	}
	return b.speed
}

// outside returns how far a point is from the bounds; inside them, it is minus the distance to the nearest side.
func outside(b geom.Bounds, p geom.Vec3) float64 {
	past := b.Min.Sub(p).Max(p.Sub(b.Max))
	return past.Max(geom.Vec3{}).Len() + min(max(past.X, past.Y, past.Z), 0)
}
