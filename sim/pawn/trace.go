package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// stepNames are the steps that a walker and a proxy share code for.
type stepNames struct{ move, stepUp, hitWall, base string }

var (
	walkSteps  = stepNames{"step 3, move", "step 4, step up", "step 4, hit wall", "step 5, base"}
	proxySteps = stepNames{"proxy 3, move", "proxy 3, step up", "proxy 3, hit wall", "proxy 4, floor"}
)

// The other steps that a trace names.
const (
	stepSlice             = "step 1, slice"
	stepVelocity          = "step 2, velocity"
	stepProxyAcceleration = "proxy 1, acceleration"
	stepProxyFriction     = "proxy 2, friction"
	stepFalling           = string(sim.Falling)
	stepSwimming          = string(sim.Swimming)
	stepJump              = "jump"
	stepCrouch            = "crouch"
	stepCarry             = "moving base"
	stepPushOut           = "push out"
	stepTriggers          = "triggers"
)

func noteSweep(trace *sim.Trace, step, text string, from, delta geom.Vec3, hit *collide.Hit, blocked bool) {
	line := sim.Sweep{From: from, To: from.Add(delta), End: from.AddScaled(delta, hit.Fraction), Triangle: -1}
	if blocked {
		line.Shape, line.Triangle, line.Point, line.Normal = hit.Shape(), hit.Triangle(), hit.Point, hit.Normal
	}
	trace.NoteSweep(step, text, line)
}

// noteCarry shows a velocity that a moving base has just had a part in.
func (w *World) noteCarry(text string, s *State) {
	w.motion.trace.NoteVec(stepCarry, text, "vel", s.vel)
}

func (m *motion) noteUnused(seconds float64) {
	m.trace.Note(stepFalling, "walks for the rest of the time", sim.Number("h", seconds))
}
