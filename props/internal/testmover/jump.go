package testmover

import (
	"github.com/retick/retick/sim"
)

// Jumping is the liberties that platformers take with a jump. The zero value takes none.
type Jumping struct {
	// Coyote is for how many seconds after walking off a ledge a press still jumps, and Buffer for how many a press waits
	// for the ground.
	Coyote, Buffer float64
	// InAir is how many more jumps it has before it lands.
	InAir int
	// Cut is the share of its upward speed that it loses when the key is let go.
	Cut float64
	// FallGravity and ReleasedGravity are the shares added to gravity on the way down, and on the way up with the key up.
	FallGravity, ReleasedGravity float64
	// Hang is the vertical speed under which gravity is halved, at the top of a jump.
	Hang float64
	// Tuck is how far its feet rise when it crouches in the air.
	Tuck float64
}

// JumpState is what [Jumping] has to remember.
type JumpState struct {
	// Aloft is the time since the ground, and Waits for how much longer a press counts.
	Aloft, Waits float64
	// Jumps counts those since the ground.
	Jumps int
	// Tucked says that it has crouched since then.
	Tucked bool
}

// jump reports whether a jump starts.
func (j *Jumping) jump(s *State, in *sim.Input, repeats bool, dt float64) bool {
	if s.Aloft += dt; s.Grounded {
		s.Aloft, s.Jumps, s.Tucked = 0, 0, false
	} else if s.Aloft > j.Coyote {
		s.Jumps = max(s.Jumps, 1)
	}
	pressed := in.Jump && (!s.Held || repeats)
	if s.Waits -= dt; pressed {
		s.Waits = j.Buffer
	}
	if s.Held && !in.Jump && s.Vel.Z > 0 {
		s.Vel.Z *= 1 - j.Cut
	}
	s.Held = in.Jump
	if !pressed && s.Waits <= 0 || s.Jumps > j.InAir {
		return false
	}
	s.Vel.Z, s.Grounded, s.Waits = JumpSpeed, false, 0
	s.Jumps++
	return true
}

// gravityShare returns what gravity is multiplied by.
func (j *Jumping) gravityShare(s *State) float64 {
	switch {
	case s.Held && s.Vel.Z < j.Hang && s.Vel.Z > -j.Hang:
		return 0.5
	case s.Vel.Z <= 0:
		return 1 + j.FallGravity
	case !s.Held:
		return 1 + j.ReleasedGravity
	}
	return 1
}
