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
	forces := timeline(maxLongList, forceTable.codec(), func(f *sim.Force) time.Duration { return f.Time })
	return table[S]{
		keys: []key[S]{
			required("name", name, func(b *S) *string { return &b.Name }),
			optional("sphere", orUnset(number(1, 1e4)), func(b *S) *float64 { return &b.Sphere }),
			optional("box", orUnset(vectorOf(number(1, 2e4))), func(b *S) *geom.Vec3 { return &b.Box }),
			optional("at", point, func(b *S) *geom.Vec3 { return &b.At }),
			optional("yaw", number(-maxAngle, maxAngle), func(b *S) *float64 { return &b.Yaw }),
			optional("velocity", vector(1e5), func(b *S) *geom.Vec3 { return &b.Velocity }),
			optional("spin", vector(maxSpin), func(b *S) *geom.Vec3 { return &b.Spin }),
			optional("sync", orUnset(strategy), func(b *S) *string { return &b.Sync }),
			optional("mass", orUnset(number(0.001, 1e6)), func(b *S) *float64 { return &b.Mass }),
			optional("friction", orNil(number(0, 10)), func(b *S) **float64 { return &b.Friction }),
			optional("restitution", orNil(number(0, 1)), func(b *S) **float64 { return &b.Restitution }),
			optional("linear_damping", orNil(number(0, 100)), func(b *S) **float64 { return &b.LinearDamping }),
			optional("angular_damping", orNil(number(0, 100)), func(b *S) **float64 { return &b.AngularDamping }),
			optional("grip", number(0, 100), func(b *S) *float64 { return &b.Grip }),
			optional("gravity", negated, func(b *S) *bool { return &b.Weightless }),
			optional("driver", orUnset(name), func(b *S) *string { return &b.Driver }),
			optional("thrust", orNil(number(0, 1e5)), func(b *S) **float64 { return &b.Thrust }),
			optional("steering", orNil(number(0, 3600)), func(b *S) **float64 { return &b.Steering }),
			optional("forces", forces, func(b *S) *[]sim.Force { return &b.Forces }),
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
	required("time", instant, func(f *sim.Force) *time.Duration { return &f.Time }),
	optional("force", vector(1e10), func(f *sim.Force) *geom.Vec3 { return &f.Force }),
	optional("torque", vector(1e13), func(f *sim.Force) *geom.Vec3 { return &f.Torque }),
	optional("local", boolean, func(f *sim.Force) *bool { return &f.Local }),
}}
