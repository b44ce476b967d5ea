package survey

import (
	"context"
	"math"
	"slices"

	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

const (
	skin = 0.1
	// The grid grows coarser so as to stay near these, which bound the work.
	maxSpots     = 100_000
	maxGridLines = 4_000_000
)

// ground is the places on a square grid where the pawn fits, and the ways between them.
type ground struct {
	pawn      pawn
	triangles []geom.Triangle
	// top is 1 if floors are wound to face up, and −1 if down.
	top      float64
	scene    *collide.Scene
	contacts []collide.Contact

	spacing float64
	spots   []*spot
	columns map[[2]int64][]*spot
}

type spot struct {
	column [2]int64
	feet   geom.Vec3
	// flatness is the Z of the floor's normal.
	flatness float64
	// ways lead to the spots next door that can be walked to.
	ways []*spot
	// region counts the spots within walking reach, and room the steps to the nearest wall or edge, from one.
	region, room int
	// first is the region's first spot, which tells one region from another.
	first *spot
}

func (g *ground) sample(ctx context.Context, floors []geom.Triangle, area float64) error {
	var depth float64
	for _, t := range floors {
		depth += t.Bounds().Max.Y - t.Bounds().Min.Y
	}
	g.spacing = math.Ceil(max(g.pawn.Radius, math.Sqrt(area/maxSpots), depth/maxGridLines))
	g.columns = map[[2]int64][]*spot{}
	for _, t := range floors {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		g.cover(t)
	}
	for _, s := range g.spots {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		g.connect(s, [2]int64{s.column[0] + 1, s.column[1]})
		g.connect(s, [2]int64{s.column[0], s.column[1] + 1})
	}
	return nil
}

// cover tries each grid point over a floor.
func (g *ground) cover(t geom.Triangle) {
	normal, box := t.Normal(), t.Bounds()
	for row := math.Ceil(box.Min.Y / g.spacing); row*g.spacing <= box.Max.Y; row++ {
		from, to := crossing(t, row*g.spacing)
		for column := math.Ceil(from / g.spacing); column*g.spacing <= to && len(g.spots) < 4*maxSpots; column++ {
			p := geom.V(column*g.spacing, row*g.spacing, 0)
			p.Z = t[0].Sub(p).Dot(normal) / normal.Z
			g.try([2]int64{int64(column), int64(row)}, p, math.Abs(normal.Z))
		}
	}
}

// crossing returns the stretch of X in which a triangle meets the line at y.
func crossing(t geom.Triangle, y float64) (from, to float64) {
	from, to = math.Inf(1), math.Inf(-1)
	for i, a := range t {
		if b := t[(i+1)%3]; a.Y != b.Y && min(a.Y, b.Y) <= y && y <= max(a.Y, b.Y) {
			x := a.Lerp(b, (y-a.Y)/(b.Y-a.Y)).X
			from, to = min(from, x), max(to, x)
		}
	}
	return from, to
}

// try lowers the pawn onto a floor from a step above it, so that stairs have spots too.
func (g *ground) try(column [2]int64, floor geom.Vec3, flatness float64) {
	start := g.pawn.At(floor.Add(geom.V(0, 0, g.pawn.step+g.pawn.Radius*(1/flatness-1)+skin)))
	if !g.fits(start) {
		return
	}
	drop := geom.V(0, 0, floor.Z-start.Feet.Z-1)
	var hit collide.Hit
	landed := g.scene.Sweep(&hit, start, drop, skin)
	feet := start.Feet.AddScaled(drop, hit.Fraction)
	known := slices.ContainsFunc(g.columns[column], func(s *spot) bool { return math.Abs(s.feet.Z-feet.Z) < g.pawn.Radius })
	if landed && !known {
		s := &spot{column: column, feet: feet, flatness: min(flatness, hit.Normal.Z)}
		g.spots, g.columns[column] = append(g.spots, s), append(g.columns[column], s)
	}
}

func (g *ground) fits(c *collide.Capsule) bool {
	g.contacts = g.scene.Contacts(g.contacts[:0], c, 0)
	return len(g.contacts) == 0
}

func (g *ground) connect(from *spot, column [2]int64) {
	lift := geom.V(0, 0, g.pawn.step)
	for _, to := range g.columns[column] {
		way := to.feet.Sub(from.feet)
		if math.Abs(way.Z) > max(g.pawn.step, g.spacing) {
			continue
		}
		if !g.scene.Sweep(&collide.Hit{}, g.pawn.At(from.feet.Add(lift)), way, 0) {
			from.ways, to.ways = append(from.ways, to), append(to.ways, from)
			return
		}
	}
}

// flood visits the spots that can be reached from the first ones, nearest first, and returns them all.
func flood(first []*spot, enter func(from, to *spot) bool) []*spot {
	for i := 0; i < len(first); i++ {
		for _, next := range first[i].ways {
			if enter(first[i], next) {
				first = append(first, next)
			}
		}
	}
	return first
}

func (g *ground) findRegions() {
	for _, s := range g.spots {
		if s.region != 0 {
			continue
		}
		s.region = 1
		members := flood([]*spot{s}, func(_, to *spot) bool {
			isNew := to.region == 0
			to.region = 1
			return isNew
		})
		for _, member := range members {
			member.region, member.first = len(members), s
		}
	}
}

func (g *ground) findRoom() {
	var edges []*spot
	for _, s := range g.spots {
		if len(s.ways) < 4 {
			s.room, edges = 1, append(edges, s)
		}
	}
	flood(edges, func(from, to *spot) bool {
		if to.room != 0 {
			return false
		}
		to.room = from.room + 1
		return true
	})
}
