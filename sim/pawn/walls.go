package pawn

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// samePlane is the cosine above which two normals are the same.
const samePlane = 1 - 1e-12

// walls remembers what one slice has run into.
type walls struct {
	// move is what is left of the slice's original move, had nothing turned it, and vel the velocity that went with it.
	move, vel geom.Vec3
	// For a faller, steering is the part of vel that air control has just added, and left the slice's unused seconds.
	steering geom.Vec3
	left     float64
	// normals are those that the pawn slides along, the latest last.
	normals [maxBumps]geom.Vec3
	count   int
	// slope is the latest wall's true normal, if a walker may rise along it.
	slope geom.Vec3
	// arrival is how the pawn came to the place where it last met a wall, before any wall there had turned it.
	arrival struct{ pos, rest, vel geom.Vec3 }
	// chase is the way toward the latest wall that is itself moving away, at chaseSpeed. Receding has a bit for each of
	// the normals that is such a wall's.
	chase      geom.Vec3
	chaseSpeed float64
	receding   uint32
}

// remainder returns what is left of a move after a share of it was made, and takes that share off the original move too.
func (w *walls) remainder(move geom.Vec3, share float64) geom.Vec3 {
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

// arrive takes the pawn's place, move and velocity at a wall that it is about to add. If it has not moved since the last
// wall, it meets both at once, and the arrival stays that at the first. A slide along the second then starts from there,
// so that the result doesn't depend on which of the two the sweep happened to report first.
func (w *walls) arrive(pos, rest, vel geom.Vec3) {
	const samePlace = 1e-3 // cm
	if w.count == 0 || pos.Dist(w.arrival.pos) > samePlace {
		w.arrival.pos, w.arrival.rest, w.arrival.vel = pos, rest, vel
	}
}

// noteMotion takes the velocity of the wall just added, and the way toward it.
func (w *walls) noteMotion(vel, toward geom.Vec3) {
	if speed := vel.Dot(toward); speed > 0 {
		w.chase, w.chaseSpeed = toward, speed
		w.receding |= 1 << (w.count - 1)
	}
}

// keepUp takes a velocity that the walls have clipped as if they all stood still, and gives back the speed at which one
// of them is moving away. So a pawn that runs into a slower one loses only the closing speed. Scale converts that wall's
// speed to the units of the velocity.
func (w *walls) keepUp(vel geom.Vec3, scale float64) geom.Vec3 {
	const minShare = 0.01 // of the way toward the wall that the other walls leave
	if w.receding == 0 {
		return vel
	}
	others := make([]geom.Vec3, 0, maxBumps)
	for i, n := range w.normals[:w.count] {
		if w.receding&(1<<i) != 0 {
			continue
		}
		if w.chase.Z == 0 {
			n = n.Flat().Unit()
		}
		others = append(others, n)
	}
	way := collide.Slide(w.chase, others)
	lost := min(float64(w.chaseSpeed*scale), w.vel.Dot(w.chase)) - vel.Dot(w.chase)
	if share := way.Dot(w.chase); lost > 0 && share > minShare {
		return vel.AddScaled(way, lost/share).Limit(max(vel.Len(), w.vel.Len()))
	}
	return vel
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

// hitWall turns a walker's velocity and the rest of its move along a wall, which is vertical to it whatever its slope.
func (m *motion) hitWall(met *walls, wall *collide.Contact, rest, accel geom.Vec3) geom.Vec3 {
	s := m.pawn
	m.noticeOnce(sim.HitWall, wall.Shape())
	n, slope, slopeBefore := wall.Normal.Flat().Unit(), wall.Normal, met.slope
	if m.probe.forbidsStepping(wall) || m.cfg.isFloorShaped(wall) && m.probe.tooHigh(wall) {
		slope = n
	}
	met.slope = slope
	met.arrive(s.pos, rest, s.vel)
	before, second := met.add(n)
	met.noteMotion(m.velocityAt(wall), n.Neg())
	rest, s.vel = clip(rest, n), clip(s.vel, n)
	text := slidAlongWall
	switch {
	case n == geom.Vec3{} || second && isDeadEnd(before, n, met.move, accel):
		rest, s.vel, text = geom.Vec3{}, geom.Vec3{}, stoppedInCorner
		// A walkable crease is climbed like a ramp, at full horizontal speed.
		if crease, walkable := m.cfg.crease(slopeBefore, slope); second && walkable {
			heading := crease.Flat().Unit()
			rest, s.vel, text = crease.Scale(met.move.Dot(heading)/crease.Flat().Len()), along(met.vel, heading), keptToCrease
		}
	case second:
		rest, s.vel, text = clip(met.arrival.rest, n), clip(met.arrival.vel, n), slidAlongSecond
	}
	m.noteWall(m.steps.hitWall, text, rest)
	return rest
}

// isDeadEnd reports whether two walls leave only their crease: they meet at 90° or less, or the slide along the second
// turns against the slice's original move. It also holds if a walker's acceleration points into the corner, so that one
// that comes in fast doesn't swing from wall to wall before it settles.
func isDeadEnd(first, second, move, accel geom.Vec3) bool {
	cosine := first.Dot(second)
	if cosine <= 0 {
		return true
	}
	// Each of these runs along one wall, away from the other.
	alongFirst, alongSecond := second.AddScaled(first, -cosine), first.AddScaled(second, -cosine)
	return move.Dot(alongSecond) <= 0 || accel.Dot(alongFirst) < 0 && accel.Dot(alongSecond) < 0
}

// crease returns the direction of the line where two faces meet, and whether they would hold a pawn that stood in it.
func (t *tuning) crease(first, second geom.Vec3) (direction geom.Vec3, walkable bool) {
	direction = first.Cross(second).Unit()
	return direction, t.walkable(direction.Flat().Len()) &&
		t.walkableFall(collide.Slide(up(-1), []geom.Vec3{first, second}).Len())
}

// deflect turns the velocity of a pawn that is off the floor, and the rest of its move, along what it hit.
func (m *motion) deflect(met *walls, wall *collide.Contact, rest geom.Vec3, speedCap float64) geom.Vec3 {
	s, n := m.pawn, wall.Normal
	m.noticeOnce(sim.HitWall, wall.Shape())
	met.arrive(s.pos, rest, s.vel)
	before, second := met.add(n)
	toward := n.Neg()
	if s.mode == sim.Falling {
		toward = toward.Flat().Unit() // keeping up must not lift a faller
	}
	met.noteMotion(m.velocityAt(wall), toward)
	slide, vel, text := clip(rest, n), clip(s.vel, n), slidAlongWall
	holding := met.normals[met.count-1 : met.count]
	switch {
	case met.count > 2:
		holding = met.normals[:met.count]
		slide, vel, text = collide.Slide(met.move, holding), collide.Slide(met.vel, holding), "fitted the move to all the walls"
	case second && isDeadEnd(before, n, met.move, geom.Vec3{}):
		holding = met.normals[:met.count]
		crease := before.Cross(n).Unit()
		slide, vel, text = along(rest, crease), along(s.vel, crease), keptToCrease
	case second:
		slide, vel, text = clip(met.arrival.rest, n), clip(met.arrival.vel, n), slidAlongSecond
	}
	if s.mode == sim.Falling {
		fall, unsteered := collide.Slide(up(-1), holding), met.vel.Sub(met.steering)
		slide = limitLift(slide, met.move.Sub(met.steering.Scale(met.left/2)), fall, holding)
		vel = limitGain(limitLift(vel, unsteered, fall, holding), unsteered, fall, speedCap)
	}
	s.vel = vel
	m.noteWall(string(s.mode), text, slide)
	return slide
}

// limitLift keeps a slide on a steep face from turning horizontal speed into height. A pawn rises no faster than it was
// rising. One that was falling goes down at least as it would with no air control, and as it would with no horizontal
// speed. Fall is the steepest way down the faces that hold it.
func limitLift(slide, unsteered, fall geom.Vec3, holding []geom.Vec3) geom.Vec3 {
	rise := unsteered.Z
	if rise < 0 {
		rise = min(float64(rise*-fall.Z), collide.Slide(unsteered, holding).Z)
	}
	switch {
	case slide.Z <= rise:
		return slide
	case math.Abs(fall.Z) > minTilt:
		return slide.AddScaled(fall, (rise-slide.Z)/fall.Z)
	case slide.Z > minTilt:
		return slide.Scale(max(0, rise) / slide.Z)
	}
	return slide
}

// limitGain keeps air control from adding speed while the pawn slides on a steep face. limitLift has restored the speed
// down the face, so the speed across it is cut until the total is within the cap.
func limitGain(vel, unsteered, fall geom.Vec3, speedCap float64) geom.Vec3 {
	const rounding = 1e-6 // cm/s
	most := geom.V(max(speedCap, unsteered.Flat().Len()), 0, unsteered.Z)
	if vel.Len() <= most.Len()+rounding {
		return vel
	}
	down := along(vel, fall.Unit())
	return down.Add(vel.Sub(down).Limit(math.Sqrt(max(0, most.Dot(most)-down.Dot(down)))))
}

func (m *motion) noteWall(step, text string, rest geom.Vec3) {
	if m.trace != nil {
		m.trace.NoteVec(step, text, "vel", m.pawn.vel, sim.Number("rest.x", rest.X), sim.Number("rest.y", rest.Y), sim.Number("rest.z", rest.Z))
	}
}
