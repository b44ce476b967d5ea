package twin

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// The names of the rules that make these changes.
const (
	RecutRule    = "same-recut"
	MovedRule    = "same-moved"
	WrappedRule  = "same-wrapped"
	RateRule     = "same-rate"
	TurnedRule   = "same-turned"
	MirroredRule = "same-mirrored"
)

// Recut cuts each triangle in four, and each still box in four where the first pawn is likely to pass.
func Recut(sc *sim.Scenario, traits sim.Traits) []Change {
	return []Change{{What: "the same surfaces are cut into more pieces", Apply: func(c *sim.Scenario) {
		level := edit.OwnLevel(c)
		meshes := []sim.Mesh{{Triangles: quarters(level, false)}, {Triangles: quarters(level, true), OneSided: true}}
		level.Meshes, level.Polygons = slices.DeleteFunc(meshes, func(m sim.Mesh) bool { return len(m.Triangles) == 0 }), nil
		// The first cut runs just beside the pawn, and the second a little ahead of it or behind.
		level.Boxes = split(level.Boxes, func(v *geom.Vec3) *float64 { return &v.Y }, sc.Players[0].At.Y+10, traits.Grid)
		level.Boxes = split(level.Boxes, func(v *geom.Vec3) *float64 { return &v.X }, sc.Players[0].At.X+60, traits.Grid)
	}}}
}

func quarters(level *sim.Level, oneSided bool) []geom.Triangle {
	var pieces []geom.Triangle
	for _, face := range level.Faces() {
		if t := face.Triangle; face.Box < 0 && face.OneSided == oneSided {
			a, b, c := t[0].Lerp(t[1], 0.5), t[1].Lerp(t[2], 0.5), t[2].Lerp(t[0], 0.5)
			pieces = append(pieces, geom.Triangle{t[0], a, c}, geom.Triangle{a, t[1], b}, geom.Triangle{c, b, t[2]}, geom.Triangle{a, b, c})
		}
	}
	return pieces
}

// split cuts boxes across an axis: at the place given if that is inside, and else in the middle.
func split(boxes []sim.Box, axis func(*geom.Vec3) *float64, at, grid float64) []sim.Box {
	for i, box := range boxes {
		from, to := *axis(&box.Min), *axis(&box.Max)
		for _, cut := range []float64{at, float64((from + to) / 2)} {
			if grid > 0 {
				cut = edit.Round(cut, grid)
			}
			if box.Kind == sim.SolidBox && !box.Moves() && from < cut && cut < to {
				*axis(&boxes[i].Max), *axis(&box.Min), box.Name = cut, cut, ""
				boxes = append(boxes, box)
				break
			}
		}
	}
	return boxes
}

// Moved moves the whole scene toward the origin and, if it was near, well past it.
func Moved(sc *sim.Scenario, traits sim.Traits) []Change {
	distance, at := min(cmp.Or(traits.Extent, 10000)/4, 1e5), sc.Players[0].At
	back := func(share, from float64) float64 {
		return edit.Round(-math.Copysign(float64(distance*share), from), cmp.Or(traits.Grid, 1))
	}
	offset := geom.V(back(1, at.X), back(0.5, at.Y), back(0.1, at.Z))
	return []Change{{
		What:  fmt.Sprintf("the whole scene is moved by [%v, %v, %v]", offset.X, offset.Y, offset.Z),
		Back:  func(p geom.Vec3) geom.Vec3 { return p.Sub(offset) },
		Apply: func(c *sim.Scenario) { edit.MapScene(c, offset.Add) },
	}}
}

// Wrapped starts the counters so that those of packets and moves, and then those of microseconds, wrap early in the match.
func Wrapped(*sim.Scenario, sim.Traits) []Change {
	var changes []Change
	for _, back := range []uint32{6, 30, 400_000} {
		changes = append(changes, Change{
			What: fmt.Sprintf("counter_start is %d", -back), Exact: true,
			Apply: func(c *sim.Scenario) { c.CounterStart = -back },
		})
	}
	return changes
}
