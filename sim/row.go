package sim

import (
	"slices"
	"time"

	"github.com/retick/retick/sim/geom"
)

// Role is how a node treats an entity.
type Role string

// The roles.
const (
	Authority  Role = "authority"  // the server's copy, which decides
	Autonomous Role = "autonomous" // a client's own pawn, predicted
	Simulated  Role = "simulated"  // a client's copy of anything else
)

// Mode is how an entity is moving. A game may add its own; rules about floors leave those alone.
type Mode string

// The modes of pawns, then of bodies.
const (
	Walking  Mode = "walking"
	Falling  Mode = "falling"
	Flying   Mode = "flying"
	Swimming Mode = "swimming"
	Awake    Mode = "awake"
	Asleep   Mode = "asleep"
)

// OnGround returns the mode of a game that knows only whether a pawn stands: Walking or Falling.
func OnGround(stands bool) Mode {
	if stands {
		return Walking
	}
	return Falling
}

// Row is one entity, on one node, after one tick of that node. A field that Has doesn't list is zero.
type Row struct {
	Node string
	Tick int64
	// Time is when the tick ended, on the match's clock.
	Time   time.Duration
	Entity string
	Role   Role
	// Has lists the optional fields that the row carries.
	Has RowFields

	// Pos is the simulated position: a pawn's feet, a body's centre.
	Pos geom.Vec3
	// Vel is the stored velocity; a rider's is relative to its base.
	Vel  geom.Vec3
	Rot  geom.Quat
	Mode Mode
	// Base names the shape or entity stood on, if any.
	Base string
	// Shown is the smoothed position, where that differs from Pos.
	Shown geom.Vec3
	// Height is the pawn's present height.
	Height float64
	// Cap is the pawn's present limit on speed from input, with buffs and penalties.
	Cap float64
	// BaseTime is the match time at which moving boxes stood for this row. Without it, that is Time.
	BaseTime time.Duration

	// Input is what drove the latest step.
	Input Input
	// Move counts the player's moves so far: made, on its client; run or dropped, on the server. In a proxy's row it is
	// the server's count in the latest snapshot.
	Move int64
	// Ran is the number of moves run in this tick, not counting a client's replay of old ones.
	Ran int64
	// Dropped counts the moves so far that the server did not run, or that the client gave up on.
	Dropped int64
	// Dt is the time by which the entity was stepped in this tick.
	Dt time.Duration
	// Correction is set in the tick in which the server issued one, or the client applied one.
	Correction *Correction
	// Rewinds tells, in a shooter's row on the server, where lag compensation put the targets of this tick's shots.
	Rewinds []Rewind

	// Spin is a body's angular velocity, in degrees a second.
	Spin geom.Vec3
	// Sync says what a body's strategy did in this tick, and ErrorTime for how many seconds it has been failing.
	Sync      string
	ErrorTime float64

	// Cut says that the position was set in this tick, by a spawn, teleport, correction or snapshot. The path from the
	// row before is then unknown, up to the first point of Via.
	Cut bool
	// Via lists points passed on the way to Pos, where the way was not straight.
	Via    []geom.Vec3
	Events []Notice
	// Extra holds the game's own fields.
	Extra Fields
}

// Correction is the server overruling a client's prediction.
type Correction struct {
	// Number counts the player's corrections from one.
	Number int64
	// Move is the count of moves after which the two were compared.
	Move int64
	// Error goes from the predicted position to the corrected one. It is zero on the server for a correction that
	// only delivers an event.
	Error geom.Vec3
}

// Rewind is the place to which the server took a target back, to judge a shot.
type Rewind struct {
	// Move is the shooter's count of moves after the one that fired.
	Move   int64
	Target string
	Pos    geom.Vec3
}

// RowFields is a set of a row's optional fields. Base, Cut, Via, Events and Extra need no flag: empty means none.
type RowFields uint32

// The optional fields.
const (
	HasVel RowFields = 1 << iota
	HasRot
	HasMode
	HasShown
	HasHeight
	HasCap
	HasBaseTime
	HasInput
	HasMove
	HasRan
	HasDropped
	HasDt
	// HasCorrection says that the source reports corrections, whether or not this row has one.
	HasCorrection
	HasSpin
	// HasSync covers Sync and ErrorTime.
	HasSync
	// HasRewinds is for the ticks in which the server ran a shot.
	HasRewinds
)

// All reports whether f holds all of want.
func (f RowFields) All(want RowFields) bool { return f&want == want }

// Seen returns where a player would see the entity: Shown if the row has it, else Pos.
func (r *Row) Seen() geom.Vec3 {
	if r.Has.All(HasShown) {
		return r.Shown
	}
	return r.Pos
}

// Equal reports whether the rows have the same bits. It tells −0 from 0, and takes all NaNs as equal.
func (r *Row) Equal(s *Row) bool {
	return r.Node == s.Node && r.Tick == s.Tick && r.Time == s.Time && r.Entity == s.Entity && r.Role == s.Role &&
		r.Has == s.Has && r.sameState(s) && r.sameMoves(s) &&
		r.Cut == s.Cut && slices.EqualFunc(r.Via, s.Via, sameVec) && slices.Equal(r.Events, s.Events) &&
		r.Extra.Equal(s.Extra)
}

func (r *Row) sameState(s *Row) bool {
	return sameVec(r.Pos, s.Pos) && sameVec(r.Vel, s.Vel) && sameQuat(r.Rot, s.Rot) && r.Mode == s.Mode &&
		r.Base == s.Base && sameVec(r.Shown, s.Shown) && same(r.Height, s.Height) && same(r.Cap, s.Cap) &&
		r.BaseTime == s.BaseTime && sameVec(r.Spin, s.Spin) && r.Sync == s.Sync && same(r.ErrorTime, s.ErrorTime)
}

func (r *Row) sameMoves(s *Row) bool {
	return r.Input.Equal(s.Input) && r.Move == s.Move && r.Ran == s.Ran && r.Dropped == s.Dropped && r.Dt == s.Dt &&
		sameCorrection(r.Correction, s.Correction) && slices.EqualFunc(r.Rewinds, s.Rewinds, sameRewind)
}

func sameRewind(a, b Rewind) bool {
	return a.Move == b.Move && a.Target == b.Target && sameVec(a.Pos, b.Pos)
}

func sameCorrection(a, b *Correction) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Number == b.Number && a.Move == b.Move && sameVec(a.Error, b.Error)
}

func sameVec(a, b geom.Vec3) bool { return same(a.X, b.X) && same(a.Y, b.Y) && same(a.Z, b.Z) }

func sameQuat(a, b geom.Quat) bool {
	return same(a.X, b.X) && same(a.Y, b.Y) && same(a.Z, b.Z) && same(a.W, b.W)
}
