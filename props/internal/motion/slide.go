package motion

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// slide follows a runner whose way is blocked by one upright wall and nothing else.
type slide struct {
	// way is the direction along the wall, and came the speed along it with which the runner came.
	way  geom.Vec3
	came float64
	// seconds is for how long it has lasted, and slowSteps and slowSeconds for how long it has been too slow.
	seconds, slowSeconds float64
	slowSteps            int
}

// glancing is the cosine of the steepest angle to a wall, a little over 45°, at which the profile's drag still holds.
const glancing = 0.7

// judgeSlide asks that a wall takes no more of the speed along it than the profile shows. wanted is the least that the
// input asks for.
func (m *measured) judgeSlide(s *step, wanted float64) {
	const margin, brisk = 0.75, 0.7
	w, met := &m.slide, &s.met
	way := up.Cross(met.wall)
	if way.Dot(s.wish) < 0 {
		way = way.Neg()
	}
	share := way.Dot(s.wish.Unit())
	// Friction may stop a weak push, and takes more from a pawn that is thrown at the wall.
	if !m.Has("wall_drag") || met.cluttered || !isUpright(met.wall) || share < glancing || met.slope > 0 || s.drift > 0 || s.wet ||
		!s.stays(sim.Walking) || !m.isSameCommand(s) || s.input.Jump || wanted < brisk*m.TopSpeed || m.last.vel.Flat().Len() > 2*wanted {
		*w = slide{}
		return
	}
	if w.way.Dot(way) < parallel {
		*w = slide{way: way, came: m.last.vel.Dot(way) - m.last.noise}
	}
	if w.seconds += s.dt; w.seconds > 2*rateMargin*m.ground.speedUp.hi {
		w.came = math.Inf(1)
	}
	least, along := margin*(1-m.WallDrag)*min(w.came, share*wanted)-s.noise, s.vel.Dot(way)
	if w.slowSteps, w.slowSeconds = w.slowSteps+1, w.slowSeconds+s.dt; along >= least || least <= 0 {
		w.slowSteps, w.slowSeconds = 0, 0
	}
	// The profile's drag leaves out the two ticks for which the impact itself may hold it up.
	const impact = 2
	if w.slowSteps > impact && w.slowSeconds > (impact+0.5)*m.tick {
		m.verdicts.fail(Response, outside("drags on a wall", "a wall takes speed that goes along it", "speed", span{least, math.Inf(1)}, along, cmPerSecond))
	}
}
