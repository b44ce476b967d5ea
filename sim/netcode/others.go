package netcode

import (
	"cmp"

	"github.com/retick/retick/sim"
)

// obstacles lists a node's solid pawns for one tick, in the order in which they are stepped. Each step needs all but one
// of them, and to copy that is much quicker than to gather it anew.
type obstacles struct {
	all []sim.Neighbour
	// next is the place of the solid pawn whose turn it is.
	next int
}

// blocks reports whether a player's pawn meets other pawns.
func (e *engine[W, S]) blocks(player *sim.Player) bool {
	return e.traits.Accepts.Has(sim.SolidPawns) && !player.PassesActors
}

func (e *engine[W, S]) neighbour(a *actor) sim.Neighbour {
	return sim.Neighbour{
		Entity: a.player.Name, Pos: a.Pose.Pos, Height: cmp.Or(a.Pose.Height, e.traits.Shape.Height),
		Base: a.Pose.Base, BaseTime: a.Pose.BaseTime, Proxy: e.Name != sim.ServerName, Vel: a.Pose.Vel,
	}
}

// appendSolid appends an actor, if other pawns can run into it.
func (e *engine[W, S]) appendSolid(dst []sim.Neighbour, a *actor) []sim.Neighbour {
	if e.blocks(a.player) {
		return append(dst, e.neighbour(a))
	}
	return dst
}

// beginTurn makes the other obstacles those that an actor's steps can run into. Turns go in the order of the list.
func (e *engine[W, S]) beginTurn(a *actor) {
	if e.others = e.others[:0]; e.blocks(a.player) {
		o := &e.obstacles
		e.others = append(append(e.others, o.all[:o.next]...), o.all[o.next+1:]...)
	}
}

// endTurn lets the actors that come later see where this one has got to.
func (e *engine[W, S]) endTurn(a *actor) {
	if o := &e.obstacles; e.blocks(a.player) {
		o.all[o.next] = e.neighbour(a)
		o.next++
	}
}
