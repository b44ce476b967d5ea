package pawn

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// samePlane is the cosine above which two normals are one.
const samePlane = 1 - 1e-12

// walls remembers what one slice has run into.
type walls struct {
	// move is what is left of the slice's original move, had nothing turned it, and vel the velocity that went with it.
	move, vel geom.Vec3
	// steering is the part of vel that air control has just added, and left the seconds that move stands for.
	steering geom.Vec3
	left     float64
	// normals are those that the pawn slides along, the latest last.
	normals [mostBumps]geom.Vec3
	count   int
	// slope is the latest wall's true normal, if a walker may rise along it.
	slope geom.Vec3
}

func (w *walls) reset(move, vel geom.Vec3) { w.move, w.vel, w.count = move, vel, 0 }

// spend returns what is left of a move after a share of it was made.
func (w *walls) spend(move geom.Vec3, share float64) geom.Vec3 {
	w.move, w.left = w.move.Scale(1-share), float64(w.left*(1-share))
	return move.Scale(1 - share)
}

// add returns the wall met before this one, unless there is none or that is the same plane again.
func (w *walls) add(n geom.Vec3) (before geom.Vec3, ok bool) {
	if w.count > 0 && w.normals[w.count-1].Dot(n) > samePlane {
		w.normals[w.count-1] = n
		return before, false
	}
	w.normals[w.count] = n
	if w.count++; w.count == 1 {
		return before, false
	}
	return w.normals[w.count-2], true
}

// clip removes the part of v that goes into a wall.
func clip(v, normal geom.Vec3) geom.Vec3 { return v.AddScaled(normal, -min(0, v.Dot(normal))) }

// along keeps the part of v along a unit direction.
func along(v, direction geom.Vec3) geom.Vec3 { return direction.Scale(v.Dot(direction)) }

// How a wall can turn a move.
const (
	slidAlongWall   = "slid along the wall"
	slidAlongSecond = "wide corner: slid along the second wall"
	keptToCrease    = "corner: kept to the crease"
	stoppedInCorner = "corner: stopped"
)

// hitWall turns a walker's move and velocity along a wall, which is vertical to it whatever its slope.
func (p *motion) hitWall(rest geom.Vec3, wall *collide.Contact) geom.Vec3 {
	p.noticeOnce(sim.HitWall, wall.Shape())
	n, slope, slopeBefore := wall.Normal.Flat().Unit(), wall.Normal, p.walls.slope
	if p.forbidsStepping(wall) || p.isFloorShaped(wall) && p.tooHigh(wall) {
		slope = n
	}
	p.walls.slope = slope
	before, second := p.walls.add(n)
	rest, p.vel = clip(rest, n), clip(p.vel, n)
	text := slidAlongWall
	switch {
	case n == geom.Vec3{} || second && p.isDeadEnd(before, n):
		rest, text = p.walkCrease(slopeBefore, slope, second)
	case second:
		text = slidAlongSecond
	}
	p.noteWall(p.steps.hitWall, text, rest)
	return rest
}

// isDeadEnd reports whether two walls leave only their crease: they meet at 90° or less, or the slide along the second
// turns against the slice's original move. It also holds if the input pushes into the corner, so that a pawn that comes
// in fast doesn't swing from wall to wall before it settles.
func (p *motion) isDeadEnd(first, second geom.Vec3) bool {
	cosine := first.Dot(second)
	if cosine <= 0 {
		return true
	}
	// Each of these runs along one wall, away from the other.
	alongFirst, alongSecond := second.AddScaled(first, -cosine), first.AddScaled(second, -cosine)
	return p.walls.move.Dot(alongSecond) <= 0 ||
		p.mode == sim.Walking && p.accel.Dot(alongFirst) < 0 && p.accel.Dot(alongSecond) < 0
}

// walkCrease goes along a crease that would hold the pawn as it would up a ramp, at full horizontal speed. At any other
// it stops.
func (p *motion) walkCrease(first, second geom.Vec3, exists bool) (geom.Vec3, string) {
	crease := first.Cross(second).Unit()
	level := crease.Flat().Len()
	if !exists || !p.walkable(level) || !p.walkableFall(collide.Slide(up(-1), []geom.Vec3{first, second}).Len()) {
		p.vel = geom.Vec3{}
		return geom.Vec3{}, stoppedInCorner
	}
	heading := crease.Flat().Unit()
	p.vel = along(p.walls.vel, heading)
	return crease.Scale(p.walls.move.Dot(heading) / level), keptToCrease
}

// deflect turns the move and velocity of a pawn that is off the floor along what it hit.
func (p *motion) deflect(rest geom.Vec3, wall *collide.Contact) geom.Vec3 {
	p.noticeOnce(sim.HitWall, wall.Shape())
	w, n := &p.walls, wall.Normal
	before, second := w.add(n)
	slide, vel, text := clip(rest, n), clip(p.vel, n), slidAlongWall
	holding := w.normals[w.count-1 : w.count]
	switch {
	case w.count > 2:
		holding = w.normals[:w.count]
		slide, vel, text = collide.Slide(w.move, holding), collide.Slide(w.vel, holding), "fitted the move to all the walls"
	case second && p.isDeadEnd(before, n):
		holding = w.normals[:w.count]
		crease := before.Cross(n).Unit()
		slide, vel, text = along(rest, crease), along(p.vel, crease), keptToCrease
	case second:
		text = slidAlongSecond
	}
	if p.mode == sim.Falling {
		fall, unsteered := collide.Slide(up(-1), holding), w.vel.Sub(w.steering)
		slide = limitLift(slide, w.move.Sub(w.steering.Scale(w.left/2)), fall, holding)
		vel = p.limitGain(limitLift(vel, unsteered, fall, holding), unsteered, fall)
	}
	p.vel = vel
	p.noteWall(string(p.mode), text, slide)
	return slide
}

// limitLift keeps a slide from turning horizontal speed into height. A pawn rises no faster than it was rising. One that
// was falling goes down at least as it would with no air control, and as it would with no horizontal speed.
func limitLift(slide, unsteered, fall geom.Vec3, holding []geom.Vec3) geom.Vec3 {
	rise := unsteered.Z
	if rise < 0 {
		rise = min(float64(rise*-fall.Z), collide.Slide(unsteered, holding).Z)
	}
	switch {
	case slide.Z <= rise:
		return slide
	case math.Abs(fall.Z) > leastTilt:
		return slide.AddScaled(fall, (rise-slide.Z)/fall.Z)
	case slide.Z > leastTilt:
		return slide.Scale(max(0, rise) / slide.Z)
	}
	return slide
}

// limitGain keeps air control from adding speed over the cap on a steep face. Steering pays for speed along the face with
// speed down it, which limitLift gives back.
func (p *motion) limitGain(vel, unsteered, fall geom.Vec3) geom.Vec3 {
	const rounding = 1e-6 // cm/s
	most := geom.V(max(p.cap, unsteered.Flat().Len()), 0, unsteered.Z)
	if vel.Len() <= most.Len()+rounding {
		return vel
	}
	down := along(vel, fall.Unit())
	return down.Add(vel.Sub(down).Limit(math.Sqrt(max(0, most.Dot(most)-down.Dot(down)))))
}

func (p *motion) noteWall(step, text string, rest geom.Vec3) {
	if p.trace != nil {
		p.trace.NoteVec(step, text, "vel", p.vel, sim.Number("rest", rest.Len()))
	}
}
