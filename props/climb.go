package props

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// climbRule asks that a walker's next foothold is at most `MaxStep` above its last, and not on a box that forbids
// stepping. Several steps in one tick are legal if the level has the treads for them. In the air a pawn stays under the
// peak of its jump, and may catch a ledge a radius above that. A game with double jumps, ladders or mantling should report
// a mode of its own for them. It needs the traits `Shape`, `Gravity` and `WalkableZ`.
//
// Kinds: step too high, forbidden step, ledge too high, too high in the air, lifted too high.
var climbRule = Rule{
	Name: "climb-limit",
	Doc:  "no height is gained beyond step, jump and walkable slope",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.5, Max: maxLength, Doc: "height over the limit that doesn't count, in cm: a skin, and the play in a floor gap"},
		{Name: "late_jump", Default: 0.2, Max: maxTime, Doc: "the seconds after walking off an edge in which a game may still grant a jump"},
		ownModes,
	},
	watch: watchClimb,
}

type climbLimit struct {
	*ruleRun
	*track
	tolerance, ownModes float64
	lateJump            time.Duration

	// stood is the footing of the row before; it holds only if the pawn was standing.
	stood footing
	// ceiling is the highest that the feet may get without a new foothold, but for the bonus.
	ceiling float64
	bonus   bonus
	// edge is the height at which it last left the ground, and aloft the time since.
	edge  float64
	aloft time.Duration
	kick  kick
}

func watchClimb(rr *ruleRun, t *track) watcher {
	switch {
	case t.isBody():
		return nil
	case !t.isSolid(rr) || !t.knowsFloors(rr):
		return t.unmeasured(rr)
	case t.traits.Gravity == 0:
		return rr.passOverAll("the game declares no Gravity")
	}
	w := &climbLimit{ruleRun: rr, track: t, tolerance: rr.values["tolerance"] + 2*t.slack, lateJump: rr.seconds("late_jump")}
	w.lateJump = max(w.lateJump, time.Duration((t.conventions.CoyoteTime+t.clockGrain())*float64(time.Second)))
	w.ownModes = rr.values[ownModes.Name]
	return w.judge
}

func (w *climbLimit) judge() {
	var stands footing
	if w.row.Mode == sim.Walking || !w.row.Has.All(sim.HasMode) {
		stands = w.stance()
	}
	if w.travelled && (!stands.holds || !w.stood.holds) {
		w.earnBonus()
	}
	fault, reach, ceiling, alone := sim.Finding{}, math.Inf(1), w.highest(), w.onItsOwn()
	switch {
	case !alone:
	case stands.holds:
		reach = w.reach(ceiling)
		fault = w.judgeStanding(stands)
	default:
		fault = w.judgeFlight()
	}
	// Another pawn is a foothold that the level doesn't show.
	if alone && (fault.Kind != "" || !stands.holds && w.row.Mode == sim.Walking) && len(w.neighbours()) > 0 {
		alone = false
	}
	if !alone {
		w.judgeLifted(stands, ceiling)
		w.stood = footing{} // It didn't get here from there by stepping.
	} else if w.judged++; fault.Kind != "" {
		w.fail(w.row, fault)
		// A flight goes on being measured against the same peak, so that the size is that of the whole excess.
		if stands.holds {
			w.startAfresh(stands, math.Inf(1))
		}
	}
	if stands.holds {
		stands.height = w.bestFoothold(stands, reach)
	}
	w.stood = stands
}

// bestFoothold returns the highest floor that the pawn touches and had a right to. A round foot can rest on an edge
// with the ground still close below.
func (w *climbLimit) bestFoothold(stands footing, reach float64) float64 {
	best, reach := stands.height, max(reach, stands.height+w.traits.MaxStep+w.tolerance)
	for i := range w.contacts {
		c := &w.contacts[i]
		if c.Point.Z <= best || c.Normal.Z <= 0 {
			continue
		}
		forbidden := c.Face.NoStepUp && w.stood.holds && c.Point.Z > w.stood.height+w.tolerance
		if stands.wedged || c.Point.Z <= reach && w.isFloor(c) && !forbidden {
			best = c.Point.Z
		}
	}
	return best
}

// onItsOwn reports whether only walking, jumping and falling moved the pawn in this tick.
func (w *climbLimit) onItsOwn() bool {
	return w.travelled && onFoot(w.before) && onFoot(w.row) && !w.thrown() && !w.jostled() && !w.surroundings.Water && !w.mayFly()
}

