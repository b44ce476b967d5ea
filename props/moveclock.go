package props

import (
	"cmp"
	"fmt"
	"time"

	"github.com/retick/retick/sim"
)

// moveClockRule asks that a client's moves last as long as its frames. The server runs a move once it must have arrived,
// and drops one only if the client is ahead of `ClockAllowance`, the server has stepped that time itself, a burst
// overflowed its `MoveBuffer`, or the link lost what the client no longer sends (`MoveHistory`). It steps a silent pawn after
// `MoveTimeout`, with no input. `base_time` stays within the link's delay of its clock. It needs the fields `move` and `dt`.
//
// Kinds: time gained, time lost, move too long, given up, saved up, time run twice, dropped, late, frozen, idle too soon,
// idle too long, idle with input, match clock off.
var moveClockRule = Rule{
	Name: "move-clock",
	Doc:  "moves cover a client's time, and the server runs them promptly, drops none without a cause and grants no time twice",
	Settings: []sim.Setting{
		{Name: "buffer", Default: 0.05, Max: maxTime, Doc: "the seconds for which the server may hold a move that has arrived, beyond the game's MoveBuffer"},
		{Name: "drift", Default: 0.02, Max: 1, Doc: "the share by which a client may stretch or shrink its time"},
	},
	optIn: true,
	watch: watchMoveClock,
}

// clockSlack covers times that are rounded to a millisecond.
const clockSlack = 2 * time.Millisecond

func watchMoveClock(rr *ruleRun, t *track) watcher {
	switch {
	case t.isBody() || t.role == sim.Simulated:
		return nil
	case !t.row.Has.All(sim.HasMove | sim.HasDt):
		return rr.passOverAll("the rows have no field move or dt, which show moves that are late, dropped or run for too long")
	case t.role == sim.Autonomous:
		return (&clientClock{ruleRun: rr, track: t, drift: rr.values["drift"]}).judge
	}
	return (&serverClock{ruleRun: rr, track: t, buffer: rr.seconds("buffer") + t.traits.MoveBuffer}).judge
}

func tooLong(kind, message, field string, limit, got time.Duration) sim.Finding {
	return tooMuch(kind, message, field, limit.Seconds(), got.Seconds(), inSeconds)
}

func scaled(d time.Duration, by float64) time.Duration { return time.Duration(float64(d) * by) }

func (t *track) clockRate() float64 { return cmp.Or(t.entity.player.ClockRate, 1) }

// fixedStep is the length of a move in a game with a fixed tick, and otherwise zero.
func (m *match) fixedStep() time.Duration {
	if m.traits.TickHz == 0 {
		return 0
	}
	return scaled(time.Second, 1/m.traits.TickHz)
}

// longestMove is what the game declares, or else a length that any game should take in one frame.
func (m *match) longestMove() time.Duration { return cmp.Or(m.traits.MaxMove, 100*time.Millisecond) }

// outlastsHistory reports whether a client's news can have been held up since a time for longer than it keeps its moves.
func (t *track) outlastsHistory(now, heard time.Duration) bool {
	return scaled(now-heard, t.clockRate())+2*t.longestMove() > t.traits.MoveHistory
}

// clientClock holds a client's moves to its frames.
type clientClock struct {
	*ruleRun
	*track
	drift float64
	// ahead and behind are by how much the moves have lately outrun the frames, and fallen short of them.
	ahead, behind time.Duration
}

func (w *clientClock) judge() {
	if w.judged++; w.before == nil {
		return
	}
	row, frame := w.row, scaled(w.row.Time-w.before.Time, w.clockRate())
	leak, allowed := scaled(frame, w.drift), w.fixedStep()+clockSlack
	w.ahead = max(0, w.ahead+row.Dt-frame-leak)
	w.behind = max(0, w.behind+min(frame, w.longestMove()-w.fixedStep())-row.Dt-leak)
	if most := w.traits.MaxMove; w.ahead > allowed {
		w.fail(row, tooLong("time gained", "the client's moves last longer than its frames", "dt", allowed, w.ahead))
	} else if w.behind > allowed {
		w.fail(row, tooLong("time lost", "the client's moves don't cover its frames", "dt", allowed, w.behind))
	} else if most > 0 && row.Dt > most+allowed {
		w.fail(row, tooLong("move too long", "one frame moved the pawn for longer than the game allows", "dt", most+allowed, row.Dt))
	}
	if lost := row.Dropped - w.before.Dropped; lost > 0 && w.traits.MoveHistory > 0 && !w.diverged && !w.brokeBothWays() &&
		!w.outlastsHistory(row.Time, w.answered()) {
		w.fail(row, tooMuch("given up", "the client gave up on moves that the server had time to answer", "dropped", 0, float64(lost), "moves"))
	}
}

