package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// climb is one try at a step. Nothing moves until a try has worked, so a failed one needs no undoing.
type climb struct {
	// top is where the rise ended, over where the move up there did, and share how much of the move that was.
	top, over geom.Vec3
	share     float64
	floor     floor

	// failure is empty if the step worked. Otherwise culprit, if met, is what spoilt it.
	failure string
	culprit collide.Contact
	met     bool
}

// How a step can fail.
const (
	noGround     = "undone: it gains no ground"
	noFloor      = "undone: it lands on no floor"
	aboveMaxStep = "undone: the landing is above max_step"
)

// stepUp tries to get over an obstacle, and returns the share of the move that this used. If that is none, it returns
// the wall to slide along. That may be one met on the way up or down, such as the wall beside a flight of stairs: the
// rest of the move then comes back to the obstacle along that wall, and steps again.
func (p *motion) stepUp(rest geom.Vec3, obstacle collide.Contact) (share float64, wall collide.Contact) {
	if negligible(rest) || !p.mayStep(&obstacle) {
		return 0, obstacle
	}
	try := p.bestClimb(rest, &obstacle)
	if try.failure == "" {
		p.takeStep(&try)
		return try.share, obstacle
	}
	inTheWay := try.met && try.culprit.Normal.Flat().Unit().Dot(rest) < -leastMove
	if inTheWay && (p.isFloorShaped(&obstacle) || obstacle.Top() <= p.stepLimit()) {
		return 0, try.culprit
	}
	return 0, obstacle
}

func (p *motion) mayStep(obstacle *collide.Contact) bool {
	switch {
	case obstacle.Normal.Z < -leastTilt:
		p.trace.Note(p.steps.stepUp, "not tried: the obstacle overhangs")
	case p.forbidsStepping(obstacle):
		p.trace.Note(p.steps.stepUp, "not allowed: the obstacle forbids stepping")
	case p.tooHigh(obstacle):
		p.noteHeight("not tried: the obstacle is above max_step", obstacle)
	default:
		return true
	}
	return false
}

// bestClimb rises by max_step. If that is too much for a lintel or a leaning wall, it rises just enough; and if the move
// is so long that it passes one stair and lands on the next, it comes down sooner.
func (p *motion) bestClimb(rest geom.Vec3, obstacle *collide.Contact) climb {
	const halvings = 4
	lift, enough := p.maxStep, p.liftToClear(rest, obstacle)
	if p.isRamp(obstacle) {
		lift = max(lift, min(enough, p.radius))
	}
	try := p.climb(p.reach(p.steps.stepUp, "rise", p.pos, up(lift)), rest, 1)
	if try.failure == noGround && enough < lift {
		try = p.climb(p.rise(p.steps.stepUp, "rise just enough", p.pos, enough), rest, 1)
	}
	for i := 0; i < halvings && try.failure == aboveMaxStep; i++ {
		try = p.climb(try.top, rest, float64(try.share/2))
	}
	return try
}

// liftToClear returns the least rise that is sure to let the move pass the obstacle.
func (p *motion) liftToClear(rest geom.Vec3, obstacle *collide.Contact) float64 {
	lift := obstacle.Top() - p.pos.Z + p.skin
	if n := obstacle.Normal; n.Z > leastTilt {
		lift = min(lift, -rest.Dot(n)/n.Z)
	}
	return max(0, lift) + float64(p.skin/8)
}

// climb makes a share of the move from the top of the rise, and comes down.
func (p *motion) climb(top, rest geom.Vec3, share float64) (try climb) {
	step := p.steps.stepUp
	var ahead collide.Hit
	blocked := p.sweepAhead(&ahead, step, top, rest.Scale(share))
	try.top, try.share = top, float64(share*ahead.Fraction)
	try.over = top.AddScaled(rest, try.share)
	const leastGain = 1e-3 // cm
	if gain := try.over.Sub(p.pos).Dot(rest.Unit()); gain <= 0 || blocked && gain < leastGain {
		try.failure, try.culprit, try.met = noGround, ahead.Contact, blocked
		p.trace.Note(step, noGround)
		return try
	}

	found := p.findFloor(step, try.over, try.top.Z-p.pos.Z+p.maxStep+p.maxGap, &try.floor)
	// To meet a face up there and slide down it into a wedge is to walk into a wall, by as little as that leans back.
	slidDownWall := found && blocked && try.floor.wedge && ahead.Normal.Dot(try.floor.first.Normal) > samePlane
	if !found || slidDownWall || !p.isLanding(&try, rest) {
		try.failure, try.culprit, try.met = noFloor, try.floor.first.Contact, try.floor.met
		if try.met && p.isFloorShaped(&try.culprit) {
			try.failure = aboveMaxStep
			p.noteHeight(aboveMaxStep, &try.culprit)
		} else {
			p.trace.Note(step, noFloor)
		}
	}
	return try
}

// isLanding refuses a floor that a step only comes to by sliding back down the obstacle, or that it hangs over.
func (p *motion) isLanding(try *climb, rest geom.Vec3) bool {
	const mostSlipBack = 0.1
	f := &try.floor
	if f.wedge {
		gain := f.rest.Sub(p.pos).Dot(rest)
		return f.height <= p.stepLimit() && gain >= (1-mostSlipBack)*try.share*rest.Dot(rest)
	}
	return !f.slid && f.restGap <= p.meanGap()+leastMove
}

// takeStep goes straight from floor to floor, unless the step is so long that this would cut through what it passed.
func (p *motion) takeStep(try *climb) {
	if try.over.Dist(try.top) >= p.radius {
		p.advance(try.top)
		p.advance(try.over)
	}
	p.standOn(p.steps.stepUp, &try.floor, true)
}

func (p *motion) noteHeight(text string, c *collide.Contact) {
	if p.trace != nil {
		p.trace.Note(p.steps.stepUp, text, sim.Number("height", c.Point.Z-p.floorZ), sim.Number("max_step", p.maxStep))
	}
}
