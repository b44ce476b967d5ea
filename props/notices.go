package props

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// noticesRule asks that, on the server and a pawn's own client, each trigger's fresh `begin-touch` and `end-touch`
// alternate, and agree with the overlap within one step. A path through a trigger raises both. Only a replay raises
// repeats, and only of touches that were announced. It needs the field `events` and the trait `Shape`.
//
// Kinds: begun twice, ended twice, no begin, no end, passed through, touched from afar, repeat with no replay, never announced,
// announced twice.
var noticesRule = Rule{
	Name: "notices",
	Doc:  "touches begin and end in turn, agree with the real overlap, and are announced once",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.5, Max: maxLength, Doc: "the overlap or gap, in cm, at which a touch may go either way"},
	},
	optIn: true,
	watch: watchNotices,
}

// trigger is one trigger box, as one pawn has met it.
type trigger struct {
	*sim.Box
	name string
	// inside is what the notices so far have said, if known.
	inside, known bool
	// gap is from the pawn to the box in the latest row, and overdue counts the steps since that disagreed with inside.
	gap     float64
	overdue int
	// touchedAt is the count of moves when the notices last had the pawn inside.
	touchedAt int64
	// endedAfter is the count of moves before the tick in which a prediction last ended a touch, or −1.
	endedAfter int64
	// announced is the time of its latest fresh notice, or zero.
	announced time.Duration
}

type notices struct {
	*ruleRun
	*track
	tolerance float64
	triggers  []trigger
	// reported says that the source has shown that it reports touches. A log may leave them out.
	reported bool
}

func watchNotices(rr *ruleRun, t *track) watcher {
	player, level := t.entity.player, t.scenario.Level
	if t.isBody() || t.role == sim.Simulated || level == nil || player.PassesWorld && player.PassesActors {
		return nil
	}
	w := &notices{ruleRun: rr, track: t, tolerance: rr.values["tolerance"] + t.slack}
	for i := range level.Boxes {
		if level.Boxes[i].Kind == sim.TriggerBox {
			w.triggers = append(w.triggers, trigger{Box: &level.Boxes[i], name: level.BoxName(i), endedAfter: -1})
		}
	}
	switch {
	case len(w.triggers) == 0:
		rr.skip("the level has no trigger")
		return nil
	case t.traits.Shape.Radius == 0:
		return rr.passOverAll("the game declares no Shape")
	}
	return w.judge
}

func (w *notices) judge() {
	row := w.row
	for i := 0; w.before == nil && i < len(w.triggers); i++ {
		w.triggers[i].inside, w.triggers[i].known = false, w.first && (noticed(row, sim.Join) || row.Tick == 0)
	}
	if w.reported = w.reported || w.tapped || noticed(row, sim.BeginTouch) || noticed(row, sim.EndTouch); !w.reported {
		w.passOver("the rows have no touches among their events")
		return
	}
	w.judged++
	if row.Correction == nil && !row.Cut && slices.ContainsFunc(row.Events, func(n sim.Notice) bool { return n.Repeat }) {
		w.fail(row, mismatch("repeat with no replay", "a notice is marked as a repeat, though no move was replayed"))
	}
	for i := range w.triggers {
		g := &w.triggers[i]
		if row.Correction != nil && w.role == sim.Autonomous && w.traits.ReplayHidesTouches {
			g.known = false
		}
		w.judgeSecondVisit(g)
		if w.before == nil || row.Pos != w.before.Pos || row.Height != w.before.Height || len(row.Events) > 0 || g.Moves() {
			w.judgeTouches(g)
		}
		// Where the notices have not told, the overlap does.
		if !g.known && math.Abs(g.gap) > w.tolerance+w.stride && w.travelled && w.dt > 0 && row.Has.All(sim.HasHeight) {
			g.inside, g.known = g.gap < 0, true
		}
		w.judgeOverlap(g)
		w.judgeRepeats(g)
	}
}

// judgeTouches takes the row's fresh notices about one trigger, and holds them against the path.
func (w *notices) judgeTouches(g *trigger) {
	wasOutside, began := g.known && !g.inside, false
	for _, n := range w.row.Events {
		if n.Repeat || n.Other != g.name || n.Kind != sim.BeginTouch && n.Kind != sim.EndTouch {
			continue
		}
		begins := n.Kind == sim.BeginTouch
		switch {
		case !g.known || begins != g.inside:
		case begins:
			w.fail(w.row, mismatch("begun twice", fmt.Sprintf("a touch of %s began, though the last had not ended", g.name)))
		default:
			w.fail(w.row, mismatch("ended twice", fmt.Sprintf("a touch of %s ended, though none had begun", g.name)))
		}
		if g.touchedAt, g.announced = w.row.Move, w.row.Time; !begins && w.row.Correction == nil && w.row.Has.All(sim.HasMove|sim.HasRan) {
			g.endedAfter = w.row.Move - w.row.Ran
		}
		g.inside, g.known, began = begins, w.row.Correction == nil || !w.traits.ReplayHidesTouches, began || begins
	}
	gapBefore := g.gap
	if g.gap = w.gapTo(g, w.row.Pos, w.height(w.row)); !w.travelled || g.Moves() {
		return
	}
	// The rows give the path only to within a step up or down, and a corner cut between two of its points.
	unseen := w.tolerance + w.traits.Shape.Radius/4
	if stray := w.traits.MaxStep + w.pushAllowance() + w.stride; began {
		if gap := w.nearestOnPath(g, w.traits.Shape.Height); gap > unseen+stray {
			w.fail(w.row, tooMuch("touched from afar", "it began to touch "+g.name+" without coming near", "gap", unseen+stray, gap, centimetres))
		}
	} else if wasOutside && min(g.gap, gapBefore) > 0 && max(g.gap, gapBefore) < w.stride && w.surroundings.Movers == 0 {
		if depth := -w.nearestOnPath(g, min(w.height(w.row), w.height(w.before))); depth > unseen+max(0, w.stride-w.row.Pos.Dist(w.before.Pos))/2 {
			w.fail(w.row, tooMuch("passed through", "it went through "+g.name+" with no touch", "depth", unseen, depth, centimetres))
		}
	}
}

