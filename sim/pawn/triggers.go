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
func (m *motion) touch(from, to geom.Vec3) {
	w := m.world
	if w.hasTriggers && !m.proxy && (!m.player.PassesWorld || !m.player.PassesActors) {
		w.touches = w.scene.Touches(w.touches[:0], m.probe.capsuleAt(from), to.Sub(from))
		w.triggers = parseTouching(w.triggers[:0], m.pawn.touching, len(w.level.Boxes))
		m.reportTouches(w.triggers, w.touches)
	}
}

// reportTouches compares the triggers that the pawn was in with those that a stretch of its path touches.
func (m *motion) reportTouches(wasIn []int, touches []collide.Touch) {
	level, before := m.world.level, len(m.move.Notices)
	for _, box := range wasIn {
		if !slices.ContainsFunc(touches, func(t collide.Touch) bool { return t.Box == box }) {
			m.notice(sim.EndTouch, level.BoxName(box))
		}
	}
	for _, t := range touches {
		if !slices.Contains(wasIn, t.Box) {
			m.notice(sim.BeginTouch, level.BoxName(t.Box))
		}
	}
	for _, t := range touches {
		if !t.Stays {
			m.notice(sim.EndTouch, level.BoxName(t.Box))
		}
	}
	if len(m.move.Notices) > before {
		m.pawn.touching = formatTouching(touches)
	}
	for _, n := range m.move.Notices[before:] {
		m.trace.Note(stepTriggers, string(n.Kind), sim.Text("trigger", n.Other), sim.Text("touching", m.pawn.touching))
	}
}

// triggersOf names the triggers that the pawn is in.
func triggersOf(w *World, s *State) (names []string) {
	for _, box := range parseTouching(nil, s.touching, len(w.level.Boxes)) {
		names = append(names, w.level.BoxName(box))
	}
	return names
}

// parseTouching appends the indexes of the boxes in a state's list, which counts them from one. The list is text, so that
// the state stays a plain value.
func parseTouching(dst []int, list string, boxes int) []int {
	for word := range strings.FieldsSeq(list) {
		if n, err := strconv.Atoi(word); err == nil && n >= 1 && n <= boxes {
			dst = append(dst, n-1)
		}
	}
	return dst
}

// formatTouching lists the triggers that the pawn is still in.
func formatTouching(touches []collide.Touch) string {
	var words []string
	for _, t := range touches {
		if t.Stays {
			words = append(words, strconv.Itoa(t.Box+1))
		}
	}
	return strings.Join(words, " ")
}
