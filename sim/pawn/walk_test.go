package pawn

import (
	"math"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestCappedSpeedFollowsFromTheSlice(t *testing.T) {
	for hz, slices := range map[float64]float64{10: 12, 30: 4, 60: 2, 117: 2, 118: 1, 1000: 1} {
		s := on(boxes(ground), hz).start(t).run(2, forward).run(1, forward)
		h := 1 / hz / slices
		s.near("stored speed", s.Vel.X, 600*math.Exp(-5.75*h), 1e-3)
		s.near("ground speed", s.travel, 600*(1-math.Exp(-5.75*h))/(5.75*h), 1e-3)
		s.run(1.5, idle).rests(idle)
	}
}

func TestUncappedSpeedIsTheSameAtEveryRate(t *testing.T) {
	for _, hz := range rates {
		s := on(boxes(ground), hz).tuned(sim.Settings{"max_speed": 5000, "max_slice": pveSlice}).start(t)
		s.near("ground speed", s.run(3, forward).run(1, forward).travel, 4096/5.75, 1e-2)
	}
}

func TestFactorsAndBuffsScaleTheCap(t *testing.T) {
	setup := on(boxes(ground), 60).tuned(sim.Settings{"walk_factor": 0.4})
	setup.player.WeaponPenalty = 0.25
	s := setup.start(t)
	for want, in := range map[float64]sim.Input{450: {}, 225: {Crouch: true}, 180: {Walk: true, Crouch: true}} {
		in.Forward, in.Right = 1, 1
		s.near("cap", s.run(2, in).Cap, want, 1e-9)
		s.near("stored speed", s.Vel.Len(), want*math.Exp(-5.75/120), 1e-3)
	}
	s.event(sim.Event{Kind: sim.WeaponPenalty})
	s.event(sim.Event{Kind: sim.Buff, Buff: sim.Boost{Acceleration: 3, Speed: 2, Duration: 995 * time.Millisecond}})
	s.near("buffed cap", s.run(59.0/60, forward).Cap, 1200, 0)
	s.near("buffed acceleration", s.Accel.X, 3*4096, 0)
	s.near("cap afterwards", s.run(1.0/60, forward).Cap, 600, 0)
}

func TestLedgesAreClimbedUpToMaxStep(t *testing.T) {
	for _, limit := range []float64{10, 35, 50} {
		for _, ledge := range []float64{1, limit / 2, limit, limit + 0.05, limit + 5} {
			asBox := boxes(ground, box(100, -5000, 0, 5000, 5000, ledge))
			asSheets := with(boxes(ground), slope(100, 0, 90, ledge), slope(100, ledge, 0, 5000))
			for _, level := range []*sim.Level{asBox, asSheets} {
				for hz, in := range map[float64]sim.Input{10: forward, 60: {Forward: 1, Yaw: 70}, 1000: {Forward: 0.1}} {
					s := on(level, hz).tuned(sim.Settings{"max_step": limit}).start(t, limit, ledge).run(2, in)
					if s.expect(!s.fell, "it fell"); ledge <= limit {
						s.standsAt(ledge)
					} else {
						s.standsAt(0)
						s.near("peak", s.peak, gap, gapPlay)
					}
				}
			}
		}
	}
}

func TestStairsCostNoSpeed(t *testing.T) {
	for _, tread := range []float64{8, 15, 30, 60} {
		for _, slice := range []float64{pvpSlice, pveSlice} {
			level := boxes(ground)
			for i := range 8 {
				level.Boxes = append(level.Boxes, box(300+tread*float64(i), -500, 0, 5000, 500, 22*float64(i+1)))
			}
			tuning := sim.Settings{"max_slice": slice}
			s := on(level, 30).tuned(tuning).start(t, tread, slice).run(2, forward)
			s.near("x", s.Pos.X, on(boxes(ground), 30).tuned(tuning).start(t).run(2, forward).Pos.X, 1e-3)
			s.standsAt(176)
			s.run(3, sim.Input{Forward: -1}).standsAt(0)
		}
	}
}

func TestABoxThatForbidsSteppingIsAWallHoweverLow(t *testing.T) {
	for _, top := range []float64{0.2, 1, 2.2, 3, 10, 35} {
		for _, hz := range rates {
			kerb := named("kerb", sim.SolidBox, box(100, -5000, 0, 500, 5000, top))
			kerb.NoStepUp = true
			s := on(boxes(ground, kerb), hz).start(t, top).run(1, forward)
			s.standsAt(0)
			s.expect(s.Pos.X < 99 && s.noticed(sim.HitWall, "kerb"), "it was not stopped")
			s.rests(forward)
			s.expect(s.run(1, sim.Input{Forward: 1, Yaw: 45}).Pos.Y > 300, "it did not slide along")
			on(boxes(ground, kerb), hz).at(300, 0, 100).start(t, top).run(1, idle).run(0.2, forward).standsAt(top)
		}
	}
}

func TestSlopesAreWalkedUpToTheLimit(t *testing.T) {
	limit := geom.Acos(0.71)
	for _, degrees := range []float64{5, 25, limit - 0.01, limit + 0.01, 50, 70, 89} {
		for _, hz := range rates {
			s := on(with(boxes(ground), slope(100, 0, degrees, 5000)), hz).start(t, degrees).run(2, forward)
			if s.expect(!s.fell, "it fell"); degrees < limit {
				s.near("x", s.Pos.X, on(boxes(ground), hz).start(t).run(2, forward).Pos.X, 1e-3)
				s.standsAt((s.Pos.X-100)*tan(degrees) + radius*(1/cos(degrees)-1))
				s.run(1.5, idle).rests(idle)
				s.expect(!s.run(3, sim.Input{Forward: -1}).fell, "it hopped on the way down")
			}
			if s.standsAt(0); degrees > limit {
				s.rests(forward)
			}
		}
	}
}

func TestRampsNeedNoMaxStep(t *testing.T) {
	for _, hz := range rates {
		s := on(with(boxes(ground), slope(100, 0, 40, 5000)), hz).tuned(sim.Settings{"max_step": 5}).start(t).run(2, forward)
		s.expect(s.Pos.X > 1000 && !s.fell, "it did not walk up")
	}
}

func TestAnyCornerHoldsThePawnStill(t *testing.T) {
	for _, degrees := range []float64{10, 30, 60, 89, 90, 91, 120, 150, 175} {
		for _, hz := range rates {
			arm, tall := geom.V(-3000, 0, 0), up(400)
			level := with(boxes(ground), sheet(geom.Vec3{}, arm.Turn(degrees/2), tall), sheet(geom.Vec3{}, arm.Turn(-degrees/2), tall))
			in := sim.Input{Forward: 1, Yaw: min(degrees, 180-degrees) / 8}
			s := on(level, hz).at(-500, 0, gap).start(t, degrees).run(2.5, in)
			s.near("x", s.Pos.X, -(radius+skin)/sin(degrees/2), 0.01)
			s.rests(in)
			in.Jump = true
			s.near("a jump's peak", s.run(1.2, in).peak, gap+jumpHeight, 1.3)
			s.standsAt(0)
			s.expect(s.run(1, sim.Input{Forward: -1}).travel > 400, "it can't leave")
		}
	}
}

func TestStairsAreClimbedBesideAnyWall(t *testing.T) {
	for _, lean := range []float64{-30, -5, -0.01, 0, 0.01, 5} { // toward the pawn
		for _, yaw := range []float64{5, 30, 60} {
			level := with(boxes(ground), sheet(geom.V(-500, 70, 0), geom.V(5000, 70, 0), geom.V(0, -sin(lean), cos(lean)).Scale(600)))
			for i := range 4 {
				level.Boxes = append(level.Boxes, box(300+40*float64(i), -500, 0, 5000, 500, 25*float64(i+1)))
			}
			for _, hz := range rates {
				s := on(level, hz).start(t, lean, yaw).run(3, sim.Input{Forward: 1, Yaw: yaw})
				s.standsAt(100)
				s.expect(!s.fell, "it fell")
			}
		}
	}
}

func TestAStepUnderALintelNeedsOnlyRoomToStand(t *testing.T) {
	for _, edge := range []float64{100, 180, 200, 215} {
		for _, room := range []float64{height - 1, height + gap + 0.5, height + 10, height + 40} {
			for _, hz := range rates {
				level := boxes(ground, box(200, -500, 0, 5000, 500, 15), box(edge, -500, 15+room, 5000, 500, 400))
				s := on(level, hz).start(t, edge, room).run(2, forward)
				if s.expect(s.Pos.X > 500 == (room > height), "the lintel's room was misjudged"); room < height {
					s.rests(forward)
				}
			}
		}
	}
}

func TestCorridorsArePassedIfThePawnFits(t *testing.T) {
	for _, width := range []float64{67, 68.3, 69, 75} {
		level := boxes(ground, box(100, width/2, 0, 3000, 500, 300), box(100, -500, 0, 3000, -width/2, 300))
		s := on(level, 60).start(t, width).run(2, sim.Input{Forward: 1, Yaw: 3})
		s.expect(s.Pos.X > 900 == (width > 2*radius), "the width was misjudged")
	}
}

func TestAWedgeIsWalkedAlongWhileItsCreaseIsWalkable(t *testing.T) {
	for _, degrees := range []float64{0, 20, 40, 50} {
		for _, hz := range rates {
			a, b := geom.V(-cos(degrees), 0, -sin(degrees)).Scale(4000), geom.V(cos(degrees), 0, sin(degrees)).Scale(4000)
			level := with(&sim.Level{}, sheet(a, b, geom.V(0, 300, 700)), sheet(a, b, geom.V(0, -300, 700)))
			s := on(level, hz).at(0, 10, 200).start(t, degrees).run(1.5, idle)
			if degrees > 45 {
				s.expect(s.Mode == sim.Falling && s.Pos.Z < -300, "it did not slide down")
				continue
			}
			s.rests(idle)
			x := s.Pos.X
			s.run(2, sim.Input{Forward: 1, Yaw: 20})
			s.expect(s.Pos.X-x > 600 && !s.fell, "it did not walk up the crease")
		}
	}
}

func TestAPitOfThreeSteepFacesIsAFloor(t *testing.T) {
	level := &sim.Level{}
	for _, yaw := range []float64{0, 120, 240} {
		rim := geom.V(400, 0, 900)
		with(level, sim.Polygon{Points: []geom.Vec3{{}, rim.Turn(yaw), rim.Turn(yaw + 120)}})
	}
	for _, hz := range rates {
		s := on(level, hz).at(20, 10, 500).start(t).run(2, idle)
		s.rests(idle)
		s.run(0.5, forward).rests(forward)
		z := s.Pos.Z
		s.near("a jump's peak", s.run(1, sim.Input{Jump: true}).peak, z+jumpHeight, 1.3)
	}
}

func TestAPawnStandsAsSoonAsThereIsRoom(t *testing.T) {
	for _, roof := range []float64{105, gap + height - 0.5, gap + height + 0.5} {
		s := on(boxes(ground, box(100, -500, roof, 400, 500, 300)), 60).start(t, roof).run(1, sim.Input{Forward: 1, Crouch: true})
		s.near("crouched height", s.Height, 100, 0)
		s.expect(s.run(0.1, idle).Height == height == (roof > gap+height), "the room was misjudged")
		s.near("height outside", s.run(1, forward).Height, height, 0)
	}
}

func TestFarFromTheOriginNothingChanges(t *testing.T) {
	walk := func(o float64) *story {
		level := boxes(box(o-900, o-900, -20, o+900, o+900, 0), box(o+200, o-900, 0, o+900, o+900, 35))
		with(level, sheet(geom.V(o+400, o+500, 0), geom.V(o+800, o-500, 0), up(300)))
		return on(level, 60).at(o, o, gap).start(t, o).run(1.5, forward)
	}
	want := walk(0).Pos
	for _, offset := range []float64{5e7, -1e8} {
		s := walk(offset)
		s.near("distance from the same walk at the origin", s.Pos.Sub(geom.V(offset, offset, 0)).Dist(want), 0, 1e-4)
	}
}
