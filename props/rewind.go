package props

import (
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// rewindRule holds each of the server's `rewinds` to the target's row in the tick in which the shooter's row has the
// `shot` event. They may differ by how far the server's path bends between two snapshots. A view older than `MaxRewind` is
// rewound that far. It needs the fields `move`, `events` and `rewinds`.
//
// Kinds: elsewhere, too far back.
var rewindRule = Rule{
	Name: "rewind",
	Doc:  "the server rewinds a shot's targets to where the shooter saw them",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 1, Max: maxLength, Doc: "cm granted beyond what rounding and the gaps between snapshots explain"},
	},
	optIn:     true,
	looksBack: true,
	watch:     watchRewind,
}

// shots are a player's shots that only one side has shown so far.
type shots struct {
	aimed queue[aim]
	run   queue[shotOnServer]
}

// aim is what a client showed in the tick in which it fired. That tick made the moves after first, up to last.
type aim struct {
	first, last int64
	start       time.Duration
	seen        []sim.Rewind
}

// shotOnServer is one rewind, with the server's row and the start of its tick.
type shotOnServer struct {
	sim.Rewind
	row   sim.Row
	start time.Duration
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
		if len(t.row.Rewinds) == 0 && !noticed(t.row, sim.Shot) || t.diverged {
			return
		}
		if t.role == sim.Autonomous {
			w.noteAim()
		} else {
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
	a := aim{first: row.Move - max(row.Ran, 1), last: row.Move, start: w.node.start}
	if w.before != nil {
		a.first = w.before.Move
	}
	for _, other := range w.node.tracks {
		if other.role == sim.Simulated && other.row.Time == row.Time && !other.broken {
			a.seen = append(a.seen, sim.Rewind{Target: other.entity.name, Pos: other.row.Seen()})
		}
	}
	w.aimed.push(a, maxShots)
}

func (w *rewind) noteShots() {
	if !w.row.Has.All(sim.HasRewinds) {
		w.passOver("the rows have no field rewinds, which shows where the server put a shot's targets")
	}
	for _, r := range w.row.Rewinds {
		at := sim.Row{Node: w.row.Node, Tick: w.row.Tick, Time: w.row.Time, Entity: w.row.Entity, Role: w.role, Pos: w.row.Pos}
		w.run.push(shotOnServer{r, at, w.node.start}, maxShots)
	}
}

func (w *rewind) pair() {
	for len(w.run.all()) > 0 && len(w.aimed.all()) > 0 {
		switch shot, a := &w.run.all()[0], &w.aimed.all()[0]; {
		case shot.Move > a.last:
			w.aimed.drop(1)
		case shot.Move <= a.first:
			w.passOver("the shooter's row of that move has no shot event")
			w.run.drop(1)
		default:
			if i := slices.IndexFunc(a.seen, func(r sim.Rewind) bool { return r.Target == shot.Target }); i >= 0 {
				w.judge(shot, a, a.seen[i].Pos)
			}
			w.run.drop(1)
		}
	}
}

func (w *rewind) judge(shot *shotOnServer, a *aim, seen geom.Vec3) {
	target, client := w.entities[shot.Target], w.entity.own.node
	if target == nil || target.server == nil {
		w.passOver("there are no rows of the server for the target")
		return
	}
	// The shooter saw a blend of two snapshots from this span.
	newest := w.heardDown(client, a.start)
	shown := sim.Span{From: w.oldestShown(client, target, newest), To: a.start}
	samples := target.path.during(shown)
	if samples == nil {
		w.passOver(silentLink)
		return
	}
	w.judged++
	miss := shot.Pos.Dist(seen)
	c := courseOf(samples)
	allowed := w.tolerance + chordError(&c, w.heardGap(client, a.start), !interpolates(target.replica))
	if limit := w.traits.MaxRewind; limit > 0 {
		tick := target.server.node.longest.length
		oldest := shot.start - limit
		if w.judgeReach(shot, target, oldest-tick); shown.From < oldest+tick && miss > allowed {
			// The shooter's view may have been older than the server goes back, and then it must go as far as it can.
			edge := target.path.during(sim.Span{From: oldest - tick, To: oldest + tick})
			behind := target.path.during(sim.Span{From: shown.From, To: oldest + tick})
			if edge == nil || offsetFromPath(edge, shot.Pos, 0, 0, 0) <= w.tolerance && offsetFromPath(behind, seen, 0, 0, 0) <= allowed {
				return
			}
		}
	}
	if miss > allowed {
		message := fmt.Sprintf("for the shot of move %d the server put %q %.1f cm from where the shooter saw it", shot.Move, shot.Target, miss)
		w.fail(&shot.row, tooMuch("elsewhere", message, "rewinds", allowed, miss, centimetres))
	}
}

// judgeReach asks that the target was at the place no earlier than the server may go back.
func (w *rewind) judgeReach(shot *shotOnServer, target *entity, oldest time.Duration) {
	reach := target.path.during(sim.Span{From: oldest, To: shot.row.Time})
	if reach == nil {
		return
	}
	runOn := w.snapshotGap().Seconds()
	if off := offsetFromPath(reach, shot.Pos, runOn, 0, w.tolerance); off > w.tolerance && interpolates(target.replica) {
		if c := courseOf(reach); off > w.tolerance+chordError(&c, w.snapshotGap(), false) {
			message := fmt.Sprintf("the server put %q where it has not been within the game's MaxRewind", shot.Target)
			w.fail(&shot.row, tooMuch("too far back", message, "rewinds", w.tolerance, off, centimetres))
		}
	}
}

func interpolates(r sim.Replica) bool { return r.Method == sim.Interpolates || r.Method == sim.Holds }

// chordError bounds how far a straight line between two snapshots, at most a gap apart, can be from the path at the same
// time. The server may rewind along either. A client that runs on from one snapshot can be four times as far off.
func chordError(c *course, gap time.Duration, runsOn bool) float64 {
	bend := c.paces.Max.Dist(c.paces.Min) * gap.Seconds()
	if runsOn {
		return c.teleports + bend + c.spread()*gap.Seconds()
	}
	return c.teleports + bend/4
}
