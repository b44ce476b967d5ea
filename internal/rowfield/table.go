package rowfield

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// released are the fields that recordings of format 1 store, and hash, by position. They are in order of importance:
// the first that differs is the one reported. The list is closed.
var released = []field{
	place("pos", 0, func(r *sim.Row) *geom.Vec3 { return &r.Pos }),
	direction("vel", sim.HasVel, func(r *sim.Row) *geom.Vec3 { return &r.Vel }),
	rotation("rot", sim.HasRot, func(r *sim.Row) *geom.Quat { return &r.Rot }),
	text("mode", sim.HasMode, func(r *sim.Row) *sim.Mode { return &r.Mode }),
	text("base", 0, func(r *sim.Row) *string { return &r.Base }),
	place("shown", sim.HasShown, func(r *sim.Row) *geom.Vec3 { return &r.Shown }),
	vector("spin", sim.HasSpin, func(r *sim.Row) *geom.Vec3 { return &r.Spin }),
	length("height", sim.HasHeight, func(r *sim.Row) *float64 { return &r.Height }),
	length("cap", sim.HasCap, func(r *sim.Row) *float64 { return &r.Cap }),
	duration("base_time", sim.HasBaseTime, func(r *sim.Row) *time.Duration { return &r.BaseTime }),
	text("sync", sim.HasSync, func(r *sim.Row) *string { return &r.Sync }),
	number("error_time", sim.HasSync, func(r *sim.Row) *float64 { return &r.ErrorTime }),
	group("input", sim.HasInput,
		number("forward", 0, func(r *sim.Row) *float64 { return &r.Input.Forward }),
		number("right", 0, func(r *sim.Row) *float64 { return &r.Input.Right }),
		number("yaw", 0, func(r *sim.Row) *float64 { return &r.Input.Yaw }),
		number("pitch", 0, func(r *sim.Row) *float64 { return &r.Input.Pitch }),
		flag("jump", func(r *sim.Row) *bool { return &r.Input.Jump }),
		flag("crouch", func(r *sim.Row) *bool { return &r.Input.Crouch }),
		flag("walk", func(r *sim.Row) *bool { return &r.Input.Walk }),
		own(func(r *sim.Row) sim.Fields { return r.Input.Extra })),
	count("move", sim.HasMove, func(r *sim.Row) *int64 { return &r.Move }),
	count("ran", sim.HasRan, func(r *sim.Row) *int64 { return &r.Ran }),
	count("dropped", sim.HasDropped, func(r *sim.Row) *int64 { return &r.Dropped }),
	duration("dt", sim.HasDt, func(r *sim.Row) *time.Duration { return &r.Dt }),
	correction(),
	flag("cut", func(r *sim.Row) *bool { return &r.Cut }),
	events(),
	via(),
}

// added are the fields that came later. A new one goes at the end, with a flag of its own in [sim.RowFields], so that
// the rows that lack it are written and hashed as they always were.
var added = []field{rewinds()}

var table = slices.Concat(released, added, []field{own(func(r *sim.Row) sim.Fields { return r.Extra })})
