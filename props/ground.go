package props

import (
	"math"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// The ground is sampled this many centimetres apart, and not at all along a path that needs more than maxSamples.
const (
	sampleSpacing = 1
	maxSamples    = 200
)

// groundIsUnbroken reports whether the pawn stood on a walkable surface that goes on under all of its path, with no
// ledge, no steep part, and no more descent than a step.
func (w *grounded) groundIsUnbroken() bool {
	from, to := w.before.Pos, w.row.Pos
	if w.baseBefore != nil {
		from = w.carried(w.baseBefore, from)
	}
	move := to.Sub(from).Flat()
	samples := math.Ceil(move.Len() / sampleSpacing)
	if samples > maxSamples || w.groundCovered() > to.Sub(w.before.Pos).Flat().Len()+sampleSpacing/10.0 {
		return false
	}
	top := max(from.Z, to.Z)
	depth := top - from.Z + w.traits.MaxStep + w.traits.FloorGap
	var last oracle.Contact
	for i := 0.0; i <= samples; i++ {
		feet := from.AddScaled(move, i/max(samples, 1))
		feet.Z = top
		under, found := w.underCentre(feet, depth)
		switch {
		case !found || !w.dropsOnWalkable(feet, depth):
			return false
		case i == 0 && (from.Z-under.Point.Z > w.limits.hover+w.overhang(under.Face) || w.restsOnLedge(feet, depth, under)):
			return false
		case i > 0 && !continues(last, under):
			return false
		}
		last = under
	}
	return true
}

// restsOnLedge reports whether the shape is held up by something that ends, however little, above the ground under its centre.
func (w *grounded) restsOnLedge(feet geom.Vec3, depth float64, under oracle.Contact) bool {
	_, rest, found := w.site.Drop(w.hullAt(feet).Moved(geom.V(0, 0, sampleSpacing)), depth+sampleSpacing, w.walkableZ)
	return found && !continues(rest, under)
}

// dropsOnWalkable asks a wider hull too, which meets what lies between two samples but finds an edge less steep.
func (w *grounded) dropsOnWalkable(feet geom.Vec3, depth float64) bool {
	hull := w.hullAt(feet).Moved(geom.V(0, 0, sampleSpacing))
	if _, _, wide := w.site.Drop(hull.Grown(sampleSpacing), depth, w.walkableZ+slopeLatitude); !wide {
		return false
	}
	_, _, exact := w.site.Drop(hull, depth+sampleSpacing, w.walkableZ+slopeLatitude)
	return exact
}

// underCentre finds the walkable face straight below the feet.
func (w *grounded) underCentre(feet geom.Vec3, depth float64) (oracle.Contact, bool) {
	const pin = 0.01
	point := oracle.Body(&sim.Body{Sphere: pin}, feet.Add(geom.V(0, 0, 1)), geom.Quat{})
	_, under, floor := w.site.Drop(point, depth+1+2*w.traits.Shape.Radius, w.walkableZ+slopeLatitude)
	return under, floor && under.Face.Up.Z >= w.walkableZ+slopeLatitude
}

// overhang is how far above a slope the feet of a shape that rests on it are.
func (w *grounded) overhang(slope *oracle.Face) float64 {
	n, shape := slope.Up, w.traits.Shape
	if shape.Box {
		return shape.Radius * (math.Abs(n.X) + math.Abs(n.Y)) / n.Z
	}
	return shape.Radius * (1/n.Z - 1)
}

// continues reports whether the slopes at two points of the ground explain their difference in height.
func continues(a, b oracle.Contact) bool {
	const seam = 0.05
	step := b.Point.Sub(a.Point)
	return math.Abs(step.Z) <= step.Flat().Len()*rise(min(a.Face.Up.Z, b.Face.Up.Z))+seam
}
