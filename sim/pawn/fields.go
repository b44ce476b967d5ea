package pawn

import (
	"math"
	"time"

	"github.com/retick/retick/sim"
)

// appendFields shows the state that a row's own fields don't. Most of it is seldom in use, and is left out until it is.
func appendFields(dst sim.Fields, s *State) sim.Fields {
	dst = append(dst, sim.Number("floor_z", s.floorZ))
	if s.penalty != 0 {
		dst = append(dst, sim.Number("weapon_penalty", s.penalty))
	}
	if s.buff.Duration > 0 {
		dst = append(dst, sim.Number("buff.seconds", s.buff.Duration.Seconds()),
			sim.Number("buff.acceleration", s.buff.Acceleration), sim.Number("buff.speed", s.buff.Speed))
	}
	if s.turned != 0 {
		dst = append(dst, sim.Number("turned", s.turned))
	}
	if s.touching != "" {
		dst = append(dst, sim.Text("touching", s.touching))
	}
	if s.pushedFrom != "" {
		dst = append(dst, sim.Text("pushed_from", s.pushedFrom))
	}
	for i, names := range s.cache.attachments {
		at := s.pos.Add(s.cache.player.Attachments[i].Offset.Turn(s.facing()))
		dst = append(dst, sim.Number(names[0], at.X), sim.Number(names[1], at.Y), sim.Number(names[2], at.Z))
	}
	return dst
}

// adopt restores all that the next move depends on.
func adopt(w *World, s *State, row *sim.Row) {
	touching, _ := row.Extra.Get("touching")
	pushedFrom, _ := row.Extra.Get("pushed_from")
	*s = State{
		pos: row.Pos, vel: row.Vel, mode: row.Mode,
		yaw: row.Input.Yaw, turned: row.Extra.Number("turned"),
		crouched: row.Has.All(sim.HasHeight) && row.Height < w.cfg.height, jumpHeld: row.Input.Jump,
		base: row.Base, baseNormal: s.baseNormal, floorZ: row.Extra.Number("floor_z"), baseTime: row.BaseTime,
		penalty:  row.Extra.Number("weapon_penalty"),
		touching: touching.Text, pushedFrom: pushedFrom.Text, cache: s.cache,
	}
	s.takeWish(&row.Input)
	const longest = 1e9 // seconds that still fit a Duration
	if left := row.Extra.Number("buff.seconds"); left > 0 {
		s.buff = sim.Boost{
			Acceleration: row.Extra.Number("buff.acceleration"), Speed: row.Extra.Number("buff.speed"),
			Duration: time.Duration(math.Round(min(left, longest) * 1e9)),
		}
	}
}
