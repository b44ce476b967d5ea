package props

import (
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// pawnOverlapRule asks that pawns don't go into each other, stay inside while they have room to part, or bump each other
// from afar. Where proxies are declared to block, a client's own pawn doesn't go into them either. With a declared
// `Handling`, a runner loses only the closing speed. It needs the trait `Shape`, and a game that accepts `SolidPawns`.
//
// Kinds: into another pawn, inside another pawn, blocked from afar, stopped short.
var pawnOverlapRule = Rule{
	Name: "pawn-overlap",
	Doc:  "solid pawns on the server don't stay inside each other, nor block each other from afar",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 1, Max: maxLength, Doc: "the overlap, in cm, that doesn't count"},
		{Name: "grace", Default: 0.5, Max: maxTime, Doc: "the seconds of movement in which pawns that have room must part"},
		{Name: "reach", Default: 5, Max: maxLength, Doc: "how far, in cm, beyond a tick's travel and the skin one pawn may block another"},
	},
	optIn: true,
	watch: watchPawnOverlap,
}

type pawnOverlap struct {
	*ruleRun
	*track
	tolerance, reach float64
	grace            time.Duration
	// overlaps has an element for each pawn that this one is inside.
	overlaps, earlier []pawnPair
}

type pawnPair struct {
	other *track
	// allowed is the depth that has a cause, and lasted the move time for which the two have overlapped.
	allowed float64
	lasted  time.Duration
}

func watchPawnOverlap(rr *ruleRun, t *track) watcher {
	switch {
	case t.role == sim.Simulated || t.role == sim.Autonomous && !t.traits.Proxies.Blocks || !t.blocks():
		return nil
	case !t.traits.Accepts.Has(sim.SolidPawns):
		rr.skip("the game's pawns aren't solid")
		return nil
	case t.traits.Shape.Radius == 0:
		return rr.passOverAll("the game declares no Shape")
	}
	w := &pawnOverlap{ruleRun: rr, track: t, grace: rr.seconds("grace")}
	w.tolerance, w.reach = rr.values["tolerance"]+2*t.slack, rr.values["reach"]+t.traits.Skin+2*t.slack
	return w.judge
}

func (w *pawnOverlap) judge() {
	if len(w.node.tracks) == 1 {
		w.skip("there is only one pawn")
		return
	}
	w.judged++
	w.overlaps, w.earlier = w.earlier[:0], w.overlaps
	for _, other := range w.neighbours() {
		if other.row.Time == w.row.Time {
			w.judgePair(other)
		}
	}
	for _, notice := range w.row.Events {
		if other := w.node.byName[notice.Other]; notice.Kind == sim.Bump && other != nil && w.role == sim.Authority {
			w.judgeBump(other)
			w.judgeClosingSpeed(other)
		}
	}
}

// placeOf returns where another pawn is by this one's clock, which differs for a rider.
func (w *pawnOverlap) placeOf(other *track) geom.Vec3 {
	if other.base == nil {
		return other.row.Pos
	}
	return other.base.At(boxTime(w.row)).ToWorld(other.base.At(boxTime(other.row)).ToLocal(other.row.Pos))
}

func (w *pawnOverlap) judgePair(other *track) {
	gap, away := w.pawnGap(w.row.Pos, w.height(w.row), w.placeOf(other), w.height(other.row))
	depth, pair := -gap, pawnPair{other: other}
	if depth <= w.tolerance {
		return
	}
	if i := slices.IndexFunc(w.earlier, func(p pawnPair) bool { return p.other == other }); i >= 0 {
		pair = w.earlier[i]
	}
	pair.allowed, pair.lasted = pair.allowed+w.closing(other), pair.lasted+w.dt
	switch name := other.entity.name; {
	case depth > pair.allowed+w.tolerance:
		message := fmt.Sprintf("it went %.3f cm into %q", depth, name)
		w.fail(w.row, tooMuch("into another pawn", message, "depth", pair.allowed+w.tolerance, depth, centimetres))
	case pair.lasted <= w.grace || w.role != sim.Authority: // only a server need part them
	case !w.hasRoom(away.Scale(depth)):
		pair.lasted = 0
	case pair.lasted > 2*w.grace || !w.jostled() && !other.jostled():
		message := fmt.Sprintf("it has room to get out of %q, and is still %.3f cm deep after %.2f s", name, depth, pair.lasted.Seconds())
		w.fail(w.row, tooMuch("inside another pawn", message, "depth", w.tolerance, depth, centimetres))
	}
	pair.allowed = min(pair.allowed, depth)
	w.overlaps = append(w.overlaps, pair)
}

