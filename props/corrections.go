package props

import (
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

// falseCorrectionRule takes any of these since the player's last correction as a cause: an event, a dropped move, an idle
// step, a held clock, a gap in the recording, or another pawn within reach on the server or the client. A rider whose
// clock differs may be as far on as its base carries it in that time. With `prediction` on, a cause ends once both sides
// agree again. No client applies a correction twice. It needs the field `dropped` too.
//
// Kinds: no cause, applied again.
var falseCorrectionRule = Rule{
	Name:  "no-false-correction",
	Doc:   "no correction without a cause on the server's side",
	Needs: sim.HasCorrection,
	Settings: []sim.Setting{
		{Name: "lag", Default: 1, Max: maxTime, Doc: "how stale, in seconds, a client's view of other pawns may be, where its rows are missing"},
	},
	gain:  "would show a server that corrects a client without a cause",
	watch: watchFalseCorrections,
}

// causes is what may have parted a client from the server since its last correction. A small error can take any time
// to grow, so a cause stands until a correction answers it, or the prediction rule sees that it left no error.
type causes struct {
	// onServer is set by an event, a dropped move, an idle step, a held clock or another pawn.
	onServer bool
	// onClient is the last move that the client made near another pawn, or gave up on.
	onClient int64
	// corrected is the move after which the last correction was issued.
	corrected int64
	// latest is when the server last had a cause.
	latest time.Duration
}

// forgetBefore drops the causes from before a move, after which both sides were in the same state at a time.
func (c *causes) forgetBefore(at time.Duration, move int64) {
	if c.latest < at {
		c.onServer = false
	}
	if c.onClient < move {
		c.onClient = 0
	}
}

type falseCorrections struct {
	*ruleRun
	*track
	lag float64
	// number is that of the latest correction seen here.
	number int64
}

func watchFalseCorrections(rr *ruleRun, t *track) watcher {
	w := &falseCorrections{ruleRun: rr, track: t, lag: rr.values["lag"]}
	switch {
	case t.isBody() || t.role == sim.Simulated:
		return nil
	case t.traits.AuthorityOnly:
		rr.skip("the game's clients predict nothing")
		return nil
	case t.role == sim.Autonomous:
		return w.followClient
	}
	return w.judgeServer
}

func (w *falseCorrections) followClient() {
	row, margin := w.row, 0.0
	if c := row.Correction; c != nil {
		if c.Number > 0 && c.Number <= w.number && w.before != nil {
			w.fail(row, sim.Finding{
				Kind: "applied again", Message: "the client applied a correction that it had already taken",
				Field: "correction.number", Want: fmt.Sprint("over ", w.number), Got: fmt.Sprint(c.Number),
				Size: float64(w.number - c.Number + 1), Unit: "corrections",
			})
		}
		w.number = c.Number
		// The moves replayed went by wherever the other pawns are now.
		margin = w.replayReach(c, scaled(time.Second, w.lag))
	}
	if w.before == nil && !w.first || w.before != nil && row.Dropped > w.before.Dropped || w.crowded(margin) {
		w.entity.causes.onClient = row.Move
		w.entity.causes.onServer = w.entity.causes.onServer || !row.Has.All(sim.HasMove)
	}
}

func (w *falseCorrections) judgeServer() {
	row, c := w.row, &w.entity.causes
	if !w.has(row, sim.HasDropped) {
		return
	}
	if w.diverged {
		w.passOver(leftRecording)
		return
	}
	w.judged++
	// These can come after the tick's correction as well as before it, so they outlast it.
	lasting := noticed(row, sim.Idle) || noticed(row, sim.ClockHeld) || w.lostTrack() || w.meetsPawn()
	if lasting || w.any {
		c.onServer, c.latest = true, row.Time
	}
	if row.Correction == nil {
		return
	}
	if !c.onServer && c.onClient <= c.corrected && !w.clientLags() {
		miss := row.Correction.Error.Len()
		w.fail(row, sim.Finding{
			Kind: "no cause", Message: "the server corrected the client, though both ran the same moves from the same state",
			Field: "correction.error", Want: atMost(w.traits.CorrectionDistance), Got: number(miss), Size: miss, Unit: centimetres,
		})
	}
	c.onServer, c.corrected = lasting, row.Correction.Move
}

// lostTrack reports whether a move was dropped, or a part of the match is missing in which anything may have happened.
func (w *falseCorrections) lostTrack() bool {
	if w.before == nil {
		return !w.first || w.row.Dropped > 0 || w.row.Move > w.row.Ran || w.row.Tick > 0 && !noticed(w.row, sim.Join)
	}
	return w.row.Dropped > w.before.Dropped
}

func (w *falseCorrections) meetsPawn() bool {
	if w.entity.own == nil && w.row.Move > 0 {
		return w.crowded(w.staleness())
	}
	return w.crowded(0)
}

// staleness is how much nearer than on the server another pawn may be on a client whose rows don't say.
func (w *falseCorrections) staleness() float64 {
	return 2 * w.lag * w.traits.MaxSpeed * w.entity.topBoost
}

// clientLags reports whether the client's row for the corrected move is still to come, as in a long frame, with
// another pawn near enough to have been met in it. One that the client has yet to hear of appears where it was earlier.
func (w *falseCorrections) clientLags() bool {
	own := w.entity.own
	if own == nil || own.row.Move >= w.row.Correction.Move {
		return false
	}
	reach := 2 * w.stride
	unheard := slices.ContainsFunc(w.node.tracks, func(t *track) bool { return t.blocks() && own.node.byName[t.entity.name] == nil })
	return own.crowded(reach) || w.crowded(reach) || unheard && w.crowded(w.staleness())
}

// correctionRateRule judges the server's rows alone. A correction that only delivers an event doesn't count.
//
// Kinds: too often, too far.
var correctionRateRule = Rule{
	Name:      "correction-rate",
	Doc:       "a player is not rubber-banded more often or further than a set limit",
	Needs:     sim.HasCorrection,
	OnRequest: true,
	Settings: []sim.Setting{
		{Name: "count", Default: 5, Max: 10000, Whole: true, Doc: "the most corrections in any one window"},
		{Name: "window", Default: 10, Max: maxTime, Doc: "that window, in seconds"},
		{Name: "distance", Default: 100, Max: maxLength, Doc: "the farthest, in cm, that one correction may move a player"},
	},
	gain:  "would show how often and how far the server pulls a player back",
	watch: watchCorrectionRate,
}

func watchCorrectionRate(rr *ruleRun, t *track) watcher {
	if t.role != sim.Authority || t.isBody() {
		return nil
	}
	count, window, distance := int(rr.values["count"]), rr.seconds("window"), rr.values["distance"]
	var recent []time.Duration
	return func() {
		rr.judged++
		// A correction that only delivers an event is no rubber band.
		c := t.row.Correction
		if c == nil || t.any && c.Error.Len() == 0 {
			return
		}
		if moved := c.Error.Len(); moved > distance {
			rr.fail(t.row, tooMuch("too far", fmt.Sprintf("a correction pulled the player %.1f cm", moved), "correction.error", distance, moved, centimetres))
		}
		recent = append(recent, t.row.Time)
		for len(recent) > 100*(count+1) || t.row.Time-recent[0] > window {
			recent = recent[1:]
		}
		if len(recent) > count {
			rr.fail(t.row, sim.Finding{
				Kind: "too often", Message: fmt.Sprintf("the player was corrected %d times in %v", len(recent), window),
				Field: "corrections", Want: fmt.Sprint("at most ", count), Got: fmt.Sprint(len(recent)),
				Size: float64(len(recent) - count), Unit: "corrections",
			})
		}
	}
}
