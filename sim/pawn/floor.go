package pawn

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

const (
	// minTilt is the Z of a normal up to which it counts as horizontal. An edge must be further under the capsule than
	// that to hold it.
	minTilt = 1e-3
	// heightSlack, in cm, lets a ledge of exactly max_step be climbed in a mesh that was saved as float32.
	heightSlack = 1e-3
	// flush, in cm, is how far a box that forbids stepping may stick up from a floor and still count as level with it.
	flush = 0.1
	// maxFloorSlides bounds the surfaces that one floor check slides along.
	maxFloorSlides = 6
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
	// byPawn says that the way down met another pawn.
	byPawn bool

	// first is what the sweep met first, if it met anything. It is set even if there is no floor.
	first collide.Hit
	met   bool
}

// findFloor sweeps down by reach. If it first meets something that is no floor, it looks just behind that, and then
// slides down it.
func (q *probe) findFloor(step string, from geom.Vec3, reach float64) (f floor, found bool) {
	if f.met = q.sweep(&f.first, step, "sweep down", from, up(-reach)); !f.met {
		return f, false
	}
	drop := float64(reach * f.first.Fraction)
	if q.isFloor(&f.first.Contact) {
		q.setFloor(&f, &f.first.Contact, from, drop, drop)
		return f, true
	}
	found = q.findFloorBehind(&f, step, from, drop) || q.slideToFloor(&f, step, from, drop, reach)
	return f, found
}

// floorInGap finds a floor that a pawn at this place already stands on.
func (q *probe) floorInGap(step string, at geom.Vec3) (f floor, found bool) {
	f, found = q.findFloor(step, at, q.cfg.maxGap)
	return f, found && f.gap <= q.cfg.maxGap+minMove
}

// findFloorBehind looks for a floor within the gap of where something else stopped the sweep: the top of a step whose
// riser was met, or the ground at the foot of a steep face.
func (q *probe) findFloorBehind(f *floor, step string, from geom.Vec3, room float64) bool {
	down := up(-room - q.cfg.maxGap - q.cfg.floorSlide)
	hit, met := q.sweepIf(step, "sweep down, for floors only", from, down, q.cfg.minFloorZ(), func(c collide.Contact) bool {
		// Only a walkable face counts. A seam in a steep one, met from inside it, may have a walkable normal too.
		return q.isFloor(&c) && q.cfg.walkable(math.Abs(c.Face().Z))
	})
	if met {
		q.setFloor(f, &hit.Contact, from, float64(-down.Z*hit.Fraction), room)
	}
	return met && f.restGap <= q.cfg.maxGap
}

// setFloor describes a floor that was met after a straight drop. The pawn is free to go down by room.
func (q *probe) setFloor(f *floor, c *collide.Contact, from geom.Vec3, drop, room float64) {
	f.shape, f.normal, f.height, f.forbidding = c.Shape(), c.Normal, c.Point.Z, q.forbidsStepping(c)
	f.gap = drop + q.cfg.gapAt(c)
	sink := max(0, min(room, f.gap-q.cfg.meanGap()))
	f.rest, f.restGap = from.Sub(up(sink)), f.gap-sink
}

// gapAt turns a contact's distance, which is along its normal, into a vertical one. Where the normal is so near the
// horizontal that the skin alone is more than the gap, the pawn rests at the skin.
func (t *tuning) gapAt(c *collide.Contact) float64 {
	return min(max(c.Distance, 0)/max(c.Normal.Z, minTilt), t.meanGap())
}

// slideToFloor slides on down from what the sweep met, until it finds a floor or a wedge.
func (q *probe) slideToFloor(f *floor, step string, from geom.Vec3, drop, reach float64) bool {
	cfg := q.cfg
	var normals [maxFloorSlides]geom.Vec3
	path := [maxFloorSlides + 2]geom.Vec3{from, from.Sub(up(drop))}
	// support is the flattest contact so far, which bears most of the pawn's weight.
	last, support, lowest := f.first.Contact, f.first.Contact, f.first.Point.Z
	// A pawn rests as far as the widest gap above the end of a slide, so the next check must reach that far.
	allowance := max(cfg.floorSlide, cfg.maxGap)
	// A floor that was refused as too high must not hold the pawn as one side of a wedge either.
	refused := false
	for i := range maxFloorSlides {
		normals[i], refused = last.Normal, refused || cfg.isFloorShaped(&last)
		f.byPawn = f.byPawn || last.Actor()
		at, fall := path[i+1], collide.Slide(up(-1), normals[:i+1])
		if !refused && cfg.walkableFall(fall.Len()) {
			if i == 0 || q.isWedged(step, at) {
				f.shape, f.normal, f.height, f.wedge = support.Shape(), fall.Add(up(1)).Unit(), lowest, true
				f.restOnSlide(cfg, path[:i+2], &support)
				return true
			}
			fall = up(-1)
		}
		slide := cfg.slideAlong(fall, allowance, reach-(from.Z-at.Z))
		var hit collide.Hit
		if !q.sweep(&hit, step, "slide on down", at, slide) {
			return false
		}
		last, path[i+2], allowance = hit.Contact, at.AddScaled(slide, hit.Fraction), float64(allowance*(1-hit.Fraction))
		if q.isFloor(&last) {
			f.shape, f.normal, f.height = last.Shape(), last.Normal, last.Point.Z
			f.restOnSlide(cfg, path[:i+3], &last)
			return true
		}
		if lowest = min(lowest, last.Point.Z); last.Normal.Z > support.Normal.Z {
			support = last
		}
	}
	return false
}

