package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// walk runs steps 2 to 5 for a slice of h seconds.
func (p *motion) walk(h float64) {
	from := stance{p.pos, p.vel, p.floorZ, p.base}

	// Step 2: this slice's velocity, and how it will decay.
	p.vel = p.vel.AddScaled(p.accel, h).Flat().Limit(p.cap)
	kept, travel := p.build.decays.over(h, p.decay)
	delta := p.vel.Scale(travel)
	if p.trace != nil {
		p.trace.NoteVec(stepVelocity, "accelerated", "u", p.vel, sim.Number("cap", p.cap), sim.Number("kept", kept))
	}

	// Steps 3 and 4, which adjust the velocity as they do the move.
	p.moveOnFloor(delta)

	// The rest of step 2: the velocity that is stored.
	if p.vel = p.vel.Scale(kept); p.coastsToStop() {
		p.vel = geom.Vec3{}
	}
	p.trace.NoteVec(stepVelocity, "decayed", "v", p.vel)

	// Step 5.
	moved := p.pos
	p.findBase(false)
	p.followSlide(from.pos, delta)
	gaveWay := p.pos.Z > moved.Z && p.pos.Flat() != moved.Flat() // to a leaning wall, as it rose to the mean gap
	if p.walls.count > 0 || gaveWay {
		p.holdGround(&from, gaveWay)
	}
}

// followSlide turns the velocity the way that the pawn really went, if sliding down a steep face took it further than it
// meant to go. Running down a gully at an angle would otherwise be faster than running.
func (p *motion) followSlide(from, meant geom.Vec3) {
	const rounding = 1 + 1e-4
	if went := p.pos.Sub(from).Flat(); p.mode == sim.Walking && went.Dot(went) > rounding*meant.Dot(meant) && !negligible(went) {
		p.vel = along(p.vel, went.Unit())
		p.trace.NoteVec(p.steps.base, "slid aside: the velocity follows", "vel", p.vel)
	}
}

// stance is where a walker was at the start of a slice.
type stance struct {
	pos, vel geom.Vec3
	floorZ   float64
	base     string
}

// holdGround undoes a slice in which walls sent a walker that was all but still back against its input. Where several
// surfaces meet, it could otherwise go round between them for ever.
func (p *motion) holdGround(from *stance, gaveWay bool) {
	const allButStill = 0.1 // of the cap
	if p.mode != sim.Walking || p.pos.Sub(from.pos).Dot(p.accel) >= 0 || from.vel.Len() > allButStill*p.cap {
		return
	}
	// The floor there may have moved away since it was last looked for.
	var f floor
	if !p.findFloor(p.steps.hitWall, from.pos, p.maxGap, &f) || f.gap > p.maxGap+leastMove {
		return
	}
	// Giving way to a leaning wall, to open a gap that was too small, happens only once.
	if gaveWay && f.gap < p.minGap && p.pos.Z > from.pos.Z+heightSlack {
		return
	}
	p.advance(from.pos)
	p.vel, p.floorZ, p.base = geom.Vec3{}, from.floorZ, from.base
	p.trace.Note(p.steps.hitWall, "dead end: held its ground")
}

func (p *motion) coastsToStop() bool {
	return p.accel == (geom.Vec3{}) && p.vel.Len() < p.stopSpeed
}

// moveOnFloor moves a walker (step 3) and, each time that it is blocked, steps up or hits the wall (step 4).
func (p *motion) moveOnFloor(delta geom.Vec3) {
	p.walls.reset(delta, p.vel)
	for range mostBumps {
		if negligible(delta) {
			return
		}
		var hit collide.Hit
		if !p.moveBy(&hit, p.steps.move, delta) {
			return
		}
		delta = p.walls.spend(delta, hit.Fraction).Flat()
		if share, wall := p.stepUp(delta, hit.Contact); share > 0 {
			delta = p.walls.spend(delta, share)
		} else {
			delta = p.hitWall(delta, &wall)
		}
	}
}

// decayOver remembers the latest answer, since slices are nearly always alike.
type decayOver struct{ h, kept, travel float64 }

// over returns the share of a velocity that is left after h seconds, and the seconds' worth of it that was travelled.
func (d *decayOver) over(h, rate float64) (kept, travel float64) {
	if h != d.h || d.kept == 0 {
		x := float64(rate * h)
		*d = decayOver{h: h, kept: geom.Exp(-x), travel: h}
		if x > 1e-8 {
			d.travel = (1 - d.kept) / rate
		}
	}
	return d.kept, d.travel
}
