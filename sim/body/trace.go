package body

import (
	"cmp"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body/internal/physics"
	"github.com/retick/retick/sim/geom"
)

// The steps that a trace names. A client's strategy is a step too, as in "body, aged".
const (
	stepEvent    = "body, event"
	stepLoad     = "body, load"
	stepPhysics  = "body, physics"
	stepClock    = "body, clock"
	stepUpdate   = "body, update"
	stepForecast = "body, forecast"
)

func traceAbout(trace *sim.Trace, entity string) {
	trace.Entity, trace.Move, trace.Repeat = entity, 0, false
}

func vector(name string, v geom.Vec3) sim.Fields {
	return sim.Fields{sim.Number(name+".x", v.X), sim.Number(name+".y", v.Y), sim.Number(name+".z", v.Z)}
}

func traceState(trace *sim.Trace, step, text string, s State, more ...sim.Field) {
	_, turn := geom.Quat{W: 1}.Toward(s.Rot)
	values := append(vector("vel", s.Vel), vector("spin", s.Spin)...)
	trace.NoteVec(step, text, "pos", s.Pos, append(append(values, sim.Number("turned", turn), sim.Flag("asleep", s.Asleep)), more...)...)
}

// traceStep notes what the physics did with a body.
func traceStep(trace *sim.Trace, world *physics.World, i int) {
	if load := world.Bodies[i].Load; load != (physics.Load{}) {
		values := append(vector("thrust", load.Thrust), vector("turn", load.Turn)...)
		trace.NoteVec(stepLoad, "driven", "push", load.Push, append(values, sim.Number("steer", load.Steer))...)
	}
	traceState(trace, stepPhysics, world.Summary(i), State(world.Bodies[i].Motion))
}

// traceFollowing notes what a client knew of a body in this tick, and where its strategy has put it.
func (c *client) traceFollowing(trace *sim.Trace, i int) {
	known, done := &c.Copies[i], &c.results[i]
	if trace == nil || !known.Heard {
		return
	}
	traceAbout(trace, c.Scenario.Bodies[i].Name)
	if done.fresh {
		traceState(trace, stepUpdate, "took the server's state", known.Target.State, sim.Number("time", known.True.Seconds()), sim.Flag("teleported", done.teleported))
	}
	trace.Note(stepClock, "reckoned the server's time", sim.Number("offset", c.Clock.Offset.Seconds()), sim.Number("round_trip", c.Clock.RoundTrip.Seconds()))
	if c.strategies[i].Forecasts {
		traceState(trace, stepForecast, "brought up to now", c.known.Forecast)
	}
	traceState(trace, "body, "+c.strategies[i].Name, string(cmp.Or(done.Action, Free)), State(c.world.Bodies[i].Motion),
		sim.Flag("packet", done.fresh), sim.Number("error_time", done.ErrorTime))
}
