package props

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// pace follows a copy along a straight, steady stretch of the server's path.
type pace struct {
	steady bool
	// ahead and behind are the seconds that it has lately gained on the server and lost, and settling what it may still
	// gain or lose from an error of before the stretch.
	ahead, behind, settling float64
	// uneven is what the link has lately explained of that. It fades no faster than they do.
	uneven float64
	// early and late bound how far the server's steps have been from its clock in the stretch.
	early, late time.Duration
	// appeared is when the client began to show it.
	appeared time.Duration
}

const (
	// briskSpeed is the least, in cm/s, at which a change of pace can be seen.
	briskSpeed = 50
	// slew is the share by which a client may run its copies fast or slow, to follow the server's clock.
	slew = 0.15
)

// judgePace looks for stutter: while the server goes straight at one speed, so must the copy, but for the link's jitter.
func (w *follows) judgePace(s *sighting) {
	p, method := &w.pace, w.replica.Method
	vel := s.travelVelocity()
	speed := vel.Len()
	wasSteady := p.steady
	p.steady = s.follows && s.samples[0].tick > w.entity.path.samples.all()[0].tick && speed > briskSpeed && s.spread() < speed/20 && s.oneMode && len(s.samples) > 1 &&
		!s.course.cut && !s.course.pushed && !s.view.pushed && s.course.carry+s.view.carry+s.kicked == 0 &&
		method != sim.Chases && method != sim.Forecasts && w.clockRate() == 1 && cmp.Or(w.node.player.ClockRate, 1) == 1 &&
		s.slip < longSilence/2 && s.time-s.start < w.longestMove()
	if !s.follows {
		p.appeared = s.time
	}
	// A buffer has no two snapshots to go between while it first fills, nor once the entity has left the server.
	last := &s.samples[len(s.samples)-1]
	p.steady = p.steady && last.time >= s.start && (w.replica.Delay == 0 || s.from >= p.appeared-w.leastTrip(w.node))
	lead := last.stepped - last.time
	if p.early, p.late = max(p.early, lead), min(p.late, lead); !p.steady || !wasSteady {
		p.early, p.late = lead, lead
		p.ahead, p.behind, p.uneven, p.settling = 0, 0, 0, (s.offset.Len()+w.tolerance)/max(speed, briskSpeed)
		return
	}
	dt := (s.time - s.start).Seconds()
	moved := s.pos.Add(s.offset).Sub(s.posBefore.Add(s.offsetBefore))
	gained := moved.Dot(vel)/(speed*speed) - dt
	p.ahead, p.behind = max(0, p.ahead+gained-slew*dt), max(0, p.behind-gained-slew*dt)
	p.uneven = max(w.unevenness(s, speed), p.uneven-slew*dt)
	allowed := p.settling + max(0, p.early-p.late-s.slip).Seconds() + p.uneven
	if worst := max(p.ahead, p.behind); worst > allowed {
		w.fail(w.at(s.view), tooMuch("stutter", "it stalls or leaps, though the server moves it steadily", "shown", allowed*speed, worst*speed, centimetres))
	}
	if method == sim.Interpolates && w.replica.Delay > 0 {
		w.judgeDelay(s, vel)
	}
}

// travelVelocity is the stored velocity, scaled to the way that the steps covered. A game may store it after drag.
func (s *sighting) travelVelocity() geom.Vec3 {
	first, last, stored := &s.samples[0], &s.samples[len(s.samples)-1], s.vels.Centre()
	if last.mode == sim.Walking {
		stored.Z = 0 // it may press on its floor, and steps lift it at no speed
	}
	if last.stepped == first.stepped || stored == (geom.Vec3{}) {
		return geom.Vec3{}
	}
	return stored.Scale(last.pos.Sub(first.pos).Dot(stored) / stored.Dot(stored) / (last.stepped - first.stepped).Seconds())
}

// judgeDelay measures by how long a buffered copy trails the server, which moves it at a steady velocity.
func (w *follows) judgeDelay(s *sighting, vel geom.Vec3) {
	last := &s.samples[len(s.samples)-1]
	delay := last.pos.Sub(s.pos.Add(s.offset)).Dot(vel)/vel.Dot(vel) + (s.time - last.time).Seconds()
	// The velocity is steady only to within its spread.
	allowed := (w.replica.Delay + s.time - s.heard + s.slip).Seconds() + (w.tolerance+s.spread()*s.age)/vel.Len()
	if delay > allowed && !w.brokeSince(w.node, s.from, s.time) {
		w.fail(w.at(s.view), tooMuch("too late", "it is shown further in the past than the link and the game's delay explain", "delay", allowed, delay, inSeconds))
	}
}

