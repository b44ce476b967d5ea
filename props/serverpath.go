package props

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const (
	// pathMemory is how far back the server's paths are kept, and maxPath bounds that for a very fast server.
	pathMemory = 5 * time.Second
	maxPath    = 8192
)

// serverPath is the recent past of one entity on the server.
type serverPath struct {
	samples queue[sample]
	// whole says that the samples reach back to the entity's first tick.
	whole bool
	// changed is the time of the latest sample that differs from the one before, or that something could have moved.
	changed time.Duration
	// lastCut is the time of the latest teleport, or zero, and teleport the way that it went.
	lastCut  time.Duration
	teleport geom.Vec3
}

// sample is what rules remember of one of the server's rows.
type sample struct {
	pose
	tick, move int64
	// start and time bound its tick, and stepped is the sum of the entity's steps so far.
	start, time, stepped time.Duration
	has                  sim.RowFields
	// cut says that it didn't travel here, and pushed that an event, a pawn, a wall or a body may have changed its course.
	cut, pushed bool
	// teleport says that the cut was a teleport.
	teleport bool
	// driven says that input or a force acts on it, and carry is the top speed of the moving boxes near it.
	driven bool
	carry  float64
	// touches says that it is at a surface of the level.
	touches bool
	// turn is the angle from the sample before, in degrees, and accel how fast its latest step changed its velocity.
	turn, accel float64
	// base is the moving box that it stands on, as placed at baseTime.
	base     *sim.Box
	baseTime time.Duration
	// wish is the way that a pawn's input asks for, if hasWish.
	wish    geom.Vec3
	hasWish bool
}

// pose is the part of a row that a client's copy should show too.
type pose struct {
	pos, vel, spin geom.Vec3
	rot            geom.Quat
	mode           sim.Mode
	height, cap    float64
}

func poseOf(row *sim.Row) pose {
	return pose{row.Pos, row.Vel, row.Spin, row.Rot, row.Mode, row.Height, row.Cap}
}

// remember keeps what rules on other nodes need of the newest row. The whole tick must have been taken in.
func (t *track) remember() {
	if t.broken {
		return
	}
	t.entity.moves.note(t)
	watched := len(t.node.tracks) > 1 || len(t.scenario.Players) > 1
	if t.role == sim.Authority && (t.ownRules || t.keepsPaths && watched) {
		t.entity.path.add(t)
	}
}

func (p *serverPath) add(t *track) {
	row := t.row
	s := sample{
		pose: poseOf(row), tick: row.Tick, move: row.Move, start: t.node.start, time: row.Time, stepped: t.dt, has: row.Has,
		cut: row.Cut || t.teleport, teleport: t.teleport, pushed: t.any || t.mayBePushed(), driven: t.isDriven(), carry: t.surroundings.Speed,
	}
	s.base, s.baseTime, s.touches = t.ridden(), boxTime(row), len(t.contacts) > 0
	if t.before == nil || len(p.samples.all()) == 0 {
		p.samples.drop(len(p.samples.all()))
		p.whole, p.changed = t.first && (row.Tick == 0 || noticed(row, sim.Join)), row.Time
		if body := t.entity.body; body != nil && p.whole {
			// A client shows it where the scenario puts it, until the first snapshot comes.
			start := s
			start.pose = pose{pos: body.At, vel: body.Velocity, spin: body.Spin, rot: geom.YawQuat(body.Yaw), mode: sim.Awake}
			start.tick, start.time, start.stepped = -1, s.start, 0
			s.cut, s.stepped, s.turn = t.teleport, s.time-s.start, angleBetween(start.rot, s.rot)
			s.accel = s.vel.Dist(start.vel) / max(s.stepped, time.Microsecond).Seconds()
			s.pushed = s.pushed || t.buried() || t.startsInside()
			p.samples.push(start, maxPath)
		}
	} else {
		last := p.last()
		s.noteWish(t, last)
		if s.accel = last.accel; t.dt > 0 {
			s.accel = s.vel.Dist(last.vel) / t.dt.Seconds()
		}
		if s.cut {
			p.lastCut, p.teleport = row.Time, s.pos.Sub(last.pos)
		}
		if s.stepped += last.stepped; s.pose != last.pose || s.cut || s.carry > 0 || s.driven {
			p.changed, s.turn = row.Time, angleBetween(last.rot, s.rot)
		}
	}
	for all := p.samples.all(); len(all) > 1 && (row.Time-all[1].time > pathMemory || len(all) == maxPath); all = all[1:] {
		p.samples.drop(1)
		p.whole = false
	}
	p.samples.push(s, maxPath)
}

