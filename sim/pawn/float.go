package pawn

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// draught is how far under the surface, in cm, a swimmer's centre stays. Were it to leave the water, it would drop back
// in and bob for ever.
const draught = 0.5

// float runs a slice of flying or swimming.
func (p *motion) float(h float64) {
	step := string(p.mode)
	delta := p.floatVelocity(h)
	p.trace.NoteVec(step, "accelerated", "vel", p.vel)
	p.walls.reset(delta, p.vel)
	for range mostBumps {
		if negligible(delta) {
			return
		}
		var hit collide.Hit
		if !p.moveBy(&hit, step, delta) {
			return
		}
		if p.restsOn(&hit.Contact) {
			p.vel = geom.Vec3{}
			return
		}
		if p.mode == sim.Swimming && p.climbOut(&hit.Contact, h) {
			return
		}
		delta = p.deflect(p.walls.spend(delta, hit.Fraction), &hit.Contact)
	}
}

func (p *motion) floatVelocity(h float64) geom.Vec3 {
	p.vel = p.vel.Scale(p.fluidFactor(h)).AddScaled(p.accel, h).AddScaled(up(-p.weight()), h).Limit(p.cap)
	delta := p.vel.Scale(h)
	afloat := false
	if depth, in := p.depth(); p.mode == sim.Swimming && in && delta.Z > 0 && delta.Z >= depth-draught {
		delta.Z, p.vel.Z, afloat = max(0, depth-draught), 0, true
	}
	if (afloat || p.weight() == 0) && p.coastsToStop() {
		p.vel = geom.Vec3{}
	}
	return delta
}

func (p *motion) fluidFactor(h float64) float64 { return max(0, 1-float64(p.fluidFriction*h)) }

// weight is the downward acceleration of a flyer or a swimmer.
func (p *motion) weight() float64 {
	if p.mode == sim.Flying {
		return 0
	}
	return float64(p.gravity * (1 - p.buoyancy))
}

// restsOn reports whether a swimmer with no input has sunk to a floor, or risen to a ceiling that is as level.
func (p *motion) restsOn(c *collide.Contact) bool {
	weight := p.weight()
	return p.accel == (geom.Vec3{}) && (weight > 0 && p.walkable(c.Normal.Z) || weight < 0 && p.walkable(-c.Normal.Z))
}

// depth reports whether the pawn's centre is in water, and how far under the surface.
func (p *motion) depth() (float64, bool) {
	if !p.hasWater {
		return 0, false
	}
	centre := p.pos.Add(up(float64(p.heightOf(&p.State) / 2)))
	surface, in := p.scene.Water(centre)
	return surface - centre.Z, in
}

func (p *motion) atSurface() bool {
	depth, in := p.depth()
	return in && depth <= 2*draught
}

// checkWater makes a pawn swim while its centre is in water, unless it flies.
func (p *motion) checkWater() {
	_, in := p.depth()
	switch {
	case in && (p.mode == sim.Walking || p.mode == sim.Falling):
		p.leaveFloor(sim.Swimming)
		p.trace.Note(stepSwimming, "entered the water")
	case !in && p.mode == sim.Swimming:
		p.mode = sim.Falling
		p.trace.Note(stepSwimming, "left the water")
	}
}

// climbOut takes a swimmer whose head is out of the water, and who pushes at a bank no more than max_step above it. The
// pawn swims up the bank and, from the surface, hops onto it.
func (p *motion) climbOut(bank *collide.Contact, h float64) bool {
	depth, _ := p.depth()
	half := float64(p.heightOf(&p.State) / 2)
	into := bank.Normal.Flat().Unit().Neg()
	if depth > half || p.accel.Dot(into) <= 0 || p.accel.Z < -p.accel.Dot(into) || p.walkable(math.Abs(bank.Normal.Z)) ||
		p.forbidsStepping(bank) {
		return false
	}
	ledge, found := p.findBank(into, p.pos.Z+half+depth+p.maxStep)
	if !found {
		return false
	}
	var ceiling collide.Hit
	if depth > 2*draught {
		p.vel = up(p.cap)
		p.moveBy(&ceiling, stepSwimming, up(min(float64(p.cap*h), depth-draught)))
		p.trace.Note(stepSwimming, "swims up a low bank")
		return true
	}
	// The feet should clear the bank; failing that, the capsule's edge must catch it.
	toClear, toCatch := ledge-p.pos.Z+p.maxGap, ledge-p.pos.Z-float64(p.radius*0.9)
	p.vel = up(max(p.speedToRise(toCatch), min(p.speedToRise(toClear), p.jumpSpeed)))
	p.mode = sim.Falling
	p.moveBy(&ceiling, stepSwimming, up(3*draught))
	p.trace.NoteVec(stepSwimming, "hops out", "vel", p.vel)
	return true
}

func (p *motion) speedToRise(height float64) float64 {
	return math.Sqrt(2 * p.gravity * max(0, height))
}

// findBank looks over the obstacle for a floor that is above the feet, and no higher than limit.
func (p *motion) findBank(into geom.Vec3, limit float64) (height float64, found bool) {
	top := p.reach(stepSwimming, "rise, to look for a bank", p.pos, up(limit+p.maxGap-p.pos.Z))
	over := p.reach(stepSwimming, "look over the bank", top, into.Scale(p.radius))
	var f floor
	found = p.findFloor(stepSwimming, over, top.Z-p.pos.Z, &f)
	return f.height, found && !f.slid && f.height > p.pos.Z && f.height <= limit+heightSlack
}