// answered returns a time such that the server has surely answered the moves made by then. It may answer only when moves
// reach it, and the client sends none during a long frame.
func (w *clientClock) answered() time.Duration {
	now := min(w.node.start, w.serverKnownUntil()) - sendInterval - w.node.longest.length
	return w.heardUp(w.node, w.heardDown(w.node, now)-w.traits.MoveBuffer)
}

// serverKnownUntil is the end of the server's latest tick. A long one, in which it answers nothing, is not known until it
// ends, so before its first the scenario's hitches are all there is to go by.
func (w *clientClock) serverKnownUntil() time.Duration {
	if server := w.nodes[sim.ServerName]; server != nil {
		return server.end
	}
	if hitches := w.scenario.Server.Hitches; len(hitches) > 0 && hitches[0].Time == 0 && w.node.start < hitches[0].Duration {
		return 0
	}
	return w.node.start
}

// brokeBothWays reports whether each way has had an outage in the time that a client keeps its moves. A server may answer
// only the moves that reach it, so neither outage need be that long for no answer to come.
func (w *clientClock) brokeBothWays() bool {
	link, kept := w.linkOf(w.node), sim.Span{From: w.row.Time - w.traits.MoveHistory, To: w.row.Time}
	_, up := outageIn(&link.Up, kept)
	_, down := outageIn(&link.Down, kept)
	return up && down
}

// serverClock follows what an honest server must, and may, grant one player.
type serverClock struct {
	*ruleRun
	*track
	buffer time.Duration
	// heard is the start of the last tick that brought a new move.
	heard time.Duration
	// startBefore is the start of the tick before.
	startBefore time.Duration
	// credit is the move time that the game's ClockAllowance leaves, and lead how far the pawn's steps are ahead of the clock.
	credit, lead time.Duration
	// idled is the time that the server has stepped by itself since heard, and owed the time that it should have.
	idled, owed time.Duration
	// spentUntil is until when moves may be dropped because the server has stepped their time itself.
	spentUntil time.Duration
	whole      bool
}

func (w *serverClock) judge() {
	w.judged++
	row, start := w.row, w.node.start
	burst := w.traits.ClockAllowance - w.traits.MoveTimeout
	if w.before == nil {
		*w = serverClock{ruleRun: w.ruleRun, track: w.track, buffer: w.buffer, heard: start, credit: burst - row.Dt, lead: row.Dt}
		w.whole, w.startBefore = noticed(row, sim.Join) && w.tapped, start
		return
	}
	// A tick runs at its start, so it has the time of the tick before to spend.
	elapsed := start - w.startBefore
	waited := min(start-elapsed-w.heard, w.traits.MoveTimeout)
	w.credit = min(w.credit, burst+waited) + elapsed + elapsed/1000 - row.Dt
	w.lead += row.Dt - elapsed
	if row.Move == w.before.Move {
		w.judgeSilence()
	} else {
		w.judgeMoves()
	}
	w.credit, w.startBefore = max(w.credit, 0), start
	if !w.diverged {
		w.judgeDelay()
	}
}

func (w *serverClock) judgeMoves() {
	row, start := w.row, w.node.start
	if w.idled > 0 {
		w.spentUntil = start + w.traits.MoveTimeout + w.node.longest.length
		w.lead -= min(w.idled, w.longestMove()) // the first move to run may overlap the server's own steps
	}
	w.heard, w.idled, w.owed = start, 0, 0
	if w.whole && w.traits.ClockAllowance > 0 && w.credit < -clockSlack {
		w.fail(row, tooLong("saved up", "the server granted a burst of moves beyond its clock allowance", "dt", row.Dt+w.credit, row.Dt))
	}
	// An honest client can't make moves faster than time passes.
	if own := w.entity.own; w.whole && own != nil && w.clockRate() <= 1 {
		if allowed := w.node.longest.length + w.longestMove() + w.fixedStep() + w.buffer; w.lead > allowed {
			w.fail(row, tooLong("time run twice", "the server has stepped the pawn for longer than the match has lasted", "dt", allowed, w.lead))
		}
	}
	if dropped := row.Dropped - w.before.Dropped; dropped > 0 && w.whole && !w.diverged && !w.mayDrop() {
		w.fail(row, tooMuch("dropped", "the server dropped moves that came in time from an honest client", "dropped", 0, float64(dropped), "moves"))
	}
	w.judgeBaseTime()
}

