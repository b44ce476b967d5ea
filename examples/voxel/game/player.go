package game

// The rules of movement, in metres and seconds.
const (
	TickRate     = 20
	Width        = 0.6
	Height       = 1.8
	StepHeight   = 0.55
	Gravity      = 24
	JumpSpeed    = 7
	FallSpeed    = 40
	SprintFactor = 1.5

	dt = 1.0 / TickRate
	// grip is the share of the way to the wanted velocity that one tick goes.
	groundGrip, airGrip = 0.5, 0.1
	restSpeed           = 0.05
	// maxBreath is the ticks of sprint that a rested player has.
	maxBreath = 60
)

// Controls is what a player asks for in one tick.
type Controls struct {
	// Wish is the way to go, level, and no longer than 1.
	Wish         Vec
	Jump, Sprint bool
	// Log, if set, is called after each phase of the tick.
	Log func(phase string)
}

// Player is one player's movement state.
type Player struct {
	pos, vel Vec
	onGround bool
	jumpHeld bool
	spent    int
	// lastSteps is the heights of the latest steps climbed, for the camera to ease over.
	lastSteps []float32
}

// NewPlayer returns a player whose feet are at pos.
func NewPlayer(pos Vec) Player { return Player{pos: pos} }

// Position returns the middle of the feet.
func (p *Player) Position() Vec { return p.pos }

// Velocity is in metres a second.
func (p *Player) Velocity() Vec { return p.vel }

// OnGround reports whether the player stands on a block.
func (p *Player) OnGround() bool { return p.onGround }

// Warp puts the player somewhere else.
func (p *Player) Warp(to Vec) { p.pos, p.onGround = to, false }

func (p *Player) box() box {
	return box{Vec{p.pos[0] - Width/2, p.pos[1], p.pos[2] - Width/2}, Vec{p.pos[0] + Width/2, p.pos[1] + Height, p.pos[2] + Width/2}}
}

// Tick advances the player by one tick.
func (p *Player) Tick(w *World, c Controls) {
	// Someone who is inside blocks comes out on top of them.
	for w.blocked(p.box()) {
		p.pos[1] += BlockSize / 4
	}
	p.steer(w, c)
	if c.Jump && !p.jumpHeld && p.onGround {
		p.vel[1], p.onGround = JumpSpeed, false
	}
	p.jumpHeld = c.Jump
	p.walk(w, c, 0)
	p.walk(w, c, 2)
	p.fall(w)
	c.log("fall")
}

func (c Controls) log(phase string) {
	if c.Log != nil {
		c.Log(phase)
	}
}

func (p *Player) steer(w *World, c Controls) {
	speed, grip := w.WalkSpeed, float32(airGrip)
	if !c.Sprint {
		p.spent = max(0, p.spent-1)
	} else if p.spent < maxBreath {
		p.spent++
		speed *= SprintFactor
	}
	if p.onGround {
		grip = groundGrip
	}
	for _, axis := range [...]int{0, 2} {
		// Each product is rounded on its own, so that no CPU fuses it with the sum.
		wanted := float32(c.Wish[axis] * speed)
		p.vel[axis] += float32((wanted - p.vel[axis]) * grip)
		if wanted == 0 && max(p.vel[axis], -p.vel[axis]) < restSpeed {
			p.vel[axis] = 0
		}
	}
}

// shift moves along one axis as far as the blocks allow, and returns how far that was.
func (p *Player) shift(w *World, axis int, move float32) float32 {
	move = w.reach(p.box(), axis, move)
	p.pos[axis] += move
	return move
}

func (p *Player) walk(w *World, c Controls, axis int) {
	move := float32(p.vel[axis] * dt)
	rest := move - p.shift(w, axis, move)
	c.log("walk")
	switch {
	case rest == 0:
	case p.onGround && p.stepUp(w, axis, rest):
		c.log("step up")
	default:
		p.vel[axis] = 0
	}
}

// stepUp tries the rest of a move from higher up.
func (p *Player) stepUp(w *World, axis int, move float32) bool {
	raised := *p
	rise := raised.shift(w, 1, StepHeight)
	if gained := raised.shift(w, axis, move); max(gained, -gained) < margin {
		return false
	}
	raised.shift(w, 1, -rise)
	p.lastSteps = append(p.lastSteps[max(0, len(p.lastSteps)-2):], raised.pos[1]-p.pos[1])
	p.pos = raised.pos
	return true
}

func (p *Player) fall(w *World) {
	p.vel[1] = max(p.vel[1]-Gravity*dt, -FallSpeed)
	move := float32(p.vel[1] * dt)
	stopped := p.shift(w, 1, move) != move
	p.onGround = stopped && move < 0
	if stopped {
		p.vel[1] = 0
	}
}
