package fuzz

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/props/internal/explore"
	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// floorPlan is a level's walkable floor, as one patch for each square of a grid and each storey where a pawn fits.
type floorPlan struct {
	size    float64
	patches []patch
	columns map[column][]int
	visited int
}

type column [2]int64

type patch struct {
	centre  geom.Vec3
	visited bool
}

// mostPatches bounds the plan: a larger level gets larger squares.
const mostPatches = 200_000

func newFloorPlan(sc *sim.Scenario, traits sim.Traits) *floorPlan {
	floors := floorFaces(sc, traits)
	area := 0.0
	for _, t := range floors {
		area += t.Area()
	}
	size := max(1, edit.Round(1.5*explore.Width(traits), 10), math.Ceil(math.Sqrt(area/mostPatches)))
	plan := &floorPlan{size: size, columns: map[column][]int{}}
	site := oracle.Of(sc.Level).Site()
	shape := traits.Shape
	shape.Radius = cmp.Or(shape.Radius, explore.Width(traits)/2)
	height := cmp.Or(shape.CrouchHeight, shape.Height, 180)
	for _, t := range floors {
		// On a slope the feet are above the floor under them.
		up := math.Abs(t.Normal().Z)
		lift := geom.V(0, 0, 1+float64(shape.Radius*(1/up-1)))
		if shape.Box {
			lift.Z = 1 + float64(1.5*shape.Radius*math.Sqrt(max(0, 1-float64(up*up)))/up)
		}
		plan.sample(t, func(p geom.Vec3) bool {
			return site.Clear(oracle.Pawn(shape, p.Add(lift), height)) ||
				site.Clear(oracle.Pawn(shape, p.Add(lift).Add(geom.V(0, 0, traits.MaxStep)), height)) // a tread of a stair
		})
	}
	return plan
}

// floorFaces returns the triangles that are level enough, and face up. Every triangle is solid from both sides, but
// the back of a ceiling is no floor. Which way a mesh is wound shows in the triangle under the first player.
func floorFaces(sc *sim.Scenario, traits sim.Traits) []geom.Triangle {
	winding, from := 1.0, sc.Players[0].At.Add(geom.V(0, 0, 10))
	for depth, site := 20.0, oracle.Of(sc.Level).Site(); depth < 1e4; depth *= 2 {
		if face := site.Crossing(from, from.Sub(geom.V(0, 0, depth))); face != nil {
			if strings.HasPrefix(face.Shape, "mesh") {
				winding = math.Copysign(1, face.Normal().Z)
			}
			break
		}
	}
	var floors []geom.Triangle
	for _, face := range sc.Level.Faces() {
		up := face.Normal().Z
		switch {
		case face.Box >= 0:
		case strings.HasPrefix(face.Shape, "mesh"):
			up *= winding
		default:
			up = math.Abs(up)
		}
		if up >= cmp.Or(traits.WalkableZ, 0.71) {
			floors = append(floors, face.Triangle)
		}
	}
	return floors
}

// sample adds a patch for the middle of each square that a triangle covers, if the pawn fits there.
func (f *floorPlan) sample(t geom.Triangle, fits func(geom.Vec3) bool) {
	b := t.Bounds()
	for x := f.column(b.Min)[0]; x <= f.column(b.Max)[0]; x++ {
		middle := float64((float64(x) + 0.5) * f.size)
		low, high, ok := crossSection(t, middle)
		for y := f.column(low)[1]; ok && y <= f.column(high)[1]; y++ {
			p := geom.V(middle, float64((float64(y)+0.5)*f.size), low.Z)
			if high.Y > low.Y {
				p.Z = low.Lerp(high, (p.Y-low.Y)/(high.Y-low.Y)).Z
			}
			if low.Y <= p.Y && p.Y <= high.Y && f.at(p, f.size/2) == nil && fits(p) {
				f.columns[column{x, y}] = append(f.columns[column{x, y}], len(f.patches))
				f.patches = append(f.patches, patch{centre: edit.RoundVec(p, 0.1)})
			}
		}
	}
}

// crossSection returns the ends of the line in which a triangle meets the plane at an x, the lesser Y first.
func crossSection(t geom.Triangle, x float64) (low, high geom.Vec3, ok bool) {
	var ends []geom.Vec3
	for i, a := range t {
		if b := t[(i+1)%3]; a.X != b.X && min(a.X, b.X) <= x && x <= max(a.X, b.X) {
			ends = append(ends, a.Lerp(b, (x-a.X)/(b.X-a.X)))
		}
	}
	if len(ends) == 0 {
		return low, high, false
	}
	byY := func(a, b geom.Vec3) int { return cmp.Compare(a.Y, b.Y) }
	return slices.MinFunc(ends, byY), slices.MaxFunc(ends, byY), true
}

func (f *floorPlan) column(p geom.Vec3) column {
	cell := explore.CellOf(p, f.size)
	return column{cell[0], cell[1]}
}

// at returns the patch in a point's square that is nearest to its height, if that is within a distance.
func (f *floorPlan) at(p geom.Vec3, within float64) *patch {
	var nearest *patch
	for _, i := range f.columns[f.column(p)] {
		if off := math.Abs(f.patches[i].centre.Z - p.Z); off <= within {
			nearest, within = &f.patches[i], off
		}
	}
	return nearest
}

func (f *floorPlan) visit(feet geom.Vec3) {
	if p := f.at(feet, f.size); p != nil && !p.visited {
		p.visited = true
		f.visited++
	}
}

// unvisitedNear returns a patch not yet visited, a few squares from a place, looking first in a given direction.
func (f *floorPlan) unvisitedNear(p geom.Vec3, yaw float64) *geom.Vec3 {
	for _, squares := range []float64{1, 2, 4} {
		distance := float64(squares * f.size)
		for turn := range 8 {
			there := p.Add(geom.V(distance, 0, 0).Turn(yaw + float64(45*turn)))
			if patch := f.at(there, distance); patch != nil && !patch.visited {
				return new(patch.centre)
			}
		}
	}
	return nil
}
