package props

import (
	"math"

	"github.com/retick/retick/props/internal/motion"
	"github.com/retick/retick/props/profile"
	"github.com/retick/retick/sim"
)

// The two-sided rules. One judge for each track works for all four, since a row can't be told to break one of them
// without knowing what the others expect.
var (
	// flightRule also asks that an impulse's or a base's speed is kept, that a ceiling ends a rise, and that a pawn lands
	// only once it has come down.
	//
	// Kinds: gravity, distance, too slow, too fast, wrong way, gains speed, drops, rises under a ceiling, lands early.
	flightRule = motionRule(motion.Flight, "flight", "a pawn that touches nothing follows the game's gravity and keeps its horizontal speed")
	// responseRule holds on the ground, in the air, in water and in flight. A wall takes only the speed that goes into it,
	// and nothing that a pawn touches adds any. With a declared `Handling`, its height, heading and `cap` also fit its input,
	// it swims just while its centre is in water, and it climbs out at a low bank.
	//
	// Kinds: too slow, too fast, wrong way, distance, gains speed, pushes into a wall, drags on a wall, top speed, crouch,
	// not swimming, swimming out of water, stays in the water, heading.
	responseRule = motionRule(motion.Response, "response", "a pawn speeds up, slows and turns as its input asks, and loses no speed without a cause")
	// jumpRule allows what the profile has measured of a held key, a late press and an early one.
	//
	// Kinds: no jump, unasked, take-off, too high, too low.
	jumpRule = motionRule(motion.Jump, "jump", "a fresh press with footing and headroom starts a jump of the game's height, and nothing else does")
	// effectRule asks that an impulse adds its velocity, a teleport arrives, a buff or weapon penalty scales the speed,
	// and flight starts and ends when told.
	//
	// Kinds: impulse, teleport, top speed, not flying, still flying.
	effectRule = motionRule(motion.EventEffect, "event-effect", "each event has its effect, in full and for its whole time")
)

var usualTolerances = motion.Tolerances{motion.Flight: 0.08, motion.Response: 0.1, motion.Jump: 0.05, motion.EventEffect: 0.15}

func motionRule(which motion.Rule, name, doc string) Rule {
	watch := func(rr *ruleRun, t *track) watcher {
		switch {
		case t.isBody() || t.role == sim.Simulated || t.entity.player.Static:
			return nil
		case !t.solid && (t.hasLevel() && !t.entity.player.PassesWorld || !t.tapped):
			// A log's game has a level, whether or not the scenario gives it.
			return rr.passOverAll(t.shapeless())
		case t.solid && t.walkableZ == 0:
			return rr.passOverAll("the game declares no WalkableZ")
		case t.motion == nil:
			t.motion = newMotionWatch(t)
		}
		t.motion.tolerances[which] = rr.values["tolerance"]
		return func() {
			verdict := &t.motion.verdicts(t)[which]
			for _, band := range t.motion.bands {
				t.observer.band(name, t.row, band)
			}
			switch {
			case verdict.Finding != nil:
				rr.judged++
				f := *verdict.Finding
				if f.Unit == "" { // a wrong mode is as large as the step that had it
					f.Size, f.Unit = t.dt.Seconds(), inSeconds
				}
				rr.fail(t.row, f)
				if t.observer != nil && (which == motion.Flight || which == motion.Jump) && rr.findings.beginsAt(name, f.Kind, t.row) {
					t.observer.arc(t, name, which == motion.Jump && f.Kind != "unasked")
				}
			case verdict.Judged:
				rr.judged++
			case verdict.PassedOver != "":
				rr.passOver(verdict.PassedOver)
			}
		}
	}
	tolerance := sim.Setting{Name: "tolerance", Default: usualTolerances[which], Max: 1, Doc: "the share by which a pawn may miss a figure of the profile"}
	return Rule{Name: name, Doc: doc, Settings: []sim.Setting{tolerance}, optIn: true, watch: watch}
}

// motionWatch holds a track's judge, and its verdicts on the newest row.
type motionWatch struct {
	judge      motion.Judge
	tolerances motion.Tolerances
	declared   bool
	tick       motion.Tick
	latest     *motion.Verdicts
	// bands are those of the newest row, if the match has an observer.
	bands []Band
}

func newMotionWatch(t *track) *motionWatch {
	pawn := &motion.Pawn{
		Traits: t.traits, Scenario: t.scenario, Player: t.entity.player, Inputs: t.game.Inputs, WalkableZ: t.walkableZ,
		Hover: t.limits.hover, Slack: t.slack, Neighbours: func() int { return len(t.neighbours()) },
	}
	if t.solid {
		pawn.Site = t.site
	}
	w := &motionWatch{tolerances: usualTolerances, declared: t.followsItsLaw() && t.row.Has.All(motion.DeclaredNeeds)}
	if t.observer != nil {
		pawn.Observe = func(field string, low, high, got float64) { w.bands = append(w.bands, Band{field, low, high, got}) }
	}
	if w.declared {
		w.judge = motion.Declared(pawn)
	} else {
		w.judge = motion.Measured(pawn, t.figures(), &w.tolerances, !t.tapped)
	}
	return w
}

// followsItsLaw reports whether the rows are from a game that declares its handling, and whose profile, if it has one,
// doesn't overrule that. A bare log may be any engine's.
func (m *match) followsItsLaw() bool {
	t, p := &m.traits, m.profile
	if !m.tapped || t.Handling.Acceleration == 0 || t.Gravity == 0 {
		return false
	}
	agrees := func(key string, figure, declared float64) bool {
		return !p.Has(key) || math.Abs(figure-declared) <= 0.02*declared
	}
	return p == nil || !p.Suits(m.game, m.scenario.Tuning) ||
		agrees("gravity", p.Gravity, t.Gravity) && agrees("jump_peak", p.JumpPeak, t.JumpSpeed*t.JumpSpeed/(2*t.Gravity))
}

// figures returns what is known of the game under this match's tuning, and measures it if need be.
func (m *match) figures() *Profile {
	if m.measured == nil && m.tapped {
		// A game that fails on the courses is still held to what it declares.
		m.measured, _ = profile.For(m.ctx, m.game, m.scenario, m.profile)
	}
	if m.measured == nil {
		m.measured = profile.ForLog(m.game, m.scenario, m.profile)
	}
	return m.measured
}

func (w *motionWatch) verdicts(t *track) *motion.Verdicts {
	if !t.motionKnown {
		w.tick = motion.Tick{
			Before: t.before, Row: t.row, Dt: t.dt, Events: t.due, Travelled: t.travelled, Steady: t.steady,
			Whole:  t.role == sim.Authority && t.entity.whole && !t.scenario.CallsOnly,
			Inside: t.buried() || t.passedThrough || t.conventions.StaysInside && t.nearest.Gap < 0 && t.solid, Contacts: t.contacts, Near: t.surroundings,
		}
		w.tick.Supported = !w.declared && t.solid && t.stance().holds
		w.bands = w.bands[:0]
		w.latest, t.motionKnown = w.judge.Judge(&w.tick), true
	}
	return w.latest
}
