package props

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/props/profile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Profile is what a game does on a few plain courses. Package [profile] measures, reads and writes them.
type Profile = profile.Profile

// The rules that bound what a pawn may do take conventions only from a profile that they are given, since a person has
// approved that. One that was measured in passing would teach them a game's bugs.

// useProfile takes a profile's conventions, and its limits where the game was measured to pass the declared ones.
func (m *match) useProfile(p *Profile) error {
	if err := p.Fits(m.game); err != nil {
		return err
	}
	m.profile, m.conventions = p, p.Conventions
	m.stepsOnlyOnFoot = p.Has("steps_in_air") && !p.StepsInAir && p.Suits(m.game, m.scenario.Tuning)
	var declared sim.Traits
	if settings, _ := m.game.Resolve(p.Tuning); m.game.Traits != nil { // Fits has checked the tuning
		declared = m.game.Traits(settings)
	}
	t := &m.traits
	// Under another tuning, the game is taken to pass its limits by as much.
	if over := p.MaxStep - declared.MaxStep; p.Has("max_step") && (over > 0 || t.Grid == 0 && p.Suits(m.game, m.scenario.Tuning)) {
		t.MaxStep = max(0, t.MaxStep+over)
	}
	t.FloorGap += max(0, p.RestingGap-declared.FloorGap)
	fastest := p.TopSpeed
	for _, speed := range p.InputSpeeds {
		fastest = max(fastest, speed)
	}
	if declared.MaxSpeed > 0 {
		t.MaxSpeed *= beyond(max(fastest, p.DiagonalSpeed*fastest/max(p.TopSpeed, 1)), declared.MaxSpeed)
	}
	// A game that falls faster than it rises may declare either gravity.
	const clearlyLess, least = 0.9, 0.25
	rising := declared.Gravity
	if p.Has("rising_gravity") && p.RisingGravity < clearlyLess*rising {
		rising = max(p.RisingGravity, least*rising)
		m.risingGravity *= rising / declared.Gravity
	}
	// The rule on climbing already allows a fixed tick its half step of rise.
	if speed := math.Sqrt(2 * rising * p.JumpPeak); declared.JumpSpeed > 0 {
		t.JumpSpeed *= beyond(speed-rising/max(declared.TickHz, 60)/2, declared.JumpSpeed)
	}
	return nil
}

// beyond returns the factor by which a figure passes a limit, with room for its four digits, or 1.
func beyond(figure, limit float64) float64 {
	const rounding = 1.001
	if figure <= limit*rounding {
		return 1
	}
	return figure * rounding / limit
}

// lateness follows what a game's conventions let come late.
type lateness struct {
	// unsupported counts the steps since the pawn last stood or was placed, and offSlope the time since it was on a slope.
	unsupported int
	offSlope    time.Duration
}

// lateSteps turns a number of the profile's ticks into steps of this track. A game may count either.
func (t *track) lateSteps(ticks float64) int {
	if t.traits.TickHz > 0 {
		return int(math.Ceil(ticks))
	}
	// A tick that the game keeps to itself may be a whole one away.
	inner := t.conventions.InnerTick
	return int(math.Ceil((ticks*max(inner, 1.0/60, t.dt.Seconds())+inner)/max(t.dt.Seconds(), 1e-3) - 1e-9))
}

// steps is how many moves the tick ran.
func (t *track) steps() int {
	if t.dt == 0 {
		return 0
	}
	return int(max(1, t.row.Ran))
}

// noteSupport follows the footing for the conventions of the rule grounded.
func (t *track) noteSupport() {
	if t.conventions.GroundedLate == 0 && !t.conventions.RampsLaunch {
		return
	}
	l, stands := &t.late, t.stance()
	switch {
	case stands.holds || t.row.Cut || !t.travelled:
		l.unsupported = 0
	case t.row.Mode != sim.Walking:
		l.unsupported = math.MaxInt32
		if t.row.Vel.Z <= 0 && (t.before.Vel.Z <= 0 || t.steps() > 1) {
			l.unsupported = 0 // it may land on a ledge and be past it within its next step
		}
	case t.steps() > 1 && t.row.Pos.Z != t.before.Pos.Z || t.impulse > 0 && t.before.Mode != sim.Walking:
		l.unsupported = 1 // it may have stood on something between the two rows
	case t.role != sim.Simulated || t.row.Pos != t.before.Pos:
		l.unsupported += min(t.steps(), 1)
	}
	if l.offSlope += t.dt; stands.slope > slopeLatitude {
		l.offSlope = 0
	} else if t.before == nil {
		l.offSlope = time.Hour
	}
}

// groundedIsLate reports whether a walker with no floor had one so recently that the game may not have noticed.
func (t *track) groundedIsLate() bool {
	ticks := t.conventions.GroundedLate
	return ticks > 0 && t.late.unsupported <= t.lateSteps(ticks)
}

