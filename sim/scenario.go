package sim

import (
	"time"

	"github.com/retick/retick/sim/geom"
)

// Scenario is a match with all its files read in. The scenario package loads, checks and writes them.
type Scenario struct {
	// About says what the scenario shows: the comment at the top of its file.
	About    string
	Duration time.Duration
	Seed     uint64
	// CounterStart is where the netcode's sequence numbers and timestamps begin, for testing their wrap at 2³².
	CounterStart uint32
	Server       Server
	// Tuning holds the settings that the scenario names. The rest follow the game's defaults.
	Tuning  Settings
	Level   *Level
	Players []Player
	Bodies  []Body
	// Events are in order of time. Joining and leaving are not among them: they follow from Players.
	Events []Event
	// CallsOnly marks the scenario of a recording whose server had netcode of its own, and recorded only its calls on
	// the mover. No file can set it.
	CallsOnly bool
	// MoverLevel is the level of a move log in the mover's own terms, where converting Level back would change a bit.
	MoverLevel string
	Checks
}

// Player returns the player of that name, or nil.
func (s *Scenario) Player(name string) *Player {
	for i := range s.Players {
		if s.Players[i].Name == name {
			return &s.Players[i]
		}
	}
	return nil
}

// Server is how often the server works.
type Server struct {
	Clock
	// SnapshotHz is how often it tells clients of other entities. Zero means 20.
	SnapshotHz float64
}

// SnapshotRate returns SnapshotHz, or its default.
func (s Server) SnapshotRate() float64 {
	if s.SnapshotHz == 0 {
		return 20
	}
	return s.SnapshotHz
}

// Clock says when a node's ticks start.
type Clock struct {
	// Hz starts tick k at floor(k·10⁹/Hz) nanoseconds. Zero means the game's fixed tick, or else 60.
	Hz float64
	// Frames, if set, replaces Hz: it gives each tick's length, and repeats.
	Frames []time.Duration
	// Hitches are in order of time.
	Hitches []Hitch
}

// Hitch makes the first tick that starts at or after Time last at least Duration.
type Hitch struct {
	Time, Duration time.Duration
}

// Player is one client and its pawn.
type Player struct {
	Name string
	// At is where the pawn's feet start.
	At geom.Vec3
	Clock
	// ClockRate multiplies the dt that the client claims. Zero means 1.
	ClockRate     float64
	WeaponPenalty float64
	// Script is in order of time. Before its first cue there is no input.
	Script []Cue
	Link   Link
	// The player is in the match from Join until Leave; a Leave of zero means to the end.
	Join, Leave time.Duration
	// Blind clients are told of no other entity, which saves their rows.
	Blind bool

	// Static pawns refuse to move.
	Static bool
	// PassesWorld and PassesActors turn off collision with the level and with other actors.
	PassesWorld, PassesActors bool
	Attachments               []Attachment
}

// Attachment is a point that follows a pawn.
type Attachment struct {
	Name string
	// Offset is from the feet at yaw 0, and turns with the pawn.
	Offset geom.Vec3
}

// Body is a rigid sphere or box.
type Body struct {
	Name string
	// Either Sphere is a radius, or Box the full sizes.
	Sphere float64
	Box    geom.Vec3
	// At is where its centre starts, and Yaw how it is turned.
	At       geom.Vec3
	Yaw      float64
	Velocity geom.Vec3
	// Spin is the first angular velocity, in degrees a second.
	Spin geom.Vec3
	// Sync names the strategy that keeps clients in step. Empty means the game's default.
	Sync string

	// Mass is in kilograms. Zero means the game's default, as does nil in the fields below.
	Mass                  float64
	Friction, Restitution *float64
	// LinearDamping and AngularDamping are the rates, per second, at which its velocities decay.
	LinearDamping, AngularDamping *float64
	// Grip is the rate at which its sideways velocity decays, as a vehicle's does. Its front is its own +X.
	Grip float64
	// Weightless bodies don't fall.
	Weightless bool

	// Forces are in order of time. Only the server knows of them.
	Forces []Force
	// Driver names the player whose input drives it, once that has reached the server.
	Driver string
	// Thrust is the acceleration at full forward, and Steering the rate of turn at full right, in degrees a second.
	Thrust, Steering *float64
}

// Force acts on a body from the first server tick that starts at or after Time, until the next one replaces it.
type Force struct {
	Time time.Duration
	// Force is in kg·cm/s² and Torque in kg·cm²/s².
	Force, Torque geom.Vec3
	// Local gives both in the body's own axes, so that they turn with it.
	Local bool
}
