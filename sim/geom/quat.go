package geom

import "math"

// Quat is a rotation, as a unit quaternion. No rotation is Quat{W: 1}.
type Quat struct{ X, Y, Z, W float64 }

// AxisAngle returns a counter-clockwise turn about a unit axis.
func AxisAngle(axis Vec3, degrees float64) Quat {
	sin, cos := SinCos(float64(degrees / 2))
	v := axis.Scale(sin)
	return Quat{v.X, v.Y, v.Z, cos}
}

// YawQuat returns a counter-clockwise turn about the vertical.
func YawQuat(degrees float64) Quat {
	sin, cos := SinCos(float64(degrees / 2))
	return Quat{Z: sin, W: cos}
}

func (q Quat) vector() Vec3 { return Vec3{q.X, q.Y, q.Z} }

// Mul returns the rotation r followed by q.
func (q Quat) Mul(r Quat) Quat {
	a, b := q.vector(), r.vector()
	v := a.Cross(b).AddScaled(b, q.W).AddScaled(a, r.W)
	return Quat{v.X, v.Y, v.Z, float64(q.W*r.W) - a.Dot(b)}
}

// Inverse returns the opposite rotation.
func (q Quat) Inverse() Quat { return Quat{-q.X, -q.Y, -q.Z, q.W} }

// Unit returns q at length 1, or no rotation if q has no length.
func (q Quat) Unit() Quat {
	n := math.Sqrt(q.vector().Dot(q.vector()) + float64(q.W*q.W))
	if n == 0 {
		return Quat{W: 1}
	}
	return Quat{q.X / n, q.Y / n, q.Z / n, q.W / n}
}

// Rotate returns v turned by q.
func (q Quat) Rotate(v Vec3) Vec3 {
	t := q.vector().Cross(v).Scale(2)
	return v.AddScaled(t, q.W).Add(q.vector().Cross(t))
}

// Yaw returns the heading of the rotated X axis, in degrees.
func (q Quat) Yaw() float64 {
	forward := q.Rotate(Vec3{X: 1})
	return Atan2(forward.Y, forward.X)
}

// Toward returns the axis and the angle, 0 to 180 degrees, that turn q into r the short way.
func (q Quat) Toward(r Quat) (axis Vec3, degrees float64) {
	d := r.Mul(q.Inverse())
	v := d.vector()
	if d.W < 0 {
		v = v.Neg()
	}
	return v.Unit(), float64(2 * Atan2(v.Len(), math.Abs(d.W)))
}

// Slerp returns the rotation a share t of the short way to r.
func (q Quat) Slerp(r Quat, t float64) Quat {
	axis, degrees := q.Toward(r)
	return AxisAngle(axis, float64(degrees*t)).Mul(q).Unit()
}
