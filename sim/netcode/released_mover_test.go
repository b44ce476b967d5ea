package netcode_test

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// The recordings in testdata were made with this mover by the first release, so it must not change.

type skater struct {
	Pos, Vel geom.Vec3
	OnPad    bool
}

// skaterMover uses as much of the netcode and the collision kit as a user's mover may: sweeps, depenetration, other
// pawns, touches, events and a proxy step.
func skaterMover() sim.Mover[*collide.Scene, skater] {
	return sim.Mover[*collide.Scene, skater]{
		Name: "skater",
		Traits: func(sim.Settings) sim.Traits {
			return sim.Traits{Shape: sim.Shape{Radius: 30, Height: 170}, Accepts: sim.Triangles | sim.Triggers | sim.SolidPawns}
		},
		NewWorld: func(level *sim.Level, _ sim.Settings) (*collide.Scene, error) { return collide.NewScene(level), nil },
		Spawn:    func(_ *collide.Scene, p *sim.Player) skater { return skater{Pos: p.At} },
		Step:     stepSkater,
		Pose:     func(_ *collide.Scene, s *skater) sim.Pose { return sim.Pose{Pos: s.Pos, Vel: s.Vel} },
		Proxy:    func(scene *collide.Scene, p *sim.Pose, m *sim.Move) { p.Pos, p.Vel = skate(scene, p.Pos, p.Vel, m) },
		Events: map[sim.EventKind]func(*collide.Scene, *skater, sim.Event){
			sim.Teleport: func(_ *collide.Scene, s *skater, e sim.Event) { s.Pos = e.Vector },
			sim.Impulse:  func(_ *collide.Scene, s *skater, e sim.Event) { s.Vel = s.Vel.Add(e.Vector) },
		},
	}
}

func stepSkater(scene *collide.Scene, s *skater, m *sim.Move) {
	s.Pos, s.Vel = skate(scene, s.Pos, s.Vel.AddScaled(m.Input.Wish(), 900*m.Dt.Seconds()).Limit(900), m)
	onPad := len(scene.Touches(nil, &collide.Capsule{Feet: s.Pos, Radius: 30, Height: 170}, geom.Vec3{})) > 0
	if onPad != s.OnPad {
		m.Notices = append(m.Notices, sim.Notice{Kind: map[bool]sim.EventKind{true: sim.BeginTouch, false: sim.EndTouch}[onPad], Other: "pad"})
	}
	s.OnPad = onPad
}

func skate(scene *collide.Scene, pos, vel geom.Vec3, m *sim.Move) (geom.Vec3, geom.Vec3) {
	const skin = 0.1
	var actors []collide.Actor
	for _, other := range m.Others {
		actors = append(actors, collide.Actor{Name: other.Entity, Capsule: collide.Capsule{Feet: other.Pos, Radius: 30, Height: other.Height}})
	}
	scene.SetActors(actors)
	shape := collide.Capsule{Feet: pos, Radius: 30, Height: 170}
	shape.Feet = pos.Add(scene.PushOut(&shape, skin, 500).Move)
	var hit collide.Hit
	move := vel.Scale(m.Dt.Seconds())
	if scene.Sweep(&hit, &shape, move, skin) {
		vel = collide.Slide(vel, []geom.Vec3{hit.Normal})
		m.Notices = append(m.Notices, sim.Notice{Kind: sim.HitWall, Other: hit.Shape()})
	}
	return shape.Feet.AddScaled(move, hit.Fraction), vel
}
