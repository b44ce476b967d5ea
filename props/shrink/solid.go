package shrink

import (
	"cmp"
	"slices"

	"github.com/retick/retick/internal/memo"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// piece is polygons that stay or go together: the faces of one solid, or a single loose face.
type piece []sim.Polygon

// mostSolidFaces is the size of the largest solid that is kept whole. A larger one is a level's shell, and may be cut.
const mostSolidFaces = 128

func (p piece) solid() bool { return len(p) > 1 }

func (p piece) bounds() geom.Bounds {
	b := boundsOf(p[0])
	for _, face := range p[1:] {
		b = b.Union(boundsOf(face))
	}
	return b
}

// encloses reports whether a point is inside a solid: whether an odd number of its faces are above it.
func (p piece) encloses(point geom.Vec3) bool {
	if !p.solid() || !p.bounds().Contains(point) {
		return false
	}
	// Round numbers would put the point exactly under an edge, which two faces would count.
	point = point.Add(geom.V(0.00137, 0.00291, 0))
	inside := false
	for _, face := range p {
		for _, t := range geom.Triangulate(face.Points) {
			if isUnder(point, t) {
				inside = !inside
			}
		}
	}
	return inside
}

func isUnder(point geom.Vec3, t geom.Triangle) bool {
	normal := t.Normal()
	for i := range t {
		if side := t[(i+1)%3].Sub(t[i]).Cross(point.Sub(t[i])).Z; float64(side*normal.Z) <= 0 {
			return false
		}
	}
	return float64(t[0].Sub(point).Dot(normal)*normal.Z) > 0
}

// edge is the same whichever way a face runs along it.
type edge [2]geom.Vec3

func edgesOf(face sim.Polygon) []edge {
	edges := make([]edge, len(face.Points))
	for i, a := range face.Points {
		b := face.Points[(i+1)%len(face.Points)]
		if cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y), cmp.Compare(a.Z, b.Z)) > 0 {
			a, b = b, a
		}
		edges[i] = edge{a, b}
	}
	return edges
}

var levelPieces memo.Cache[sim.Level, []piece]

// piecesIn returns a level's polygons as solids and loose faces. The slice is shared.
func piecesIn(level *sim.Level) []piece {
	return levelPieces.Get(level, func() []piece { return piecesOf(level.Polygons) })
}

// piecesOf sorts polygons into solids and loose faces, in the order of their first faces. A solid is closed, except that
// it may be open underneath, as a block on a floor often is.
func piecesOf(faces []sim.Polygon) []piece {
	surface := surface{faces: faces, byEdge: map[edge][]int{}, taken: make([]bool, len(faces))}
	for i, face := range faces {
		for _, e := range edgesOf(face) {
			surface.byEdge[e] = append(surface.byEdge[e], i)
		}
	}
	var pieces []piece
	for i := range faces {
		if surface.taken[i] {
			continue
		}
		joined, rim := surface.grow(i)
		b := joined.bounds()
		aboveBase := func(e edge) bool { return e[0].Z > b.Min.Z || e[1].Z > b.Min.Z }
		if len(joined) <= mostSolidFaces && b.Max.Z > b.Min.Z && !slices.ContainsFunc(rim, aboveBase) {
			pieces = append(pieces, joined)
			continue
		}
		for _, face := range joined {
			pieces = append(pieces, piece{face})
		}
	}
	return pieces
}

type surface struct {
	faces  []sim.Polygon
	byEdge map[edge][]int
	taken  []bool
}

// grow takes a face, and then others across each edge that is still open. It returns them, and the edges left open. Where
// two solids share an edge it takes the earlier face, since files list a solid's faces together.
func (s *surface) grow(first int) (joined piece, rim []edge) {
	var members []int
	var queue []edge
	open := map[edge]bool{}
	take := func(i int) {
		s.taken[i], members = true, append(members, i)
		for _, e := range edgesOf(s.faces[i]) {
			open[e], queue = !open[e], append(queue, e)
		}
	}
	take(first)
	for k := 0; k < len(queue); k++ { //nolint:intrange // the queue grows
		across := s.byEdge[queue[k]]
		if at := slices.IndexFunc(across, func(i int) bool { return !s.taken[i] }); at >= 0 && open[queue[k]] {
			take(across[at])
		}
	}
	slices.Sort(members)
	for _, i := range members {
		joined = append(joined, s.faces[i])
	}
	return joined, slices.DeleteFunc(queue, func(e edge) bool { return !open[e] })
}

func facesOf(pieces []piece) []sim.Polygon { return slices.Concat(pieces...) }

func boundsOf(p sim.Polygon) geom.Bounds {
	b := geom.Bounds{Min: p.Points[0], Max: p.Points[0]}
	for _, v := range p.Points {
		b = b.Union(geom.Bounds{Min: v, Max: v})
	}
	return b
}

// areaOf returns a vector along a polygon's normal that is as long as its area is large.
func areaOf(p sim.Polygon) (area geom.Vec3) {
	for i := 2; i < len(p.Points); i++ {
		area = area.AddScaled(p.Points[i-1].Sub(p.Points[0]).Cross(p.Points[i].Sub(p.Points[0])), 0.5)
	}
	return area
}
