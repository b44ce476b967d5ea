// Package physics moves rigid spheres and boxes, with the same bits on every CPU.
//
// A step is cut into substeps. Each finds the contacts that could close during it, solves them by sequential impulses
// that start from the last substep's, moves the bodies and then bounces them. Two guards stand behind the solver: no
// centre ever crosses a triangle, and each step ends by lifting bodies out of the level.
package physics

import (
	"github.com/retick/retick/sim/geom"
)

// Shape is a sphere if it has a Radius, and otherwise a box with the half sizes Half.
type Shape struct {
	Radius float64
	Half   geom.Vec3
}

func (s Shape) round() bool { return s.Radius > 0 }

// inner returns the radius of the largest sphere inside the shape.
func (s Shape) inner() float64 { return s.Radius + min(s.Half.X, s.Half.Y, s.Half.Z) }

// Outer returns the radius of the smallest sphere round the shape.
func (s Shape) Outer() float64 { return s.Radius + s.Half.Len() }

// Spec is what never changes about a body.
type Spec struct {
	Shape
	Mass, Friction, Restitution float64
	// The dampings and Grip are rates of decay, per second. Grip acts along the body's own Y.
	LinearDamping, AngularDamping, Grip float64
	Gravity                             float64
	// Steering is the rate at which its spin about its own Z approaches [Load.Steer].
	Steering float64
	// Held bodies are placed by the caller. Others collide with them, and nothing moves them.
	Held bool
}

// inverseInertia returns the inverses of the moments about the body's own axes.
func (s *Spec) inverseInertia() geom.Vec3 {
	if s.round() {
		k := 2.5 / (s.Mass * s.Radius * s.Radius)
		return geom.V(k, k, k)
	}
	square := times(s.Half, s.Half)
	return geom.V(3/(s.Mass*(square.Y+square.Z)), 3/(s.Mass*(square.X+square.Z)), 3/(s.Mass*(square.X+square.Y)))
}

// Turning returns the angular acceleration, in degrees, that a torque gives the body when it is turned by rot.
func (s *Spec) Turning(rot geom.Quat, torque geom.Vec3) geom.Vec3 {
	return rot.Rotate(times(rot.Inverse().Rotate(torque), s.inverseInertia())).Scale(geom.Degrees(1))
}

// Motion is where a body is and how it moves. Spin is in degrees a second.
type Motion struct {
	Pos       geom.Vec3
	Rot       geom.Quat
	Vel, Spin geom.Vec3
	Asleep    bool
}

// Load is what drives a body, as accelerations: Push in the world's axes, Thrust in its own, and Turn in degrees.
type Load struct {
	Push, Thrust, Turn geom.Vec3
	// Steer is the rate of turn that a vehicle is asked for.
	Steer float64
}

// Body is all that changes about a body.
type Body struct {
	Motion
	Load Load
	// Still is for how many seconds it has hardly moved.
	Still float64
	// Accel and SpinAccel are those of the latest substep in which no contact jolted it: that doesn't last.
	Accel, SpinAccel geom.Vec3
	// Pushed says that a moving pawn pressed on it in the latest step.
	Pushed bool
}

// Wake keeps the body from sleeping for a while.
func (b *Body) Wake() { b.Asleep, b.Still = false, 0 }

// Pawn pushes bodies, and is not moved by them. Pos is its feet at the end of the step.
type Pawn struct {
	Pos, Vel       geom.Vec3
	Radius, Height float64
	Box            bool
}

// Turned returns rot after a turn given as an axis whose length is the angle in degrees.
func Turned(rot geom.Quat, turn geom.Vec3) geom.Quat {
	angle := turn.Len()
	if angle == 0 {
		return rot
	}
	return geom.AxisAngle(turn.Unit(), angle).Mul(rot).Unit()
}

// times multiplies component by component.
func times(a, b geom.Vec3) geom.Vec3 {
	return geom.V(float64(a.X*b.X), float64(a.Y*b.Y), float64(a.Z*b.Z))
}

// frame is three unit axes.
type frame [3]geom.Vec3

func frameOf(rot geom.Quat) frame {
	return frame{rot.Rotate(geom.V(1, 0, 0)), rot.Rotate(geom.V(0, 1, 0)), rot.Rotate(geom.V(0, 0, 1))}
}

func (f *frame) toLocal(v geom.Vec3) geom.Vec3 { return geom.V(f[0].Dot(v), f[1].Dot(v), f[2].Dot(v)) }

func (f *frame) toWorld(v geom.Vec3) geom.Vec3 {
	return f[0].Scale(v.X).AddScaled(f[1], v.Y).AddScaled(f[2], v.Z)
}

// solid is a shape in its place.
type solid struct {
	Shape
	pos  geom.Vec3
	axes frame
}

func place(shape Shape, pos geom.Vec3, rot geom.Quat) solid { return solid{shape, pos, frameOf(rot)} }

func (s *solid) bounds() geom.Bounds {
	abs := func(v geom.Vec3) geom.Vec3 { return v.Max(v.Neg()) }
	spread := frame{abs(s.axes[0]), abs(s.axes[1]), abs(s.axes[2])}
	reach := spread.toWorld(s.Half)
	return geom.Bounds{Min: s.pos.Sub(reach), Max: s.pos.Add(reach)}.Grow(s.Radius)
}

// nearest returns the point of a box, or the centre of a sphere, that is nearest to p.
func (s *solid) nearest(p geom.Vec3) geom.Vec3 {
	return s.pos.Add(s.axes.toWorld(s.axes.toLocal(p.Sub(s.pos)).Min(s.Half).Max(s.Half.Neg())))
}
