package props

import (
	"math"

	"github.com/retick/retick/sim"
)

// judgeLifted judges a tick in which more than walking, jumping and falling may have raised the pawn. Each cause adds
// what it can account for to the ceiling that the pawn had before.
func (w *climbLimit) judgeLifted(stands footing, ceiling float64) {
	from, launch := w.start().Z, math.Inf(1)
	target, teleported := w.placedAt()
	switch {
	case w.ownMode() != "" && !w.strict:
		w.passOver(ownModeReason)
	case w.mayFly():
		w.has(w.row, sim.HasMode)
	case math.IsInf(w.impulse, 1):
		w.passOver(unknownImpulse)
	case w.travelled:
		launch = w.launchSpeed(ceiling)
		w.judgeRise(from, max(from, ceiling), launch)
		if w.before.Mode == sim.Falling && w.row.Mode == sim.Falling && w.before.Vel.Z > 0 && !w.surroundings.Water && !w.mayJump() {
			launch -= min(w.before.Vel.Z, w.risingGravity*max(0, w.dt.Seconds()-w.clockGrain()))
		}
	case teleported && w.before != nil:
		launch = w.launchSpeed(ceiling)
		// A game may move a pawn aside from a target that is taken, or onto what it was put in.
		if depth := w.escapeFrom(target); depth == 0 || !w.stance().holds {
			from = target.Z + w.traits.Shape.Height + w.width() + depth
		}
		w.judgeRise(from, from, launch)
	case w.role == sim.Simulated && w.marksCuts && len(w.row.Via) > 0 && w.hasVel && w.entity.server != nil:
		// The step after a snapshot starts from the server's velocity.
		speed := max(w.entity.fastest.value()+w.entity.unseenImpulse(w.row.Time), w.row.Vel.Z) + w.traits.Gravity*w.dt.Seconds()
		w.judgeRise(from+w.catchUp(), from, speed+w.traits.JumpSpeed+w.topSpeed())
	case w.role == sim.Simulated && w.marksCuts && w.before != nil && w.before.Pos.Z >= w.row.Pos.Z:
		w.judged++
	default:
		w.passOverPath(w.ruleRun)
	}
	w.startAfresh(stands, launch)
}

// launchSpeed bounds the upward speed that the pawn can have had in this tick.
func (w *climbLimit) launchSpeed(ceiling float64) float64 {
	before, gravity := w.before, w.traits.Gravity
	// The ceiling holds all the upward speed that had a cause.
	speed := math.Sqrt(2 * gravity * max(0, ceiling-before.Pos.Z))
	if w.hasVel {
		speed = min(speed, max(0, before.Vel.Z))
	} else if !onFoot(before) && !w.entity.pushed {
		speed = 0 // Its mode's own speed is all that it has.
	}
	if w.mayBeDeflected() {
		speed = max(speed, before.Vel.Len(), w.topSpeed())
	}
	if !onFoot(before) || !onFoot(w.row) || w.flew || w.surroundings.Water {
		if w.topSpeed() == 0 {
			return math.Inf(1)
		}
		speed = max(speed, w.topSpeed(), before.Cap) + gravity*w.dt.Seconds() // buoyancy
	}
	if w.leavesWater() {
		speed = max(speed, math.Sqrt(2*gravity*(w.traits.Shape.Height+w.traits.MaxStep)))
	}
	if w.ownMode() != "" {
		speed = max(speed, w.ownModes*max(w.topSpeed(), w.traits.JumpSpeed))
	}
	if w.mayJump() {
		speed += w.traits.JumpSpeed
	}
	return speed + w.kick.grant(w.track, w.row.Vel.Z-speed) + max(w.surroundings.Speed, w.speedBefore)
}

// mayBeDeflected reports whether a slope or a round shape may have turned level speed upward.
func (w *climbLimit) mayBeDeflected() bool {
	now := w.stance()
	return len(w.row.Via) > 0 || w.metSlope() || w.gradient(w.stood) > 0 || w.gradient(now) > 0 || now.touches && w.row.Mode != sim.Walking || w.onNeighbour()
}

// leavesWater reports whether a swimmer may have hauled itself onto a bank, which is at most a step above its head.
func (w *climbLimit) leavesWater() bool {
	return w.before != nil && w.before.Mode == sim.Swimming && w.row.Mode != sim.Swimming ||
		w.surroundings.Water && (!w.row.Has.All(sim.HasMode) || len(w.row.Via) > 0)
}

// judgeRise allows a pawn that began the tick at one height, and had a right to another, to rise at some speed, to be
// lifted by boxes and depenetration, and then to step onto whatever is within its reach.
func (w *climbLimit) judgeRise(from, ceiling, speed float64) {
	if math.IsInf(from+speed+ceiling+w.boxTravel(), 1) {
		w.passOver("the speed that it had, or that a box gave it, is unknown")
		return
	}
	w.judged++
	if w.before != nil && !onFoot(w.before) {
		ceiling = from
	}
	z := w.row.Pos.Z
	limit := max(ceiling, from+speed*(w.dt.Seconds()+w.clockGrain())+w.bonus.crouch) + w.boxTravel() + w.tolerance
	if z <= limit {
		return
	}
	limit += w.depenetration() + max(w.gradient(w.stood), w.gradient(w.stance()))*w.groundCovered() + w.traits.FloorGap
	reach := limit + max(w.traits.Shape.Radius, w.traits.MaxStep)
	if w.leavesWater() {
		reach += w.traits.Shape.Height
	}
	for _, other := range w.neighbours() {
		if low, high := w.head(other); low <= reach {
			limit, reach = max(limit, high), max(reach, high+w.traits.MaxStep)
		}
	}
	if w.causeBefore != noCause && w.stance().holds { // It may be freed onto the top of what it was in, however high.
		return
	}
	if limit = max(limit, w.highestFoothold(reach)+w.limits.hover); z > limit {
		w.fail(w.row, w.inOwnMode(tooMuch("lifted too high", "it rose more than all that acted on it can account for", "pos.z", limit, z, centimetres)))
	}
}
