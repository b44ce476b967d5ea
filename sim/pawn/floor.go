package pawn

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

const (
	// leastTilt is the Z of a normal up to which it counts as level. An edge must be further under the capsule than
	// that to hold it.
	leastTilt = 1e-3
	// heightSlack, in cm, lets a ledge of exactly max_step be climbed in a mesh that was saved as float32.
	heightSlack = 1e-3
	// flush, in cm, is how far a box that forbids stepping may stand proud of a floor and still be level with it.
	flush = 0.1
	// mostFloorSlides bounds the surfaces that one floor check slides along.
	mostFloorSlides = 6
)

// floor is what a sweep down has found.
type floor struct {
	shape string
	// normal and height are the contact's, or in a wedge the crease's normal and the lowest contact's height.
	normal geom.Vec3
	height float64
	// gap is how far the sweep's start is above the floor.
	gap float64
	// rest is the place on the way down that is nearest to the mean gap, and restGap the gap there.
	rest    geom.Vec3
	restGap float64
	// slid says that the way down was not straight, and wedge that only steep faces hold the pawn.
	slid, wedge bool
	// forbidding says that the shape forbids stepping.
	forbidding bool

	// first is what the sweep met first, if it met anything. It is set even if there is no floor.
	first collide.Hit
	met   bool
}

// findBase is step 5.
func (p *motion) findBase(toMean bool) {
	var f floor
	if p.findFloor(p.steps.base, p.pos, p.maxStep+p.maxGap, &f) {
		p.standOn(p.steps.base, &f, toMean)
		return
	}
	p.leaveFloor(sim.Falling)
	p.trace.NoteVec(p.steps.base, "no floor: falls", "vel", p.vel)
}

// findFloor sweeps down by reach.
func (p *motion) findFloor(step string, from geom.Vec3, reach float64, f *floor) bool {
	hit := &f.first
	f.slid, f.wedge, f.forbidding, f.restGap = false, false, false, 0
	if f.met = p.sweep(hit, step, "sweep down", from, up(-reach)); !f.met {
		return false
	}
	drop := float64(reach * hit.Fraction)
	if p.isFloor(&hit.Contact) {
		p.setFloor(f, &hit.Contact, from, drop, drop)
		return true
	}
	return p.findFloorBehind(step, from, drop, f) || p.slideToFloor(step, from, drop, reach, f)
}

// findFloorBehind looks for a floor within the gap of where something else stopped the sweep: the top of a step whose
// riser was met, or the ground at the foot of a steep face.
func (p *motion) findFloorBehind(step string, from geom.Vec3, room float64, f *floor) bool {
	down := up(-room - p.maxGap - p.floorSlide)
	var hit collide.Hit
	met := p.scene.SweepIf(&hit, p.capsuleAt(from), down, p.skin, func(c collide.Contact) bool {
		// Only a walkable face counts. A seam in a steep one, met from inside it, may have a walkable normal too.
		return p.isFloor(&c) && p.walkable(math.Abs(c.Face().Z))
	})
	if p.trace != nil {
		p.noteSweep(step, "sweep down, for floors only", from, down, &hit, met)
	}
	if met {
		p.setFloor(f, &hit.Contact, from, float64(-down.Z*hit.Fraction), room)
	}
	return met && f.restGap <= p.maxGap
}

// setFloor takes a floor met after a straight drop, of which room is free.
func (p *motion) setFloor(f *floor, c *collide.Contact, from geom.Vec3, drop, room float64) {
	f.shape, f.normal, f.height, f.forbidding = c.Shape(), c.Normal, c.Point.Z, p.forbidsStepping(c)
	f.gap = drop + p.gapAt(c.Distance, c.Normal.Z)
	sink := max(0, min(room, f.gap-p.meanGap()))
	f.rest, f.restGap = from.Sub(up(sink)), f.gap-sink
}

// gapAt turns a distance along a normal into a vertical one. Where the normal is so level that the skin alone is more
// than the gap, the pawn rests at the skin.
func (p *motion) gapAt(distance, normalZ float64) float64 {
	return min(max(distance, 0)/max(normalZ, leastTilt), p.meanGap())
}

// slideToFloor slides on down from what the sweep met, until it finds a floor or a wedge.
func (p *motion) slideToFloor(step string, from geom.Vec3, drop, reach float64, f *floor) bool {
	var normals [mostFloorSlides]geom.Vec3
	way := [mostFloorSlides + 2]geom.Vec3{from, from.Sub(up(drop))}
	last, bearer, lowest := f.first.Contact, f.first.Contact, f.first.Point.Z
	// A pawn rests as far as the widest gap above the end of a slide, so the next check must reach that far.
	allowance, refused := max(p.floorSlide, p.maxGap), false
	for i := range mostFloorSlides {
		normals[i], refused = last.Normal, refused || p.isFloorShaped(&last)
		at, fall := way[i+1], collide.Slide(up(-1), normals[:i+1])
		if !refused && p.walkableFall(fall.Len()) {
			if i == 0 || p.isCaught(step, at) {
				f.shape, f.normal, f.height, f.wedge = bearer.Shape(), fall.Add(up(1)).Unit(), lowest, true
				p.setSlide(f, way[:i+2], &bearer)
				return true
			}
			fall = up(-1)
		}
		slide := p.slideAlong(fall, allowance, reach-(from.Z-at.Z))
		var hit collide.Hit
		if !p.sweep(&hit, step, "slide on down", at, slide) {
			return false
		}
		last, way[i+2], allowance = hit.Contact, at.AddScaled(slide, hit.Fraction), float64(allowance*(1-hit.Fraction))
		if p.isFloor(&last) {
			f.shape, f.normal, f.height = last.Shape(), last.Normal, last.Point.Z
			p.setSlide(f, way[:i+3], &last)
			return true
		}
		if lowest = min(lowest, last.Point.Z); last.Normal.Z > bearer.Normal.Z {
			bearer = last
		}
	}
	return false
}