func (w *climbLimit) mayFly() bool { return w.entity.flies && !w.row.Has.All(sim.HasMode) }

// startAfresh takes the row as it is, and allows what its velocity will bring, up to the most that it can have.
func (w *climbLimit) startAfresh(stands footing, launch float64) {
	z := w.row.Pos.Z
	w.edge, w.aloft, w.bonus = z, 0, bonus{}
	switch {
	case w.hasVel:
		launch = min(launch, w.row.Vel.Z) + w.surroundings.Speed
	case stands.holds && !w.thrown():
		launch = w.surroundings.Speed
	}
	w.ceiling = z + w.apex(launch)
}

// apex returns how high an upward speed carries. A game that moves before it applies gravity gains half a step's rise.
func (w *climbLimit) apex(speed float64) float64 {
	if speed <= 0 {
		return 0
	}
	step := w.dt.Seconds() / float64(max(w.row.Ran, 1))
	if w.traits.TickHz > 0 {
		step = 1 / w.traits.TickHz
	}
	speed += w.risingGravity * max(step, w.conventions.InnerTick) / 2
	// A pawn that hangs at the top may have as little as a third of its gravity there.
	hang := min(speed, w.conventions.HangSpeed)
	return (speed*speed/2 + hang*hang) / w.risingGravity
}

func (w *climbLimit) judgeStanding(stands footing) (fault sim.Finding) {
	z, from := w.row.Pos.Z, w.before.Pos.Z
	ceiling := w.highest()
	// Without a mode, a pawn that rises past a ledge seems to stand on it.
	if w.edge, w.aloft = z, 0; w.row.Has.All(sim.HasMode) || z <= from {
		w.ceiling, w.bonus = z, bonus{}
	}
	w.ceiling = max(w.ceiling, z)
	if z <= ceiling || !w.stood.holds && z <= ceiling+w.traits.FloorGap+w.tolerance {
		return fault
	}
	if w.stood.holds && !w.mayJump() && w.mountedForbiddenBox(stands) {
		message := "it stepped onto " + w.nearest.Face.Shape + ", which forbids stepping"
		return tooMuch("forbidden step", message, "floor.z", w.stood.height+w.tolerance, stands.height, centimetres)
	}
	reach := w.reach(ceiling) + max(w.gradient(w.stood), w.gradient(stands))*w.groundCovered()
	if stands.height <= reach || stands.height <= w.highestFoothold(reach)+w.tolerance || w.steppedOutOfWedge(stands, reach) {
		return fault
	}
	kind, message := "ledge too high", "it landed on a ledge above its reach"
	if w.stood.holds {
		kind, message = "step too high", fmt.Sprintf("it stepped up %.3f cm", stands.height-w.stood.height)
	}
	return tooMuch(kind, message, "floor.z", reach, stands.height, centimetres)
}

// steppedOutOfWedge reports whether a faller may have landed in a wedge within its reach, and stepped on in the same tick.
func (w *climbLimit) steppedOutOfWedge(stands footing, reach float64) bool {
	if w.stood.holds {
		return false
	}
	near := w.site.AppendContacts(nil, w.hullAt(w.before.Pos), w.touchReach()+w.stride)
	steep := slices.DeleteFunc(near, func(c oracle.Contact) bool { return w.isFloor(&c) })
	return w.wedges(steep) && slices.ContainsFunc(steep, func(c oracle.Contact) bool {
		bears := c.Normal.Z > 0 && c.Face.Up.Z > slopeLatitude
		return bears && c.Point.Z <= reach && stands.height <= c.Point.Z+w.step()
	})
}

// gradient is the most that a walker may rise from a footing in each centimetre, without a step.
func (w *climbLimit) gradient(f footing) float64 {
	if f.wedged || f.bySteepFace {
		return rise(w.walkableZ)
	}
	return f.slope
}

// mountedForbiddenBox reports whether the pawn has risen onto a box that forbids it, with nothing else to step on.
func (w *climbLimit) mountedForbiddenBox(stands footing) bool {
	if !w.traits.Accepts.Has(sim.NoStepBoxes) || stands.height <= w.stood.height+w.tolerance || w.gradient(w.stood) > 0 {
		return false
	}
	swept := w.swept()
	swept.Min.Z = w.stood.height + w.tolerance
	return w.site.OnlyForbidden(swept)
}

