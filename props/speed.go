package props

import (
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// speedRule lets a pawn keep horizontal speed that it has, but input can't take it past the cap. Impulses, bases and
// sliding down a slope add their share. The distance covered must fit that speed, `cap` must fit `MaxSpeed` and the
// running buffs, and a fall must fit `TerminalSpeed`. On the server, move time may lead the clock by `ClockAllowance` and
// one tick. It needs the trait `MaxSpeed` or the field `cap`.
//
// Kinds: too fast, too far, cap too high, falls too fast, faster than the server, clock outrun.
var speedRule = Rule{
	Name: "speed-cap",
	Doc:  "stored speed, and distance per second of server time, stay within what input, buffs, impulses and bases allow",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.1, Max: maxLength, Doc: "speed over the limit that doesn't count, in cm/s: rounding on the wire and in float32"},
		{Name: "nudge", Default: 5, Max: maxLength, Doc: "the lead, in cm, that skins and slides off edges may give over moving at the limit"},
		{Name: "carry", Default: 3, Max: maxTime, Doc: "the seconds of walking after which speed from a buff, impulse, base or fall must be gone"},
		{Name: "drift", Default: 0.001, Max: 1, Doc: "the share by which a player's move time may outrun the server's clock"},
		ownModes,
	},
	watch: watchSpeed,
}

type speedCap struct {
	*ruleRun
	*track
	tolerance, nudge, drift, ownModes float64

	carry time.Duration

	// carried bounds the horizontal speed of the row before, if it has no vel.
	carried float64
	// walked is for how long the pawn has walked with nothing to speed it up.
	walked time.Duration
	// slid says that the row before touched something that can turn a fall sideways.
	slid bool
	// oldCap says that the row before shows the cap from before an event, since no step has run since.
	oldCap bool
	// lead is how far the pawn is ahead of one that always moved at the limit, and ahead the same for its clock.
	lead  float64
	ahead time.Duration
	// longestTick is the longest since ahead was zero, or zero after a gap.
	longestTick time.Duration
	// pushes is the lead that other pawns and depenetration have been blamed for.
	pushes credit
	kick   kick
	// suspect is a client's row that was faster than the server's, until the server's rows have caught up with it.
	suspect *fastCopy
}

func watchSpeed(rr *ruleRun, t *track) watcher {
	if t.isBody() {
		return nil
	}
	v := rr.values
	w := &speedCap{ruleRun: rr, track: t, tolerance: v["tolerance"], nudge: v["nudge"] + 2*t.slack, drift: v["drift"]}
	w.carry, w.ownModes = rr.seconds("carry"), v[ownModes.Name]
	return w.judge
}

func (w *speedCap) judge() {
	if w.role == sim.Authority {
		w.judgeClock()
	}
	if w.traits.MaxSpeed == 0 && !w.row.Has.All(sim.HasCap) {
		w.passOver(noTopSpeed)
		return
	}
	w.settleSuspect()
	slides := w.slides()
	target, teleported := w.placedAt()
	switch {
	case w.travelled:
		w.judgeMove(w.before.Pos, slides, 0)
	case teleported && w.before != nil:
		// A game may move a pawn aside from a target that is taken.
		w.lead = 0
		w.judgeMove(target, slides, w.traits.Shape.Height+w.width()+w.escapeFrom(target))
	default:
		w.judgeCopy()
		w.lead, w.walked, w.carried = 0, 0, w.speedWhenSet()
	}
	if w.role == sim.Authority && !w.hasVel {
		w.entity.fastest.add(w.row.Time, w.carried)
	}
	w.slid, w.oldCap = slides, w.any || !w.travelled || w.oldCap && w.dt == 0
}

const noTopSpeed = "the game declares no MaxSpeed, and the rows have no cap"

// speedWhenSet bounds the speed of a pawn whose state was set, for rows that have no vel. It is infinite if unknown.
func (w *speedCap) speedWhenSet() float64 {
	switch e := w.entity; {
	case w.first && w.walks() && !e.pushed && !w.boxesMove:
		return 0
	case w.first && w.role != sim.Simulated && (w.row.Tick == 0 || noticed(w.row, sim.Join)):
		return 0
	case w.role != sim.Authority && w.marksCuts && e.server != nil && !w.diverged && (w.row.Correction == nil || w.row.Has.All(sim.HasVel)):
		return e.fastest.value()*wireShare + e.unseenImpulse(w.row.Time)
	}
	return math.Inf(1)
}

