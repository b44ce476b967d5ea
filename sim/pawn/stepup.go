package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// climb is one try at a step: up, forward and down. It is planned with sweeps alone, so a failed one needs no undoing.
type climb struct {
	// top is where the rise ended, over where the move forward did, and share how much of the move that was.
	top, over geom.Vec3
	share     float64
	floor     floor

	// failure is empty if the step works. Otherwise blocker, if blocked, is what spoilt it.
	failure string
	blocker collide.Contact
	blocked bool
}

// How a step can fail.
const (
	noGround     = "undone: it gains no ground"
	noFloor      = "undone: it lands on no floor"
	aboveMaxStep = "undone: the landing is above max_step"
)

// stepUp makes a planned step. It goes straight from floor to floor, unless the step is so long that this would cut
// through the obstacle.
func (m *motion) stepUp(c *climb, speedCap float64) {
	if c.over.Dist(c.top) >= m.cfg.radius {
		m.advance(c.top)
		m.advance(c.over)
	}
	m.standOn(m.steps.stepUp, &c.floor, resetGap, speedCap)
}

// planStepUp looks for a way over an obstacle. If there is none, it returns the wall to slide along. That may be one met
// on the way up or down, such as the wall beside a flight of stairs: the rest of the move then comes back to the obstacle
// along that wall, and steps again.
func (q *probe) planStepUp(step string, rest geom.Vec3, obstacle *collide.Contact) (c climb, wall collide.Contact, ok bool) {
	if negligible(rest) || !q.mayStepOn(step, obstacle) {
		return c, *obstacle, false
	}
	if c = q.bestClimb(step, rest, obstacle); c.failure == "" {
		return c, *obstacle, true
	}
	inTheWay := c.blocked && c.blocker.Normal.Flat().Unit().Dot(rest) < -minMove
	if inTheWay && (q.cfg.isFloorShaped(obstacle) || obstacle.Top() <= q.stepLimit()) {
		return c, c.blocker, false
	}
	return c, *obstacle, false
}

func (q *probe) mayStepOn(step string, obstacle *collide.Contact) bool {
	switch {
	case obstacle.Normal.Z < -minTilt:
		q.trace.Note(step, "not tried: the obstacle overhangs")
	case q.forbidsStepping(obstacle):
		q.trace.Note(step, "not allowed: the obstacle forbids stepping")
	case q.tooHigh(obstacle):
		q.noteHeight(step, "not tried: the obstacle is above max_step", obstacle)
	default:
		return true
	}
	return false
}

// bestClimb rises by max_step. If a lintel or a leaning wall is in the way up there, it rises just enough instead. If the
// move is so long that it passes one stair and lands on the next, it comes down sooner.
func (q *probe) bestClimb(step string, rest geom.Vec3, obstacle *collide.Contact) climb {
	const halvings = 4
	pos := q.pawn.pos
	lift, enough := q.cfg.maxStep, liftToClear(obstacle, pos, rest, q.cfg.skin)
	if q.cfg.isRamp(obstacle) {
		lift = max(lift, min(enough, q.cfg.radius))
	}
	c := q.tryClimb(step, q.reach(step, "rise", pos, up(lift)), rest, 1)
	if c.failure == noGround && enough < lift {
		c = q.tryClimb(step, q.rise(step, "rise just enough", pos, enough), rest, 1)
	}
	for i := 0; i < halvings && c.failure == aboveMaxStep; i++ {
		c = q.tryClimb(step, c.top, rest, float64(c.share/2))
	}
	return c
}

// liftToClear returns the least rise that is sure to let a move from pos pass the obstacle.
func liftToClear(obstacle *collide.Contact, pos, rest geom.Vec3, skin float64) float64 {
	lift := obstacle.Top() - pos.Z + skin
	if n := obstacle.Normal; n.Z > minTilt {
		lift = min(lift, -rest.Dot(n)/n.Z)
	}
	return max(0, lift) + float64(skin/8)
}

// tryClimb makes a share of the move from the top of the rise, and comes down.
func (q *probe) tryClimb(step string, top, rest geom.Vec3, share float64) (c climb) {
	const minGain = 1e-3 // cm
	pos := q.pawn.pos
	var ahead collide.Hit
	blocked := q.sweepAhead(&ahead, step, top, rest.Scale(share))
	c.top, c.share = top, float64(share*ahead.Fraction)
	c.over = top.AddScaled(rest, c.share)
	if gain := c.over.Sub(pos).Dot(rest.Unit()); gain <= 0 || blocked && gain < minGain {
		c.failure, c.blocker, c.blocked = noGround, ahead.Contact, blocked
		q.trace.Note(step, noGround)
		return c
	}

	var found bool
	c.floor, found = q.findFloor(step, c.over, top.Z-pos.Z+q.cfg.maxStep+q.cfg.maxGap)
	// A wall that leans back a little lets a raised pawn gain some ground, and slide down into the wedge at its foot.
	// That is walking into the wall, not a step.
	slidDownWall := found && blocked && c.floor.wedge && ahead.Normal.Dot(c.floor.first.Normal) > samePlane
	if found && !slidDownWall && q.isLanding(&c, rest) {
		return c
	}
	c.failure, c.blocker, c.blocked = noFloor, c.floor.first.Contact, c.floor.met
	if c.blocked && q.cfg.isFloorShaped(&c.blocker) {
		c.failure = aboveMaxStep
		q.noteHeight(step, aboveMaxStep, &c.blocker)
	} else {
		q.trace.Note(step, noFloor)
	}
	return c
}

// isLanding refuses a floor that a step only comes to by sliding back down the obstacle, or that it hangs over. Nor is
// the wedge between a steep face and another pawn a step, or that pawn could push this one up the face.
func (q *probe) isLanding(c *climb, rest geom.Vec3) bool {
	const maxSlipBack = 0.1 // of the move
	f := &c.floor
	if f.wedge {
		gain := f.rest.Sub(q.pawn.pos).Dot(rest)
		return !f.byPawn && f.height <= q.stepLimit() && gain >= (1-maxSlipBack)*c.share*rest.Dot(rest)
	}
	return !f.slid && f.restGap <= q.cfg.meanGap()+minMove
}

func (q *probe) noteHeight(step, text string, c *collide.Contact) {
	if q.trace != nil {
		q.trace.Note(step, text, sim.Number("height", c.Point.Z-q.pawn.floorZ), sim.Number("max_step", q.cfg.maxStep))
	}
}