func (p *serverPath) last() *sample { return &p.samples.items[len(p.samples.items)-1] }

// during returns the samples from the one that was newest at the start of a span to the one whose tick holds its end.
// It returns nil if they don't reach back that far.
func (p *serverPath) during(span sim.Span) []sample {
	all := p.samples.all()
	if len(all) == 0 || span.From < all[0].time && !p.whole {
		return nil
	}
	last := len(all) - 1
	for last > 0 && all[last].start > span.To {
		last--
	}
	if p.changed < span.From {
		return all[last : last+1]
	}
	first := sort.Search(last, func(i int) bool { return all[i+1].time > span.From })
	return all[first : last+1]
}

// reached returns when the server first showed a count of moves, or a time before its samples.
func (p *serverPath) reached(move int64) time.Duration {
	all := p.samples.all()
	if i := sort.Search(len(all), func(i int) bool { return all[i].move >= move }); i > 0 && i < len(all) {
		return all[i].time
	}
	return math.MinInt64
}

// mayBePushed reports whether something other than its input, gravity and its floor may have acted on the entity.
func (t *track) mayBePushed() bool {
	if t.isBody() {
		return len(t.nearBody()) > 0
	}
	return t.buried() || len(t.neighbours()) > 0 || slices.ContainsFunc(t.row.Events, func(n sim.Notice) bool {
		return n.Kind == sim.Bump || n.Kind == sim.BumpLevel || n.Kind == sim.PushedOut
	})
}

// ridden returns the moving box that the row names as its base, if no other is near.
func (t *track) ridden() *sim.Box {
	if s := &t.surroundings; s.Movers == 1 && s.Mover.Name == t.row.Base {
		return s.Mover
	}
	return nil
}

func (t *track) isDriven() bool {
	if body := t.entity.body; body != nil {
		return body.Driver != "" || forceAt(body, t.node.start) != nil
	}
	return !t.row.Has.All(sim.HasInput) && t.row.Vel != geom.Vec3{} || !t.asksNothing(&t.row.Input)
}

// angleBetween is in degrees. It is zero if either rotation is absent.
func angleBetween(a, b geom.Quat) float64 {
	if a == b || a == (geom.Quat{}) || b == (geom.Quat{}) {
		return 0
	}
	return angleOf(alignment(a.Unit(), b.Unit()))
}

// alignment is the cosine of half the angle between two unit rotations.
func alignment(a, b geom.Quat) float64 { return math.Abs(a.X*b.X + a.Y*b.Y + a.Z*b.Z + a.W*b.W) }

func angleOf(alignment float64) float64 { return 2 * geom.Degrees(math.Acos(min(alignment, 1))) }

// tickSpread is by how much the server's longest tick of late outlasts the shortest in a stretch of a path.
func tickSpread(samples []sample, server *node) (spread time.Duration) {
	for i := 1; i < len(samples); i++ {
		spread = max(spread, server.longest.length-(samples[i].time-samples[i-1].time))
	}
	return spread
}

// course sums up a stretch of a path.
type course struct {
	// vels and spins hold every velocity, and speed is the highest.
	vels, spins geom.Bounds
	speed       float64
	// paces holds the velocities that its positions show, and teleports sums the ways that it didn't travel.
	paces                      geom.Bounds
	teleports, longestTeleport float64
	// accel is the fastest change of velocity, turn the largest turn in one tick, and turned all the turning.
	accel, turn, turned float64
	// slip is by how much the entity's steps ran ahead of the clock and behind it, as moves came in bursts.
	slip                time.Duration
	heights, caps       sim.Range
	carry               float64
	cut, pushed, driven bool
	touches, oneMode    bool
}

