package collide

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/retick/retick/internal/memo"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// tree is a bounding volume hierarchy over what is solid and stands still. Its answers never change, so scenes share it.
//
// A solid takes several times the room of its triangle, and a match visits little of a large level. So the tree keeps
// only the numbers of its items, and makes a leaf's solids when a query first reaches it.
type tree struct {
	items items
	// order lists the items leaf by leaf.
	order []int32
	// nodes are in depth-first order, so that a search needs no stack.
	nodes  []node
	leaves []leaf
}

type node struct {
	bounds geom.Bounds
	// next is the first node that is not under this one, and leaf its place among the leaves, or −1.
	next, leaf int32
}

// leaf holds the items order[from:to].
type leaf struct {
	from, to int32
	solids   atomic.Pointer[[]solid]
}

const leafSize = 8

var trees memo.Cache[sim.Level, *tree]

func treeOf(level *sim.Level) *tree {
	return trees.Get(level, func() *tree { return newTree(itemsOf(level)) })
}

// entry stands for an item while the tree is built. Its centre only guides the splits, so float32 will do.
type entry struct {
	centre [3]float32
	item   int32
}

func newTree(items items) *tree {
	entries := make([]entry, items.count())
	t := &tree{items: items, order: make([]int32, 0, len(entries))}
	if len(entries) == 0 {
		return t
	}
	origin := items.bounds(0).Min
	for i := range entries {
		c := items.bounds(i).Centre().Sub(origin)
		entries[i] = entry{[3]float32{float32(c.X), float32(c.Y), float32(c.Z)}, int32(i)}
	}
	// Leaves are mostly over half full, so these seldom have to grow.
	leaves := len(entries)/(leafSize/2) + 1
	t.nodes, t.leaves = make([]node, 0, 2*leaves), make([]leaf, 0, leaves)
	t.grow(entries, 0)
	return t
}

func (t *tree) grow(entries []entry, depth int) geom.Bounds {
	at := len(t.nodes)
	t.nodes = append(t.nodes, node{})
	n := node{leaf: -1}
	if len(entries) <= leafSize {
		n = node{bounds: t.items.bounds(int(entries[0].item)), leaf: int32(len(t.leaves))}
		t.leaves = append(t.leaves, leaf{from: int32(len(t.order)), to: int32(len(t.order) + len(entries))})
		for _, e := range entries {
			t.order = append(t.order, e.item)
			n.bounds = n.bounds.Union(t.items.bounds(int(e.item)))
		}
	} else {
		half := split(entries, depth)
		n.bounds = t.grow(entries[:half], depth+1).Union(t.grow(entries[half:], depth+1))
	}
	n.next = int32(len(t.nodes))
	t.nodes[at] = n
	return n.bounds
}

// solidsOf returns a leaf's solids. If two scenes make them at once, both get the same.
func (t *tree) solidsOf(l *leaf) []solid {
	if l.solids.Load() == nil {
		solids := make([]solid, l.to-l.from)
		for i, item := range t.order[l.from:l.to] {
			solids[i] = t.items.solid(int(item))
		}
		l.solids.CompareAndSwap(nil, &solids)
	}
	return *l.solids.Load()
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

func longestAxis(entries []entry) (axis int, middle float32) {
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
	return axis, float32((least[axis] + most[axis]) / 2)
}

// gather appends the solids whose bounds meet the region.
func (t *tree) gather(dst []*solid, region *geom.Bounds) []*solid {
	for i := int32(0); int(i) < len(t.nodes); {
		n := &t.nodes[i]
		if !meet(&n.bounds, region) {
			i = n.next
			continue
		}
		if n.leaf >= 0 {
			solids := t.solidsOf(&t.leaves[n.leaf])
			for k := range solids {
				if s := &solids[k]; meet(&s.bounds, region) {
					dst = append(dst, s)
				}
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
