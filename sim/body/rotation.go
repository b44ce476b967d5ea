package body

import (
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/wire"
)

// writeRotation writes yaw, pitch and roll, each as one bit if it rounds to zero and otherwise as that bit and n more.
func writeRotation(w *wire.Writer, rot geom.Quat, n int) {
	for _, angle := range anglesOf(rot) {
		packed := wire.PackAngle(angle, n)
		if w.Bool(packed != 0); packed != 0 {
			w.Bits(packed, n)
		}
	}
}

func readRotation(r *wire.Reader, n int) geom.Quat {
	var angles [3]float64
	for i := range angles {
		if r.Bool() {
			angles[i] = wire.UnpackAngle(r.Bits(n), n)
		}
	}
	return rotationOf(angles)
}

// anglesOf returns yaw, pitch and roll. The roll is whatever the other two leave, so that the three are right together
// even when the body points straight up and its yaw is noise.
func anglesOf(rot geom.Quat) [3]float64 {
	forward := rot.Rotate(geom.V(1, 0, 0))
	yaw, pitch := geom.Atan2(forward.Y, forward.X), geom.Atan2(forward.Z, forward.Flat().Len())
	rest := rotationOf([3]float64{yaw, pitch}).Inverse().Mul(rot)
	return [3]float64{yaw, pitch, float64(2 * geom.Atan2(rest.X, rest.W))}
}

func rotationOf(angles [3]float64) geom.Quat {
	return geom.YawQuat(angles[0]).Mul(geom.AxisAngle(geom.V(0, -1, 0), angles[1])).Mul(geom.AxisAngle(geom.V(1, 0, 0), angles[2]))
}
