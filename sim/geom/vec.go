// Package geom is vector maths that gives the same bits on every CPU.
//
// Go may fuse a*b+c into one instruction on some targets, and the standard library's Exp, Sin and Atan2 differ between
// them. Everything here rounds each product with float64(...) and uses only + - * / and Sqrt, which IEEE 754 pins down.
//
// Units are centimetres and degrees. Space is right-handed with Z up; yaw 0 faces +X and grows counter-clockwise.
package geom

import "math"

// Vec3 is a point or a direction.
type Vec3 struct{ X, Y, Z float64 }

// V returns the vector (x, y, z).
func V(x, y, z float64) Vec3 { return Vec3{x, y, z} }

// Add returns v + w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v − w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Neg returns −v.
func (v Vec3) Neg() Vec3 { return Vec3{-v.X, -v.Y, -v.Z} }

// Scale returns v·s.
func (v Vec3) Scale(s float64) Vec3 {
	return Vec3{float64(v.X * s), float64(v.Y * s), float64(v.Z * s)}
}

// AddScaled returns v + w·s.
func (v Vec3) AddScaled(w Vec3, s float64) Vec3 {
	return Vec3{v.X + float64(w.X*s), v.Y + float64(w.Y*s), v.Z + float64(w.Z*s)}
}

// Dot returns the dot product.
func (v Vec3) Dot(w Vec3) float64 {
	return float64(v.X*w.X) + float64(v.Y*w.Y) + float64(v.Z*w.Z)
}

// Cross returns the cross product.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{
		float64(v.Y*w.Z) - float64(v.Z*w.Y),
		float64(v.Z*w.X) - float64(v.X*w.Z),
		float64(v.X*w.Y) - float64(v.Y*w.X),
	}
}

// Len returns the length.
func (v Vec3) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Dist returns the distance to w.
func (v Vec3) Dist(w Vec3) float64 { return v.Sub(w).Len() }

// Unit returns v at length 1, or zero if v has no length.
func (v Vec3) Unit() Vec3 {
	n := v.Len()
	if n == 0 {
		return Vec3{}
	}
	return Vec3{v.X / n, v.Y / n, v.Z / n}
}

// Limit returns v, shortened to the given length if it is longer.
func (v Vec3) Limit(length float64) Vec3 {
	if n := v.Len(); n > length {
		return v.Scale(length / n)
	}
	return v
}

// Flat returns the horizontal part of v.
func (v Vec3) Flat() Vec3 { return Vec3{v.X, v.Y, 0} }

// Lerp returns the point a share t of the way to w.
func (v Vec3) Lerp(w Vec3, t float64) Vec3 { return v.AddScaled(w.Sub(v), t) }

// Min returns the smaller of each component.
func (v Vec3) Min(w Vec3) Vec3 { return Vec3{min(v.X, w.X), min(v.Y, w.Y), min(v.Z, w.Z)} }

// Max returns the larger of each component.
func (v Vec3) Max(w Vec3) Vec3 { return Vec3{max(v.X, w.X), max(v.Y, w.Y), max(v.Z, w.Z)} }

// Turn returns v turned counter-clockwise about the vertical.
func (v Vec3) Turn(degrees float64) Vec3 {
	sin, cos := SinCos(degrees)
	return Vec3{float64(v.X*cos) - float64(v.Y*sin), float64(v.X*sin) + float64(v.Y*cos), v.Z}
}

// IsFinite reports whether no component is NaN or infinite.
func (v Vec3) IsFinite() bool {
	return math.Abs(v.X) <= math.MaxFloat64 && math.Abs(v.Y) <= math.MaxFloat64 && math.Abs(v.Z) <= math.MaxFloat64
}
