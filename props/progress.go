package props

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// progressRule takes a pawn to be stuck if it is told one way, at a fifth of full input or more, and gets nowhere. That is
// a finding if a way half a radius long is free, straight ahead or along a wall that it meets at 20° or more from head on.
// A free way may lead up a step or a walkable slope. A pawn that is still speeding up is not stuck, nor is one whose head
// all but touches a ceiling. Near a pawn or a moving box, the way must stay free for twice the `time`. It needs the traits
// `Shape` and `WalkableZ`.
//
// Kinds: stuck, stuck on a wall.
var progressRule = Rule{
	Name:  "progress",
	Doc:   "a pawn that is told to go where the way is free does go, also along a wall",
	Needs: sim.HasInput,
	Settings: []sim.Setting{
		{Name: "time", Default: 0.5, Min: 0.01, Max: maxTime, Doc: "the seconds for which it may get nowhere: time to turn round"},
		{Name: "share", Default: 0.02, Max: 1, Doc: "the part of the distance at full speed that counts as getting somewhere"},
		{Name: "clearance", Default: 0.5, Min: 0.01, Max: 1000, Doc: "the room, in cm, that a free way has on every side, beyond the game's skin"},
	},
	watch: watchProgress,
}

const (
	// leastWish is the smallest push on the stick that must move a pawn: games have dead zones.
	leastWish = 0.2
	// sameWay is the cosine of the angle, 10°, within which two wishes count as one.
	sameWay = 0.985
	// leastSlide is the sine of the smallest angle to a wall's normal, 20°, at which a pawn must slide along it.
	leastSlide = 0.34
	// unknownFactor is how much walking, crouching and a weapon together may slow a pawn whose rows have no cap.
	unknownFactor = 0.2
)

type progress struct {
	*ruleRun
	*track
	time             time.Duration
	share, clearance float64

	// The pawn has been told to go toward wish, and has stayed near start, for waited.
	wish, start geom.Vec3
	waited      time.Duration
	// halfway is where it was after half the time, speed the least that it was told to go at, and tallest the most that
	// its rows gave as its height.
	halfway        geom.Vec3
	speed, tallest float64
	// changing says that a box or another pawn was near during the wait, and may have been in the way for a part of it.
	changing bool
}

func watchProgress(rr *ruleRun, t *track) watcher {
	switch {
	case t.isBody() || t.role == sim.Simulated || t.entity.player.Static:
		return nil
	case !t.isSolid(rr) || !t.knowsFloors(rr):
		return t.unmeasured(rr)
	}
	v := rr.values
	return (&progress{ruleRun: rr, track: t, time: rr.seconds("time"), share: v["share"], clearance: v["clearance"] + t.traits.Skin + t.slack}).judge
}

func (w *progress) judge() {
	if w.dt == 0 && w.travelled {
		return
	}
	if !w.steady {
		w.turn()
	}
	speed := w.toldSpeed()
	if speed == 0 || !w.propelled() || !w.canTravel(w.ruleRun) {
		w.restart()
		return
	}
	if w.buried() || w.jammed {
		w.passOver(insideReason)
		w.restart()
		return
	}
	w.judged++
	if w.rides() {
		w.start, w.halfway = w.carried(w.base, w.start), w.carried(w.base, w.halfway)
	}
	w.speed, w.tallest = min(w.speed, speed), max(w.tallest, w.row.Height)
	if w.row.Pos.Dist(w.start) > w.enough() || w.thrown() || w.row.Mode != w.before.Mode {
		w.restart()
		return
	}
	w.changing = w.changing || w.jostled() || w.crowded(w.stretch())
	if w.waited < w.time/2 {
		w.halfway = w.row.Pos
	}
	if w.waited += w.dt; w.waited < w.time {
		return
	}
	// Where things move, the way must stay free in every row of a second wait.
	f, stuck := w.stall()
	if stuck && w.changing && w.waited < 2*w.time {
		return
	}
	if stuck {
		w.fail(w.row, f)
	}
	w.restart()
}

