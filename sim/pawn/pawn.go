package pawn

import (
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// Mover returns the pawn. Give it to netcode.NewGame for a whole game.
func Mover() sim.Mover[*World, State] {
	return sim.Mover[*World, State]{
		Name:     "reference",
		Settings: settings(),
		Traits:   traits,
		NewWorld: newWorld,
		Spawn:    spawn,
		Step:     step,
		Pose:     pose,
		Proxy:    stepProxy,
		Events: map[sim.EventKind]func(*World, *State, sim.Event){
			sim.Teleport:      teleport,
			sim.Impulse:       impulse,
			sim.Fly:           fly,
			sim.WeaponPenalty: func(_ *World, s *State, e sim.Event) { s.penalty = e.Value },
			sim.Buff:          func(_ *World, s *State, e sim.Event) { s.buff = e.Buff },
		},
		Touching: triggersOf,
		Fields:   appendFields,
		Adopt:    adopt,
	}
}

// State is all that changes about one pawn. [sim.Mover.Pose] and [sim.Mover.Fields] show it.
type State struct {
	pos geom.Vec3
	// vel is relative to the base.
	vel  geom.Vec3
	mode sim.Mode
	// yaw is the input's, and turned is how far its base has turned the pawn since the player last steered.
	yaw, turned        float64
	crouched, jumpHeld bool

	base       string
	baseNormal geom.Vec3
	// floorZ is the height of the contact point last stood on.
	floorZ float64
	// baseTime is the match time at which moving boxes stood when pos was worked out.
	baseTime time.Duration

	penalty float64
	// buff's Duration is what is left of it.
	buff sim.Boost
	// wish is the way that the latest input asked for, no longer than 1, and walkKey whether it asked to walk.
	wish    geom.Vec3
	walkKey bool

	// touching lists the triggers that the pawn is in, as numbers of boxes.
	touching string
	// pushedFrom names what a spawn or a teleport was pushed out of, until the next move reports it.
	pushedFrom string

	cache *cache `retick:"-"`
}

// cache is the part of a pawn that is not state: what never changes, and what only saves work.
type cache struct {
	player *sim.Player
	// attachments holds the names of each one's three fields.
	attachments [][3]string

	nearby collide.Nearby
	decay  decayCache
	wish   wishCache
}

func newCache(player *sim.Player) *cache {
	c := &cache{player: player}
	for _, a := range player.Attachments {
		c.attachments = append(c.attachments, [3]string{a.Name + ".x", a.Name + ".y", a.Name + ".z"})
	}
	return c
}

func (s *State) facing() float64 {
	if s.turned == 0 {
		return s.yaw
	}
	return geom.WrapAngle(s.yaw + s.turned)
}

func pose(w *World, s *State) sim.Pose {
	p := w.cfg.propulsion(s)
	return sim.Pose{
		Pos: s.pos, Vel: s.vel, Yaw: s.facing(), Mode: s.mode, Base: s.base, Height: w.cfg.heightOf(s), Cap: p.cap,
		Accel: p.accel, BaseTime: s.baseTime,
	}
}
