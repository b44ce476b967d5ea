package motion

import (
	"fmt"
	"math"

	"github.com/retick/retick/sim"
)

// For how many seconds a game may keep a press until the pawn lands, grant a jump after it has left the ground, and
// show a log's input out of step with its movement.
const earlyJump, lateJump, logLatitude = 0.3, 0.2, 0.1

// jumpWatch follows presses, and the jumps that come of them.
type jumpWatch struct {
	// held is the key in the latest step, if knowsKey.
	held, knowsKey bool
	// fresh says that this step has a new press, and unspent is for how many more seconds one may start a jump.
	fresh   bool
	unspent float64
	// owed is for how many seconds a press that must jump has waited, if owes.
	owed float64
	owes bool
	// airborne is the time since the pawn last had footing, and lift for how many more steps a jump may be starting.
	airborne float64
	lift     int
	// inAir counts the jumps since then, and released is for how many more steps letting go of the key may show.
	inAir    float64
	released int

	// rising says that it is on the way up from floor, and top is the highest that it has got.
	rising     bool
	floor, top float64
	// asked says that a press may explain the rise, spent that it surely does, and tapped that the key has been up since.
	asked, spent, tapped bool
	// clean says that nothing else has had a part in it, and longest is its longest step.
	clean   bool
	longest float64
}

func (j *jumpWatch) disturb() { j.clean, j.owes, j.airborne = false, false, 0 }

// takingOff returns 1 while a jump may be starting, and else 0.
func (j *jumpWatch) takingOff() float64 { return float64(min(j.lift, 1)) }

// noteInput takes the key. With unsure set, the step may have had presses that don't show.
func (j *jumpWatch) noteInput(s *step, unsure bool) {
	down := s.input.Jump
	j.fresh = down && j.knowsKey && !j.held && !unsure
	if down && (!j.knowsKey || !j.held) || unsure {
		j.unspent = earlyJump + s.dt
	} else if !down {
		j.unspent -= s.dt // a key that is still down may wait for the landing, however long
	}
	if j.released = max(0, j.released-1); !down && (j.held || !j.knowsKey) {
		j.released = 2
	}
	j.held, j.knowsKey = down, !unsure
}

func (m *measured) judgeJump(t *Tick, s *step) {
	j := &m.jumps
	_, known := m.ownShare(&s.input, m.Inputs)
	j.noteInput(s, !s.hasInput || !known)
	j.lift = max(0, j.lift-1)
	footing := s.from == sim.Walking || !m.hasLast || s.met.floor || s.met.cluttered
	if j.airborne += s.dt; footing {
		j.airborne, j.inAir = 0, 0
	}
	mayJump := j.unspent > 0 || m.JumpRepeats && s.input.Jump || m.isLog
	if mayJump && (footing || j.airborne <= m.coyoteTime()+s.dt && (!j.rising || !j.spent)) {
		j.lift = 2 + m.lateSteps(m.JumpLate, t.Dt)
	}
	if m.AirJumps > 0 && mayJump && !footing {
		m.followAirJump(t, s)
	}
	switch {
	case !s.hasInput:
		m.verdicts.passOver(noInput, Jump)
	case !m.Has("jump_peak"):
		m.verdicts.passOver(noJump, Jump)
	case m.JumpPeak > 0:
		m.judgePress(t, s)
		m.judgeArc(t, s, known)
	}
}

// coyoteTime is for how many seconds after leaving the ground a press may still jump.
func (m *measured) coyoteTime() float64 { return max(lateJump, m.CoyoteTime+m.tick) }

// kicked reports whether the step rose faster than the one before it.
func (m *measured) kicked(s *step) bool {
	return m.hasLast && s.vel.Z > max(0, m.last.vel.Z)+s.noise+m.last.noise
}

// followAirJump grants a press in the air its jump, while any are left. A pawn that walked off a ledge may have one more.
func (m *measured) followAirJump(t *Tick, s *step) {
	j := &m.jumps
	if j.inAir > m.AirJumps {
		return
	}
	j.lift, j.clean = 2+m.lateSteps(m.JumpLate, t.Dt), false
	if m.kicked(s) && m.last.vel.Z <= 0 {
		j.inAir, j.unspent = j.inAir+1, 0
	}
}

// takesOff reports whether the step rose from the ground by more than following it would.
func (m *measured) takesOff(s *step) bool {
	return s.to == sim.Falling && s.vel.Z > s.noise+s.met.slope*s.vel.Flat().Len()+s.drift
}

