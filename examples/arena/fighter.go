package arena

import (
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Lengths are in centimetres and times in seconds.
const (
	radius, height, eyeHeight = 30, 180, 160
	runSpeed, jumpSpeed       = 600, 455
	groundAccel, airAccel     = 5000, 600
	gravity, terminalSpeed    = 1200, 4000
	// skin is the room that a fighter keeps from every wall.
	skin = 0.2
	// reloadTicks is the number of commands from one shot to the next.
	reloadTicks = 6
)

// fighter is all that a command changes. The server and the fighter's own client step it alike.
type fighter struct {
	Pos, Vel           geom.Vec3
	Yaw                float64
	Grounded, JumpHeld bool
	Reload             int
}

func (f *fighter) pose() sim.Pose {
	return sim.Pose{Pos: f.Pos, Vel: f.Vel, Yaw: f.Yaw, Mode: sim.OnGround(f.Grounded)}
}

// walls are the level's boxes, each grown by a fighter's size, so that its feet can be moved as a point.
type walls []geom.Bounds

func boxesOf(level *sim.Level) []sim.Box {
	if level == nil {
		return nil
	}
	return level.Boxes
}

func wallsOf(level *sim.Level) (w walls) {
	for _, box := range boxesOf(level) {
		w = append(w, geom.Bounds{Min: box.Min.Sub(geom.V(radius, radius, height)), Max: box.Max.Add(geom.V(radius, radius, 0))})
	}
	return w
}

// place puts a fighter at a point or, if that is in a wall, on top of the wall.
func (w walls) place(f *fighter, at geom.Vec3) {
	holds := func(b geom.Bounds) bool { return b.Grow(skin / 2).Contains(at) }
	for i := slices.IndexFunc(w, holds); i >= 0; i = slices.IndexFunc(w, holds) {
		at.Z = w[i].Max.Z + skin
	}
	f.Pos = at
	f.Grounded = f.Vel.Z <= 0 && w.stands(at)
}

func (w walls) stands(at geom.Vec3) bool { return w.slide(&at, 2, -skin/2) }

// run steps a fighter by one command, and reports whether it fired.
func (w walls) run(f *fighter, in sim.Input) (fired bool) {
	const dt = 1.0 / tickHz
	f.Yaw = in.Yaw
	if in.Jump && !f.JumpHeld && f.Grounded {
		f.Vel.Z, f.Grounded = jumpSpeed, false
	}
	f.JumpHeld = in.Jump

	flat, wish := f.Vel.Flat(), in.Wish()
	if f.Grounded {
		flat = flat.Add(wish.Scale(runSpeed).Sub(flat).Limit(groundAccel * dt))
	} else {
		flat = flat.AddScaled(wish, airAccel*dt).Limit(max(runSpeed, flat.Len()))
	}
	rising := max(f.Vel.Z-gravity*dt, -terminalSpeed)
	rise := float64((f.Vel.Z + rising) * dt / 2)
	f.Vel = geom.V(flat.X, flat.Y, rising)

	if w.slide(&f.Pos, 0, float64(flat.X*dt)) {
		f.Vel.X = 0
	}
	if w.slide(&f.Pos, 1, float64(flat.Y*dt)) {
		f.Vel.Y = 0
	}
	blocked := w.slide(&f.Pos, 2, rise)
	if f.Grounded = blocked && rise < 0; blocked {
		f.Vel.Z = 0
	}

	if f.Reload = max(f.Reload-1, 0); in.Extra.On(fireInput) && f.Reload == 0 {
		f.Reload, fired = reloadTicks, true
	}
	return fired
}

// slide moves a point along one axis, and reports whether a wall stopped it.
func (w walls) slide(p *geom.Vec3, axis int, by float64) (blocked bool) {
	at := along(p, axis)
	to := *at + by
	for _, wall := range w {
		near, far := *along(&wall.Min, axis), *along(&wall.Max, axis)
		level := *p
		if *along(&level, axis) = near; !wall.Grow(skin / 2).Contains(level) {
			continue
		}
		if by > 0 && *at <= near && to > near-skin {
			to, blocked = max(*at, near-skin), true
		} else if by < 0 && *at >= far && to < far+skin {
			to, blocked = min(*at, far+skin), true
		}
	}
	*at = to
	return blocked
}

func along(v *geom.Vec3, axis int) *float64 { return [...]*float64{&v.X, &v.Y, &v.Z}[axis] }