// isWedged reports whether the end of a slide is still on something steep. A slide that began on an edge may have left
// it behind, and then there is no wedge.
func (q *probe) isWedged(step string, at geom.Vec3) bool {
	var hit collide.Hit
	return q.sweep(&hit, step, "sweep down, into the wedge", at, up(-q.cfg.maxGap)) && !q.cfg.walkable(hit.Normal.Z)
}

// slideAlong goes down a fall line until it is the allowance both lower and aside, but no more than depth lower.
func (t *tuning) slideAlong(fall geom.Vec3, allowance, depth float64) geom.Vec3 {
	if fall.Z > -minMove {
		return geom.Vec3{}
	}
	aside := max(fall.Flat().Len(), minMove)
	return fall.Scale(min(allowance/min(aside, -fall.Z), max(depth, t.skin)/-fall.Z, float64(t.radius/2)/aside))
}

// restOnSlide finds where on a slide's path the pawn comes to rest. It goes only as far as brings a floor within the gap,
// either the one at the end or the one straight below. To slide on to the mean gap would shake a pawn that pushes at the
// face.
func (f *floor) restOnSlide(cfg *tuning, path []geom.Vec3, support *collide.Contact) {
	const margin = 1e-4 // cm inside the gap, so that the next floor check leaves the pawn where it is
	end := path[len(path)-1]
	ground, widest := end.Z-cfg.gapAt(support), max(cfg.maxGap-margin, cfg.meanGap())
	z := ground + widest
	if straight := f.restGap; straight > widest {
		z = max(z, path[1].Z-float64((path[1].Z-end.Z)*((straight-widest)/straight)))
	}
	f.slid, f.gap, f.rest = true, path[0].Z-ground, path[0]
	for i := 1; i < len(path) && f.rest.Z > z; i++ {
		if path[i].Z < z {
			f.rest = f.rest.Lerp(path[i], (f.rest.Z-z)/(f.rest.Z-path[i].Z))
			break
		}
		f.rest = path[i]
	}
	f.restGap = f.rest.Z - ground
}

// isFloor reports whether the pawn may stand on a contact.
func (q *probe) isFloor(c *collide.Contact) bool {
	return q.cfg.isFloorShaped(c) && (q.pawn.mode != sim.Walking || !q.tooHigh(c))
}

// isFloorShaped holds for a walkable normal, and for an edge under the capsule that belongs to a walkable face.
func (t *tuning) isFloorShaped(c *collide.Contact) bool {
	return t.isWalkable(c) || c.Normal.Z > minTilt && t.walkable(math.Abs(c.Face().Z))
}

// isWalkable goes by the contact's normal. A seam can tilt that a little off the face's, which must not make a foothold
// of a face that is only just too steep.
func (t *tuning) isWalkable(c *collide.Contact) bool {
	const seamTilt = 0.005 // radians
	z := c.Normal.Z
	return t.walkable(z) && (t.walkable(z-seamTilt) || t.walkable(c.Face().Z) || c.Face().Dist(c.Normal) > seamTilt)
}

// isRamp reports whether the contact is inside a walkable face, not on an edge.
func (t *tuning) isRamp(c *collide.Contact) bool {
	return t.walkable(c.Normal.Z) && !c.Actor() && c.Face() == c.Normal
}

// stepLimit is the height of the highest contact that a walker may step onto.
func (q *probe) stepLimit() float64 { return q.pawn.floorZ + q.cfg.maxStep + heightSlack }

// tooHigh reports whether a walker may not stand on a contact, coming from the one that it last stood on.
func (q *probe) tooHigh(c *collide.Contact) bool {
	switch {
	case q.forbidsStepping(c):
		return c.Point.Z > q.pawn.floorZ+flush
	case c.Point.Z <= q.stepLimit():
		return false
	}
	// A ramp meets the capsule above its foot, and rises while the pawn moves. Neither is a step, however low
	// max_step is set.
	return !q.cfg.isRamp(c) || c.Normal.Z == 1 || c.Point.Z > q.pawn.floorZ+q.cfg.radius
}

// forbidsStepping holds for other pawns and for boxes that say so, unless the pawn is on them already.
func (q *probe) forbidsStepping(c *collide.Contact) bool {
	return (c.Actor() || len(q.noStep) > 0 && c.Box() >= 0 && q.noStep[c.Box()].NoStepUp) && c.Shape() != q.pawn.base
}
