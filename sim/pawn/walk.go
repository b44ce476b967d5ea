package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// walk runs steps 2 to 5 for a slice of h seconds.
func (m *motion) walk(p propulsion, h float64) {
	s, cfg := m.pawn, m.cfg
	from := stance{s.pos, s.vel, s.floorZ, s.base, s.baseNormal}

	// Step 2: this slice's velocity, and the move that it makes while it decays.
	s.vel = s.vel.AddScaled(p.accel, h).Flat().Limit(p.cap)
	kept, travel := s.cache.decay.over(h, cfg.decay)
	delta := s.vel.Scale(travel)
	if m.trace != nil {
		m.trace.NoteVec(stepVelocity, "accelerated", "u", s.vel, sim.Number("cap", p.cap), sim.Number("kept", kept), sim.Number("length", delta.Len()))
	}

	// Steps 3 and 4: move, and step up or slide where blocked. A wall turns the velocity as it does the move.
	hitWall := m.moveOnFloor(delta, p, kept)

	// The rest of step 2: the velocity that is stored for the next slice.
	if s.vel = s.vel.Scale(kept); cfg.coastsToStop(s.vel, p.accel) {
		s.vel = geom.Vec3{}
	}
	m.trace.NoteVec(stepVelocity, "decayed", "v", s.vel)

	// Step 5: stand on the floor below, or fall.
	moved := s.pos
	m.findBase(keepGap, p.cap)
	m.followSlide(from.pos, delta)

	// Rising to the floor gap under a leaning wall pushes the pawn aside, so that counts as a wall too.
	pushedAside := s.pos.Z > moved.Z && s.pos.Flat() != moved.Flat()
	if (hitWall || pushedAside || s.mode == sim.Falling) && m.probe.wasTurnedBack(m.steps.hitWall, &from, p, pushedAside) {
		m.advance(from.pos)
		s.mode, s.vel, s.floorZ, s.base, s.baseNormal = sim.Walking, geom.Vec3{}, from.floorZ, from.base, from.baseNormal
		m.trace.Note(m.steps.hitWall, "dead end: held its ground")
	}
}

// moveOnFloor is steps 3 and 4, and reports whether the pawn hit a wall. Kept is the share of the velocity that the slice's
// decay will leave.
func (m *motion) moveOnFloor(delta geom.Vec3, p propulsion, kept float64) (hitWall bool) {
	// Step 3: move as far as the way is free.
	var hit collide.Hit
	if negligible(delta) || !m.moveBy(&hit, m.steps.move, delta) {
		return false
	}

	// Step 4: step up onto the obstacle, or else slide along the wall. Then move the rest, and so on.
	s := m.pawn
	met := walls{move: delta, vel: s.vel}
	for bumps := 1; ; bumps++ {
		delta = met.remainder(delta, hit.Fraction).Flat()
		if climb, wall, ok := m.probe.planStepUp(m.steps.stepUp, delta, &hit.Contact); ok {
			m.stepUp(&climb, p.cap)
			delta = met.remainder(delta, climb.share)
			m.trace.NoteVec(m.steps.stepUp, "stepped up", "rest", delta)
		} else {
			delta = m.hitWall(&met, &wall, delta, p.accel)
		}
		if bumps == maxBumps || negligible(delta) || !m.moveBy(&hit, m.steps.move, delta) {
			s.vel = met.keepUp(s.vel, 1/kept)
			if met.receding != 0 {
				m.trace.NoteVec(m.steps.hitWall, "kept up with a wall that moves away", "vel", s.vel)
			}
			return met.count > 0
		}
	}
}

// findBase is step 5.
func (m *motion) findBase(gap gapRule, speedCap float64) {
	m.findBaseWithin(m.cfg.maxStep+m.cfg.maxGap, gap, speedCap)
}

func (m *motion) findBaseWithin(depth float64, gap gapRule, speedCap float64) {
	s := m.pawn
	if f, found := m.probe.findFloor(m.steps.base, s.pos, depth); found {
		m.standOn(m.steps.base, &f, gap, speedCap)
		return
	}
	m.world.leaveFloor(s, sim.Falling)
	m.trace.NoteVec(m.steps.base, "no floor: falls", "vel", s.vel)
}

// gapRule says when a pawn that takes a floor is moved to the mean floor gap.
type gapRule bool

const (
	keepGap  gapRule = false // only if its gap is out of bounds
	resetGap gapRule = true  // always
)

// standOn takes the floor as the pawn's base, and sets its height above it.
func (m *motion) standOn(step string, f *floor, gap gapRule, speedCap float64) {
	s, cfg := m.pawn, m.cfg
	s.floorZ = f.height
	if f.shape != s.base {
		m.world.changeBase(s, f.shape, f.normal, speedCap)
		m.trace.NoteVec(step, "new base", "normal", f.normal, sim.Text("base", f.shape))
	}
	text := "on a floor: the gap is kept"
	if gap == resetGap || f.gap < cfg.minGap-minMove || f.gap > cfg.maxGap+minMove {
		text = "on a floor: moved to the mean gap"
		to := f.rest
		if lift := cfg.meanGap() - f.restGap; lift > minMove {
			to = m.probe.rise(step, "rise to the mean gap", to, lift)
		}
		m.advance(to)
	}
	if m.trace != nil {
		m.trace.Note(step, text, sim.Text("base", s.base), sim.Number("gap", f.gap), sim.Number("z", s.pos.Z),
			sim.Number("floor_z", s.floorZ))
	}
}

// followSlide turns the velocity the way that the pawn really went, if sliding down a steep face took it further than it
// meant to go. Running down a gully at an angle would otherwise be faster than running.
func (m *motion) followSlide(from, meant geom.Vec3) {
	const rounding = 1 + 1e-4
	s := m.pawn
	if went := s.pos.Sub(from).Flat(); s.mode == sim.Walking && went.Dot(went) > rounding*meant.Dot(meant) && !negligible(went) {
		s.vel = along(s.vel, went.Unit())
		m.trace.NoteVec(m.steps.base, "slid aside: the velocity follows", "vel", s.vel)
	}
}
