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
func stepProxy(w *World, pose *sim.Pose, move *sim.Move) {
	s, cfg := &w.proxy, &w.cfg
	*s = State{
		pos: pose.Pos, vel: pose.Vel, mode: pose.Mode, base: pose.Base, baseTime: pose.BaseTime,
		crouched: pose.Height > 0 && pose.Height < float64((cfg.height+cfg.crouchHeight)/2),
		cache:    w.proxyCache(move.Player),
	}
	m := w.begin(s, move)
	m.steps, m.proxy = &proxySteps, true
	p := propulsion{pose.Accel, cmp.Or(pose.Cap, cfg.maxSpeed)}
	free := m.pushOut(p.cap)
	if s.mode == sim.Walking {
		m.recallFloor()
	}
	// A snapshot is from the past, so its base has moved on since.
	if free = m.followBoxes(move.Time, free, p.cap); free && !m.refuses() {
		m.proxyMove(p, move.Dt.Seconds())
	}
	m.reportPath()
	pose.Pos, pose.Vel, pose.Mode, pose.Base, pose.BaseTime = s.pos, s.vel, s.mode, s.base, s.baseTime
}

// proxyCache returns the cache for a proxy, which has no state to keep it in.
func (w *World) proxyCache(player *sim.Player) *cache {
	const maxKept = 4096 // a client that runs for days meets ever more names
	c := w.proxyCaches[player.Name]
	if c == nil {
		if len(w.proxyCaches) == maxKept {
			clear(w.proxyCaches)
		}
		c = &cache{}
		w.proxyCaches[player.Name] = c
	}
	c.player = player
	return c
}

func (m *motion) proxyMove(p propulsion, dt float64) {
	switch m.pawn.mode {
	case sim.Walking:
		m.proxyWalk(p, dt)
	case sim.Falling:
		if unused := m.fall(p, dt); unused > 0 {
			m.noteUnused(unused)
			m.proxyWalk(p, unused)
		}
	default:
		m.float(p, dt)
	}
	if m.pawn.mode != sim.Walking {
		m.checkWater()
	}
}

func (m *motion) proxyWalk(p propulsion, dt float64) {
	s, cfg := m.pawn, m.cfg

	// Step 1: a small acceleration counts as none.
	if p.accel = p.accel.Flat(); p.accel.Len() <= cfg.proxyMinAcceleration {
		p.accel = geom.Vec3{}
	}
	m.trace.NoteVec(stepProxyAcceleration, "took the acceleration", "accel", p.accel)

	// Step 2: friction turns the velocity toward the acceleration, or brakes it.
	v := s.vel.Flat()
	v = v.AddScaled(v.Sub(p.accel.Unit().Scale(v.Len())), -min(float64(cfg.proxyFriction*dt), 1))
	if _, inWater := m.world.depth(s); inWater {
		v = v.Scale(cfg.fluidFactor(dt))
	}
	if s.vel = v.AddScaled(p.accel, dt).Limit(p.cap); negligible(s.vel) {
		s.vel = geom.Vec3{}
	}
	m.trace.NoteVec(stepProxyFriction, "turned and accelerated", "vel", s.vel)

	// Step 3: the walker's move.
	start, delta := s.pos, s.vel.Scale(dt)
	m.moveOnFloor(delta, p, 1)

	// Step 4: the floor. A proxy that stands still keeps the server's gap, or it would never show the server's place.
	switch {
	case s.pos.Dist(start) > cfg.skin || m.hasLostItsBase():
		m.findBase(resetGap, p.cap)
		m.followSlide(start, delta)
	case !m.probe.isSupported(m.steps.base):
		// It may stand on the client's own pawn, which it can't meet. To step down would be a jump after every snapshot.
		m.findBaseWithin(cfg.maxGap+cfg.floorSlide, resetGap, p.cap)
		m.followSlide(start, delta)
	}
}

// isSupported reports whether a floor is within the gap, or an edge so near that only a snapshot's rounding took the proxy
// off it.
func (q *probe) isSupported(step string) bool {
	const rounding = 0.02 // cm: two steps of the wire
	if _, found := q.findFloor(step, q.pawn.pos, q.cfg.maxGap+q.cfg.skin); found {
		return true
	}
	return slices.ContainsFunc(q.near(q.cfg.skin+rounding), func(c collide.Contact) bool { return q.cfg.isFloorShaped(&c) })
}

// hasLostItsBase reports whether a moving base has gone on without the proxy, which it would otherwise still carry.
func (m *motion) hasLostItsBase() bool {
	base, margin := m.pawn.base, m.cfg.maxGap+m.cfg.floorSlide+m.cfg.skin
	return m.world.movingBox(base) != nil &&
		!slices.ContainsFunc(m.probe.near(margin), func(c collide.Contact) bool { return c.Shape() == base })
}

// recallFloor works out the contact point last stood on, which snapshots don't carry: the floor under the feet, or
// failing that any edge that holds the pawn.
func (m *motion) recallFloor() {
	s, cfg := m.pawn, m.cfg
	for _, s.floorZ = range [...]float64{s.pos.Z - cfg.maxGap, math.MaxFloat64} {
		if f, found := m.probe.findFloor(m.steps.base, s.pos, cfg.maxGap+cfg.skin); found {
			s.floorZ = f.height
			return
		}
	}
	s.floorZ = s.pos.Z - cfg.meanGap()
}
