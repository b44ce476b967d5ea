package pawn

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

func (w *World) movingBox(name string) *sim.Box {
	if len(w.movingBoxes) == 0 {
		return nil
	}
	return w.movingBoxes[name]
}

// followBoxes brings the moving boxes on to a time, while they carry and push the pawn. It reports whether the pawn is
// still free. No box advances more than a quarter of the radius at once, so none jumps through the pawn.
func (m *motion) followBoxes(to time.Duration, free bool, speedCap float64) bool {
	const maxParts = 64
	w, s := m.world, m.pawn
	from := s.baseTime
	if len(w.movingBoxes) == 0 || to <= from {
		return free
	}
	parts := time.Duration(min(maxParts, math.Floor(w.fastestBox*(to-from).Seconds()/(w.cfg.radius/4))+1))
	for i := range parts {
		then := s.baseTime
		s.baseTime = from + (to-from)*(i+1)/parts
		w.place(m.move.Others, s.baseTime)
		if box := w.movingBox(s.base); box != nil {
			m.ride(box, then)
			m.trace.NoteVec(stepCarry, "rode", "pos", s.pos, sim.Number("turned", s.turned), sim.Number("floor_z", s.floorZ))
			w.noteCarry("turned the velocity with its base", s)
		}
		free = m.pushOut(speedCap)
	}
	return free
}

// ride carries and turns the pawn as its base has moved since then. It slides along what stands still. Moving boxes are
// left out of that sweep, since they are in their new places already, and push the pawn afterwards.
func (m *motion) ride(box *sim.Box, then time.Duration) {
	const maxSlides = 4
	s := m.pawn
	delta := carried(box, s.pos, then, s.baseTime).Sub(s.pos)
	s.floorZ += delta.Z
	if turn := float64(box.Spin * (s.baseTime - then).Seconds()); turn != 0 {
		s.turned, s.vel = geom.WrapAngle(s.turned+turn), s.vel.Turn(turn)
	}
	var normals [maxSlides]geom.Vec3
	for i := 0; i < maxSlides && delta != (geom.Vec3{}); i++ {
		hit, blocked := m.probe.sweepIf(stepCarry, "carried", s.pos, delta, 0, func(c collide.Contact) bool {
			return !c.Moving() && !isRiderOf(s.base, &c, m.move.Others)
		})
		if m.advance(s.pos.AddScaled(delta, hit.Fraction)); !blocked {
			return
		}
		if normals[i] = hit.Normal; hit.Normal.Z > 0 && !m.probe.isFloor(&hit.Contact) && delta.Z >= 0 {
			normals[i] = hit.Normal.Flat().Unit()
		}
		delta = collide.Slide(delta.Scale(1-hit.Fraction), normals[:i+1])
	}
}

// isRiderOf reports whether the contact is with another pawn that stands on this base.
func isRiderOf(base string, c *collide.Contact, others []sim.Neighbour) bool {
	return c.Actor() && slices.ContainsFunc(others, func(o sim.Neighbour) bool { return o.Entity == c.Shape() && o.Base == base })
}

// carried returns where a box takes a point between two times.
func carried(box *sim.Box, point geom.Vec3, from, to time.Duration) geom.Vec3 {
	was, is := box.At(from), box.At(to)
	if box.Spin == 0 || from == to {
		return point.Add(is.Offset.Sub(was.Offset))
	}
	return is.ToWorld(was.ToLocal(point))
}

// velocityAt returns the velocity of the pawn or the box at a contact, relative to this pawn's base.
func (m *motion) velocityAt(c *collide.Contact) (vel geom.Vec3) {
	w, s := m.world, m.pawn
	if !c.Actor() && !c.Moving() {
		return vel
	}
	carrier := c.Shape()
	if i := slices.IndexFunc(m.move.Others, func(o sim.Neighbour) bool { return o.Entity == carrier }); i >= 0 && c.Actor() {
		vel, carrier = m.move.Others[i].Vel, m.move.Others[i].Base
	}
	if carrier == s.base {
		return vel
	}
	if box := w.movingBox(carrier); box != nil {
		vel = vel.Add(velocityOf(box, c.Point, s.baseTime))
	}
	if box := w.movingBox(s.base); box != nil {
		vel = vel.Sub(velocityOf(box, c.Point, s.baseTime))
	}
	return vel
}

// baseRise returns how far the pawn's base would lift it in a time.
func (w *World) baseRise(s *State, seconds float64) float64 {
	if box := w.movingBox(s.base); box != nil {
		return float64(velocityOf(box, s.pos, s.baseTime).Z * seconds)
	}
	return 0
}

// leaveFloor changes to a mode that has no base, and adds the base's velocity.
func (w *World) leaveFloor(s *State, mode sim.Mode) {
	if w.motion.trace != nil && w.movingBox(s.base) != nil {
		defer w.noteCarry("took its base's velocity along", s)
	}
	if box := w.movingBox(s.base); box != nil {
		s.vel = s.vel.Add(velocityOf(box, s.pos, s.baseTime))
	}
	s.mode, s.base, s.baseNormal, s.floorZ = mode, "", geom.Vec3{}, 0
}

// changeBase adds the old base's velocity to the pawn's, and takes off the part that matches the new base's. So a pawn
// that jumps on a moving floor lands where it took off, and one that drops onto it is carried at once.
func (w *World) changeBase(s *State, name string, normal geom.Vec3, speedCap float64) {
	old, next := w.movingBox(s.base), w.movingBox(name)
	s.base, s.baseNormal = name, normal
	if old != nil {
		s.vel = s.vel.Add(velocityOf(old, s.pos, s.baseTime).Flat())
	}
	if next != nil {
		drift := velocityOf(next, s.pos, s.baseTime).Flat()
		s.vel = s.vel.Sub(drift.Unit().Scale(max(0, s.vel.Dot(drift.Unit()))).Limit(drift.Len()))
	}
	if old != nil {
		s.vel = s.vel.Limit(speedCap)
	}
	if old != nil || next != nil {
		w.noteCarry("matched the velocity to its new base", s)
	}
}

// velocityOf returns how fast the box has just been moving a point.
func velocityOf(box *sim.Box, point geom.Vec3, t time.Duration) geom.Vec3 {
	at := box.At(t)
	v := up(geom.Radians(box.Spin)).Cross(point.Sub(at.Pivot.Add(at.Offset)))
	if len(box.Path) < 2 || box.Path[len(box.Path)-1].Time <= 0 {
		return v
	}
	t = max(0, t-1) % box.Path[len(box.Path)-1].Time
	if next := sort.Search(len(box.Path), func(i int) bool { return box.Path[i].Time > t }); next > 0 {
		v = v.Add(legVelocity(box.Path[next-1], box.Path[next]))
	}
	return v
}

func legVelocity(from, to sim.Waypoint) geom.Vec3 {
	if to.Time <= from.Time {
		return geom.Vec3{}
	}
	return to.Offset.Sub(from.Offset).Scale(1 / (to.Time - from.Time).Seconds())
}

// topSpeed returns a speed that no point of the box goes over.
func topSpeed(box *sim.Box) float64 {
	speed := 0.0
	for i := 1; i < len(box.Path); i++ {
		speed = max(speed, legVelocity(box.Path[i-1], box.Path[i]).Len())
	}
	return speed + float64(math.Abs(geom.Radians(box.Spin))*box.Max.Sub(box.Centre()).Flat().Len())
}
