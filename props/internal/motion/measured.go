package motion

import (
	"math"
	"time"

	"github.com/retick/retick/props/profile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Tolerances has, for each rule, the share by which a pawn may miss a figure of its profile.
type Tolerances [ruleCount]float64

// Measured returns the judge of a pawn whose game is known by its profile. What the profile lacks is taken to be whatever
// is most favourable. isLog says that the rows are a bare log, whose input and events may be a little out of step.
func Measured(p *Pawn, figures *profile.Profile, tolerances *Tolerances, isLog bool) Judge {
	m := &measured{
		surveyor: surveyor{Pawn: p}, boxes: boxesOf(p.Scenario.Level), figures: figuresOf(figures, &p.Traits),
		tolerances: tolerances, isLog: isLog, effects: effects{penalty: p.Player.WeaponPenalty}, seen: -1,
	}
	m.clock.tick = time.Duration(math.Round(figures.InnerTick * 1e9))
	m.forget()
	return m
}

// measured follows a pawn by its positions. A game's stored velocity may be from before or after drag, the one that it
// wanted or the one that it got; how far the pawn went in a tick means the same in all games.
type measured struct {
	surveyor
	boxes
	*figures
	tolerances *Tolerances
	isLog      bool
	verdicts   Verdicts
	clock      innerClock

	// last is the step before this one, if hasLast.
	last    step
	hasLast bool
	// stalled says that the rows have no dt, and have shown that their ticks don't each run one move.
	stalled bool
	// suspicion counts for how long each rule has been broken, in a log with no dt.
	suspicion [ruleCount]time.Duration

	level   levelBounds
	slide   slide
	rise    span
	jumps   jumpWatch
	effects effects
	// dropLimit is the fastest that it can be falling, if it has only just left its floor.
	dropLimit float64
	// seen is the time of the latest event taken in, pending the impulse or teleport that has yet to show, and sinceEvent
	// the move time since one that changed the pawn's speed.
	seen       time.Duration
	pending    pending
	sinceEvent time.Duration
	// deaf counts the steps for which something unknown may still act on the pawn.
	deaf int
	// low is for how much longer the pawn may be crouched, and lowKey for how long the key has been down.
	low, lowKey time.Duration
}

// step is one row that moved the clock on.
type step struct {
	dt float64
	// moves is how many moves it ran.
	moves float64
	// vel is its mean velocity, and noise how far rounding may have taken that from the truth.
	vel   geom.Vec3
	noise float64
	// from and to are its modes.
	from, to sim.Mode
	input    sim.Input
	hasInput bool
	wish     geom.Vec3
	met      obstacles
	// drift is how fast moving boxes may have carried it.
	drift float64
	// wet says that water was near.
	wet bool
}

func (s *step) stays(mode sim.Mode) bool { return s.from == mode && s.to == mode }

// unseenMode returns Walking if a faller may have landed and jumped again within the step.
func (s *step) unseenMode() sim.Mode {
	if s.moves > 1 && s.met.floor {
		return sim.Walking
	}
	return ""
}

// forget drops all that is known of the pawn's velocity.
func (m *measured) forget() {
	m.hasLast, m.rise, m.level, m.slide = false, anything, unknownLevel, slide{}
	m.dropLimit = math.Inf(1)
	m.jumps.disturb()
}

func (m *measured) Judge(t *Tick) *Verdicts {
	m.verdicts, t = Verdicts{}, m.clock.retime(t)
	m.takeEvents(t)
	if t.Before == nil {
		m.forget()
		m.jumps, m.deaf = jumpWatch{}, m.lateSteps(m.ImpulseLate, t.Dt)
		return &m.verdicts
	}
	reason := m.whyNot(t)
	if reason != "" || !t.Travelled {
		m.forget()
	}
	if t.Dt > 0 {
		m.judgeStep(t, reason)
	}
	m.effects.spend(t.Dt)
	return &m.verdicts
}

const (
	noDt        = "the rows have no dt, and not each tick ran a move"
	noInput     = "the rows have no field input"
	ownInput    = "one of the game's own inputs is in use"
	noGravity   = "the game declares no Gravity"
	noJump      = "the game declares no JumpSpeed"
	ownTick     = "the game doesn't declare its tick, and the row doesn't show how many ran"
	wasReplaced = "a teleport set the position"
)

// whyNot returns why a row can't be judged, or "".
func (m *measured) whyNot(t *Tick) string {
	row := t.Row
	if !row.Has.All(sim.HasDt) && row.Pos == t.Before.Pos && row.Has.All(sim.HasVel) && row.Vel == t.Before.Vel && row.Mode == sim.Falling && row.Vel.Z != 0 {
		m.stalled = true
	}
	switch {
	case m.stalled:
		return noDt
	case row.Has.All(sim.HasMode) && (!isCommon(row.Mode) || !isCommon(t.Before.Mode)):
		return ownMode
	case row.Correction != nil && row.Role == sim.Autonomous || !t.Travelled && row.Role != sim.Authority:
		m.deaf = m.lateSteps(m.ImpulseLate, t.Dt) + 1
		return wasCorrected
	case hasUnexplainedEvent(t) && m.pending.kind == "":
		m.deaf = m.lateSteps(m.ImpulseLate, t.Dt) + 1
		return unknownPush
	case t.Inside:
		return isInside
	case row.Role == sim.Authority && !t.Steady && (row.Ran > 1 || row.Ran == 1 && noticed(row, sim.Idle)):
		return severalInputs
	case !t.Travelled:
		return wasReplaced
	case m.clock.unsure:
		return ownTick
	}
	return ""
}

// lateSteps turns a number of the profile's ticks into steps of a length. A game may count either.
func (m *measured) lateSteps(ticks float64, dt time.Duration) int {
	return int(math.Ceil(ticks * max(1, m.tick/max(dt.Seconds(), 1e-3))))
}

func (m *measured) modeOf(row *sim.Row, supported bool) sim.Mode {
	if row.Has.All(sim.HasMode) {
		return row.Mode
	}
	return sim.OnGround(supported)
}

func (m *measured) judgeStep(t *Tick, reason string) {
	s, v := m.stepOf(t), &m.verdicts
	v[Flight].Judged = s.from == sim.Falling || s.to == sim.Falling
	v[Response].Judged, v[Jump].Judged = true, !afloat(s.to)
	v[EventEffect].Judged = v[EventEffect].Judged || t.Whole && m.effects.running()
	m.noteStance(t)
	if m.deaf > 0 && reason == "" {
		reason = unknownPush
		m.forget()
	}
	m.deaf = max(0, m.deaf-1)
	m.sinceEvent += t.Dt
	kicked := m.judgePending(t, &s)
	if reason != "" {
		m.jumps.noteInput(&s, true)
		m.passOverMovement(reason)
		return
	}
	if kicked {
		m.forget()
	}
	m.judgeJump(t, &s)
	m.judgeRise(t, &s)
	m.judgeLevel(t, &s)
	m.judgeFlying(t)
	m.last, m.hasLast = s, !kicked
	if kicked {
		m.forget()
	}
	if !t.Row.Has.All(sim.HasDt) {
		m.holdBack(t.Dt)
	}
}

func (m *measured) passOverMovement(reason string) {
	for _, rule := range [...]Rule{Flight, Response, Jump} {
		if m.verdicts[rule].Judged {
			m.verdicts.passOver(reason, rule)
		}
	}
}

// holdBack keeps a finding about speed only once it has lasted. With no dt, a tick may have run two moves or none.
func (m *measured) holdBack(dt time.Duration) {
	const patience = 80 * time.Millisecond
	for rule := range m.verdicts {
		switch f := m.verdicts[rule].Finding; {
		case f == nil:
			m.suspicion[rule] = 0
		case f.Unit == cmPerSecond:
			if m.suspicion[rule] += dt; m.suspicion[rule] <= max(patience, 2*dt) {
				m.verdicts[rule].Finding = nil
			}
		}
	}
}

func (m *measured) stepOf(t *Tick) step {
	before, row, dt := t.Before, t.Row, t.Dt.Seconds()
	s := step{dt: dt, moves: m.clock.movesIn(t), vel: row.Pos.Sub(before.Pos).Scale(1 / dt), wet: t.Near.Water}
	s.from, s.to = m.modeOf(before, t.Supported), m.modeOf(row, t.Supported)
	if m.hasLast && !row.Has.All(sim.HasMode) {
		s.from = m.last.to
	}
	if s.hasInput = row.Has.All(sim.HasInput); s.hasInput {
		if s.input = row.Input; m.IgnoresPitch {
			s.input.Pitch = 0
		}
		if limit := m.crouch.hi; m.CrouchClamps && s.input.Crouch && limit < 1 {
			s.input.Forward, s.input.Right = max(-1, min(1, s.input.Forward/limit)), max(-1, min(1, s.input.Right/limit))
		}
		s.wish = wishIn(s.to, &s.input)
	}
	speed := max(s.vel.Len(), row.Vel.Len(), before.Vel.Len())
	if m.hasLast {
		speed = max(speed, m.last.vel.Len())
	}
	// Many games keep positions in float32.
	const float32Step = 1.0 / (1 << 22)
	far := row.Pos.Max(row.Pos.Neg())
	s.noise = (2*m.Slack+float32Step*(max(far.X, far.Y, far.Z)+m.Traits.Shape.Height)+m.ClockGrain*speed)/dt + m.SpeedGrain + speedRounding
	s.drift = t.Near.Speed * max(1, (boxTime(row)-boxTime(before)).Abs().Seconds()/dt)
	if row.Pos == before.Pos && s.wish == (geom.Vec3{}) && s.stays(sim.Walking) && m.hasLast && m.last.vel == s.vel && s.drift == 0 && !s.input.Jump {
		s.met = m.last.met
		return s
	}
	// A game that is blocked, and fails to step over, may go back to where it was.
	length := (speed + 2*s.drift + m.Gravity*dt) * dt
	length += max(m.mostGain(&s)*dt, length-row.Pos.Dist(before.Pos))
	s.met = m.survey(&passage{
		from: before.Pos, to: row.Pos, height: max(m.height(before), m.height(row)), floats: afloat(s.from) || afloat(s.to),
		length: length, bases: [2]string{before.Base, row.Base},
	})
	return s
}

// mostGain bounds the speed that input may have added in a step, which a wall may then have taken away.
func (m *measured) mostGain(s *step) float64 {
	gain := 0.0
	if s.wish != (geom.Vec3{}) || !s.hasInput {
		gain = max(m.Traits.MaxSpeed, m.TopSpeed, m.SwimSpeed, m.FlySpeed)
	}
	if s.input.Jump {
		gain += m.jumpSpeed()
	}
	return gain
}

// crouchTime is how long a game may take to crouch, or to stand up once there is room.
const crouchTime = 400 * time.Millisecond

func (m *measured) noteStance(t *Tick) {
	row := t.Row
	if m.lowKey += t.Dt; !row.Input.Crouch {
		m.lowKey = 0
	}
	switch {
	case row.Input.Crouch || m.crouched(row) || !t.Steady && row.Ran > 1:
		m.low = crouchTime
	case m.low > 0 && m.hasRoomToStand(row):
		m.low -= t.Dt
	}
}
