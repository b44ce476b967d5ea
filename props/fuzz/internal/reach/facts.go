// Package reach tells what a match got to, from the rows of any game: its modes, what its pawns touched and were asked
// to do, and what had just happened to them. A rule can't fire on a state that no match reaches.
package reach

import (
	"iter"
	"math/bits"

	"github.com/retick/retick/sim"
)

// facts is a set of things that are true of a row.
type facts uint64

const (
	// What it touches.
	wall facts = 1 << iota
	corner
	acuteCorner
	ceiling
	slope
	slopeAtLimit
	steepFace
	wedge
	ledge
	movingBox
	noStepBox
	inside
	besidePawn
	onPawn
	otherHeight
	otherBody
	otherMass

	// How it moves.
	stepUp
	highStep
	stepDown
	rising
	overSpeed
	terminalSpeed
	resting
	longRest
	crouched
	heldDown

	// What it is asked to do.
	pushing
	sideways
	crawling
	jumpPress
	jumpHeld
	walkKey
	pitched
	ownInput

	// What has just happened, or still holds.
	afterLanding
	afterLongFall
	afterJump
	afterLedge
	afterBase
	afterRest
	afterImpulse
	afterTeleport
	buffed
	afterBuff
	penalised

	// Time and the network.
	lowRate
	highRate
	watched
	lagged
	replayed
)

// factNames are in the order of the facts. They become parts of the names of files.
var factNames = [...]string{
	"wall", "corner", "acute-corner", "ceiling", "slope", "slope-at-limit", "steep-face", "wedge", "ledge", "moving-box", "no-step-box",
	"inside", "pawn", "on-pawn", "other-height", "other-body", "other-mass",
	"step-up", "high-step", "step-down", "rising", "over-speed", "terminal-speed", "resting", "long-rest", "crouched", "held-down",
	"pushing", "sideways", "crawling", "jump-press", "jump-held", "walk-key", "pitched", "own-input",
	"after-landing", "after-long-fall", "after-jump", "after-ledge", "after-base", "after-rest", "after-impulse", "after-teleport",
	"buffed", "after-buff", "penalised",
	"low-rate", "high-rate", "watched", "lagged", "replayed",
}

// when returns the facts if they hold, and else none.
func (f facts) when(holds bool) facts {
	if holds {
		return f
	}
	return 0
}

func (f facts) has(want facts) bool { return f&want == want }

// each yields the facts one by one.
func (f facts) each() iter.Seq[facts] {
	return func(yield func(facts) bool) {
		for f != 0 && yield(f&-f) {
			f &= f - 1
		}
	}
}

func (f facts) names() (names []string) {
	for one := range f.each() {
		names = append(names, factNames[bits.TrailingZeros64(uint64(one))])
	}
	return names
}

// situation is a row in a few words. A match passes through some dozens.
type situation struct {
	mode  sim.Mode
	facts facts
	// note is something that happened in the row, or "": a notice's kind, or one of the notes below. With a note, the mode
	// is the one in which it began.
	note string
}

// The notes that are no kind of notice. A change of mode is changeTo and the new mode.
const (
	changeTo    = "to-"
	correction  = "correction"
	droppedMove = "dropped-move"
	ridersProxy = "proxy-on-base"
)

var headings = [8]string{"east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east"}
