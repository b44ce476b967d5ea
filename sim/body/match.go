package body

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body/internal/physics"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// match is what one node knows of the bodies that never changes.
type match struct {
	sim.NodeConfig
	format  format
	physics physics.Config
	// strategies has one for each of the scenario's bodies.
	strategies []Strategy
	pawnShape  sim.Shape
}

func (e *extension) newMatch(config sim.NodeConfig) (*match, error) {
	sc, settings := config.Scenario, config.Settings
	if len(sc.Bodies) > maxBodies {
		return nil, fmt.Errorf("%d bodies are more than the limit of %d", len(sc.Bodies), maxBodies)
	}
	if err := e.checkSettings(settings); err != nil {
		return nil, err
	}
	traits := e.traits(settings)
	m := &match{NodeConfig: config, pawnShape: traits.Shape, physics: physicsIn(sc.Level, settings), format: format{
		location: int(settings["location_precision"]), velocity: int(settings["velocity_precision"]),
		rotation: int(settings["rotation_bits"]), bodies: len(sc.Bodies), counterStart: sc.CounterStart,
	}}
	for i := range sc.Bodies {
		b := &sc.Bodies[i]
		strategy, err := e.strategyOf(b)
		if err != nil {
			return nil, fmt.Errorf("body %q: %w", b.Name, err)
		}
		if sphere, box := b.Sphere > 0, min(b.Box.X, b.Box.Y, b.Box.Z) > 0; sphere == box {
			return nil, fmt.Errorf("body %q must be either a sphere or a box", b.Name)
		}
		m.strategies, m.physics.Specs = append(m.strategies, strategy), append(m.physics.Specs, specOf(b, traits.Bodies.Gravity))
	}
	return m, nil
}

func (e *extension) strategyOf(b *sim.Body) (Strategy, error) {
	strategy, known := e.strategies[cmp.Or(b.Sync, builtIn[0].Name)]
	if !known {
		return strategy, fmt.Errorf("there is no strategy %q", b.Sync)
	}
	if _, err := strategy.newFollower(); err != nil {
		return strategy, fmt.Errorf("strategy %q: %w", strategy.Name, err)
	}
	return strategy, nil
}

func physicsIn(level *sim.Level, settings sim.Settings) physics.Config {
	config := physics.Config{
		Level:       collide.NewScene(level).Triangles,
		BounceSpeed: settings["bounce_speed"], RollingResistance: settings["rolling_resistance"],
		SleepSpeed: settings["sleep_speed"], SleepSeconds: settings["sleep_seconds"],
		Kick: settings["kick"], PushForce: settings["push_force"],
	}
	for i := range level.Boxes {
		switch box := &level.Boxes[i]; {
		case box.Kind != sim.SolidBox:
		case box.Moves():
			config.Movers = append(config.Movers, box)
		default:
			config.Blocks = append(config.Blocks, box.Bounds)
		}
	}
	return config
}

func specOf(b *sim.Body, gravity float64) physics.Spec {
	spec := physics.Spec{
		Shape: physics.Shape{Radius: b.Sphere}, Mass: cmp.Or(b.Mass, defaultMass), Grip: b.Grip, Gravity: gravity,
		Friction:       orDefault(b.Friction, defaultFriction),
		Restitution:    orDefault(b.Restitution, defaultRestitution),
		LinearDamping:  orDefault(b.LinearDamping, defaultLinearDamping),
		AngularDamping: orDefault(b.AngularDamping, defaultAngularDamping),
	}
	if b.Sphere == 0 {
		spec.Half = b.Box.Scale(0.5)
	}
	if b.Weightless {
		spec.Gravity = 0
	}
	if b.Driver != "" {
		spec.Friction, spec.Steering = orDefault(b.Friction, defaultWheelFriction), steeringResponse
	}
	return spec
}

// newWorld returns the bodies as the scenario starts them.
func (m *match) newWorld(config *physics.Config) *physics.World {
	bodies := make([]physics.Body, len(m.Scenario.Bodies))
	for i, b := range m.Scenario.Bodies {
		bodies[i].Motion = physics.Motion{Pos: b.At, Rot: geom.YawQuat(b.Yaw), Vel: b.Velocity, Spin: b.Spin}
	}
	return physics.NewWorld(config, bodies)
}

// indexOf returns the place of a body in the scenario, or −1.
func (m *match) indexOf(name string) int {
	return slices.IndexFunc(m.Scenario.Bodies, func(b sim.Body) bool { return b.Name == name })
}

// slot numbers the send interval that holds a time.
func (m *match) slot(t time.Duration) int64 {
	// Ticks start on whole nanoseconds, so one that is meant to open a slot may be a hair early.
	return int64(float64((t + time.Microsecond).Seconds() * m.Scenario.Server.SnapshotRate()))
}

// sendTo returns a function that sends a packet, unless sealing it failed.
func (m *match) sendTo(peer string) func([]byte, error) error {
	return func(data []byte, err error) error {
		if err == nil {
			m.Host.Send(sim.Packet{Peer: peer, Data: data})
		}
		return err
	}
}

func (m *match) rowOf(i int, b *physics.Body, role sim.Role) sim.Row {
	row := sim.Row{
		Entity: m.Scenario.Bodies[i].Name, Role: role, Has: sim.HasVel | sim.HasRot | sim.HasMode | sim.HasSpin,
		Pos: b.Pos, Vel: b.Vel, Rot: b.Rot, Spin: b.Spin, Mode: sim.Awake,
	}
	if b.Asleep {
		row.Mode = sim.Asleep
	}
	return row
}

// checkSaved refuses a saved state that is for another number of bodies.
func (m *match) checkSaved(counts ...int) error {
	for _, count := range counts {
		if count != len(m.Scenario.Bodies) {
			return fmt.Errorf("the saved state has %d bodies, and the scenario %d", count, len(m.Scenario.Bodies))
		}
	}
	return nil
}