// turn starts the wait again if the wish has changed its direction, or may have within the tick.
func (w *progress) turn() {
	wish := w.row.Input.Wish()
	if wish.Unit().Dot(w.wish.Unit()) < sameWay || w.row.Ran > 1 && w.role == sim.Authority {
		w.restart()
		w.wish, w.waited = wish, -w.dt
	}
}

func (w *progress) restart() {
	w.start, w.waited, w.speed, w.tallest, w.changing = w.row.Pos, 0, math.Inf(1), 0, false
}

func (w *progress) enough() float64 { return w.share * w.speed * w.time.Seconds() }

// toldSpeed returns the speed that the input asks for, or zero if that is too little or unknown.
func (w *progress) toldSpeed() float64 {
	in := &w.row.Input
	push := min(1, math.Sqrt(in.Forward*in.Forward+in.Right*in.Right))
	switch {
	case push < leastWish:
		return 0
	case w.row.Has.All(sim.HasCap):
		return push * w.row.Cap
	case w.traits.MaxSpeed == 0:
		w.passOver(noTopSpeed)
	case w.entity.slowed:
		w.passOver("a penalty or a buff may stop it, and the rows have no cap")
		return 0
	}
	return push * w.traits.MaxSpeed * unknownFactor
}

// propelled reports whether the pawn is in a mode in which input has a grip on it.
func (w *progress) propelled() bool {
	if !isCommon(w.row.Mode) {
		w.passOver(ownModeReason)
	}
	if w.row.Has.All(sim.HasMode) {
		return w.row.Mode == sim.Walking || w.row.Mode == sim.Flying || w.row.Mode == sim.Swimming
	}
	return w.stance().holds
}

// stall looks for a free way, now that the pawn has got nowhere for the whole time.
func (w *progress) stall() (f sim.Finding, stuck bool) {
	first, second := w.halfway.Sub(w.start), w.row.Pos.Sub(w.halfway)
	const speedingUp = 1.5
	if gain := second.Dot(w.wish); gain > 0 && gain > speedingUp*first.Dot(w.wish) && second.Len() > w.enough()/10 {
		return f, false
	}
	moved, ahead := w.row.Pos.Dist(w.start), w.wish.Unit()
	if w.isFree(ahead) {
		return w.stuck("stuck", "the way ahead is free", moved, w.enough()), true
	}
	for _, c := range w.contacts {
		if c.Gap > 2*w.clearance || math.Abs(c.Normal.Z) >= w.walkableZ || c.Normal.Dot(ahead) >= 0 {
			continue
		}
		wall := c.Normal.Flat().Unit()
		along := ahead.AddScaled(wall, -ahead.Dot(wall))
		if enough := w.enough() * along.Len(); along.Len() >= leastSlide && moved < enough && w.isFree(along.Unit()) {
			return w.stuck("stuck on a wall", "the way along "+c.Face.Shape+" is free", moved, enough), true
		}
	}
	return f, false
}

func (w *progress) stuck(kind, way string, moved, enough float64) sim.Finding {
	message := fmt.Sprintf("it has got nowhere for %.2f s, though %s", w.waited.Seconds(), way)
	return tooLittle(kind, message, "travel", enough, moved, centimetres)
}

// pawnInTheWay reports whether another pawn is near enough to block a way, and not behind the pawn.
func (w *progress) pawnInTheWay(direction geom.Vec3) bool {
	const behind = -0.2 // the cosine of about 100°
	return slices.ContainsFunc(w.appendNeighbours(nil, w.stretch()+w.traits.MaxStep), func(other *track) bool {
		toward := other.row.Pos.Sub(w.row.Pos).Flat()
		_, tallest := other.heights()
		gap, _ := w.pawnGap(w.row.Pos, w.traits.Shape.Height+w.traits.MaxStep, other.row.Pos, tallest)
		play := other.stride + w.rideOf(other)
		return gap < 0 || !other.travelled || gap < w.stretch()+w.touchReach()+play && toward.Dot(direction) > behind*toward.Len()-w.rideOf(other)
	})
}

// stretch is how long a way must be to count.
func (w *progress) stretch() float64 { return max(2*w.enough(), w.traits.Shape.Radius/2) }

