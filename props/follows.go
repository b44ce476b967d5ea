package props

import (
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// followsRule lets a copy of a pawn or body be as old as the link, the snapshot rate and its declared `sim.Replica`
// explain. It may stray from the server's path over that time by as much as the server's velocity changed, for as long as
// it has run on by itself. Its velocity, heading, mode, height and cap are ones that the server had in that time. It
// doesn't stall or leap by more than the jitter while the server goes steadily, runs on rightly between snapshots, hides a
// jump in the declared time, and comes and goes with the server's entity. One that interpolates trails by no more than
// its declared delay and the link's, and doesn't glide along a teleport. One with a declared `Steering` follows its
// snapshot's input by that law. It needs the server's rows and a client's.
//
// Kinds: off the path, off its base, wrong snapshot, stale, behind its forecast, velocity, heading, mode, height, cap,
// stutter, too late, off its velocity, steering, gravity, bad smoothing, slow smoothing, not smoothed, smoothed too far,
// teleport smoothed, missing, ghost, flicker.
var followsRule = Rule{
	Name: "proxy-follows",
	Doc:  "what a client shows of another entity stays near the server's path, within the link's delay, and moves smoothly",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 1, Max: maxLength, Doc: "cm granted beyond what rounding and running on from a snapshot explain"},
		{Name: "delay", Default: 0.25, Max: maxTime, Doc: "the seconds by which a copy may trail the newest snapshot, if the game declares no method"},
	},
	optIn:     true,
	looksBack: true,
	watch:     watchFollows,
}

// view is one row of a client's copy. It waits to be judged until the server's rows have caught up with it.
type view struct {
	pose
	tick, move  int64
	start, time time.Duration
	has         sim.RowFields
	// offset goes from its position to where it is shown. follows says that the fields for the row before are set.
	offset, offsetBefore, posBefore geom.Vec3
	follows                         bool
	// cut says that its position was set, and placed that the row tells to where: set.
	cut, placed bool
	set         geom.Vec3
	// heard is the start of the last tick in which it was cut, if marks says that its snapshots show so.
	heard time.Duration
	marks bool
	// pushed says that a pawn or a wall may have changed its course since, and carry is the speed of the boxes near it.
	pushed bool
	carry  float64
	// plain says that the level did nothing to it but hold it up.
	plain bool
	// kicked is how far a body may have been knocked on this client alone.
	kicked                   float64
	base                     *sim.Box
	baseTime, baseTimeBefore time.Duration
}

type follows struct {
	*ruleRun
	*track
	replica   sim.Replica
	tolerance float64
	delay     time.Duration

	latest  view
	waiting queue[view]
	knock   knock
	// carryBefore is the speed of the moving boxes near the row before, and carriedAt when one was last near.
	carryBefore float64
	carriedAt   time.Duration
	pace        pace
	// steering is nil unless the game declares how the copy runs on.
	steering *steering
	// course sums up the samples from first to last, and local holds them as a base would see them.
	course      course
	first, last int64
	local       []sample
}

// maxViews bounds the rows that wait for the server's. It is a long hitch at the fastest frame rate.
const maxViews = 2048

func watchFollows(rr *ruleRun, t *track) watcher {
	switch {
	case t.role == sim.Autonomous || t.entity.replica.Method == sim.Unsynced:
		return nil
	case t.role == sim.Authority:
		return (&presence{ruleRun: rr, track: t, since: t.row.Time}).judge
	}
	w := &follows{ruleRun: rr, track: t, replica: t.entity.replica, delay: rr.seconds("delay"), first: math.MinInt64}
	if t.isBody() && t.entity.body == nil {
		w.replica = sim.Replica{}
	}
	w.tolerance = rr.values["tolerance"] + 2*t.slack + w.rounding()
	if w.steers() {
		w.steering = &steering{}
	}
	return w.take
}

// rounding is how far the wire may move a position.
func (w *follows) rounding() float64 {
	if w.isBody() {
		return w.traits.BodyWireStep
	}
	return w.traits.WireStep
}

func (w *follows) take() {
	server := w.entity.server
	switch {
	case w.diverged:
		w.passOver(leftRecording)
		return
	case w.before == nil && !w.track.first && w.tapped && server != nil:
		w.judgeReturn()
	}
	w.look()
	if w.waiting.push(w.latest, maxViews); server == nil {
		if len(w.waiting.all()) == maxViews || w.row.Time-w.waiting.all()[0].time > pathMemory/5 {
			w.waiting.drop(1)
			w.passOver(noServer)
		}
		w.skip(noServer)
		return
	}
	w.judgeFlight()
	for len(w.waiting.all()) > 0 && w.waiting.all()[0].start < server.node.end {
		w.judge(&w.waiting.all()[0])
		w.waiting.drop(1)
	}
}