// closing bounds how much deeper the two can have got in this tick, other than by this pawn walking into the other.
func (w *pawnOverlap) closing(other *track) float64 {
	if !w.travelled || !other.travelled || w.depenetration()+other.depenetration() > 0 {
		return w.traits.Shape.Height
	}
	allowed := w.boxTravel() + other.boxTravel() + w.rideOf(other) + other.rideOf(w.track)
	// A game may move each against where the other was, unless it declares that it doesn't. A proxy heeds no local pawn.
	if path := other.pathBounds(); w.role != sim.Authority {
		allowed += path.Max.Dist(path.Min)
	} else if !w.followsItsLaw() {
		allowed += other.others.span.Max.Dist(other.others.span.Min)
	}
	if slices.ContainsFunc(w.neighbours(), func(third *track) bool { return third != other }) {
		allowed += w.width()
	}
	return allowed
}

// hasRoom reports whether the pawn is free to make a move, with a skin to spare.
func (w *pawnOverlap) hasRoom(move geom.Vec3) bool {
	if w.entity.player.Static || w.buried() || len(w.appendNeighbours(nil, move.Len())) > 1 {
		return false
	}
	if !w.solid {
		return true
	}
	move = move.AddScaled(move.Unit(), w.reach)
	share, _ := w.site.Sweep(w.hull, move)
	return share == 1
}

// judgeBump measures from the boxes round both paths, since a row doesn't say when in the tick the two met.
func (w *pawnOverlap) judgeBump(other *track) {
	if other == w.track || other.broken || other.isBody() || other.row.Time < w.node.start || !w.travelled || !other.travelled {
		return
	}
	own, theirs := &w.others.span, &other.others.span
	apart := own.Min.Sub(theirs.Max).Max(geom.Vec3{}).Sub(theirs.Min.Sub(own.Max).Max(geom.Vec3{}))
	_, ownHeight := w.heights()
	_, theirHeight := other.heights()
	// A step up that is tried and undone leaves no mark on the path.
	gap, _ := w.pawnGap(apart, ownHeight+w.traits.MaxStep, geom.Vec3{}, theirHeight)
	if allowed := w.reach + w.stride + w.rideOf(other) + w.boxTravel(); gap > allowed {
		message := fmt.Sprintf("it was blocked by %q, which was %.3f cm away", other.entity.name, gap)
		w.fail(w.row, tooMuch("blocked from afar", message, "gap", allowed, gap, centimetres))
	}
}

// judgeClosingSpeed asks that a walker who runs into another on open ground keeps the rest of its velocity.
func (w *pawnOverlap) judgeClosingSpeed(other *track) {
	walks := func(t *track) bool {
		return t.travelled && !t.any && t.before.Mode == sim.Walking && t.row.Mode == sim.Walking && !t.jostled() &&
			t.solid && t.onlyLevelFloor() && !noticed(t.row, sim.BumpLevel) && len(t.neighbours()) == 1
	}
	if !w.followsItsLaw() || other == w.track || other.isBody() || !w.steady || !walks(w.track) || !walks(other) || w.row.Cap != w.before.Cap {
		return
	}
	toward := other.row.Pos.Sub(w.row.Pos).Flat().Unit()
	away := max(0, min(other.before.Vel.Dot(toward), other.row.Vel.Dot(toward)))
	want := w.before.Vel.AddScaled(toward, min(0, away-w.before.Vel.Dot(toward))).Limit(w.row.Cap)
	// Its own input and drag act too, and the line between the two turns as they pass.
	law, speed, dt := &w.traits.Handling, w.before.Vel.Len(), w.dt.Seconds()
	turn := (speed*dt + other.row.Pos.Dist(other.before.Pos)) / w.width()
	unsure := (law.Acceleration*w.entity.topThrust+law.Drag*speed)*dt + 2*speed*turn + law.StopSpeed
	if least, got := want.Len()-unsure, w.row.Vel.Dot(want.Unit()); got < least && least > 0 {
		w.fail(w.row, tooLittle("stopped short", fmt.Sprintf("it ran into %q, and lost more than the closing speed", other.entity.name), "speed", least, got, cmPerSecond))
	}
}