// isFree reports whether the pawn, with room to spare, could go some way in a horizontal direction.
func (w *progress) isFree(direction geom.Vec3) bool {
	hull, ok := w.roomyHull()
	move := direction.Scale(w.stretch())
	switch {
	case !ok || w.snags(move) || w.changing && (w.pawnInTheWay(direction) || w.pawnInTheWay(w.wish.Unit())):
		return false
	case !onFoot(w.row):
		// A game may or may not steer by pitch, so both ways must be free.
		sin, cos := geom.SinCos(w.row.Input.Pitch)
		return cos > leastSlide && w.passes(hull, move) && w.passes(hull, move.Scale(cos).Add(geom.V(0, 0, sin*move.Len()))) &&
			w.passes(hull, move.Scale(cos).Sub(geom.V(0, 0, sin*move.Len())))
	case w.walks(hull, move):
		return true
	}
	lift := geom.V(0, 0, w.traits.MaxStep)
	share, _ := w.site.Sweep(hull, lift)
	return w.walks(hull.Moved(lift.Scale(share*0.99)), move)
}

// snags reports whether a box is caught on something that juts out by less than the clearance. A capsule slips round that.
func (w *progress) snags(move geom.Vec3) bool {
	if !w.traits.Shape.Box {
		return false
	}
	hull, lift := w.hull.Grown(-w.limits.sunk), geom.V(0, 0, w.traits.MaxStep+w.limits.hover)
	share, _ := w.site.Sweep(hull, lift)
	return !w.passes(hull, move) && !w.passes(hull.Moved(lift.Scale(share*0.99)), move)
}

// roomyHull returns the hull with its clearance, nudged off what it touches.
func (w *progress) roomyHull() (oracle.Hull, bool) {
	shape := w.traits.Shape
	if w.row.Has.All(sim.HasHeight) {
		shape.Height = w.tallest
	}
	hull := oracle.Pawn(shape, w.row.Pos, 0).Grown(w.clearance)
	var contacts []oracle.Contact
	for range 4 {
		contacts = w.site.AppendContacts(contacts[:0], hull, 0)
		deepest := oracle.Nearest(contacts)
		if deepest.Gap >= 0 {
			return hull, true
		}
		if onFoot(w.row) && deepest.Normal.Z < -w.walkableZ { // a walker that hovers need not duck
			break
		}
		hull = hull.Moved(deepest.Normal.Scale(w.clearance/10 - deepest.Gap))
	}
	return hull, false
}

func (w *progress) passes(hull oracle.Hull, move geom.Vec3) bool {
	share, _ := w.site.Sweep(hull, move)
	return share == 1
}

// walks reports whether the hull can make a move at its height, over floors that are each within a step of the last.
func (w *progress) walks(hull oracle.Hull, move geom.Vec3) bool {
	stands := w.stance()
	if !stands.holds || !w.passes(hull, move) {
		return false
	}
	const samples = 16
	depth := hull.Feet().Z - w.row.Pos.Z + w.traits.MaxStep + w.limits.hover + 2*w.clearance
	lowest := stands.height
	for i := range samples + 1 {
		landed, floor, _ := w.site.Drop(hull.Moved(move.Scale(float64(i)/samples)), depth, w.walkableZ)
		if floor.Face == nil || !w.liesOnWalkable(landed) {
			return false
		}
		step := floor.Point.Z - lowest
		if step > max(w.traits.MaxStep-w.clearance, w.clearance/10) || step > w.clearance/10 && floor.Face.NoStepUp {
			return false
		}
		lowest = min(lowest, floor.Point.Z)
	}
	return true
}

// liesOnWalkable reports whether the hull lies on a face that is safely walkable, if only on its edge.
func (w *progress) liesOnWalkable(landed oracle.Hull) bool {
	for _, c := range w.site.AppendContacts(nil, landed, w.clearance/100) {
		if c.Normal.Z > leastSlide/10 && c.Face.Up.Z >= w.walkableZ+slopeLatitude {
			return true
		}
	}
	return false
}
