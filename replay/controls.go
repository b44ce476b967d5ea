package replay

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

// controls samples a stream of inputs once a tick. A press that comes and goes between two ticks counts for the second.
type controls struct {
	declared []sim.Setting
	// held is the latest input, and sampled what that was at the last tick.
	held, sampled sim.Input
	// missed is what was pressed since then, in inputs that have been replaced.
	missed   sim.Input
	unplayed bool
}

func newControls(declared []sim.Setting) controls {
	c := controls{declared: declared}
	for _, s := range declared {
		c.held.Extra = append(c.held.Extra, sim.Number(s.Name, s.Default))
	}
	return c
}

func (c *controls) set(in sim.Input) {
	if c.unplayed {
		c.missed = c.withPresses(c.held, c.missed)
	}
	if in.Extra == nil {
		in.Extra = newControls(c.declared).held.Extra
	}
	c.held, c.unplayed = in, true
}

func (c *controls) sample() sim.Input {
	in := c.withPresses(c.held, c.missed)
	c.sampled, c.missed, c.unplayed = c.held, sim.Input{}, false
	return in
}

// withPresses adds to an input whatever is down in an earlier one and was up at the last tick.
func (c *controls) withPresses(in, earlier sim.Input) sim.Input {
	was := &c.sampled
	in.Jump = in.Jump || earlier.Jump && !was.Jump
	in.Crouch = in.Crouch || earlier.Crouch && !was.Crouch
	in.Walk = in.Walk || earlier.Walk && !was.Walk
	if in.Forward == 0 && was.Forward == 0 && earlier.Forward != 0 {
		in.Forward = earlier.Forward
	}
	if in.Right == 0 && was.Right == 0 && earlier.Right != 0 {
		in.Right = earlier.Right
	}
	for i, f := range in.Extra {
		if f.Number == 0 && earlier.Extra.On(f.Name) && !was.Extra.On(f.Name) && c.isSwitch(f.Name) {
			in.Extra = slices.Clone(in.Extra)
			in.Extra[i].Number = 1
		}
	}
	return in
}

func (c *controls) isSwitch(name string) bool {
	return slices.ContainsFunc(c.declared, func(s sim.Setting) bool { return s.Name == name && s.Switch })
}

// feed gives a node's controls all the input up to the start of a tick. It reports false if there can be no such tick.
type feed func(start time.Duration, c *controls) (bool, error)

func scriptFeed(script []sim.Cue) feed {
	return func(start time.Duration, c *controls) (bool, error) {
		for ; len(script) > 0 && script[0].Time <= start; script = script[1:] {
			c.set(script[0].Input)
		}
		return true, nil
	}
}
