package collide

import (
	"cmp"
	"slices"

	"github.com/retick/retick/sim/geom"
)

// Triangles appends the triangles that stand still and whose bounds meet the region, in order of index. It is for
// shapes that this package can't sweep.
func (s *Scene) Triangles(dst []geom.Triangle, region geom.Bounds) []geom.Triangle {
	s.found = s.static.gather(s.found[:0], &region)
	slices.SortFunc(s.found, func(a, b *solid) int { return cmp.Compare(a.order, b.order) })
	for _, near := range s.found {
		if !near.block {
			dst = append(dst, geom.Triangle{near.origin, near.origin.Add(near.a), near.origin.Add(near.b)})
			continue
		}
		for _, t := range near.bounds.Triangles() {
			if t.Bounds().Overlaps(region) {
				dst = append(dst, t)
			}
		}
	}
	return dst
}
