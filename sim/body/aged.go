package body

import (
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

var agedStrategy = Define[aged](Description{Name: "aged", Simulates: true, Forecasts: true, Settings: []sim.Setting{
	{Name: "aged_rate", Doc: "aged: how fast an error is closed, per second", Default: 15, Min: 5, Max: 200},
	{Name: "aged_snap_distance", Doc: "aged: error at which it snaps at once, in cm", Default: 1000, Max: 1e9},
	errorSeconds,
}, Replica: func(settings sim.Settings) sim.Replica {
	closing := time.Duration(closingTimes / settings["aged_rate"] * float64(time.Second))
	return sim.Replica{Method: sim.Forecasts, Collides: true, Smoothing: closing, SnapDistance: settings["aged_snap_distance"]}
}})

// The sizes of error at which aged behaves differently, in centimetres. A turn counts as its degrees or as its arc at the
// body's rim, whichever is less.
const (
	// toleratedError is an error that a moving body may keep without being thought blocked.
	toleratedError = 10
	// nearRest is an error small enough for friction to hold against steering, so the body is eased in instead.
	nearRest = 5
	// atRest is too small to see.
	atRest = 0.05
)

// maxNoise is the largest jump in a velocity, in cm/s or degrees a second, that is put down to noise and not to an impact.
const maxNoise = 60

// closingTimes, over the rate, is the time in which the spring leaves a two-thousandth of an error.
const closingTimes = 10

// aged steers the body after the forecast, by its velocities alone, so that the client's physics keeps it out of walls.
// It takes the forecast's velocities, plus those of a spring on its error. Near a sleeping forecast it is eased onto it.
// It snaps after a teleport, past aged_snap_distance, or when it has been blocked for error_seconds.
type aged struct {
	Linear, Angular spring
	Blocked         bool
	ErrorTime       float64
	// Overdue is for how long the body has been away from a goal that is at rest.
	Overdue float64
}

func (s *aged) Follow(body *State, tick *Tick) Outcome {
	goal, rate := tick.Forecast, tick.Settings["aged_rate"]
	offset, turn := goal.Pos.Sub(body.Pos), turnBetween(body.Rot, goal.Rot)
	distance, twist := offset.Len(), turn.Len()*min(1, geom.Radians(tick.Radius))
	size := max(distance, twist)
	if goal.Asleep && size < nearRest && !tick.Teleported {
		*s = aged{}
		return settle(body, goal, size, 1-geom.Exp(float64(-rate*tick.Dt)))
	}

	// A packet moves the goal, so its tick says nothing of whether the body is gaining.
	if !tick.Fresh {
		tolerated := float64(toleratedError)
		if goal.Asleep {
			tolerated = nearRest
		}
		s.Blocked = distance >= tolerated && s.Linear.stalled(offset) || twist >= tolerated && s.Angular.stalled(turn)
	}
	s.ErrorTime = errorTimeAfter(s.ErrorTime, tick.Dt, s.Blocked && !tick.Pushed)
	// A body that creeps along an obstacle can seem to gain in every other tick.
	if s.Overdue += tick.Dt; !goal.Asleep || tick.Pushed {
		s.Overdue = 0
	}
	stuck := max(s.ErrorTime, s.Overdue-closingTimes/rate) > tick.Settings["error_seconds"]
	if tick.Teleported || distance > tick.Settings["aged_snap_distance"] || stuck {
		*body, *s = goal, aged{}
		return Outcome{Action: HardSnapped}
	}

	if tick.Fresh {
		s.Linear.absorb(body.Vel, goal.Vel)
		s.Angular.absorb(body.Spin, goal.Spin)
	}
	body.Vel = goal.Vel.Add(s.Linear.pull(offset, rate, tick.Dt))
	body.Spin = goal.Spin.Add(s.Angular.pull(turn, rate, tick.Dt))
	body.Asleep = false
	return Outcome{Corrected, s.ErrorTime}
}

// settle takes a body a share of the way to where it will rest.
func settle(body *State, goal State, size, share float64) Outcome {
	switch {
	case *body == goal:
		return Outcome{}
	case size < atRest:
		*body = goal
		return Outcome{Action: Restored}
	}
	*body = State{Pos: body.Pos.Lerp(goal.Pos, share), Rot: body.Rot.Slerp(goal.Rot, share), Asleep: true}
	return Outcome{Action: Corrected}
}

// spring is critically damped, and is solved exactly over each tick, so it acts the same at any frame rate.
type spring struct {
	// Speed is how fast it is closing the error, and Mean how fast it was over the last tick as a whole.
	Speed, Mean geom.Vec3
	// Error is the size of the error at the start of the last tick, and Gain how much of it that tick should have closed.
	Error, Gain float64
}

// pull returns the velocity that closes this tick's part of an error.
func (s *spring) pull(err geom.Vec3, rate, dt float64) geom.Vec3 {
	fade := geom.Exp(float64(-rate * dt))
	lack := err.Scale(rate).Sub(s.Speed)
	left := err.AddScaled(lack, dt).Scale(fade)
	s.Speed, s.Mean = s.Speed.AddScaled(lack, rate*dt).Scale(fade), err.Sub(left).Scale(1/dt)
	s.Error, s.Gain = err.Len(), err.Len()-left.Len()
	return s.Mean
}

// absorb takes over a small jump in the goal's velocity, so that the body's own stays smooth.
func (s *spring) absorb(own, goal geom.Vec3) {
	s.Speed = s.Speed.Add(own.Sub(s.Mean).Sub(goal).Limit(maxNoise))
}

// stalled reports whether the last tick closed under a quarter of what it should have.
func (s *spring) stalled(err geom.Vec3) bool {
	return s.Gain > 0 && s.Error-err.Len() < s.Gain/4
}
