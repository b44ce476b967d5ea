package props

import (
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// canTravel reports whether the entity got to its row by moving. If not, it counts the row as passed over.
func (t *track) canTravel(rr *ruleRun) bool {
	if !t.travelled {
		t.passOverPath(rr)
	}
	return t.travelled
}

// passOverPath counts a row to which no known path leads. A track's first row is not counted: it has no path.
func (t *track) passOverPath(rr *ruleRun) {
	switch {
	case !t.marksCuts:
		rr.passOver("a client's rows have no cut or correction, to tell its moves from the server's updates")
	case t.first:
	case t.before == nil:
		rr.passOver("the row before is missing")
	case t.role == sim.Authority:
		rr.passOver("the position was set")
	default:
		rr.passOver("the server's state replaced the client's")
	}
}

// missedTeleport reports whether a log's row, in the time in which a teleport may show, is not the one that shows it.
func (t *track) missedTeleport() bool {
	row := t.row
	return !t.tapped && t.targets == 1 && t.before != nil && !row.Cut && !noticed(row, sim.Teleport) &&
		row.Pos.Dist(t.before.Pos) < row.Pos.Dist(t.target)
}

// placedAt returns where the scenario put a pawn in this tick, by a spawn or a teleport, if the row can have come of it.
func (t *track) placedAt() (geom.Vec3, bool) {
	switch {
	case t.role != sim.Authority || t.isBody():
		return geom.Vec3{}, false
	case t.teleport:
		// A game may teleport by itself too, and may refuse to.
		if t.before != nil && t.targets > 0 && t.firstPoint().Dist(t.before.Pos) < t.firstPoint().Dist(t.target) {
			return t.before.Pos, true
		}
		return t.target, t.targets > 0 && (t.tapped || t.targets == 1) && t.firstPoint().Dist(t.target) <= t.stride+farthestPush*t.traits.Shape.Height
	}
	at := t.entity.player.At
	return at, t.first && t.tapped && t.entity.player.Name != "" && noticed(t.row, sim.Join) &&
		t.firstPoint().Dist(at) <= t.stride+farthestPush*t.traits.Shape.Height
}

// farthestPush is how many of its own heights from a spawn or a teleport's target a pawn is taken to have come from there.
const farthestPush = 5

// firstPoint is the first place that the row tells of.
func (t *track) firstPoint() geom.Vec3 {
	if len(t.row.Via) > 0 {
		return t.row.Via[0]
	}
	return t.row.Pos
}

// start is where the known part of the tick's path begins.
func (t *track) start() geom.Vec3 {
	if t.travelled {
		return t.before.Pos
	}
	return t.firstPoint()
}

// pathBounds returns the box round the points that the entity passed in this tick.
func (t *track) pathBounds() geom.Bounds {
	b := geom.Bounds{Min: t.row.Pos, Max: t.row.Pos}
	if t.travelled {
		b.Min, b.Max = b.Min.Min(t.before.Pos), b.Max.Max(t.before.Pos)
	}
	for _, p := range t.row.Via {
		b.Min, b.Max = b.Min.Min(p), b.Max.Max(p)
	}
	return b
}

// groundCovered returns the horizontal length of the known part of the tick's path.
func (t *track) groundCovered() float64 {
	length, at := 0.0, t.start()
	for _, p := range t.row.Via {
		length, at = length+p.Sub(at).Flat().Len(), p
	}
	return length + t.row.Pos.Sub(at).Flat().Len()
}

// longestStride believes a path that is longer than the speed explains only as far as steps, bases and pushes go. A
// wild row must not widen its own allowances.
func (t *track) longestStride() float64 {
	speed := max(t.row.Vel.Len(), t.row.Cap)
	if t.before != nil {
		speed = max(speed, t.before.Vel.Len())
	}
	b, dt := t.pathBounds(), t.dt.Seconds()
	path := b.Max.Dist(b.Min)
	if path <= speed*dt || !t.hasVel && t.traits.TerminalSpeed == 0 {
		return max(path, speed*dt)
	}
	fastest := speed + t.traits.MaxSpeed*t.boost + t.traits.JumpSpeed + t.impulse + t.surroundings.Speed
	if !t.hasVel {
		fastest += t.traits.TerminalSpeed
	}
	return min(path, fastest*max(dt, t.boxSeconds(), time.Millisecond.Seconds())+2*t.traits.MaxStep+t.width())
}
