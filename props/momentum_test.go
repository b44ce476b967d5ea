package props_test

import (
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestMomentum(t *testing.T) {
	const sphere = "[[body]]\nname = \"a\"\nsphere = 20\n"
	const inSpace = "gravity = false\nlinear_damping = 0\nangular_damping = 0\n"
	thrown := field(0.5) + sphere + "at = [0, 0, 900]\nvelocity = [600, 0, 0]\nspin = [0, 0, 300]\n"
	drifting := field(0.5) + sphere + "at = [0, 0, 900]\nvelocity = [600, 0, 0]\n" + inSpace
	// The balls meet in tick 9, and at a restitution of a half part at 300 cm/s.
	collision := drifting + "[[body]]\nname = \"heavy\"\nsphere = 20\nmass = 30\nat = [135, 0, 900]\n" + inSpace
	dropped := field(0.5) + sphere + "at = [0, 0, 120]\nvelocity = [0, 0, -900]\n" + inSpace
	sliding := field(0.3) + "[[body]]\nname = \"a\"\nbox = [90, 90, 10]\nat = [0, 0, 5]\nvelocity = [600, 0, 0]\n"
	resting := field(1.5) + ball
	bodies := func(change func(*sim.BodyTraits, float64)) func(float64, *sim.Traits) {
		return func(size float64, traits *sim.Traits) { change(&traits.Bodies, size) }
	}
	bounces := bodies(func(b *sim.BodyTraits, e float64) { b.Restitution = e })
	sleeps := bodies(func(b *sim.BodyTraits, ms float64) { b.SleepTime = time.Duration(ms) * time.Millisecond })
	last := func(change func(*sim.Row, float64)) func(float64) func(*sim.Row) {
		return during(server, 29, 29, change)
	}
	tryEdges(t, "momentum", []edge{
		// A tick may be off by 0.5 cm/s and 2% of gravity's 16, which is 50 cm/s² in all.
		{name: "gravity", scenario: thrown, kind: "free flight", inside: 935, past: 920, declare: bodies(func(b *sim.BodyTraits, g float64) { b.Gravity = g })},
		{name: "damping", scenario: thrown, kind: "free flight", inside: 0.15, past: 0.2, declare: bodies(func(b *sim.BodyTraits, k float64) { b.LinearDamping = k })},
		{name: "spin damping", scenario: thrown, kind: "free spin", inside: 0.39, past: 0.43, declare: bodies(func(b *sim.BodyTraits, k float64) { b.AngularDamping = k })},
		{name: "a nudge", scenario: drifting, kind: "free flight", inside: 0.49, past: 0.51, plant: last(func(r *sim.Row, v float64) { r.Vel.Y = v })},
		{name: "a jump", scenario: drifting, kind: "off its velocity", inside: 0.008, past: 0.009, plant: last(func(r *sim.Row, y float64) { r.Pos.Y = y })},
		{name: "a turn", scenario: drifting, kind: "off its spin", inside: 0.017, past: 0.02, plant: last(func(r *sim.Row, yaw float64) { r.Rot = geom.YawQuat(yaw) })},
		// Of 40 kg, each may be off by 0.5 cm/s and 2% of its change, by half as much again for friction: 44 cm/s for the 10 kg.
		{name: "a collision", scenario: collision, kind: "not kept", inside: 42, past: 46, plant: during(server, 9, end, func(r *sim.Row, v float64) { r.Vel.Y = v; r.Pos.Y = v * float64(r.Tick-9) / 60 })},
		{name: "a lively bounce", scenario: dropped, kind: "bounce too strong", inside: 0.48, past: 0.47, declare: bounces},
		{name: "a dead bounce", scenario: dropped, kind: "bounce too weak", inside: 0.52, past: 0.53, declare: bounces},
		{name: "a lively collision", scenario: collision, kind: "bounce too strong", inside: 0.48, past: 0.47, declare: bounces},
		{
			name: "a bounce from nothing", scenario: dropped + "restitution = 1\n", kind: "energy gained", inside: 1, past: 1.02,
			plant: during(server, 6, 6, func(r *sim.Row, k float64) { r.Vel.Z *= k }),
		},
		{name: "too little friction", scenario: sliding, kind: "no friction", inside: 0.65, past: 0.68, declare: bodies(func(b *sim.BodyTraits, mu float64) { b.Friction = mu })},
		{name: "too much friction", scenario: sliding, kind: "not kept", inside: 0.45, past: 0.3, declare: bodies(func(b *sim.BodyTraits, mu float64) { b.Friction = mu })},
		{name: "asleep too soon", scenario: resting, kind: "asleep too soon", inside: 500, past: 540, declare: sleeps},
		{name: "awake too long", scenario: resting, kind: "never asleep", inside: 230, past: 200, declare: sleeps},
		{
			name: "asleep through an impulse", scenario: resting + event(1, "impulse = [300, 0, 0]"), kind: "not woken", past: 1,
			plant: whenever(on(server, 60, 60, func(r *sim.Row) { r.Mode, r.Vel = sim.Asleep, geom.Vec3{} })),
		},
	})
}