func courseOf(samples []sample) course {
	first := &samples[0]
	c := course{
		vels: geom.Bounds{Min: first.vel, Max: first.vel}, spins: geom.Bounds{Min: first.spin, Max: first.spin},
		heights: sim.Range{Min: first.height, Max: first.height}, caps: sim.Range{Min: first.cap, Max: first.cap}, oneMode: true,
		paces: geom.Bounds{Min: geom.V(1, 1, 1).Scale(math.Inf(1)), Max: geom.V(1, 1, 1).Scale(math.Inf(-1))},
	}
	early, late := first.stepped-first.time, first.stepped-first.time
	for i := range samples {
		s := &samples[i]
		vel := s.vel
		if i > 0 {
			pace := c.travel(&samples[i-1], s)
			if !s.has.All(sim.HasVel) {
				vel = pace
			}
		}
		c.vels, c.spins = including(c.vels, vel), including(c.spins, s.spin)
		c.heights, c.caps = widened(c.heights, s.height), widened(c.caps, s.cap)
		early, late = max(early, s.stepped-s.time), min(late, s.stepped-s.time)
		c.accel, c.carry, c.oneMode = max(c.accel, s.accel), max(c.carry, s.carry), c.oneMode && s.mode == first.mode
		c.pushed, c.driven, c.touches = c.pushed || s.pushed, c.driven || s.driven, c.touches || s.touches
	}
	if c.paces.Min.X > c.paces.Max.X {
		c.paces = geom.Bounds{}
	}
	c.speed, c.slip = farthestCorner(c.vels), early-late
	return c
}

// travel takes in the way from one sample to the next, and returns the velocity of it.
func (c *course) travel(before, s *sample) geom.Vec3 {
	c.turn, c.turned = max(c.turn, s.turn), c.turned+s.turn
	way := s.pos.Sub(before.pos)
	if s.cut || s.time <= before.time {
		c.cut, c.teleports = c.cut || s.cut, c.teleports+way.Len()
		if s.teleport {
			c.longestTeleport = max(c.longestTeleport, way.Len())
		}
		return geom.Vec3{}
	}
	pace := way.Scale(1 / (s.time - before.time).Seconds())
	c.paces = including(c.paces, pace)
	return pace
}

// spread is the largest difference between two of its velocities.
func (c *course) spread() float64 { return c.vels.Max.Dist(c.vels.Min) }

func including(b geom.Bounds, p geom.Vec3) geom.Bounds {
	if b.Min == p {
		return b
	}
	return geom.Bounds{Min: b.Min.Min(p), Max: b.Max.Max(p)}
}

func widened(r sim.Range, x float64) sim.Range {
	return sim.Range{Min: min(r.Min, x), Max: max(r.Max, x)}
}

func farthestCorner(b geom.Bounds) float64 { return b.Max.Max(b.Min.Neg()).Len() }

// outsideBounds returns how far a point is from the bounds.
func outsideBounds(b geom.Bounds, p geom.Vec3) float64 {
	return b.Min.Sub(p).Max(p.Sub(b.Max)).Max(geom.Vec3{}).Len()
}

// offsetFromPath returns the shortest way from a path to a point, or the first that is within enough. The path runs on
// from each of its ends for some seconds. Height counts only beyond the given play.
func offsetFromPath(samples []sample, p geom.Vec3, runOn, play, enough float64) float64 {
	best := math.Inf(1)
	try := func(from, along geom.Vec3) {
		off := p.Sub(from)
		if play > 0 && along.Flat() != (geom.Vec3{}) {
			flat := off.AddScaled(along, -shareAlong(off.Flat(), along.Flat()))
			flat.Z = max(0, math.Abs(flat.Z)-play)
			best = min(best, flat.Dot(flat))
		}
		off = off.AddScaled(along, -shareAlong(off, along))
		off.Z = max(0, math.Abs(off.Z)-play)
		best = min(best, off.Dot(off))
	}
	for i := len(samples) - 1; i >= 0 && best > enough*enough; i-- {
		if s := &samples[i]; i == len(samples)-1 || samples[i+1].cut {
			try(s.pos, s.vel.Scale(runOn))
		} else {
			try(s.pos, samples[i+1].pos.Sub(s.pos))
		}
	}
	return math.Sqrt(best)
}

// shareAlong returns the share of a segment at which it comes nearest to a point, given from its start.
func shareAlong(p, segment geom.Vec3) float64 {
	if length := segment.Dot(segment); length > 0 {
		return max(0, min(1, p.Dot(segment)/length))
	}
	return 0
}
