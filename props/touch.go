package props

import (
	"cmp"
	"slices"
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

	footing      footing
	footingKnown bool
	// surroundings are those of the tick, and speedBefore the speed of the boxes round the row before.
	surroundings oracle.Surroundings
	speedBefore  float64
	// base is the moving box that a pawn stands on, and baseBefore that of the row before.
	base, baseBefore *sim.Box
	// backs are the one-sided faces that it has entered from behind and still overlaps. passedThrough says that there
	// were any at either end of the tick.
	backs         []*oracle.Face
	passedThrough bool
}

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

func (m *match) knowsFloors(rr *ruleRun) bool {
	if m.walkableZ == 0 {
		rr.skip(noFloors)
	}
	return m.walkableZ > 0
}

const noFloors = "the game declares no WalkableZ"

// unmeasured returns the watcher for a rule that can't measure the entity against the level, or tell its floors.
func (t *track) unmeasured(rr *ruleRun) watcher {
	if t.entity.player.PassesWorld {
		return nil // the rule doesn't apply
	}
	return rr.passOverAll(cmp.Or(t.shapeless(), noFloors))
}

// feel measures the newest row against the level.
func (t *track) feel() {
	if t.first {
		t.solid = t.shapeless() == ""
	}
	t.site.Time, t.speedBefore, t.surroundings = boxTime(t.row), t.surroundings.Speed, oracle.Surroundings{}
	if t.boxesMove || t.hasWater {
		t.surroundings = t.around(t.before)
	}
	if !t.solid {
		return
	}
	t.gapBefore, t.baseBefore, t.base = t.nearest.Gap, t.base, nil
	hull := t.hullAt(t.row.Pos)
	if t.before == nil || hull != t.hull || t.surroundings.Movers > 0 || t.speedBefore > 0 {
		from := t.hull.Centre
		t.hull, t.footingKnown = hull, false
		t.contacts = t.site.AppendContacts(t.contacts[:0], hull, t.touchReach())
		t.nearest = oracle.Nearest(t.contacts)
		if t.hasBacks {
			t.noteBacks(from)
		}
	}
	if t.surroundings.Movers > 0 && !t.isBody() {
		t.base = t.findBase()
	}
}

// findBase returns the moving box that the row names as its base. Where it names none of the level's, as in most logs,
// that is the box to which every floor under the pawn belongs.
func (t *track) findBase() *sim.Box {
	if t.row.Mode != sim.Walking && t.row.Has.All(sim.HasMode) {
		return nil
	}
	if box := t.site.MovingBox(t.row.Base); box != nil {
		return box
	}
	var floor *oracle.Face
	for i := range t.contacts {
		c := &t.contacts[i]
		if c.Normal.Z <= 0 || !t.isFloor(c) {
			continue
		}
		if floor != nil && floor.Shape != c.Face.Shape {
			return nil
		}
		floor = c.Face
	}
	if floor == nil {
		return nil
	}
	return t.site.MovingBox(floor.Shape)
}

// rides reports whether the pawn stood on the same moving box at both ends of a tick that it travelled.
func (t *track) rides() bool { return t.travelled && t.base != nil && t.base == t.baseBefore }

// carried returns where a box has taken a place since the row before.
func (t *track) carried(box *sim.Box, place geom.Vec3) geom.Vec3 {
	return box.At(boxTime(t.row)).ToWorld(box.At(boxTime(t.before)).ToLocal(place))
}

// noteBacks follows a hull through one-sided faces, from the centre that it had before. A face that it entered from
// behind is no overlap until the hull is clear of it, even once most of the hull is in front.
func (t *track) noteBacks(from geom.Vec3) {
	entered := slices.Clone(t.backs)
	t.backs = slices.DeleteFunc(t.backs, func(f *oracle.Face) bool { return !t.hull.Overlaps(f) })
	t.backs = t.site.AppendBacks(t.backs, t.hull, t.hull.Centre)
	if t.before != nil {
		t.backs = t.site.AppendBacks(t.backs, t.hull, from)
	}
	t.nearest = oracle.Nearest(nil)
	for _, c := range t.contacts {
		if c.Gap <= 0 && !slices.Contains(t.backs, c.Face) && slices.ContainsFunc(entered, c.Face.Continues) {
			t.backs = append(t.backs, c.Face)
		}
		if c.Gap < t.nearest.Gap && !t.passesThrough(c.Face) {
			t.nearest = c
		}
	}
	t.passedThrough = len(entered)+len(t.backs) > 0
}

func (t *track) passesThrough(f *oracle.Face) bool { return slices.Contains(t.backs, f) }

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