// judgeRepeats asks that a touch which a replay marks as a repeat has been announced, in one of the moves replayed.
func (w *notices) judgeRepeats(g *trigger) {
	row := w.row
	if g.inside || !g.known {
		g.touchedAt = row.Move
	}
	if c := row.Correction; c != nil && g.touchedAt < c.Move && row.Has.All(sim.HasMove) &&
		slices.Contains(row.Events, sim.Notice{Kind: sim.BeginTouch, Other: g.name, Repeat: true}) && !w.announcedLately(g) {
		w.fail(row, mismatch("never announced", "a replay touched "+g.name+" for the first time, and marked that as a repeat"))
	}
}

// announcedLately reports whether a visit was announced so lately that the server, if it is behind the prediction, may
// only now be making it. That takes a trip for the error to be seen, and a round trip for its correction.
func (w *notices) announcedLately(g *trigger) bool {
	return g.announced > 0 && g.announced >= w.heardDown(w.node, w.heardUp(w.node, w.heardDown(w.node, w.node.start)))
}

// judgeSecondVisit asks that a replay doesn't announce again a visit that had ended in one of the moves replayed.
func (w *notices) judgeSecondVisit(g *trigger) {
	row := w.row
	if row.Correction == nil || w.role != sim.Autonomous || !g.known || g.inside || g.endedAfter < row.Correction.Move {
		return
	}
	touches := slices.DeleteFunc(slices.Clone(row.Events), func(n sim.Notice) bool { return n.Other != g.name })
	visit := []sim.Notice{{Kind: sim.BeginTouch, Other: g.name}, {Kind: sim.EndTouch, Other: g.name}}
	// The tick's own moves may rightly have gone through it once more.
	if slices.Equal(touches, visit) && w.gapTo(g, row.Pos, w.height(row)) > w.stride+w.tolerance {
		w.fail(row, mismatch("announced twice", "a replay announced a visit to "+g.name+" that the prediction had announced"))
	}
}

// judgeOverlap grants one more step, since a game may look for triggers before it moves, or only after a teleport's move.
func (w *notices) judgeOverlap(g *trigger) {
	gap := g.gap
	if g.inside && !w.row.Has.All(sim.HasHeight) {
		gap = w.gapTo(g, w.row.Pos, w.traits.Shape.Height)
	}
	if !g.known || math.Abs(gap) <= w.tolerance || gap < 0 == g.inside {
		g.overdue = 0
		return
	}
	if w.dt > 0 {
		g.overdue++
	}
	switch {
	case g.overdue < 2 || w.row.Cut && w.role == sim.Authority:
	case g.inside:
		w.fail(w.row, tooMuch("no end", "it has left "+g.name+", and the touch has not ended", "gap", w.tolerance, gap, centimetres))
	default:
		w.fail(w.row, tooMuch("no begin", "it is in "+g.name+", and no touch has begun", "depth", w.tolerance, -gap, centimetres))
	}
}

// nearestOnPath returns the least gap along the tick's path.
func (w *notices) nearestOnPath(g *trigger, height float64) float64 {
	const mostSteps = 64
	least, from := math.Inf(1), w.before.Pos
	for _, to := range append(slices.Clip(w.row.Via), w.row.Pos) {
		steps := min(mostSteps, math.Ceil(4*from.Dist(to)/w.traits.Shape.Radius)+1)
		for i := 0.0; i <= steps; i++ {
			least = min(least, w.gapTo(g, from.Lerp(to, i/steps), height))
		}
		from = to
	}
	return least
}

// gapTo measures from the pawn's shape at a place to a trigger. Where they overlap it is negative.
func (w *notices) gapTo(g *trigger, feet geom.Vec3, height float64) float64 {
	if g.Moves() {
		feet = g.At(boxTime(w.row)).ToLocal(feet)
	}
	shape := &w.traits.Shape
	core, round := geom.Bounds{Min: feet, Max: feet}, shape.Radius
	if shape.Box {
		core, round = sim.Shape{Radius: shape.Radius, Height: height}.Bounds(feet), 0
	} else {
		core.Min.Z, core.Max.Z = feet.Z+round, feet.Z+max(round, height-round)
	}
	apart := g.Min.Sub(core.Max).Max(core.Min.Sub(g.Max))
	return apart.Max(geom.Vec3{}).Len() + min(0, max(apart.X, apart.Y, apart.Z)) - round
}
