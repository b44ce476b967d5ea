package props

import "github.com/retick/retick/sim"

// bonus is the height that a game's conventions add to one flight. Each part is granted once, so that none of them lets a
// pawn climb on and on.
type bonus struct{ airJumps, crouch, deflection float64 }

func (b bonus) height() float64 { return b.airJumps + b.crouch + b.deflection }

// highest returns how high the feet may get without a new foothold.
func (w *climbLimit) highest() float64 { return w.ceiling + w.bonus.height() }

// earnBonus grants what the pawn may have done in a tick of its flight.
func (w *climbLimit) earnBonus() {
	c := &w.conventions
	if c.AirJumps > 0 && w.mayJump() {
		// A pawn that walked off a ledge may have kept its first jump too.
		w.ceiling = max(w.ceiling, w.edge+w.apex(w.traits.JumpSpeed))
		w.bonus.airJumps = c.AirJumps * w.apex(w.traits.JumpSpeed)
	}
	if w.row.Input.Crouch || !w.steady && w.steps() > 1 || !w.row.Has.All(sim.HasInput) {
		w.bonus.crouch = c.CrouchLift
	}
	if w.metSlope() {
		// At most, all its horizontal speed turns upward, and it takes a step onto the face.
		speed := max(w.topSpeed(), w.before.Vel.Flat().Len())
		w.bonus.deflection = max(w.bonus.deflection, w.apex(speed)+w.traits.MaxStep)
	}
}
