package pawn

import (
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

const (
	// maxBumps bounds the obstacles that one slice deals with. The rest of its move is then given up.
	maxBumps = 24
	// minMove is the length, in cm, under which a move is only rounding error.
	minMove = 1e-7
)

func negligible(move geom.Vec3) bool { return move.Dot(move) < minMove*minMove }

// motion changes one pawn during a move or an event, and reports its notices and its path. It asks its probe what is in
// the way. A world has one, so that its buffers are reused.
type motion struct {
	world  *World
	cfg    *tuning
	pawn   *State
	player *sim.Player
	probe  probe
	// proxy says that the pawn is another player's, on a client. Steps names the trace's lines to suit.
	proxy bool
	steps *stepNames

	move  *sim.Move
	trace *sim.Trace
	path  []geom.Vec3
}

// begin readies the world's motion for a pawn. The move is nil for an event.
func (w *World) begin(s *State, move *sim.Move) *motion {
	m, player := &w.motion, s.cache.player
	if move == nil {
		w.noMove = sim.Move{Notices: w.noMove.Notices[:0]}
		move = &w.noMove
	}
	m.pawn, m.player, m.move, m.trace = s, player, move, move.Trace
	m.probe.pawn, m.probe.trace = s, move.Trace
	m.steps, m.proxy = &walkSteps, false
	m.path = append(m.path[:0], s.pos)
	w.scene.SkipLevel, w.scene.SkipActors = player.PassesWorld, player.PassesActors
	w.scene.Use(&s.cache.nearby)
	w.place(move.Others, s.baseTime)
	return m
}

// refuses reports whether the pawn is static, which no move and no event shifts.
func (m *motion) refuses() bool {
	if m.player.Static {
		m.trace.Note(m.steps.move, "refused: the pawn is static")
	}
	return m.player.Static
}

// moveBy is step 3, the one way in which a pawn moves: it sweeps, advances as far as it can, and raises the notices.
func (m *motion) moveBy(hit *collide.Hit, step string, delta geom.Vec3) (blocked bool) {
	from := m.pawn.pos
	blocked = m.probe.sweepAhead(hit, step, from, delta)
	switch {
	case blocked && hit.Actor():
		m.noticeOnce(sim.Bump, hit.Shape())
	case blocked:
		m.noticeOnce(sim.BumpLevel, hit.Shape())
	}
	m.advance(from.AddScaled(delta, hit.Fraction))
	return blocked
}

// advance goes to a place that a sweep has found free. The capsule and the attachments follow from the position.
func (m *motion) advance(to geom.Vec3) {
	if from := m.pawn.pos; to != from {
		m.pawn.pos = to
		m.path = append(m.path, to)
		m.touch(from, to)
	}
}

func (m *motion) notice(kind sim.EventKind, other string) {
	m.move.Notices = append(m.move.Notices, sim.Notice{Kind: kind, Other: other})
}

// noticeOnce is for what goes on happening in every slice.
func (m *motion) noticeOnce(kind sim.EventKind, other string) {
	if !slices.Contains(m.move.Notices, sim.Notice{Kind: kind, Other: other}) {
		m.notice(kind, other)
	}
}

// reportPath gives the corners of the path, leaving out those that stray less than an eighth of the radius.
func (m *motion) reportPath() {
	m.move.Via = appendCorners(m.move.Via, m.path, float64(m.cfg.radius/8))
}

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
