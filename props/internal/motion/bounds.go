package motion

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// A row doesn't say when in its tick the pawn landed, met a wall or ran out of a buff. So the law is run for each way
// that the tick could have gone, and the row must lie among the results.

// bounds holds a set of outcomes, along three axes: ahead, aside and up.
type bounds struct {
	axes      [3]geom.Vec3
	vel, move [3]span
	// speed and length are the most of any outcome.
	speed, length float64
}

func newBounds(ahead geom.Vec3) bounds {
	if ahead = ahead.Flat().Unit(); ahead == (geom.Vec3{}) {
		ahead = geom.V(1, 0, 0)
	}
	none := [3]span{nothing, nothing, nothing}
	return bounds{axes: [3]geom.Vec3{ahead, up.Cross(ahead), up}, vel: none, move: none}
}

func (b *bounds) add(o outcome) {
	for i, axis := range b.axes {
		b.vel[i], b.move[i] = b.vel[i].with(o.vel.Dot(axis)), b.move[i].with(o.move.Dot(axis))
	}
	b.speed, b.length = max(b.speed, o.vel.Len()), max(b.length, o.move.Len())
}

func (b *bounds) grow(speed, distance float64) {
	for i := range b.axes {
		b.vel[i], b.move[i] = b.vel[i].grown(speed), b.move[i].grown(distance)
	}
	b.speed += speed
}

// round allows for outcomes between those that were tried, which a cap bends off the straight line.
func (b *bounds) round(together ...int) {
	const bulge = 0.25
	var speed, distance float64
	for _, i := range together {
		speed, distance = max(speed, b.vel[i].width()), max(distance, b.move[i].width())
	}
	for _, i := range together {
		b.vel[i], b.move[i] = b.vel[i].grown(bulge*speed), b.move[i].grown(bulge*distance)
	}
}

// miss is a value of a row that is outside its bounds.
type miss struct {
	axis       int
	isVelocity bool
	want       span
	got        float64
}

// miss returns the velocity that is farthest out or, failing that, the move.
func (b *bounds) miss(got outcome) (worst miss, found bool) {
	for _, isVelocity := range [...]bool{true, false} {
		most := 0.0
		for i, axis := range b.axes {
			m := miss{i, isVelocity, b.move[i], got.move.Dot(axis)}
			if isVelocity {
				m.want, m.got = b.vel[i], got.vel.Dot(axis)
			}
			if excess := math.Abs(m.want.excess(m.got)); excess > most {
				worst, most = m, excess
			}
		}
		if most > 0 {
			return worst, true
		}
	}
	return worst, false
}

// course is one way that a tick may have gone: in one mode up to a share of it, and then in the row's.
type course struct {
	vel   geom.Vec3
	mode  sim.Mode
	base  *sim.Box
	drive drive
	wall  geom.Vec3
	share float64
}

// forecast is the work on one tick that was not simply as predicted.
type forecast struct {
	*declared
	t *Tick
	s *start
	// from and to are when moving boxes stood at its ends, and base is the one that it ends on.
	from, to time.Duration
	base     *sim.Box
	steps    int
	h        float64
	// atSurface and atShore say that the pawn's centre came near the top of water, or near another side of it.
	atSurface, atShore bool
}

func (d *declared) forecast(t *Tick, s *start) forecast {
	f := forecast{declared: d, t: t, s: s, from: boxTime(t.Before), to: boxTime(t.Row), base: d.baseOf(t.Row)}
	if t.Dt > 0 {
		f.steps = d.law.substeps(t.Dt, t.Row.Ran)
		f.h = t.Dt.Seconds() / float64(f.steps)
	}
	if len(d.water) > 0 && s.mode != sim.Flying {
		reach := (s.vel.Len()+d.Traits.JumpSpeed+d.Traits.Gravity*t.Dt.Seconds())*t.Dt.Seconds() + t.Row.Pos.Dist(s.pos) + d.Hover +
			math.Abs(d.height(t.Row)-d.height(t.Before))
		at := d.immersion(t.Row.Pos.AddScaled(up, d.height(t.Row)/2), f.to)
		f.atSurface = math.Abs(at.depth) <= reach && at.inside >= -reach
		f.atShore = math.Abs(at.inside) <= reach && at.depth >= -reach
	}
	return f
}

