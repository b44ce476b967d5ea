package props

import (
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/sim"
)

var speedRule = Rule{
	Name: "speed-cap",
	Doc:  "stored speed, and distance per second of server time, stay within what input, buffs, impulses and bases allow",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.1, Max: maxLength, Doc: "speed over the limit that doesn't count, in cm/s: rounding on the wire and in float32"},
		{Name: "nudge", Default: 5, Max: maxLength, Doc: "the lead, in cm, that skins and slides off edges may give over moving at the limit"},
		{Name: "drift", Default: 0.001, Max: 1, Doc: "the share by which a player's move time may outrun the server's clock"},
	},
	watch: watchSpeed,
}

type speedCap struct {
	*trial
	*track
	tolerance, nudge, drift float64

	// allowed is the horizontal speed that the row before could have had.
	allowed float64
	// slid says that the row before touched something that can turn a fall sideways.
	slid bool
	// oldCap says that the row before shows the cap from before an event, since no step has run since.
	oldCap bool
	// lead is how far the pawn is ahead of one that always moved at the limit, and ahead the same for its clock.
	lead  float64
	ahead time.Duration
	// longestTick is the longest since ahead was zero.
	longestTick time.Duration
}

func watchSpeed(tr *trial, t *track) watcher {
	if t.isBody() {
		return nil
	}
	v := tr.values
	return (&speedCap{trial: tr, track: t, tolerance: v["tolerance"], nudge: v["nudge"] + 2*t.slack, drift: v["drift"]}).judge
}

func (w *speedCap) judge() {
	if w.role == sim.Authority {
		w.judgeClock()
	}
	if w.traits.MaxSpeed == 0 && !w.row.Has.All(sim.HasCap) {
		w.skip("the game declares no MaxSpeed, and the rows have no cap")
		return
	}
	slides := w.slides()
	if w.canTravel(w.trial) && isCommon(w.row.Mode) && isCommon(w.before.Mode) {
		w.judged++
		limit := w.limit(slides || w.slid)
		w.judgeCap()
		w.judgeVelocity(limit)
		w.judgeDistance(limit)
	} else {
		w.lead, w.allowed = 0, math.Inf(1)
	}
	w.slid, w.oldCap = slides, w.any || !w.travelled || w.oldCap && w.dt == 0
}

func isCommon(mode sim.Mode) bool {
	return mode == "" || mode == sim.Walking || mode == sim.Falling || mode == sim.Flying || mode == sim.Swimming
}

// slides reports whether the pawn is in the air by something that isn't flat or upright.
func (w *speedCap) slides() bool {
	if w.row.Mode == sim.Walking {
		return false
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
	if !row.Has.All(sim.HasVel) {
		return w.limitWithoutVelocity(input, slides)
	}
	speed := max(input, before.Vel.Flat().Len())
	bent := len(row.Via) > 0 || noticed(row, sim.BumpLevel)
	aloft := before.Mode != sim.Walking || row.Mode != sim.Walking || bent && w.dt > longSilence/10
	if aloft && (slides || bent || !onFoot(before) || !onFoot(row) || w.surroundings.Water || w.crowded(0)) {
		vertical := math.Abs(before.Vel.Z) + w.traits.Gravity*w.dt.Seconds()
		if w.mayJump() && w.role != sim.Simulated {
			vertical += w.traits.JumpSpeed
		}
		speed = math.Sqrt(speed*speed + vertical*vertical)
	}
	return speed + w.impulse + w.surroundings.Speed
}

// limitWithoutVelocity lets the speed that the last stride showed stand in for the stored one.
func (w *speedCap) limitWithoutVelocity(input float64, slides bool) float64 {
	limit := max(input, w.allowed) + w.impulse + w.surroundings.Speed
	if slides {
		limit += math.Abs(w.row.Pos.Z-w.before.Pos.Z) / max(w.dt, time.Millisecond).Seconds()
	}
	if w.allowed = limit; w.dt > 0 && w.impulse == 0 && w.row.Pos != w.before.Pos {
		w.allowed = min(limit, w.groundCovered()/w.dt.Seconds())
	}
	return limit
}

func (w *speedCap) judgeCap() {
	if w.role != sim.Authority || !w.entity.whole || w.dt == 0 || w.traits.MaxSpeed == 0 {
		return
	}
	if limit := w.declaredLimit() + w.tolerance; w.row.Cap > limit {
		w.over("cap too high", "its cap is above the game's top speed, with the buffs that are running", "cap", limit, w.row.Cap)
	}
}

func (w *speedCap) judgeVelocity(limit float64) {
	before, row := w.before, w.row
	if speed := row.Vel.Flat().Len(); speed > limit+w.tolerance {
		w.over("too fast", "it gained speed past its limit", "speed", limit, speed)
	}
	if w.traits.TerminalSpeed > 0 && row.Vel.Z < -w.traits.TerminalSpeed && onFoot(row) {
		limit := max(w.traits.TerminalSpeed, before.Vel.Len()) + w.impulse + w.surroundings.Speed
		if -row.Vel.Z > limit+w.tolerance {
			w.over("falls too fast", "it falls faster than the terminal speed", "speed", limit, -row.Vel.Z)
		}
	}
}

func (w *speedCap) judgeDistance(limit float64) {
	budget := (limit + w.tolerance) * w.dt.Seconds()
	if w.jostled() || !(budget < math.Inf(1)) {
		w.lead = 0
		return
	}
	w.lead = max(0, w.lead+w.row.Pos.Sub(w.before.Pos).Flat().Len()-budget)
	allowed := w.nudge
	if !w.row.Has.All(sim.HasDt) {
		// Moves reach a server in bursts, and the rows don't say how much time each tick ran.
		allowed += limit * max(w.traits.ClockAllowance, longSilence).Seconds()
	}
	if w.lead > allowed {
		if !w.crowded(0) {
			message := fmt.Sprintf("it covered more ground than %.1f cm/s allows", limit)
			w.over("too far", message, "lead", allowed, w.lead)
		}
		w.lead = 0
	}
}

// judgeClock compares the move time granted with the time that passed. Moves that came during a tick run in the next.
func (w *speedCap) judgeClock() {
	if w.before == nil || w.traits.ClockAllowance == 0 || !w.row.Has.All(sim.HasDt) {
		w.ahead, w.longestTick = 0, w.row.Time-w.node.start
		return
	}
	passed := w.row.Time - w.before.Time
	w.longestTick = max(w.longestTick, passed)
	w.ahead = max(0, w.ahead+w.row.Dt-passed-time.Duration(math.Ceil(float64(passed)*w.drift)))
	if allowed := w.traits.ClockAllowance + w.longestTick; w.ahead > allowed {
		w.over("clock outrun", "the server ran more move time than its own clock saw", "seconds", allowed.Seconds(), w.ahead.Seconds())
	}
	if w.ahead == 0 {
		w.longestTick = passed
	}
}

func (w *speedCap) over(kind, message, field string, limit, got float64) {
	w.fail(w.row, sim.Finding{Kind: kind, Message: message, Field: field, Want: atMost(limit), Got: number(got)})
}
