package props

import (
	"fmt"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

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
	if !t.isSolid(rr) || !t.collides(rr) {
		return nil
	}
	return (&tunnelling{ruleRun: rr, track: t, tolerance: rr.values["tolerance"] + 2*t.slack}).judge
}

func (w *tunnelling) judge() {
	if !w.canTravel(w.ruleRun) && len(w.row.Via) == 0 || w.excused() {
		return
	}
	w.judged++
	if w.tooShortToCross() {
		return
	}
	w.path = w.path[:0]
	if w.travelled {
		w.path = append(w.path, w.before.Pos)
	}
	w.path = append(append(w.path, w.row.Via...), w.row.Pos)
	if !w.travelled && !w.site.Clear(w.hullAt(w.path[0]).Grown(-w.allowedDepth())) {
		return
	}
	if shape, from := w.barrier(); shape != "" {
		w.fail(w.row, sim.Finding{
			Kind:    "through a surface",
			Message: fmt.Sprintf("it went through %s, from %s to %s", shape, place(from), place(w.row.Pos)),
		})
	}
}

func (w *tunnelling) excused() bool {
	crushed := w.surroundings.Movers > 0 && (noticed(w.row, sim.PushedOut) || noticed(w.row, sim.Trapped))
	return crushed || w.buried()
}

// tooShortToCross settles most rows: the ends of a path that crosses a surface are, together, no farther from it than
// the path is long.
func (w *tunnelling) tooShortToCross() bool {
	if !w.travelled || len(w.row.Via) > 0 || w.surroundings.Movers > 0 {
		return false
	}
	return w.row.Pos.Dist(w.before.Pos) < 2*w.hull.Core()+min(w.gapBefore, 0)+min(w.nearest.Gap, 0)
}

// barrier follows the balls at the bottom and the top of the shape along the path, and names what either went through.
func (w *tunnelling) barrier() (shape string, from geom.Vec3) {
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
	detour := w.detour()
	for _, lift := range lifts {
		passage := func(from, to geom.Vec3) oracle.Passage {
			up := geom.V(0, 0, lift)
			return oracle.Passage{From: from.Add(up), To: to.Add(up), Radius: radius, Detour: detour}
		}
		for i, to := range w.path[1:] {
			if face := w.site.Barrier(passage(w.path[i], to)); face != nil {
				return face.Shape, w.path[i]
			}
		}
		if w.travelled && w.surroundings.Movers > 0 {
			whole := passage(w.before.Pos, w.row.Pos)
			whole.Detour += w.length() - whole.From.Dist(whole.To)
			if name := w.site.MovingBarrier(whole, boxTime(w.before)); name != "" {
				return name, w.before.Pos
			}
		}
	}
	return "", geom.Vec3{}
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
