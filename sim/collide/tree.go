package collide

import (
	"cmp"
	"slices"

	"github.com/retick/retick/internal/memo"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// tree is a bounding volume hierarchy over what is solid and stands still. It never changes, so scenes share it.
type tree struct {
	solids []solid
	// nodes are in depth-first order, so that a search needs no stack.
	nodes []node
}

type node struct {
	bounds geom.Bounds
	// next is the first node that is not under this one.
	next int32
	// A leaf holds solids[from:to].
	from, to int32
}

const leafSize = 4

var trees memo.Cache[sim.Level, *tree]

func treeOf(level *sim.Level) *tree {
	return trees.Get(level, func() *tree { return newTree(staticSolids(level)) })
}

// staticSolids takes a box whole, not as twelve triangles: that is quicker, and gives it an inside.
func staticSolids(level *sim.Level) []solid {
	var solids []solid
	var of *shape
	for index, face := range level.Faces() {
		first := of == nil || of.name != face.Shape || of.box != face.Box
		if first {
			of = &shape{name: face.Shape, box: face.Box}
		}
		if face.Box < 0 {
			solids = append(solids, triangleSolid(face.Triangle, of, index))
		} else if first {
			solids = append(solids, boxSolid(level.Boxes[face.Box].Bounds, of, index))
		}
	}
	return solids
}

// entry stands for a solid while the tree is built.
type entry struct {
	centre [3]float64
	index  int32
}

func newTree(solids []solid) *tree {
	entries := make([]entry, len(solids))
	for i := range solids {
		c := solids[i].bounds.Centre()
		entries[i] = entry{[3]float64{c.X, c.Y, c.Z}, int32(i)}
	}
	t := &tree{solids: make([]solid, 0, len(solids))}
	if len(solids) > 0 {
		t.grow(entries, solids, 0)
	}
	return t
}

func (t *tree) grow(entries []entry, solids []solid, depth int) geom.Bounds {
	at := len(t.nodes)
	t.nodes = append(t.nodes, node{})
	var n node
	if len(entries) <= leafSize {
		n = node{bounds: solids[entries[0].index].bounds, from: int32(len(t.solids))}
		for _, e := range entries {
			t.solids = append(t.solids, solids[e.index])
			n.bounds = n.bounds.Union(solids[e.index].bounds)
		}
		n.to = int32(len(t.solids))
	} else {
		half := split(entries, depth)
		n.bounds = t.grow(entries[:half], solids, depth+1).Union(t.grow(entries[half:], solids, depth+1))
	}
	n.next = int32(len(t.nodes))
	t.nodes[at] = n
	return n.bounds
}

// split parts the entries at the middle of their longest axis. Where that fails, or has gone on for too long, it halves
// them by count, which bounds the depth.
func split(entries []entry, depth int) int {
	const deepest = 40
	axis, middle := longestAxis(entries)
	below := 0
	for i := range entries {
		if entries[i].centre[axis] < middle {
			entries[i], entries[below] = entries[below], entries[i]
			below++
		}
	}
	if below > 0 && below < len(entries) && depth < deepest {
		return below
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.centre[axis], b.centre[axis]) })
	return len(entries) / 2
}

func longestAxis(entries []entry) (axis int, middle float64) {
	least, most := entries[0].centre, entries[0].centre
	for i := range entries {
		for k, x := range entries[i].centre {
			if x < least[k] {
				least[k] = x
			} else if x > most[k] {
				most[k] = x
			}
		}
	}
	for k := range least {
		if most[k]-least[k] > most[axis]-least[axis] {
			axis = k
		}
	}
	return axis, float64((least[axis] + most[axis]) / 2)
}

// gather appends the solids whose bounds meet the region.
func (t *tree) gather(dst []*solid, region *geom.Bounds) []*solid {
	for i := int32(0); int(i) < len(t.nodes); {
		n := &t.nodes[i]
		if !meet(&n.bounds, region) {
			i = n.next
			continue
		}
		for k := n.from; k < n.to; k++ {
			if s := &t.solids[k]; meet(&s.bounds, region) {
				dst = append(dst, s)
			}
		}
		i++
	}
	return dst
}

// meet is [geom.Bounds.Overlaps] without the copies.
func meet(a, b *geom.Bounds) bool {
	return a.Min.X <= b.Max.X && b.Min.X <= a.Max.X && a.Min.Y <= b.Max.Y && b.Min.Y <= a.Max.Y &&
		a.Min.Z <= b.Max.Z && b.Min.Z <= a.Max.Z
}

func encloses(a, b *geom.Bounds) bool {
	return a.Min.X <= b.Min.X && b.Max.X <= a.Max.X && a.Min.Y <= b.Min.Y && b.Max.Y <= a.Max.Y &&
		a.Min.Z <= b.Min.Z && b.Max.Z <= a.Max.Z
}
