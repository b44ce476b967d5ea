package props

import (
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// touchLimits are the settings, of the rules that own them, by which all rules tell what touches what.
type touchLimits struct {
	// sunk and bodySunk are the overlaps that don't count.
	sunk, bodySunk float64
	// hover is how far a floor may be, and slide how much farther at the foot of a steep face.
	hover, slide float64
}

// touch is how a track's newest row stands to the level.
type touch struct {
	site *oracle.Site
	// solid says that the entity has a known shape, which the level blocks. If not, the rest is unset.
	solid    bool
	hull     oracle.Hull
	contacts []oracle.Contact
	nearest  oracle.Contact
	// gapBefore is the nearest gap of the row before.
	gapBefore float64

	// burial is set while the entity is in the level through no fault of its movement.
	burial, burialBefore burial
	footing              footing
	footingKnown         bool
	surroundings         oracle.Surroundings
}

// burial is an excuse for being inside the level.
type burial int

const (
	unburied  burial = iota
	placed           // it was put there, and has a moment to get out
	squeezed         // a moving box left it no room
	inherited        // it is a client's copy of one of those
)

func (m *match) touchReach() float64 { return m.limits.hover + m.limits.slide }

// boxTime returns when moving boxes stood for a row.
func boxTime(row *sim.Row) time.Duration {
	if row.Has.All(sim.HasBaseTime) {
		return row.BaseTime
	}
	return row.Time
}

func (t *track) hullAt(pos geom.Vec3) oracle.Hull {
	if body := t.entity.body; body != nil {
		return oracle.Body(body, pos, t.row.Rot)
	}
	return oracle.Pawn(t.traits.Shape, pos, t.height(t.row))
}

// height takes the lower of the two where the row doesn't say, so that a pawn which may be crouching is never blamed.
func (t *track) height(row *sim.Row) float64 {
	switch shape := &t.traits.Shape; {
	case row.Has.All(sim.HasHeight):
		return row.Height
	case shape.CrouchHeight > 0:
		return shape.CrouchHeight
	default:
		return shape.Height
	}
}

// shapeless says why the level can't be measured against the entity, or returns "".
func (t *track) shapeless() string {
	body := t.entity.body
	switch {
	case !t.hasLevel():
		return "the scenario has no level"
	case t.entity.player.PassesWorld:
		return "collision with the level is off"
	case body == nil && t.isBody():
		return "the scenario doesn't give the body's shape"
	case body != nil && body.Sphere == 0 && !t.row.Has.All(sim.HasRot):
		return "the rows have no rot"
	case body == nil && !(t.traits.Shape.Radius > 0 && t.traits.Shape.Height > 0):
		return "the game declares no Shape"
	}
	return ""
}

// isSolid reports whether the level can be measured against the entity, and notes why not.
func (t *track) isSolid(rr *ruleRun) bool {
	if !t.solid {
		rr.skip(t.shapeless())
	}
	return t.solid
}

// feel measures the newest row against the level.
func (t *track) feel() {
	if t.first {
		t.solid = t.shapeless() == ""
	}
	t.site.Time, t.surroundings = boxTime(t.row), oracle.Surroundings{}
	if t.boxesMove || t.hasWater {
		t.surroundings = t.around(t.before)
	}
	if !t.solid {
		return
	}
	t.gapBefore, t.burialBefore = t.nearest.Gap, t.burial
	hull := t.hullAt(t.row.Pos)
	if t.before == nil || hull != t.hull || t.surroundings.Movers > 0 {
		t.hull, t.footingKnown = hull, false
		t.contacts = t.site.AppendContacts(t.contacts[:0], hull, t.touchReach())
		t.nearest = oracle.Nearest(t.contacts)
	}
	t.noteBurial()
}

// around returns the moving boxes and the water that came near since an earlier row.
func (t *track) around(earlier *sim.Row) oracle.Surroundings {
	since := t.site.Time
	if earlier != nil {
		since = boxTime(earlier)
	}
	path := t.pathBounds()
	swept := t.hullAt(path.Min).Bounds().Union(t.hullAt(path.Max).Bounds())
	swept.Max.Z += t.traits.Shape.Height - t.height(t.row)
	return t.site.Around(swept.Grow(t.touchReach()), since)
}

// allowedDepth is the overlap that doesn't count. A client's copy starts from rounded numbers.
func (t *track) allowedDepth() float64 {
	body := t.entity.body
	switch {
	case body == nil && t.role == sim.Simulated:
		return t.limits.sunk + t.traits.WireStep
	case body == nil:
		return t.limits.sunk
	case t.role == sim.Simulated:
		return t.limits.bodySunk + t.traits.BodyWireStep + geom.Radians(coarsestAngle)*body.Box.Len()/2
	}
	return t.limits.bodySunk
}

// coarsestAngle is the step, in degrees, of an angle sent in eight bits.
const coarsestAngle = 360.0 / 256

func (t *track) sunk() bool { return t.nearest.Gap < -t.allowedDepth() }

func (t *track) noteBurial() {
	switch {
	case !t.sunk():
		t.burial = unburied
	case t.surroundings.Movers > 0 && t.isSqueezed():
		t.burial = squeezed
	case t.burial != unburied:
	case t.first && t.role != sim.Simulated && t.startsInside():
		t.burial = placed
	case t.travelled:
	case t.role == sim.Authority && (t.row.Cut || t.teleport) && !t.first:
		t.burial = placed
	case t.role != sim.Authority && t.copiesBurial():
		t.burial = inherited
	}
	if t.burial != unburied && t.role == sim.Authority {
		t.entity.buriedUntil = t.row.Move
	}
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

// copiesBurial reports whether a state from the server may be one that was excused there.
func (t *track) copiesBurial() bool {
	e, move := t.entity, t.row.Move
	if t.row.Correction != nil {
		move = t.row.Correction.Move
	}
	if move <= e.buriedUntil || !t.marksCuts && e.buriedUntil >= 0 {
		return true
	}
	// A client can hear of a server's tick before that tick's row comes. A body's strategy may aim ahead, into a wall.
	unheard := len(e.events) > 0 && e.events[0].Time <= t.row.Time
	return t.row.Cut && (e.server == nil || t.diverged || unheard || e.server.surroundings.Movers > 0 || e.body != nil)
}

// isSqueezed tries to push the hull out of what it overlaps, by no more than its own width.
func (t *track) isSqueezed() bool {
	if t.entity.player.Static || t.entity.body != nil || t.crowded(0) {
		return true
	}
	const tries, room = 6, 0.5
	hull := t.hull.Grown(room)
	var contacts []oracle.Contact
	for range tries {
		contacts = t.site.AppendContacts(contacts[:0], hull, 0)
		deepest := oracle.Nearest(contacts)
		if deepest.Gap >= -room/10 {
			return hull.Centre.Dist(t.hull.Centre) > 2*t.traits.Shape.Radius
		}
		hull = hull.Moved(deepest.Normal.Scale(-deepest.Gap))
	}
	return true
}

// buried reports whether either end of the tick has an excuse for being inside the level.
func (t *track) buried() bool { return t.burial != unburied || t.burialBefore != unburied }

// jostled reports whether anything but its own movement and the still level may have moved a pawn in this tick.
func (t *track) jostled() bool {
	return t.surroundings.Movers > 0 || t.buried() || noticed(t.row, sim.PushedOut)
}
