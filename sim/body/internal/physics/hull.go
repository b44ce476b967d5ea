package physics

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

const (
	// maxCorners is what is left, at most, of a quadrilateral cut by four planes.
	maxCorners = 8
	// faceBias is by how many centimetres another axis must beat a face of the other shape. Without it, a box that lies
	// flat would rest on a single point whenever rounding favoured a pair of edges.
	faceBias = 0.02
)

// hull is a box or a triangle, as the separating axis test sees it.
type hull struct {
	box      *solid
	triangle *geom.Triangle
}

// reach returns how far the hull extends along a unit axis.
func (h *hull) reach(axis geom.Vec3) float64 {
	if t := h.triangle; t != nil {
		return max(axis.Dot(t[0]), axis.Dot(t[1]), axis.Dot(t[2]))
	}
	local := h.box.axes.toLocal(axis)
	return axis.Dot(h.box.pos) + local.Max(local.Neg()).Dot(h.box.Half)
}

func (h *hull) normals() (normals frame, count int) {
	if h.triangle != nil {
		return frame{upward(h.triangle.Normal())}, 1
	}
	return h.box.axes, 3
}

func (h *hull) edges() frame {
	if t := h.triangle; t != nil {
		return frame{t[1].Sub(t[0]).Unit(), t[2].Sub(t[1]).Unit(), t[0].Sub(t[2]).Unit()}
	}
	return h.box.axes
}

// edge returns the ends of the edge that runs along edges()[i] and is furthest along an axis.
func (h *hull) edge(i int, axis geom.Vec3) (from, to geom.Vec3) {
	if t := h.triangle; t != nil {
		return t[i], t[(i+1)%3]
	}
	middle := h.box.pos.Add(h.arm((i+1)%3, axis)).Add(h.arm((i+2)%3, axis))
	return middle.Sub(h.arm(i, axis)), middle.Add(h.arm(i, axis))
}

// arm goes from a box's centre to the face across its axis i, on the side that faces toward.
func (h *hull) arm(i int, toward geom.Vec3) geom.Vec3 {
	return h.box.axes[i].Scale(sign(h.box.axes[i].Dot(toward)) * component(h.box.Half, i))
}

type polygon struct {
	corners [maxCorners]geom.Vec3
	count   int
}

func (p *polygon) add(corner geom.Vec3) {
	if p.count < maxCorners {
		p.corners[p.count] = corner
		p.count++
	}
}

// face returns the face that looks most nearly along an axis.
func (h *hull) face(axis geom.Vec3) polygon {
	if t := h.triangle; t != nil {
		return polygon{[maxCorners]geom.Vec3{t[0], t[1], t[2]}, 3}
	}
	best := 0
	for i, own := range h.box.axes {
		if math.Abs(own.Dot(axis)) > math.Abs(h.box.axes[best].Dot(axis)) {
			best = i
		}
	}
	middle, u, v := h.box.pos.Add(h.arm(best, axis)), h.arm((best+1)%3, axis), h.arm((best+2)%3, axis)
	left, right := middle.Sub(u), middle.Add(u)
	return polygon{[maxCorners]geom.Vec3{left.Sub(v), right.Sub(v), right.Add(v), left.Add(v)}, 4}
}

// within returns the part of p that lies over a convex face, seen along its normal.
func (p polygon) within(face *polygon, normal geom.Vec3) polygon {
	for i, from := range face.corners[:face.count] {
		inward := normal.Cross(face.corners[(i+1)%face.count].Sub(from))
		inward = inward.Scale(sign(inward.Dot(face.corners[(i+2)%face.count].Sub(from))))
		p = p.cut(from, inward)
	}
	return p
}

// cut returns the part of p in front of a plane.
func (p *polygon) cut(on, normal geom.Vec3) (kept polygon) {
	for i, from := range p.corners[:p.count] {
		to := p.corners[(i+1)%p.count]
		before, after := normal.Dot(from.Sub(on)), normal.Dot(to.Sub(on))
		if before >= 0 {
			kept.add(from)
		}
		if (before >= 0) != (after >= 0) {
			kept.add(from.Lerp(to, before/(before-after)))
		}
	}
	return kept
}

