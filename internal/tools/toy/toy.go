// Package toy is the smallest mover that tests can reason about: a puck that glides at its input's speed through an
// empty world. It uses only the public contract.
package toy

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Speed is the default of the setting max_speed, in cm/s.
const Speed = 100

// World is the settings.
type World struct{ Speed float64 }

// Puck is the state. Its counts let a test see exactly which steps ran.
type Puck struct {
	Pos, Vel geom.Vec3
	Steps    int
	// Seconds is the time stepped.
	Seconds float64
	// Jumps counts presses of the key.
	Jumps int
	Held  bool
}

// Mover returns the puck's description, which a test may change before it makes a game.
func Mover() sim.Mover[World, Puck] {
	return sim.Mover[World, Puck]{
		Name:     "toy",
		Settings: []sim.Setting{{Name: "max_speed", Default: Speed, Max: 1e9, Doc: "speed at full input, in cm/s"}},
		Traits: func(s sim.Settings) sim.Traits {
			return sim.Traits{Shape: sim.Shape{Radius: 10, Height: 20}, MaxSpeed: s["max_speed"]}
		},
		NewWorld: func(_ *sim.Level, s sim.Settings) (World, error) { return World{s["max_speed"]}, nil },
		Spawn:    func(_ World, p *sim.Player) Puck { return Puck{Pos: p.At} },
		Step:     step,
		Pose:     func(_ World, p *Puck) sim.Pose { return sim.Pose{Pos: p.Pos, Vel: p.Vel} },
		Events: map[sim.EventKind]func(World, *Puck, sim.Event){
			sim.Teleport: func(_ World, p *Puck, e sim.Event) { p.Pos = e.Vector },
		},
	}
}

func step(w World, p *Puck, m *sim.Move) {
	p.Vel = m.Input.Wish().Scale(w.Speed)
	p.Pos = p.Pos.AddScaled(p.Vel, m.Dt.Seconds())
	p.Steps++
	p.Seconds += m.Dt.Seconds()
	if m.Input.Jump && !p.Held {
		p.Jumps++
	}
	p.Held = m.Input.Jump
}
