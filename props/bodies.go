package props

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/retick/retick/sim"
)

// mayBeKicked reports whether something that may be out of step is moving beside a body on this client. On the server
// it may hit later, or miss.
func (w *convergence) mayBeKicked() bool {
	body := w.entity.body
	if body == nil {
		return false
	}
	radius := boundingRadius(body)
	return slices.ContainsFunc(w.node.tracks, func(other *track) bool {
		moving := other.before != nil && other.row.Pos != other.before.Pos && other.row.Time >= w.node.start
		return moving && other != w.track && mayBeOutOfStep(other) &&
			other.row.Pos.Dist(w.row.Pos) <= radius+kickReach(other)+other.stride
	})
}

// mayBeOutOfStep is true of any pawn on a client, and of a body that nothing syncs or that is still moving on the server.
func mayBeOutOfStep(t *track) bool {
	if !t.isBody() {
		return true
	}
	server := t.entity.server
	return t.entity.body != nil && (t.entity.replica.Method == sim.Unsynced || server != nil && server.row.Mode == sim.Awake)
}

// kickReach is how far from its position a pawn or a body can touch something.
func kickReach(t *track) float64 {
	if body := t.entity.body; body != nil {
		return boundingRadius(body)
	}
	return t.traits.Shape.Height + t.traits.Shape.Radius
}

func boundingRadius(body *sim.Body) float64 { return max(body.Sphere, body.Box.Len()/2) }

// innerRadius is that of the largest ball inside the body.
func innerRadius(body *sim.Body) float64 {
	return max(body.Sphere, min(body.Box.X, body.Box.Y, body.Box.Z)/2)
}

// contactSkin is the gap, in centimetres, across which a solver may already push.
const contactSkin = 2

// nearBody returns the pawns and bodies on this node that a body may have touched in this tick. It takes the place of
// a pawn's neighbours.
func (t *track) nearBody() []*track {
	n := &t.nearby
	if n.known && t.nearbyAt == t.row.Time {
		return n.list
	}
	n.known, n.list, t.nearbyAt = true, n.list[:0], t.row.Time
	if t.entity.body == nil {
		return nil
	}
	reach := boundingRadius(t.entity.body) + t.bodyTravel() + contactSkin
	for _, other := range t.node.tracks {
		if other == t || other.broken || other.row.Time < t.node.start || other.entity.player.PassesActors {
			continue
		}
		apart := t.row.Pos.Sub(other.row.Pos)
		if body := other.entity.body; body != nil {
			if apart.Len() <= reach+boundingRadius(body)+other.bodyTravel() {
				n.list = append(n.list, other)
			}
			continue
		}
		shape := &t.traits.Shape
		apart.Z = math.Max(0, math.Abs(apart.Z-shape.Height/2)-shape.Height/2)
		speed := other.row.Vel.Len() + other.surroundings.Speed
		if apart.Len() <= reach+math.Sqrt2*shape.Radius+max(other.stride, speed*t.dt.Seconds()) {
			n.list = append(n.list, other)
		}
	}
	return n.list
}

// bodyTravel bounds how far from its present place a body has been in this tick, or may get in a solver's next step.
func (t *track) bodyTravel() float64 {
	if t.before == nil {
		return t.row.Pos.Dist(t.entity.body.At) + t.row.Vel.Len()*(t.node.end-t.node.start).Seconds()
	}
	dt := t.dt.Seconds()
	if t.row.Mode == sim.Asleep && t.before.Mode == sim.Asleep {
		return 0
	}
	speed := max(t.before.Vel.Len()+math.Min(t.impulse, maxLength), t.row.Vel.Len()) + t.traits.Bodies.Gravity*dt
	return max(speed*(dt+min(dt, 0.01)), t.row.Pos.Dist(t.before.Pos))
}

// forceAt returns the scripted force that acts on a body in a server tick which starts at a time, or nil.
func forceAt(body *sim.Body, start time.Duration) *sim.Force {
	next := sort.Search(len(body.Forces), func(i int) bool { return body.Forces[i].Time > start })
	if next == 0 || body.Forces[next-1].Force.Len()+body.Forces[next-1].Torque.Len() == 0 {
		return nil
	}
	return &body.Forces[next-1]
}

// knock follows how far a body's copy may have been knocked by what is beside it on the client, where pawns and other
// bodies are not where the server has them.
type knock struct {
	first, last time.Duration
	speed       float64
}

// note takes the newest row, and returns the allowance. It ends when the game's patience with an error does.
func (k *knock) note(w *follows) float64 {
	now := w.row.Time
	mended := w.replica.Smoothing + w.traits.BodyPatience + now - w.heardDown(w.node, w.node.start)
	if now-k.last > mended {
		k.speed = 0
	}
	for _, other := range w.nearBody() {
		speed := 2 * (other.row.Vel.Len() + other.surroundings.Speed + other.stride/max(w.dt, time.Millisecond).Seconds())
		if other.isBody() && other.row.Pos.Dist(w.row.Pos) < boundingRadius(w.entity.body)+kickReach(other) && mayBeOutOfStep(other) {
			speed += kickReach(other) / longSilence.Seconds() // it may be pushed out of an overlap
		}
		if k.speed == 0 {
			k.first = w.node.start
		}
		if speed > 0 || w.row.Mode != sim.Asleep {
			k.speed, k.last = max(k.speed, speed, 1), now
		}
	}
	if k.speed == 0 {
		return 0
	}
	seconds := min(now-k.first, mended).Seconds()
	return (k.speed + w.traits.Bodies.Gravity*seconds/2) * seconds
}
