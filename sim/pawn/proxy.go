package pawn

import (
	"cmp"
	"math"
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// stepProxy advances another player's pawn by one client tick, unsliced.
func stepProxy(w *World, pose *sim.Pose, m *sim.Move) {
	s := State{
		pos: pose.Pos, vel: pose.Vel, mode: pose.Mode, base: pose.Base, baseTime: pose.BaseTime,
		crouched: pose.Height > 0 && pose.Height < float64((w.height+w.crouchHeight)/2),
		build:    w.proxyBuild(m.Player),
	}
	p := w.begin(&s, m)
	p.steps, p.proxy, p.accel, p.cap = &proxySteps, true, pose.Accel, cmp.Or(pose.Cap, w.maxSpeed)
	free := p.pushOut()
	if p.mode == sim.Walking {
		p.recallFloor()
	}
	// A snapshot is from the past, so its base has moved on since.
	if free = p.followBoxes(m.Time, free); free && !p.refuses() {
		p.proxyMove(m.Dt.Seconds())
	}
	p.reportPath()
	pose.Pos, pose.Vel, pose.Mode, pose.Base, pose.BaseTime = p.pos, p.vel, p.mode, p.base, p.baseTime
}

// proxyBuild stands in for the state that a proxy doesn't have.
func (w *World) proxyBuild(player *sim.Player) *build {
	const mostKept = 4096 // a client that runs for days meets ever more names
	b := w.proxies[player.Name]
	if b == nil {
		if len(w.proxies) == mostKept {
			clear(w.proxies)
		}
		b = &build{}
		w.proxies[player.Name] = b
	}
	b.player = player
	return b
}

func (p *motion) proxyMove(dt float64) {
	switch p.mode {
	case sim.Walking:
		p.proxyWalk(dt)
	case sim.Falling:
		if unused := p.fall(dt); unused > 0 {
			p.proxyWalk(unused)
		}
	default:
		p.float(dt)
	}
	if p.mode != sim.Walking {
		p.checkWater()
	}
}

func (p *motion) proxyWalk(dt float64) {
	// Step 1: a small acceleration counts as none.
	if p.accel = p.accel.Flat(); p.accel.Len() <= p.proxyMinAcceleration {
		p.accel = geom.Vec3{}
	}
	p.trace.NoteVec(stepProxyAcceleration, "took the acceleration", "accel", p.accel)

	// Step 2: friction turns the velocity toward the acceleration, or brakes it.
	v := p.vel.Flat()
	v = v.AddScaled(v.Sub(p.accel.Unit().Scale(v.Len())), -min(float64(p.proxyFriction*dt), 1))
	if _, inWater := p.depth(); inWater {
		v = v.Scale(p.fluidFactor(dt))
	}
	if p.vel = v.AddScaled(p.accel, dt).Limit(p.cap); negligible(p.vel) {
		p.vel = geom.Vec3{}
	}
	p.trace.NoteVec(stepProxyFriction, "turned and accelerated", "vel", p.vel)

	// Step 3: the walker's move.
	start, delta := p.pos, p.vel.Scale(dt)
	p.moveOnFloor(delta)

	// Step 4: the floor. A proxy that stands still keeps the server's gap, or it would never show the server's place.
	if p.pos.Dist(start) > p.skin || !p.isHeld() || p.hasLostItsBase() {
		p.findBase(true)
		p.followSlide(start, delta)
	}
}

// isHeld reports whether a floor is within the gap, or an edge so near that only a snapshot's rounding took the proxy
// off it.
func (p *motion) isHeld() bool {
	const rounding = 0.02 // cm: two steps of the wire
	var f floor
	if p.findFloor(p.steps.base, p.pos, p.maxGap+p.skin, &f) {
		return true
	}
	p.contacts = p.scene.Contacts(p.contacts[:0], p.capsuleAt(p.pos), p.skin+rounding)
	return slices.ContainsFunc(p.contacts, func(c collide.Contact) bool { return p.isFloorShaped(&c) })
}

// hasLostItsBase reports whether a moving base has gone on without the proxy, which it would otherwise still carry.
func (p *motion) hasLostItsBase() bool {
	if p.movingBox(p.base) == nil {
		return false
	}
	p.contacts = p.scene.Contacts(p.contacts[:0], p.capsuleAt(p.pos), p.maxGap+p.floorSlide+p.skin)
	return !slices.ContainsFunc(p.contacts, func(c collide.Contact) bool { return c.Shape() == p.base })
}

// recallFloor works out the contact point last stood on, which snapshots don't carry: the floor under the feet, or
// failing that any edge that holds the pawn.
func (p *motion) recallFloor() {
	var f floor
	for _, p.floorZ = range [...]float64{p.pos.Z - p.maxGap, math.MaxFloat64} {
		if p.findFloor(p.steps.base, p.pos, p.maxGap+p.skin, &f) {
			p.floorZ = f.height
			return
		}
	}
	p.floorZ = p.pos.Z - p.meanGap()
}
