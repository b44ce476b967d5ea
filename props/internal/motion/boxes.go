package motion

import (
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// boxTime returns when moving boxes stood for a row.
func boxTime(row *sim.Row) time.Duration {
	if row.Has.All(sim.HasBaseTime) {
		return row.BaseTime
	}
	return row.Time
}

// boxes is a level's moving bases and its water.
type boxes struct {
	moving map[string]*sim.Box
	water  []*sim.Box
}

func boxesOf(level *sim.Level) boxes {
	var b boxes
	for i := 0; level != nil && i < len(level.Boxes); i++ {
		switch box := &level.Boxes[i]; {
		case box.Kind == sim.WaterBox:
			b.water = append(b.water, box)
		case box.Kind == sim.SolidBox && box.Moves():
			if b.moving == nil {
				b.moving = map[string]*sim.Box{}
			}
			b.moving[level.BoxName(i)] = box
		}
	}
	return b
}

// baseOf returns the moving box that a row stands on, or nil.
func (b *boxes) baseOf(row *sim.Row) *sim.Box {
	if b.moving == nil || row.Base == "" {
		return nil
	}
	return b.moving[row.Base]
}

// carry returns how far a base, which may be nil, takes a point between two times.
func carry(base *sim.Box, point geom.Vec3, from, to time.Duration) geom.Vec3 {
	if base == nil || from == to {
		return geom.Vec3{}
	}
	return base.At(to).ToWorld(base.At(from).ToLocal(point)).Sub(point)
}

// velocityOf returns how fast a base, which may be nil, has just been moving a point.
func velocityOf(base *sim.Box, point geom.Vec3, at time.Duration) geom.Vec3 {
	if base == nil {
		return geom.Vec3{}
	}
	const moment = 10 * time.Microsecond
	now, end := base.At(at), max(at, moment)
	turning := up.Scale(geom.Radians(base.Spin)).Cross(point.Sub(now.Pivot.Add(now.Offset)))
	return turning.AddScaled(base.At(end).Offset.Sub(base.At(end-moment).Offset), 1/moment.Seconds())
}

// immersion is how a point stands to the water.
type immersion struct {
	// inside is how far it is from the sides and bottom of the box that it is deepest in, and depth how far under the top.
	// Each is negative outside.
	inside, depth float64
}

func (i immersion) margin() float64 { return min(i.inside, i.depth) }

func (b *boxes) immersion(point geom.Vec3, at time.Duration) immersion {
	best := immersion{math.Inf(-1), math.Inf(-1)}
	for _, box := range b.water {
		p := point
		if box.Moves() {
			p = box.At(at).ToLocal(point)
		}
		low, high := p.Sub(box.Min), box.Max.Sub(p)
		if i := (immersion{min(low.X, low.Y, low.Z, high.X, high.Y), high.Z}); i.margin() > best.margin() {
			best = i
		}
	}
	return best
}
