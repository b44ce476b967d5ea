package pawn

import (
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

const (
	// mostBumps bounds the obstacles that one slice deals with. The rest of its move is then given up.
	mostBumps = 24
	// leastMove is the length, in cm, under which a move is only rounding error.
	leastMove = 1e-7
	// steepestLean is the sine of the angle, 30°, past which a wall that leans over is a ceiling.
	steepestLean = 0.5
)

func negligible(move geom.Vec3) bool { return move.Dot(move) < leastMove*leastMove }

// refuses reports whether the pawn is static, which no move and no event shifts.
func (p *motion) refuses() bool {
	if p.player.Static {
		p.trace.Note(p.steps.move, "refused: the pawn is static")
	}
	return p.player.Static
}

// moveBy is step 3, the one way in which a pawn moves: it sweeps, advances as far as it can, and raises the notices.
func (p *motion) moveBy(hit *collide.Hit, step string, delta geom.Vec3) (blocked bool) {
	blocked = p.sweepAhead(hit, step, p.pos, delta)
	switch {
	case blocked && hit.Actor():
		p.noticeOnce(sim.Bump, hit.Shape())
	case blocked:
		p.noticeOnce(sim.BumpLevel, hit.Shape())
	}
	p.advance(p.pos.AddScaled(delta, hit.Fraction))
	return blocked
}

// advance goes to a place that a sweep has found free. The capsule and the attachments follow from the position.
func (p *motion) advance(to geom.Vec3) {
	if from := p.pos; to != from {
		p.pos = to
		p.path = append(p.path, to)
		p.touch(from, to)
	}
}

// sweep asks what a move would meet, by the pawn's collision flags.
func (p *motion) sweep(hit *collide.Hit, step, text string, from, delta geom.Vec3) (blocked bool) {
	blocked = p.scene.Sweep(hit, p.capsuleAt(from), delta, p.skin)
	if p.trace != nil {
		p.noteSweep(step, text, from, delta, hit, blocked)
	}
	return blocked
}

// reach returns how far a move would get.
func (p *motion) reach(step, text string, from, delta geom.Vec3) geom.Vec3 {
	var hit collide.Hit
	p.sweep(&hit, step, text, from, delta)
	return from.AddScaled(delta, hit.Fraction)
}

// rise is reach for a move up, but gives way to a wall that leans over the pawn. Real walls often do, by a hair.
func (p *motion) rise(step, text string, from geom.Vec3, lift float64) geom.Vec3 {
	var wall collide.Hit
	blocked := p.sweep(&wall, step, text, from, up(lift))
	top := from.Add(up(float64(lift * wall.Fraction)))
	if !blocked || wall.Normal.Z < -steepestLean {
		return top
	}
	slide := clip(up(1), wall.Normal)
	aside := max(slide.Flat().Len(), leastMove)
	return p.reach(step, "rise along the wall", top, slide.Scale(min(lift*(1-wall.Fraction)/slide.Z, p.floorSlide/aside)))
}

// sweepAhead also stops a walker at a box that forbids stepping and is so low that the pawn would hover over it.
func (p *motion) sweepAhead(hit *collide.Hit, step string, from, delta geom.Vec3) (blocked bool) {
	blocked = p.sweep(hit, step, "sweep", from, delta)
	if !p.hasNoStep || p.mode != sim.Walking {
		return blocked
	}
	lowered := p.capsuleAt(geom.V(from.X, from.Y, min(from.Z, p.floorZ)))
	var kerb collide.Hit
	stopped := p.scene.SweepIf(&kerb, lowered, delta.Flat(), p.skin, func(c collide.Contact) bool {
		return c.Top() < p.floorZ+p.maxGap+p.skin && p.forbidsStepping(&c) && p.tooHigh(&c)
	})
	if !stopped || kerb.Fraction >= hit.Fraction {
		return blocked
	}
	if p.trace != nil {
		p.noteSweep(step, "sweep along the floor, for what forbids stepping", from, delta, &kerb, true)
	}
	*hit = kerb
	return true
}

func (p *motion) notice(kind sim.EventKind, other string) {
	p.move.Notices = append(p.move.Notices, sim.Notice{Kind: kind, Other: other})
}

// noticeOnce is for what goes on happening in every slice.
func (p *motion) noticeOnce(kind sim.EventKind, other string) {
	if !slices.Contains(p.move.Notices, sim.Notice{Kind: kind, Other: other}) {
		p.notice(kind, other)
	}
}

// reportPath gives the corners of the path, leaving out those that stray less than an eighth of the radius.
func (p *motion) reportPath() { p.move.Via = appendCorners(p.move.Via, p.path, float64(p.radius/8)) }

func appendCorners(dst, path []geom.Vec3, tolerance float64) []geom.Vec3 {
	if len(path) < 3 {
		return dst
	}
	line := path[len(path)-1].Sub(path[0])
	corner, worst, whole := 0, float64(tolerance*tolerance), line.Dot(line)
	for i := 1; i < len(path)-1; i++ {
		off := path[i].Sub(path[0])
		if along := off.Dot(line); along > 0 && whole > 0 {
			off = off.AddScaled(line, -min(1, along/whole))
		}
		if square := off.Dot(off); square > worst {
			corner, worst = i, square
		}
	}
	if corner == 0 {
		return dst
	}
	dst = append(appendCorners(dst, path[:corner+1], tolerance), path[corner])
	return appendCorners(dst, path[corner:], tolerance)
}
