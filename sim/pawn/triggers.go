package pawn

import (
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// touch raises begin-touch and end-touch for a stretch of the path, in the order in which the triggers are met. A proxy
// has no memory of where it was, and a pawn that collides with nothing touches nothing.
func (p *motion) touch(from, to geom.Vec3) {
	if p.hasTriggers && !p.proxy && (!p.player.PassesWorld || !p.player.PassesActors) {
		p.touches = p.scene.Touches(p.touches[:0], p.capsuleAt(from), to.Sub(from))
		p.reportTouches()
	}
}

func (p *motion) reportTouches() {
	p.readTouching()
	before := len(p.move.Notices)
	for _, box := range p.triggers {
		if !slices.ContainsFunc(p.touches, func(t collide.Touch) bool { return t.Box == box }) {
			p.notice(sim.EndTouch, p.level.BoxName(box))
		}
	}
	for _, t := range p.touches {
		if !slices.Contains(p.triggers, t.Box) {
			p.notice(sim.BeginTouch, p.level.BoxName(t.Box))
		}
	}
	for _, t := range p.touches {
		if !t.Stays {
			p.notice(sim.EndTouch, p.level.BoxName(t.Box))
		}
	}
	if len(p.move.Notices) > before {
		p.writeTouching()
	}
}

// readTouching parses the state's list, which counts boxes from one. It is text, so that the state stays a plain value.
func (p *motion) readTouching() {
	p.triggers = p.triggers[:0]
	for word := range strings.FieldsSeq(p.touching) {
		if n, err := strconv.Atoi(word); err == nil && n >= 1 && n <= len(p.level.Boxes) {
			p.triggers = append(p.triggers, n-1)
		}
	}
}

func (p *motion) writeTouching() {
	var words []string
	for _, t := range p.touches {
		if t.Stays {
			words = append(words, strconv.Itoa(t.Box+1))
		}
	}
	p.touching = strings.Join(words, " ")
}
