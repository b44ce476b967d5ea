package props

import (
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// restRule asks that, under steady input, a pawn on the ground doesn't turn back three times in each of two windows while
// going nowhere. With no input it slows down, and a rider keeps its place on its base. A sleeping body stays where it is
// on the server. For a pawn it needs the field `input`.
//
// Kinds: shaking, creeping, moving in its sleep.
var restRule = Rule{
	Name: "rest",
	Doc:  "no shaking or creeping with no input, or when pushing into a dead end",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.1, Max: maxLength, Doc: "the travel in one window, in cm, that doesn't count: about a skin"},
		{Name: "window", Default: 0.25, Min: 0.01, Max: maxTime, Doc: "the seconds over which travel is summed; the fault must last for two"},
		{Name: "slowing", Default: 0.01, Max: 1, Doc: "the share of its speed that a coasting pawn must lose from one window to the next"},
	},
	watch: watchRest,
}

// A window with this many changes of direction is shaking: a pawn that settles into a corner makes fewer.
const leastReversals = 3

type rest struct {
	*ruleRun
	*track
	tolerance, slowing float64
	window             time.Duration

	// now is the open window, and then the one before it.
	now, then restWindow
	// last is the latest displacement that was more than rounding.
	last geom.Vec3
}

// restWindow is what a pawn did in one window.
type restWindow struct {
	time         time.Duration
	net          geom.Vec3
	path, ground float64
	reversals    int
	falls        bool
	// pushed bounds the travel that other pawns and moving boxes account for.
	pushed float64
}

func watchRest(rr *ruleRun, t *track) watcher {
	w := &rest{ruleRun: rr, track: t, tolerance: rr.values["tolerance"], slowing: rr.values["slowing"], window: rr.seconds("window")}
	switch {
	case t.isBody() && t.role == sim.Authority:
		return w.judgeBody
	case t.isBody() || t.role == sim.Simulated:
		return nil
	}
	return w.judgePawn
}

func (w *rest) judgeBody() {
	if !w.travelled || w.thrown() || w.before.Mode != sim.Asleep || w.row.Mode != sim.Asleep {
		w.now.path = 0
		return
	}
	w.judged++
	if w.now.path += w.row.Pos.Dist(w.before.Pos); w.now.path > w.tolerance+2*w.slack {
		w.moved("moving in its sleep", "it is asleep, yet it moves", w.now.path)
	}
}

func (w *rest) judgePawn() {
	if !w.has(w.row, sim.HasInput) {
		return
	}
	if !w.shouldRest() {
		w.now, w.then = restWindow{}, restWindow{}
		return
	}
	w.judged++
	step := w.ownStep()
	w.allowForPawns(step)
	if w.conventions.SlidesUp && w.solid && w.stance().bySteepFace && !w.asksNothing(&w.row.Input) && w.row.Mode == sim.Falling {
		w.now.pushed += 2 * step.Len() // it runs up the face, slides back, and runs at it again
	}
	w.add(step)
	if w.now.time >= w.window {
		if w.then.time > 0 {
			w.judgeWindows()
		}
		w.now, w.then = restWindow{}, w.now
	}
}

// shouldRest reports whether the pawn is on the ground, under an input that stays the same.
func (w *rest) shouldRest() bool {
	row := w.row
	switch {
	case !isCommon(row.Mode):
		w.passOver(ownModeReason)
		return false
	case w.before != nil && !w.keepsWish() || w.asksJump(&row.Input) || w.thrown() || !onFoot(row):
		return false
	case row.Mode != sim.Walking && (!w.solid || !w.stance().touches):
		// A pawn that flickers between walking and falling shakes too, so a fall ends the window only once it is clear.
		return false
	case w.buried():
		w.passOver(insideReason)
		return false
	}
	return w.canTravel(w.ruleRun)
}

// allowForPawns looks for other pawns only after a step that would count against this one.
func (w *rest) allowForPawns(step geom.Vec3) {
	if step == (geom.Vec3{}) || !w.asksNothing(&w.row.Input) && step.Dot(w.last) >= 0 {
		return
	}
	for _, other := range w.neighbours() {
		if other.restless() {
			w.now.pushed = max(w.now.pushed, w.width()) + other.stride + w.rideOf(other)
		}
	}
}

