package reach

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const (
	// recently is for how long something counts as having just happened.
	recently = 200 * time.Millisecond
	// A rest counts from shortRest, and is long from restLong. A fall is long from fallLong.
	shortRest, restLong, fallLong = 500 * time.Millisecond, 4 * time.Second, 950 * time.Millisecond
	// A step of longStep or more is a low rate, and one of shortStep or less a high one.
	longStep, shortStep = time.Second / 16, time.Second / 140
	// upright is the most Z of a wall's normal, and level the least of a flat floor's.
	upright, level = 0.1, 0.9995
)

func (m *Meter) takePawn(t *track, row *sim.Row, frame sim.Frame) {
	if t.started && row.Has.All(sim.HasRan) && row.Ran == 0 && len(row.Events) == 0 && row.Pos == t.row.Pos {
		return // no move came in this tick
	}
	filled := *row
	if !row.Has.All(sim.HasInput) {
		filled.Input = scripted(t.player.Script, frame.Start)
	}
	if !row.Has.All(sim.HasDt) {
		filled.Dt = frame.End - frame.Start
	}
	filled.Height = cmp.Or(row.Height, m.traits.Shape.Height)
	if row = &filled; !t.started {
		t.row, t.moved = filled, row.Time
	}
	m.feel(t, row)
	mode := cmp.Or(row.Mode, sim.OnGround(t.holds))
	t.remember(row, mode)
	before := t.row
	m.enter(t, row, mode, t.touching|m.company(t, row)|m.motion(t, row, mode)|m.asked(t, row)|t.recent(row))
	m.readPawn(t, &before, row)
}

func scripted(script []sim.Cue, at time.Duration) sim.Input {
	if next := sort.Search(len(script), func(i int) bool { return script[i].Time > at }); next > 0 {
		return script[next-1].Input
	}
	return sim.Input{}
}

// feel finds what a pawn touches of the level, unless nothing can have changed.
func (m *Meter) feel(t *track, row *sim.Row) {
	if t.started && row.Pos == t.row.Pos && row.Height == t.row.Height && !t.touching.has(movingBox) {
		return
	}
	if t.site.Time = row.Time; row.Has.All(sim.HasBaseTime) {
		t.site.Time = row.BaseTime
	}
	t.hull = oracle.Pawn(m.traits.Shape, row.Pos, row.Height)
	t.contacts = t.site.AppendContacts(t.contacts[:0], t.hull, m.traits.FloorGap+m.traits.Skin+1)
	t.touching, t.holds = m.surfaces(t.contacts)
}

// surfaces names contacts, and reports whether one of them could be stood on.
func (m *Meter) surfaces(contacts []oracle.Contact) (all facts, holds bool) {
	const sameWay, nearLimit, sunk = 0.99, 0.02, -1
	onFace := func(c *oracle.Contact) bool { return math.Abs(c.Normal.Dot(c.Face.Up)) > sameWay }
	var onFloor, onEdge bool
	for i := range contacts {
		c := &contacts[i]
		all |= movingBox.when(c.Face.Moves) | noStepBox.when(c.Face.NoStepUp && c.Normal.Z < level) | inside.when(c.Gap < sunk)
		opposed := func(least, most float64) bool {
			return slices.ContainsFunc(contacts, func(o oracle.Contact) bool {
				dot := o.Normal.Flat().Unit().Dot(c.Normal.Flat().Unit())
				return o.Normal.Z > -upright && o.Normal.Z < m.traits.WalkableZ && least <= dot && dot < most && onFace(&o)
			})
		}
		switch z := c.Normal.Z; {
		case z < -upright:
			all |= ceiling
		case z <= upright:
			all |= wall | corner.when(onFace(c) && opposed(-2, sameWay)) | acuteCorner.when(onFace(c) && opposed(-sameWay, -upright))
		case !onFace(c):
			onEdge = true
		case z < m.traits.WalkableZ:
			all |= steepFace | wedge.when(opposed(-2, 0)) | slopeAtLimit.when(z > m.traits.WalkableZ-nearLimit)
		default:
			onFloor = true
			all |= slope.when(c.Face.Up.Z < level) | slopeAtLimit.when(c.Face.Up.Z < min(level, m.traits.WalkableZ+nearLimit))
		}
	}
	return all | ledge.when(onEdge && !onFloor), onFloor || onEdge
}

// company says how a pawn stands to the others.
func (m *Meter) company(t *track, row *sim.Row) (all facts) {
	const margin = 5 // cm
	shape := m.traits.Shape
	for _, other := range m.tracks {
		if other == t || !other.started || other.player == nil {
			continue
		}
		apart := row.Pos.Sub(other.row.Pos)
		if apart.Flat().Len() > 2*shape.Radius+margin || apart.Z > other.row.Height+margin || -apart.Z > row.Height+margin {
			continue
		}
		above := apart.Z > other.row.Height-shape.Radius
		all |= onPawn.when(above) | besidePawn.when(!above) | otherHeight.when(row.Height != other.row.Height)
	}
	return all
}

