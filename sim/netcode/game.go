package netcode

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

const wireVersion = 1

// The first byte of a packet.
const (
	kindMoves = 1 + iota
	kindAck
	kindSnapshot
)

const (
	// maxDt is the longest move. A longer frame loses the rest of its time.
	maxDt = 125 * time.Millisecond
	// positionDecimals is the precision of positions and velocities on the wire, and wireStep its step in centimetres.
	positionDecimals = 2
	wireStep         = 0.01
	yawBits          = 16
)

var correctionDistance = sim.Setting{
	Name: "correction_distance", Default: 1.73, Max: 1000,
	Doc: "how far, in cm, a client's own pawn may be from the server's before it is corrected",
}

// NewGame returns the game that a mover describes. A mistake in the description is reported when a node is made.
func NewGame[W, S any](mover sim.Mover[W, S]) *sim.Game {
	game := &sim.Game{
		Name:     mover.Name,
		Wire:     wireVersion,
		Settings: slices.Clone(mover.Settings),
		Inputs:   mover.Inputs,
		Events:   slices.Sorted(maps.Keys(mover.Events)),
		Traits:   func(settings sim.Settings) sim.Traits { return traitsOf(&mover, settings) },
	}
	if !slices.ContainsFunc(game.Settings, func(s sim.Setting) bool { return s.Name == correctionDistance.Name }) {
		game.Settings = append(game.Settings, correctionDistance)
	}
	game.NewNode = func(config sim.NodeConfig) (sim.Node, error) {
		e, err := newEngine(&mover, config)
		if err != nil {
			return nil, fmt.Errorf("mover %q: %w", mover.Name, err)
		}
		if config.Scenario.CallsOnly {
			return newCallServer(e), nil
		}
		if config.Name == sim.ServerName {
			return newServer(e), nil
		}
		return newClient(e), nil
	}
	return game
}

func traitsOf[W, S any](mover *sim.Mover[W, S], settings sim.Settings) sim.Traits {
	var traits sim.Traits
	if mover.Traits != nil {
		traits = mover.Traits(settings)
	}
	traits.CorrectionDistance = settings[correctionDistance.Name]
	traits.WireStep = wireStep
	traits.ReplayHidesTouches = mover.Touching == nil
	traits.ClockAllowance = allowance + patience
	traits.MoveTimeout, traits.MoveHistory, traits.MaxMove = patience, keptMoves, maxDt
	traits.Proxies.Smoothing, traits.Proxies.SnapDistance = smoothingTime, maxSmoothed
	traits.Proxies.Steering.For = staleAfter
	if mover.Proxy == nil {
		traits.Proxies.Method = sim.Holds
	}
	return traits
}

// slot returns the number of the period, at a rate in Hz, that holds t. Tick starts are rounded down to a nanosecond,
// so t is taken as the end of its nanosecond: tick k of a node at that rate is then always in slot k.
func slot(t time.Duration, hz float64) int64 {
	return int64(math.Floor(float64(t+1) * hz / 1e9))
}

func microseconds(n int64) time.Duration { return time.Duration(n) * time.Microsecond }
