package props

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// A copy can't know what the server did after its snapshot. So what it is allowed comes from how much the server's
// course changed while the news was on its way, and from how long the copy has run on by itself.

// ownAccel bounds how fast a copy that runs on can change its own velocity.
func (w *follows) ownAccel(s *sighting) float64 {
	mode := s.samples[0].mode
	// A copy that stood on a pawn may find it gone.
	weighs := mode == sim.Falling || s.mode == sim.Falling && w.blocks() || mode == sim.Awake || mode == sim.Swimming && w.traits.Handling.Buoyancy != 1
	if s.speed == 0 && !s.driven && !s.course.pushed && s.oneMode && !weighs {
		return 0
	}
	if w.isBody() {
		accel := 2*s.accel + w.traits.Bodies.Gravity
		if s.touches || s.course.pushed {
			// A snapshot may catch a contact that stops it within one step of a solver.
			const solverRate = 240
			accel += w.traits.Bodies.BounceSpeed * solverRate
		}
		return accel
	}
	const quickestStart = 0.1 // seconds from rest to top speed
	traits := &w.traits
	steering := cmp.Or(traits.Handling.Acceleration, max(traits.MaxSpeed, s.speed)/quickestStart)
	// Friction brakes it, or with input turns its whole velocity round.
	friction := s.speed / quickestStart / 2
	if s.driven {
		friction *= 4
	}
	return max(s.accel, steering*w.entity.topThrust+friction) + traits.Gravity
}

// stray bounds how far the copy may be from the server's path.
func (w *follows) stray(s *sighting) float64 {
	spread, allowed := s.spread(), w.tolerance+s.kicked
	switch w.replica.Method {
	case sim.Holds:
		return allowed
	case sim.Interpolates:
		return allowed + s.teleports + chordError(s.course, w.shownGap(w.node, s.from, s.start), false) +
			s.speed*w.overrun(w.node, w.entity, s.heard, s.time)
	case sim.Chases:
		return allowed + w.replica.SnapDistance + (s.speed+w.ownAccel(s)*s.age)*s.age
	case sim.Blends, sim.Forecasts, "":
		s.runOn = s.age
	}
	if s.view.pushed || s.course.pushed {
		spread += s.speed + w.traits.MaxSpeed*w.entity.topBoost
		allowed += w.width()
	}
	if w.isBody() {
		spread += w.traits.BodyWireStep // its velocity is rounded too
	}
	// A step that takes the new velocity for all of its length goes farther than the true curve.
	return allowed + (spread+w.ownAccel(s)*(s.runOn+min(s.runOn, w.node.longest.length.Seconds()))/2)*s.runOn
}

// play is the height by which a walker's copy may differ, since floors lift it with no velocity.
func (w *follows) play(s *sighting) float64 {
	if w.isBody() || w.replica.Method == sim.Holds || s.speed == 0 && !s.driven {
		return 0
	}
	slope := 1.0
	if z := w.traits.WalkableZ; z > 0 {
		slope = math.Sqrt(1-z*z) / z
	}
	reach := (s.speed + w.ownAccel(s)*s.runOn) * s.runOn
	return w.traits.MaxStep + w.traits.FloorGap + reach*max(slope, w.traits.MaxStep/max(w.traits.Shape.Radius, 1))
}

func (w *follows) judgePlace(s *sighting) {
	place, field := s.pos, "pos"
	if w.replica.Smoothing == 0 || w.isBody() {
		place, field = s.pos.Add(s.offset), "shown"
	}
	if len(s.samples) == 1 && place.Dist(s.samples[0].pos) <= w.tolerance && !s.placed {
		return
	}
	allowed, play := w.stray(s), w.play(s)
	carried := s.carried()
	off := offsetFromPath(s.samples, place, s.runOn, play, allowed+carried)
	switch {
	case off > allowed+carried:
		message := fmt.Sprintf("it is %.1f cm from where the server has had it in the last %.2f s", off, s.age)
		w.fail(w.at(s.view), tooMuch("off the path", message, field, allowed+carried, off, centimetres))
	case w.replica.Method == sim.Interpolates && s.longestTeleport > w.replica.SnapDistance:
		w.judgeGlide(s, place, field, allowed+carried-s.teleports)
	case w.rides(s):
		off = offsetFromPath(w.local, s.base.At(s.baseTime).ToLocal(place), s.runOn, play, allowed)
		if off > allowed && !w.mayScrape(s, carried) {
			w.fail(w.at(s.view), tooMuch("off its base", "it is not where the server has it on its base", field, allowed, off, centimetres))
		}
	}
	if s.placed && w.replica.Method == sim.Simulates && !w.isBody() {
		allowed := w.rounding() + 2*w.slack + stillness
		if off := offsetFromPath(s.samples, s.set, 0, 0, allowed); off > allowed {
			w.fail(w.at(s.view), tooMuch("wrong snapshot", "a snapshot put it where the server never had it", "via", allowed, off, centimetres))
		}
	}
	if w.replica.Method == sim.Forecasts {
		w.judgeForecast(s)
	}
}

