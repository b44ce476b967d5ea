package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// pushOut frees the pawn from whatever it overlaps, and reports whether it could. A trapped pawn stays as it is.
func (p *motion) pushOut() bool {
	if p.contacts = p.scene.Contacts(p.contacts[:0], p.capsuleAt(p.pos), p.skin); len(p.contacts) == 0 || p.player.Static {
		return true
	}
	push := p.wayOut(p.pos)
	if push.Trapped {
		p.vel = geom.Vec3{}
		p.noticeOnce(sim.Trapped, push.Deepest.Shape())
		p.trace.Note(stepPushOut, "trapped: there is no way out", sim.Text("in", push.Deepest.Shape()))
		return false
	}
	// A resting proxy is in a skin only by a snapshot's rounding, and should stay where the server has it.
	if push.Move == (geom.Vec3{}) || p.proxy && !push.Inside && p.vel == (geom.Vec3{}) && !push.Deepest.Moving() {
		return true
	}
	if push.Inside {
		p.noticeOnce(sim.PushedOut, push.Deepest.Shape())
	}
	p.advance(p.pos.Add(p.levelled(&push)))
	p.trace.NoteVec(stepPushOut, "pushed out", "by", push.Move, sim.Text("of", push.Deepest.Shape()))
	if push.Move.Z > 0 && push.Deepest.Moving() {
		p.scoopUp(&push.Deepest)
	}
	return true
}

// wayOut gives the level the last word: pawns that have no room to part stay in each other. A client leaves that to the
// server, or a proxy that ran at a player who stands still would shove them, for the server to put them back.
func (p *motion) wayOut(from geom.Vec3) collide.Push {
	reach := p.radius + p.radius + p.maxGap
	if len(p.actors) > 0 && !p.move.Others[0].Proxy {
		if push := p.scene.PushOut(p.capsuleAt(from), p.skin, reach); !push.Trapped {
			return push
		}
	}
	p.scene.SkipActors = true
	push := p.scene.PushOut(p.capsuleAt(from), p.skin, reach)
	p.scene.SkipActors = p.player.PassesActors
	return push
}

// levelled keeps a walker on its floor when it is pushed by something that it can't stand on.
func (p *motion) levelled(push *collide.Push) geom.Vec3 {
	aside := push.Move.Flat()
	if p.mode != sim.Walking || push.Move.Z <= 0 || negligible(aside) || p.isFloor(&push.Deepest) {
		return push.Move
	}
	level := aside.Scale(push.Move.Dot(push.Move) / aside.Dot(aside))
	if level.Len() < p.radius && p.wayOut(p.pos.Add(level)) == (collide.Push{}) {
		return level
	}
	return push.Move
}

// scoopUp lands a faller on a box that has come up under it.
func (p *motion) scoopUp(c *collide.Contact) {
	var f floor
	if p.mode == sim.Falling && p.vel.Z < velocityOf(&p.level.Boxes[c.Box()], p.pos, p.baseTime).Z &&
		p.floorInGap(stepPushOut, &f) {
		p.land(stepPushOut, &f)
	}
}

func (p *motion) reportSpawnPush() {
	if p.pushedFrom != "" {
		p.notice(sim.PushedOut, p.pushedFrom)
		p.pushedFrom = ""
	}
}
