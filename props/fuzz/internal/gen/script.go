package gen

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// pilot writes one player's script.
type pilot struct {
	*dice
	inputs []sim.Setting
	// bearing is the yaw toward what the pawn should meet.
	bearing float64
	// afloat says that the pawn may fly or swim, so that pitch matters.
	afloat bool

	script []sim.Cue
	input  sim.Input
}

func newPilot(d *dice, game *sim.Game, bearing float64) *pilot {
	return &pilot{dice: d, inputs: game.Inputs, bearing: bearing, input: Idle(game)}
}

// Idle returns the input of a player who touches nothing.
func Idle(game *sim.Game) sim.Input {
	var idle sim.Input
	for _, s := range game.Inputs {
		idle.Extra = append(idle.Extra, sim.Number(s.Name, s.Default))
	}
	return idle
}

func bearing(from, to geom.Vec3) float64 {
	return edit.Round(geom.Atan2(to.Y-from.Y, to.X-from.X), 0.1)
}

// cue records the input as it now is.
func (p *pilot) cue(at time.Duration) {
	if n := len(p.script); n > 0 && p.script[n-1].Time >= at {
		p.script[n-1].Input = p.input
	} else if n == 0 || !p.script[n-1].Input.Equal(p.input) {
		p.script = append(p.script, sim.Cue{Time: at, Input: p.input})
	}
}

// play sets off toward the bearing, changes its mind now and then, and lets go of everything at the end.
func (p *pilot) play(during sim.Span) []sim.Cue {
	idle := p.input
	p.setOff()
	p.cue(during.From)
	// A pawn that holds its course shows whether it gets on and whether it comes to rest.
	pace := p.millis(5000, 5000, 1000, 500, 500, 250, 100)
	acts := p.habits()
	for at := during.From + p.moment(20*time.Millisecond, pace); at < during.To; at += p.moment(pace/5, pace) {
		at = pick(p.dice, acts...)(p, at)
		p.cue(min(at, during.To))
	}
	idle.Yaw = p.input.Yaw
	p.input = idle
	p.cue(max(during.To, p.script[len(p.script)-1].Time))
	return p.script
}

func (p *pilot) setOff() {
	p.steer()
	p.input.Forward = 1
	if p.percent(25) {
		p.push()
	}
	p.input.Crouch, p.input.Walk = p.percent(12), p.percent(8)
	for i := range p.inputs {
		if p.percent(40) {
			p.own(i)
		}
	}
}

// An act changes the input at a time, and returns the time of its last change.
type act func(*pilot, time.Duration) time.Duration

func instant(change func(*pilot)) act {
	return func(p *pilot, at time.Duration) time.Duration {
		change(p)
		return at
	}
}

// habits picks a few acts, so that some players do little but jump, and others never do.
func (p *pilot) habits() []act {
	all := []act{
		(*pilot).jump, (*pilot).jump, (*pilot).jump, (*pilot).whirl,
		instant((*pilot).steer), instant((*pilot).steer), instant((*pilot).push), instant((*pilot).turnAbout),
		instant(func(p *pilot) { p.input.Forward, p.input.Right = 1-math.Abs(math.Round(p.input.Forward)), 0 }),
		instant(func(p *pilot) { p.input.Crouch = !p.input.Crouch }),
		instant(func(p *pilot) { p.input.Crouch = !p.input.Crouch }),
		instant(func(p *pilot) { p.input.Walk = !p.input.Walk }),
	}
	for i := range p.inputs {
		all = append(all, instant(func(p *pilot) { p.own(i) }))
	}
	acts := make([]act, p.count(1, 4))
	for i := range acts {
		acts[i] = pick(p.dice, all...)
	}
	return acts
}

// steer heads for the bearing: dead on, glancing, or nearly along what is there.
func (p *pilot) steer() {
	off := pick(p.dice, 0, 0, 0, 0.1, 2, p.whole(0, 20), p.whole(0, 20), 45, p.whole(20, 88))
	p.face(p.bearing + float64(p.sign()*off))
	if p.afloat || p.percent(5) {
		p.input.Pitch = pick(p.dice, 0, p.whole(-89, 89), p.whole(-30, 30), float64(p.sign()*90))
	}
}

func (p *pilot) face(yaw float64) { p.input.Yaw = edit.Round(geom.WrapAngle(yaw), 0.1) }

// push moves the stick: to a crawl, a diagonal, or anywhere.
func (p *pilot) push() {
	p.input.Forward = pick(p.dice, 1, 0.02, 0.05, 0.1, 0.3, 0.5, p.between(-1, 1, 0.1))
	p.input.Right = pick(p.dice, 0, 0, 0, 1, -1, p.between(-1, 1, 0.1))
}

func (p *pilot) turnAbout() { p.face(p.input.Yaw + pick(p.dice, 180, 90, -90, p.whole(-180, 180))) }

// whirl turns in steps through the back of the compass, where angles wrap.
func (p *pilot) whirl(at time.Duration) time.Duration {
	way := p.sign()
	p.face(float64(way * p.whole(150, 179)))
	p.cue(at)
	p.face(float64(-way * p.whole(150, 179)))
	return at + p.millis(100, 30, 200)
}

// jump presses the button, for less than a tick or for long.
func (p *pilot) jump(at time.Duration) time.Duration {
	p.input.Jump = true
	p.cue(at)
	p.input.Jump = false
	return at + p.millis(100, 1, 20, 50, 600)
}

// own changes one of the game's own inputs.
func (p *pilot) own(i int) {
	s := p.inputs[i]
	p.input.Extra = slices.Clone(p.input.Extra)
	field := &p.input.Extra[i]
	if s.Switch {
		field.Number = 1 - field.Number
	} else {
		field.Number = pick(p.dice, s.Default, s.Min, s.Max, p.within(s, s.Min, s.Max))
	}
}

// within returns a value of a setting, from least to most as far as its range allows, in three digits or so.
func (d *dice) within(s sim.Setting, least, most float64) float64 {
	const huge = 1e9
	least, most = max(least, s.Min, -huge), min(most, s.Max, huge)
	step := 1e-6
	for step*300 < most-least || s.Whole && step < 1 {
		step = edit.Round(step*10, 1e-6)
	}
	if value := d.between(least, most, step); s.Check(value) == nil {
		return value
	}
	return s.Default
}
