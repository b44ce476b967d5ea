// Package edit makes changed copies of scenarios, for the generators, the equivalences and the shrinker.
package edit

import (
	"maps"
	"math"
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// DefaultSeed is that of a scenario file that gives none.
const DefaultSeed = 1

// Clone returns a copy that may be changed freely, except for its level, its link traces and what its pointers lead to:
// replace those. Sharing the level keeps all that was built from it.
func Clone(sc *sim.Scenario) *sim.Scenario {
	c := *sc
	c.Server.Clock = cloneClock(sc.Server.Clock)
	c.Tuning, c.Rules, c.Tolerances = maps.Clone(sc.Tuning), maps.Clone(sc.Rules), maps.Clone(sc.Tolerances)
	c.Events, c.Expects, c.Waivers = slices.Clone(sc.Events), slices.Clone(sc.Expects), slices.Clone(sc.Waivers)
	c.Players, c.Bodies = slices.Clone(sc.Players), slices.Clone(sc.Bodies)
	for i := range c.Players {
		p := &c.Players[i]
		p.Clock, p.Script, p.Attachments = cloneClock(p.Clock), slices.Clone(p.Script), slices.Clone(p.Attachments)
		p.Link.Up.Outages, p.Link.Down.Outages = slices.Clone(p.Link.Up.Outages), slices.Clone(p.Link.Down.Outages)
	}
	for i := range c.Bodies {
		c.Bodies[i].Forces = slices.Clone(c.Bodies[i].Forces)
	}
	return &c
}

func cloneClock(c sim.Clock) sim.Clock {
	c.Frames, c.Hitches = slices.Clone(c.Frames), slices.Clone(c.Hitches)
	return c
}

// OwnLevel gives a clone a level of its own and returns it. The triangles of meshes stay shared.
func OwnLevel(sc *sim.Scenario) *sim.Level {
	l := sc.Level
	l = &sim.Level{Meshes: slices.Clone(l.Meshes), Boxes: slices.Clone(l.Boxes), Polygons: slices.Clone(l.Polygons)}
	for i := range l.Boxes {
		l.Boxes[i].Path = slices.Clone(l.Boxes[i].Path)
	}
	for i := range l.Polygons {
		l.Polygons[i].Points = slices.Clone(l.Polygons[i].Points)
	}
	sc.Level = l
	return l
}

// MapLevel gives a clone a level in which each point has been put through f. Its meshes no longer have a file.
func MapLevel(sc *sim.Scenario, f func(geom.Vec3) geom.Vec3) {
	l := OwnLevel(sc)
	for i, mesh := range l.Meshes {
		triangles := make([]geom.Triangle, len(mesh.Triangles))
		for k, t := range mesh.Triangles {
			triangles[k] = geom.Triangle{f(t[0]), f(t[1]), f(t[2])}
		}
		l.Meshes[i] = sim.Mesh{Triangles: triangles, OneSided: l.Meshes[i].OneSided}
	}
	for i := range l.Boxes {
		l.Boxes[i].Min, l.Boxes[i].Max = f(l.Boxes[i].Min), f(l.Boxes[i].Max)
	}
	for _, polygon := range l.Polygons {
		for k, p := range polygon.Points {
			polygon.Points[k] = f(p)
		}
	}
}

// MapPlaces puts each place at which a clone spawns or teleports something through f.
func MapPlaces(sc *sim.Scenario, f func(geom.Vec3) geom.Vec3) {
	for i := range sc.Players {
		sc.Players[i].At = f(sc.Players[i].At)
	}
	for i := range sc.Bodies {
		sc.Bodies[i].At = f(sc.Bodies[i].At)
	}
	for i := range sc.Events {
		if e := &sc.Events[i]; e.Kind == sim.Teleport {
			e.Vector = f(e.Vector)
		}
	}
}

// MapScene is [MapLevel] and [MapPlaces] together.
func MapScene(sc *sim.Scenario, f func(geom.Vec3) geom.Vec3) {
	MapLevel(sc, f)
	MapPlaces(sc, f)
}

// Round returns the multiple of step nearest to x. With a step such as 0.01, that prints in few digits.
func Round(x, step float64) float64 {
	if step < 1 {
		parts := math.Round(1 / step)
		return math.Round(float64(x*parts))/parts + 0 // adding zero turns −0 into 0
	}
	return float64(math.Round(x/step)*step) + 0
}

// RoundVec rounds each component.
func RoundVec(v geom.Vec3, step float64) geom.Vec3 {
	return geom.V(Round(v.X, step), Round(v.Y, step), Round(v.Z, step))
}

// Traits returns what the game promises under a scenario's tuning.
func Traits(game *sim.Game, tuning sim.Settings) (sim.Traits, error) {
	settings, err := game.Resolve(tuning)
	if err != nil || game.Traits == nil {
		return sim.Traits{}, err
	}
	return game.Traits(settings), nil
}

// Name turns on a rule that runs only on request, in a clone. What the scenario already says of the rule stands.
func Name(sc *sim.Scenario, rule string) {
	if sc.Rules == nil {
		sc.Rules = map[string]sim.RuleOptions{}
	}
	if _, named := sc.Rules[rule]; !named {
		sc.Rules[rule] = sim.RuleOptions{}
	}
}
