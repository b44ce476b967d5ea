package motion

import (
	"math"

	"github.com/retick/retick/sim"
)

// judgeRise holds the vertical speed of a faller between its bounds, and then narrows them to what it was.
func (m *measured) judgeRise(t *Tick, s *step) {
	_, known := m.ownShare(&s.input, m.Inputs)
	switch {
	case !m.Has("gravity") || !known:
		if m.rise, m.dropLimit = anything, math.Inf(1); m.verdicts[Flight].Judged && known {
			m.verdicts.passOver(noGravity, Flight)
		} else if m.verdicts[Flight].Judged {
			m.verdicts.passOver(ownInput, Flight)
		}
		return
	case afloat(s.from) || afloat(s.to) || s.wet:
		m.rise, m.dropLimit = anything, math.Inf(1)
		m.judgePitch(s)
		return
	case s.to == sim.Walking && t.Supported:
		// From a slope or a base, it may leave the ground with the speed at which it followed that.
		follows := s.met.slope*s.vel.Flat().Len() + s.drift
		m.rise = span{-m.DropSpeed - follows - m.Gravity*s.dt, follows}
		if s.met.blocked() {
			m.rise = span{m.rise.lo - s.vel.Flat().Len(), math.Inf(1)}
		}
		if s.from == sim.Falling || s.stays(sim.Walking) && m.last.from == sim.Falling {
			m.rise.lo = min(m.rise.lo, m.last.vel.Z-m.Gravity*(s.dt+m.last.dt)) // it may only have come near the floor
		}
		m.noteFooting(s, follows)
		return
	}
	want := m.fallen(s)
	noise := s.noise + m.Gravity*m.ClockGrain
	allowed := m.allowRise(t, s, &want).grown(noise)
	m.observe("vertical speed", allowed, s.vel.Z)
	if allowed.excess(s.vel.Z) != 0 {
		m.blameRise(s, allowed)
		if t.Row.Has.All(sim.HasDt) && s.met.any() {
			want = want.with(s.vel.Z) // one fault is not blamed again once the pawn is clear
		}
	}
	if !s.met.any() || m.isClear(s) {
		if seen := exactly(s.vel.Z).grown(noise); seen.lo <= want.hi && seen.hi >= want.lo {
			want = span{max(want.lo, seen.lo), min(want.hi, seen.hi)}
		} else if t.Row.Has.All(sim.HasDt) || m.suspicion[Flight] > 4*crouchTime {
			want = seen
		}
	}
	m.rise = want
}

// noteFooting bounds how fast a walker can start to fall. The edge that it leaves can turn its speed downward only once,
// however many steps touch it, and a box's edge can't turn a box at all.
func (m *measured) noteFooting(s *step, follows float64) {
	m.dropLimit = m.DropSpeed + follows + m.Gravity*s.dt
	if level := m.Scenario.Level; !m.Traits.Shape.Box || level == nil || len(level.Meshes)+len(level.Polygons) > 0 {
		m.dropLimit += s.vel.Flat().Len() + m.mostGain(s)
	}
	if !m.hasLast || !s.stays(sim.Walking) || !m.last.stays(sim.Walking) || s.drift > 0 {
		m.dropLimit = math.Inf(1)
	}
}

// isClear reports whether nothing in reach can have changed the vertical speed.
func (m *measured) isClear(s *step) bool {
	return !s.met.cluttered && isUpright(s.met.wall) && s.stays(sim.Falling) && s.drift == 0 && (!s.met.floor || s.met.slope == 0 && s.vel.Z > 0)
}

// fallen moves the bounds on by one step of free fall.
func (m *measured) fallen(s *step) span {
	short, long := min(s.dt, m.last.dt), max(s.dt, m.last.dt)
	if (s.moves > 1 || m.last.moves > 1) && m.Traits.TickHz == 0 {
		short, long = short/2, long+short/2
	}
	if !m.last.stays(sim.Falling) {
		short = 0
	}
	tolerance, b := m.tolerances[Flight], m.rise
	gravity := m.gravity
	// The bounds are on the mean over a step, which is behind the speed at its end.
	lag := max(gravity.hi, m.released.hi) * long
	if b.hi > -lag {
		gravity = gravity.union(m.rising).union(m.released)
	}
	if hang := m.HangSpeed; hang > 0 && b.hi > -hang-lag && b.lo < hang+lag {
		gravity.lo = 0
	}
	// Where a tap gives a lower jump, the key may hold gravity off, or its release end any rise.
	if m.tap.lo < 0.95*m.peak.lo && b.hi > 0 {
		if m.jumps.rising && (s.input.Jump || m.last.input.Jump) {
			gravity.lo = 0
		}
		if !s.input.Jump && s.hasInput && (m.jumps.rising || m.jumps.released > 0) {
			b.lo = min(b.lo, 0)
		}
	}
	pull := func(speed, gravity, tolerance float64) float64 {
		return gravity + m.FallDrag*speed + tolerance*(gravity+m.FallDrag*math.Abs(speed))
	}
	grain := m.SpeedGrain * s.moves
	if !math.IsInf(b.lo, 0) {
		most := pull(b.lo, gravity.hi, tolerance)
		b.lo -= max(most*long, most*short) + grain
	}
	if !math.IsInf(b.hi, 0) {
		least := pull(b.hi-gravity.lo*long, gravity.lo, -tolerance)
		b.hi -= min(least*long, least*short) - grain
	}
	if terminal := m.TerminalSpeed; terminal > 0 {
		b.lo, b.hi = max(b.lo, min(m.rise.lo, -terminal*(1+tolerance))), max(b.hi, -terminal*(1-tolerance))
	}
	return b
}

