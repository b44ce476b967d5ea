package body

import (
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

// With returns the game with bodies, the built-in strategies and any of your own. A strategy replaces an earlier one
// of the same name. If the game has bodies already, the strategies that it was given are dropped.
//
// In a scenario with no body, the nodes are the game's own.
func With(game *sim.Game, own ...Strategy) *sim.Game {
	e := &extension{inner: game, settings: slices.Clone(commonSettings), strategies: map[string]Strategy{}}
	wrapped := *game
	wrapped.Traits, wrapped.NewNode = e.traits, e.newNode
	wrapped.Settings, wrapped.Strategies = slices.Clone(game.Settings), nil
	wrapped.Replicas = map[string]func(sim.Settings) sim.Replica{}
	for _, s := range slices.Concat(builtIn, own) {
		if _, known := e.strategies[s.Name]; !known {
			wrapped.Strategies = append(wrapped.Strategies, s.Name)
		}
		e.strategies[s.Name], wrapped.Replicas[s.Name] = s, s.Replica
		e.settings = append(e.settings, s.Settings...)
	}
	for _, setting := range e.settings {
		if !slices.ContainsFunc(wrapped.Settings, func(s sim.Setting) bool { return s.Name == setting.Name }) {
			wrapped.Settings = append(wrapped.Settings, setting)
		}
	}
	return &wrapped
}

// extension is what [With] adds to a game.
type extension struct {
	inner      *sim.Game
	settings   []sim.Setting
	strategies map[string]Strategy
}

func (e *extension) traits(settings sim.Settings) sim.Traits {
	var traits sim.Traits
	if e.inner.Traits != nil {
		traits = e.inner.Traits(settings)
	}
	traits.BodyWireStep = map[float64]float64{0: 1, 1: 0.1, 2: 0.01}[settings["location_precision"]]
	traits.BodyPatience = time.Duration(settings["rest_seconds"] * float64(time.Second))
	traits.Bodies = sim.BodyTraits{
		Mass: defaultMass, Friction: defaultFriction, Restitution: defaultRestitution,
		LinearDamping: defaultLinearDamping, AngularDamping: defaultAngularDamping,
		Thrust: defaultThrust, Steering: defaultSteering, Gravity: traits.Gravity, BounceSpeed: settings["bounce_speed"],
		RollingResistance: settings["rolling_resistance"],
		SleepSpeed:        settings["sleep_speed"], SleepTime: time.Duration(settings["sleep_seconds"] * float64(time.Second)),
	}
	// A gravity of zero is either not declared, or was set so.
	if _, tunable := settings["gravity"]; traits.Gravity == 0 && !tunable {
		traits.Bodies.Gravity = defaultGravity
	}
	return traits
}

func (e *extension) newNode(config sim.NodeConfig) (sim.Node, error) {
	player := config.Scenario.Player(config.Name)
	if len(config.Scenario.Bodies) == 0 {
		return e.inner.NewNode(config)
	}
	// The inner game isn't told of the bodies, in case it would simulate them too.
	pawnsOnly, innerConfig := *config.Scenario, config
	pawnsOnly.Bodies, innerConfig.Scenario = nil, &pawnsOnly
	if player != nil && player.Blind {
		return e.inner.NewNode(innerConfig)
	}
	m, err := e.newMatch(config)
	if err != nil {
		return nil, err
	}
	inner, err := e.inner.NewNode(innerConfig)
	if err != nil {
		return nil, err
	}
	if config.Name == sim.ServerName {
		return &node{inner: inner, match: m, side: newServer(m)}, nil
	}
	return &node{inner: inner, match: m, side: newClient(m, player)}, nil
}

// checkSettings guards against a game whose own setting has the name of one of ours, and another range.
func (e *extension) checkSettings(values sim.Settings) error {
	for _, s := range e.settings {
		if err := s.Check(values[s.Name]); err != nil {
			return fmt.Errorf("for bodies, %w", err)
		}
	}
	return nil
}
