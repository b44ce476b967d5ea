package sim

import (
	"time"

	"github.com/retick/retick/sim/geom"
)

// These methods are for a game that implements [Node] itself. It keeps a row for each pawn, adds to it as the tick goes
// on, and starts a new one for the next tick. Each method sets the flags in Has that go with its fields.

// SetPose tells where a pawn is. A mode, height or cap that the pose leaves zero is not given.
func (r *Row) SetPose(p Pose) {
	r.Pos, r.Vel, r.Rot, r.Mode, r.Base, r.Height, r.Cap = p.Pos, p.Vel, geom.YawQuat(p.Yaw), p.Mode, p.Base, p.Height, p.Cap
	r.BaseTime = p.BaseTime
	r.Has |= HasVel | HasRot
	r.flag(HasMode, p.Mode != "")
	r.flag(HasHeight, p.Height != 0)
	r.flag(HasCap, p.Cap != 0)
	r.flag(HasBaseTime, p.BaseTime != 0)
}

func (r *Row) flag(field RowFields, given bool) {
	if r.Has &^= field; given {
		r.Has |= field
	}
}

// SetMoves gives a player's totals so far, as Move and Dropped, and the input of its latest move. Call it for every row,
// even of a tick without a move.
func (r *Row) SetMoves(count, dropped int64, latest Input) {
	r.Move, r.Dropped, r.Input = count, dropped, latest
	r.Has |= HasMove | HasDropped | HasInput | HasRan | HasDt
}

// AddMove counts a move of this tick in Ran, Dt and Via. It starts at a place and lasts for dt. Leave out the moves that
// a client replays.
func (r *Row) AddMove(from geom.Vec3, dt time.Duration) {
	r.Ran, r.Dt, r.Via = r.Ran+1, r.Dt+dt, append(r.Via, from)
	r.Has |= HasRan | HasDt
}

// AddRewind tells, in a shooter's row on the server, where a target was put for a shot.
func (r *Row) AddRewind(rewind Rewind) {
	r.Rewinds = append(r.Rewinds, rewind)
	r.Has |= HasRewinds
}
