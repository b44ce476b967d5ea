package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// farthestPush is how far, in heights, a pawn that is put inside something may be moved to free it.
const farthestPush = 10

func spawn(w *World, player *sim.Player) State {
	s := State{mode: sim.Falling, penalty: player.WeaponPenalty, cache: newCache(player)}
	if len(w.movingBoxes) > 0 {
		s.baseTime = player.Join
	}
	w.begin(&s, nil).putAt(player.At)
	return s
}

func teleport(w *World, s *State, e sim.Event) {
	if m := w.begin(s, nil); !m.refuses() {
		m.putAt(e.Vector)
	}
}

// putAt sets the position, keeps the velocity, and works out the mode that fits the place.
func (m *motion) putAt(pos geom.Vec3) {
	w, p := m.world, m.pawn
	speedCap := w.cfg.propulsion(p).cap
	vel, touching := p.vel, p.touching
	if p.mode != sim.Flying {
		w.leaveFloor(p, sim.Falling)
	}
	p.pos, p.vel = pos, vel
	push := w.scene.PushOut(m.probe.capsuleAt(pos), w.cfg.skin, farthestPush*w.cfg.height)
	if !push.Trapped && !m.player.Static {
		if p.pos = pos.Add(push.Move); push.Inside {
			p.pushedFrom = push.Deepest.Shape()
		}
	}
	if p.mode == sim.Falling && !push.Trapped && vel.Z <= 0 {
		if f, found := m.probe.floorInGap(stepFalling, p.pos); found {
			p.mode, vel.Z = sim.Walking, 0
			m.standOn(stepFalling, &f, keepGap, speedCap)
		}
	}
	if m.player.Static {
		// Nothing carries a static pawn, so it has no moving base.
		if p.pos = pos; w.movingBox(p.base) != nil {
			p.base = ""
		}
	}
	p.vel = vel
	m.checkWater()
	// An event can't raise notices. The next move finds which triggers this left and entered, and reports them.
	p.touching = touching
}

// impulse knocks a walker off its feet. A flyer or a swimmer keeps its mode.
func impulse(w *World, s *State, e sim.Event) {
	w.begin(s, nil)
	if s.cache.player.Static {
		return
	}
	if s.mode == sim.Walking {
		w.leaveFloor(s, sim.Falling)
	}
	s.vel = s.vel.Add(e.Vector)
}

func fly(w *World, s *State, e sim.Event) {
	w.begin(s, nil)
	switch {
	case s.cache.player.Static:
	case e.Value != 0:
		w.leaveFloor(s, sim.Flying)
	case s.mode == sim.Flying:
		s.mode = sim.Falling
	}
}