// unevenness is the time by which a copy's delay may vary.
func (w *follows) unevenness(s *sighting, speed float64) float64 {
	down := &w.linkOf(w.node).Down
	gap, steadyGap := w.shownGap(w.node, s.from, s.start), w.snapshotGap()+w.node.longest.length
	// Snapshots wait for a tick at each end.
	uneven := s.slip + worstTrip(down, s.time) - w.leastTrip(w.node) + w.node.longest.length + w.entity.server.node.longest.length
	switch method := w.replica.Method; {
	case method == sim.Interpolates && w.replica.Delay > 0:
		// A buffer is there to absorb all that.
		return (s.slip + max(0, gap-w.replica.Delay)).Seconds()
	case method == sim.Interpolates:
		// A snapshot shows the end of the tick at whose start it is sent, so uneven ticks vary its age too.
		return (uneven + 2*(gap-steadyGap) + tickSpread(s.samples, w.entity.server.node)).Seconds()
	case method == sim.Holds || method == "":
		return (uneven + gap).Seconds()
	}
	runOn := gap.Seconds()
	return uneven.Seconds() + (2*s.spread()+w.ownAccel(s)*runOn)*runOn/speed
}

// judgeSmoothing follows the offset from a pawn's position to where it is shown. A snapshot adds its jump to the offset,
// so that what is shown doesn't move, and the offset then shrinks to nothing in the game's smoothing time.
func (w *follows) judgeSmoothing(s *sighting) {
	if !s.follows || s.offset == (geom.Vec3{}) && s.offsetBefore == (geom.Vec3{}) && s.pos == s.posBefore {
		return
	}
	dt := s.time - s.start
	share := float64(dt) / float64(w.replica.Smoothing)
	kept, unsure := s.offset.Len(), w.tolerance/10+w.rounding()
	if !s.view.cut {
		if most := s.offsetBefore.Len()*max(0.5, 1-share/2) + stillness; kept > most && w.marksCuts {
			w.fail(w.at(s.view), tooMuch("slow smoothing", "the offset to where it is shown doesn't shrink in the game's smoothing time", "shown", most, kept, centimetres))
		}
		return
	}
	jump := s.set.Sub(s.posBefore)
	if !s.placed && w.mayRunOn() {
		unsure += (s.speed + s.vel.Len()) * dt.Seconds()
	}
	// Of two snapshots in one tick, the first may have been a teleport or too far to smooth.
	hidden, several := s.offsetBefore.Sub(jump), (s.speed+w.ownAccel(s)*s.age)*(w.node.longest.length+2*w.linkOf(w.node).Down.Jitter+w.snapshotGap()).Seconds()
	// A snapshot may also move the copy's base on to another time.
	carried := 2 * max(s.carried(), s.view.carry*(s.baseTime-s.baseTimeBefore).Abs().Seconds())
	if w.rides(s) && w.rodeBefore(s) && s.speed == 0 && !s.driven && !s.course.cut && w.local[0].pos.Dist(w.local[len(w.local)-1].pos) < unsure {
		if was := s.base.At(s.baseTimeBefore).ToLocal(s.posBefore); was.Dist(w.local[0].pos) < unsure {
			jump, hidden, carried, unsure = geom.Vec3{}, s.offsetBefore, 0, 2*unsure
		}
	}
	unsure += carried
	mayJump := s.course.cut || w.teleportedLately(s) || hidden.Len()+unsure+several > w.replica.SnapDistance && w.replica.SnapDistance > 0
	if mayJump {
		unsure += max(several, w.travelledUnseen(s))
	}
	switch off := s.offset.AddScaled(hidden, -shareAlong(s.offset, hidden)).Len(); {
	case off > unsure:
		w.fail(w.at(s.view), tooMuch("bad smoothing", "smoothing adds to a snapshot's jump instead of hiding it", "shown", unsure, off, centimetres))
	case w.replica.SnapDistance > 0 && kept > w.replica.SnapDistance+w.tolerance:
		w.fail(w.at(s.view), tooMuch("smoothed too far", "it is shown farther from its place than the game's snap distance", "shown", w.replica.SnapDistance, kept, centimetres))
	case !mayJump && jump.Len() > w.tolerance+unsure && kept < hidden.Len()*(1-3*share)-unsure:
		w.fail(w.at(s.view), tooLittle("not smoothed", "it is shown to jump to a snapshot", "shown", hidden.Len()*(1-3*share)-unsure, kept, centimetres))
	case w.teleportedLately(s):
		w.judgeTeleport(s, jump, unsure)
	}
}

