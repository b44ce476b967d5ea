package wire

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

var stepsPerUnit = [...]float64{1, 10, 100}

func round(x, steps float64) int64 { return int64(math.Round(float64(x * steps))) }

// RoundVec returns what a reader gets of a vector written with 0, 1 or 2 decimals.
func RoundVec(v geom.Vec3, decimals int) geom.Vec3 {
	steps := stepsPerUnit[decimals]
	// Adding zero turns −0 into the 0 that an integer gives.
	nearest := func(x float64) float64 { return math.Round(float64(x*steps))/steps + 0 }
	return geom.V(nearest(v.X), nearest(v.Y), nearest(v.Z))
}

// PackAngle returns the nearest of 2ⁿ directions. An angle that isn't finite packs as zero.
func PackAngle(degrees float64, n int) uint64 {
	turns := geom.WrapAngle(degrees) / 360
	if math.IsNaN(turns) {
		return 0
	}
	return uint64(round(turns, float64(int64(1)<<n))) & (1<<n - 1)
}

// UnpackAngle undoes [PackAngle], to an angle in (−180, 180].
func UnpackAngle(packed uint64, n int) float64 {
	return geom.WrapAngle(float64(packed*360) / float64(int64(1)<<n))
}

// Newer reports whether counter a is ahead of b, allowing for a wrap.
func Newer(a, b uint32) bool { return int32(a-b) > 0 }
