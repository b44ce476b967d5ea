package motion

import (
	"slices"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// haul is a swimmer's try at a bank.
type haul struct {
	from            geom.Vec3
	lasted, allowed time.Duration
}

// judgeSurface asks that the surface of water, which has held a swimmer all through a tick, has ended its rise.
func (d *declared) judgeSurface(t *Tick, s *start) {
	row := t.Row
	if row.Vel.Z <= speedRounding || s.mode != sim.Swimming || row.Mode != sim.Swimming || s.event != "" || t.Dt == 0 ||
		row.Pos.Z != t.Before.Pos.Z || row.Height != t.Before.Height || len(t.Contacts)+d.Neighbours() > 0 {
		return
	}
	if d.immersion(row.Pos.AddScaled(up, d.height(row)/2), boxTime(row)).depth < surfaceDepth {
		message := "the surface stopped it, yet its velocity still goes up"
		d.verdicts.fail(Response, outside("pushes into a wall", message, "vel.z", span{0, speedRounding}, row.Vel.Z, cmPerSecond))
	}
}

// hopTime is how long a swimmer at the surface may take to get onto a bank.
const hopTime = 1200 * time.Millisecond

// judgeBank asks that a swimmer who keeps pushing at a low bank gets out of the water.
func (d *declared) judgeBank(t *Tick) {
	row, try := t.Row, d.haul
	if !d.Traits.Handling.ClimbsBanks || t.Dt == 0 {
		return
	}
	d.haul = haul{}
	if !t.Steady || len(t.Events) > 0 || !t.Near.Water || t.Near.Movers > 0 || row.Mode != sim.Swimming && row.Mode != sim.Falling {
		return
	}
	if try.allowed == 0 && row.Mode == sim.Swimming && d.pushesAtBank(t) {
		try = haul{from: row.Pos, allowed: hopTime + time.Duration(d.height(row)/2/row.Cap*float64(time.Second))}
	}
	if try.allowed == 0 || row.Pos.Sub(try.from).Flat().Len() > d.Traits.Shape.Radius || row.Cap < d.Traits.SwimSpeed/2 || d.Neighbours() > 0 {
		return
	}
	if try.lasted += t.Dt; try.lasted > try.allowed {
		want := span{0, try.allowed.Seconds()}
		d.verdicts.fail(Response, outside("stays in the water", "it pushes at a low bank, and doesn't get onto it", "time", want, try.lasted.Seconds(), inSeconds))
	}
	d.haul = try
}

// pushesAtBank reports whether a swimmer whose head is out of the water faces an upright bank that it can surely climb.
func (d *declared) pushesAtBank(t *Tick) bool {
	const headOn, margin = -0.9, 1
	row, wish := t.Row, d.wishIn(sim.Swimming, &t.Row.Input)
	i := slices.IndexFunc(t.Contacts, func(c oracle.Contact) bool {
		return c.Gap < d.Traits.Skin+contactMargin && isUpright(c.Face.Up) && c.Normal.Dot(wish) < headOn && !c.Face.NoStepUp
	})
	half := d.height(row) / 2
	if i < 0 || row.Cap < d.Traits.SwimSpeed/2 || row.Cap == 0 {
		return false
	}
	depth := d.immersion(row.Pos.AddScaled(up, half), boxTime(row)).depth
	hull, rise := oracle.Pawn(d.Traits.Shape, row.Pos, 0), up.Scale(half+depth+d.Traits.MaxStep+d.Hover)
	over := t.Contacts[i].Normal.Scale(-2 * d.Traits.Shape.Radius)
	if share, _ := d.Site.Sweep(hull, rise); share < 1 || depth > half-margin {
		return false
	}
	if share, _ := d.Site.Sweep(hull.Moved(rise), over); share < 1 {
		return false
	}
	landed, floor, found := d.Site.Drop(hull.Moved(rise.Add(over)), rise.Z, d.WalkableZ)
	return found && floor.Face.Up.Z > parallel && floor.Face.Shape == t.Contacts[i].Face.Shape && landed.Feet().Z < row.Pos.Z+rise.Z-d.Hover-margin
}

// mayClimbOut reports whether a swimmer's head may have been out of the water, at a wall that ends within a step of the
// surface.
func (f *forecast) mayClimbOut(wall geom.Vec3) bool {
	row := f.t.Row
	if !f.Traits.Handling.ClimbsBanks || f.s.mode != sim.Swimming && row.Mode != sim.Swimming {
		return false
	}
	half := max(f.height(f.t.Before), f.height(row)) / 2
	depth := f.immersion(row.Pos.AddScaled(up, f.height(row)/2), f.to).depth
	if depth > half+row.Pos.Dist(f.s.pos)+f.Hover {
		return false
	}
	above := row.Pos.AddScaled(up, f.height(row)/2+depth+f.Traits.MaxStep+f.Hover)
	return f.Site.Crossing(above, above.AddScaled(wall, -f.Traits.Shape.Radius-f.Hover)) == nil
}