// allowRise widens the bounds by what the pawn touched. It returns those for the mean over this step, which a contact
// may have cut short.
func (m *measured) allowRise(t *Tick, s *step, b *span) span {
	if m.jumps.takingOff() > 0 || !s.hasInput && (s.from == sim.Walking || m.jumps.airborne <= lateJump) {
		b.lo, b.hi = min(b.lo, 0), math.Inf(1) // a jump may replace a faster rise
	}
	if s.drift > 0 || m.last.drift > 0 && !m.last.stays(sim.Falling) {
		*b = b.grown(max(s.drift, m.last.drift))
	}
	level := max(s.vel.Flat().Len(), m.last.vel.Flat().Len())
	switch wall := s.met.wall; {
	case m.isClear(s) || !s.met.any():
	case !s.met.cluttered && wall.Z < -parallel && !s.met.floor:
		const bounce = 0.02
		if b.lo = min(b.lo, -m.Gravity*s.dt-bounce*max(0, m.last.vel.Z)); m.isUnderCeiling(t) && !m.last.input.Jump {
			allowed := *b
			b.hi = min(b.hi, m.Gravity*s.dt)
			return allowed
		}
	case s.met.blocked() && (s.met.cluttered || !isUpright(wall)):
		// An edge or a sloping face can turn the horizontal speed up or down, but can't add to the whole.
		if math.IsInf(m.level.most, 1) {
			level = max(level, m.mostGain(s))
		} else {
			level = max(level, m.level.most)
		}
		b.lo, b.hi = min(b.lo, -math.Hypot(min(0, m.last.vel.Z), level)-m.Gravity*(s.dt+m.last.dt)), math.Inf(1)
	default:
		b.lo, b.hi = min(b.lo, -s.met.slope*level), max(b.hi, s.met.slope*level+m.Hover/s.dt)
	}
	if m.dropLimit += 2 * m.Gravity * s.dt; m.jumps.airborne <= lateJump {
		b.lo = min(max(b.lo, -m.dropLimit), b.hi)
	}
	allowed := *b
	if s.from == sim.Walking {
		allowed.lo -= (m.Traits.MaxStep + m.Hover) / s.dt // it may have stepped down first
	}
	if s.met.blocked() && !m.isClear(s) {
		allowed.lo -= (m.Hover + 2*m.Traits.Shape.Radius*float64(m.Neighbours())) / s.dt
	}
	if m.height(t.Row) != m.height(t.Before) || s.input.Crouch != m.last.input.Crouch {
		// A game may pull the feet up to crouch.
		allowed = allowed.grown((m.Traits.Shape.Height - m.Traits.Shape.CrouchHeight) / s.dt)
		s.met.cluttered = true
	}
	return allowed
}

func (m *measured) isUnderCeiling(t *Tick) bool {
	for i := range t.Contacts {
		if c := &t.Contacts[i]; c.Normal.Z < -parallel && c.Gap <= m.Traits.Skin+0.05 && t.Row.Pos.Z == t.Before.Pos.Z {
			return true
		}
	}
	return false
}

func (m *measured) blameRise(s *step, allowed span) {
	rule, kind, message := Flight, "gravity", "it doesn't follow the game's gravity"
	switch above := s.vel.Z > allowed.hi; {
	case above && s.vel.Z > 0 && (s.input.Jump || m.last.input.Jump) && s.vel.Z > m.last.vel.Z:
		rule, kind, message = Jump, "unasked", "it jumped without a fresh press, or without footing"
	case above && s.met.wall.Z < -parallel:
		kind, message = "rises under a ceiling", "a ceiling stopped it, yet it doesn't start to fall"
	case !above && m.jumps.airborne <= lateJump && !m.jumps.rising:
		kind, message = "drops", "it left the ground already falling fast"
	}
	m.verdicts.fail(rule, outside(kind, message, "vertical speed", allowed, s.vel.Z, cmPerSecond))
}

// judgePitch checks that a swimmer or flyer that looks well up or down doesn't go ever faster the other way.
func (m *measured) judgePitch(s *step) {
	const steep = 0.5
	g := m.gaitIn(s.to)
	if !s.stays(sim.Flying) || !m.last.stays(sim.Flying) || !m.isSameCommand(s) || math.Abs(s.wish.Z) < steep || s.met.any() ||
		m.last.met.any() || s.input.Jump || s.input.Crouch || g.speed.lo == 0 {
		return
	}
	way := math.Copysign(1, s.wish.Z)
	if want := (span{min(0, way*m.last.vel.Z) - s.noise - m.last.noise - 1, math.Inf(1)}); way*s.vel.Z < want.lo {
		m.verdicts.fail(Response, outside("wrong way", "it goes up when it looks down, or down when it looks up", "speed", want, way*s.vel.Z, cmPerSecond))
	}
}
