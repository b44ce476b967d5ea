package props

import (
	"fmt"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// tunnellingRule follows the bottom and top of the shape from row to row, through `via`. If a line crosses a surface, it
// searches for a way round that the entity had time for, so a game need not report the corners of its path. Of what is
// inside the level, the centre is followed, and may leave only through what it is in. It needs the trait `Shape`.
//
// Kinds: through a surface, pushed through a surface.
var tunnellingRule = Rule{
	Name: "no-tunnelling",
	Doc:  "no path between two rows crosses a surface",
	Settings: []sim.Setting{
		{Name: "tolerance", Max: maxLength, Doc: "a detour, in cm, that the path may have made beyond what its speed and a step allow"},
		allStrategies,
	},
	watch: watchTunnelling,
}

type tunnelling struct {
	*ruleRun
	*track
	tolerance float64
	path      []geom.Vec3
}

func watchTunnelling(rr *ruleRun, t *track) watcher {
	switch {
	case !t.collides(rr):
		return nil
	case !t.isSolid(rr):
		return t.unmeasured(rr)
	}
	return (&tunnelling{ruleRun: rr, track: t, tolerance: rr.values["tolerance"] + 2*t.slack}).judge
}

func (w *tunnelling) judge() {
	w.path = w.path[:0]
	if w.travelled {
		w.path = append(w.path, w.before.Pos)
	} else if at, ok := w.placedAt(); ok && w.isInside(at) {
		w.path = append(w.path, at)
	} else if len(w.row.Via) == 0 {
		// A row that was set and not stepped has no path.
		if w.dt > 0 && (w.before == nil || w.before.Pos != w.row.Pos) || !w.marksCuts {
			w.passOverPath(w.ruleRun)
		}
		return
	}
	w.judged++
	if w.tooShortToCross() {
		return
	}
	w.path = append(append(w.path, w.row.Via...), w.row.Pos)
	if w.buried() || !w.travelled && w.isInside(w.path[0]) {
		w.judgeWayOut()
	} else if shape, leg := w.barrier(); shape != "" {
		w.through("through a surface", "it went through", shape, w.path[leg])
	}
}

func (w *tunnelling) isInside(at geom.Vec3) bool {
	return !w.site.Clear(w.hullAt(at).Grown(-w.allowedDepth()))
}

// through has the length of the jump as its size.
func (w *tunnelling) through(kind, did, shape string, from geom.Vec3) {
	w.fail(w.row, sim.Finding{
		Kind: kind, Message: fmt.Sprintf("%s %s, from %s to %s", did, shape, place(from), place(w.row.Pos)),
		Size: from.Dist(w.row.Pos), Unit: centimetres,
	})
}

// judgeWayOut follows the centre of what is inside the level. It may leave what it is in, but not through anything else.
func (w *tunnelling) judgeWayOut() {
	for i, to := range w.path[1:] {
		from := w.path[i]
		hull := w.hullAt(from)
		if w.site.Crossing(hull.Centre, w.hullAt(to).Centre) == nil {
			continue
		}
		open := w.site.WaysOut(hull, to.Z < from.Z, w.walkableZ)
		passage := oracle.Passage{From: hull.Centre, To: w.hullAt(to).Centre, Radius: hull.Core(), Detour: w.detour(), Open: open}
		if face := w.site.Barrier(passage); face != nil {
			w.through("pushed through a surface", "it was pushed out through", face.Shape, from)
			return
		}
	}
}

// tooShortToCross settles most rows: the ends of a path that crosses a surface are, together, no farther from it than
// the path is long.
func (w *tunnelling) tooShortToCross() bool {
	if !w.travelled || len(w.row.Via) > 0 || w.surroundings.Movers > 0 || w.buried() {
		return false
	}
	return w.row.Pos.Dist(w.before.Pos) < 2*w.hull.Core()+min(w.gapBefore, 0)+min(w.nearest.Gap, 0)
}

// barrier follows the balls at the bottom and the top of the shape along the path, and names what either went through
// and on which leg.
func (w *tunnelling) barrier() (shape string, leg int) {
	radius := w.hull.Core()
	lifts := [2]float64{}
	if w.entity.body == nil {
		height := w.height(w.row)
		if w.before != nil {
			height = min(height, w.height(w.before))
		}
		if !w.steady && w.traits.Shape.CrouchHeight > 0 {
			height = min(height, w.traits.Shape.CrouchHeight)
		}
		lifts = [2]float64{radius, max(radius, height-radius)}
	}
	if w.passedThrough { // Part of the shape may still be behind a one-sided face, and go back.
		middle := w.hull.Centre.Z - w.row.Pos.Z
		lifts = [2]float64{middle, middle}
	}
	detour := w.detour()
	// A box that crushes a pawn passes through it.
	crushed := noticed(w.row, sim.PushedOut) || noticed(w.row, sim.Trapped)
	// Boxes jump when a client sets its clock back.
	rewound := w.travelled && w.role != sim.Authority && boxTime(w.row) < boxTime(w.before)
	for _, lift := range lifts {
		passage := func(from, to geom.Vec3) oracle.Passage {
			up := geom.V(0, 0, lift)
			return oracle.Passage{From: from.Add(up), To: to.Add(up), Radius: radius, Detour: detour, Open: w.wasEntered}
		}
		for i, to := range w.path[1:] {
			if face := w.site.Barrier(passage(w.path[i], to)); face != nil {
				return face.Shape, i
			}
		}
		if w.travelled && w.surroundings.Movers > 0 && !crushed && !rewound {
			whole := passage(w.before.Pos, w.row.Pos)
			whole.Detour += w.length() - whole.From.Dist(whole.To)
			if name := w.site.MovingBarrier(whole, boxTime(w.before)); name != "" && (w.entity.body == nil || !w.wasCrushed()) {
				return name, 0
			}
		}
	}
	return "", 0
}

// wasEntered reports whether a face may be one that the entity was part way through, from behind.
func (w *tunnelling) wasEntered(f *oracle.Face) bool {
	return w.passedThrough && w.hullAt(w.path[0]).Overlaps(f) && w.gapBefore >= -w.allowedDepth()
}

// detour is the length that the entity may have travelled beyond the path in its row: a game need not report corners.
func (w *tunnelling) detour() float64 {
	speed := w.row.Vel.Len()
	if w.before != nil {
		speed = max(speed, w.before.Vel.Len())
	}
	if w.entity.body == nil {
		speed = max(speed, geom.V(max(w.row.Cap, w.traits.MaxSpeed), 0, w.traits.JumpSpeed).Len())
	}
	return max(0, speed*w.dt.Seconds()-w.length()) + 2*w.traits.MaxStep + w.tolerance
}

func (w *tunnelling) length() (length float64) {
	for i, to := range w.path[1:] {
		length += to.Dist(w.path[i])
	}
	return length
}

func place(p geom.Vec3) string { return fmt.Sprintf("(%.1f, %.1f, %.1f)", p.X, p.Y, p.Z) }
