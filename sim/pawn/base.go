package pawn

import (
	"math"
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
func (p *motion) followBoxes(to time.Duration, free bool) bool {
	const mostParts = 64
	from := p.baseTime
	if len(p.movingBoxes) == 0 || to <= from {
		return free
	}
	parts := time.Duration(min(mostParts, math.Floor(p.fastestBox*(to-from).Seconds()/(p.radius/4))+1))
	for i := range parts {
		then := p.baseTime
		p.baseTime = from + (to-from)*(i+1)/parts
		p.scene.SetTime(p.baseTime)
		p.placeOthers()
		if box := p.movingBox(p.base); box != nil {
			p.ride(box, then)
		}
		free = p.pushOut()
	}
	return free
}

// ride carries and turns the pawn as its base has moved since then. It scrapes along what stands still; what moves has
// been placed already, and pushes afterwards.
func (p *motion) ride(box *sim.Box, then time.Duration) {
	const mostScrapes = 4
	delta := carried(box, p.pos, then, p.baseTime).Sub(p.pos)
	p.floorZ += delta.Z
	if turn := float64(box.Spin * (p.baseTime - then).Seconds()); turn != 0 {
		p.turned, p.vel = geom.WrapAngle(p.turned+turn), p.vel.Turn(turn)
	}
	var normals [mostScrapes]geom.Vec3
	for i := 0; i < mostScrapes && delta != (geom.Vec3{}); i++ {
		var hit collide.Hit
		blocked := p.scene.SweepIf(&hit, p.capsuleAt(p.pos), delta, p.skin, func(c collide.Contact) bool {
			return !c.Moving() && !p.ridesAlong(&c)
		})
		if p.trace != nil {
			p.noteSweep(stepCarry, "carried", p.pos, delta, &hit, blocked)
		}
		if p.advance(p.pos.AddScaled(delta, hit.Fraction)); !blocked {
			return
		}
		if normals[i] = hit.Normal; hit.Normal.Z > 0 && !p.isFloor(&hit.Contact) && delta.Z >= 0 {
			normals[i] = hit.Normal.Flat().Unit()
		}
		delta = collide.Slide(delta.Scale(1-hit.Fraction), normals[:i+1])
	}
}

// ridesAlong reports whether the contact is with another pawn on the same base.
func (p *motion) ridesAlong(c *collide.Contact) bool {
	for i := 0; c.Actor() && i < len(p.move.Others); i++ {
		if other := &p.move.Others[i]; other.Entity == c.Shape() {
			return other.Base == p.base
		}
	}
	return false
}

// carried returns where a box takes a point between two times.
func carried(box *sim.Box, point geom.Vec3, from, to time.Duration) geom.Vec3 {
	was, is := box.At(from), box.At(to)
	if box.Spin == 0 || from == to {
		return point.Add(is.Offset.Sub(was.Offset))
	}
	return is.ToWorld(was.ToLocal(point))
}

func (p *motion) baseRisesBy(seconds float64) float64 {
	if box := p.movingBox(p.base); box != nil {
		return float64(velocityOf(box, p.pos, p.baseTime).Z * seconds)
	}
	return 0
}

// leaveFloor changes to a mode that has no base, and adds the base's velocity.
func (p *motion) leaveFloor(mode sim.Mode) {
	if box := p.movingBox(p.base); box != nil {
		p.vel = p.vel.Add(velocityOf(box, p.pos, p.baseTime))
	}
	p.mode, p.base, p.baseNormal, p.floorZ = mode, "", geom.Vec3{}, 0
}

// changeBase adds the old base's velocity. The new one takes over as much of the pawn's as goes its way, so a pawn that
// jumps on a moving floor lands where it took off, and one that drops onto it is carried at once.
func (p *motion) changeBase(name string, normal geom.Vec3) {
	old, next := p.movingBox(p.base), p.movingBox(name)
	p.base, p.baseNormal = name, normal
	if old != nil {
		p.vel = p.vel.Add(velocityOf(old, p.pos, p.baseTime).Flat())
	}
	if next != nil {
		drift := velocityOf(next, p.pos, p.baseTime).Flat()
		p.vel = p.vel.Sub(drift.Unit().Scale(max(0, p.vel.Dot(drift.Unit()))).Limit(drift.Len()))
	}
	if old != nil {
		p.vel = p.vel.Limit(p.cap)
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
