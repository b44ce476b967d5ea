package motion

import (
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// law integrates a game's declared [sim.Handling].
type law struct {
	*sim.Traits
	// kept is the share of a walker's velocity that is left after a substep of keptOver seconds.
	kept, keptOver float64
}

// drive is what stance, weapon and buff multiply acceleration and top speed by.
type drive struct{ acceleration, speed float64 }

// outcome is a velocity, and the move that led to it.
type outcome struct{ vel, move geom.Vec3 }

// leg is a part of a tick in one mode.
type leg struct {
	mode  sim.Mode
	wish  geom.Vec3
	drive drive
	// It has steps substeps, each of h seconds.
	steps int
	h     float64
	// turn is by how many degrees a base turns the velocity in each substep.
	turn float64
	// wall, if set, is the normal of a plane that the pawn touches throughout.
	wall geom.Vec3
}

func (l *law) topSpeed(mode sim.Mode) float64 {
	switch mode {
	case sim.Flying:
		return l.FlySpeed
	case sim.Swimming:
		return l.SwimSpeed
	}
	return l.MaxSpeed
}

// substeps returns how many substeps some equal moves are cut into.
func (l *law) substeps(dt time.Duration, moves int64) int {
	moves = max(1, moves)
	if longest := l.Handling.Substep; longest > 0 {
		return int(moves * max(1, int64((dt/time.Duration(moves)+longest-1)/longest)))
	}
	return int(moves)
}

// advance adds a leg to an outcome.
func (l *law) advance(o outcome, g *leg) outcome {
	accel := g.wish.Scale(l.Handling.Acceleration * g.drive.acceleration)
	top := l.topSpeed(g.mode) * g.drive.speed
	for range g.steps {
		var move geom.Vec3
		switch g.mode {
		case sim.Walking:
			if g.turn != 0 {
				o.vel = o.vel.Turn(g.turn)
			}
			o.vel, move = l.walk(o.vel, accel, top, g.h)
		case sim.Falling:
			o.vel, move = l.fall(o.vel, accel, top, g.h)
		default:
			o.vel, move = l.float(o.vel, accel, top, g)
		}
		if g.wall != (geom.Vec3{}) {
			o.vel, move = clip(o.vel, g.wall), clip(move, g.wall)
		}
		o.move = o.move.Add(move)
	}
	return o
}

// clip removes the part of v that goes into a plane.
func clip(v, normal geom.Vec3) geom.Vec3 { return v.AddScaled(normal, max(0, -v.Dot(normal))) }

func (l *law) walk(vel, accel geom.Vec3, top, h float64) (after, move geom.Vec3) {
	drag := l.Handling.Drag
	if h != l.keptOver {
		l.kept, l.keptOver = geom.Exp(-drag*h), h
	}
	vel = vel.AddScaled(accel, h).Flat().Limit(top)
	if move = vel.Scale(h); drag*h > 1e-8 {
		move = vel.Scale((1 - l.kept) / drag)
	}
	return l.settle(vel.Scale(l.kept), accel), move
}

func (l *law) settle(vel, accel geom.Vec3) geom.Vec3 {
	if accel == (geom.Vec3{}) && vel.Len() < l.Handling.StopSpeed {
		return geom.Vec3{}
	}
	return vel
}

func (l *law) fall(vel, accel geom.Vec3, top, h float64) (after, move geom.Vec3) {
	after = vel.Flat().AddScaled(accel, l.Handling.AirControl*h).Limit(max(top, vel.Flat().Len()))
	move = vel.Add(after).Scale(h / 2)
	after.Z = vel.Z - l.Gravity*h
	move.Z = (vel.Z + after.Z) / 2 * h
	if terminal := l.TerminalSpeed; terminal > 0 && after.Z < -terminal {
		left := max(0, vel.Z+terminal)
		after.Z, move.Z = -terminal, left*left/(2*l.Gravity)-terminal*h
	}
	return after, move
}

func (l *law) float(vel, accel geom.Vec3, top float64, g *leg) (after, move geom.Vec3) {
	weight := 0.0
	if g.mode == sim.Swimming {
		weight = l.Gravity * (1 - l.Handling.Buoyancy)
	}
	after = vel.Scale(max(0, 1-l.Handling.FluidDrag*g.h)).AddScaled(accel.AddScaled(up, -weight), g.h).Limit(top)
	if move = after.Scale(g.h); weight == 0 {
		after = l.settle(after, accel)
	}
	return after, move
}

// Wish returns the way that input asks a pawn to go in a mode, no longer than 1.
func Wish(mode sim.Mode, in *sim.Input) geom.Vec3 { return wishIn(mode, in) }

// RunOn returns the velocity of a client's copy after a step by the game's [sim.Steering], and how far off it may be
// where the law has a threshold.
func RunOn(traits *sim.Traits, mode sim.Mode, vel, wish geom.Vec3, top, dt float64) (after geom.Vec3, unsure float64) {
	l := law{Traits: traits}
	if l.topSpeed(mode) == 0 {
		return vel, math.Inf(1)
	}
	scale := top / l.topSpeed(mode)
	if mode != sim.Walking {
		after = l.advance(outcome{vel: vel}, &leg{mode: mode, wish: wish, drive: drive{scale, scale}, steps: 1, h: dt}).vel
		if afloat(mode) && vel.Len() < 2*traits.Handling.StopSpeed || traits.TerminalSpeed > 0 && vel.Z < -traits.TerminalSpeed {
			unsure = 2 * vel.Len()
		}
		return after, unsure
	}
	const rounding = 1 // cm/s², on the wire
	steering, accel := &traits.Proxies.Steering, wish.Scale(traits.Handling.Acceleration*scale)
	if over := accel.Len() - steering.MinAcceleration; math.Abs(over) < rounding {
		return vel, math.Inf(1)
	} else if over < 0 {
		accel = geom.Vec3{}
	}
	after = vel.Lerp(accel.Unit().Scale(vel.Len()), min(steering.Friction*dt, 1))
	return after.AddScaled(accel, dt).Limit(top), 0
}
