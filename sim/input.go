package sim

import (
	"time"

	"github.com/retick/retick/sim/geom"
)

// Input is the state of one player's controls.
type Input struct {
	// Forward and Right go from −1 to 1. At yaw 0, forward is +X and right is −Y.
	Forward, Right float64
	// Yaw grows counter-clockwise from +X, and Pitch upward from level.
	Yaw, Pitch         float64
	Jump, Crouch, Walk bool
	// Extra holds the game's own inputs, in the order of [Game.Inputs]. It is shared, so replace it, never change it.
	Extra Fields
}

// Wish returns the horizontal direction asked for, turned by yaw and limited to length 1.
func (in Input) Wish() geom.Vec3 { return geom.V(in.Forward, 0-in.Right, 0).Limit(1).Turn(in.Yaw) }

// Equal reports whether the inputs have the same bits.
func (in Input) Equal(other Input) bool {
	return same(in.Forward, other.Forward) && same(in.Right, other.Right) &&
		same(in.Yaw, other.Yaw) && same(in.Pitch, other.Pitch) &&
		in.Jump == other.Jump && in.Crouch == other.Crouch && in.Walk == other.Walk && in.Extra.Equal(other.Extra)
}

// Cue is one entry of a player's script: the whole input, from the first tick that starts at or after Time.
type Cue struct {
	Time  time.Duration
	Input Input
}
