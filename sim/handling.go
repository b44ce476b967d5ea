package sim

import "time"

// Handling declares a game's movement law, so that the rules can hold each tick to it. It is optional: leave it zero,
// and the game is measured instead. With Acceleration set, a zero in any other field means none. The law is:
//
//   - A move is cut into the fewest equal substeps no longer than Substep.
//   - Input, limited to length 1, gives Acceleration. That and the mode's top speed are scaled by the weapon penalty,
//     the latest buff, and the smaller of WalkFactor and CrouchFactor where they apply.
//   - A walker accelerates, is capped, and then slows by Drag. Ramps, steps and landings cost no speed below the cap,
//     and a wall takes only the part that goes into it.
//   - A faller follows gravity exactly and has no drag. Air control adds no speed past the cap.
//   - A swimmer or flyer slows by FluidDrag, accelerates along yaw and pitch, and is capped. A pawn swims while its
//     centre is in water.
//   - Only a fresh press jumps, at once, from the ground or the surface of water.
//   - Solid pawns move one after another, so neither enters the other, and one that runs into another loses only the
//     closing speed.
//   - Leaving a moving base adds its velocity, and a teleport keeps the pawn's own.
type Handling struct {
	// Acceleration is that of full input, in cm/s².
	Acceleration float64
	// Drag is the rate at which a walker's velocity decays, per second, and FluidDrag that of a swimmer's or flyer's.
	Drag, FluidDrag float64
	// StopSpeed is the speed under which a pawn with no input stops.
	StopSpeed float64
	// AirControl is the share of Acceleration that a faller has.
	AirControl float64
	// WalkFactor and CrouchFactor are the shares of speed left with the walk key down, and while crouched.
	WalkFactor, CrouchFactor float64
	// Buoyancy is the share of gravity that water cancels.
	Buoyancy float64
	// Substep is the longest stretch of a move that is integrated at once. Zero means the whole move.
	Substep time.Duration
	// FacesYaw says that a pawn faces its input's yaw, but that a turning base turns a rider who doesn't steer.
	FacesYaw bool
	// ClimbsBanks says that a swimmer whose head is out of the water gets onto a bank that is within MaxStep of the surface.
	ClimbsBanks bool
}
