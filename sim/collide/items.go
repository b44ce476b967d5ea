package collide

import (
	"sort"
	"strconv"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// items numbers all that is solid and stands still in a level: the meshes' triangles, which it reads in place, and then
// the boxes and the polygons' triangles.
type items struct {
	meshes []mesh
	// triangles counts those of all the meshes.
	triangles int
	others    []solid
}

type mesh struct {
	triangles []geom.Triangle
	// first is the index of its first triangle in the level.
	first int
	shape *shape
}

// itemsOf takes a box whole, not as twelve triangles: that is quicker, and gives it an inside.
func itemsOf(level *sim.Level) (all items) {
	for i := range level.Meshes {
		triangles := level.Meshes[i].Triangles
		all.meshes = append(all.meshes, mesh{triangles, all.triangles, &shape{name: "mesh" + strconv.Itoa(i+1), box: -1}})
		all.triangles += len(triangles)
	}
	var of *shape
	for index, face := range (&sim.Level{Boxes: level.Boxes, Polygons: level.Polygons}).Faces() {
		first := of == nil || of.name != face.Shape || of.box != face.Box
		if first {
			of = &shape{name: face.Shape, box: face.Box}
		}
		if face.Box < 0 {
			all.others = append(all.others, triangleSolid(face.Triangle, of, all.triangles+index))
		} else if first {
			all.others = append(all.others, boxSolid(level.Boxes[face.Box].Bounds, of, all.triangles+index))
		}
	}
	return all
}

func (s *items) count() int { return s.triangles + len(s.others) }

// meshOf returns the last mesh that starts at or before a triangle.
func (s *items) meshOf(triangle int) *mesh {
	return &s.meshes[sort.Search(len(s.meshes), func(i int) bool { return s.meshes[i].first > triangle })-1]
}

func (s *items) bounds(i int) geom.Bounds {
	if i >= s.triangles {
		return s.others[i-s.triangles].bounds
	}
	m := s.meshOf(i)
	return m.triangles[i-m.first].Bounds()
}

func (s *items) solid(i int) solid {
	if i >= s.triangles {
		return s.others[i-s.triangles]
	}
	m := s.meshOf(i)
	return triangleSolid(m.triangles[i-m.first], m.shape, i)
}