// launchedByRamp reports whether a pawn left the ground where its slope changes, no faster than that slope explains.
func (w *grounded) launchedByRamp() bool {
	if !w.conventions.RampsLaunch && !w.conventions.SlidesUp {
		return false
	}
	if w.conventions.SlidesUp && w.metFace(func(z float64) bool { return z < w.walkableZ }) {
		return true
	}
	const justLeft = 50 * time.Millisecond
	floor, found := w.underCentre(w.row.Pos, w.traits.MaxStep+w.limits.hover+w.traits.Shape.Radius)
	sloped := w.late.offSlope <= justLeft+w.dt || found && floor.Face.Up.Z < 1-slopeLatitude/100 || w.metSlope()
	return w.conventions.RampsLaunch && sloped && w.row.Vel.Z <= rise(w.walkableZ)*max(w.row.Vel.Flat().Len(), w.before.Vel.Flat().Len())
}

// metSlope reports whether the pawn may have met something in this tick that, in this game, turns its speed upward.
func (t *track) metSlope() bool {
	c := &t.conventions
	return (c.SlidesUp || c.RampsLaunch) && t.metFace(func(z float64) bool { return c.SlidesUp || z >= t.walkableZ })
}

// metFace looks within a stride for a sloping face, or an edge that a round foot rolls over, whose normal's Z passes a test.
func (t *track) metFace(is func(z float64) bool) bool {
	slopes := func(z float64) bool { return z > slopeLatitude && z < 1-slopeLatitude/100 && is(z) }
	feet := t.pathBounds().Min.Z
	return slices.ContainsFunc(t.site.AppendContacts(nil, t.hull, t.stride+t.touchReach()), func(c oracle.Contact) bool {
		return c.Normal.Z > -slopeLatitude && slopes(c.Face.Up.Z) || !t.traits.Shape.Box && c.Point.Z > feet && slopes(c.Normal.Z)
	})
}

// surfs reports whether a pawn is sliding along a steep face, in a game where its speed can hold it up there.
func (t *track) surfs() bool {
	const leastShare = 0.1
	return t.conventions.SlidesUp && t.stance().bySteepFace && t.row.Pos.Sub(t.before.Pos).Flat().Len() > leastShare*t.topSpeed()*t.dt.Seconds()
}

// reachInAir returns how far above its feet a pawn in the air may find a foothold: by its round foot, or by a step unless
// its profile shows that it takes none there.
func (m *match) reachInAir() float64 {
	shape := &m.traits.Shape
	switch {
	case !m.stepsOnlyOnFoot:
		return max(shape.Radius, m.traits.MaxStep)
	case shape.Box:
		return m.traits.FloorGap
	}
	return shape.Radius
}

// clockGrain is the most time by which the game's own clock may be ahead of the rows' dt.
func (m *match) clockGrain() float64 { return max(m.conventions.ClockGrain, m.conventions.InnerTick) }

// conventionalSpeed returns the horizontal speed that the game's conventions let a pawn reach in this tick, from the
// velocity that it had and the most that input gives.
func (t *track) conventionalSpeed(input float64) float64 {
	c, vel := &t.conventions, t.before.Vel.Flat()
	if c.StrafeGain+c.TurnGain+c.JumpBoost+c.SpeedGrain == 0 {
		return 0
	}
	gain := 0.0
	if t.before.Mode != sim.Falling || t.row.Mode != sim.Falling {
		gain = c.TurnGain
	}
	if t.before.Mode != sim.Walking || t.row.Mode != sim.Walking {
		gain = max(gain, c.StrafeGain)
	}
	speed, push := vel.Len(), gain*t.boost*(t.dt.Seconds()+t.clockGrain())
	// Steering adds speed only up to the top speed along its own direction.
	// A wall may have turned the velocity away from that direction first.
	byWall := slices.ContainsFunc(t.contacts, func(c oracle.Contact) bool { return c.Normal.Z < t.walkableZ })
	if t.row.Has.All(sim.HasInput) && t.steps() <= 1 && !byWall {
		way := t.row.Input.Wish().Unit()
		speed = max(speed, vel.AddScaled(way, min(push, max(0, input-vel.Dot(way)))).Len())
	} else {
		speed = math.Sqrt(speed*speed + 2*push*min(speed+push, input))
	}
	// Speed that only rounding gives must not add up past the limit.
	if vel == (geom.Vec3{}) || gain > 0 || t.row.Mode != sim.Walking || speed < input {
		speed += c.SpeedGrain * float64(t.steps())
	}
	if t.mayJump() && (t.before.Mode != sim.Falling || t.steps() > 1 || !t.row.Has.All(sim.HasMode)) {
		speed = max(speed, input) + c.JumpBoost
	}
	return speed
}