// outcomes returns the bounds of all that may have happened, free or against a wall.
func (f *forecast) outcomes(wall geom.Vec3) bounds {
	ahead := f.s.vel.AddScaled(f.wishIn(sim.Walking, &f.t.Row.Input), 1e-3)
	if wall.Flat().Len() > level {
		if tangent := up.Cross(wall); tangent.Dot(ahead) >= 0 {
			ahead = tangent
		} else {
			ahead = tangent.Neg()
		}
	}
	b := newBounds(ahead)
	walls := append(make([]geom.Vec3, 0, 3), geom.Vec3{})
	if wall != (geom.Vec3{}) {
		walls = append(walls, wall)
	}
	if f.atSurface && (f.s.mode == sim.Swimming || f.t.Row.Mode == sim.Swimming) && !f.s.jumps {
		walls = append(walls, up.Neg())
	}
	for _, drive := range f.drives {
		for _, wall := range walls {
			f.addStarts(&b, course{mode: f.s.mode, base: f.s.base, drive: drive, wall: wall})
		}
		if wall != (geom.Vec3{}) && f.maySettle(drive, wall) {
			b.add(outcome{move: clip(carry(f.s.base, f.s.pos, f.from, f.to), wall)})
			f.addModes(&b, course{mode: f.s.mode, base: f.s.base, drive: drive, wall: wall})
		}
	}
	f.widen(&b, len(walls) > 1)
	return b
}

// maySettle reports whether a walker drifts so slowly against its input that a wall may stop it dead. Games do that so
// that it comes to rest.
func (f *forecast) maySettle(d drive, wall geom.Vec3) bool {
	const slow = 0.1 // of the cap
	wish := f.wishIn(sim.Walking, &f.t.Row.Input)
	loses := (f.Traits.Handling.Acceleration*d.acceleration + f.Traits.Handling.Drag*f.s.vel.Len()) * f.t.Dt.Seconds()
	drift := clip(f.s.vel, wall)
	return f.t.Row.Mode == sim.Walking && drift.Unit().Dot(wish) < 1e-3 && drift.Flat().Len()-loses <= slow*f.Traits.MaxSpeed*d.speed
}

// addStarts adds the courses with and without a jump, for each velocity that a base may have had as the pawn left it.
func (f *forecast) addStarts(b *bounds, c course) {
	s := f.s
	if !s.jumps {
		c.vel = s.vel.Add(velocityOf(s.left, s.leftAt, f.from))
		if f.addModes(b, c); s.settles {
			c.vel.Z = s.kick.Z
			f.addModes(b, c)
		}
	}
	if !s.mayJump {
		return
	}
	c.mode, c.base = sim.Falling, nil
	for _, at := range [...]time.Duration{f.from, f.from + (f.to-f.from)/time.Duration(f.steps)} {
		c.vel = s.vel.Flat().AddScaled(up, f.Traits.JumpSpeed).Add(velocityOf(s.base, s.pos, at))
		if f.addModes(b, c); s.base == nil {
			break
		}
	}
}

// addModes adds the courses that change to the row's mode and base early, halfway and late.
func (f *forecast) addModes(b *bounds, c course) {
	end := f.t.Row.Mode
	modes := append(make([]sim.Mode, 0, 4), c.mode)
	crosses := f.atShore || f.atSurface && (c.mode != end || f.t.Row.Height != f.t.Before.Height)
	if crosses && !f.s.jumps && c.mode != sim.Swimming {
		modes = append(modes, sim.Swimming)
	}
	if (crosses || f.s.placed) && end != sim.Flying && !slices.Contains(modes, sim.Falling) {
		modes = append(modes, sim.Falling)
	}
	for _, c.mode = range modes {
		if c.mode == end && c.base == f.base {
			c.share = 1
			b.add(f.run(&c))
			continue
		}
		for _, c.share = range [...]float64{0, 0.5, 1} {
			b.add(f.run(&c))
		}
	}
}

func (f *forecast) run(c *course) outcome {
	row := f.t.Row
	turning := f.from + time.Duration(c.share*float64(f.to-f.from))
	o := f.runLeg(outcome{vel: c.vel}, c, c.mode, c.base, c.share)
	o.move = o.move.Add(clip(carry(c.base, f.s.pos, f.from, turning), c.wall))
	if c.mode == row.Mode && c.base == f.base {
		return o
	}
	at := f.s.pos.Add(o.move)
	o.vel = o.vel.Add(velocityOf(c.base, at, turning))
	if row.Mode == sim.Walking {
		// A base takes over as much of the velocity as goes its way.
		drift := velocityOf(f.base, at, turning).Flat()
		o.vel = o.vel.Flat().AddScaled(drift.Unit(), -min(max(0, o.vel.Dot(drift.Unit())), drift.Len()))
		if f.t.Dt > 0 && (c.mode != sim.Walking || c.base != nil) {
			o.vel = o.vel.Limit(f.Traits.MaxSpeed * c.drive.speed)
		} else if f.t.Dt == 0 {
			o.vel = c.vel.Flat()
		}
	}
	o = f.runLeg(o, c, row.Mode, f.base, 1-c.share)
	o.move = o.move.Add(clip(carry(f.base, at, turning, f.to), c.wall))
	return o
}

