package shrink

import (
	"cmp"
	"maps"
	"slices"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// inlineMeshes replaces the meshes by those of their triangles that anything came near, each as a polygon.
func (s *shrinker) inlineMeshes() {
	if s.options.KeepLevel || len(s.Scenario.Level.Meshes) == 0 ||
		s.try(func(c *sim.Scenario) { edit.OwnLevel(c).Meshes = nil }) || s.spent() {
		return
	}
	swept := s.sweptBounds()
	for _, margin := range []float64{5, 100, 1000} {
		var near []sim.Polygon
		for _, mesh := range s.Scenario.Level.Meshes {
			for _, t := range mesh.Triangles {
				if t.Area() > 0 && swept.touch(t.Bounds().Grow(margin)) {
					near = append(near, sim.Polygon{Points: slices.Clone(t[:])})
				}
			}
		}
		if s.try(func(c *sim.Scenario) {
			level := edit.OwnLevel(c)
			level.Meshes, level.Polygons = nil, append(near, level.Polygons...)
		}) {
			return
		}
	}
}

// swept is the space that pawns and bodies passed through, as boxes and one box round them all.
type swept struct {
	boxes []geom.Bounds
	all   geom.Bounds
}

func (w swept) touch(b geom.Bounds) bool {
	return w.all.Overlaps(b) && slices.ContainsFunc(w.boxes, b.Overlaps)
}

func (s *shrinker) sweptBounds() swept {
	const rowsPerBox = 8
	traits, _ := edit.Traits(s.game, s.Scenario.Tuning) // the scenario has run, so its tuning is good
	shape := sim.Shape{Radius: cmp.Or(traits.Shape.Radius, 100), Height: cmp.Or(traits.Shape.Height, 200)}
	h := s.watch(sim.Span{To: s.Scenario.Duration}, sim.Authority, sim.Autonomous, sim.Simulated)
	w := swept{all: shape.Bounds(s.Finding.Pos).Grow(traits.MaxStep)}
	if way := s.options.way; way != nil {
		w.all = w.all.Union(*way)
	}
	w.boxes = append(w.boxes, w.all)
	for v, samples := range h {
		// A step feels for the floor below it and for the room above.
		reach := traits.MaxStep
		for _, b := range s.Scenario.Bodies {
			if b.Name == v.entity {
				reach = b.Sphere + b.Box.Len()
			}
		}
		for from := 0; from < len(samples); from += rowsPerBox {
			box := shape.Bounds(samples[from].pos)
			for _, next := range samples[from:min(from+rowsPerBox+1, len(samples))] {
				box = box.Union(shape.Bounds(next.pos))
			}
			box = box.Grow(reach)
			w.boxes, w.all = append(w.boxes, box), w.all.Union(box)
		}
	}
	return w
}

func (s *shrinker) dropShapes() {
	if s.options.KeepLevel {
		return
	}
	thin(s, func(c *sim.Scenario) *[]sim.Polygon { return &edit.OwnLevel(c).Polygons })
	thin(s, func(c *sim.Scenario) *[]sim.Box { return &edit.OwnLevel(c).Boxes })
	thin(s, func(c *sim.Scenario) *[]sim.Mesh { return &edit.OwnLevel(c).Meshes })
}

// fewShapes is the most shapes for which each, or each pair, is worth a run.
const fewShapes = 16

// plainShapes stills the boxes and joins them, and puts one floor in place of many pieces of it.
func (s *shrinker) plainShapes() {
	if level := s.Scenario.Level; s.options.KeepLevel || s.options.keepShapes || len(level.Boxes) > fewShapes {
		return
	}
	for i := range s.Scenario.Level.Boxes {
		tryOn(s, func(c *sim.Scenario) *sim.Box { return &edit.OwnLevel(c).Boxes[i] },
			func(b *sim.Box) { b.Spin = 0 },
			func(b *sim.Box) { b.Path = nil },
			func(b *sim.Box) { b.NoStepUp = false })
	}
	for i := len(s.Scenario.Level.Boxes) - 1; i > 0; i-- {
		for k, other := range s.Scenario.Level.Boxes[:i] {
			if box := s.Scenario.Level.Boxes[i]; box.Kind == other.Kind && box.Overlaps(other.Bounds) && s.try(func(c *sim.Scenario) {
				level := edit.OwnLevel(c)
				level.Boxes[k].Bounds = other.Union(box.Bounds)
				cut(&level.Boxes, i, i+1)
			}) {
				break
			}
		}
	}
	s.joinFloors()
}

// joinFloors replaces the horizontal polygons of each height by one rectangle.
func (s *shrinker) joinFloors() {
	pieces, extents := map[float64]int{}, map[float64]geom.Bounds{}
	for _, polygon := range s.Scenario.Level.Polygons {
		if b := boundsOf(polygon); b.Min.Z == b.Max.Z {
			if pieces[b.Min.Z]++; pieces[b.Min.Z] > 1 {
				b = b.Union(extents[b.Min.Z])
			}
			extents[b.Min.Z] = b
		}
	}
	for _, z := range slices.Sorted(maps.Keys(pieces)) {
		if b := extents[z]; pieces[z] > 1 {
			s.try(func(c *sim.Scenario) {
				level := edit.OwnLevel(c)
				level.Polygons = slices.DeleteFunc(level.Polygons, func(p sim.Polygon) bool { return b.Union(boundsOf(p)) == b })
				corners := []geom.Vec3{b.Min, geom.V(b.Max.X, b.Min.Y, z), b.Max, geom.V(b.Min.X, b.Max.Y, z)}
				level.Polygons = append(level.Polygons, sim.Polygon{Points: corners})
			})
		}
	}
}

func boundsOf(p sim.Polygon) geom.Bounds {
	b := geom.Bounds{Min: p.Points[0], Max: p.Points[0]}
	for _, v := range p.Points {
		b = b.Union(geom.Bounds{Min: v, Max: v})
	}
	return b
}

// clearsTheWay reports whether a candidate lacks a shape that the entity would meet once the fault is fixed.
func (s *shrinker) clearsTheWay(candidate *sim.Scenario) bool {
	way := s.options.way
	return way != nil && candidate.Level != s.Scenario.Level && shapesIn(candidate.Level, *way) < shapesIn(s.Scenario.Level, *way)
}

func shapesIn(level *sim.Level, space geom.Bounds) (n int) {
	count := func(touches bool) {
		if touches {
			n++
		}
	}
	for _, box := range level.Boxes {
		count(box.Overlaps(space))
	}
	for _, polygon := range level.Polygons {
		count(boundsOf(polygon).Overlaps(space))
	}
	for _, mesh := range level.Meshes {
		for _, t := range mesh.Triangles {
			count(t.Bounds().Overlaps(space) && t.Area() > 0)
		}
	}
	return n
}

// buries reports whether a candidate starts more pawns inside the level than the best does. That could give the same
// signature for a reason that has nothing to do with the finding.
func (s *shrinker) buries(candidate *sim.Scenario) bool {
	n := s.buried(candidate)
	return n > 0 && n > s.buried(s.Scenario)
}

func (s *shrinker) buried(sc *sim.Scenario) int {
	const slack = 0.05                          // a pawn may touch
	traits, _ := edit.Traits(s.game, sc.Tuning) // the scenario is valid
	n, site := 0, oracle.Of(sc.Level).Site()
	for _, p := range sc.Players {
		site.Time = p.Join
		if traits.Shape.Radius > slack && !site.Clear(oracle.Pawn(traits.Shape, p.At, 0).Grown(-slack)) {
			n++
		}
	}
	return n
}
