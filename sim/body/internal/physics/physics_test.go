package physics_test

import (
	"math"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body/internal/physics"
	"github.com/retick/retick/sim/geom"
)

const gravity = 980

var slab = geom.Bounds{Min: geom.V(-5000, -5000, -100), Max: geom.V(5000, 5000, 0)}

func ball(mass, restitution, gravity float64) physics.Spec {
	return physics.Spec{Shape: physics.Shape{Radius: 20}, Mass: mass, Restitution: restitution, Gravity: gravity}
}

func at(pos, vel geom.Vec3) physics.Body {
	return physics.Body{Motion: physics.Motion{Pos: pos, Rot: geom.Quat{W: 1}, Vel: vel}}
}

func among(blocks []geom.Bounds, specs ...physics.Spec) *physics.Config {
	level := func(dst []geom.Triangle, _ geom.Bounds) []geom.Triangle {
		for _, block := range blocks {
			for _, triangle := range block.Triangles() {
				dst = append(dst, triangle)
			}
		}
		return dst
	}
	return &physics.Config{Specs: specs, Level: level, Blocks: blocks, BounceSpeed: 50, SleepSpeed: 2, SleepSeconds: 0.5}
}

// run steps a world from time zero, and calls each after every step.
func run(w *physics.World, seconds, hz float64, each func()) {
	dt := time.Duration(1e9 / hz)
	for i := range time.Duration(math.Round(seconds * hz)) {
		if w.Step(i*dt, (i+1)*dt, nil); each != nil {
			each()
		}
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func TestFreeFlightIsAParabolaAtAnyRate(t *testing.T) {
	for _, hz := range []float64{5, 60, 1000} {
		w := physics.NewWorld(among(nil, ball(1, 0, gravity)), []physics.Body{at(geom.Vec3{}, geom.V(300, 0, 500))})
		run(w, 1, hz, nil)
		near(t, "x", w.Bodies[0].Pos.X, 300, 1e-3)
		near(t, "z", w.Bodies[0].Pos.Z, 500-gravity/2, 1e-3)
	}
}

func TestACollisionKeepsMomentumAndPartsByRestitution(t *testing.T) {
	for _, mass := range []float64{0.1, 1, 25} {
		for _, restitution := range []float64{0, 0.5, 1} {
			w := physics.NewWorld(among(nil, ball(1, restitution, 0), ball(mass, restitution, 0)),
				[]physics.Body{at(geom.Vec3{}, geom.V(600, 0, 0)), at(geom.V(103, 0, 0), geom.Vec3{})})
			run(w, 0.3, 60, nil)
			first, second := w.Bodies[0].Vel.X, w.Bodies[1].Vel.X
			near(t, "momentum", first+mass*second, 600, 1e-6)
			near(t, "speed of parting", second-first, 600*restitution, 0.01)
		}
	}
}

func TestABounceReachesRestitutionSquaredOfItsHeight(t *testing.T) {
	const drop, restitution = 200, 0.7
	w := physics.NewWorld(among([]geom.Bounds{slab}, ball(1, restitution, gravity)), []physics.Body{at(geom.V(7, 3, 20+drop), geom.Vec3{})})
	peak := 0.0
	run(w, 1.3, 120, func() {
		if b := &w.Bodies[0]; b.Vel.Z > 0 {
			peak = b.Pos.Z - 20
		}
	})
	near(t, "peak", peak, drop*restitution*restitution, 0.5)
}

func TestFrictionStopsABoxWhichThenSleeps(t *testing.T) {
	const speed, friction = 400, 0.5
	crate := physics.Spec{Shape: physics.Shape{Half: geom.V(40, 40, 10)}, Mass: 5, Friction: friction, Gravity: gravity}
	w := physics.NewWorld(among([]geom.Bounds{slab}, crate), []physics.Body{at(geom.V(0, 0, 10), geom.V(speed, 0, 0))})
	run(w, 2, 60, nil)
	// Each substep moves by its final speed, which loses half a substep's travel in all.
	near(t, "distance", w.Bodies[0].Pos.X, speed*speed/(2*friction*gravity), speed/120.0)
	if got := w.Summary(0); got != "asleep" {
		t.Errorf("the box is %s", got)
	}
}

func TestAFastBallStaysOnItsSideOfAThinWall(t *testing.T) {
	wall := geom.Bounds{Min: geom.V(300, -500, -500), Max: geom.V(300.1, 500, 500)}
	w := physics.NewWorld(among([]geom.Bounds{wall}, ball(1, 0, 0)), []physics.Body{at(geom.Vec3{}, geom.V(100_000, 0, 0))})
	run(w, 0.2, 10, nil)
	near(t, "x", w.Bodies[0].Pos.X, 280, 0.1)
}

func TestABodyPutInsideABlockLeavesByTheNearestSide(t *testing.T) {
	w := physics.NewWorld(among([]geom.Bounds{slab}, ball(1, 0, 0)), []physics.Body{at(geom.V(0, 0, 500), geom.Vec3{})})
	w.Teleport(0, geom.V(0, 0, -30))
	near(t, "z", w.Bodies[0].Pos.Z, 20, 0.1)
	w.Teleport(0, geom.V(0, 0, -70))
	near(t, "z", w.Bodies[0].Pos.Z, -120, 0.1)
}

func TestAPathThatLoopsKeepsItsSpeedAcrossTheSeam(t *testing.T) {
	box := &sim.Box{Path: []sim.Waypoint{{}, {Time: time.Second, Offset: geom.V(100, 0, 0)}}}
	near(t, "speed", physics.BoxVelocity(box, 900*time.Millisecond, 1100*time.Millisecond).X, 100, 1e-9)
}
