package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// pushOut is depenetration: it frees the pawn from whatever it overlaps, and reports whether it could. A trapped pawn
// stays where it is.
func (m *motion) pushOut(speedCap float64) (free bool) {
	s := m.pawn
	if m.player.Static || !m.probe.isInSkin() {
		return true
	}
	// Only the server parts pawns. If a client did, a proxy that ran at a player who stands still would shove them, and
	// the server would put them back.
	fromPawns := len(m.move.Others) > 0 && !m.move.Others[0].Proxy
	push := m.probe.wayOut(s.pos, fromPawns)
	if push.Trapped {
		s.vel = geom.Vec3{}
		m.noticeOnce(sim.Trapped, push.Deepest.Shape())
		m.trace.Note(stepPushOut, "trapped: there is no way out", sim.Text("in", push.Deepest.Shape()))
		return false
	}
	// A resting proxy is in a skin only by a snapshot's rounding, and should stay where the server has it.
	if push.Move == (geom.Vec3{}) || m.proxy && !push.Inside && s.vel == (geom.Vec3{}) && !push.Deepest.Moving() {
		return true
	}
	if push.Inside {
		m.noticeOnce(sim.PushedOut, push.Deepest.Shape())
	}
	m.advance(s.pos.Add(m.probe.keepLevel(&push, fromPawns)))
	m.trace.NoteVec(stepPushOut, "pushed out", "pos", s.pos, sim.Number("by", push.Move.Len()), sim.Text("of", push.Deepest.Shape()))

	// A faller lands on a box that has come up under it.
	if push.Move.Z > 0 && push.Deepest.Moving() && s.mode == sim.Falling &&
		s.vel.Z < velocityOf(&m.world.level.Boxes[push.Deepest.Box()], s.pos, s.baseTime).Z {
		if f, found := m.probe.floorInGap(stepPushOut, s.pos); found {
			m.land(stepPushOut, &f, speedCap)
		}
	}
	return true
}

// isInSkin reports whether anything is nearer to the pawn than a sweep would have left it.
func (q *probe) isInSkin() bool {
	const graze = 1.5e-4 // cm: a sweep may end a little inside the skin
	return len(q.near(q.cfg.skin-graze)) > 0
}

// wayOut finds the shortest push out of the level and, if asked, other pawns. Where there is no room for both, it leaves
// the pawns inside each other.
func (q *probe) wayOut(from geom.Vec3, fromPawns bool) collide.Push {
	reach := q.cfg.radius + q.cfg.radius + q.cfg.maxGap
	if fromPawns {
		if push := q.scene.PushOut(q.capsuleAt(from), q.cfg.skin, reach); !push.Trapped {
			return push
		}
	}
	skipped := q.scene.SkipActors
	q.scene.SkipActors = true
	push := q.scene.PushOut(q.capsuleAt(from), q.cfg.skin, reach)
	q.scene.SkipActors = skipped
	return push
}

// keepLevel turns a push that would lift a walker up something that it can't stand on into a horizontal one.
func (q *probe) keepLevel(push *collide.Push, fromPawns bool) geom.Vec3 {
	aside := push.Move.Flat()
	if q.pawn.mode != sim.Walking || push.Move.Z <= 0 || negligible(aside) || q.isFloor(&push.Deepest) {
		return push.Move
	}
	level := aside.Scale(push.Move.Dot(push.Move) / aside.Dot(aside))
	if level.Len() < q.cfg.radius && q.wayOut(q.pawn.pos.Add(level), fromPawns) == (collide.Push{}) {
		return level
	}
	return push.Move
}
