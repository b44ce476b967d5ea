package gen

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// build is a pawn's sizes and limits, with a guess for each that the game doesn't declare.
type build struct {
	sim.Traits
	radius, height, crouch float64
	speed, step, jump      float64
	// slope is the steepest floor, in degrees.
	slope float64
}

func newBuild(t sim.Traits) build {
	b := build{Traits: t, radius: cmp.Or(t.Shape.Radius, 35), height: cmp.Or(t.Shape.Height, 180)}
	b.crouch, b.speed, b.step = cmp.Or(t.Shape.CrouchHeight, b.height), cmp.Or(t.MaxSpeed, 600), t.MaxStep
	b.slope = max(6, min(84, geom.Acos(cmp.Or(t.WalkableZ, 0.71))))
	b.jump = min(float64(t.JumpSpeed*t.JumpSpeed)/float64(2*cmp.Or(t.Gravity, 980)), 2000)
	return b
}

// flight is how long a jump on level ground lasts, and fall a drop from rest.
func (b *build) flight() time.Duration { return 2 * b.fall(cmp.Or(b.jump, 80)) }

func (b *build) fall(height float64) time.Duration {
	return inHundredths(math.Sqrt(2 * max(0, height) / cmp.Or(b.Gravity, 980)))
}

// walk is about how long a pawn takes over a distance, from rest.
func (b *build) walk(distance float64) time.Duration { return inHundredths(distance/b.speed + 0.1) }

// inHundredths rounds a time in seconds, and bounds it so that an odd tuning makes no endless match.
func inHundredths(seconds float64) time.Duration {
	const longest = 5
	return time.Duration(math.Round(100*min(seconds, longest))) * 10 * time.Millisecond
}

func (b *build) width() float64 { return float64(2 * b.radius) }

// tall is a height that the pawn can neither step nor jump over.
func (b *build) tall() float64 { return edit.Round(b.height+b.jump+b.step+50, 100) + 100 }

// course lays obstacles in a row, on a floor at height 0. Each is built in its own space: it begins at x = 0, the pawn
// comes along the X axis, and it keeps to x ≥ 0, so that obstacles don't bury each other's spots.
type course struct {
	*dice
	build
	level sim.Level
	// heading turns the whole course about the origin.
	heading float64
	// start is where the present obstacle begins, and end how far anything built so far reaches.
	start, end float64
	// gap is the distance from the origin to the first obstacle.
	gap float64
	// aims are the points worth walking to, the first obstacle's first. Spots are clear places, in or over obstacles.
	aims, spots []geom.Vec3
	// rides are places on moving boxes, at the start of the match.
	rides []geom.Vec3
	// wet says that there is water, and so a use for pitch.
	wet bool
	// behind points to the side of the present obstacle's polygons that no pawn is meant to see.
	behind geom.Vec3
}

// world takes a point of the present obstacle into the level.
func (c *course) world(p geom.Vec3) geom.Vec3 {
	p.X += c.start
	return c.turned(p)
}

func (c *course) turned(v geom.Vec3) geom.Vec3 { return edit.RoundVec(v.Turn(c.heading), 0.001) }

func (c *course) aim(x, y float64) { c.aims = append(c.aims, c.world(geom.V(x, y, 0))) }

// spot marks a place on a surface, or in the air, where the pawn fits.
func (c *course) spot(x, y, z float64) {
	c.reach(x + c.radius + 1)
	c.spots = append(c.spots, c.world(geom.V(x, y, z+c.hover())))
}

// hover is how far above its floor a pawn starts: where a walker would be.
func (b *build) hover() float64 { return edit.Round(float64(0.9*b.FloorGap), 0.01) }

func (c *course) reach(x float64) { c.end = max(c.end, c.start+x) }

// snap puts a length on the grid of a game that has one, to either side.
func (c *course) snap(x float64) float64 {
	if c.Grid == 0 {
		return x
	}
	return float64(math.Floor(x/c.Grid+float64(0.999*c.unit())) * c.Grid)
}

// size is snap for a length that must not vanish.
func (c *course) size(x float64) float64 { return max(c.snap(x), c.Grid, 0.01) }

