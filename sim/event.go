package sim

import (
	"time"

	"github.com/retick/retick/sim/geom"
)

// Event is something that happens to an entity on the server, before the first tick that starts at or after Time.
type Event struct {
	Time   time.Duration
	Entity string
	Kind   EventKind
	// Vector is the place of a Teleport or Join, or the velocity that an Impulse adds.
	Vector geom.Vec3
	// Value is the new WeaponPenalty, or 1 and 0 to start and stop Fly.
	Value float64
	// Buff is set for the kind Buff.
	Buff Boost
}

// Boost multiplies a pawn's acceleration and top speed for a stretch of move time.
type Boost struct {
	Acceleration, Speed float64
	Duration            time.Duration
}

// EventKind names an [Event] or a [Notice].
type EventKind string

// The kinds of [Event]. The server's next row for the entity carries a [Notice] of the same kind.
const (
	Teleport      EventKind = "teleport"
	Impulse       EventKind = "impulse"
	WeaponPenalty EventKind = "weapon_penalty"
	Fly           EventKind = "fly"
	Buff          EventKind = "buff"
	Join          EventKind = "join"
	Leave         EventKind = "leave"
)

// The kinds of [Notice] that movement and netcode raise. A game may add its own.
const (
	BumpLevel  EventKind = "bump-level"  // a move was blocked by the level
	Bump       EventKind = "bump"        // a move was blocked by another actor
	HitWall    EventKind = "hit-wall"    // what blocked the move could not be stepped onto
	BeginTouch EventKind = "begin-touch" // the actor entered a trigger
	EndTouch   EventKind = "end-touch"   // the actor left a trigger
	PushedOut  EventKind = "pushed-out"  // the actor was inside something, and was moved out of it
	Trapped    EventKind = "trapped"     // the actor is inside something, and there is no way out
	Idle       EventKind = "idle"        // no move came in time, so the server stepped the pawn itself
	ClockHeld  EventKind = "clock-held"  // the server would not run a move at the match time that it claimed
	Shot       EventKind = "shot"        // the player fired, on its own client or in a move that the server ran
)

// Notice tells, in a row, of something that happened to the entity during the tick.
type Notice struct {
	Kind EventKind
	// Other names the shape or entity involved, if any.
	Other string
	// Repeat marks a notice raised while a client replayed moves that it had run before. See [Mover.Touching].
	Repeat bool
}