// mayDrop reports whether a dropped move has a cause: the client is ahead of the clock, the server has stepped the pawn
// itself, its queue is full, or the link has lost what the client no longer has.
func (w *serverClock) mayDrop() bool {
	client, start := w.nodes[w.entity.name], w.node.start
	switch {
	case client == nil || start <= w.spentUntil:
		return true
	case w.traits.MoveTimeout > 0 && w.credit < w.longestMove()+w.fixedStep()+clockSlack:
		return true
	case w.traits.MoveTimeout == 0 && (w.clockRate() > 1 || w.node.longest.length > w.longestMove()):
		return true
	case w.traits.MoveHistory > 0 && w.traits.MoveTimeout > 0:
		return w.outlastsHistory(start, w.heardUp(client, w.startBefore))
	}
	up := &w.linkOf(client).Up
	_, outage := outageIn(up, sim.Span{From: start - pathMemory, To: start})
	uneven := outage || up.Loss+up.Damage > 0 || up.Jitter > 0 || up.Trace != nil || client.longest.length > w.longestMove()
	if w.traits.MoveBuffer > 0 {
		// A queue overflows in any burst that is longer than it is.
		return uneven || sendInterval+client.longest.length+w.node.longest.length > w.traits.MoveBuffer
	}
	spent := w.traits.ClockAllowance > 0 && w.credit < cmp.Or(w.fixedStep(), w.longestMove())+w.node.longest.length+clockSlack
	return spent || uneven && w.outlastsHistory(start, w.heardUp(client, w.startBefore))
}

// judgeSilence holds the server to its MoveTimeout, in a tick that brought no move.
func (w *serverClock) judgeSilence() {
	row, timeout, silent := w.row, w.traits.MoveTimeout, w.node.start-w.heard
	if w.idled += row.Dt; timeout == 0 || !w.whole {
		return
	}
	tick := w.node.end - w.node.start
	if silent > timeout+clockSlack {
		w.owed += min(tick, w.longestMove()-w.fixedStep())
	}
	switch allowed := w.node.longest.length + w.fixedStep() + clockSlack; {
	case row.Dt > 0 && silent < timeout-clockSlack:
		w.fail(row, tooLittle("idle too soon", "the server stepped the pawn itself before a move was overdue", "wait", timeout.Seconds(), silent.Seconds(), inSeconds))
	case w.owed-w.idled > allowed:
		w.fail(row, tooLong("frozen", "no move has come, and the server doesn't step the pawn itself", "dt", allowed, w.owed-w.idled))
	case row.Dt > tick+w.fixedStep()+clockSlack:
		w.fail(row, tooLong("idle too long", "the server stepped the pawn itself for longer than its tick", "dt", tick+w.fixedStep(), row.Dt))
	case row.Dt > 0 && w.idled > longSilence && !w.asksNothing(&row.Input):
		w.fail(row, tooLong("idle with input", "the server goes on steering a silent player's pawn by its last input", "dt", longSilence, w.idled))
	}
}

// judgeDelay looks at the oldest move that the client has made and the server has not run.
func (w *serverClock) judgeDelay() {
	waiting := w.entity.moves.made.all()
	if len(waiting) == 0 || waiting[0].move <= w.row.Move || w.clockRate() > 1 {
		return
	}
	oldest, start := &waiting[0], w.node.start
	if start-oldest.time <= w.buffer {
		return
	}
	// A long frame of the client's, in which it sends nothing, is not known until it ends.
	client := w.entity.own.node
	if heard := w.heardUp(client, min(start, client.end)-w.buffer); oldest.time < heard {
		w.fail(w.row, tooLong("late", fmt.Sprintf("the server has not run move %d, though it must have arrived", oldest.move),
			"delay", start-heard, start-oldest.time))
	}
}

// judgeBaseTime asks that moving boxes stand, for a player's moves, about where the server's clock has them.
func (w *serverClock) judgeBaseTime() {
	row, client := w.row, w.nodes[w.entity.name]
	if !row.Has.All(sim.HasBaseTime) || row.Dt == 0 || client == nil || w.diverged {
		return
	}
	up := &w.linkOf(client).Up
	allowed := worstTrip(up, row.Time) + w.node.longest.length + w.buffer + row.Time - w.heardUp(client, w.node.start)
	if noticed(row, sim.ClockHeld) {
		allowed += w.traits.ClockAllowance // the server has stopped short of the newest move
	}
	if off := (row.Time - row.BaseTime).Abs(); off > allowed {
		w.fail(row, tooLong("match clock off", "the player meets moving boxes at a time far from the server's", "base_time", allowed, off))
	}
}
