package props

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// rewindRule holds each of the server's `rewinds` to the target's row in the tick in which the shooter's row has the
// `shot` event. They may differ by how far the server's path bends between two snapshots. A view older than `MaxRewind` is
// rewound that far. With `AimsAtLastFrame` the view is that of the tick before. No pawn within 30° of the aim is left out.
// It needs the fields `move`, `events` and `rewinds`.
//
// Kinds: elsewhere, too far back, left out.
var rewindRule = Rule{
	Name: "rewind",
	Doc:  "the server rewinds a shot's targets to where the shooter saw them",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 1, Max: maxLength, Doc: "cm granted beyond what rounding and the gaps between snapshots explain"},
	},
	gain:      "would pair a client's shot with the server's",
	optIn:     true,
	looksBack: true,
	watch:     watchRewind,
}

// shots are a player's shots that only one side has shown so far.
type shots struct {
	aimed queue[aim]
	run   queue[volley]
	// reported says that the server's rows have had rewinds.
	reported bool
}

// aim is what a client showed when it fired. That tick made the moves after first, up to last.
type aim struct {
	first, last int64
	start       time.Duration
	from        geom.Vec3
	input       sim.Input
	seen        []sim.Rewind
}

// volley is the shots of one of the server's ticks, which ran the moves after first, up to last.
type volley struct {
	first, last int64
	start       time.Duration
	// row has the rewinds, and enough else to place a finding.
	row sim.Row
}

// maxShots bounds the shots that wait for the other side.
const maxShots = 1024

type rewind struct {
	*ruleRun
	*track
	*shots
	tolerance float64
}

func watchRewind(rr *ruleRun, t *track) watcher {
	if t.isBody() || t.role == sim.Simulated {
		return nil
	}
	rr.skip("no shot has both a shot event in the shooter's row and rewinds in the server's")
	w := &rewind{rr, t, &t.entity.shots, rr.values["tolerance"] + 2*(t.slack+t.traits.WireStep)}
	return func() {
		switch {
		case t.diverged:
			return
		case t.role == sim.Autonomous:
			w.noteAim()
		case len(t.row.Rewinds) > 0 || noticed(t.row, sim.Shot):
			w.noteShots()
		}
		w.pair()
	}
}

func (w *rewind) noteAim() {
	row := w.row
	if !slices.ContainsFunc(row.Events, func(n sim.Notice) bool { return n.Kind == sim.Shot && !n.Repeat }) || !w.has(row, sim.HasMove) {
		return
	}
	a := aim{first: w.moveBefore(), last: row.Move, start: w.node.start, from: row.Pos, input: row.Input}
	lastFrame := w.traits.AimsAtLastFrame
	if lastFrame {
		a.start -= w.node.longest.length
	}
	for _, other := range w.node.tracks {
		shown := other.row
		if lastFrame {
			shown = other.before
		}
		if other.role == sim.Simulated && other.row.Time == row.Time && !other.broken && shown != nil {
			a.seen = append(a.seen, sim.Rewind{Target: other.entity.name, Pos: shown.Seen()})
		}
	}
	w.aimed.push(a, maxShots)
}

// moveBefore returns the count of moves at the start of the tick.
func (w *rewind) moveBefore() int64 {
	if w.before != nil {
		return w.before.Move
	}
	return w.row.Move - max(w.row.Ran, 1)
}

func (w *rewind) noteShots() {
	row := w.row
	if w.reported = w.reported || row.Has.All(sim.HasRewinds); !w.reported {
		if len(w.node.tracks) > 1 {
			w.passOver("the rows have no field rewinds, which shows where the server put a shot's targets")
		}
		return
	}
	v := volley{first: w.moveBefore(), last: row.Move, start: w.node.start}
	if !row.Has.All(sim.HasMove) {
		v.first = math.MaxInt64
	}
	for _, r := range row.Rewinds {
		v.first, v.last = min(v.first, r.Move-1), max(v.last, r.Move)
	}
	v.row = sim.Row{Node: row.Node, Tick: row.Tick, Time: row.Time, Entity: row.Entity, Role: w.role, Pos: row.Pos, Rewinds: row.Rewinds}
	if v.first < v.last {
		w.run.push(v, maxShots)
	}
}

// pair judges the volleys of whose moves the client's rows have come.
func (w *rewind) pair() {
	own := w.entity.own
	for own != nil && len(w.run.all()) > 0 && w.run.all()[0].last <= own.row.Move {
		v := &w.run.all()[0]
		for len(w.aimed.all()) > 0 && w.aimed.all()[0].last <= v.first {
			w.aimed.drop(1)
		}
		w.judgeVolley(v, w.aimed.all())
		w.run.drop(1)
	}
}