// judgePress checks that a fresh press with footing and headroom is answered.
func (m *measured) judgePress(t *Tick, s *step) {
	j := &m.jumps
	free := !s.met.cluttered && isUpright(s.met.wall) && !s.wet && s.drift == 0 && m.low <= 0 && s.met.slope*m.mostGain(s) < m.jumpSpeed() &&
		s.dt < m.jumpSpeed()/m.Gravity
	if j.fresh && m.hasLast && m.last.to == sim.Walking && m.last.met.floor && s.from == sim.Walking {
		j.owes, j.owed = true, 0
	}
	if !free || m.InnerTick > 0 && !s.input.Jump || s.to != sim.Walking || s.vel.Z*s.dt > m.Hover || !t.Row.Has.All(sim.HasMode) && s.vel.Z > s.noise {
		j.owes = false
	}
	if !j.owes {
		return
	}
	allowed := m.JumpLate*max(m.tick, s.dt) + m.InnerTick
	if m.isLog {
		allowed += logLatitude
	}
	if j.owed += s.dt; j.owed > allowed+s.dt/2 && (s.met.slope == 0 || m.hasLast && m.last.stays(sim.Walking)) {
		j.owes = false
		m.verdicts.fail(Jump, sim.Finding{
			Kind: "no jump", Message: "a fresh press, with footing and headroom, started no jump",
			Field: "mode", Want: string(sim.Falling), Got: string(sim.Walking), Size: m.JumpPeak, Unit: centimetres,
		})
	}
}

// judgeArc follows a rise from the ground to its top, and checks its height.
func (m *measured) judgeArc(t *Tick, s *step, knowsInput bool) {
	j := &m.jumps
	if !j.rising && j.lift > 0 && s.vel.Z > 0 && s.to == sim.Falling || !j.rising && s.from == sim.Walking && m.takesOff(s) {
		j.rising, j.floor, j.top, j.longest = true, t.Before.Pos.Z, t.Row.Pos.Z, 0
		j.asked, j.spent, j.tapped = false, false, false
		j.clean = m.hasLast && s.from == sim.Walking && m.last.stays(sim.Walking) && m.last.met.floor && !m.last.met.cluttered && m.last.met.slope == 0
		if !t.Row.Has.All(sim.HasMode) {
			j.floor -= max(0, m.last.vel.Z*m.last.dt) // it counted as standing while it was near the floor
			j.clean = j.clean && m.last.vel.Z*m.last.dt <= m.Slack
		}
	}
	if !j.rising {
		return
	}
	if !j.asked && (j.unspent > 0 || m.JumpRepeats && s.input.Jump) && (s.from == sim.Walking || j.airborne <= m.coyoteTime()) {
		// A rise that something else began leaves the press unspent.
		if j.asked, j.spent = true, m.kicked(s); j.spent {
			j.unspent = 0
		}
	}
	j.top, j.longest, j.tapped = max(j.top, t.Row.Pos.Z), max(j.longest, s.dt), j.tapped || !s.input.Jump
	j.clean = j.clean && knowsInput && !s.met.cluttered && isUpright(s.met.wall) && s.met.slope == 0 && !s.wet && s.drift == 0 && m.low <= 0 &&
		!afloat(s.to) && s.to != sim.Walking
	if s.vel.Z > 0 && s.to == sim.Falling {
		return
	}
	if j.rising = false; j.clean {
		m.judgePeak(j.top - j.floor)
	}
}

func (m *measured) judgePeak(peak float64) {
	j, tolerance := &m.jumps, m.tolerances[Jump]
	want := m.peak
	if j.tapped {
		want = want.union(m.tap)
	}
	// The true top may lie between two rows, and a walker anywhere in its floor gap.
	want = span{want.lo*(1-tolerance) - m.rising.hi*j.longest*j.longest/8, want.hi * (1 + tolerance)}.grown(contactMargin + 2*m.Slack)
	if m.tap.lo < 0.95*m.peak.lo {
		want.hi += m.jumpSpeed() * j.longest // a key can only be let go between steps
		if j.tapped {
			want.lo = 0
		}
	}
	switch message := fmt.Sprintf("its jump peaked at %.1f cm, and the game's is %.1f", peak, m.JumpPeak); {
	case !j.asked:
		if least := math.Max(m.Hover, m.JumpPeak/4); peak > least {
			m.verdicts.fail(Jump, outside("unasked", "it jumped without a fresh press", "peak", span{0, least}, peak, centimetres))
		}
	case peak < want.lo:
		m.verdicts.fail(Jump, outside("too low", message, "peak", want, peak, centimetres))
	case peak > want.hi:
		m.verdicts.fail(Jump, outside("too high", message, "peak", want, peak, centimetres))
	}
}