// look makes the newest row the latest view.
func (w *follows) look() {
	row, v := w.row, &w.latest
	v.follows, v.offsetBefore, v.posBefore, v.baseTimeBefore = w.before != nil, v.offset, v.pos, v.baseTime
	v.pose, v.offset = poseOf(row), row.Seen().Sub(row.Pos)
	v.tick, v.move, v.start, v.time, v.has = row.Tick, row.Move, w.node.start, row.Time, row.Has
	v.cut, v.placed, v.set = row.Cut, row.Cut && len(row.Via) > 0, row.Pos
	if v.placed {
		v.set = row.Via[0]
	}
	// A body's copy is also cut when its strategy nudges it.
	method := w.replica.Method
	if row.Cut && !w.track.first && (method == sim.Holds || method == sim.Extrapolates || method == sim.Simulates) {
		v.heard, v.marks, v.pushed, v.carry = v.start, true, false, w.carryBefore
	}
	w.carryBefore = w.surroundings.Speed
	v.marks = v.marks && v.follows
	if !v.marks && v.time-w.carriedAt > pathMemory/5 {
		v.carry = 0
	}
	if w.surroundings.Speed > 0 {
		w.carriedAt = v.time
	}
	v.carry, v.base, v.baseTime = max(v.carry, w.surroundings.Speed), w.ridden(), boxTime(row)
	if !w.isBody() {
		v.pushed = v.pushed && (v.marks || method == sim.Simulates && w.marksCuts) || w.mayRunOn() && w.mayBePushed()
		v.plain = w.steering != nil && w.isPlain()
	} else if w.replica.Collides {
		v.kicked = w.knock.note(w)
	}
}

// mayRunOn reports whether the copy may be ahead of its newest snapshot.
func (w *follows) mayRunOn() bool { return !interpolates(w.replica) }

// sighting is a view, with what the server did while the news of it was on its way.
type sighting struct {
	*view
	samples []sample
	*course
	// age is the time since the oldest of the samples, and runOn for how long the copy may have run on by itself.
	age, runOn float64
	// from is the time that the samples start at, and heard that of the newest snapshot that must have arrived.
	from, heard time.Duration
}

func (w *follows) judge(v *view) {
	path, server := &w.entity.path, w.entity.server
	heard := w.heardDown(w.node, v.start)
	if server.row.Time < server.node.start && server.row.Time < w.oldestShown(w.node, w.entity, v.start, heard)-w.undeclared() {
		w.judgeGhost(v)
		return
	}
	newest, ranOn := w.newestHeard(v, heard)
	from := w.oldestShown(w.node, w.entity, v.start, newest) - w.undeclared()
	samples := path.during(sim.Span{From: from, To: v.time})
	if samples == nil || v.time-from > pathMemory && !path.whole {
		w.passOver(silentLink)
		return
	}
	w.judged++
	if first, last := samples[0].tick, samples[len(samples)-1].tick; first != w.first || last != w.last {
		w.course, w.first, w.last = courseOf(samples), first, last
	}
	// A snapshot leaves at the start of the tick whose end it shows.
	age := v.time - max(from-server.node.longest.length, 0)
	s := sighting{view: v, samples: samples, course: &w.course, age: max(age, v.time-v.start).Seconds(), from: from, heard: heard}
	if w.mayRunOn() {
		s.runOn = min(ranOn.Seconds()+w.undeclared().Seconds(), s.age)
	}
	w.judgeNews(v, heard)
	w.judgePlace(&s)
	w.judgeState(&s)
	w.judgePace(&s)
	if w.steering != nil {
		w.judgeSteering(&s)
	}
	if !w.isBody() && w.replica.Smoothing > 0 {
		w.judgeSmoothing(&s)
	}
}

// undeclared is the delay granted to a copy of which the game has said nothing.
func (w *follows) undeclared() time.Duration {
	if w.replica.Method == "" && (w.replica.Smoothing == 0 || w.isBody()) {
		return w.delay
	}
	return 0
}

// newestHeard narrows down, by what the row shows, the time of the copy's newest snapshot and how long ago it came.
func (w *follows) newestHeard(v *view, heard time.Duration) (newest, since time.Duration) {
	down := &w.linkOf(w.node).Down
	newest, since = heard, v.time-heard-w.leastTrip(w.node)
	if v.marks {
		// A snapshot waits for the client's next tick.
		newest = max(newest, v.heard-w.node.longest.length-worstTrip(down, v.heard))
		since = min(since, v.time-v.heard)
	}
	if v.has.All(sim.HasMove) && w.replica.Delay == 0 && w.replica.Method != sim.Interpolates {
		newest = max(newest, w.entity.path.reached(v.move))
	}
	return newest, since
}

// at returns enough of the view's row to place a finding.
func (w *follows) at(v *view) *sim.Row {
	return &sim.Row{Node: w.node.name, Tick: v.tick, Time: v.time, Entity: w.entity.name, Role: w.role, Pos: v.pos}
}

// judgeNews asks that the copy has a snapshot as new as the link must have brought.
func (w *follows) judgeNews(v *view, heard time.Duration) {
	path := &w.entity.path
	if !v.has.All(sim.HasMove) || path.changed <= heard {
		return
	}
	from := w.oldestShown(w.node, w.entity, v.start, heard) - w.undeclared()
	if due := path.during(sim.Span{From: from, To: from}); due != nil && due[0].time <= from && v.move < due[0].move && due[0].vel != (geom.Vec3{}) {
		w.fail(w.at(v), tooMuch("stale", "it has not taken a snapshot that must have arrived", "moves behind", 0, float64(due[0].move-v.move), "moves"))
	}
}