// judgeMove judges a tick that began at a known place, or within some distance of it.
func (w *speedCap) judgeMove(from geom.Vec3, slides bool, aside float64) {
	limit, own := w.limit(slides || w.slid), w.ownMode()
	if gained := w.conventionalSpeed(w.inputLimit()); gained > max(w.inputLimit(), w.before.Vel.Flat().Len()) {
		limit += gained - max(w.inputLimit(), w.before.Vel.Flat().Len())
		if gained > w.before.Vel.Flat().Len()+w.conventions.SpeedGrain*float64(w.steps()) {
			w.walked = 0
		}
	}
	if own != "" {
		limit, w.walked = max(limit, w.ownModes*w.topSpeed()), 0
		w.carried = max(w.carried, limit)
	}
	switch {
	case own != "" && !w.strict:
		w.passOver(ownModeReason)
		w.carried = math.Inf(1)
	case math.IsInf(w.impulse, 1):
		w.passOver(unknownImpulse)
	case math.IsInf(limit+w.boxTravel(), 1):
		w.passOver("the speed that it had, or that a box gave it, is unknown")
	default:
		w.judged++
		if own == "" {
			w.judgeCap()
		}
		w.judgeVelocity(limit)
		// A velocity that is stored after drag leaves out what input adds before the next move.
		if input := w.inputLimit(); limit > input {
			limit += w.conventions.VelocityLoss * input
		} else {
			limit = max(limit, min(w.before.Vel.Flat().Len(), limit)+w.conventions.VelocityLoss*input)
		}
		w.judgeDistance(limit, w.row.Pos.Sub(from).Flat().Len()-aside)
		return
	}
	w.lead = 0
}

const unknownImpulse = "the scenario doesn't give the size of an impulse"

func (w *speedCap) walks() bool {
	return w.row.Mode == sim.Walking || !w.row.Has.All(sim.HasMode) && w.solid && w.stance().holds
}

// slides reports whether the pawn is in the air by something that isn't flat or upright, or has just landed on that.
func (w *speedCap) slides() bool {
	if w.row.Mode == sim.Walking {
		return w.before != nil && w.before.Mode == sim.Falling && w.solid && w.metSlope()
	}
	if w.solid && w.metSlope() {
		return true
	}
	for i := range w.contacts {
		if z := math.Abs(w.contacts[i].Normal.Z); z > slopeLatitude && z < 1-slopeLatitude {
			return true
		}
	}
	return !w.solid
}

// inputLimit is the highest speed that input could give at any moment of the tick.
func (w *speedCap) inputLimit() float64 {
	before, row := w.before, w.row
	unchanged := before.Cap == row.Cap && before.Mode == row.Mode && !w.any && !w.oldCap && !w.surroundings.Water
	if row.Has.All(sim.HasCap) && unchanged && (w.steady || w.role == sim.Simulated) {
		return row.Cap
	}
	return max(w.declaredLimit(), before.Cap, row.Cap)
}

func (w *speedCap) declaredLimit() float64 {
	top := w.traits.MaxSpeed
	if !onFoot(w.before) || !onFoot(w.row) || !w.row.Has.All(sim.HasMode) || w.surroundings.Water {
		top = max(top, w.traits.FlySpeed, w.traits.SwimSpeed)
	}
	return top * w.boost
}

// limit is the highest horizontal speed of the tick. Speed that a pawn already has may be kept, but not added to.
func (w *speedCap) limit(slides bool) float64 {
	before, row := w.before, w.row
	input := w.inputLimit()
	boxes := w.surroundings.Speed
	if w.teleport || w.baseBefore != nil {
		boxes = max(boxes, w.speedBefore)
	}
	if w.walked += w.dt; !w.walks() || w.any || w.boost > 1 || row.Cap < before.Cap || boxes > 0 && !w.staysOnFloor() {
		w.walked = 0
	}
	if w.walked > w.carry+w.dt && !slides {
		w.carried = 0
		return input + boxes
	}
	if !w.hasVel {
		return w.limitWithoutVelocity(input, boxes, slides)
	}
	speed := max(input, before.Vel.Flat().Len())
	bent := len(row.Via) > 0 || noticed(row, sim.BumpLevel)
	aloft := before.Mode != sim.Walking || row.Mode != sim.Walking || bent && w.dt > longSilence/10
	if aloft && (slides || bent || !onFoot(before) || !onFoot(row) || w.surroundings.Water || len(w.neighbours()) > 0) {
		vertical := math.Abs(before.Vel.Z) + w.traits.Gravity*w.dt.Seconds()
		if w.mayJump() && w.role != sim.Simulated {
			vertical += w.traits.JumpSpeed
		}
		speed = math.Sqrt(speed*speed + vertical*vertical)
	}
	return speed + w.kick.grant(w.track, row.Vel.Flat().Len()-speed) + boxes
}

// staysOnFloor reports whether the pawn walked on the same floor all through the tick, so that no box handed it speed.
func (w *speedCap) staysOnFloor() bool {
	return w.rides() && w.surroundings.Movers == 1 && !w.any && !w.mayJump() && len(w.row.Via) == 0
}

