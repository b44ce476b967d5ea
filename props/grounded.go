package props

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
)

// groundedRule asks that a walker has a floor within `FloorGap`: a walkable contact, the edge of a walkable face, a wedge,
// another pawn, or the upper edge of something no more than a step above a floor. It doesn't leave unbroken walkable
// ground without a jump, though it may fall off any ledge. A faller gets lower, and a swimmer is near water. With all
// rules, a pawn wholly under water swims. Beside a pawn, a moving box or water, a faller may hang four times as long.
// Where faces under 20° are too steep to stand on, it may take as long as a slide on the gentlest of them. It needs the
// traits `Shape` and `WalkableZ`.
//
// Kinds: walking on air, walking on a steep face, hop, endless fall, swimming in air, not swimming.
var groundedRule = Rule{
	Name:  "grounded",
	Doc:   "the mode agrees with the real support: no hop at a crest, no endless fall in a wedge",
	Needs: sim.HasMode,
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.5, Max: 1000, Doc: "how far, in cm, a floor may be beyond the game's floor gap: a skin or two"},
		{Name: "slide", Default: 3, Max: 1000, Doc: "how much farther, in cm, the floor may be at the foot of a steep face"},
		{Name: "hang", Default: 2, Max: maxLength, Doc: "a faller that stays within this many cm of one height is not falling"},
		{Name: "patience", Default: 3, Min: 1, Max: 1000, Doc: "how many times longer than the top of a jump it may stay there"},
	},
	watch: watchGrounded,
}

type grounded struct {
	*ruleRun
	*track
	hang     float64
	patience time.Duration

	// stood says that the row before was walking on a floor.
	stood bool
	// level is the height that a faller has stayed near for hung.
	level float64
	hung  time.Duration
	// wrong is for how long the mode has been at odds with what is round the pawn.
	wrong time.Duration
}

func watchGrounded(rr *ruleRun, t *track) watcher {
	switch {
	case t.isBody() || t.entity.player.Static:
		return nil
	case !t.isSolid(rr) || !t.knowsFloors(rr):
		return t.unmeasured(rr)
	}
	w := &grounded{ruleRun: rr, track: t, hang: rr.values["hang"] + t.slack}
	if g := t.risingGravity; g > 0 {
		// A free flight that peaks at the top of the band takes this long to rise through it and fall back.
		free := 2 * math.Sqrt(4*w.hang/g)
		// A slide on the gentlest face that is no floor takes longer, by the sine of its slope.
		slide := free / math.Sqrt(max(0, 1-w.walkableZ*w.walkableZ))
		w.patience = time.Duration(min(max(free*rr.values["patience"], slide), maxTime) * float64(time.Second))
	}
	return w.judge
}

func (w *grounded) judge() {
	stood, wrong := w.stood, w.wrong
	w.stood, w.wrong = false, 0
	w.noteSupport()
	if w.row.Mode != sim.Falling || w.buried() {
		w.hung = 0
	}
	switch mode := w.row.Mode; {
	case mode == sim.Flying || w.role == sim.Simulated && (mode == sim.Falling || mode == sim.Swimming):
		// Flight needs no support, and a proxy changes these modes on the server's word.
	case !isCommon(mode):
		w.passOver(ownModeReason)
	case w.buried():
		w.passOver(insideReason)
	case mode != sim.Swimming && w.isDryUnderWater():
		w.judged++
		if w.wrong = wrong + w.dt; wrong > 0 {
			w.wrongMode("not swimming", "it is wholly under water, and doesn't swim", sim.Swimming, wrong)
		}
	case mode == sim.Walking:
		w.judgeWalker(wrong)
		// What acts on it in a tick with no move may take it off the ground in the next.
		w.stood = w.stood && (w.dt > 0 || stood && w.travelled && !w.thrown())
	case mode == sim.Falling:
		w.judgeFaller(stood)
	case w.travelled && w.traits.Accepts.Has(sim.Water):
		if w.judged++; !w.surroundings.Water {
			if w.wrong = wrong + w.dt; w.dt > 0 {
				w.wrongMode("swimming in air", "it is swimming, with no water near", sim.Falling, w.wrong)
			}
		}
	case w.canTravel(w.ruleRun):
		w.passOver("the game takes no water from the level")
	}
}

const insideReason = "it is inside the level"

// wrongMode has as its size the time for which the mode has been wrong.
func (w *grounded) wrongMode(kind, message string, want sim.Mode, lasted time.Duration) {
	w.fail(w.row, sim.Finding{
		Kind: kind, Message: message, Field: "mode", Want: string(want), Got: string(w.row.Mode), Size: lasted.Seconds(), Unit: inSeconds,
	})
}

// isDryUnderWater is only for a game that declares a speed for swimming.
func (w *grounded) isDryUnderWater() bool {
	return w.strict && w.surroundings.Water && w.traits.SwimSpeed > 0 && w.traits.Accepts.Has(sim.Water) &&
		w.role != sim.Simulated && w.travelled && w.dt > 0 && !w.thrown() && w.site.Submerged(w.hull)
}

