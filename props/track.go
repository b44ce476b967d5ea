package props

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// track is one entity on one node: its newest row, and what several rules want to know about it.
type track struct {
	*match
	node     *node
	entity   *entity
	role     sim.Role
	watchers []ruleWatcher
	expects  []*expectation
	// place is its index among the node's tracks.
	place int

	// before is nil for the first row and after a gap. Both point into rows.
	before, row *sim.Row
	rows        [2]sim.Row
	gaps        int
	// broken marks a row that isn't finite, and first the first that is.
	first, broken bool
	// travelled says that the entity got from before to row by moving.
	travelled bool
	// hasVel says that the row's vel can be believed: a game that never fills it in leaves it zero.
	hasVel bool
	// marksCuts says that the source tells when a position is set.
	marksCuts bool
	// dt is the time by which it was stepped, or else the time that passed.
	dt time.Duration
	// stride bounds how far it may have gone in this tick, and will in one like it.
	stride float64
	eventEffects

	// steady says that one input drove all of the tick and the step before it.
	steady bool
	// sinceJump is the move time since an input that may have asked for a jump.
	sinceJump time.Duration
	// seesJumps is false where a press may leave no mark in the rows.
	seesJumps bool
	// sent and sentBefore are the client's accounts at the moves that the server has reached.
	sent, sentBefore ledgerEntry
	// pairs are the moves that this row has made known from both sides.
	pairs []movePair
	// nearby caches what a body may have touched in the row of nearbyAt.
	nearby   neighbours
	nearbyAt time.Duration

	touch
	embedding
	history history
	others  neighbours
	// motion is shared by the two-sided rules, and motionKnown says that it has judged the newest row.
	motion      *motionWatch
	motionKnown bool
	late        lateness
	deferred    deferred
}

// ruleWatcher is a rule's watcher on one track.
type ruleWatcher struct {
	*ruleRun
	watcher watcher
}

func (m *match) newTrack(n *node, row *sim.Row) *track {
	t := &track{match: m, node: n, entity: m.entity(row.Entity), role: row.Role, place: len(n.tracks)}
	t.site = m.world.Site()
	n.tracks, n.byName[row.Entity] = append(n.tracks, t), t
	n.footprints = append(n.footprints, footprint{})
	switch t.role {
	case sim.Authority:
		t.entity.server = t
	case sim.Autonomous:
		t.entity.own = t
	}
	return t
}

// advance makes a row the newest.
func (t *track) advance(row *sim.Row) {
	t.first, t.before = t.row == nil || t.first && t.broken, t.row
	if t.row = &t.rows[0]; t.before == t.row {
		t.row = &t.rows[1]
	}
	*t.row = *row
	if t.first || t.broken || !t.follows() {
		t.before = nil
	}
	t.gaps = t.node.gaps
	if t.broken = !isFinite(row); t.broken {
		return
	}
	if t.dt = row.Dt; !row.Has.All(sim.HasDt) && t.before != nil {
		t.dt = row.Time - t.before.Time
	}
	t.hasVel = row.Has.All(sim.HasVel) && (t.hasVel || row.Vel != geom.Vec3{})
	t.noteEvents()
	t.deferEvents()
	t.noteInput()
	t.feel()
	if t.boxesMove && t.role == sim.Authority {
		t.entity.carried.add(row.Time, t.surroundings.Speed)
	}
	t.stride = t.longestStride()
	t.others.reset(t)
	t.leaveFootprint()
	t.noteEmbedding()
	t.motionKnown = false
	t.history.note(t)
}

// longestPause is the most time between two rows of a thinned-out log over which a path is still judged.
const longestPause = time.Second

func (t *track) follows() bool {
	before, row := t.before, t.row
	switch {
	case t.gaps != t.node.gaps || row.Time < before.Time || noticed(row, sim.Join):
		return false
	case row.Tick == before.Tick+1:
		return true
	}
	return row.Has&(sim.HasDt|sim.HasRan) == 0 && row.Time-before.Time <= longestPause
}

func (t *track) noteEvents() {
	row, e := t.row, t.entity
	t.eventEffects = eventEffects{boost: e.topBoost}
	switch t.role {
	case sim.Authority:
		t.eventEffects = e.effectsOn(t)
		t.teleport = t.teleport && !t.missedTeleport()
		e.fastest.add(row.Time, row.Vel.Len())
		e.whole = t.before != nil && e.whole || noticed(row, sim.Join)
	case sim.Autonomous:
		t.addNotices(row) // a client predicts what the step itself gives, such as a dash
	}
	e.pushed = e.pushed || noticed(row, sim.Impulse)
	t.marksCuts = t.marksCuts || row.Cut || t.role == sim.Authority ||
		t.role == sim.Autonomous && row.Has.All(sim.HasCorrection)
	corrected := t.role == sim.Autonomous && row.Correction != nil
	t.travelled = t.before != nil && t.marksCuts && !row.Cut && !t.teleport && !corrected
}

