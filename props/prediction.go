package props

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

// predictionRule pairs the client's state after each move with the server's. They may differ by `CorrectionDistance`.
// After one of the causes of `no-false-correction` they may differ by more, for three trips over the link. The server
// corrects no prediction that was near enough. Where both sides tell of shots, they fire in the same moves. A client's
// `shown` may hide the jump of a correction, and is held to `CorrectionSmoothing` and `CorrectionSnap` if the game declares
// them. It needs the field `move` on both sides.
//
// Kinds: mispredicted, mispredicted shot, not corrected, needless correction, bad smoothing, slow smoothing, not smoothed,
// smoothed too far.
var predictionRule = Rule{
	Name: "prediction",
	Doc:  "a client predicts what the server does with each move, and a wrong prediction is put right in time",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.1, Max: maxLength, Doc: "cm granted beyond the game's correction distance"},
		{Name: "time", Default: 0.1, Max: maxTime, Doc: "the seconds granted for a correction, beyond the link's own delays"},
	},
	optIn: true,
	watch: watchPrediction,
}

// agreement is how a player's client and the server have stood to each other, move by move.
type agreement struct {
	// disturbed is the time of the latest cause for them to differ. spent says that they have agreed exactly since.
	disturbed time.Duration
	spent     bool
	// wrong says that they have differed by too much from the server's time since on.
	wrong bool
	since time.Duration
	// shotsAhead is how many more shots the client had fired than the server at the last move that was compared, and
	// settled says that nothing excused a difference then.
	shotsAhead int64
	settled    bool
	// teleported is when the server last teleported the pawn.
	teleported time.Duration
}

type prediction struct {
	*ruleRun
	*track
	*agreement
	allowed float64
	grace   time.Duration
	// hidden is the offset that the latest correction left to smooth away, and hiddenFor the time since.
	hidden, hiddenFor float64
}

func watchPrediction(rr *ruleRun, t *track) watcher {
	switch {
	case t.isBody() || t.role == sim.Simulated:
		return nil
	case t.traits.AuthorityOnly:
		rr.skip("the game's clients predict nothing")
		return nil
	case !t.row.Has.All(sim.HasMove):
		return rr.passOverAll("the rows have no field move, which pairs a client's prediction with the server's result")
	}
	w := &prediction{ruleRun: rr, track: t, agreement: &t.entity.agreement, grace: rr.seconds("time")}
	w.allowed = t.traits.CorrectionDistance + w.rounding() + rr.values["tolerance"]
	rr.skip("there are no rows of the server and of a client for the same move")
	return func() {
		for i := range t.pairs {
			w.judge(&t.pairs[i])
		}
		if t.role == sim.Authority && t.teleport {
			w.teleported = t.row.Time
		}
		if t.role == sim.Autonomous && t.before == nil {
			w.hidden, w.hiddenFor = t.row.Seen().Dist(t.row.Pos), 0
		} else if t.role == sim.Autonomous && (t.row.Has | t.before.Has).All(sim.HasShown) {
			w.judgeSmoothing()
		}
	}
}

func (w *prediction) rounding() float64 { return 2 * (w.traits.WireStep + w.slack) }

func (w *prediction) judge(p *movePair) {
	w.judged++
	c, s := &p.client, &p.server
	if disturbed := max(c.disturbed, s.disturbed); disturbed > w.disturbed {
		w.disturbed, w.spent, w.wrong = disturbed, false, false
	}
	w.judgeNeed(p)
	w.judgeShots(p)
	fault := w.difference(c, s)
	if fault.Field == "" {
		w.wrong = false
		w.forgetCauses(c, s)
		return
	}
	if !w.wrong {
		w.wrong, w.since = true, s.time
	}
	switch {
	case w.answered(c.start) > w.since:
		fault.Kind, fault.Message = "not corrected"+fault.Kind, "the client's "+fault.Message+", long after the server could have told it"
	case w.undisturbed() && !s.has.All(sim.HasCorrection) && fault.Field == "pos":
		// Where the server reports corrections, no-false-correction has this.
		fault.Kind, fault.Message = "mispredicted", "the client's "+fault.Message+", though both ran the same moves from the same state"
	default:
		return
	}
	w.fail(p.clientRow(w.entity.name), fault)
}