// limitWithoutVelocity supposes that the pawn has kept all the speed that it may have been given.
func (w *speedCap) limitWithoutVelocity(input, boxes float64, slides bool) float64 {
	if w.carried = max(input, w.carried) + w.impulse; w.rides() {
		return w.carried + boxes
	}
	// Leaving a base adds its speed, once. A box that hits the pawn may bat it away at twice its own.
	if w.baseBefore != nil {
		w.carried += boxes
	}
	w.carried = max(w.carried, input+2*boxes)
	if fallen := w.before.Pos.Z - w.row.Pos.Z; slides && w.dt > 0 {
		w.carried += math.Abs(fallen) / w.dt.Seconds()
	}
	return w.carried
}

func (w *speedCap) judgeCap() {
	if w.role != sim.Authority || !w.entity.whole || w.dt == 0 || w.traits.MaxSpeed == 0 {
		return
	}
	if limit := w.declaredLimit() + w.tolerance; w.row.Cap > limit {
		w.over("cap too high", "its cap is above the game's top speed, with the buffs that are running", "cap", limit, w.row.Cap, cmPerSecond)
	}
}

func (w *speedCap) judgeVelocity(limit float64) {
	before, row := w.before, w.row
	if w.staysOnFloor() && w.ownMode() == "" {
		// A game may count its base's speed in a rider's, but only once.
		limit = min(limit, max(before.Vel.Flat().Len(), w.inputLimit()+w.surroundings.Speed))
	}
	if w.observer != nil {
		w.observer.band(w.rule.Name, row, Band{"speed", 0, limit + w.tolerance, row.Vel.Flat().Len()})
	}
	if speed := row.Vel.Flat().Len(); speed > limit+w.tolerance {
		w.over("too fast", "it gained speed past its limit", "speed", limit, speed, cmPerSecond)
	}
	if w.traits.TerminalSpeed > 0 && row.Vel.Z < -w.traits.TerminalSpeed && onFoot(row) {
		limit := max(w.traits.TerminalSpeed, before.Vel.Len()) + w.impulse + max(w.surroundings.Speed, w.speedBefore)
		if -row.Vel.Z > limit+w.tolerance {
			w.over("falls too fast", "it falls faster than the terminal speed", "speed", limit, -row.Vel.Z, cmPerSecond)
		}
	}
}

// judgeDistance allows for a push by each neighbour at its own pace, and for one shove out of it or out of the level.
func (w *speedCap) judgeDistance(limit, covered float64) {
	budget := (limit+w.tolerance)*w.dt.Seconds() + w.surroundings.Speed*max(0, w.boxSeconds()-w.dt.Seconds())
	excess, shove := covered-budget, 0.0
	if excess > 0 {
		shove = w.depenetration()
		if w.surroundings.Movers > 0 && !w.staysOnFloor() { // A round shape slips aside faster than the box closes in.
			shove += w.width()
		}
		for _, other := range w.neighbours() {
			if shove += w.width(); other.restless() {
				excess = max(0, excess-other.stride-w.rideOf(other))
			}
		}
	}
	w.lead = max(0, w.lead+excess-w.pushes.draw(excess, shove, max(w.dt, w.row.Time-w.before.Time)))
	allowed := w.nudge + limit*w.clockGrain()
	if !w.row.Has.All(sim.HasDt) {
		// Moves reach a server in bursts, and the rows don't say how much time each tick ran.
		allowed += limit * max(w.traits.ClockAllowance, longSilence).Seconds()
	}
	if w.lead > allowed {
		w.over("too far", fmt.Sprintf("it covered more ground than %.1f cm/s allows", limit), "lead", allowed, w.lead, centimetres)
		w.lead = 0
	}
}

// judgeClock compares the move time granted with the time that passed. Moves that came during a tick run in the next.
func (w *speedCap) judgeClock() {
	if w.before == nil || w.traits.ClockAllowance == 0 || !w.row.Has.All(sim.HasDt) {
		w.ahead, w.longestTick = 0, 0
		return
	}
	passed := w.row.Time - w.before.Time
	if w.longestTick == 0 {
		w.longestTick = passed
		return
	}
	w.longestTick = max(w.longestTick, passed)
	w.ahead = max(0, w.ahead+w.row.Dt-passed-time.Duration(math.Ceil(float64(passed)*w.drift)))
	if allowed := w.traits.ClockAllowance + w.longestTick; w.ahead > allowed {
		w.over("clock outrun", "the server ran more move time than its own clock saw", "seconds", allowed.Seconds(), w.ahead.Seconds(), inSeconds)
	}
	if w.ahead == 0 {
		w.longestTick = passed
	}
}

func (w *speedCap) over(kind, message, field string, limit, got float64, unit string) {
	w.fail(w.row, w.inOwnMode(tooMuch(kind, message, field, limit, got, unit)))
}
