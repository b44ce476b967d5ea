package collide

import (
	"slices"

	"github.com/retick/retick/sim/geom"
)

// Actor is a capsule that is in the way.
type Actor struct {
	Name string
	Capsule
}

// Crowd is a list of actors that a scene reads only as it needs them.
type Crowd interface {
	// Len returns how many there are.
	Len() int
	// AppendNear appends the indexes of at least those whose bounds meet the region.
	AppendNear(dst []int, region geom.Bounds) []int
	// Actor returns the one at an index.
	Actor(i int) Actor
}

// actorSet is a scene's actors.
type actorSet struct {
	// solids and shapes have a place for each actor, which is filled in when the actor comes near a query.
	solids []solid
	shapes []shape
	// near lists those that have been filled in. With a crowd, that is all those in the region, if it is known.
	near   []int
	crowd  Crowd
	region geom.Bounds
	known  bool
}

// SetActors replaces the actors. Equal hits go to the earlier one.
func (s *Scene) SetActors(actors []Actor) {
	a := &s.actors
	a.reset(nil, len(actors))
	for i := range actors {
		a.near = append(a.near, i)
		a.fill(i, &actors[i])
	}
}

// SetCrowd is [Scene.SetActors] for many actors, of which few are near: those far from every query cost next to nothing.
// The crowd must not change until it is set again.
func (s *Scene) SetCrowd(crowd Crowd) { s.actors.reset(crowd, crowd.Len()) }

func (a *actorSet) reset(crowd Crowd, count int) {
	a.crowd, a.near, a.known = crowd, a.near[:0], false
	if count != len(a.solids) {
		a.solids, a.shapes = slices.Grow(a.solids[:0], count)[:count], slices.Grow(a.shapes[:0], count)[:count]
	}
}

func (a *actorSet) fill(i int, actor *Actor) {
	a.shapes[i] = shape{name: actor.Name, box: -1, actor: true}
	a.solids[i] = capsuleSolid(&actor.Capsule, &a.shapes[i], firstActorOrder+i)
}

// appendMeeting appends the actors whose bounds meet the region.
func (a *actorSet) appendMeeting(dst []*solid, region *geom.Bounds) []*solid {
	if a.crowd != nil && (!a.known || !encloses(&a.region, region)) {
		// The spare room, in cm, covers the rest of a running pawn's move, and its steps up and down.
		spare := geom.V(25, 25, 80)
		a.known, a.region = true, geom.Bounds{Min: region.Min.Sub(spare), Max: region.Max.Add(spare)}
		a.near = a.crowd.AppendNear(a.near[:0], a.region)
		for _, i := range a.near {
			actor := a.crowd.Actor(i)
			a.fill(i, &actor)
		}
	}
	for _, i := range a.near {
		if meet(&a.solids[i].bounds, region) {
			dst = append(dst, &a.solids[i])
		}
	}
	return dst
}