// rodeBefore reports whether each snapshot that the copy may have taken in this tick had it on its base.
func (w *follows) rodeBefore(s *sighting) bool {
	earlier := w.mayHaveTaken(s)
	return len(earlier) > 0 && !slices.ContainsFunc(earlier, func(p sample) bool { return p.base != s.base })
}

// mayHaveTaken returns the server's rows that the snapshots of this tick can have come from.
func (w *follows) mayHaveTaken(s *sighting) []sample {
	return w.entity.path.during(sim.Span{From: w.heardDown(w.node, s.start-w.node.longest.length), To: s.time})
}

// travelledUnseen bounds the way, teleports aside, between two snapshots that the copy took in one tick.
func (w *follows) travelledUnseen(s *sighting) (way float64) {
	samples := w.mayHaveTaken(s)
	for i := 1; i < len(samples); i++ {
		if !samples[i].cut {
			way += samples[i].pos.Dist(samples[i-1].pos)
		}
	}
	return way
}

// teleportedLately reports whether the server teleported the entity since the copy's snapshot before this one.
func (w *follows) teleportedLately(s *sighting) bool {
	cut := w.entity.path.lastCut
	return cut > 0 && cut > w.heardDown(w.node, s.start-w.node.longest.length)-w.snapshotGap()
}

// judgeTeleport asks that a copy isn't shown to glide along a teleport.
func (w *follows) judgeTeleport(s *sighting, jump geom.Vec3, unsure float64) {
	if w.entity.defersEvents {
		return // the snapshot that told of the teleport still had the old place
	}
	way := w.entity.path.teleport
	if way.Len() < 4*w.tolerance {
		return // any snapshot's jump may look like so short a one
	}
	if most := s.offsetBefore.Len() + unsure + way.Len()/4; jump.Dist(way) < way.Len()/4 && s.offset.Len() > most {
		w.fail(w.at(s.view), tooMuch("teleport smoothed", "it is shown to glide to where it was teleported", "shown", most, s.offset.Len(), centimetres))
	}
}

// judgeFlight holds a copy that runs on by itself, and touches nothing, to its own velocity and to gravity.
func (w *follows) judgeFlight() {
	before, row, method := w.before, w.row, w.replica.Method
	if before == nil || !w.latest.marks || row.Cut || !w.hasVel || w.dt <= 0 || row.Mode != before.Mode ||
		method != sim.Extrapolates && method != sim.Simulates || w.latest.pushed || w.latest.carry > 0 {
		return
	}
	dt := w.dt.Seconds()
	change, moved := row.Vel.Sub(before.Vel), row.Pos.Sub(before.Pos)
	off := moved.AddScaled(before.Vel.Lerp(row.Vel, 0.5), -dt)
	if method == sim.Simulates {
		if !w.solid || w.surroundings.Water || len(row.Via) > 0 || row.Mode == sim.Walking && (math.Abs(moved.Z) > stillness || !w.onlyLevelFloor()) {
			return
		}
		if row.Mode == sim.Falling && (len(w.contacts) > 0 || w.gapBefore < w.touchReach()) {
			return
		}
	}
	if allowed := change.Len()*dt/2 + moved.Len()/100 + w.rounding() + 2*w.slack; off.Len() > allowed {
		w.fail(row, tooMuch("off its velocity", "between snapshots it doesn't go where its own velocity takes it", "pos", allowed, off.Len(), centimetres))
	}
	gravity, terminal := w.traits.Gravity, w.traits.TerminalSpeed
	if method != sim.Simulates || row.Mode != sim.Falling || gravity == 0 || terminal > 0 && max(before.Vel.Len(), row.Vel.Len()) >= terminal*0.99 {
		return
	}
	if miss := math.Abs(change.Z/dt + gravity); miss > gravity/4 && w.dt >= time.Millisecond {
		w.fail(row, tooMuch("gravity", "between snapshots it doesn't fall at the game's gravity", "vel.z", gravity/4, miss, "cm/s2"))
	}
}

// onlyLevelFloor reports whether all that the pawn touches is straight below it.
func (t *track) onlyLevelFloor() bool {
	for i := range t.contacts {
		if t.contacts[i].Face.Up.Z < 1-1e-6 {
			return false
		}
	}
	return true
}
