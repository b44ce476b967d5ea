package rows

import (
	"cmp"
	"errors"
	"slices"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// convert takes a row from the log's space to retick's. With no options it changes no bit.
func (o *Options) convert(row *sim.Row) error {
	isPawn := row.Mode != sim.Awake && row.Mode != sim.Asleep && !slices.Contains(o.Bodies, row.Entity)
	lengths := rowfield.Conversion{Space: o.Space}
	if o.Centre && isPawn {
		if lengths.Drop = cmp.Or(float64(row.Height*cmp.Or(o.Space.Unit, 1)), o.Height) / 2; lengths.Drop == 0 {
			return errors.New("positions are centres, so the pawn's height is needed: log it, or give --height")
		}
	}
	if lengths != (rowfield.Conversion{}) {
		lengths.Apply(row)
		o.convertTurns(row)
	}
	if o.Radians || o.SpinRadians {
		row.Spin = row.Spin.Scale(geom.Degrees(1))
	}
	if row.Has.All(sim.HasInput) && (o.Radians || o.Space.LeftHanded || o.Front != 0) {
		o.convertInput(&row.Input)
	}
	if isPawn && o.Front != 0 && row.Has.All(sim.HasRot) {
		row.Rot = row.Rot.Mul(geom.YawQuat(o.Front))
	}
	return nil
}

// convertTurns treats axes of rotation as directions, except that a mirror also reverses the turn about them.
func (o *Options) convertTurns(row *sim.Row) {
	axis := func(x, y, z float64) geom.Vec3 {
		v := geom.Space{YUp: o.Space.YUp, LeftHanded: o.Space.LeftHanded}.From(x, y, z)
		if o.Space.LeftHanded {
			return geom.Vec3{}.Sub(v)
		}
		return v
	}
	v := axis(row.Rot.X, row.Rot.Y, row.Rot.Z)
	row.Rot.X, row.Rot.Y, row.Rot.Z = v.X, v.Y, v.Z
	row.Spin = axis(row.Spin.X, row.Spin.Y, row.Spin.Z)
}

func (o *Options) convertInput(in *sim.Input) {
	in.Yaw, in.Pitch = o.degrees(in.Yaw), o.degrees(in.Pitch)
	if o.Space.LeftHanded {
		in.Yaw = 0 - in.Yaw
		if o.Space.YUp {
			in.Pitch = 0 - in.Pitch // there, a positive turn about X looks down
		}
	}
	// Unreal and Unity give a slight pitch the other way as nearly 360.
	in.Yaw, in.Pitch = geom.WrapAngle(in.Yaw+o.Front), geom.WrapAngle(in.Pitch)
}

func (o *Options) degrees(angle float64) float64 {
	if o.Radians {
		return geom.Degrees(angle)
	}
	return angle
}
