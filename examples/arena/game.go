// Package arena is a small shooter with netcode of its own. It implements [sim.Node] itself, and doesn't use sim/netcode.
//
// A client turns its player's input into commands at a fixed rate, predicts each at once, and sends them until the server
// has them. The server runs them as they come, and sends snapshots. From each, a client takes its own fighter's state and
// replays the commands that are newer, and hides the jump, if any, by smoothing. It draws the other fighters a little in
// the past, between two snapshots, and tells the server which moment it was looking at, so that a shot is judged against
// what its player saw.
package arena

import (
	"time"

	"github.com/retick/retick/sim"
)

const (
	tickHz = 60
	// step is the length of a command.
	step = time.Second / tickHz
	// maxCommands is the most that one frame makes. A longer frame loses the rest of its time.
	maxCommands = 8
	// keptCommands is how many a client holds for the server to acknowledge.
	keptCommands = 60
	// allowance is how far a client's commands may run ahead of the server's clock.
	allowance = 500 * time.Millisecond
	// A correction is drawn over smoothingTime, unless it is longer than snapDistance cm.
	smoothingTime, snapDistance = 100 * time.Millisecond, 200
	// interpolationDelay is how far behind the newest snapshot the other fighters are drawn.
	interpolationDelay = 100 * time.Millisecond
	// maxRewind is the farthest back that the server goes for a shot.
	maxRewind = 500 * time.Millisecond

	fireInput = "fire"
)

// Game describes the shooter to retick.
var Game = &sim.Game{
	Name:   "arena",
	Wire:   1,
	Inputs: []sim.Setting{{Name: fireInput, Switch: true, Doc: "shoots while it is held"}},
	Events: []sim.EventKind{sim.Teleport, sim.Impulse},
	Traits: func(sim.Settings) sim.Traits {
		return sim.Traits{
			Shape:    sim.Shape{Box: true, Radius: radius, Height: height},
			MaxSpeed: runSpeed, JumpSpeed: jumpSpeed, Gravity: gravity, TerminalSpeed: terminalSpeed,
			FloorGap: 2 * skin, Skin: skin, TickHz: tickHz,

			WireStep: wireStep, ClockAllowance: allowance, MaxMove: maxCommands * step, MoveHistory: keptCommands * step,
			CorrectionSmoothing: smoothingTime, CorrectionSnap: snapDistance,
			Proxies:   sim.Replica{Method: sim.Interpolates, Delay: interpolationDelay},
			ShotInput: fireInput, MaxRewind: maxRewind,
		}
	},
	NewNode: func(config sim.NodeConfig) (sim.Node, error) {
		if config.Name == sim.ServerName {
			return newServer(config), nil
		}
		return newClient(config)
	},
}
