package testmover

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// WalkableZ is the cosine of the steepest slope that a capsule stands on, 45°.
const WalkableZ = 0.7071

// capsules moves a capsule through a level as the engines' controllers do: it sweeps, and slides along what it hits.
type capsules struct {
	scene *collide.Scene
	// fronts has the normal of each triangle whose back doesn't collide.
	fronts map[int]geom.Vec3
}

func newCapsules(level *sim.Level, oneSided bool) *capsules {
	c := &capsules{scene: collide.NewScene(level), fronts: map[int]geom.Vec3{}}
	for i, face := range level.Faces() {
		if face.Box < 0 && (oneSided || face.OneSided) {
			c.fronts[i] = face.Normal()
		}
	}
	return c
}

func capsuleAt(feet geom.Vec3) *collide.Capsule {
	return &collide.Capsule{Feet: feet, Radius: Radius, Height: Height}
}

func (c *capsules) blocks(contact collide.Contact) bool {
	return contact.Normal.Dot(c.fronts[contact.Triangle()]) >= 0
}

// sweep moves as far as is free, and reports whether something was in the way.
func (c *capsules) sweep(hit *collide.Hit, pos *geom.Vec3, move geom.Vec3) bool {
	blocked := c.scene.SweepIf(hit, capsuleAt(*pos), move, Skin, c.blocks)
	*pos = pos.AddScaled(move, hit.Fraction)
	return blocked
}

func (c *capsules) place(pos geom.Vec3) geom.Vec3 {
	return pos.Add(c.scene.PushOut(capsuleAt(pos), Skin, 10*Height).Move)
}

// slide makes a move, and takes from the velocity what goes into the surfaces met. To a walker, a steep one is upright.
func (c *capsules) slide(s *State, move geom.Vec3) (landed bool) {
	var hit collide.Hit
	var normals []geom.Vec3
	for left := move; len(normals) < 4 && c.sweep(&hit, &s.Pos, left); {
		normal := hit.Normal
		switch {
		case normal.Z >= WalkableZ && move.Z < 0:
			// It stops on a slope, and doesn't slide down it.
			landed, left, s.Vel.Z = true, left.Flat(), 0
		case normal.Z < WalkableZ && normal.Z > 0 && s.Grounded:
			normal = normal.Flat().Unit()
		}
		normals = append(normals, normal)
		if left = collide.Slide(left.Scale(1-hit.Fraction), normals); normal.Z < WalkableZ {
			s.Vel = collide.Slide(s.Vel, normals[len(normals)-1:])
		}
	}
	return landed
}

// drop puts a pawn on the floor, if there is one within a depth.
func (c *capsules) drop(pos *geom.Vec3, depth float64) bool {
	var hit collide.Hit
	below := *pos
	found := c.sweep(&hit, &below, geom.V(0, 0, -depth)) && hit.Normal.Z >= WalkableZ
	if found {
		*pos = below
	}
	return found
}

// move applies gravity first, as most scripts do. A walker is held to a floor that is at most snap below it.
func (c *capsules) move(s *State, gravity, snap, dt float64) {
	if s.Grounded {
		s.Vel.Z = 0
		c.slide(s, s.Vel.Scale(dt))
		s.Grounded, s.Vel.Z = c.drop(&s.Pos, max(snap, gravity*dt*dt)), 0
		return
	}
	s.Vel.Z = max(s.Vel.Z-gravity*dt, -TerminalSpeed)
	s.Grounded = c.slide(s, s.Vel.Scale(dt)) && c.drop(&s.Pos, Radius)
}
