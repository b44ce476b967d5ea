package netcode

import (
	"math"
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/wire"
)

// axisSteps makes 0 and ±1 exact in eight bits.
const axisSteps = 127

const (
	buttonJump = 1 << iota
	buttonCrouch
	buttonWalk
)

// packedInput is input as the wire carries it. Both sides simulate with its unpacked form.
type packedInput struct {
	Forward, Right int8
	Yaw, Pitch     uint16
	Buttons        uint8
	// Extra has each of the game's own inputs, in order and in range.
	Extra sim.Fields
}

func packInput(in sim.Input, declared []sim.Setting) packedInput {
	p := packedInput{
		Forward: packAxis(in.Forward), Right: packAxis(in.Right),
		Yaw: uint16(wire.PackAngle(in.Yaw, yawBits)), Pitch: uint16(wire.PackAngle(in.Pitch, yawBits)),
		Extra: completeExtra(in.Extra, declared),
	}
	for bit, held := range [...]bool{in.Jump, in.Crouch, in.Walk} {
		if held {
			p.Buttons |= 1 << bit
		}
	}
	return p
}

func packAxis(x float64) int8 {
	if math.IsNaN(x) {
		return 0
	}
	return int8(math.Round(max(-1, min(1, x)) * axisSteps))
}

// completeExtra puts the inputs in their declared order; one that is absent or out of range takes its default.
func completeExtra(extra sim.Fields, declared []sim.Setting) sim.Fields {
	if len(declared) == 0 {
		return nil
	}
	valid := func(f sim.Field, s sim.Setting) bool {
		return f.Name == s.Name && !f.IsText && s.Check(f.Number) == nil
	}
	if slices.EqualFunc(extra, declared, valid) {
		return extra
	}
	complete := make(sim.Fields, len(declared))
	for i, s := range declared {
		if complete[i], _ = extra.Get(s.Name); !valid(complete[i], s) {
			complete[i] = sim.Number(s.Name, s.Default)
		}
	}
	return complete
}

func (p packedInput) unpack() sim.Input {
	return sim.Input{
		Forward: float64(p.Forward) / axisSteps, Right: float64(p.Right) / axisSteps,
		Yaw: wire.UnpackAngle(uint64(p.Yaw), yawBits), Pitch: wire.UnpackAngle(uint64(p.Pitch), yawBits),
		Jump: p.Buttons&buttonJump != 0, Crouch: p.Buttons&buttonCrouch != 0, Walk: p.Buttons&buttonWalk != 0,
		Extra: p.Extra,
	}
}

// released returns the input of a player who has let go of everything, and looks the same way.
func (p packedInput) released(declared []sim.Setting) packedInput {
	return packedInput{Yaw: p.Yaw, Pitch: p.Pitch, Extra: completeExtra(nil, declared)}
}

// withPresses adds the buttons of an earlier input that no move has carried.
func (p packedInput) withPresses(earlier packedInput, declared []sim.Setting) packedInput {
	p.Buttons |= earlier.Buttons
	for i, s := range declared {
		if s.Switch && earlier.Extra.On(s.Name) && !p.Extra.On(s.Name) {
			p.Extra = slices.Clone(p.Extra)
			p.Extra[i].Number = 1
		}
	}
	return p
}
