package view

import (
	"bytes"
	"cmp"
	"context"
	"image/color"
	"image/png"
	"math"
	"time"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// The colours are those of theme.js.
var (
	backColour     = color.RGBA{0x12, 0x16, 0x1c, 0xff}
	walkableColour = color.RGBA{0x62, 0x76, 0x6c, 0xff}
	steepColour    = color.RGBA{0x96, 0x74, 0x4a, 0xff}
	wallColour     = color.RGBA{0x54, 0x5e, 0x76, 0xff}
	waterColour    = color.RGBA{0x2c, 0x5a, 0x84, 0xff}
	pathColour     = color.RGBA{0x62, 0xad, 0xff, 0xff}
	ghostColour    = color.RGBA{0xd0, 0xb3, 0xff, 0xff}
	arcColour      = color.RGBA{0xff, 0xff, 0xff, 0xff}
	faultColour    = color.RGBA{0xff, 0x5c, 0x74, 0xff}
)

// Picture returns a small PNG of a finding: the level around it, the entity's path, and the ghost's or the expected one.
// It returns nil for a finding that has no place.
func (p *Page) Picture(ctx context.Context, f sim.Finding) ([]byte, error) {
	if f.Entity == "" || p.Scenario == nil {
		return nil, nil
	}
	traits, err := source.Traits(p.Game, p.Scenario)
	if err != nil {
		return nil, err
	}
	paths := make([][]geom.Vec3, len(p.Runs))
	for i, run := range p.Runs {
		if paths[i], err = pathAround(ctx, run, f); err != nil {
			return nil, err
		}
	}
	if len(paths[0]) == 0 {
		return nil, nil
	}
	if !f.Pos.IsFinite() {
		f.Pos = paths[0][len(paths[0])-1]
	}
	radius, height := cmp.Or(traits.Shape.Radius, 30), cmp.Or(traits.Shape.Height, 180)
	c := canvasFor(f.Pos, paths[0], height)
	c.drawLevel(p.Scenario.Level, f.Time, cmp.Or(traits.WalkableZ, math.Sqrt2/2))
	if p.Scenario.Player(f.Entity) != nil {
		c.outline(f.Pos.Add(geom.V(0, 0, radius)), f.Pos.Add(geom.V(0, 0, height-radius)), radius, pathColour)
	}
	for _, path := range paths[1:] {
		c.line(path, true, ghostColour)
	}
	c.line(p.arcOf(f), true, arcColour)
	c.line(paths[0], false, pathColour)
	c.dot(c.project(f.Pos), 8, backColour)
	c.dot(c.project(f.Pos), 6, faultColour)
	var file bytes.Buffer
	err = png.Encode(&file, c.image)
	return file.Bytes(), err
}

func (p *Page) arcOf(f sim.Finding) (arc []geom.Vec3) {
	if e := p.expected[placeOf(f)]; e != nil {
		for _, at := range e.Arc {
			arc = append(arc, geom.V(at.Pos[0], at.Pos[1], at.Pos[2]))
		}
	}
	return arc
}

func pathAround(ctx context.Context, run Run, f sim.Finding) (path []geom.Vec3, _ error) {
	const before, after = time.Second, 600 * time.Millisecond
	err := run.Play(ctx, replay.Options{From: max(0, f.Time-before), To: f.Time + after}, source.EachRow(func(row *sim.Row) error {
		if row.Node == f.Node && row.Entity == f.Entity && row.Seen().IsFinite() {
			path = append(path, row.Seen())
		}
		return nil
	}))
	return path, survive(err)
}

// canvasFor looks across a path, from far enough to show it and the pawn that stands at a place.
func canvasFor(feet geom.Vec3, path []geom.Vec3, height float64) *canvas {
	yaw := 60.0
	if way := path[len(path)-1].Sub(path[0]); way.Flat().Len() > 1 {
		yaw = math.Atan2(way.Y, way.X)*180/math.Pi + 70
	}
	low, high := feet, feet.Add(geom.V(0, 0, height))
	for _, p := range path {
		if p.Dist(feet) < 4*height {
			low, high = low.Min(p), high.Max(p)
		}
	}
	return newCanvas(low.Lerp(high, 0.5), yaw, max(1.9*height, 0.8*low.Dist(high)), feet, height)
}

func (c *canvas) drawLevel(level *sim.Level, at time.Duration, walkableZ float64) {
	colourOf := func(normal geom.Vec3) color.RGBA {
		switch {
		case normal.Z >= walkableZ:
			return walkableColour
		case normal.Z > 0.05:
			return steepColour
		}
		return wallColour
	}
	for _, face := range level.Faces() {
		c.face(face.Triangle, colourOf, false)
	}
	for i := range level.Boxes {
		box := &level.Boxes[i]
		for _, t := range box.Triangles() {
			placed := geom.Triangle{box.At(at).ToWorld(t[0]), box.At(at).ToWorld(t[1]), box.At(at).ToWorld(t[2])}
			if box.Kind == sim.WaterBox {
				c.face(placed, func(geom.Vec3) color.RGBA { return waterColour }, true)
			} else if box.Kind == sim.SolidBox && box.Moves() {
				c.face(placed, colourOf, false)
			}
		}
	}
}
