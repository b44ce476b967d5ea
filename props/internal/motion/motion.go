// Package motion is the two-sided rules: flight, response, jump and event-effect. They ask of each tick whether the
// pawn did what it should have, where the other rules only ask whether it did too much.
//
// There are two judges. [Declared] predicts each tick from the law in a game's [sim.Handling], and so is exact.
// [Measured] knows only a game's profile. It works from positions, and holds speeds between a slow and a fast bound
// that every usual way of accelerating and braking stays within.
package motion

import (
	"math"
	"strconv"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Rule is one of the rules of this package.
type Rule int

// The rules.
const (
	Flight Rule = iota
	Response
	Jump
	EventEffect
	ruleCount
)

// Pawn is what stays the same about one pawn on one node.
type Pawn struct {
	Traits   sim.Traits
	Scenario *sim.Scenario
	Player   *sim.Player
	// Inputs are the game's own.
	Inputs []sim.Setting
	// Site is nil if nothing in the level can block the pawn.
	Site      *oracle.Site
	WalkableZ float64
	// Hover is how far above its floor a walker may be, and Slack how far from the truth a row's position may be.
	Hover, Slack float64
	// Neighbours counts the other pawns that it may have touched in the newest tick.
	Neighbours func() int
	// Observe, if set, hears of the span that each value of the newest row is held to.
	Observe func(field string, low, high, got float64)
}

// Tick is the newest row, and what the checker knows about it.
type Tick struct {
	// Before is nil for the first row and after a gap.
	Before, Row *sim.Row
	Dt          time.Duration
	// Events are those that the server applied at the start of the tick. In a log, they are those that it may show.
	Events []sim.Event
	// Whole says that these are the server's rows, unbroken since the pawn joined, and that all its events are known.
	Whole bool
	// Travelled says that the pawn got from Before to Row by moving, and Steady that one input drove both.
	Travelled, Steady bool
	// Inside says that it is inside the level, or was a row ago.
	Inside bool
	// Supported says that a floor is under it.
	Supported bool
	// Contacts are the faces that it touches or nearly touches, and Near the moving boxes and water that came close.
	Contacts []oracle.Contact
	Near     oracle.Surroundings
}

// Verdict is what one rule makes of one row.
type Verdict struct {
	// Judged says that the rule could have failed. If not, PassedOver says why, or is empty if the rule doesn't apply.
	Judged     bool
	PassedOver string
	Finding    *sim.Finding
}

// Verdicts has a verdict for each rule.
type Verdicts [ruleCount]Verdict

// Judge follows one pawn on one node.
type Judge interface {
	// Judge takes the next row. The verdicts are valid until the next call.
	Judge(*Tick) *Verdicts
}

// Reasons for passing over a row.
const (
	wasCorrected  = "a correction set the position"
	isInside      = "the pawn is inside the level"
	severalInputs = "the tick ran moves with different input"
	unknownPush   = "the rows tell of an event without its size"
	ownMode       = "the mode is the game's own"
)

func (v *Verdicts) passOver(reason string, rules ...Rule) {
	for _, rule := range rules {
		v[rule].Judged, v[rule].PassedOver = false, reason
	}
}

// passOverJudged takes back all that was marked as judged.
func (v *Verdicts) passOverJudged(reason string) {
	for rule := range v {
		if v[rule].Judged && v[rule].Finding == nil {
			v.passOver(reason, Rule(rule))
		}
	}
}

// fail keeps the first finding of a rule in a row.
func (v *Verdicts) fail(rule Rule, f sim.Finding) {
	if v[rule].Finding == nil {
		v[rule] = Verdict{Judged: true, Finding: &f}
	}
}

// The units of sizes.
const (
	centimetres = "cm"
	cmPerSecond = "cm/s"
	inSeconds   = "s"
)

// span is the numbers from lo to hi.
type span struct{ lo, hi float64 }

var (
	nothing  = span{math.Inf(1), math.Inf(-1)}
	anything = span{math.Inf(-1), math.Inf(1)}
)

func exactly(x float64) span { return span{x, x} }

func (s span) with(x float64) span { return span{min(s.lo, x), max(s.hi, x)} }

func (s span) grown(margin float64) span { return span{s.lo - margin, s.hi + margin} }

func (s span) width() float64 { return s.hi - s.lo }

// excess returns how far x is above the span or, as a negative number, below it.
func (s span) excess(x float64) float64 { return max(0, x-s.hi) + min(0, x-s.lo) }

// outside describes a value that is not within its span.
func outside(kind, message, field string, want span, got float64, unit string) sim.Finding {
	f := sim.Finding{Kind: kind, Message: message, Field: field, Got: number(got), Size: math.Abs(want.excess(got)), Unit: unit}
	if f.Want = "at least " + number(want.lo); got > want.hi {
		f.Want = "at most " + number(want.hi)
	}
	return f
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', 3, 64) }

var up = geom.V(0, 0, 1)

func noticed(row *sim.Row, kind sim.EventKind) bool {
	for i := range row.Events {
		if row.Events[i].Kind == kind {
			return true
		}
	}
	return false
}

func isCommon(mode sim.Mode) bool {
	return mode == sim.Walking || mode == sim.Falling || afloat(mode)
}

func afloat(mode sim.Mode) bool { return mode == sim.Swimming || mode == sim.Flying }

// wishIn returns the way that the input asks for in a mode, no longer than 1.
func wishIn(mode sim.Mode, in *sim.Input) geom.Vec3 {
	switch {
	case in.Forward == 0 && in.Right == 0:
		return geom.Vec3{}
	case !afloat(mode):
		return in.Wish()
	}
	sin, cos := geom.SinCos(in.Pitch)
	return geom.V(in.Forward*cos, -in.Right, in.Forward*sin).Limit(1).Turn(in.Yaw)
}

// height returns the pawn's height in a row, which is the standing one unless the row says.
func (p *Pawn) height(row *sim.Row) float64 {
	if row.Has.All(sim.HasHeight) {
		return row.Height
	}
	return p.Traits.Shape.Height
}

func (p *Pawn) crouched(row *sim.Row) bool { return p.height(row) < p.Traits.Shape.Height-p.Slack-1e-3 }
