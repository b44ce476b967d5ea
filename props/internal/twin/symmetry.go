package twin

import (
	"slices"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Turned turns the whole scene about the vertical, by an angle that keeps boxes on their axes and every number exact. A
// box-shaped pawn gets a half turn, since such games often move along X and then along Y, which shows at corners.
func Turned(_ *sim.Scenario, traits sim.Traits) []Change {
	s := symmetry{
		point: func(p geom.Vec3) geom.Vec3 { return geom.V(0-p.Y, p.X, p.Z) },
		back:  func(p geom.Vec3) geom.Vec3 { return geom.V(p.Y, 0-p.X, p.Z) },
		yaw:   func(yaw float64) float64 { return yaw + 90 },
	}
	what := "the whole scene is given a quarter turn"
	if traits.Shape.Box {
		s.point = func(p geom.Vec3) geom.Vec3 { return geom.V(0-p.X, 0-p.Y, p.Z) }
		s.back, s.yaw, what = s.point, func(yaw float64) float64 { return yaw + 180 }, "the whole scene is given a half turn"
	}
	return []Change{{What: what, Apply: s.apply, Back: s.back}}
}

// Mirrored swaps left and right.
func Mirrored(*sim.Scenario, sim.Traits) []Change {
	flip := func(p geom.Vec3) geom.Vec3 { return geom.V(p.X, 0-p.Y, p.Z) }
	s := symmetry{point: flip, yaw: func(yaw float64) float64 { return 0 - yaw }, mirrors: true}
	return []Change{{What: "the whole scene is mirrored", Apply: s.apply, Back: flip}}
}

// symmetry is a turn or a reflection that leaves the vertical alone.
type symmetry struct {
	point, back func(geom.Vec3) geom.Vec3
	yaw         func(float64) float64
	mirrors     bool
}

func (s symmetry) apply(sc *sim.Scenario) {
	edit.MapScene(sc, s.point)
	s.mendLevel(sc.Level)
	for i := range sc.Events {
		if e := &sc.Events[i]; e.Kind == sim.Impulse {
			e.Vector = s.point(e.Vector)
		}
	}
	for i := range sc.Players {
		for k := range sc.Players[i].Script {
			in := &sc.Players[i].Script[k].Input
			if in.Yaw = geom.WrapAngle(s.yaw(in.Yaw)); s.mirrors {
				in.Right = 0 - in.Right
			}
		}
	}
	for i := range sc.Bodies {
		s.applyToBody(&sc.Bodies[i])
	}
}

// mendLevel follows the mapping of a level's points: boxes get their corners in order, and faces keep their fronts.
func (s symmetry) mendLevel(level *sim.Level) {
	for i := range level.Boxes {
		box := &level.Boxes[i]
		if box.Min, box.Max = box.Min.Min(box.Max), box.Min.Max(box.Max); s.mirrors {
			box.Spin = 0 - box.Spin
		}
		for k := range box.Path {
			box.Path[k].Offset = s.point(box.Path[k].Offset)
		}
	}
	if !s.mirrors {
		return
	}
	for _, mesh := range level.Meshes {
		for k, t := range mesh.Triangles {
			mesh.Triangles[k] = geom.Triangle{t[0], t[2], t[1]}
		}
	}
	for _, polygon := range level.Polygons {
		slices.Reverse(polygon.Points)
	}
}

func (s symmetry) applyToBody(b *sim.Body) {
	// A reflection reverses the sense of whatever turns.
	turning := s.point
	if s.mirrors {
		turning = func(v geom.Vec3) geom.Vec3 { return s.point(v).Neg() }
	}
	b.Yaw, b.Velocity, b.Spin = geom.WrapAngle(s.yaw(b.Yaw)), s.point(b.Velocity), turning(b.Spin)
	for i := range b.Forces {
		if f := &b.Forces[i]; !f.Local || s.mirrors {
			f.Force, f.Torque = s.point(f.Force), turning(f.Torque)
		}
	}
}
