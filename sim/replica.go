package sim

import "time"

// Replica says how a client keeps its copy of an entity in step with the server. The zero value promises only that the
// copy follows the server somehow, and each field that is set makes the rules sharper.
type Replica struct {
	Method ReplicaMethod
	// Collides says that the copy is kept out of the level. A pawn's must be, unless it Interpolates,
	// Extrapolates or Blends.
	Collides bool
	// Delay is how far behind the newest snapshot the copy is drawn on purpose, as by an interpolation buffer.
	Delay time.Duration
	// Overrun is for how long a copy that Interpolates runs on by its velocity when its buffer is empty.
	Overrun time.Duration
	// Smoothing is the time in which the copy closes the error that a snapshot reveals.
	Smoothing time.Duration
	// SnapDistance is the error, in cm, past which it jumps instead. A copy that Interpolates may glide along a
	// teleport that is no longer.
	SnapDistance float64
	// Blocks says that a pawn's copy is in the way of the client's own pawn.
	Blocks bool
	// Steering is the law of a pawn's copy that [Simulates], in a game that declares its [Handling].
	Steering Steering
}

// Steering declares how a pawn's copy goes on with the input that its newest snapshot had. Off the ground it follows the
// game's [Handling], in one substep. A game that declares no Friction declares none of this.
type Steering struct {
	// Friction is the rate, per second, at which a walking copy's velocity turns toward the input, or brakes if there is
	// none. The copy then accelerates, and is capped.
	Friction float64
	// MinAcceleration, in cm/s², is the input up to which a walking copy brakes.
	MinAcceleration float64
	// For is how long after a snapshot the copy keeps its input.
	For time.Duration
}

// ReplicaMethod is what a client's copy does between snapshots.
type ReplicaMethod string

// The methods.
const (
	Unsynced     ReplicaMethod = "unsynced"     // it hears nothing from the server
	Holds        ReplicaMethod = "holds"        // it stays where the newest snapshot put it
	Interpolates ReplicaMethod = "interpolates" // it goes from one snapshot to the next
	Extrapolates ReplicaMethod = "extrapolates" // it runs on from the newest snapshot
	Blends       ReplicaMethod = "blends"       // it fades from its old course to the newest snapshot's, over a send interval
	Simulates    ReplicaMethod = "simulates"    // it runs on from the newest snapshot, with gravity and collisions
	Chases       ReplicaMethod = "chases"       // it is pulled toward the newest snapshot, and may trail by SnapDistance
	Forecasts    ReplicaMethod = "forecasts"    // it is pulled toward an estimate of where the server has it now
)

// ReplicaOf returns what the game promises of a body's copies under one of its Strategies; "" stands for the default.
// If the game declares nothing, three names have a meaning of their own: "none" is [Unsynced], and it, "unreal" and
// "aged" collide.
func (g *Game) ReplicaOf(strategy string, settings Settings) Replica {
	if strategy == "" && len(g.Strategies) > 0 {
		strategy = g.Strategies[0]
	}
	if declare := g.Replicas[strategy]; declare != nil {
		return declare(settings)
	}
	switch strategy {
	case "none":
		return Replica{Method: Unsynced, Collides: true}
	case "unreal", "aged":
		return Replica{Collides: true}
	}
	return Replica{}
}

// BodyTraits are the physics of a game's bodies. A game that declares no Mass declares none of them.
type BodyTraits struct {
	// These stand in where a [Body] is silent. Its friction and restitution are those that it has against the level.
	Mass, Friction, Restitution   float64
	LinearDamping, AngularDamping float64
	Thrust, Steering              float64
	// Gravity is in cm/s², positive.
	Gravity float64
	// BounceSpeed is the least speed of impact that bounces.
	BounceSpeed float64
	// RollingResistance is the share of a ball's weight that slows its rolling.
	RollingResistance float64
	// A body falls asleep once no point of it has been faster than SleepSpeed for SleepTime.
	SleepSpeed float64
	SleepTime  time.Duration
}
