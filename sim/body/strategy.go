package body

import (
	"errors"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/state"
)

// Follower keeps one client's copy of one body in step with the server's.
type Follower interface {
	// Follow is called in each client tick from the body's first packet on, and changes the body as it sees fit. If its
	// strategy simulates, the client's physics then steps the body; if not, it is shown as Follow leaves it.
	Follow(body *State, tick *Tick) Outcome
}

// Description tells retick of a strategy.
type Description struct {
	// Name is the value of a body's sync key.
	Name string
	// Settings are the strategy's own keys under [tuning].
	Settings []sim.Setting
	// Simulates has the client's physics move the body.
	Simulates bool
	// Accelerations has the server send [Snapshot.Accel] and [Snapshot.SpinAccel].
	Accelerations bool
	// Forecasts has the client work out [Tick.Forecast]. The server then sends what drives the body too, and the client
	// applies that to the forecast and, if it simulates, to the body.
	Forecasts bool
	// Replica, if set, tells the rules what the strategy promises under the given settings.
	Replica func(sim.Settings) sim.Replica
}

// always promises the same under any settings.
func always(replica sim.Replica) func(sim.Settings) sim.Replica {
	return func(sim.Settings) sim.Replica { return replica }
}

// Strategy is a way to keep bodies in step. Make one with [Define].
type Strategy struct {
	Description
	start func() (follower, error)
	// unsent says that the server never sends the body.
	unsent bool
}

// Define returns the strategy that gives each body, on each client, a zero S to follow it. S is saved and restored by
// field name, as the state package describes, so it must hold all that the strategy remembers.
func Define[S any, F interface {
	*S
	Follower
}](d Description) Strategy {
	return Strategy{Description: d, start: func() (follower, error) {
		s := new(S)
		return follower{
			Follower: F(s),
			save:     func() ([]byte, error) { return state.Marshal(s) },
			restore:  func(saved []byte) error { return state.Unmarshal(saved, s) },
		}, state.Check[S]()
	}}
}

type follower struct {
	Follower
	save    func() ([]byte, error)
	restore func([]byte) error
}

func (s Strategy) newFollower() (follower, error) {
	if s.start == nil {
		return follower{}, errors.New("it was not made by body.Define")
	}
	return s.start()
}

// builtIn has the default first.
var builtIn = []Strategy{agedStrategy, noStrategy, snapStrategy, interpolateStrategy, extrapolateStrategy, blendStrategy, unrealStrategy}

// State is where a body is and how it moves.
type State struct {
	// Pos is its centre.
	Pos geom.Vec3
	Rot geom.Quat
	// Spin is in degrees a second, about the world's axes.
	Vel, Spin geom.Vec3
	// Asleep bodies are not simulated until something disturbs them.
	Asleep bool
}

// Snapshot is a body's state on the server, as a packet gave it.
type Snapshot struct {
	State
	// Accel and SpinAccel leave out impacts. They are zero unless [Description.Accelerations] is set.
	Accel, SpinAccel geom.Vec3
}

// Tick is what a client knows of a body at the start of a tick. Times are in seconds. It is reused, so don't keep it.
type Tick struct {
	Settings sim.Settings
	// Dt is the length of the tick.
	Dt float64
	// Radius is the distance from the body's centre to its farthest point.
	Radius float64

	// Target is the newest packet. Fresh says that it came in this tick, and Teleported that the server has teleported
	// the body since the packet before.
	Target            Snapshot
	Fresh, Teleported bool
	// Since is the time since the target came, and Age the time since it was true, by the client's estimate.
	Since, Age float64
	// RoundTrip is as the client has measured it, and Interval is the time between the server's packets.
	RoundTrip, Interval float64

	// Forecast is the target brought to the present by the client's physics, with the level, the other bodies and the
	// pawns. It is zero unless [Description.Forecasts] is set.
	Forecast State
	// Pushed says that a moving pawn pressed on the body in the last tick.
	Pushed bool
}

// Outcome is what a strategy did in one tick. It goes into the body's row.
type Outcome struct {
	Action Action
	// ErrorTime is for how many seconds its corrections have been failing.
	ErrorTime float64
}

// Action is the value of a row's sync field. Empty means [Free].
type Action string

// The actions.
const (
	Free        Action = "free"         // it left the body alone
	Corrected   Action = "corrected"    // it moved or steered the body toward the server's
	Restored    Action = "restored"     // it found the body close enough, and stopped correcting
	HardSnapped Action = "hard-snapped" // it put the body in the server's place at once
)
