package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// farthestPush is how far, in heights, a pawn that is put inside something may be moved to free it.
const farthestPush = 10

func spawn(w *World, player *sim.Player) State {
	s := State{mode: sim.Falling, penalty: player.WeaponPenalty, build: newBuild(player)}
	if len(w.movingBoxes) > 0 {
		s.baseTime = player.Join
	}
	p := w.begin(&s, nil)
	p.putAt(player.At)
	return p.State
}

func teleport(w *World, s *State, e sim.Event) {
	if p := w.begin(s, nil); !p.refuses() {
		p.putAt(e.Vector)
		*s = p.State
	}
}

// putAt sets the position, keeps the velocity, and works out the mode that fits the place.
func (p *motion) putAt(pos geom.Vec3) {
	vel, touching := p.vel, p.touching
	if p.mode != sim.Flying {
		p.leaveFloor(sim.Falling)
	}
	p.pos, p.vel = pos, vel
	push := p.scene.PushOut(p.capsuleAt(pos), p.skin, farthestPush*p.height)
	if !push.Trapped && !p.player.Static {
		if p.pos = pos.Add(push.Move); push.Inside {
			p.pushedFrom = push.Deepest.Shape()
		}
	}
	var f floor
	if p.mode == sim.Falling && !push.Trapped && vel.Z <= 0 && p.floorInGap(stepFalling, &f) {
		p.mode, vel.Z = sim.Walking, 0
		p.standOn(stepFalling, &f, false)
	}
	if p.player.Static {
		// Nothing carries it, so nobody may take it for a rider.
		if p.pos = pos; p.movingBox(p.base) != nil {
			p.base = ""
		}
	}
	p.vel = vel
	p.checkWater()
	// The next move finds which triggers this left and entered, and can report them.
	p.touching = touching
}

// impulse knocks a walker off its feet. A flyer or a swimmer keeps its mode.
func impulse(w *World, s *State, e sim.Event) {
	if p := w.begin(s, nil); !p.refuses() {
		if p.mode == sim.Walking {
			p.leaveFloor(sim.Falling)
		}
		p.vel = p.vel.Add(e.Vector)
		*s = p.State
	}
}

func fly(w *World, s *State, e sim.Event) {
	p := w.begin(s, nil)
	switch {
	case p.refuses():
	case e.Value != 0:
		p.leaveFloor(sim.Flying)
	case p.mode == sim.Flying:
		p.mode = sim.Falling
	}
	*s = p.State
}
