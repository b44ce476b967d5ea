package props

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Other pawns, moving boxes and depenetration can move a pawn. Rules don't pass over such a row: they allow what the
// cause can account for, which is worked out here from the cause and never from how far the pawn went.

// neighbours caches the pawns that one row may have touched.
type neighbours struct {
	known bool
	list  []*track
}

func (m *match) width() float64 { return 2 * m.traits.Shape.Radius }

// boxSeconds is for how long moving boxes ran between the two rows.
func (t *track) boxSeconds() float64 {
	if t.before == nil {
		return t.dt.Seconds()
	}
	return (boxTime(t.row) - boxTime(t.before)).Abs().Seconds()
}

// neighbours returns the solid pawns on this node that the pawn may have touched in this tick.
func (t *track) neighbours() []*track {
	n := &t.others
	if n.known {
		return n.list
	}
	n.known, n.list = true, n.list[:0]
	if len(t.node.tracks) == 1 || !t.blocks() {
		return nil
	}
	own := t.pathBounds()
	for _, other := range t.node.tracks {
		if other == t || other.broken || other.row.Time < t.node.start {
			continue
		}
		// A path that is shorter than its stride may have gone out and come back.
		theirs := other.pathBounds()
		if other.before != nil {
			theirs.Min, theirs.Max = theirs.Min.Min(other.before.Pos), theirs.Max.Max(other.before.Pos)
		}
		apart := own.Min.Sub(theirs.Max).Max(theirs.Min.Sub(own.Max))
		reach := t.touchReach() + t.rideOf(other) + t.unseenTravel(own) + other.unseenTravel(theirs)
		if max(apart.X, apart.Y) <= t.width()+reach && apart.Z <= t.traits.Shape.Height+reach && other.blocks() {
			n.list = append(n.list, other)
		}
	}
	return n.list
}

// unseenTravel is how far outside the bounds of its path a pawn may have been, in a game that reports no corners.
func (t *track) unseenTravel(path geom.Bounds) float64 {
	if !t.travelled {
		return t.stride
	}
	return math.Max(0, t.stride-path.Max.Dist(path.Min)) / 2
}

// pushAllowance bounds how far other pawns, moving boxes and depenetration may have moved the pawn in this tick.
func (t *track) pushAllowance() float64 {
	allowed := float64(len(t.neighbours())) * t.width()
	if t.surroundings.Movers > 0 {
		allowed += t.surroundings.Speed * t.boxSeconds()
	}
	if t.buried() || noticed(t.row, sim.PushedOut) {
		allowed += t.traits.Shape.Height + t.width()
	}
	return allowed
}
