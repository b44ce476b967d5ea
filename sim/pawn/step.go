package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// step runs one move, on the server and on the pawn's own client. It is step 1; [motion.walk] is steps 2 to 5.
func step(w *World, s *State, move *sim.Move) {
	m, cfg, in := w.begin(s, move), &w.cfg, &move.Input
	if s.pushedFrom != "" {
		m.notice(sim.PushedOut, s.pushedFrom)
		s.pushedFrom = ""
	}
	// A turning base turns its rider, until the player steers again.
	if in.Yaw != s.yaw || in.Forward != 0 || in.Right != 0 {
		s.yaw, s.turned = in.Yaw, 0
	}

	// Step 1: cut the move into the fewest equal slices.
	count := cfg.slices(move.Dt)
	h := move.Dt.Seconds() / float64(count)
	if m.trace != nil {
		m.trace.Note(stepSlice, "cut the move", sim.Number("dt", move.Dt.Seconds()), sim.Number("slices", float64(count)),
			sim.Number("h", h))
	}
	start, span := s.baseTime, max(0, move.Time-s.baseTime)
	p := cfg.propulsion(s)
	free := m.pushOut(p.cap)
	for i := range count {
		// Boxes move before the pawn does. It jumps off its base first, unless the base would then rise into it.
		if free && w.baseRise(s, h) <= cfg.minGap-cfg.skin {
			m.jump(in.Jump)
		}
		free = m.followBoxes(start+span*(i+1)/count, free, p.cap)
		m.touch(s.pos, s.pos)
		if free && !m.refuses() {
			m.jump(in.Jump)
			m.crouch(in.Crouch)
			s.takeWish(in)
			p = cfg.propulsion(s)
			m.slice(p, h)
		}
		if s.buff.Duration -= move.Dt*(i+1)/count - move.Dt*i/count; s.buff.Duration <= 0 {
			s.buff = sim.Boost{}
		}
	}
	s.jumpHeld = in.Jump
	m.reportPath()
	if m.trace != nil && s.buff.Duration > 0 {
		m.trace.Note(stepSlice, "counted the buff down", sim.Number("left", s.buff.Duration.Seconds()))
	}
}

// slice moves the pawn for h seconds in its mode. The time that is left after a landing is walked.
func (m *motion) slice(p propulsion, h float64) {
	// A walker's own step 2 shows this, and a pawn that only falls has nothing to show.
	if m.trace != nil && m.pawn.mode != sim.Walking && p != (propulsion{cap: m.cfg.maxSpeed}) {
		m.trace.NoteVec(stepVelocity, "took the input", "accel", p.accel, sim.Number("cap", p.cap))
	}
	switch m.pawn.mode {
	case sim.Walking:
		m.walk(p, h)
	case sim.Falling:
		if unused := m.fall(p, h); unused > 0 {
			m.noteUnused(unused)
			m.walk(p, unused)
		}
	default:
		m.float(p, h)
	}
	m.checkWater()
}

// crouch shortens the capsule from the top, and lets it up again as soon as there is room.
func (m *motion) crouch(wanted bool) {
	switch s := m.pawn; {
	case wanted == s.crouched:
	case wanted:
		s.crouched = true
		m.trace.Note(stepCrouch, "crouched")
	default:
		var ceiling collide.Hit
		s.crouched = m.probe.sweep(&ceiling, stepCrouch, "look for room to stand", s.pos, up(m.cfg.height-m.cfg.crouchHeight))
	}
}

// jump starts a jump if the key has just gone down, and the pawn is on a floor or at the surface of water.
func (m *motion) jump(keyDown bool) {
	s := m.pawn
	pressed := keyDown && !s.jumpHeld
	s.jumpHeld = keyDown
	if pressed && !m.player.Static && (s.mode == sim.Walking || s.mode == sim.Swimming && m.world.atSurface(s)) {
		s.vel.Z = m.cfg.jumpSpeed
		m.world.leaveFloor(s, sim.Falling)
		m.trace.NoteVec(stepJump, "jumped", "vel", s.vel)
	}
}

func up(z float64) geom.Vec3 { return geom.Vec3{Z: z} }
