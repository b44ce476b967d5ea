package props

import (
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/link"
)

// proxyPathRule asks that a proxy's `move` never goes back. While the server's recent headings lie within half a circle,
// the proxy's stays among them. It needs the field `move` or `rot`.
//
// Kinds: back in time, long way round.
var proxyPathRule = Rule{
	Name: "proxy-path",
	Doc:  "a proxy never goes back in time or turns the long way round",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 10, Max: 180, Doc: "the degrees by which a proxy may overshoot the headings that the server had"},
		{Name: "memory", Default: 1, Max: 10, Doc: "how far, in seconds, a proxy's heading may trail the server's beyond the link's delay"},
	},
	gain:  "would show a proxy that takes an older snapshot after a newer one",
	watch: watchProxyPath,
}

// headings is the recent past of a pawn's yaw on the server, as the range that it covered in each slice of time. The
// yaw is unwound, so that it has no jump at 360.
type headings struct {
	known bool
	// since is when the rows began, and slice the number of the newest.
	since  time.Duration
	slice  int64
	yaw    float64
	ranges [headingSlices]sim.Range
}

const (
	headingSlices = 64
	headingSlice  = 250 * time.Millisecond
)

func (h *headings) add(t *track) {
	slice := int64(max(t.row.Time, 0) / headingSlice)
	if t.before == nil || !h.known {
		h.known, h.since, h.slice, h.yaw = true, t.row.Time, slice-1, t.row.Rot.Yaw()
	}
	for h.slice = max(h.slice, slice-headingSlices); h.slice < slice; {
		h.slice++
		h.ranges[h.slice%headingSlices] = sim.Range{Min: h.yaw, Max: h.yaw}
	}
	if t.before != nil && t.row.Rot != t.before.Rot {
		h.yaw += geom.WrapAngle(t.row.Rot.Yaw() - h.yaw)
		r := &h.ranges[slice%headingSlices]
		r.Min, r.Max = min(r.Min, h.yaw), max(r.Max, h.yaw)
	}
}

// covered returns the range of yaws from a time on, if that is known.
func (h *headings) covered(from time.Duration, whole bool) (sim.Range, bool) {
	if whole {
		from = max(from, h.since)
	}
	first := int64(max(from, 0) / headingSlice)
	if !h.known || from < h.since || h.slice-first >= headingSlices {
		return sim.Range{}, false
	}
	all := sim.Range{Min: h.yaw, Max: h.yaw}
	for slice := first; slice <= h.slice; slice++ {
		r := h.ranges[slice%headingSlices]
		all.Min, all.Max = min(all.Min, r.Min), max(all.Max, r.Max)
	}
	return all, true
}

type proxyPath struct {
	*ruleRun
	*track
	tolerance float64
	memory    time.Duration
	// unseen is a turn that ran ahead of the server's rows, as in a long server tick, and is judged when they come.
	unseen     *sim.Row
	unseenFrom geom.Quat
	// spin is that of a moving box which was last near at spunAt. A proxy may turn with it ahead of the server's news.
	spin   float64
	spunAt time.Duration
}

func watchProxyPath(rr *ruleRun, t *track) watcher {
	switch {
	case t.isBody():
		return nil
	case t.role == sim.Authority:
		return func() {
			if t.row.Has.All(sim.HasRot) {
				t.entity.headings.add(t)
			}
		}
	case t.role == sim.Simulated:
		return (&proxyPath{ruleRun: rr, track: t, tolerance: rr.values["tolerance"], memory: rr.seconds("memory")}).judge
	}
	return nil
}

func (w *proxyPath) judge() {
	before, row := w.before, w.row
	if before == nil {
		w.unseen = nil
		return
	}
	turns := (row.Has & before.Has).All(sim.HasRot) && w.entity.server != nil && !w.diverged
	if turns || w.has(row, sim.HasMove) {
		if w.judged++; (row.Has & before.Has).All(sim.HasMove) && row.Move < before.Move {
			w.fail(row, sim.Finding{
				Kind: "back in time", Message: "it took a snapshot older than one that it had",
				Field: "move", Want: fmt.Sprint("at least ", before.Move), Got: fmt.Sprint(row.Move),
				Size: float64(before.Move - row.Move), Unit: "moves",
			})
		}
	}
	if turns {
		w.judgeTurn()
	}
}

// halfTurn is the angle from which either way round may be the shorter, once the wire has rounded both headings.
const halfTurn = 180 - coarsestAngle

// judgeTurn rests on this: a blend of headings that all lie within half a circle stays among them, if it goes the
// short way.
func (w *proxyPath) judgeTurn() {
	if w.unseen != nil && w.entity.server.row.Time >= w.unseen.Time {
		if fault := w.strays(w.unseen, w.unseenFrom); fault.Kind != "" {
			w.fail(w.unseen, fault)
		}
		w.unseen = nil
	}
	if w.unseen != nil || w.row.Rot == w.before.Rot {
		return
	}
	if w.surroundings.Movers > 0 {
		w.spin, w.spunAt = max(w.spin, math.Abs(w.surroundings.Mover.Spin)), w.row.Time
	} else if w.row.Time-w.spunAt > w.memory {
		w.spin = 0
	}
	if w.strays(w.row, w.before.Rot).Kind != "" {
		row := *w.row
		w.unseen, w.unseenFrom = &row, w.before.Rot
	}
}

func (w *proxyPath) strays(row *sim.Row, from geom.Quat) sim.Finding {
	span := sim.Span{From: row.Time - backlogMemory, To: row.Time}
	since := row.Time - w.memory - link.WorstDelay(w.node.player.Link.Down, span)
	covered, known := w.entity.headings.covered(since, w.entity.whole)
	if !known || covered.Max-covered.Min >= halfTurn || w.node.troubled > since {
		return sim.Finding{}
	}
	middle := (covered.Min + covered.Max) / 2
	start := middle + geom.WrapAngle(from.Yaw()-middle)
	low, high := min(covered.Min, start), max(covered.Max, start)
	middle = (low + high) / 2
	yaw := row.Rot.Yaw()
	excess := math.Abs(geom.WrapAngle(yaw-middle)) - (high-low)/2 - w.tolerance - w.spin*(row.Time-w.heardDown(w.node, row.Time)).Seconds()
	if high-low >= halfTurn || excess <= 0 {
		return sim.Finding{}
	}
	return sim.Finding{
		Kind: "long way round", Message: "it turned away from every heading that the server had",
		Field: "yaw", Want: number(geom.WrapAngle(low)) + " to " + number(geom.WrapAngle(high)), Got: number(yaw),
		Size: excess, Unit: inDegrees,
	}
}
