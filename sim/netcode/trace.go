package netcode

import (
	"time"

	"github.com/retick/retick/sim"
)

// The steps that a trace names. Each covers both ends of the link: what a client has read stands for what was written.
const (
	stepMatchClock = "netcode, match clock"
	stepMoves      = "netcode, moves"
	stepGuard      = "netcode, clock guard"
	stepJudge      = "netcode, judge"
	stepAck        = "netcode, ack"
	stepCorrection = "netcode, correction"
	stepTouches    = "netcode, touches"
	stepEvent      = "netcode, event"
	stepSnapshot   = "netcode, snapshot"
	stepSmoothing  = "netcode, smoothing"
)

func seconds(name string, d time.Duration) sim.Field { return sim.Number(name, d.Seconds()) }

// noteMove shows a move as it is about to be run.
func (e *engine[W, S]) noteMove(step, text string, m *move) {
	e.noteInput(step, text, m.Input, microseconds(m.Dt), microseconds(m.Time))
}

// noteInput leaves out the controls that are at rest.
func (e *engine[W, S]) noteInput(step, text string, packed packedInput, dt, end time.Duration) {
	if e.trace == nil {
		return
	}
	in, values := packed.unpack(), sim.Fields{seconds("dt", dt), seconds("time", end)}
	controls := sim.Fields{
		sim.Number("forward", in.Forward), sim.Number("right", in.Right), sim.Number("yaw", in.Yaw), sim.Number("pitch", in.Pitch),
		sim.Flag("jump", in.Jump), sim.Flag("crouch", in.Crouch), sim.Flag("walk", in.Walk),
	}
	for _, control := range append(controls, in.Extra...) {
		if control.Number != 0 {
			values = append(values, control)
		}
	}
	e.trace.Note(step, text, values...)
}

// notePose shows a pose that was set, not stepped.
func (e *engine[W, S]) notePose(step, text string, pose *sim.Pose, more ...sim.Field) {
	if e.trace == nil {
		return
	}
	e.trace.NoteVec(step, text, "pos", pose.Pos, append(sim.Fields{
		sim.Number("vel.x", pose.Vel.X), sim.Number("vel.y", pose.Vel.Y), sim.Number("vel.z", pose.Vel.Z), sim.Text("mode", string(pose.Mode)),
	}, more...)...)
}

// noteEvent shows the state in which an event has left a pawn. A mover's handlers have no trace of their own.
func (s *server[W, S]) noteEvent(seat *seat[S], kind sim.EventKind) {
	if s.trace != nil {
		s.traceFor(seat.Name, 0, false)
		s.notePose(stepEvent, string(kind), &seat.Pose, s.extraFields(&seat.state)...)
	}
}

// noteSnapshot shows what a proxy has just been told, and the jump that it will hide.
func (c *client[W, S]) noteSnapshot(p *proxy) {
	if c.trace == nil {
		return
	}
	pose := &p.Pose
	c.traceFor(p.Name, 0, false)
	c.notePose(stepSnapshot, "took the server's state", pose, sim.Number("move", float64(p.Moves)), sim.Number("cuts", float64(p.Cuts)),
		sim.Number("accel.x", pose.Accel.X), sim.Number("accel.y", pose.Accel.Y), sim.Number("accel.z", pose.Accel.Z),
		sim.Number("yaw", pose.Yaw), sim.Number("height", pose.Height), sim.Number("cap", pose.Cap),
		sim.Text("base", pose.Base), seconds("base_time", pose.BaseTime))
	c.noteLag("took up the jump", p)
}

func (c *client[W, S]) noteLag(text string, p *proxy) {
	if c.trace != nil && p.Closing > 0 {
		c.traceFor(p.Name, 0, false)
		c.trace.NoteVec(stepSmoothing, text, "lag", p.Lag, seconds("closing", p.Closing))
	}
}

// noteTouches shows the touches that a replay has left to be announced.
func (c *client[W, S]) noteTouches(notices []sim.Notice) {
	for _, n := range notices {
		if c.trace != nil && isTouch(n) {
			c.trace.Note(stepTouches, string(n.Kind), sim.Text("trigger", n.Other), sim.Flag("repeat", n.Repeat))
		}
	}
}
