package mesh

import (
	"fmt"

	"github.com/retick/retick/sim/geom"
)

// The modes of a primitive that make triangles. Lower ones are points and lines.
const (
	modeTriangles = 4
	modeStrip     = 5
	modeFan       = 6
)

// surface is a primitive whose accessors have been checked.
type surface struct {
	positions, indices *array
	mode               int
	triangles          int
}

func (b *buffers) surface(p primitive) (s surface, err error) {
	s.mode = modeTriangles
	if p.Mode != nil {
		s.mode = *p.Mode
	}
	if s.mode < 0 || s.mode > modeFan {
		return s, fmt.Errorf("mode %d is unknown", s.mode)
	}
	if s.mode < modeTriangles || p.Attributes.Position == nil {
		return s, nil
	}
	if s.positions, err = b.array(*p.Attributes.Position, "VEC3"); err != nil {
		return s, err
	}
	if s.positions.data == nil && p.Extensions.Draco != nil {
		return s, errDraco
	}
	corners := s.positions.count
	if p.Indices != nil {
		if s.indices, err = b.array(*p.Indices, "SCALAR"); err != nil {
			return s, err
		}
		corners = s.indices.count
	}
	if s.triangles = max(corners-2, 0); s.mode == modeTriangles {
		s.triangles = corners / 3
	}
	return s, nil
}

// corners returns where triangle i's corners stand in the primitive's list, wound as glTF says.
func (s *surface) corners(i int) [3]int {
	switch s.mode {
	case modeStrip:
		return [3]int{i, i + 1 + i%2, i + 2 - i%2}
	case modeFan:
		return [3]int{i + 1, i + 2, 0}
	}
	return [3]int{3 * i, 3*i + 1, 3*i + 2}
}

func (s *surface) appendTo(triangles []geom.Triangle, place transform) ([]geom.Triangle, error) {
	mirrored := place.mirrors()
	for i := range s.triangles {
		var t geom.Triangle
		for c, vertex := range s.corners(i) {
			if s.indices != nil {
				index := s.indices.at(vertex, 0)
				if !(index >= 0 && index < float64(s.positions.count)) {
					return nil, fmt.Errorf("an index is %v, and there are %d vertices", index, s.positions.count)
				}
				vertex = int(index)
			}
			t[c] = place.point(s.positions.vec(vertex))
		}
		if mirrored {
			t[1], t[2] = t[2], t[1]
		}
		triangles = append(triangles, t)
	}
	return triangles, nil
}