// parting is an axis from hull b to hull a, and the gap between them along it.
type parting struct {
	axis geom.Vec3
	gap  float64
	// edgeA and edgeB are the edges that it is square to, if it came from edges.
	edgeA, edgeB int
}

func partingAlong(a, b *hull, axis geom.Vec3) parting {
	back := axis.Neg()
	ahead, behind := -a.reach(back)-b.reach(axis), -a.reach(axis)-b.reach(back)
	if behind > ahead {
		return parting{axis: back, gap: behind}
	}
	return parting{axis: axis, gap: ahead}
}

// bestFace returns the widest parting along a face normal of owner, which is a or b.
func bestFace(a, b, owner *hull) parting {
	best := parting{gap: math.Inf(-1)}
	normals, count := owner.normals()
	for _, normal := range normals[:count] {
		if p := partingAlong(a, b, normal); p.gap > best.gap {
			best = p
		}
	}
	return best
}

func bestEdges(a, b *hull) parting {
	const nearlyParallel = 1e-3
	best := parting{gap: math.Inf(-1)}
	edgesB := b.edges()
	for i, edgeA := range a.edges() {
		for j, edgeB := range edgesB {
			axis := edgeA.Cross(edgeB)
			if axis.Len() < nearlyParallel {
				continue
			}
			p := partingAlong(a, b, axis.Unit())
			if p.gap <= best.gap {
				continue
			}
			// A triangle's third corner may be what faces the box, and then these edges don't meet.
			if from, _ := b.edge(j, p.axis); p.axis.Dot(from) >= b.reach(p.axis)-tiny {
				best, best.edgeA, best.edgeB = p, i, j
			}
		}
	}
	return best
}

// touchHulls finds the axis that parts two hulls most, and the points at which they meet across it.
func (t *touch) touchHulls(a, b *hull, margin float64) bool {
	ofB := bestFace(a, b, b)
	if ofB.gap > margin {
		return false
	}
	ofA := bestFace(a, b, a)
	if ofA.gap > margin {
		return false
	}
	switch edges := bestEdges(a, b); {
	case edges.gap > margin:
		return false
	case edges.gap > max(ofA.gap, ofB.gap)+faceBias:
		t.atEdges(a, b, edges)
	case ofA.gap > ofB.gap+faceBias:
		t.atFaces(b, a, ofA.axis.Neg(), margin)
		for i := range t.points[:t.count] {
			p := &t.points[i]
			p.pos = p.pos.AddScaled(ofA.axis, p.gap)
		}
		t.normal, t.gap = ofA.axis, ofA.gap
	default:
		t.atFaces(a, b, ofB.axis, margin)
		t.normal, t.gap = ofB.axis, ofB.gap
	}
	return true
}

// atFaces sets the points of visitor that are over the face of host with the given normal.
func (t *touch) atFaces(visitor, host *hull, normal geom.Vec3, margin float64) {
	floor := host.face(normal)
	over := visitor.face(normal.Neg()).within(&floor, normal)
	t.count = 0
	for _, corner := range over.corners[:over.count] {
		if gap := normal.Dot(corner.Sub(floor.corners[0])); gap <= margin {
			t.points[t.count] = point{corner, gap}
			t.count++
		}
	}
}

func (t *touch) atEdges(a, b *hull, p parting) {
	fromA, toA := a.edge(p.edgeA, p.axis.Neg())
	fromB, toB := b.edge(p.edgeB, p.axis)
	across := toB.Sub(fromB).Cross(p.axis)
	share := across.Dot(fromB.Sub(fromA)) / across.Dot(toA.Sub(fromA))
	t.atPoint(fromA.Lerp(toA, max(0, min(1, share))), p.axis, p.gap)
}