// judgeGlide asks that a copy is on one side of a teleport or the other, and not interpolated across it.
func (w *follows) judgeGlide(s *sighting, place geom.Vec3, field string, allowed float64) {
	allowed += s.teleports - s.longestTeleport
	if off := offsetFromPath(s.samples, place, 0, w.play(s), allowed); off > allowed {
		w.fail(w.at(s.view), tooMuch("teleport smoothed", "it is shown to glide to where it was teleported", field, allowed, off, centimetres))
	}
}

// carried bounds how far moving boxes may have taken the copy, which they meet at a later time than the server's pawn.
func (s *sighting) carried() float64 {
	carry := max(s.view.carry, s.course.carry)
	if carry == 0 {
		return 0
	}
	return carry * max(s.age, (s.baseTime-s.samples[0].baseTime).Abs().Seconds())
}

// rides reports whether the copy and the server have stood on one moving base, and sets local to the path on it.
func (w *follows) rides(s *sighting) bool {
	if s.base == nil || !s.has.All(sim.HasBaseTime) || slices.ContainsFunc(s.samples, func(p sample) bool { return p.base != s.base }) {
		return false
	}
	w.local = append(w.local[:0], s.samples...)
	for i := range w.local {
		p := &w.local[i]
		at := p.base.At(p.baseTime)
		if p.pos = at.ToLocal(p.pos); p.vel != (geom.Vec3{}) {
			p.vel = p.vel.Turn(-at.Yaw)
		}
	}
	return true
}

// mayScrape reports whether a base may have carried the copy against something, within a distance.
func (w *follows) mayScrape(s *sighting, reach float64) bool {
	return s.view.pushed || s.course.pushed || !w.solid || w.crowded(reach) ||
		slices.ContainsFunc(w.site.AppendContacts(nil, w.hullAt(s.pos), reach), func(c oracle.Contact) bool { return c.Face.Shape != s.base.Name })
}

// judgeForecast asks that a body which nothing has disturbed is shown where the server has it now, not where it was.
func (w *follows) judgeForecast(s *sighting) {
	if s.kicked > 0 || s.course.pushed || s.driven || s.course.cut || s.course.carry+s.view.carry > 0 {
		return
	}
	// The client's clock is off by half the difference between the ways up and down.
	link := w.linkOf(w.node)
	up, down := worstTrip(&link.Up, s.time), worstTrip(&link.Down, s.time)
	clock := ((up-down).Abs()+link.Up.Jitter+link.Down.Jitter)/2 + link.Up.Jitter + link.Down.Jitter +
		w.node.longest.length + w.entity.server.node.longest.length
	present := w.entity.path.during(sim.Span{From: s.time - clock, To: s.time + clock})
	if present == nil || s.accel > 2*w.traits.Bodies.Gravity+s.speed*bodyDrag(w.entity.body, &w.traits.Bodies) {
		return // an impact may go differently from rounded numbers
	}
	news := (s.time - w.heardDown(w.node, s.start)).Seconds()
	runOn := max(0, s.time+clock-present[len(present)-1].time).Seconds()
	allowed := 2*w.tolerance + (s.speed*news/2+w.traits.BodyWireStep)*news + w.ownAccel(s)*runOn*runOn/2
	if off := offsetFromPath(present, s.pos, runOn, 0, allowed); off > allowed && !w.mayBeHitInForecast(news) {
		w.fail(w.at(s.view), tooMuch("behind its forecast", "it is not where the server has it now, though nothing has disturbed it", "pos", allowed, off, centimetres))
	}
}

// mayBeHitInForecast reports whether an unsynced body is within some seconds' travel. The forecast, which is run on from
// a snapshot, has it that much farther along than the client shows it.
func (w *follows) mayBeHitInForecast(seconds float64) bool {
	return slices.ContainsFunc(w.node.tracks, func(other *track) bool {
		return other.entity.body != nil && other.entity.replica.Method == sim.Unsynced &&
			other.row.Pos.Dist(w.row.Pos) < boundingRadius(w.entity.body)+kickReach(other)+other.row.Vel.Len()*seconds
	})
}

