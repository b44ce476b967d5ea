package pawn

import (
	"slices"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

var deck = named("deck", sim.SolidBox, box(-400, -400, -20, 400, 400, 0))

func TestABaseCarriesItsRiderAndAddsItsVelocityOnLeaving(t *testing.T) {
	for _, velocity := range []geom.Vec3{{X: 200}, {Z: 300}, {Z: -900}, {X: -3000, Y: 1000, Z: 2000}} {
		for _, hz := range rates {
			s := on(boxes(moving(deck, velocity)), hz).start(t, velocity.X, velocity.Z).run(1, idle)
			s.near("slip", s.Pos.Dist(up(gap).AddScaled(velocity, s.now.Seconds())), 0, 1e-6)
			s.expect(s.Base == "deck" && s.Vel == geom.Vec3{} && !s.fell, "it did not ride")
			s.run(1/hz, sim.Input{Jump: true})
			s.near("velocity in the air", s.Vel.Dist(velocity.Add(up(420-gravity/hz))), 0, 1e-3)
			s.run(2, idle)
			s.near("slip after a jump", s.Pos.Dist(up(gap).AddScaled(velocity, s.now.Seconds())), 0, velocity.Flat().Len()*pvpSlice*2+1e-6)
		}
	}
}

func TestATurningBaseTurnsTheRiderButNotItsInput(t *testing.T) {
	disc := deck
	disc.Spin = 60
	s := on(boxes(disc), 50).at(200, 0, gap).start(t).run(1, idle)
	s.near("place", s.Pos.Dist(geom.V(200*cos(60), 200*sin(60), gap)), 0, 1e-6)
	s.near("yaw", s.Yaw, 60, 1e-6)
	s.near("acceleration", s.run(0.02, forward).Accel.Dist(geom.V(4096, 0, 0)), 0, 0)
	s.run(0.5, idle).run(0.02, sim.Input{Jump: true})
	s.near("speed thrown off", s.Vel.Flat().Len(), geom.Radians(60)*s.Pos.Flat().Len(), 0.5)
}

func TestAMovingBoxPushesAtAnySpeed(t *testing.T) {
	for _, speed := range []float64{50, 600, 8000} {
		for _, top := range []float64{10, 36, 300} {
			for _, hz := range rates {
				blade := named("blade", sim.SolidBox, box(-51, -500, 0, -50, 500, top))
				blade.NoStepUp = top < 35
				s := on(boxes(ground, moving(blade, geom.V(speed, 0, 0))), hz).start(t, speed, top).run(1, idle)
				s.standsAt(0)
				s.near("lead over the blade", s.Pos.X-(speed*s.now.Seconds()-50), radius, 13)
				s.expect(s.noticed(sim.PushedOut, "blade") || speed < 100, "no notice")
			}
		}
	}
}

func TestAWallScrapesARiderOffItsBase(t *testing.T) {
	s := on(boxes(moving(deck, geom.V(300, 0, 0)), box(200, -900, 50, 220, 900, 300)), 60).start(t).run(1.5, idle)
	s.near("x", s.Pos.X, 200-radius-skin, 0.01)
	s.expect(s.run(2, idle).Mode == sim.Falling, "it stands on nothing")
}

func TestACrushedPawnIsReportedAndStaysOnItsSide(t *testing.T) {
	press := named("press", sim.SolidBox, box(-900, -900, 200, 900, 900, 600))
	s := on(boxes(ground, moving(press, up(-50))), 60).start(t).run(1, idle)
	s.expect(s.noticed(sim.Trapped, "press"), "no notice")
	s.near("z", s.Pos.Z, 0, gap)
}

func TestAPawnPutInsideSomethingIsPushedOut(t *testing.T) {
	level := boxes(ground, named("block", sim.SolidBox, box(-100, -500, 0, 300, 500, 900)))
	s := on(level, 60).start(t)
	s.near("x", s.Pos.X, -100-radius-skin, 1e-3)
	s.expect(s.run(0.1, idle).noticed(sim.PushedOut, "block"), "no notice")
	s.standsAt(0)
	s = on(boxes(named("rock", sim.SolidBox, box(-9000, -9000, -9000, 9000, 9000, 9000))), 60).start(t).run(0.1, forward)
	s.expect(s.noticed(sim.Trapped, "rock") && s.travel == 0, "it is not trapped")
}

func TestPawnsBlockEachOther(t *testing.T) {
	other := []sim.Neighbour{{Entity: "b", Pos: geom.V(200, 0, gap), Height: 100}}
	s := on(boxes(ground), 60).start(t)
	s.others = other
	s.near("x", s.run(1, forward).Pos.X, 200-2*radius-skin, 1e-3)
	s.expect(s.noticed(sim.Bump, "b") && !s.noticed(sim.BumpLevel, "b"), "no bump")
	s.rests(forward)
	s.expect(s.run(1, sim.Input{Forward: 1, Yaw: 10}).Pos.X > 300 && s.peak < 3, "it did not slide round")

	s.run(2, idle).event(sim.Event{Kind: sim.Teleport, Vector: geom.V(200, 0, gap)})
	s.near("distance after sharing a place", s.run(0.1, idle).Pos.Dist(other[0].Pos), 2*radius+skin, 1e-3)
	s.run(2, idle).event(sim.Event{Kind: sim.Teleport, Vector: geom.V(200, 0, 300)}).run(1, idle).standsAt(gap + 100)
	s.expect(s.Base == "b", "its base is not the other pawn")
}

func TestCollisionFlags(t *testing.T) {
	level := boxes(ground, box(400, -500, 0, 420, 500, 300))
	for want, player := range map[float64]sim.Player{
		200 - 2*radius - skin: {}, 400 - radius - skin: {PassesActors: true}, 0: {Static: true},
	} {
		setup := on(level, 60)
		player.At = setup.player.At
		setup.player = player
		s := setup.start(t, want)
		s.others = []sim.Neighbour{{Entity: "b", Pos: geom.V(200, 0, gap), Height: height}}
		s.near("x", s.event(sim.Event{Kind: sim.Impulse, Vector: geom.V(10, 0, 0)}).run(2, forward).Pos.X, want, 1e-3)
	}
	ghost := on(level, 60)
	ghost.player.PassesWorld = true
	s := ghost.start(t)
	s.near("z", s.run(1, idle).Pos.Z, gap-gravity/2, 1e-3)
}

func TestTriggersFireInOrderAtAnySpeed(t *testing.T) {
	level := boxes(ground, named("far", sim.TriggerBox, box(700, -50, 0, 701, 50, 50)), named("near", sim.TriggerBox, box(300, -50, 0, 301, 50, 50)))
	want := []sim.Notice{
		{Kind: sim.BeginTouch, Other: "near"}, {Kind: sim.EndTouch, Other: "near"},
		{Kind: sim.BeginTouch, Other: "far"}, {Kind: sim.EndTouch, Other: "far"},
	}
	for _, speed := range []float64{600, 1e5} {
		s := on(level, 10).tuned(sim.Settings{"max_speed": speed, "acceleration": 1e6}).start(t, speed).run(2, forward)
		s.expect(slices.Equal(s.notices, want), "wrong notices")
	}
	s := on(level, 60).at(300, 0, gap).start(t).run(1, idle)
	s.expect(slices.Equal(s.notices, want[:1]), "a spawn inside did not begin the touch, once")
	s.event(sim.Event{Kind: sim.Teleport, Vector: geom.V(700, 0, gap)}).run(1, idle)
	s.expect(slices.Equal(s.notices, want[1:3]), "a teleport did not end one touch and begin the other")
}

func TestAttachmentsFollow(t *testing.T) {
	setup := on(boxes(ground), 60)
	setup.player.Attachments = []sim.Attachment{{Name: "gun", Offset: geom.V(30, 0, 120)}}
	s := setup.start(t).run(1, sim.Input{Forward: 1, Yaw: 90})
	f := appendFields(nil, &s.state)
	s.near("gun", geom.V(f.Number("gun.x"), f.Number("gun.y"), f.Number("gun.z")).Dist(s.Pos.Add(geom.V(0, 30, 120))), 0, 1e-9)
}