func (f *forecast) runLeg(o outcome, c *course, mode sim.Mode, base *sim.Box, share float64) outcome {
	g := leg{mode: mode, wish: f.wishIn(mode, &f.t.Row.Input), drive: c.drive, wall: c.wall}
	if g.steps = int(math.Ceil(share * float64(f.steps))); g.steps == 0 {
		return o
	}
	if g.h = f.h * (share * float64(f.steps) / float64(g.steps)); base != nil {
		g.turn = base.Spin * share * (f.to - f.from).Seconds() / float64(g.steps)
	}
	return f.law.advance(o, &g)
}

// widen adds what the tried courses leave out.
func (f *forecast) widen(b *bounds, walled bool) {
	s, row, dt, handling := f.s, f.t.Row, f.t.Dt.Seconds(), &f.Traits.Handling
	if afloat(s.mode) || afloat(row.Mode) || f.atShore || f.atSurface && s.mode != sim.Walking {
		b.round(0, 1, 2)
	} else {
		b.round(0, 1)
	}
	speed, distance := speedRounding, placeRounding+2*f.Slack
	// Substeps are not where the law put them if the tick had several moves, or changed its mode.
	takesOff := s.jumps && s.mode == sim.Walking && s.base == nil && row.Mode == sim.Falling && !f.atSurface && !f.atShore
	if row.Ran > 1 || noticed(row, sim.Idle) || s.mode != row.Mode && !takesOff || s.mayJump && row.Mode == sim.Walking || len(f.drives) > 1 || walled {
		speed += f.substepError(b, min(dt, handling.Substep.Seconds()))
		distance += speed * dt
	}
	if walled && row.Ran > 1 && row.Mode == sim.Falling {
		// A ceiling may have stopped it in a first substep that was shorter than the law's.
		b.vel[2].lo, b.move[2].lo = b.vel[2].lo-f.Traits.Gravity*f.h, b.move[2].lo-f.Traits.Gravity*f.h*dt
	}
	for _, base := range [...]*sim.Box{s.base, s.left, f.base} {
		if base != nil {
			// A base that turns also turns the pawn's own move, and one that rises holds a jump back by a substep.
			turn := math.Abs(geom.Radians(base.Spin)) * (f.to - f.from).Seconds()
			distance += turn * (b.length + b.speed*dt)
			if s.base != f.base || s.mayJump || walled {
				distance += f.t.Near.Speed * max(dt, (f.to-f.from).Seconds()) / float64(max(f.steps, 1))
				speed += turn * (b.speed + f.t.Near.Speed)
			}
		}
	}
	b.grow(speed, distance)
	if s.placed {
		b.grow(0, f.Hover+f.Traits.Skin+contactMargin)
		if row.Mode == sim.Walking && dt == 0 {
			b.vel[2] = b.vel[2].with(s.vel.Z)
		}
	}
	if s.mode == sim.Walking && !takesOff || row.Mode == sim.Walking {
		b.move[2] = anything // the floor decides
	}
	if f.atSurface && row.Mode == sim.Swimming {
		b.grow(handling.StopSpeed, handling.StopSpeed*dt)
	}
}

// substepError bounds how much the length of substeps, up to h, can change the velocity.
func (f *forecast) substepError(b *bounds, h float64) float64 {
	if f.Traits.Handling.Substep == 0 {
		h = f.t.Dt.Seconds()
	}
	handling, push := &f.Traits.Handling, 0.0
	for _, d := range f.drives {
		push = max(push, d.acceleration*handling.Acceleration*f.wishIn(f.t.Row.Mode, &f.t.Row.Input).Len())
	}
	drag, stop := handling.FluidDrag, 0.0
	switch {
	case f.s.mode == sim.Walking || f.t.Row.Mode == sim.Walking:
		drag = handling.Drag
	case f.s.mode == sim.Falling && f.t.Row.Mode == sim.Falling:
		return push * handling.AirControl * h / 2
	}
	if push == 0 {
		stop = handling.StopSpeed
	}
	return (push/2+drag*min(max(b.speed, f.s.vel.Len()), 2*b.speed+push*h))*h + stop
}
