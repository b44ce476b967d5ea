package shrink

import (
	"cmp"
	"slices"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// inlineMeshes replaces the meshes by those of their triangles that anything came near, each as a polygon, and by the
// rest of the solids that they are part of.
func (s *shrinker) inlineMeshes() {
	if s.options.KeepLevel || len(s.Scenario.Level.Meshes) == 0 ||
		s.try(func(c *sim.Scenario) { edit.OwnLevel(c).Meshes = nil }) || s.spent() {
		return
	}
	var faces []sim.Polygon
	for _, mesh := range s.Scenario.Level.Meshes {
		for _, t := range mesh.Triangles {
			if t.Area() > 0 {
				faces = append(faces, sim.Polygon{Points: slices.Clone(t[:])})
			}
		}
	}
	swept, pieces := s.sweptBounds(), piecesOf(faces)
	for _, margin := range []float64{5, 100, 1000} {
		near := slices.DeleteFunc(slices.Clone(pieces), func(p piece) bool { return !swept.touch(p.bounds().Grow(margin)) })
		if s.try(func(c *sim.Scenario) {
			level := edit.OwnLevel(c)
			level.Meshes, level.Polygons = nil, append(facesOf(near), level.Polygons...)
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
	s.dropRuns(len(piecesIn(s.Scenario.Level)), func(c *sim.Scenario, from, to int) {
		pieces := piecesIn(c.Level)
		from, to = min(from, len(pieces)), min(to, len(pieces)) // what is left of a surface may have closed
		edit.OwnLevel(c).Polygons = facesOf(slices.Concat(pieces[:from], pieces[to:]))
	})
	thin(s, func(c *sim.Scenario) *[]sim.Box { return &edit.OwnLevel(c).Boxes })
	thin(s, func(c *sim.Scenario) *[]sim.Mesh { return &edit.OwnLevel(c).Meshes })
}

// fewShapes is the most shapes for which each, or each pair, is worth a run.
const fewShapes = 16

// plainShapes turns solids into boxes, stills, thickens and joins the boxes, and puts one floor in place of many pieces.
func (s *shrinker) plainShapes() {
	if level := s.Scenario.Level; s.options.KeepLevel || s.options.keepShapes || len(level.Boxes) > fewShapes {
		return
	}
	s.boxSolids()
	for i := range s.Scenario.Level.Boxes {
		s.thicken(i)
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

// boxSolids puts one box in place of the faces of each solid.
func (s *shrinker) boxSolids() {
	pieces := piecesIn(s.Scenario.Level)
	for i := len(pieces) - 1; i >= 0 && len(s.Scenario.Level.Boxes) < fewShapes; i-- {
		if !pieces[i].solid() {
			continue
		}
		others := slices.Concat(pieces[:i], pieces[i+1:])
		if s.try(func(c *sim.Scenario) {
			level := edit.OwnLevel(c)
			level.Polygons, level.Boxes = facesOf(others), append(level.Boxes, sim.Box{Bounds: pieces[i].bounds()})
		}) {
			pieces = others
		}
	}
}

// thicken makes a thin box an ordinary one, by moving either of its faces.
func (s *shrinker) thicken(i int) {
	const ordinary = 2 * realThickness
	for _, axis := range []geom.Vec3{{X: 1}, {Y: 1}, {Z: 1}} {
		box := s.Scenario.Level.Boxes[i]
		if size := box.Max.Sub(box.Min).Dot(axis); size < realThickness-noise {
			more := axis.Scale(ordinary - size)
			_ = s.try(func(c *sim.Scenario) { edit.OwnLevel(c).Boxes[i].Min = box.Min.Sub(more) }) ||
				s.try(func(c *sim.Scenario) { edit.OwnLevel(c).Boxes[i].Max = box.Max.Add(more) })
		}
	}
}

// joinFloors replaces the loose horizontal polygons that have one height, and face one way, by one rectangle.
func (s *shrinker) joinFloors() {
	type plane struct {
		z    float64
		down bool
	}
	planeOf := func(p piece) (plane, bool) {
		b := p.bounds()
		return plane{b.Min.Z, areaOf(p[0]).Z < 0}, b.Min.Z == b.Max.Z
	}
	var planes []plane
	parts := map[plane]piece{}
	for _, p := range piecesIn(s.Scenario.Level) {
		if on, flat := planeOf(p); flat {
			if parts[on] = append(parts[on], p...); len(parts[on]) == 2 {
				planes = append(planes, on)
			}
		}
	}
	for _, on := range planes {
		b := parts[on].bounds()
		corners := []geom.Vec3{b.Min, geom.V(b.Max.X, b.Min.Y, on.z), b.Max, geom.V(b.Min.X, b.Max.Y, on.z)}
		if on.down {
			slices.Reverse(corners)
		}
		others := slices.DeleteFunc(slices.Clone(piecesIn(s.Scenario.Level)), func(p piece) bool {
			its, flat := planeOf(p)
			return flat && its == on
		})
		s.try(func(c *sim.Scenario) {
			edit.OwnLevel(c).Polygons = append(facesOf(others), sim.Polygon{Points: corners})
		})
	}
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
