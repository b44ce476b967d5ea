package body

import "github.com/retick/retick/sim"

// What a body has where its scenario is silent.
const (
	defaultMass           = 10
	defaultFriction       = 0.5
	defaultRestitution    = 0.5
	defaultLinearDamping  = 0.1
	defaultAngularDamping = 0.3
	defaultGravity        = 980

	// A body with a driver stands on wheels.
	defaultWheelFriction = 0.05
	defaultThrust        = 1500
	defaultSteering      = 120
	// steeringResponse is the rate, per second, at which a vehicle takes up the turn that its driver asks for.
	steeringResponse = 10
)

var commonSettings = []sim.Setting{
	{Name: "location_precision", Doc: "decimals of a body's position in a packet", Max: 2, Whole: true, Wire: true},
	{Name: "velocity_precision", Doc: "decimals of a body's velocities and accelerations in a packet", Max: 2, Whole: true, Wire: true},
	{Name: "rotation_bits", Doc: "bits for each of a body's three angles in a packet", Default: 8, Min: 8, Max: 16, Whole: true, Wire: true},
	{Name: "physics_drift", Doc: "error in each client's physics, as a share of a body's speed each second", Max: 1},
	{Name: "bounce_speed", Doc: "least speed of impact at which a body bounces, in cm/s", Default: 50, Min: 20, Max: 10000},
	{Name: "rolling_resistance", Doc: "share of a sphere's weight that slows its rolling", Default: 0.03, Max: 1},
	{Name: "sleep_speed", Doc: "speed under which a body counts as still, in cm/s", Default: 2, Max: 100},
	{Name: "sleep_seconds", Doc: "how long a body is still before it sleeps", Default: 0.5, Min: 0.05, Max: 3600},
	{Name: "kick", Doc: "restitution between a pawn and a body", Default: 0.5, Max: 1},
	{Name: "push_force", Doc: "most force that a pawn exerts on a body, in kg·cm/s²", Default: 2e6, Max: 1e10},
}

// errorSeconds is shared by the strategies that simulate.
var errorSeconds = sim.Setting{
	Name: "error_seconds", Doc: "how long a correction may fail before the body is hard-snapped", Default: 0.5, Max: 3600,
}

func orDefault(value *float64, otherwise float64) float64 {
	if value == nil {
		return otherwise
	}
	return *value
}