// ownStep returns the tick's displacement over the floor, and allows for what moving boxes may have added to it.
func (w *rest) ownStep() geom.Vec3 {
	before, row := w.before, w.row
	step := row.Pos.Sub(before.Pos)
	if w.surroundings.Movers == 0 || w.entity.player.Static {
		return step
	}
	if w.rides() {
		seat := w.base.At(boxTime(before)).ToLocal(before.Pos)
		step = w.base.At(boxTime(row)).ToLocal(row.Pos).Sub(seat)
		if step.Len() <= stillness || w.asksNothing(&row.Input) && w.ridesFreely(seat) {
			return step
		}
	}
	// A round shape slips aside faster than the box closes in.
	w.now.pushed = max(w.now.pushed, w.width()) + w.boxTravel()
	return step
}

// ridesFreely reports whether nothing but its base touched a rider in this tick.
func (w *rest) ridesFreely(seat geom.Vec3) bool {
	return w.surroundings.Movers == 1 && w.touchesOnly(w.base.Name) && len(w.neighbours()) == 0 && !w.mayHaveScraped(w.base, seat)
}

// mayHaveScraped reports whether a base took a place on it to something else, even if it took it away again in the
// same tick.
func (w *rest) mayHaveScraped(base *sim.Box, seat geom.Vec3) bool {
	const samples = 32
	from, span := boxTime(w.before), boxTime(w.row)-boxTime(w.before)
	var contacts []oracle.Contact
	for i := range time.Duration(samples) {
		contacts = w.site.AppendContacts(contacts[:0], w.hullAt(base.At(from+span*i/samples).ToWorld(seat)), w.touchReach())
		if !allOf(base.Name, contacts) {
			return true
		}
	}
	return false
}

// keepsWish lets a pawn that is told nothing look round.
func (w *rest) keepsWish() bool {
	return w.steady || w.row.Ran <= 1 && w.asksNothing(&w.before.Input) && w.asksNothing(&w.row.Input)
}

func (w *rest) touchesOnly(shape string) bool {
	return w.solid && allOf(shape, w.contacts) && !noticed(w.row, sim.BumpLevel) && !noticed(w.row, sim.PushedOut)
}

func allOf(shape string, contacts []oracle.Contact) bool {
	return !slices.ContainsFunc(contacts, func(c oracle.Contact) bool { return c.Face.Shape != shape })
}

func (w *rest) add(step geom.Vec3) {
	s := &w.now
	s.time += w.dt
	if w.before.Mode == sim.Falling || w.row.Mode == sim.Falling { // A tick that lands may have been mostly a fall.
		s.falls = true
	}
	length := step.Len()
	s.net, s.path, s.ground = s.net.Add(step), s.path+length, s.ground+step.Flat().Len()
	if length > w.tolerance/10+2*w.slack {
		if step.Dot(w.last) < 0 {
			s.reversals++
		}
		w.last = step
	}
}

func (w *rest) judgeWindows() {
	now, then := &w.now, &w.then
	idle := w.asksNothing(&w.row.Input)
	switch {
	case w.shakes(then) && w.shakes(now):
		w.moved("shaking", fmt.Sprintf("it turned back %d times in %.2f s of steady input", now.reversals, now.time.Seconds()), now.path)
	case idle && w.creeps():
		w.moved("creeping", "it moves with no input, and is not slowing down", now.net.Len())
	}
}

func (w *rest) shakes(s *restWindow) bool {
	return s.reversals >= leastReversals && s.path > w.tolerance+s.pushed && s.net.Len() < s.path/2
}

// creeps compares ground speeds, since a coasting pawn may meet a slope or a step. One that only rises or sinks is
// judged by that.
func (w *rest) creeps() bool {
	now, then := &w.now, &w.then
	least := w.tolerance + 2*w.slack
	if now.falls || then.falls || min(now.net.Len()-now.pushed, then.net.Len()-then.pushed) <= least {
		return false
	}
	went, goes := then.ground, now.ground
	if max(went, goes) <= least {
		went, goes = then.path, now.path
	}
	return goes/now.time.Seconds() >= went/then.time.Seconds()*(1-w.slowing)
}

func (w *rest) moved(kind, message string, travel float64) {
	w.fail(w.row, tooMuch(kind, message, "travel", w.tolerance+w.now.pushed, travel, centimetres))
}
