package pawn

import (
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// step runs one move, on the server and on the pawn's own client.
func step(w *World, s *State, m *sim.Move) {
	p := w.begin(s, m)
	p.reportSpawnPush()
	p.steer()

	// Step 1: the fewest equal slices.
	count := p.slices(m.Dt)
	h := m.Dt.Seconds() / float64(count)
	if p.trace != nil {
		p.trace.Note(stepSlice, "cut the move", sim.Number("dt", m.Dt.Seconds()), sim.Number("slices", float64(count)),
			sim.Number("h", h))
	}
	start, span := p.baseTime, max(0, m.Time-p.baseTime)
	free := p.pushOut()
	for i := range count {
		// Boxes move before the pawn does, so it stays on one that would rise into its jump until that has moved.
		if free && p.baseRisesBy(h) <= p.minGap-p.skin {
			p.jump()
		}
		free = p.followBoxes(start+span*(i+1)/count, free)
		p.touch(p.pos, p.pos)
		if free && !p.refuses() {
			p.slice(h)
		}
		p.spendBuff(m.Dt*(i+1)/count - m.Dt*i/count)
	}
	p.jumpHeld = m.Input.Jump
	p.reportPath()
	*s = p.State
}

func (p *motion) slice(h float64) {
	p.jump()
	p.crouch()
	p.drive()
	// A change of mode passes the unused time on. Only a landing leaves any, and a walker uses all that it gets.
	switch p.mode {
	case sim.Walking:
		p.walk(h)
	case sim.Falling:
		if unused := p.fall(h); unused > 0 {
			p.walk(unused)
		}
	default:
		p.float(h)
	}
	p.checkWater()
}

// steer takes the input's yaw.
func (p *motion) steer() {
	in := &p.move.Input
	if in.Yaw != p.yaw || in.Forward != 0 || in.Right != 0 {
		p.yaw, p.turned = in.Yaw, 0
	}
}

// drive works out the slice's acceleration and speed cap.
func (p *motion) drive() {
	p.takeWish(&p.move.Input)
	p.accel, p.cap = p.limits(&p.State)
}

func (s *State) takeWish(in *sim.Input) {
	if s.walkKey = in.Walk; s.mode == sim.Flying || s.mode == sim.Swimming {
		s.wish = wishInSpace(in)
	} else {
		s.wish = s.build.heading.wish(in)
	}
}

// limits scales acceleration and top speed by the weapon, the move factor and the buff.
func (t *tuning) limits(s *State) (accel geom.Vec3, speed float64) {
	factor := 1.0
	if s.walkKey {
		factor = t.walkFactor
	}
	if s.crouched {
		factor = min(factor, t.crouchFactor)
	}
	scale := float64((1 - s.penalty) * factor)
	acceleration, speed := t.acceleration, t.maxSpeed
	switch s.mode {
	case sim.Flying:
		speed = t.flySpeed
	case sim.Swimming:
		speed = t.swimSpeed
	}
	if s.buff.Duration > 0 {
		acceleration, speed = float64(acceleration*s.buff.Acceleration), float64(speed*s.buff.Speed)
	}
	return s.wish.Scale(acceleration * scale), float64(speed * scale)
}

// heading remembers the latest wish, since input changes less often than it is read.
type heading struct {
	forward, right, yaw uint64
	direction           geom.Vec3
}

func (h *heading) wish(in *sim.Input) geom.Vec3 {
	forward, right, yaw := math.Float64bits(in.Forward), math.Float64bits(in.Right), math.Float64bits(in.Yaw)
	if forward != h.forward || right != h.right || yaw != h.yaw {
		h.forward, h.right, h.yaw, h.direction = forward, right, yaw, in.Wish()
	}
	return h.direction
}

// wishInSpace tilts forward by the pitch.
func wishInSpace(in *sim.Input) geom.Vec3 {
	sin, cos := geom.SinCos(in.Pitch)
	return geom.V(float64(in.Forward*cos), 0-in.Right, float64(in.Forward*sin)).Limit(1).Turn(in.Yaw)
}

func (p *motion) spendBuff(dt time.Duration) {
	if p.buff.Duration -= dt; p.buff.Duration <= 0 {
		p.buff = sim.Boost{}
	}
}

// crouch shortens the capsule from the top, and lets it up again as soon as there is room.
func (p *motion) crouch() {
	switch wanted := p.move.Input.Crouch; {
	case wanted == p.crouched:
	case wanted:
		p.crouched = true
		p.trace.Note(stepCrouch, "crouched")
	default:
		var ceiling collide.Hit
		p.crouched = p.sweep(&ceiling, stepCrouch, "look for room to stand", p.pos, up(p.height-p.crouchHeight))
	}
}

// jump acts on a new press, once.
func (p *motion) jump() {
	pressed := p.move.Input.Jump && !p.jumpHeld
	p.jumpHeld = p.move.Input.Jump
	if pressed && !p.player.Static && (p.mode == sim.Walking || p.mode == sim.Swimming && p.atSurface()) {
		p.vel.Z = p.jumpSpeed
		p.leaveFloor(sim.Falling)
		p.trace.NoteVec(stepJump, "jumped", "vel", p.vel)
	}
}

func up(z float64) geom.Vec3 { return geom.Vec3{Z: z} }
