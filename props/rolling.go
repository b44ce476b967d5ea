package props

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim/geom"
)

// judgeRolling asks that a plane turns a ball by the friction that it gave it, less its rolling resistance.
func (w *momentum) judgeRolling(m *mass, normal geom.Vec3) {
	if normal == (geom.Vec3{}) || m.body.Sphere == 0 || m.driven || m.body.Grip > 0 || max(m.spin.Len(), m.row.Spin.Len()) > maxJudgedSpin {
		return
	}
	dt := w.dt.Seconds()
	free, slack := m.freeVel()
	impulse := m.row.Vel.Sub(free)
	// All these are the speeds, in cm/s, of impulses at the rim that would turn it as much.
	atRim := geom.Radians(m.inertia.X / m.body.Sphere)
	turned := m.row.Spin.Sub(decayed(m.spin, geom.Vec3{}, m.spinDamping, dt)).Scale(atRim)
	resisted := turned.Sub(impulse.Cross(normal))
	resistance := w.traits.Bodies.RollingResistance * max(0, impulse.Dot(normal))
	unsure := w.tolerance*min(1, 60*dt)/5 + slack + math.Expm1(max(m.damping, m.spinDamping)*dt)*(impulse.Len()+turned.Len()) + w.share*turned.Len()
	if most := resistance + unsure; resisted.Len() > most {
		w.fail(w.row, tooMuch("wrong spin", "the plane that it touches has turned it by more or less than it has pushed it", "spin", most, resisted.Len(), cmPerSecond))
	}
	rolls := m.spin.Unit().Dot(m.row.Spin.Unit()) > 0.99 && min(m.spin.Len(), m.row.Spin.Len())*atRim > briskSpeed/5+impulse.Len()
	if least, got := resistance/2-unsure, -resisted.Dot(m.spin.Unit()); rolls && got < least {
		w.fail(w.row, tooLittle("rolls too freely", "its rolling resistance doesn't slow it", "spin", least, got, cmPerSecond))
	}
}

// judgeRider holds a body that lies on top of a moving box to its friction, as that box sees it. A vehicle may have wheels.
func (w *momentum) judgeRider(m *mass) {
	box := m.surroundings.Mover
	onTop := func(c oracle.Contact) bool { return c.Face.Moves && c.Face.Up.Z == 1 && c.Point.Z < m.row.Pos.Z }
	if m.surroundings.Movers != 1 || box.Spin != 0 || m.driven || m.body.Driver != "" ||
		len(m.contacts) == 0 || slices.ContainsFunc(m.contacts, func(c oracle.Contact) bool { return !onTop(c) }) {
		return
	}
	between := func(from, to time.Duration) geom.Vec3 {
		return box.At(to).Offset.Sub(box.At(from).Offset).Scale(1 / (to - from).Seconds())
	}
	from, to := m.before.Time, m.row.Time
	if floor := between(from, to); floor.Dist(between(from, (from+to)/2)) < w.tolerance {
		w.judgeFriction(m, geom.V(0, 0, 1), floor)
	}
}

// judgeSteering asks that an upright vehicle on its own doesn't keep turning against its driver, or faster than it can.
func (w *momentum) judgeSteering(m *mass) {
	driver, up := m.node.byName[m.body.Driver], geom.V(0, 0, 1)
	level := func(spin geom.Vec3) bool { return spin.Flat().Len() < 1 }
	if driver == nil || driver.row.Time != m.row.Time || m.body.Sphere > 0 || forceAt(m.body, m.node.start) != nil ||
		m.row.Rot.Rotate(up).Z < 0.9999 || !level(m.spin) || !level(m.row.Spin) {
		return
	}
	// The friction at the corners of a sliding box may turn it for a moment.
	const patience = 150 * time.Millisecond
	asked := -driver.row.Input.Right * given(m.body.Steering, w.traits.Bodies.Steering)
	play, spin := math.Abs(asked)/4, m.row.Spin.Z
	off := max(min(0, asked)-spin, spin-max(0, asked))
	if asked == 0 || off <= play || math.Abs(spin) < math.Abs(m.spin.Z)*(1-w.dt.Seconds()/10) {
		return
	}
	if w.astray.To != m.before.Time {
		w.astray.From = m.before.Time
	}
	if w.astray.To = m.row.Time; w.astray.To-w.astray.From > patience {
		w.fail(w.row, tooMuch("steering", "it doesn't turn as its driver steers", "spin", play, off, "deg/s"))
	}
}