// up returns the first line of the grid at or past x.
func (c *course) up(x float64) float64 {
	grid := cmp.Or(c.Grid, 1)
	return float64(math.Ceil(x/grid) * grid)
}

// span is from one coordinate to another.
type span struct{ from, to float64 }

func around(half float64) span { return span{-half, half} }

func bounds(x, y, z span) geom.Bounds {
	a, b := geom.V(x.from, y.from, z.from), geom.V(x.to, y.to, z.to)
	return geom.Bounds{Min: a.Min(b), Max: a.Max(b)}
}

// lane is the width of an ordinary obstacle.
func (c *course) lane() span { return around(c.up(edit.Round(6*c.radius, 100) + 100)) }

// block adds a solid box. On a course that runs askew, it is made of polygons.
func (c *course) block(x, y, z span) {
	if math.Mod(c.heading, 90) == 0 {
		c.box(x, y, z)
		return
	}
	b := bounds(x, y, z)
	corners := [4][2]float64{{b.Min.X, b.Min.Y}, {b.Max.X, b.Min.Y}, {b.Max.X, b.Max.Y}, {b.Min.X, b.Max.Y}}
	var top, bottom [4]geom.Vec3
	for i, p := range corners {
		top[i], bottom[i] = geom.V(p[0], p[1], b.Max.Z), geom.V(p[0], p[1], b.Min.Z)
	}
	if c.OneSided {
		c.prism(top[:], geom.V(0, 0, b.Min.Z-b.Max.Z))
		return
	}
	c.polygon(top[:]...)
	for i := range corners {
		c.polygon(bottom[i], bottom[(i+1)%4], top[(i+1)%4], top[i])
	}
	if b.Min.Z > 0 {
		c.polygon(bottom[:]...)
	}
}

// box adds a box on a course that runs along an axis, and returns it until the next is added.
func (c *course) box(x, y, z span) *sim.Box {
	b := bounds(x, y, z)
	c.reach(b.Max.X)
	from, to := c.world(b.Min), c.world(b.Max)
	c.level.Boxes = append(c.level.Boxes, sim.Box{Bounds: geom.Bounds{Min: from.Min(to), Max: from.Max(to)}})
	return &c.level.Boxes[len(c.level.Boxes)-1]
}

// The directions in which the back of a polygon may lie.
var down, up, ahead = geom.V(0, 0, -1), geom.V(0, 0, 1), geom.V(1, 0, 0)

// polygon adds a convex face. Where backs don't collide, it is the front of a slab, so that there is no way round to one.
func (c *course) polygon(points ...geom.Vec3) {
	const thickness = 10
	if !c.OneSided {
		c.face(points...)
		return
	}
	back := geom.Triangle(points[:3]).Normal()
	if back.Dot(c.behind) < 0 {
		back = back.Neg()
	}
	c.prism(points, edit.RoundVec(back.Scale(thickness), 0.01))
}

// prism adds the closed shape that a convex face sweeps out along a vector. All its faces look outward.
func (c *course) prism(points []geom.Vec3, along geom.Vec3) {
	front := slices.Clone(points)
	if geom.Triangle(front[:3]).Normal().Dot(along) > 0 {
		slices.Reverse(front)
	}
	c.face(front...)
	back := make([]geom.Vec3, len(front))
	for i, p := range front {
		next := front[(i+1)%len(front)]
		c.face(next, p, p.Add(along), next.Add(along))
		back[len(front)-1-i] = p.Add(along)
	}
	c.face(back...)
}

func (c *course) face(points ...geom.Vec3) {
	placed := make([]geom.Vec3, len(points))
	for i, p := range points {
		c.reach(p.X)
		placed[i] = c.world(edit.RoundVec(p, 0.001))
	}
	c.level.Polygons = append(c.level.Polygons, sim.Polygon{Points: placed})
}

// sheet adds a polygon from an edge, drawn out along a vector.
func (c *course) sheet(a, b, along geom.Vec3) {
	a, b, along = edit.RoundVec(a, 0.01), edit.RoundVec(b, 0.01), edit.RoundVec(along, 0.01)
	c.polygon(a, b, b.Add(along), a.Add(along))
}