func (w *grounded) judgeWalker(wrong time.Duration) {
	stands := w.stance()
	if w.stood = stands.holds; stands.holds {
		w.judged++
		return
	}
	base := w.entities[w.row.Base]
	switch {
	case w.dt == 0 || w.before == nil:
		w.wrong = wrong
		w.passOver("it has had no step in which to find its floor")
		return
	case base != nil && (base.body != nil || !w.tapped || w.role != sim.Authority) && !w.onNeighbour():
		w.passOver("its base is an entity that the rule can't place")
		return
	}
	w.judged++
	// The side of another pawn and a steep face make a wedge.
	if w.groundedIsLate() || w.onNeighbour() || stands.touches && (len(w.neighbours()) > 0 || w.stepsOverAnEdge() || w.isJustAboveAWedge()) {
		return
	}
	if w.wrong = wrong + w.dt; stands.touches {
		w.wrongMode("walking on a steep face", "it walks on "+w.touched().Shape+", which is too steep", sim.Falling, w.wrong)
		return
	}
	w.wrongMode("walking on air", fmt.Sprintf("it walks with no floor within %.2f cm", w.limits.hover), sim.Falling, w.wrong)
}

// touched returns the nearest face, even one that the pawn is passing through.
func (w *grounded) touched() *oracle.Face { return oracle.Nearest(w.contacts).Face }

func (w *grounded) judgeFaller(stood bool) {
	w.judgeHang()
	switch {
	case !stood || w.thrown() || w.travelled && w.jumped():
	case !w.canTravel(w.ruleRun):
		return
	case w.surroundings.Water || w.depenetration() > 0 || w.nextToRestlessPawn() || w.surroundings.Movers > 0 && !w.leftItsBase():
		w.passOver("something may have pushed it off the ground")
		return
	case w.groundIsUnbroken() && !w.launchedByRamp():
		w.fail(w.row, sim.Finding{
			Kind: "hop", Message: "it left unbroken, walkable ground without a jump", Field: "mode", Want: string(sim.Walking), Got: string(sim.Falling),
			Size: max(0, w.row.Vel.Z), Unit: cmPerSecond,
		})
	}
	w.judged++
}

// nextToRestlessPawn reports whether another pawn may have lifted this one, or been its floor for a moment.
func (w *grounded) nextToRestlessPawn() bool {
	return w.onNeighbour() || slices.ContainsFunc(w.neighbours(), (*track).restless)
}

// leftItsBase reports whether the only moving box near is the one that the pawn stood on, and that it moved the pawn
// less than a step up or down. Whether a rider should follow one that moves more is the game's choice.
func (w *grounded) leftItsBase() bool {
	return w.strict && w.surroundings.Movers == 1 && w.baseBefore != nil && w.boxTravel() < w.traits.Shape.Radius &&
		math.Abs(w.carried(w.baseBefore, w.before.Pos).Z-w.before.Pos.Z) < w.traits.MaxStep && len(w.row.Via) == 0 &&
		allOf(w.baseBefore.Name, w.contacts) && len(w.neighbours()) == 0
}

// stepsOverAnEdge reports whether the pawn is on the upper edge of something with no top, such as a sheet that stands
// upright, and no more than a step above a floor.
func (w *grounded) stepsOverAnEdge() bool {
	const sameNormal = 0.999
	edge := oracle.Nearest(w.contacts)
	if edge.Normal.Z <= 0 || math.Abs(edge.Normal.Dot(edge.Face.Up)) > sameNormal {
		return false
	}
	floor, found := w.underCentre(w.row.Pos, w.traits.MaxStep+w.limits.hover)
	return found && edge.Point.Z-floor.Point.Z <= w.traits.MaxStep
}

// isJustAboveAWedge looks as far aside as a slide down the nearest face goes while it sinks by the floor gap.
func (w *grounded) isJustAboveAWedge() bool {
	reach := min(w.limits.hover/oracle.Nearest(w.contacts).Normal.Flat().Len(), w.traits.Shape.Radius)
	return reach > w.touchReach() && w.wedges(w.site.AppendContacts(nil, w.hull, reach))
}

// heldUp is how many times longer a faller may hang beside something that can hold it up for a while.
const heldUp = 4

func (w *grounded) judgeHang() {
	jumped := w.mayJump() && !w.steady && w.row.Has.All(sim.HasInput)
	if !w.travelled || w.thrown() || jumped && w.stance().touches || w.dt > 0 && w.surfs() || math.Abs(w.row.Pos.Z-w.level) > w.hang {
		w.level, w.hung = w.row.Pos.Z, 0
		return
	}
	seen := w.dt
	if seen > w.patience/2 && w.steps() > 1 { // It may have stood for all but the last move of a burst.
		seen /= time.Duration(w.steps())
	}
	if jumped || w.jostled() || w.surroundings.Water || len(w.neighbours()) > 0 {
		seen /= heldUp
	}
	w.hung += seen
	if w.patience > 0 && w.hung > w.patience && w.dt <= w.patience/2 {
		message := fmt.Sprintf("it has been falling for %.2f s without getting any lower", w.hung.Seconds())
		w.wrongMode("endless fall", message, sim.Walking, w.hung-w.patience)
	}
}

// jumped goes by the rise where there is no input to go by.
func (w *grounded) jumped() bool {
	if w.seesJumps {
		return w.mayJump()
	}
	return w.row.Pos.Z > w.before.Pos.Z || w.row.Vel.Z > 0 || w.dt > longSilence
}
