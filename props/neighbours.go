package props

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// neighbours holds the pawns that one row may have touched, once a rule has asked.
type neighbours struct {
	known bool
	list  []*track
	// span holds every place where the pawn's own feet may have been in the tick, before a cut too.
	span geom.Bounds
}

func (n *neighbours) reset(t *track) {
	n.known, n.span = false, t.pathBounds()
	// A path that is shorter than its stride may have gone out and come back.
	unseen := t.stride
	if t.travelled {
		unseen = max(0, t.stride-n.span.Max.Dist(n.span.Min)) / 2
	} else if t.before != nil {
		n.span = n.span.Union(geom.Bounds{Min: t.before.Pos, Max: t.before.Pos})
	}
	n.span = n.span.Grow(unseen)
}

// neighbours returns the solid pawns on this node that the pawn may have touched in this tick.
func (t *track) neighbours() []*track {
	n := &t.others
	if !n.known {
		n.known, n.list = true, t.appendNeighbours(n.list[:0], 0)
	}
	return n.list
}

// appendNeighbours appends the solid pawns that came within a margin of touching this one.
func (t *track) appendNeighbours(list []*track, margin float64) []*track {
	if len(t.node.tracks) == 1 || !t.blocks() {
		return list
	}
	own := &t.others.span
	for other := range t.within(t.width() + margin + t.touchReach()) {
		if other.broken || other.row.Time < t.node.start {
			continue
		}
		theirs, reach := &other.others.span, margin+t.touchReach()+t.rideOf(other)
		if wide := t.width() + reach; own.Min.X-theirs.Max.X > wide || theirs.Min.X-own.Max.X > wide ||
			own.Min.Y-theirs.Max.Y > wide || theirs.Min.Y-own.Max.Y > wide {
			continue
		}
		if max(own.Min.Z-theirs.Max.Z, theirs.Min.Z-own.Max.Z) <= t.traits.Shape.Height+reach && other.blocks() {
			list = append(list, other)
		}
	}
	return list
}

// heights returns the least and the most that the pawn may have measured in this tick.
func (t *track) heights() (low, high float64) {
	shape := &t.traits.Shape
	if !t.row.Has.All(sim.HasHeight) || t.before == nil || t.row.Ran > 1 && !t.steady {
		return min(t.height(t.row), max(shape.CrouchHeight, t.width())), max(t.row.Height, shape.Height)
	}
	return min(t.before.Height, t.row.Height), max(t.before.Height, t.row.Height)
}

// head returns the heights between which this pawn's feet would rest on another pawn, at any moment of the tick. A
// capsule can sit as low as on the other's shoulder.
func (t *track) head(other *track) (low, high float64) {
	shortest, tallest := other.heights()
	play := t.touchReach() + t.rideOf(other)
	low, high = other.others.span.Min.Z+shortest-play, other.others.span.Max.Z+tallest+play
	if !t.traits.Shape.Box {
		low -= t.width()
	}
	return low, high
}

// onNeighbour reports whether another pawn may be what holds this one up.
func (t *track) onNeighbour() bool {
	for _, other := range t.neighbours() {
		if low, high := t.head(other); low <= t.row.Pos.Z && t.row.Pos.Z <= high {
			return true
		}
	}
	return false
}

// pawnGap measures between two upright pawns, from their feet and heights. The direction leads the first away.
func (m *match) pawnGap(a geom.Vec3, aHeight float64, b geom.Vec3, bHeight float64) (gap float64, away geom.Vec3) {
	d, width := a.Sub(b), m.width()
	above, below := d.Z-bHeight, -d.Z-aHeight
	if m.traits.Shape.Box {
		gap, away = math.Abs(d.X)-width, geom.V(math.Copysign(1, d.X), 0, 0)
		if y := math.Abs(d.Y) - width; y > gap {
			gap, away = y, geom.V(0, math.Copysign(1, d.Y), 0)
		}
		if z := max(above, below); z > gap {
			gap, away = z, geom.V(0, 0, math.Copysign(1, above-below))
		}
		return gap, away
	}
	d.Z = max(0, above+width) - max(0, below+width)
	if d == (geom.Vec3{}) {
		return -width, geom.V(1, 0, 0)
	}
	return d.Len() - width, d.Unit()
}

// restless reports whether a pawn may be pushing others: it moves by input, by speed that it has or by being pushed itself.
func (t *track) restless() bool {
	row := t.row
	if row.Has.All(sim.HasInput) && t.travelled && row.Ran <= 1 && t.asksNothing(&row.Input) && t.asksNothing(&t.before.Input) {
		return row.Vel != geom.Vec3{} || t.before.Vel != geom.Vec3{} || row.Mode == sim.Falling || t.jostled() || len(t.neighbours()) > 1
	}
	return !t.travelled || row.Pos != t.before.Pos || len(row.Via) > 0 || row.Mode == sim.Falling
}
