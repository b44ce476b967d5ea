package scenario

import (
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func (s schema) body() table[sim.Body] {
	type S = sim.Body
	strategy := choice(s.game.Strategies...)
	if len(s.game.Strategies) == 0 {
		strategy = name // the body as a whole is refused, which says more
	}
	strategy = strategy.as("name")
	forces := timeline(maxLongList, forceTable.codec(), func(f *sim.Force) time.Duration { return f.Time })
	return table[S]{
		keys: []key[S]{
			required("name", name, func(b *S) *string { return &b.Name }).
				means("how rows, events and expectations refer to it"),
			optional("sphere", orUnset(number(1, 1e4)), func(b *S) *float64 { return &b.Sphere }).
				means("the radius of a sphere; give this or `box`"),
			optional("box", orUnset(vectorOf(number(1, 2e4))), func(b *S) *geom.Vec3 { return &b.Box }).
				means("the full sizes of a box"),
			optional("at", point, func(b *S) *geom.Vec3 { return &b.At }).
				means("where its centre starts"),
			optional("yaw", number(-maxAngle, maxAngle), func(b *S) *float64 { return &b.Yaw }).
				means("its heading at the start"),
			optional("velocity", vector(1e5), func(b *S) *geom.Vec3 { return &b.Velocity }).
				means("its velocity at the start, in cm/s"),
			optional("spin", vector(maxSpin), func(b *S) *geom.Vec3 { return &b.Spin }).
				means("its angular velocity at the start, in degrees a second"),
			optional("sync", orUnset(strategy), func(b *S) *string { return &b.Sync }).
				means("the [strategy](../bodies.md) by which clients keep it in step").byDefault("the game's"),
			optional("mass", orUnset(number(0.001, 1e6)), func(b *S) *float64 { return &b.Mass }).
				means("in kilograms").byDefault("the game's"),
			optional("friction", orNil(number(0, 10)), func(b *S) **float64 { return &b.Friction }).
				means("its coefficient of friction").byDefault("the game's"),
			optional("restitution", orNil(number(0, 1)), func(b *S) **float64 { return &b.Restitution }).
				means("the share of an impact's speed with which it bounces back").byDefault("the game's"),
			optional("linear_damping", orNil(number(0, 100)), func(b *S) **float64 { return &b.LinearDamping }).
				means("how fast its velocity decays, per second").byDefault("the game's"),
			optional("angular_damping", orNil(number(0, 100)), func(b *S) **float64 { return &b.AngularDamping }).
				means("how fast its spin decays, per second").byDefault("the game's"),
			optional("grip", number(0, 100), func(b *S) *float64 { return &b.Grip }).
				means("how fast its sideways velocity decays, per second; its front is its own +X"),
			optional("gravity", negated, func(b *S) *bool { return &b.Weightless }).
				means("whether it falls"),
			optional("driver", orUnset(name), func(b *S) *string { return &b.Driver }).
				means("the player whose input drives it"),
			optional("thrust", orNil(number(0, 1e5)), func(b *S) **float64 { return &b.Thrust }).
				means("with a driver, its acceleration at full input, in cm/s²").byDefault("the game's"),
			optional("steering", orNil(number(0, 3600)), func(b *S) **float64 { return &b.Steering }).
				means("with a driver, its turn at full input, in degrees a second").byDefault("the game's"),
			optional("forces", forces, func(b *S) *[]sim.Force { return &b.Forces }).
				means("what pushes it; each entry replaces the one before"),
		},
		verify: s.verifyBody,
	}
}

func (s schema) verifyBody(b *sim.Body) error {
	switch {
	case len(s.game.Strategies) == 0:
		return fmt.Errorf("the game %q has no bodies", s.game.Name)
	case (b.Sphere == 0) == (b.Box == geom.Vec3{}):
		return errors.New("needs exactly one of sphere and box")
	case b.Driver == "" && b.Thrust != nil:
		return faultf("thrust", "needs a driver")
	case b.Driver == "" && b.Steering != nil:
		return faultf("steering", "needs a driver")
	}
	return nil
}

var forceTable = table[sim.Force]{keys: []key[sim.Force]{
	required("time", instant, func(f *sim.Force) *time.Duration { return &f.Time }).
		means("when this entry takes over"),
	optional("force", vector(1e10), func(f *sim.Force) *geom.Vec3 { return &f.Force }).
		means("in kg·cm/s²"),
	optional("torque", vector(1e13), func(f *sim.Force) *geom.Vec3 { return &f.Torque }).
		means("in kg·cm²/s²"),
	optional("local", boolean, func(f *sim.Force) *bool { return &f.Local }).
		means("whether both are in the body's own axes"),
}}
