package oracle

import "github.com/retick/retick/sim/geom"

// tree finds the items whose bounds meet a box. Its branches are stored depth first.
type tree struct {
	bounds   []geom.Bounds
	items    []int32
	branches []branch
}

type branch struct {
	bounds geom.Bounds
	// A leaf holds items[from:to]; a fork holds none. The subtree ends before the branch at skip.
	from, to, skip int32
}

const (
	leafSize = 8
	// maxDepth stops a level of wildly uneven sizes from making a chain.
	maxDepth = 48
)

func newTree(bounds []geom.Bounds) tree {
	t := tree{bounds: bounds, items: make([]int32, len(bounds)), branches: make([]branch, 0, 3*len(bounds)/leafSize+1)}
	for i := range t.items {
		t.items[i] = int32(i)
	}
	if len(bounds) > 0 {
		t.grow(0, int32(len(bounds)), 0)
	}
	return t
}

func (t *tree) grow(from, to int32, depth int) geom.Bounds {
	at := len(t.branches)
	t.branches = append(t.branches, branch{})
	var b branch
	if to-from <= leafSize {
		b = branch{bounds: t.bounds[t.items[from]], from: from, to: to}
		for _, item := range t.items[from:to] {
			b.bounds = b.bounds.Union(t.bounds[item])
		}
	} else {
		middle := from + split(t.items[from:to], t.bounds)
		if middle == from || middle == to || depth > maxDepth {
			middle = (from + to) / 2
		}
		b.bounds = t.grow(from, middle, depth+1).Union(t.grow(middle, to, depth+1))
	}
	b.skip = int32(len(t.branches))
	t.branches[at] = b
	return b.bounds
}

// split puts first the items on the low side of the middle of their longest spread, and returns how many they are.
func split(items []int32, bounds []geom.Bounds) int32 {
	spread := geom.Bounds{Min: bounds[items[0]].Min, Max: bounds[items[0]].Min}
	for _, item := range items {
		spread.Min, spread.Max = spread.Min.Min(bounds[item].Min), spread.Max.Max(bounds[item].Min)
	}
	size, axis := spread.Max.Sub(spread.Min), geom.V(0, 0, 1)
	switch max(size.X, size.Y, size.Z) {
	case size.X:
		axis = geom.V(1, 0, 0)
	case size.Y:
		axis = geom.V(0, 1, 0)
	}
	middle, low := spread.Centre().Dot(axis), int32(0)
	for i, item := range items {
		if bounds[item].Min.Dot(axis) < middle {
			items[i], items[low] = items[low], item
			low++
		}
	}
	return low
}

func (t *tree) appendMeeting(found []int32, box geom.Bounds) []int32 {
	for i := int32(0); int(i) < len(t.branches); {
		b := &t.branches[i]
		if !meet(&b.bounds, &box) {
			i = b.skip
			continue
		}
		for _, item := range t.items[b.from:b.to] {
			if meet(&t.bounds[item], &box) {
				found = append(found, item)
			}
		}
		i++
	}
	return found
}

// meet is [geom.Bounds.Overlaps] without the copies, which would be most of a query's cost.
func meet(a, b *geom.Bounds) bool {
	return a.Min.X <= b.Max.X && b.Min.X <= a.Max.X && a.Min.Y <= b.Max.Y && b.Min.Y <= a.Max.Y &&
		a.Min.Z <= b.Max.Z && b.Min.Z <= a.Max.Z
}
