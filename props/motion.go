package props

import (
	"github.com/retick/retick/props/internal/motion"
	"github.com/retick/retick/sim"
)

// The two-sided rules. One judge for each track works for all four, since a row can't be told to break one of them
// without knowing what the others expect.
var (
	flightRule   = motionRule(motion.Flight, "flight", "a pawn that touches nothing follows the game's gravity and keeps its horizontal speed")
	responseRule = motionRule(motion.Response, "response", "a pawn speeds up, slows and turns as its input asks, and loses no speed without a cause")
	jumpRule     = motionRule(motion.Jump, "jump", "a fresh press with footing and headroom starts a jump of the game's height, and nothing else does")
	effectRule   = motionRule(motion.EventEffect, "event-effect", "each event has its effect, in full and for its whole time")
)

func motionRule(which motion.Rule, name, doc string) Rule {
	watch := func(rr *ruleRun, t *track) watcher {
		switch {
		case t.isBody() || t.role == sim.Simulated || t.entity.player.Static:
			return nil
		case !t.solid && t.hasLevel() && !t.entity.player.PassesWorld:
			return rr.passOverAll(t.shapeless())
		case t.motion == nil:
			t.motion = newMotionWatch(t)
		}
		if t.motion.judge == nil {
			return rr.passOverAll("the game declares no Handling")
		}
		return func() {
			switch verdict := &t.motion.verdicts(t)[which]; {
			case verdict.Finding != nil:
				rr.judged++
				rr.fail(t.row, *verdict.Finding)
			case verdict.Judged:
				rr.judged++
			case verdict.PassedOver != "":
				rr.passOver(verdict.PassedOver)
			}
		}
	}
	return Rule{Name: name, Doc: doc, optIn: true, watch: watch}
}

// motionWatch holds a track's judge, and its verdicts on the newest row.
type motionWatch struct {
	judge  motion.Judge
	tick   motion.Tick
	latest *motion.Verdicts
}

func newMotionWatch(t *track) *motionWatch {
	pawn := &motion.Pawn{
		Traits: t.traits, Scenario: t.scenario, Player: t.entity.player, Inputs: t.game.Inputs, WalkableZ: t.walkableZ,
		Hover: t.limits.hover, Slack: t.slack, Neighbours: func() int { return len(t.neighbours()) },
	}
	if t.solid {
		pawn.Site = t.site
	}
	if t.tapped && t.traits.Handling.Acceleration > 0 && t.row.Has.All(motion.DeclaredNeeds) {
		return &motionWatch{judge: motion.Declared(pawn)}
	}
	return &motionWatch{}
}

func (w *motionWatch) verdicts(t *track) *motion.Verdicts {
	if !t.motionKnown {
		w.tick = motion.Tick{
			Before: t.before, Row: t.row, Dt: t.dt, Events: t.due, Travelled: t.travelled, Steady: t.steady,
			Whole:  t.role == sim.Authority && t.entity.whole && !t.scenario.CallsOnly,
			Inside: t.buried(), Contacts: t.contacts, Near: t.surroundings,
		}
		w.latest, t.motionKnown = w.judge.Judge(&w.tick), true
	}
	return w.latest
}
