package props

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// judgeSleep asks that a body sleeps when it has been still for the game's time, and only then.
func (w *momentum) judgeSleep(m *mass) {
	row, traits := w.row, &w.traits.Bodies
	asleep, wasAsleep := row.Mode == sim.Asleep, w.before.Mode == sim.Asleep
	fastest := func(r *sim.Row, radius float64) float64 { return r.Vel.Len() + geom.Radians(r.Spin.Len())*radius }
	shove := m.vel.Dist(w.before.Vel) + m.accel.Dist(geom.V(0, 0, -m.gravity))*w.dt.Seconds()
	if w.still += w.dt; fastest(w.before, 0) > traits.SleepSpeed+w.tolerance {
		w.still = w.dt
	}
	switch {
	case traits.SleepTime == 0 || !row.Has.All(sim.HasMode):
	case asleep && wasAsleep && shove > traits.SleepSpeed+w.tolerance && w.dt < traits.SleepTime/2:
		w.fail(row, tooMuch("not woken", "an impulse or a force has not woken it", "vel", traits.SleepSpeed, shove, cmPerSecond))
	case asleep && wasAsleep:
		w.judgeSleeper()
		w.judgeSupport(m)
	case asleep && w.still < traits.SleepTime-clockSlack && w.row.Time > w.still+w.dt:
		w.fail(row, tooLittle("asleep too soon", "it fell asleep before it had been still for the game's time", "still", traits.SleepTime.Seconds(), w.still.Seconds(), inSeconds))
	case asleep && m.gravity*traits.SleepTime.Seconds() > 2*traits.SleepSpeed && len(m.contacts)+len(w.nearBody()) == 0:
		w.fail(row, mismatch("asleep in the air", "it fell asleep with nothing under it"))
	}
	if w.calm += w.dt; asleep || m.driven || w.any || fastest(row, boundingRadius(m.body)) > traits.SleepSpeed/2 || w.surroundings.Movers > 0 ||
		slices.ContainsFunc(w.nearBody(), func(o *track) bool { return !o.isBody() || o.entity.restless >= w.node.start }) {
		w.calm = 0
	}
	if fastest(row, boundingRadius(m.body)) > traits.SleepSpeed/2 || m.driven || w.any || w.surroundings.Movers > 0 || w.calm == 0 && !asleep && len(w.nearBody()) > 1 {
		w.entity.restless = row.Time
	}
	allowed := 2*traits.SleepTime + 3*w.node.longest.length
	if traits.SleepTime > 0 && traits.SleepSpeed > 0 && w.calm > allowed && row.Has.All(sim.HasMode) && !w.boxCameClose(allowed) {
		w.fail(row, tooLong("never asleep", "it has long been still, and doesn't fall asleep", "still", allowed, w.calm))
	}
}

// boxCameClose reports whether a moving box has lately been within a tick's travel of the body. A solver looks that far
// ahead, and keeps awake what the box may be about to hit.
func (w *momentum) boxCameClose(within time.Duration) bool {
	const farthest = 100 // cm
	if !w.solid || !w.boxesMove {
		return false
	}
	since := boxTime(w.row) - within
	speed := w.site.Around(w.hull.Bounds().Grow(farthest), since).Speed
	return w.site.Around(w.hull.Bounds().Grow(min(farthest, contactSkin+speed*w.dt.Seconds())), since).Movers > 0
}

// judgeSupport asks that a sleeper wakes when what held it up has gone.
func (w *momentum) judgeSupport(m *mass) {
	const allowed = 100 * time.Millisecond
	traits := &w.traits.Bodies
	if !w.solid || len(w.contacts)+len(w.nearBody()) > 0 || m.gravity*traits.SleepTime.Seconds() <= 2*traits.SleepSpeed {
		w.unheld = 0
	} else if w.unheld += w.dt; w.unheld > allowed {
		w.fail(w.row, tooLong("asleep in the air", "it sleeps on with nothing under it", "time", allowed, w.unheld))
	}
}

// judgeSleeper asks that nothing moves into a body that stays asleep.
func (w *momentum) judgeSleeper() {
	for _, other := range w.nearBody() {
		if other.before == nil || !other.travelled || other.row.Vel.Len() < briskSpeed {
			continue
		}
		// A solver has no way out for a body that a pawn's axis has jumped into.
		if other.entity.body == nil && w.row.Pos.Sub(other.row.Pos).Flat().Len() < boundingRadius(w.entity.body) {
			continue
		}
		allowed := w.limits.bodySunk + contactSkin
		depth, depthBefore := w.overlapWith(other, other.row), w.overlapWith(other, other.before)
		if depth > allowed && depth > depthBefore+stillness {
			w.fail(w.row, tooMuch("not woken", other.entity.name+" has moved into it, and it sleeps on", "depth", allowed, depth, centimetres))
		}
	}
}

// overlapWith returns the least by which the body overlaps a row of another body, or of a pawn.
func (w *momentum) overlapWith(other *track, row *sim.Row) float64 {
	apart, own := w.row.Pos.Sub(row.Pos), innerRadius(w.entity.body)
	if body := other.entity.body; body != nil {
		return own + innerRadius(body) - apart.Len()
	}
	radius := w.traits.Shape.Radius
	apart.Z -= max(radius, min(other.height(row)-radius, apart.Z))
	return own + radius - apart.Len()
}
