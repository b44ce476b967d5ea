package motion

import (
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/sim"
)

// judgeMode checks that the pawn flies just while it is told to, and swims just while its centre is in water.
func (d *declared) judgeMode(t *Tick, s *start) {
	row := t.Row
	wrong := func(rule Rule, kind, message string, want sim.Mode) {
		d.verdicts.fail(rule, sim.Finding{Kind: kind, Message: message, Field: "mode", Want: string(want), Got: string(row.Mode)})
	}
	switch flies := row.Mode == sim.Flying; {
	case s.mode == sim.Flying && !flies:
		wrong(EventEffect, "not flying", "it was told to fly, and nothing has ended that", sim.Flying)
	case s.mode != sim.Flying && flies:
		wrong(EventEffect, "still flying", "it flies without being told to", s.mode)
	case t.Dt == 0 && s.event == sim.Impulse && s.mode == sim.Falling && row.Mode == sim.Walking:
		wrong(EventEffect, "impulse", "an impulse didn't take it off the ground", sim.Falling)
	case flies || len(d.water) == 0 || t.Dt == 0 && s.event != sim.Teleport:
	default:
		margin := d.immersion(row.Pos.AddScaled(up, d.height(row)/2), boxTime(row)).margin()
		if margin > contactMargin && row.Mode != sim.Swimming {
			wrong(Response, "not swimming", fmt.Sprintf("its centre is %.1f cm inside water", margin), sim.Swimming)
		} else if margin < -contactMargin && row.Mode == sim.Swimming {
			wrong(Response, "swimming out of water", fmt.Sprintf("its centre is %.1f cm outside the water", -margin), sim.Falling)
		}
	}
}

// judgeStance checks the row's height against the crouch key, and its cap against stance, weapon and buff.
func (d *declared) judgeStance(t *Tick) {
	row, shape := t.Row, &d.Traits.Shape
	if t.Dt == 0 {
		return
	}
	if row.Has.All(sim.HasHeight) && shape.CrouchHeight > 0 {
		d.judgeHeight(t)
	}
	if !t.Whole || !row.Has.All(sim.HasCap) {
		return
	}
	want := d.law.topSpeed(row.Mode) * (1 - d.effects.penalty) * d.stanceFactor(row.Input.Walk, d.isCrouched(row))
	caps := exactly(want)
	// A game may count a buff down before or after it shows the cap.
	if buff := d.effects.buff; buff.Duration > t.Dt {
		caps = exactly(want * buff.Speed)
	} else if buff.Duration == t.Dt {
		caps = caps.with(want * buff.Speed)
	}
	switch caps = caps.grown(speedRounding); {
	case caps.excess(row.Cap) == 0:
	case d.effects.touched || d.effects.penalty > 0:
		d.verdicts.fail(EventEffect, outside("top speed", "its cap doesn't fit its buff and weapon penalty", "cap", caps, row.Cap, cmPerSecond))
	default:
		d.verdicts.fail(Response, outside("top speed", "its cap doesn't fit its mode and stance", "cap", caps, row.Cap, cmPerSecond))
	}
}

// standUpTime is how long a pawn may stay crouched with room to stand. Its own movement may only just have made the room.
const standUpTime = 100 * time.Millisecond

func (d *declared) judgeHeight(t *Tick) {
	row, shape := t.Row, &d.Traits.Shape
	cramped := d.cramped
	d.cramped = 0
	switch low := exactly(shape.CrouchHeight).grown(placeRounding); {
	case row.Input.Crouch:
		if low.excess(row.Height) != 0 {
			d.verdicts.fail(Response, outside("crouch", "it doesn't crouch with the key down", "height", low, row.Height, centimetres))
		}
	case math.Abs(row.Height-shape.Height) <= placeRounding:
	case !d.crouched(t.Before) && row.Ran <= 1 && t.Before.Has.All(sim.HasHeight):
		d.verdicts.fail(Response, outside("crouch", "it crouches with the key up", "height", exactly(shape.Height), row.Height, centimetres))
	case d.hasRoomToStand(row) && row.Ran <= 1:
		if d.cramped = cramped + t.Dt; cramped > standUpTime {
			d.verdicts.fail(Response, outside("crouch", "it stays crouched with room to stand", "height", exactly(shape.Height), row.Height, centimetres))
		}
	}
}