// remember notes the times at which things happen. The track still has the row before.
func (t *track) remember(row *sim.Row, mode sim.Mode) {
	was := t.now.mode
	switch {
	case was == sim.Falling && mode == sim.Walking && t.leftGround != never:
		t.landed, t.longFall = row.Time, row.Time-t.leftGround >= fallLong
	case was == sim.Walking && mode == sim.Falling:
		if t.leftGround = row.Time; row.Input.Jump && row.Pos.Z > t.row.Pos.Z {
			t.jumped = row.Time
		}
		if t.now.facts.has(movingBox) {
			t.leftBase = row.Time
		}
	}
	const still = 0.01 // cm
	if row.Pos.Dist(t.row.Pos) > still {
		if t.row.Time-t.moved >= restLong {
			t.restEnded = row.Time
		}
		t.moved = row.Time
	}
}

func (m *Meter) motion(t *track, row *sim.Row, mode sim.Mode) facts {
	traits := &m.traits
	all := resting.when(row.Time-t.moved >= shortRest) | longRest.when(row.Time-t.moved >= restLong)
	if row.Height < traits.Shape.Height {
		all |= crouched | heldDown.when(!row.Input.Crouch)
	}
	step := row.Dt / time.Duration(max(row.Ran, 1))
	all |= lowRate.when(step >= longStep) | highRate.when(step > 0 && step <= shortStep)
	if row.Cut || row.Dt <= 0 || t.teleported == row.Time {
		return all
	}
	delta := row.Pos.Sub(t.row.Pos)
	v := delta.Scale(1 / row.Dt.Seconds())
	speed := v.Flat().Len()
	all |= overSpeed.when(speed > 1.1*traits.MaxSpeed) | terminalSpeed.when(traits.TerminalSpeed > 0 && -v.Z > 0.98*traits.TerminalSpeed)
	if mode != sim.Walking || t.now.mode != sim.Walking {
		return all | rising.when(mode != sim.Walking && delta.Z > 0)
	}
	if octant := int(math.Round(geom.Atan2(v.Y, v.X)/45)+8) % 8; speed > 0.4*traits.MaxSpeed && octant != t.heading {
		t.heading = octant
		m.visit(t, situation{mode: mode, note: headings[octant]}, row.Time)
	}
	// A round foot takes a step over several rows, so its height is that of the edge under it.
	if (t.touching|t.now.facts)&(slope|movingBox) == 0 {
		const least = 1 // cm
		all |= stepUp.when(delta.Z > least) | stepDown.when(delta.Z < -least) | highStep.when(delta.Z > least && t.highestHold()-t.row.Pos.Z > 0.9*traits.MaxStep)
	}
	return all
}

// highestHold is the height of the highest thing touched that could be stood on, or else of the feet.
func (t *track) highestHold() float64 {
	z := t.row.Pos.Z
	for i := range t.contacts {
		if c := &t.contacts[i]; c.Normal.Z > upright {
			z = max(z, c.Point.Z)
		}
	}
	return z
}

func (m *Meter) asked(t *track, row *sim.Row) facts {
	in := &row.Input
	stick := max(math.Abs(in.Forward), math.Abs(in.Right))
	return pushing.when(stick > 0) | crawling.when(stick > 0 && stick < 0.4) | sideways.when(in.Right != 0 || in.Forward < 0) |
		jumpPress.when(in.Jump && !t.row.Input.Jump) | jumpHeld.when(in.Jump && t.row.Input.Jump) | walkKey.when(in.Walk) |
		pitched.when(math.Abs(in.Pitch) > 10) |
		ownInput.when(slices.ContainsFunc(in.Extra, func(f sim.Field) bool { return f.Number != 0 }))
}

func (t *track) recent(row *sim.Row) facts {
	just := func(at time.Duration) bool { return at <= row.Time && row.Time-at <= recently }
	walkedOff := just(t.leftGround) && t.jumped != t.leftGround && !just(t.pushed) && !just(t.teleported)
	return afterLanding.when(just(t.landed)) | afterLongFall.when(just(t.landed) && t.longFall) | afterJump.when(just(t.jumped)) |
		afterLedge.when(walkedOff) | afterBase.when(just(t.leftBase)) | afterRest.when(row.Time-t.restEnded <= time.Second) |
		afterImpulse.when(just(t.pushed)) | afterTeleport.when(just(t.teleported)) |
		buffed.when(row.Time < t.buffEnd) | afterBuff.when(just(t.buffEnd)) | penalised.when(t.penalty)
}
