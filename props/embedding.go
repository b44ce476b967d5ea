package props

import (
	"slices"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
)

// embedding is why an entity is inside the level through no fault of its own movement, if it is.
type embedding struct {
	cause, causeBefore embeddingCause
	// freeFor is the move time since the cause last held, in which the entity should have got out.
	freeFor time.Duration
	// pushedIn bounds how deep into the still level moving boxes can have pushed it.
	pushedIn float64
	// jammed says that it has overlapped the level, however little, since it was put there, in a game that frees nothing.
	jammed bool
}

type embeddingCause int

const (
	noCause  embeddingCause = iota
	placed                  // it was spawned or teleported there
	squeezed                // a moving box left it no room
	struck                  // a moving box hit a body faster than a solver makes way
	copied                  // it is a client's copy of one of those
)

// buried reports whether the entity has a cause to be inside the level at either end of the tick.
func (t *track) buried() bool { return t.cause != noCause || t.causeBefore != noCause }

func (t *track) noteEmbedding() {
	t.causeBefore = t.cause
	t.jammed = t.conventions.StaysInside && t.solid && t.nearest.Gap < 0 && (t.jammed || !t.travelled)
	if !t.solid || !t.sunk() {
		t.cause, t.freeFor, t.pushedIn = noCause, 0, 0
		return
	}
	if cause := t.presentCause(); cause != noCause {
		t.cause, t.freeFor = cause, 0
	} else {
		t.freeFor += t.dt
	}
	if t.travelled && (t.cause == squeezed || t.cause == struck) {
		t.pushedIn += t.boxTravel()
	} else {
		t.pushedIn = max(t.pushedIn, -t.nearestStill().Gap)
	}
	if t.cause != noCause && t.role == sim.Authority {
		t.entity.embeddedMove, t.entity.embeddedAt = t.row.Move, t.row.Time
	}
}

// presentCause returns what puts or holds the entity inside the level in this very tick.
func (t *track) presentCause() embeddingCause {
	fresh := t.cause == noCause
	// A fast box may have gone again by the end of the tick in which it pushed.
	byBox := t.surroundings.Movers > 0 && (fresh || slices.ContainsFunc(t.contacts, func(c oracle.Contact) bool { return c.Face.Moves }))
	switch {
	case byBox && t.isSqueezed(t.hull):
		return squeezed
	case byBox && fresh && t.entity.body != nil:
		return struck
	case t.first && t.role != sim.Simulated && t.startsInside():
		return placed
	case t.role == sim.Authority && (t.row.Cut && !t.first || t.teleport):
		return placed
	case t.role != sim.Authority && (!t.travelled || !fresh) && t.copiesEmbedding():
		return copied
	}
	return noCause
}

// nearestStill returns the nearest contact with what doesn't move.
func (t *track) nearestStill() oracle.Contact {
	nearest := oracle.Nearest(nil)
	for _, c := range t.contacts {
		if !c.Face.Moves && c.Gap < nearest.Gap && !t.passesThrough(c.Face) {
			nearest = c
		}
	}
	return nearest
}

// startsInside reports whether the scenario puts the entity inside the level, or doesn't say where it is put.
func (t *track) startsInside() bool {
	at := t.entity.player.At
	if body := t.entity.body; body != nil {
		at = body.At
	} else if t.entity.player.Name == "" {
		return true
	}
	return !t.site.Clear(t.hullAt(at).Grown(-t.allowedDepth()))
}

// copiesEmbedding reports whether the latest state from the server may be one that had a cause there.
func (t *track) copiesEmbedding() bool {
	e, move := t.entity, t.row.Move
	if t.row.Correction != nil {
		move = t.row.Correction.Move
	}
	counted := t.marksCuts && t.row.Has.All(sim.HasMove) && e.body == nil
	if counted && move <= e.embeddedMove || !counted && e.embeddedMove >= 0 && t.row.Time-e.embeddedAt <= peakMemory {
		return true
	}
	// A client can hear of a server's tick before that tick's row comes. A body's strategy may aim ahead, into a wall.
	unheard := len(e.events) > 0 && e.events[0].Time <= t.row.Time
	return t.row.Cut && (e.server == nil || t.diverged || unheard || e.server.surroundings.Movers > 0 || e.body != nil)
}

// wasCrushed reports whether a moving box left no room at the entity's last place, at some moment between the two rows.
func (t *track) wasCrushed() bool {
	const samples = 64
	now, hull := t.site.Time, t.hullAt(t.before.Pos)
	defer func() { t.site.Time = now }()
	for i := range time.Duration(samples) {
		if t.site.Time = now - (now-boxTime(t.before))*i/samples; !t.site.Clear(hull.Grown(-t.allowedDepth())) && t.isSqueezed(hull) {
			return true
		}
	}
	return false
}

// isSqueezed tries to push a hull out of what it overlaps, by no more than its own width.
func (t *track) isSqueezed(from oracle.Hull) bool {
	const tries, room = 6, 0.5
	hull := from.Grown(room)
	var contacts []oracle.Contact
	for range tries {
		contacts = t.site.AppendContacts(contacts[:0], hull, 0)
		deepest := oracle.Nearest(contacts)
		if deepest.Gap >= -room/10 {
			return t.entity.player.Static || hull.Centre.Dist(from.Centre) > 2*from.Core() || t.othersInTheWay()
		}
		hull = hull.Moved(deepest.Normal.Scale(-deepest.Gap))
	}
	return true
}

// othersInTheWay reports whether the entity touches another of its sort, which may be what leaves it no room.
func (t *track) othersInTheWay() bool {
	if t.entity.body == nil {
		return t.crowded(0)
	}
	own := t.hull.Bounds().Grow(t.touchReach())
	return slices.ContainsFunc(t.node.tracks, func(other *track) bool {
		return other != t && other.solid && other.hull.Bounds().Grow(other.stride).Overlaps(own)
	})
}
