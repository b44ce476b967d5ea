package profile

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// wallTicks is for how many ticks a wall may hold up a pawn that meets it, before that counts as its drag.
const wallTicks = 2

// measureWallDrag runs at 45° into a wall along each axis. If they differ, the smoother one is learned.
func (b *bench) measureWallDrag() {
	const least, same = 0.1, 0.25
	if b.TopSpeed == 0 {
		return
	}
	alongX, alongY := b.dragAlong(geom.V(1, 0, 0)), b.dragAlong(geom.V(0, 1, 0))
	if math.Abs(alongX-alongY) > same {
		b.suspect("sticky wall", "a wall along X takes %.0f%% of the speed along it, and one along Y %.0f%%", 100*alongX, 100*alongY)
		alongX = min(alongX, alongY)
		alongY = alongX
	}
	if drag := max(alongX, alongY); drag >= least {
		b.WallDrag = drag
	}
}

// dragAlong returns the most of its speed along an axis that a wall takes from a runner.
func (b *bench) dragAlong(axis geom.Vec3) (drag float64) {
	const slideTime = 0.8
	runUp, free := b.runUp(), b.TopSpeed/math.Sqrt2
	level := b.field(runUp + slideTime)
	wall := level.Boxes[0]
	wall.Min = wall.Min.AddScaled(geom.V(axis.Y, axis.X, 0), b.snap(free*runUp+b.traits.Shape.Radius)-wall.Min.X)
	wall.Max.Z = b.snap(3 * b.traits.Shape.Height)
	level.Boxes = append(level.Boxes, wall)
	p := b.run(course{seconds: runUp + slideTime, level: level, cues: []cue{{0, sim.Input{Forward: 1, Yaw: 45}}}}).tail(slideTime)
	for i := wallTicks; i < len(p); i++ {
		drag = max(drag, 1-p[i-wallTicks:i+1].most(func(s sample) float64 { return s.speed.Dot(axis) })/free)
	}
	return drag
}