// reach returns the highest point that the pawn could get a foot on from where it was.
func (w *climbLimit) reach(ceiling float64) float64 {
	reach := ceiling + w.reachInAir() + w.tolerance
	if !w.stood.holds || !w.row.Has.All(sim.HasMode) && ceiling > w.before.Pos.Z {
		return reach
	}
	reach = w.stood.height + w.step()
	if thrown := w.before.Vel.Z; thrown > 0 && w.before.Has.All(sim.HasDt) && w.before.Dt == 0 {
		// An impulse in a tick with no move has left it standing, and lifts it only now.
		reach = max(reach, w.before.Pos.Z+min(thrown*w.dt.Seconds(), w.apex(thrown))+w.reachInAir()+w.tolerance)
	}
	return reach
}

// step returns the most that one foothold may be above the last. In a jump, the round foot catches a ledge above it.
func (w *climbLimit) step() float64 {
	step := w.traits.MaxStep
	if w.mayJump() {
		jumped := min(w.traits.JumpSpeed*w.dt.Seconds(), w.apex(w.traits.JumpSpeed))
		step = max(step, jumped+w.traits.Shape.Radius+w.traits.FloorGap)
	}
	return step + w.tolerance
}

// swept returns the bounds of all that the feet may have touched in the tick.
func (w *climbLimit) swept() geom.Bounds {
	b := w.pathBounds().Grow(w.traits.Shape.Radius + w.touchReach())
	if w.before != nil {
		b.Min.Z -= math.Abs(w.before.Vel.Z) * w.dt.Seconds()
	}
	return b
}

func (w *climbLimit) highestFoothold(reach float64) float64 {
	top := w.site.Climb(w.swept(), reach, w.step(), w.walkableZ-slopeLatitude)
	var contacts []oracle.Contact
	for _, p := range w.row.Via {
		contacts = w.site.AppendContacts(contacts[:0], w.hullAt(p), w.touchReach())
		if w.wedges(contacts) {
			top = max(top, p.Z)
		}
	}
	return top
}

func (w *climbLimit) judgeFlight() sim.Finding {
	z := w.row.Pos.Z
	// This comes first, since a lower floor within reach would take the place of the edge.
	if !w.stood.holds && w.aloft <= w.lateJump && w.mayJump() {
		w.ceiling = max(w.ceiling, w.edge+w.apex(w.traits.JumpSpeed))
	}
	if w.stood.holds || z > w.ceiling || !w.fliesFreely() {
		w.takeOff()
	}
	if w.aloft += w.dt; w.conventions.CoyoteTime > 0 && w.aloft <= w.lateJump && !w.mayJump() {
		w.edge = max(w.edge, z) // a pawn that was thrown up has its late jump from where it has got to
	}
	if z <= w.highest()+w.tolerance {
		return sim.Finding{}
	}
	return tooMuch("too high in the air", "it rose higher than it can from where it left the ground", "pos.z", w.highest()+w.tolerance, z, centimetres)
}

// fliesFreely reports whether gravity explains the change of velocity, so that the pawn can't have jumped anew.
func (w *climbLimit) fliesFreely() bool {
	gained := w.row.Vel.Z - w.before.Vel.Z + w.traits.Gravity*w.dt.Seconds()
	return w.dt == 0 || w.hasVel && gained < w.traits.JumpSpeed/100
}

// takeOff raises the ceiling for a pawn that left the ground in this tick, or may have touched it and left again.
func (w *climbLimit) takeOff() {
	peak := w.pathBounds().Max.Z
	ground := w.highestFoothold(w.reach(w.highest())) + w.traits.FloorGap
	speed := 0.0
	if w.stood.holds {
		covered := w.groundCovered()
		ground = max(ground, w.before.Pos.Z+w.gradient(w.stood)*covered)
		if w.conventions.RampsLaunch {
			ground = max(ground, w.before.Pos.Z+w.stood.tangent*covered)
		}
		// A game may keep the upward speed that a ramp gave.
		speed = max(w.before.Vel.Z, w.stood.slope*max(w.before.Vel.Flat().Len(), covered/max(w.dt, time.Millisecond).Seconds()))
	} else if len(w.neighbours()) > 0 && (w.onNeighbour() || w.stance().bySteepFace) {
		ground = max(ground, w.ceiling)
	}
	if math.IsInf(ground, -1) {
		return
	}
	w.edge, w.aloft = min(ground, peak), 0
	if w.mayJump() {
		speed += w.traits.JumpSpeed
	}
	w.ceiling = max(w.ceiling, w.edge+w.apex(speed))
}
