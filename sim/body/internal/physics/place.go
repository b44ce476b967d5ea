package physics

import (
	"math"
	"slices"

	"github.com/retick/retick/sim/geom"
)

// tolerated is the overlap with the level that is left to the solver.
const tolerated = 5 * slop

// Detour returns the points that a body passed in the latest step, if the straight way is blocked.
func (w *World) Detour(i int) []geom.Vec3 {
	path := w.scratch[i].path
	if len(path) <= 2 || !w.levelQuery.blocks(path[0], path[len(path)-1]) {
		return nil
	}
	return append([]geom.Vec3(nil), path[1:len(path)-1]...)
}

// Teleport moves a body, and wakes it and whatever it may have held up.
func (w *World) Teleport(i int, to geom.Vec3) {
	from := w.Bodies[i].Pos
	for j := range w.Bodies {
		if b := &w.Bodies[j]; b.Pos.Dist(from) <= w.config.Specs[i].Outer()+w.config.Specs[j].Outer()+skin {
			b.Wake()
		}
	}
	w.Bodies[i].Pos = to
	w.Clear(i)
}

// Clear takes a body that the caller has moved or turned out of the level, before the solver has to.
func (w *World) Clear(i int) {
	w.escapeBlocks(i)
	w.depenetrate(i)
}

// escapeBlocks takes a body whose centre has been put inside a block to the nearest side of it that is in no other. Its faces
// alone would only keep the body in.
func (w *World) escapeBlocks(i int) {
	holder := func(p geom.Vec3) int {
		return slices.IndexFunc(w.config.Blocks, func(b geom.Bounds) bool { return b.Contains(p) })
	}
	from, least := w.Bodies[i].Pos, math.Inf(1)
	if holder(from) < 0 {
		return
	}
	for _, way := range [6]geom.Vec3{{Z: 1}, {X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {Z: -1}} {
		to := from
		for in := holder(to); in >= 0; in = holder(to) {
			block := w.config.Blocks[in]
			to = to.AddScaled(way, max(way.Dot(block.Min.Sub(to)), way.Dot(block.Max.Sub(to)))+w.config.Specs[i].inner())
		}
		if to.Dist(from) < least {
			w.Bodies[i].Pos, least = to, to.Dist(from)
		}
	}
}

// moveTo moves a body's centre, unless that would take it through the level.
func (w *World) moveTo(i int, to geom.Vec3) bool {
	b := &w.Bodies[i]
	if to == b.Pos || w.levelQuery.blocks(b.Pos, to) {
		return false
	}
	b.Pos = to
	w.scratch[i].path = append(w.scratch[i].path, to)
	return true
}

// depenetrate ends an overlap with the level that the solver has left, as when something heavy presses on the body.
func (w *World) depenetrate(i int) {
	const tries = 16
	placed := place(w.config.Specs[i].Shape, w.Bodies[i].Pos, w.Bodies[i].Rot)
	for try := range tries {
		triangle, overlap := w.levelQuery.deepest(&placed)
		normal, depth := overlap.normal, -overlap.gap
		// A box that is jammed in a gap is turned back before it is thrown out of it.
		if depth <= tolerated || try == tries/2 && !placed.round() && w.depenetrateByTurning(i) {
			return
		}
		// The shortest way out of one triangle may be round its edge, and into or through its neighbour.
		if try >= tries/2 || !w.moveTo(i, placed.pos.AddScaled(normal, depth-slop)) {
			normal, depth = offPlane(&placed, &triangle)
			if !w.moveTo(i, placed.pos.AddScaled(normal, depth-slop)) {
				break
			}
		}
		placed.pos = w.Bodies[i].Pos
	}
	w.depenetrateByTurning(i)
}

// depenetrateByTurning pushes at a body's deepest point again and again. That walks it out of a sharp wedge, and turns back a box
// that has turned until it is wider than a gap. A body that this doesn't free is left as it is.
func (w *World) depenetrateByTurning(i int) (freed bool) {
	const tries = 256
	b, spec := &w.Bodies[i], &w.config.Specs[i]
	pos, rot := b.Pos, b.Rot
	for range tries {
		placed := place(spec.Shape, pos, rot)
		_, overlap := w.levelQuery.deepest(&placed)
		if -overlap.gap <= tolerated {
			if freed = pos == b.Pos || w.moveTo(i, pos); freed {
				b.Rot = rot
			}
			return freed
		}
		var arm geom.Vec3
		if overlap.count > 0 {
			arm = deepestOf(overlap.points[:overlap.count]).pos.Sub(pos).Cross(overlap.normal)
		}
		turn := spec.Turning(rot, arm)
		push := (-overlap.gap - slop) / (1/spec.Mass + float64(geom.Radians(arm.Dot(turn))))
		pos, rot = pos.AddScaled(overlap.normal, push/spec.Mass), Turned(rot, turn.Scale(push))
	}
	return false
}