// judgeState holds the rest of the copy's pose to the server's.
func (w *follows) judgeState(s *sighting) {
	both := s.has & s.samples[0].has
	if len(s.samples) == 1 && s.pose == s.samples[0].pose {
		return
	}
	if both.All(sim.HasRot) && s.kicked == 0 {
		w.judgeRotation(s)
	}
	if both.All(sim.HasVel) && s.kicked == 0 && w.hasVel {
		w.judgeVelocity(s)
	}
	if w.isBody() {
		return
	}
	const rounding = 1 // cm, or cm/s
	if off := outsideRange(s.heights, s.height); both.All(sim.HasHeight) && off > rounding {
		w.fail(w.at(s.view), tooMuch("height", "its height is none that the server has had", "height", rounding, off, centimetres))
	}
	if off := outsideRange(s.caps, s.cap); both.All(sim.HasCap) && off > rounding {
		w.fail(w.at(s.view), tooMuch("cap", "its speed cap is none that the server has had", "cap", rounding, off, cmPerSecond))
	}
	if !both.All(sim.HasMode) || slices.ContainsFunc(s.samples, func(p sample) bool { return w.leadsTo(p.mode, s.mode) }) {
		return
	}
	w.fail(w.at(s.view), modeMismatch("mode", "its mode is none that the server has had", s.samples[len(s.samples)-1].mode, s.mode))
}

// leadsTo reports whether a copy in one mode can come to another by itself. The grounded rule sees that it had cause to.
func (w *follows) leadsTo(from, to sim.Mode) bool {
	byLevel := func(m sim.Mode) bool { return m == sim.Walking || m == sim.Falling || m == sim.Swimming }
	return from == to || w.mayRunOn() && byLevel(from) && byLevel(to)
}

func outsideRange(r sim.Range, x float64) float64 { return max(0, r.Min-x, x-r.Max) }

func (w *follows) judgeVelocity(s *sighting) {
	allowed := 1 + s.speed/100
	switch w.replica.Method {
	case sim.Holds, sim.Interpolates:
		if s.course.cut || s.slip > 0 && w.replica.Delay > 0 {
			allowed += s.speed // a game may work it out from the positions
		}
	case sim.Extrapolates, sim.Simulates, sim.Blends:
		// A copy may take a turn several times as sharply as the server.
		const sharper = 6
		allowed += (w.ownAccel(s) + sharper*s.accel) * s.runOn
		// Walls, floors, the surface of water and the speed cap only take speed away, or turn it.
		if w.replica.Method == sim.Simulates && (s.view.pushed || !s.oneMode || s.mode == sim.Swimming || s.mode != s.samples[0].mode || s.speed > s.cap && s.mode != sim.Falling) {
			allowed += 2 * s.speed
		}
		allowed += 2 * max(s.view.carry, s.course.carry)
	default:
		return // steering is part of its velocity
	}
	if off := outsideBounds(s.vels, s.vel); off > allowed {
		w.fail(w.at(s.view), tooMuch("velocity", "its velocity is none that the server has had", "vel", allowed, off, cmPerSecond))
	}
}

func (w *follows) judgeRotation(s *sighting) {
	allowed, method := 1.5*coarsestAngle, w.replica.Method
	spin := farthestCorner(s.spins)
	// A body can turn by more than the angle between two of its rows.
	turn := max(s.turn, spin*w.entity.server.node.longest.length.Seconds())
	switch {
	case method == sim.Holds || method == sim.Simulates && !w.isBody():
	case method == sim.Interpolates && s.turned < 180-coarsestAngle && !w.isBody(): // half a turn may go either way round
		allowed += turn / 2
	case method == sim.Interpolates || !w.isBody():
		allowed += turn/2 + s.turned/2
	case method == sim.Extrapolates || method == sim.Blends:
		ahead := max(0, s.runOn-(w.linkOf(w.node).Down.Delay-w.linkOf(w.node).Down.Jitter).Seconds())
		allowed += turn/2 + spin*ahead + (2*s.spins.Max.Dist(s.spins.Min)+1)*s.runOn + w.rollingTurn(s)
	default:
		allowed += turn/2 + (spin+s.spins.Max.Dist(s.spins.Min))*s.age + w.rollingTurn(s)
	}
	if s.base != nil && !w.isBody() {
		allowed += math.Abs(s.base.Spin) * s.age
	}
	if allowed >= 180 {
		return
	}
	own, best := s.rot.Unit(), 0.0
	for i, enough := len(s.samples)-1, math.Cos(geom.Radians(allowed)/2); i >= 0; i-- {
		if best = max(best, alignment(own, s.samples[i].rot.Unit())); best >= enough {
			return
		}
	}
	w.fail(w.at(s.view), tooMuch("heading", "it is turned in no way that the server has had it", "rot", allowed, angleOf(best), inDegrees))
}

// rollingTurn is how far a body that touches something rolls over the distance by which it may stray.
func (w *follows) rollingTurn(s *sighting) float64 {
	if w.entity.body == nil || !w.replica.Collides && !s.touches && !s.course.pushed && s.accel <= 1.01*w.traits.Bodies.Gravity || len(s.samples) == 1 && s.samples[0].mode == sim.Asleep {
		return 0
	}
	return geom.Degrees(w.stray(s) / innerRadius(w.entity.body))
}