// ramp adds a polygon across the lane, from one x and height to another.
func (c *course) ramp(x, z span) {
	lane := c.lane()
	c.sheet(geom.V(x.from, lane.from, z.from), geom.V(x.to, lane.from, z.to), geom.V(0, lane.to-lane.from, 0))
}

// obstacle is one kind of thing to build.
type obstacle struct {
	name  string
	needs sim.Features
	// boxes marks one that only a course along an axis can hold.
	boxes  bool
	weight int
	build  func(*course)
}

var obstacles = []obstacle{
	{"wall", 0, false, 3, (*course).wall},
	{"step", 0, false, 5, (*course).singleStep},
	{"stairs", 0, false, 3, (*course).stairs},
	{"box corner", 0, false, 2, (*course).boxCorner},
	{"corridor", 0, false, 2, (*course).corridor},
	{"roof", 0, false, 3, (*course).roof},
	{"ledge", 0, false, 2, (*course).ledge},
	{"crack", 0, false, 2, (*course).crack},
	{"tiles", 0, false, 2, (*course).tiles},
	{"pillars", 0, false, 1, (*course).pillars},
	{"corner", sim.Triangles, false, 5, (*course).corner},
	{"slope", sim.Triangles, false, 6, (*course).incline},
	{"wedge", sim.Triangles, false, 3, (*course).wedge},
	{"funnel", sim.Triangles, false, 1, (*course).funnel},
	{"overhang", sim.Triangles, false, 2, (*course).overhang},
	{"slivers", sim.Triangles, false, 1, (*course).slivers},
	{"terrain", sim.Triangles, false, 2, (*course).terrain},
	{"rubble", sim.Triangles, false, 1, (*course).rubble},
	{"kerb", sim.NoStepBoxes, true, 2, (*course).kerb},
	{"platform", sim.MovingBoxes, true, 4, (*course).platform},
	{"pusher", sim.MovingBoxes, true, 2, (*course).pusher},
	{"pool", sim.Water, true, 3, (*course).pool},
	{"trigger", sim.Triggers, true, 1, (*course).trigger},
}

func newCourse(d *dice, b build) *course {
	return &course{dice: d, build: b, heading: pick(d, 0.0, 0, 90, 180, 270), behind: down}
}

// lay builds a row of obstacles.
func (c *course) lay(count int) {
	askew := c.Accepts.Has(sim.Triangles) && c.percent(20)
	if askew {
		c.heading = pick(c.dice, 45, c.whole(1, 359))
	}
	var choices []*obstacle
	for i := range obstacles {
		for range obstacles[i].weight {
			if o := &obstacles[i]; c.Accepts.Has(o.needs) && (!o.boxes || !askew) {
				choices = append(choices, o)
			}
		}
	}
	c.start = c.up(c.radius + pick(c.dice, 100, 2, 15, 50, c.scaled(c.speed, 0.1, 0.4)))
	c.gap = c.start
	for range count {
		pick(c.dice, choices...).build(c)
		c.start, c.behind = c.up(c.end+pick(c.dice, 100, 0, 1, c.scaled(c.width(), 0.5, 2))), down
	}
	c.start = 0
}

// floor is wide enough for a run of the given length, so that most pawns end on it and come to rest.
func (c *course) floor(run float64) {
	const mostCells = 48 // each way: a voxel game pays for every cell
	half := edit.Round(run+c.end, 1000) + 1000
	if c.Grid > 0 {
		half = c.up(min(half, max(c.end+500, mostCells*c.Grid)))
	}
	all, depth := around(half), span{-c.up(20), 0}
	seam := c.snap(c.whole(0, 200))
	switch {
	case c.Accepts.Has(sim.Triangles) && (math.Mod(c.heading, 90) != 0 || c.percent(25)):
		c.polygon(geom.V(-half, -half, 0), geom.V(half, -half, 0), geom.V(half, half, 0), geom.V(-half, half, 0))
	case c.percent(15):
		c.box(span{-half, seam}, all, depth)
		c.box(span{seam, half}, all, depth)
	default:
		c.box(all, all, depth)
	}
}
