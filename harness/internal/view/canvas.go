package view

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/retick/retick/sim/geom"
)

// A picture has twice the pixels that it is shown in, which smooths its edges.
const pictureWidth, pictureHeight = 400, 240

// canvas draws a picture in parallel projection. It keeps to a palette, so that hundreds fit on one page.
type canvas struct {
	image *image.Paletted
	depth []float64
	// target is in the middle, and scale is pixels to a centimetre.
	target, forward, right, up geom.Vec3
	scale                      float64
	// What is over the head of a pawn of this height with its feet there, or stands in front of it, is cut away.
	feet   geom.Vec3
	height float64
}

// newCanvas looks along a yaw and a little down, and shows so many centimetres from top to bottom.
func newCanvas(target geom.Vec3, yaw, shown float64, feet geom.Vec3, height float64) *canvas {
	const pitch = 24
	sin, cos := geom.SinCos(pitch)
	c := &canvas{
		image:  image.NewPaletted(image.Rect(0, 0, pictureWidth, pictureHeight), color.Palette{backColour}),
		depth:  slices.Repeat([]float64{math.Inf(1)}, pictureWidth*pictureHeight),
		target: target, forward: geom.V(cos, 0, -sin).Turn(yaw), right: geom.V(0, -1, 0).Turn(yaw), scale: pictureHeight / shown,
		feet: feet, height: height,
	}
	c.up = c.right.Cross(c.forward)
	return c
}

// project returns a point's pixel, and as Z its depth.
func (c *canvas) project(p geom.Vec3) geom.Vec3 {
	p = p.Sub(c.target)
	return geom.V(pictureWidth/2+p.Dot(c.right)*c.scale, pictureHeight/2-p.Dot(c.up)*c.scale, p.Dot(c.forward))
}

// ink returns the index of a colour, or once the palette is full that of the nearest.
func (c *canvas) ink(colour color.RGBA) uint8 {
	i := c.image.Palette.Index(colour)
	if c.image.Palette[i] != colour && len(c.image.Palette) < 256 {
		i, c.image.Palette = len(c.image.Palette), append(c.image.Palette, colour)
	}
	return uint8(i)
}

func shade(colour color.RGBA, light float64) color.RGBA {
	const shades = 24
	dim := func(part uint8) uint8 { return uint8(min(255, float64(part)*math.Round(light*shades)/shades)) }
	return color.RGBA{dim(colour.R), dim(colour.G), dim(colour.B), 0xff}
}

// pixels visits those of the picture that are between two corners.
func pixels(low, high geom.Vec3, visit func(x, y int)) {
	if !(low.X < pictureWidth && low.Y < pictureHeight && high.X >= 0 && high.Y >= 0) {
		return
	}
	for y := int(max(0, low.Y)); y <= int(min(high.Y, pictureHeight-1)); y++ {
		for x := int(max(0, low.X)); x <= int(min(high.X, pictureWidth-1)); x++ {
			visit(x, y)
		}
	}
}

// face draws a triangle of the level, with a line for each metre. One that is clear covers only every other pixel.
func (c *canvas) face(t geom.Triangle, colourOf func(normal geom.Vec3) color.RGBA, isClear bool) {
	a, b, d := c.project(t[0]), c.project(t[1]), c.project(t[2])
	area := (b.X-a.X)*(d.Y-a.Y) - (b.Y-a.Y)*(d.X-a.X)
	normal := t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Unit()
	if normal.Dot(c.forward) > 0 {
		normal = normal.Neg()
	}
	light := 0.62 + 0.3*normal.Dot(c.right.Scale(-0.55).Add(geom.V(0, 0, 0.8)))
	var inks []uint8
	pixels(a.Min(b).Min(d), a.Max(b).Max(d), func(x, y int) {
		dx, dy := float64(x)+0.5-a.X, float64(y)+0.5-a.Y
		u, v := (dx*(d.Y-a.Y)-dy*(d.X-a.X))/area, (dy*(b.X-a.X)-dx*(b.Y-a.Y))/area
		depth, i := a.Z+u*(b.Z-a.Z)+v*(d.Z-a.Z), y*pictureWidth+x
		if !(u >= 0 && v >= 0 && u+v <= 1 && depth < c.depth[i]) || isClear && (x+y)%2 == 0 {
			return
		}
		at := t[0].AddScaled(t[1].Sub(t[0]), u).AddScaled(t[2].Sub(t[0]), v)
		if c.isCutAway(at) {
			return
		}
		if inks == nil {
			inks = []uint8{c.ink(shade(colourOf(normal), light)), c.ink(shade(colourOf(normal), light*1.15))}
		}
		if c.depth[i], c.image.Pix[i] = depth, inks[0]; c.isOnGrid(at, normal) {
			c.image.Pix[i] = inks[1]
		}
	})
}

func (c *canvas) isCutAway(at geom.Vec3) bool {
	offset := at.Sub(c.feet)
	return offset.Z > 1.5*c.height || offset.Z > 0.4*c.height && offset.Dot(c.forward.Flat()) < -0.4*c.height
}

func (c *canvas) isOnGrid(at, normal geom.Vec3) bool {
	near := func(x, facing float64) bool {
		return math.Abs(facing) < 0.9 && math.Abs(x-100*math.Round(x/100))*c.scale < 1
	}
	return near(at.X, normal.X) || near(at.Y, normal.Y) || near(at.Z, normal.Z)
}

func (c *canvas) dot(at geom.Vec3, radius float64, colour color.RGBA) {
	c.stroke(at, at, 0, radius, c.ink(colour))
}

// stroke inks the pixels whose distance from the line between two others is in a range.
func (c *canvas) stroke(a, b geom.Vec3, inner, outer float64, ink uint8) {
	a, b = a.Flat(), b.Flat()
	way, margin := b.Sub(a), geom.V(outer, outer, 0)
	pixels(a.Min(b).Sub(margin), a.Max(b).Add(margin), func(x, y int) {
		p := geom.V(float64(x), float64(y), 0).Sub(a)
		along := max(0, min(p.Dot(way)/max(way.Dot(way), 1e-9), 1))
		if distance := p.Dist(way.Scale(along)); inner <= distance && distance <= outer {
			c.image.Pix[y*pictureWidth+x] = ink
		}
	})
}

// outline draws the edge of a capsule, over everything.
func (c *canvas) outline(from, to geom.Vec3, radius float64, colour color.RGBA) {
	c.stroke(c.project(from), c.project(to), radius*c.scale-2, radius*c.scale, c.ink(colour))
}

// line draws a path over everything.
func (c *canvas) line(path []geom.Vec3, dashed bool, colour color.RGBA) {
	const width, dash = 3.6, 9
	ink, drawn := c.ink(colour), 0.0
	for i := 1; i < len(path); i++ {
		a, b := c.project(path[i-1]), c.project(path[i])
		if !dashed || math.Mod(drawn, 2*dash) < dash {
			c.stroke(a, b, 0, width/2, ink)
		}
		drawn += a.Flat().Dist(b.Flat())
	}
}