// isCaught reports whether the end of a slide is still on something steep. A slide that began on an edge may have left
// it behind, and then there is no wedge.
func (p *motion) isCaught(step string, at geom.Vec3) bool {
	var hit collide.Hit
	return p.sweep(&hit, step, "sweep down, into the wedge", at, up(-p.maxGap)) && !p.walkable(hit.Normal.Z)
}

// slideAlong goes down a fall line until it is the allowance both lower and aside, but no more than depth lower.
func (p *motion) slideAlong(fall geom.Vec3, allowance, depth float64) geom.Vec3 {
	if fall.Z > -leastMove {
		return geom.Vec3{}
	}
	aside := max(fall.Flat().Len(), leastMove)
	return fall.Scale(min(allowance/min(aside, -fall.Z), max(depth, p.skin)/-fall.Z, float64(p.radius/2)/aside))
}

// setSlide finds where on a slide the pawn comes to rest. It goes only as far as brings a floor within the gap, be that
// the one at the end or the one straight below: to slide on to the mean gap would shake a pawn that pushes at the face.
func (p *motion) setSlide(f *floor, way []geom.Vec3, bearer *collide.Contact) {
	const margin = 1e-4 // cm inside the gap, so that the next check is content
	end := way[len(way)-1]
	ground, widest := end.Z-p.gapAt(bearer.Distance, bearer.Normal.Z), max(p.maxGap-margin, p.meanGap())
	z := ground + widest
	if straight := f.restGap; straight > widest {
		z = max(z, way[1].Z-float64((way[1].Z-end.Z)*((straight-widest)/straight)))
	}
	f.slid, f.gap, f.rest = true, way[0].Z-ground, way[0]
	for i := 1; i < len(way) && f.rest.Z > z; i++ {
		if way[i].Z < z {
			f.rest = f.rest.Lerp(way[i], (f.rest.Z-z)/(f.rest.Z-way[i].Z))
			break
		}
		f.rest = way[i]
	}
	f.restGap = f.rest.Z - ground
}

// standOn takes the floor as the base. If the gap is out of bounds, or toMean is set, it moves to the mean gap.
func (p *motion) standOn(step string, f *floor, toMean bool) {
	p.floorZ = f.height
	if f.shape != p.base {
		p.changeBase(f.shape, f.normal)
		p.trace.NoteVec(step, "new base", "normal", f.normal, sim.Text("base", f.shape))
	}
	text := "on a floor: the gap is kept"
	if toMean || f.gap < p.minGap-leastMove || f.gap > p.maxGap+leastMove {
		text = "on a floor: moved to the mean gap"
		to := f.rest
		if lift := p.meanGap() - f.restGap; lift > leastMove {
			to = p.rise(step, "rise to the mean gap", to, lift)
		}
		p.advance(to)
	}
	if p.trace != nil {
		p.trace.Note(step, text, sim.Text("base", p.base), sim.Number("gap", f.gap), sim.Number("z", p.pos.Z),
			sim.Number("floor_z", p.floorZ))
	}
}

func (p *motion) isFloor(c *collide.Contact) bool {
	return p.isFloorShaped(c) && (p.mode != sim.Walking || !p.tooHigh(c))
}

// isFloorShaped takes a walkable normal, or an edge under the capsule that belongs to a walkable face.
func (p *motion) isFloorShaped(c *collide.Contact) bool {
	return p.walkable(c.Normal.Z) || c.Normal.Z > leastTilt && p.walkable(math.Abs(c.Face().Z))
}

// isRamp reports whether the contact is inside a walkable face, not on an edge.
func (p *motion) isRamp(c *collide.Contact) bool {
	return p.walkable(c.Normal.Z) && !c.Actor() && c.Face() == c.Normal
}

func (p *motion) stepLimit() float64 { return p.floorZ + p.maxStep + heightSlack }

// tooHigh reports whether a walker may not stand on a contact, coming from the one that it last stood on.
func (p *motion) tooHigh(c *collide.Contact) bool {
	switch {
	case p.forbidsStepping(c):
		return c.Point.Z > p.floorZ+flush
	case c.Point.Z <= p.stepLimit():
		return false
	}
	// A ramp meets the capsule above its foot, and rises while the pawn moves. Neither is a step, however low
	// max_step is set.
	return !p.isRamp(c) || c.Normal.Z == 1 || c.Point.Z > p.floorZ+p.radius
}

// forbidsStepping holds for other pawns and for boxes that say so, unless the pawn is on them already.
func (p *motion) forbidsStepping(c *collide.Contact) bool {
	return (c.Actor() || p.hasNoStep && c.Box() >= 0 && p.level.Boxes[c.Box()].NoStepUp) && c.Shape() != p.base
}
