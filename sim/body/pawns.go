package body

import (
	"cmp"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body/internal/physics"
	"github.com/retick/retick/sim/geom"
)

// pawnSet is the pawns that can push bodies, as the inner node's rows tell of them.
type pawnSet struct {
	// Seen is where each was in the last tick. It is kept only for rows that have no velocity.
	Seen []lastSeen

	pawns []physics.Pawn `retick:"-"`
	// own is the index among pawns of the client's own, or −1.
	own int `retick:"-"`
}

type lastSeen struct {
	Entity string
	Pos    geom.Vec3
}

// observe reads the rows of a tick that runs between two match times.
func (c *pawnSet) observe(m *match, rows []sim.Row, from, to time.Duration) {
	before := c.Seen
	c.pawns, c.own, c.Seen = c.pawns[:0], -1, nil
	for i := range rows {
		row := &rows[i]
		if player := m.Scenario.Player(row.Entity); player == nil || player.PassesActors || m.pawnShape.Radius == 0 {
			continue
		}
		pawn := physics.Pawn{
			Pos: row.Pos, Vel: row.Vel.Add(m.carriedBy(row, from, to)),
			Radius: m.pawnShape.Radius, Height: cmp.Or(row.Height, m.pawnShape.Height), Box: m.pawnShape.Box,
		}
		if !row.Has.All(sim.HasVel) {
			c.Seen = append(c.Seen, lastSeen{row.Entity, row.Pos})
			if j := slices.IndexFunc(before, func(s lastSeen) bool { return s.Entity == row.Entity }); j >= 0 && !row.Cut {
				pawn.Vel = row.Pos.Sub(before[j].Pos).Scale(1 / (to - from).Seconds())
			}
		}
		// A pawn that has gone wrong is the finite rule's to report, and must not take the bodies with it.
		if !pawn.Pos.IsFinite() || !pawn.Vel.IsFinite() {
			continue
		}
		if row.Role == sim.Autonomous {
			c.own = len(c.pawns)
		}
		c.pawns = append(c.pawns, pawn)
	}
}

// carriedBy returns the velocity that a moving box adds to its rider's.
func (m *match) carriedBy(row *sim.Row, from, to time.Duration) geom.Vec3 {
	if row.Base == "" || len(m.physics.Movers) == 0 {
		return geom.Vec3{}
	}
	level := m.Scenario.Level
	for i := range level.Boxes {
		if box := &level.Boxes[i]; box.Moves() && level.BoxName(i) == row.Base {
			arm := row.Pos.Sub(box.At(to).ToWorld(box.Centre()))
			return physics.BoxVelocity(box, from, to).Add(geom.V(0, 0, geom.Radians(box.Spin)).Cross(arm))
		}
	}
	return geom.Vec3{}
}
