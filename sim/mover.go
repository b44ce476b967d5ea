package sim

import (
	"time"

	"github.com/retick/retick/sim/geom"
)

// Mover describes a game by its step function. W is its world, one for each node and never copied; S is all that
// changes about one pawn. The netcode package makes a [Game] of it.
//
// Name, Traits, NewWorld, Spawn, Step and Pose are required. S may be any acyclic data, unexported fields included; the
// tag `retick:"-"` leaves a field out. State kept anywhere but in S breaks the restore rule.
type Mover[W, S any] struct {
	Name string
	// Settings and Inputs declare the game's own, with their ranges.
	Settings, Inputs []Setting
	// Traits declares the shape, limits and tick. The netcode fills in its own part.
	Traits func(Settings) Traits

	// NewWorld builds a node's world. The level is shared and must not be changed. If W is an [io.Closer] it is closed
	// with its node, and if it has a method Err() error, an error from that ends the match after the tick.
	NewWorld func(*Level, Settings) (W, error)
	// Spawn returns the state of a player that joins, at its place At and its time Join.
	Spawn func(W, *Player) S
	// Step advances the state by one move. The server and the owning client both call it.
	Step func(W, *S, *Move)
	// Pose says where the pawn is, in retick's units.
	Pose func(W, *S) Pose

	// Proxy advances another player's pawn between snapshots. Without it a proxy holds its latest snapshot.
	Proxy func(W, *Pose, *Move)
	// Events handles what happens to a pawn on the server, by kind. Other kinds are refused.
	Events map[EventKind]func(W, *S, Event)
	// Touching names the triggers that the pawn is in: those with a begin-touch notice and no end-touch yet. With it, a
	// client announces each touch once, even one that a correction adds or undoes. Without it, every notice in a replay
	// is marked as a repeat.
	Touching func(W, *S) []string
	// Announce tells of a move ahead of time, for a mover that is faster with many at once. It must not change S. Step
	// follows for each move announced, in the same order, and before anything else is done to that pawn. Step may also
	// come unannounced.
	Announce func(W, *S, *Move)

	// Clone, Encode and Decode replace the defaults of the state package, the last two as a pair. Decode is given the
	// pawn's present state to overwrite.
	Clone  func(*S) S
	Encode func(*S) ([]byte, error)
	Decode func([]byte, *S) error
	// Fields appends what rows show under extra. By default that is every field of S.
	Fields func(Fields, *S) Fields
	// Adopt sets the state from a recorded row, which lets explain tell cause from drift. By default it undoes the
	// default of Fields.
	Adopt func(W, *S, *Row)
}

// Pose is what others can see of a pawn: the core of its rows, and the content of its snapshots.
type Pose struct {
	// Pos is the feet: the middle of the shape's underside.
	Pos geom.Vec3
	Vel geom.Vec3
	// Yaw is the way that the pawn faces.
	Yaw float64
	// Mode may be empty, if the game has no such notion.
	Mode Mode
	// Base names the shape or entity stood on, if any.
	Base string
	// Height and Cap are the present height and speed limit. Zero means those of the [Traits].
	Height, Cap float64
	// Accel is the acceleration from input, for [Mover.Proxy].
	Accel geom.Vec3
	// BaseTime is the match time at which moving boxes stood when Pos was worked out, in a game that has them.
	BaseTime time.Duration
}

// Move is one call of [Mover.Step] or [Mover.Proxy]. It is reused, so don't keep it.
type Move struct {
	// Player is whose pawn this is.
	Player *Player
	// Input is already quantised, so client and server see the same bits. A proxy has none.
	Input Input
	// Dt is the length of the move. With [Traits.TickHz] it is the same in every Step.
	Dt time.Duration
	// Time is the match time at which the move ends, as its client reckons it. It places moving boxes, and it never
	// goes back for a pawn, though a correction or a snapshot may hand over a state that is ahead of it.
	Time time.Duration
	// Others are the other solid pawns as this node sees them, in a game that accepts [SolidPawns].
	Others []Neighbour
	// Trace is nil unless someone wants this move explained.
	Trace *Trace

	// Via and Notices are for the step to append to: the corners of the path that it took, and what it met. A notice of
	// the kind [Impulse] or [Teleport] says that the step itself gave one, as a dash or a portal does.
	Via     []geom.Vec3
	Notices []Notice
}

// Neighbour is another pawn, as an obstacle.
type Neighbour struct {
	Entity string
	Pos    geom.Vec3
	Height float64
	// Base and BaseTime are those of its [Pose].
	Base     string
	BaseTime time.Duration
	// Proxy says that this is a client's estimate. It may overlap a pawn that the server's has stopped short of.
	Proxy bool
	// Vel is that of its [Pose].
	Vel geom.Vec3
}
