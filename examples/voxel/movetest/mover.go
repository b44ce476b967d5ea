// Package movetest is all the glue between the block game and retick.
package movetest

import (
	"github.com/retick/retick/examples/voxel/game"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
)

// Game is the block game with a server, prediction and proxies.
var Game = netcode.NewGame(sim.Mover[*game.World, game.Player]{
	Name:     "voxel",
	Settings: []sim.Setting{{Name: "walk_speed", Default: 4.5, Min: 1, Max: 10, Doc: "in m/s"}},
	Inputs:   []sim.Setting{{Name: "sprint", Switch: true}},
	Traits: func(s sim.Settings) sim.Traits {
		return sim.Traits{
			Shape:  sim.Shape{Box: true, Radius: 50 * game.Width, Height: 100 * game.Height},
			TickHz: game.TickRate, Grid: 100 * game.BlockSize, MaxStep: 100 * game.StepHeight, WalkableZ: 1, FloorGap: 0.2,
			MaxSpeed: 100 * game.SprintFactor * s["walk_speed"], JumpSpeed: 100 * game.JumpSpeed,
			Gravity: 100 * game.Gravity, TerminalSpeed: 100 * game.FallSpeed,
		}
	},
	NewWorld: func(level *sim.Level, s sim.Settings) (*game.World, error) {
		w := game.NewWorld(float32(s["walk_speed"]))
		for _, box := range level.Boxes {
			w.Fill(space.To32(box.Min), space.To32(box.Max))
		}
		return w, nil
	},
	Spawn: func(_ *game.World, p *sim.Player) game.Player { return game.NewPlayer(space.To32(p.At)) },
	Step: func(w *game.World, p *game.Player, m *sim.Move) {
		c := game.Controls{Wish: axes.To32(m.Input.Wish()), Jump: m.Input.Jump, Sprint: m.Input.Extra.On("sprint")}
		if m.Trace != nil {
			c.Log = func(phase string) {
				m.Trace.NoteVec(phase, string(sim.OnGround(p.OnGround())), "pos", space.From32(p.Position()))
			}
		}
		p.Tick(w, c)
	},
	Pose: func(_ *game.World, p *game.Player) sim.Pose {
		return sim.Pose{Pos: space.From32(p.Position()), Vel: space.From32(p.Velocity()), Mode: sim.OnGround(p.OnGround())}
	},
	Events: map[sim.EventKind]func(*game.World, *game.Player, sim.Event){
		sim.Teleport: func(_ *game.World, p *game.Player, e sim.Event) { p.Warp(space.To32(e.Vector)) },
	},
})

// The game has Y up, and counts lengths in metres; directions have no unit.
var space, axes = geom.Space{YUp: true, Unit: 100}, geom.Space{YUp: true}