func (w *rewind) judgeVolley(v *volley, aims []aim) {
	for _, r := range v.row.Rewinds {
		i := slices.IndexFunc(aims, func(a aim) bool { return a.first < r.Move && r.Move <= a.last })
		if i < 0 {
			w.passOver("the shooter's row of that move has no shot event")
		} else if j := indexOfTarget(aims[i].seen, r.Target); j >= 0 {
			w.judge(v, r, &aims[i], aims[i].seen[j].Pos)
		}
	}
	if len(aims) > 0 && aims[0].first < v.last {
		w.judgeLeftOut(v, &aims[0])
	}
}

func indexOfTarget(rewinds []sim.Rewind, name string) int {
	return slices.IndexFunc(rewinds, func(r sim.Rewind) bool { return r.Target == name })
}

// judgeLeftOut looks for a pawn in the line of fire that the server didn't rewind. It may leave out those to the side.
func (w *rewind) judgeLeftOut(v *volley, a *aim) {
	const cone = 0.87 // the cosine of 30°
	sin, cos := geom.SinCos(a.input.Pitch)
	facing := geom.V(cos, 0, sin).Turn(a.input.Yaw)
	for _, seen := range a.seen {
		target, way := w.entities[seen.Target], seen.Pos.Sub(a.from)
		if target == nil || target.server == nil || target.server.isBody() || target.server.row.Time < v.row.Time ||
			!w.entity.own.row.Has.All(sim.HasInput) || way.Dot(facing) <= cone*way.Len() || indexOfTarget(v.row.Rewinds, seen.Target) >= 0 {
			continue
		}
		w.judged++
		w.fail(&v.row, mismatch("left out", fmt.Sprintf("the shooter saw %q ahead of it, and the server judged the shot without it", seen.Target)))
	}
}

func (w *rewind) judge(v *volley, r sim.Rewind, a *aim, seen geom.Vec3) {
	target, client := w.entities[r.Target], w.entity.own.node
	if target == nil || target.server == nil {
		w.passOver("there are no rows of the server for the target")
		return
	}
	// The shooter saw a blend of two snapshots from this span.
	heard := w.heardDown(client, a.start)
	shown := sim.Span{From: w.oldestShown(client, target, a.start, heard), To: a.start + client.longest.length}
	samples := target.path.during(shown)
	if samples == nil {
		w.passOver(silentLink)
		return
	}
	w.judged++
	c, miss := courseOf(samples), r.Pos.Dist(seen)
	// The server may rewind along the path or along the client's straight line.
	gap := w.shownGap(client, shown.From, a.start)
	allowed := w.tolerance + chordError(&c, gap, !interpolates(target.replica)) + c.speed*w.overrun(client, target, heard, shown.To)
	if c.cut {
		// The client holds the snapshot from before a teleport, while the server's path goes on.
		allowed += c.teleports + c.speed*gap.Seconds()
	}
	// A game may date a tick's state by its start, and then a long tick's way is made in the time of the one before.
	allowed += farthestCorner(c.paces) * tickSpread(samples, target.server.node).Seconds()
	tick := target.server.node.longest.length
	if !interpolates(target.replica) {
		// A copy that runs on may be shown at a time that the server has not reached.
		allowed += c.speed * (tick + client.longest.length).Seconds()
	}
	if limit := w.traits.MaxRewind; limit > 0 {
		oldest := v.start - limit
		if w.judgeReach(v, r, target, oldest-tick); shown.From < oldest+tick && miss > allowed {
			// The shooter's view may have been older than the server goes back, and then it must go as far as it can.
			edge := target.path.during(sim.Span{From: oldest - tick, To: oldest + tick})
			behind := target.path.during(sim.Span{From: shown.From, To: oldest + tick})
			if edge == nil || offsetFromPath(edge, r.Pos, 0, 0, 0) <= w.tolerance && offsetFromPath(behind, seen, 0, 0, 0) <= allowed {
				return
			}
		}
	}
	if miss > allowed {
		message := fmt.Sprintf("for the shot of move %d the server put %q %.1f cm from where the shooter saw it", r.Move, r.Target, miss)
		w.fail(&v.row, tooMuch("elsewhere", message, "rewinds", allowed, miss, centimetres))
	}
}

// judgeReach asks that the target was at the place no earlier than the server may go back.
func (w *rewind) judgeReach(v *volley, r sim.Rewind, target *entity, oldest time.Duration) {
	reach := target.path.during(sim.Span{From: oldest, To: v.row.Time})
	if reach == nil || !interpolates(target.replica) {
		return
	}
	off := offsetFromPath(reach, r.Pos, w.snapshotGap().Seconds(), 0, w.tolerance)
	if off <= w.tolerance {
		return
	}
	c := courseOf(reach)
	allowed := w.tolerance + c.teleports + chordError(&c, w.snapshotGap(), false)
	if c.longestTeleport > target.replica.SnapDistance {
		allowed -= c.longestTeleport // it was never on the way
	}
	if off > allowed {
		message := fmt.Sprintf("the server put %q where it has not been within the game's MaxRewind", r.Target)
		w.fail(&v.row, tooMuch("too far back", message, "rewinds", allowed, off, centimetres))
	}
}