// undisturbed reports whether both sides must be in the same state.
func (a *agreement) undisturbed() bool { return a.spent || a.disturbed == 0 }

// judgeShots asks that both sides fire in the same moves, in a game that tells of shots on both.
func (w *prediction) judgeShots(p *movePair) {
	c, s := &p.client, &p.server
	extra, settled := c.shots-s.shots-w.shotsAhead, w.settled
	w.shotsAhead, w.settled = c.shots-s.shots, w.undisturbed()
	if extra == 0 || !settled || !w.settled || c.shots == 0 || s.shots == 0 {
		return
	}
	message := "the client fired a shot that the server did not"
	if extra < 0 {
		message = "the server fired a shot that the client did not"
	}
	w.fail(p.clientRow(w.entity.name), mismatch("mispredicted shot", message+", though both ran the same moves from the same state"))
}

// answered returns a time such that any error which the server had by then is surely mended in a move made now. That
// takes three trips, since a correction that was already on its way may be out of date.
func (w *prediction) answered(now time.Duration) time.Duration {
	client := w.entity.own.node
	return w.heardDown(client, w.heardUp(client, w.heardDown(client, now-w.grace)-w.traits.MoveBuffer))
}

// difference returns how the states differ, if they do, with the end of a kind and of a message.
func (w *prediction) difference(c, s *moveState) sim.Finding {
	both := c.has & s.has
	switch miss := c.pos.Dist(s.pos); {
	case s.idle:
	case miss > w.allowed:
		return tooMuch("", "position is not the server's", "pos", w.allowed, miss, centimetres)
	case both.All(sim.HasMode) && c.mode != s.mode:
		return modeMismatch(" mode", "mode is not the server's", s.mode, c.mode)
	case both.All(sim.HasCap) && math.Abs(c.cap-s.cap) > 1 && c.height == s.height && s.dropped+s.idles == 0:
		return tooMuch(" cap", "speed cap is not the server's", "cap", 1, math.Abs(c.cap-s.cap), cmPerSecond)
	}
	return sim.Finding{}
}

// forgetCauses ends the allowance for a cause once the client has heard of it and both sides agree in all that the rows
// show. A running buff may end at different moves, which they don't show.
func (w *prediction) forgetCauses(c, s *moveState) {
	if w.spent || w.disturbed == 0 || c.pos.Dist(s.pos) > 1e-9+2*w.slack || c.vel.Dist(s.vel) > 1e-9+2*w.slack ||
		!sharedFieldsEqual(c.extra, s.extra) || c.height != s.height || len(w.entity.boosts) > 0 || w.answered(c.start) <= w.disturbed {
		return
	}
	w.spent = true
	w.entity.causes.forgetBefore(s.time, s.move)
}

// sharedFieldsEqual passes over the fields that only one side has, such as a score.
func sharedFieldsEqual(a, b sim.Fields) bool {
	return !slices.ContainsFunc(a, func(own sim.Field) bool {
		other, shared := b.Get(own.Name)
		return shared && (own.Number != other.Number || own.Text != other.Text)
	})
}

// judgeNeed looks for a correction of a prediction that was near enough.
func (w *prediction) judgeNeed(p *movePair) {
	c, s := &p.client, &p.server
	if s.corrected == 0 || s.event || s.idle || c.corrections != s.corrections || c.mode != s.mode {
		return
	}
	if least, miss := w.traits.CorrectionDistance-w.rounding(), c.pos.Dist(s.pos); miss < least {
		w.fail(p.serverRow(w.entity.name), tooLittle("needless correction",
			"the server corrected a prediction that was within the correction distance", "error", least, miss, centimetres))
	}
}
