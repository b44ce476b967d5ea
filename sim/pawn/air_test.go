package pawn

import (
	"math"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestAJumpIsTheSameParabolaAtEveryRate(t *testing.T) {
	for _, hz := range []float64{10, 20, 60, 1000} {
		s := on(boxes(ground), hz).start(t).run(0.6, sim.Input{Jump: true})
		s.near("z", s.Pos.Z, gap+420*0.6-gravity*0.6*0.6/2, 1e-4)
		s.run(0.4, sim.Input{Jump: true}).standsAt(0)
		s.rests(sim.Input{Jump: true})
	}
}

func TestAFallLevelsOffAtTerminalSpeed(t *testing.T) {
	for _, hz := range rates {
		s := on(&sim.Level{}, hz).at(0, 0, 0).start(t).run(6, idle)
		s.near("vel.z", s.Vel.Z, -4000, 0)
		s.near("z", s.Pos.Z, -4000*6+4000*4000/gravity/2, 0.01)
	}
}

func TestAirControlNeverAddsToSpeedOverTheCap(t *testing.T) {
	s := on(&sim.Level{}, 60).start(t)
	s.near("speed", s.run(1, forward).Vel.X, 4096*0.05, 1e-3)
	s.near("speed at the cap", s.run(3, forward).Vel.X, 600, 1e-9)
	s.event(sim.Event{Kind: sim.Impulse, Vector: geom.V(400, 0, 0)})
	s.near("speed after an impulse", s.run(1, sim.Input{Forward: 1, Right: 1}).Vel.Flat().Len(), 1000, 1e-6)
	s.expect(s.Vel.Y < -100, "it can't steer")
}

func TestAnImpulseStartsAFallAndATeleportKeepsTheVelocity(t *testing.T) {
	s := on(boxes(ground), 60).start(t).event(sim.Event{Kind: sim.Impulse, Vector: geom.V(300, 0, 0)})
	s.expect(s.run(0.05, idle).Mode == sim.Falling && s.Vel.X == 300, "it did not fly off")
	vel := s.run(1, forward).Vel
	s.event(sim.Event{Kind: sim.Teleport, Vector: geom.V(0, 500, gap)}).standsAt(0)
	s.event(sim.Event{Kind: sim.Teleport, Vector: geom.V(0, 500, 100)})
	s.expect(s.Mode == sim.Falling && s.Vel == vel && s.Pos == geom.V(0, 500, 100), "the teleport went wrong")
}

func TestASteepFaceGivesNoLift(t *testing.T) {
	for _, degrees := range []float64{46, 60, 80} {
		for _, control := range []float64{0.05, 1} {
			s := on(with(boxes(ground), slope(300, 0, degrees, 5000)), 60).tuned(sim.Settings{"air_control": control}).start(t, degrees, control)
			s.run(0.4, forward)
			for range 10 {
				s.expect(s.run(0.3, sim.Input{Forward: 1, Jump: true}).peak <= gap+gapPlay+jumpHeight, "it rose above a jump")
				s.run(0.1, forward)
			}
			s.run(1.5, forward).standsAt(0)
		}
	}
}

func TestSteeringOnASteepFaceAddsNoEnergyOverTheCap(t *testing.T) {
	const gravity, height, speed = 980, 2000, 700
	for _, degrees := range []float64{46, 60, 80} {
		for _, right := range []float64{0, -0.3, -1} {
			s := on(with(boxes(ground), slope(300, 0, degrees, 5000)), 60).tuned(sim.Settings{"air_control": 1}).start(t, degrees, right)
			at := geom.V(300+height/tan(degrees), 0, height+radius*(1/cos(degrees)-1)+1)
			s.event(sim.Event{Kind: sim.Teleport, Vector: at}).event(sim.Event{Kind: sim.Impulse, Vector: geom.V(0, speed, 0)})
			s.run(0.5, sim.Input{Forward: 1, Right: right})
			free := math.Hypot(speed, gravity*0.5)
			s.expect(s.Mode == sim.Falling && s.Vel.Len() <= free+1e-6, "it is faster than in a free fall")
		}
	}
}

func TestAJumpCatchesALedgeARadiusAboveItsPeak(t *testing.T) {
	for _, over := range []float64{-20, 20, radius - 4, radius + 1} {
		ledge := gap + jumpHeight + over
		s := on(boxes(ground, box(100, -500, 0, 5000, 500, ledge)), 60).start(t, over).run(1, forward).run(2, sim.Input{Forward: 1, Jump: true})
		if over < radius {
			s.standsAt(ledge)
		} else {
			s.standsAt(0)
		}
	}
}

func TestSeamsInASteepFaceHoldNoFaller(t *testing.T) {
	for _, degrees := range []float64{45, 46, 50} {
		level := boxes(ground)
		for d := 0.0; d < 500; d += 20 {
			with(level, slope(d*cos(degrees), d*sin(degrees), degrees, 20))
		}
		on(level, 60).at(200, 0, 420).start(t, degrees).run(3, idle).standsAt(0)
	}
}

func TestSeamsInAWallHoldNoFaller(t *testing.T) {
	level := boxes(ground)
	for z := 0.0; z < 1000; z += 50 {
		level.Boxes = append(level.Boxes, box(radius, -500, z, 200, 500, z+50))
	}
	for _, hz := range rates {
		on(level, hz).at(0, 0, 800).start(t).run(1.5, forward).standsAt(0)
	}
}

func TestAFlyerFollowsYawAndPitch(t *testing.T) {
	s := on(boxes(ground, box(-9000, -9000, 900, 9000, 9000, 920)), 60).start(t).event(sim.Event{Kind: sim.Fly, Value: 1})
	in := sim.Input{Forward: 1, Yaw: 90, Pitch: 30}
	s.near("velocity", s.run(1, in).Vel.Dist(geom.V(0, cos(30), sin(30)).Scale(600)), 0, 1e-6)
	s.near("z under the roof", s.run(3, in).Pos.Z, 900-height-skin, 1e-6)
	speed := s.Vel.Len()
	s.near("coasting speed", s.run(1, idle).Vel.Len(), speed*math.Exp(-0.3), 0.5)
	s.event(sim.Event{Kind: sim.Fly}).run(2, idle).standsAt(0)
}

// pool is water from x = −3000 to 500 with its surface at z = 0, and a bank beyond.
func pool(bank float64) *sim.Level {
	return boxes(named("water", sim.WaterBox, box(-3000, -3000, -600, 500, 3000, 0)),
		box(-3000, -3000, -620, 500, 3000, -600), box(500, -3000, -620, 5000, 3000, bank))
}

func TestBuoyancyDecidesWhereASwimmerEndsUp(t *testing.T) {
	for buoyancy, z := range map[float64]float64{0.8: -600 + skin, 1: -300, 1.2: -height/2 - floatDepth} {
		s := on(pool(0), 60).at(0, 0, -300).tuned(sim.Settings{"buoyancy": buoyancy}).start(t, buoyancy).run(4, idle)
		s.near("z", s.Pos.Z, z, 1e-6)
		s.rests(idle)
		s.near("speed", s.run(1, sim.Input{Forward: -1}).Vel.Len(), 300, 0.5)
		s.expect(s.Mode == sim.Swimming, "it is not swimming")
	}
}

func TestASwimmerClimbsOutAtALowBank(t *testing.T) {
	for _, bank := range []float64{-40, 0, 20, 35, 36, 100} {
		for _, depth := range []float64{1, 60} {
			for _, hz := range rates {
				s := on(pool(bank), hz).at(200, 0, -height/2-depth).start(t, bank, depth).run(4, forward)
				if bank <= 35 {
					s.standsAt(bank)
				} else {
					s.expect(s.Mode == sim.Swimming && !s.fell, "it left the water")
				}
			}
		}
	}
}

func TestAWalkerWadesInAndOut(t *testing.T) {
	level := with(boxes(named("water", sim.WaterBox, box(-5000, -3000, -2000, 5000, 3000, 0))), slope(-2000*cos(20), -2000*sin(20), 20, 6000))
	s := on(level, 60).at(200, 0, 100).start(t).run(2, sim.Input{Forward: -1})
	s.expect(s.Mode == sim.Swimming, "it is not swimming")
	s.expect(s.run(4, forward).Mode == sim.Walking && s.Pos.Z > 0, "it did not walk out")
}
