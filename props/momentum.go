package props

import (
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// momentumRule judges the server's bodies. One that touches nothing follows gravity, its forces and its damping. Bodies
// that touch each other keep their momentum, but for the push and friction of a plane, and gain only the energy that
// forces, pawns and moving boxes can give. A ball bounces by its restitution. A body sleeps after `SleepTime` of
// stillness, and wakes when it is struck. It needs the fields `rot` and `spin` too, and the trait `Bodies`.
//
// Kinds: free flight, free spin, off its velocity, off its spin, energy gained, not kept, through another, bounce too
// strong, bounce too weak, no friction, wrong spin, rolls too freely, steering, not woken, asleep too soon, asleep in the air, never asleep.
var momentumRule = Rule{
	Name:  "momentum",
	Doc:   "bodies follow gravity, their forces and their damping, keep momentum in collisions, gain no energy, and sleep when still",
	Needs: sim.HasVel,
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.5, Max: maxLength, Doc: "the error in a velocity, in cm/s, that doesn't count"},
		{Name: "share", Default: 0.02, Max: 1, Doc: "the share of a change in momentum or energy that a solver may get wrong"},
	},
	optIn: true,
	watch: watchMomentum,
}

type momentum struct {
	*ruleRun
	*track
	tolerance, share float64
	// still is for how long the body has been slow enough to sleep.
	still time.Duration
	// calm is for how long it and all that it touches have been well under that speed.
	calm time.Duration
	// unheld is for how long it has slept with nothing near.
	unheld time.Duration
	// astray is the latest stretch for which a vehicle has turned wrongly.
	astray sim.Span
	group  []*mass
	// plane is a point of the plane that the group touches.
	plane geom.Vec3
}

func watchMomentum(rr *ruleRun, t *track) watcher {
	switch {
	case t.role != sim.Authority || !t.isBody():
		return nil
	case t.entity.body == nil:
		return rr.passOverAll("the scenario doesn't give the body's shape")
	case t.traits.Bodies.Mass == 0:
		return rr.passOverAll("the game declares no Bodies")
	case !t.row.Has.All(sim.HasSpin | sim.HasRot):
		return rr.passOverAll("the rows have no field rot or spin")
	}
	return (&momentum{ruleRun: rr, track: t, tolerance: rr.values["tolerance"], share: rr.values["share"]}).judge
}

// longestPhysicsStep is more than any engine simulates of one tick.
const longestPhysicsStep = time.Second

func (w *momentum) judge() {
	m := massOf(w.track)
	if w.before == nil {
		w.still, w.calm = w.node.end-w.node.start, 0
		return
	}
	if w.dt > longestPhysicsStep || !w.tapped && w.any {
		w.passOver("the tick is a long hitch, or a log leaves an event's tick in doubt")
		return
	}
	w.judged++
	switch w.judgeSleep(m); {
	case w.row.Mode == sim.Asleep:
	case len(m.contacts) == 0 && len(w.nearBody()) == 0 && w.surroundings.Movers == 0 && !w.startedInside(m):
		w.judgeFree(m)
	default:
		w.judgeContact(m)
	}
}

// startedInside reports whether the body may have been lifted out of something.
func (w *momentum) startedInside(m *mass) bool {
	return w.buried() || m.teleported && !w.site.Clear(w.hullAt(m.from).Grown(contactSkin))
}

// judgeFree is for a body that touches nothing.
func (w *momentum) judgeFree(m *mass) {
	row, dt := w.row, w.dt.Seconds()
	if m.teleported && m.from == w.before.Pos {
		return // the scenario doesn't say where to
	}
	vel, slack := m.freeVel()
	// A game may stop what it teleports.
	if stopped := decayed(geom.Vec3{}, m.accel, m.damping, dt); m.teleported && row.Vel.Dist(stopped) < row.Vel.Dist(vel) {
		m.vel, m.spin, vel = geom.Vec3{}, geom.Vec3{}, stopped
	}
	allowed := min(w.tolerance, w.tolerance*dt*60) + slack + w.share*vel.Dist(m.vel)
	if miss := row.Vel.Dist(vel); miss > allowed {
		w.fail(row, tooMuch("free flight", "it touches nothing, and its velocity doesn't follow gravity, its forces and its damping", "vel", allowed, miss, cmPerSecond))
		return
	}
	moved := m.vel.Lerp(row.Vel, 0.5).Scale(dt)
	// Grip turns with the body, so it may take it out of its way and leave its velocity as it was.
	swerve := m.body.Grip * max(m.vel.Len(), vel.Len()) * dt / 4
	allowed = (row.Vel.Dist(m.vel)/2+m.unsure*dt+swerve+w.tolerance)*dt + 2*w.slack
	if miss := row.Pos.Sub(m.from).Dist(moved); miss > allowed {
		w.fail(row, tooMuch("off its velocity", "it touches nothing, and doesn't go where its velocity takes it", "pos", allowed, miss, centimetres))
	}
	w.judgeSpin(m)
}

func (w *momentum) judgeSpin(m *mass) {
	row, dt := w.row, w.dt.Seconds()
	spin, step := decayed(m.spin, m.turning, m.spinDamping, dt), min(1, m.spinDamping*dt)
	allowed := min(w.tolerance, w.tolerance*dt*60) + step*(step*m.spin.Len()+m.turning.Len()*dt)/2 + w.share*spin.Dist(m.spin) +
		2*m.turning.Len()*dt*min(1, m.turnedBy())*m.lopsided()
	// A box may keep its spin or its angular momentum.
	allowed += (m.lopsided() - 1) * m.spin.Len() * min(1, m.turnedBy())
	if miss := row.Spin.Dist(spin); miss > allowed && m.body.Driver == "" && spin.Len() < maxJudgedSpin {
		w.fail(row, tooMuch("free spin", "it touches nothing, and its spin doesn't follow its torque and damping", "spin", allowed, miss, "deg/s"))
		return
	}
	turn := m.spin.Lerp(row.Spin, 0.5).Scale(dt)
	if turn.Len() > 90 || m.teleported {
		return
	}
	turned := w.before.Rot
	if turn != (geom.Vec3{}) {
		turned = geom.AxisAngle(turn.Unit(), turn.Len()).Mul(turned)
	}
	allowed = (row.Spin.Dist(m.spin)+w.tolerance)*dt + (w.share+m.turnedBy()*m.turnedBy()/10)*turn.Len() + 0.01
	if miss := angleBetween(turned, row.Rot); miss > allowed {
		w.fail(row, tooMuch("off its spin", "it touches nothing, and doesn't turn as its spin says", "rot", allowed, miss, inDegrees))
	}
}

// maxJudgedSpin, in degrees a second, is where engines begin to limit a body's spin.
const maxJudgedSpin = 2500