// jumpMemory is how long a game may keep a press of jump before it acts on it.
const jumpMemory = 300 * time.Millisecond

func (t *track) noteInput() {
	row := t.row
	if t.sinceJump += t.dt; !row.Has.All(sim.HasInput) {
		t.steady, t.seesJumps, t.sinceJump = false, false, 0
		return
	}
	if row.Has.All(sim.HasMove) && t.role == sim.Autonomous {
		t.entity.moves.add(t)
	} else if row.Has.All(sim.HasMove) && t.role == sim.Authority {
		t.sentBefore, t.sent = t.sent, t.entity.moves.reach(row.Move)
	}
	t.steady = t.before != nil && row.Input.Equal(t.before.Input)
	t.seesJumps = t.role != sim.Authority || row.Has&(sim.HasMove|sim.HasRan) != 0
	jumps := t.before == nil || !t.seesJumps || t.asksJump(&row.Input) || t.asksJump(&t.before.Input)
	// A server tick shows only the last of its moves. The client's rows, if there are any, show the others.
	if t.role == sim.Authority && t.before != nil && (row.Ran > 1 || row.Move > t.before.Move+1) {
		t.steady = t.steady && t.accounted() && t.sent.changes == t.sentBefore.changes
		jumps = jumps || !t.accounted() || t.sent.jumps != t.sentBefore.jumps
	}
	if jumps {
		t.sinceJump = 0
	}
}

// accounted reports whether the client's rows cover the moves of a server's tick.
func (t *track) accounted() bool {
	return t.before != nil && !t.diverged && t.sent.stretch != 0 && t.sent.stretch == t.sentBefore.stretch
}

func (t *track) mayJump() bool { return t.sinceJump <= jumpMemory }

// asksJump counts a game's own inputs too, since any of them may lift the pawn.
func (m *match) asksJump(in *sim.Input) bool {
	for i, field := range in.Extra {
		if i >= len(m.game.Inputs) || field.Number != m.game.Inputs[i].Default {
			return true
		}
	}
	return in.Jump
}

// asksNothing reports whether the input leaves the pawn where it is.
func (m *match) asksNothing(in *sim.Input) bool {
	return in.Forward == 0 && in.Right == 0 && !m.asksJump(in)
}

func noticed(row *sim.Row, kind sim.EventKind) bool {
	return len(row.Events) > 0 && slices.ContainsFunc(row.Events, func(n sim.Notice) bool { return n.Kind == kind })
}

// isBody also knows a body that the scenario doesn't list, by its mode.
func (t *track) isBody() bool {
	return t.entity.body != nil || t.row.Mode == sim.Awake || t.row.Mode == sim.Asleep
}

// onFoot reports whether the row's mode, if it has one, is walking or falling.
func onFoot(row *sim.Row) bool {
	return row.Mode == sim.Walking || row.Mode == sim.Falling || !row.Has.All(sim.HasMode)
}

// crowded reports whether another solid pawn on this node came within a margin of this one, or may have.
func (t *track) crowded(margin float64) bool {
	if !t.blocks() || len(t.node.tracks) == 1 {
		return false
	}
	shape := t.traits.Shape
	margin += t.stride + t.touchReach()
	for other := range t.within(t.width() + margin) {
		apart, reach := other.row.Pos.Sub(t.row.Pos), margin+other.stride+t.rideOf(other)
		if math.Abs(apart.X) > 2*shape.Radius+reach || math.Abs(apart.Y) > 2*shape.Radius+reach || math.Abs(apart.Z) > shape.Height+reach {
			continue
		}
		if other.row.Time >= t.node.start && other.blocks() {
			return true
		}
	}
	return false
}

// rideOf bounds how far a moving base carries another pawn between its clock and this one's, which is where they meet.
func (t *track) rideOf(other *track) float64 {
	if other.surroundings.Speed == 0 || other.row.Base == "" {
		return 0
	}
	apart := (boxTime(t.row) - boxTime(other.row)).Abs()
	return other.surroundings.Speed * apart.Seconds()
}

// blocks is true of pawns in a log too, whose game may not have said.
func (t *track) blocks() bool {
	return (t.traits.Accepts.Has(sim.SolidPawns) || !t.tapped) && !t.entity.player.PassesActors && !t.isBody()
}
