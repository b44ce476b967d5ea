package pawn

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// floatDepth is how far under the surface, in cm, a swimmer's centre stays. Were it to leave the water, it would drop back
// in and bob for ever.
const floatDepth = 0.5

// float runs a slice of flying or swimming.
func (m *motion) float(p propulsion, h float64) {
	s := m.pawn
	step, weight := string(s.mode), m.cfg.weight(s.mode)
	vel, delta := m.world.floatVelocity(s, p, weight, h)
	s.vel = vel
	m.trace.NoteVec(step, "accelerated", "vel", vel)
	met := walls{move: delta, vel: vel}
	for i := 0; i < maxBumps && !negligible(delta); i++ {
		var hit collide.Hit
		if !m.moveBy(&hit, step, delta) {
			break
		}
		delta = met.remainder(delta, hit.Fraction)
		// A floor that an idle swimmer sinks to bears its weight, as does a flat ceiling that it rises to. So it coasts on
		// to a stop, and doesn't slide down a slope.
		if z := hit.Normal.Z; p.accel == (geom.Vec3{}) && (weight > 0 && m.cfg.walkable(z) || weight < 0 && m.cfg.walkable(-z)) {
			if s.vel, delta = s.vel.Flat(), delta.Flat(); m.cfg.coastsToStop(s.vel, p.accel) {
				s.vel = geom.Vec3{}
				return
			}
		}
		if s.mode == sim.Swimming && m.climbOut(&hit.Contact, p, h) {
			return
		}
		delta = m.deflect(&met, &hit.Contact, delta, p.cap)
	}
	s.vel = met.keepUp(s.vel, 1)
}

// floatVelocity returns the velocity of a flyer or a swimmer after h seconds, and its move. The surface stops a swimmer.
func (w *World) floatVelocity(s *State, p propulsion, weight, h float64) (vel, delta geom.Vec3) {
	vel = s.vel.Scale(w.cfg.fluidFactor(h)).AddScaled(p.accel, h).AddScaled(up(-weight), h).Limit(p.cap)
	delta = vel.Scale(h)
	afloat := false
	if depth, in := w.depth(s); s.mode == sim.Swimming && in && delta.Z > 0 && delta.Z >= depth-floatDepth {
		delta.Z, vel.Z, afloat = max(0, depth-floatDepth), 0, true
	}
	if (afloat || weight == 0) && w.cfg.coastsToStop(vel, p.accel) {
		vel = geom.Vec3{}
	}
	return vel, delta
}

func (t *tuning) fluidFactor(h float64) float64 { return max(0, 1-float64(t.fluidFriction*h)) }

// weight is the downward acceleration of a flyer or a swimmer.
func (t *tuning) weight(mode sim.Mode) float64 {
	if mode == sim.Flying {
		return 0
	}
	return float64(t.gravity * (1 - t.buoyancy))
}

// depth reports whether the pawn's centre is in water, and how far under the surface.
func (w *World) depth(s *State) (float64, bool) {
	if !w.hasWater {
		return 0, false
	}
	centre := s.pos.Add(up(float64(w.cfg.heightOf(s) / 2)))
	surface, in := w.scene.Water(centre)
	return surface - centre.Z, in
}

func (w *World) atSurface(s *State) bool {
	depth, in := w.depth(s)
	return in && depth <= 2*floatDepth
}

// checkWater makes a pawn swim while its centre is in water, unless it flies.
func (m *motion) checkWater() {
	s := m.pawn
	_, in := m.world.depth(s)
	switch {
	case in && (s.mode == sim.Walking || s.mode == sim.Falling):
		m.world.leaveFloor(s, sim.Swimming)
		m.trace.Note(stepSwimming, "entered the water")
	case !in && s.mode == sim.Swimming:
		s.mode = sim.Falling
		m.trace.Note(stepSwimming, "left the water")
	}
}

// climbOut helps a swimmer whose head is out of the water, and who pushes at a bank no more than max_step above it. The
// pawn swims up the bank and, from the surface, hops onto it. It reports whether the bank was such a one.
func (m *motion) climbOut(bank *collide.Contact, p propulsion, h float64) bool {
	s, cfg := m.pawn, m.cfg
	depth, _ := m.world.depth(s)
	half := float64(cfg.heightOf(s) / 2)
	into := bank.Normal.Flat().Unit().Neg()
	if depth > half || p.accel.Dot(into) <= 0 || p.accel.Z < -p.accel.Dot(into) || cfg.walkable(math.Abs(bank.Normal.Z)) ||
		m.probe.forbidsStepping(bank) {
		return false
	}
	ledge, found := m.probe.findBank(into, s.pos.Z+half+depth+cfg.maxStep)
	if !found {
		return false
	}
	var ceiling collide.Hit
	if depth > 2*floatDepth {
		s.vel = up(p.cap)
		m.moveBy(&ceiling, stepSwimming, up(min(float64(p.cap*h), depth-floatDepth)))
		m.trace.Note(stepSwimming, "swims up a low bank")
		return true
	}
	// The feet should clear the bank; failing that, the capsule's edge must catch it.
	toClear, toCatch := ledge-s.pos.Z+cfg.maxGap, ledge-s.pos.Z-float64(cfg.radius*0.9)
	s.vel = up(max(cfg.speedToRise(toCatch), min(cfg.speedToRise(toClear), cfg.jumpSpeed)))
	s.mode = sim.Falling
	m.moveBy(&ceiling, stepSwimming, up(3*floatDepth))
	m.trace.NoteVec(stepSwimming, "hops out", "vel", s.vel)
	return true
}

func (t *tuning) speedToRise(height float64) float64 {
	return math.Sqrt(2 * t.gravity * max(0, height))
}

// findBank looks over the obstacle for a floor that is above the feet, and no higher than limit.
func (q *probe) findBank(into geom.Vec3, limit float64) (height float64, found bool) {
	pos := q.pawn.pos
	top := q.reach(stepSwimming, "rise, to look for a bank", pos, up(limit+q.cfg.maxGap-pos.Z))
	over := q.reach(stepSwimming, "look over the bank", top, into.Scale(q.cfg.radius))
	f, found := q.findFloor(stepSwimming, over, top.Z-pos.Z)
	return f.height, found && !f.slid && f.height > pos.Z && f.height <= limit+heightSlack
}
