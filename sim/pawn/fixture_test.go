package pawn

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// The defaults, as the tests' expected values use them.
const (
	radius, height, gap, skin = 34.0, 176.0, 2.15, 0.1
	gapPlay                   = 0.25 + 1e-6
	gravity, jumpHeight       = 980.0, 90.0
)

var (
	rates   = []float64{10, 30, 60, 144, 1000}
	forward = sim.Input{Forward: 1}
	idle    = sim.Input{}
	ground  = box(-9000, -9000, -20, 9000, 9000, 0)
)

func box(x0, y0, z0, x1, y1, z1 float64) sim.Box {
	return sim.Box{Bounds: geom.Bounds{Min: geom.V(x0, y0, z0), Max: geom.V(x1, y1, z1)}}
}

func named(name string, kind sim.BoxKind, b sim.Box) sim.Box {
	b.Name, b.Kind = name, kind
	return b
}

// moving gives a box a steady velocity, for longer than any test.
func moving(b sim.Box, velocity geom.Vec3) sim.Box {
	b.Path = []sim.Waypoint{{}, {Time: 100 * time.Second, Offset: velocity.Scale(100)}}
	return b
}

func boxes(list ...sim.Box) *sim.Level { return &sim.Level{Boxes: list} }

func with(level *sim.Level, polygons ...sim.Polygon) *sim.Level {
	level.Polygons = append(level.Polygons, polygons...)
	return level
}

// sheet is the parallelogram that the line from a to b sweeps out.
func sheet(a, b, along geom.Vec3) sim.Polygon {
	return sim.Polygon{Points: []geom.Vec3{a, b, b.Add(along), a.Add(along)}}
}

// slope rises toward +X from a line across the way.
func slope(x, z, degrees, length float64) sim.Polygon {
	return sheet(geom.V(x, -5000, z), geom.V(x, 5000, z), geom.V(cos(degrees), 0, sin(degrees)).Scale(length))
}

func sin(degrees float64) float64 { return math.Sin(geom.Radians(degrees)) }
func cos(degrees float64) float64 { return math.Cos(geom.Radians(degrees)) }
func tan(degrees float64) float64 { return math.Tan(geom.Radians(degrees)) }

// story drives one pawn through the mover's own functions, with no netcode.
type story struct {
	*testing.T
	sim.Pose
	about  string
	world  *World
	state  State
	player sim.Player
	hz     float64
	now    time.Duration
	others []sim.Neighbour
	trace  *sim.Trace

	// These tell of the latest run.
	travel, peak float64
	fell         bool
	notices      []sim.Notice
}

type setup struct {
	level  *sim.Level
	player sim.Player
	hz     float64
	tuning sim.Settings
}

func on(level *sim.Level, hz float64) setup {
	return setup{level: level, player: sim.Player{At: geom.V(0, 0, gap)}, hz: hz}
}

func (s setup) at(x, y, z float64) setup {
	s.player.At = geom.V(x, y, z)
	return s
}

func (s setup) tuned(tuning sim.Settings) setup {
	s.tuning = tuning
	return s
}

// start spawns the pawn. The parameters of the case go into every failure.
func (s setup) start(t *testing.T, parameters ...float64) *story {
	t.Helper()
	world, err := newWorld(s.level, s.tuning)
	if err != nil {
		t.Fatal(err)
	}
	st := &story{T: t, about: fmt.Sprint(parameters, " at ", s.hz, " Hz"), world: world, player: s.player, hz: s.hz}
	st.state = spawn(world, &st.player)
	st.Pose = pose(world, &st.state)
	return st
}

func (s *story) nextMove(in sim.Input) *sim.Move {
	dt := time.Duration(1e9 / s.hz)
	s.now += dt
	return &sim.Move{Player: &s.player, Input: in, Dt: dt, Time: s.now, Others: s.others, Trace: s.trace}
}

func (s *story) run(seconds float64, in sim.Input) *story {
	s.travel, s.peak, s.fell, s.notices = 0, s.Pos.Z, false, nil
	for range int(math.Round(seconds * s.hz)) {
		before, m := s.Pos, s.nextMove(in)
		step(s.world, &s.state, m)
		s.Pose = pose(s.world, &s.state)
		s.travel, s.peak = s.travel+s.Pos.Dist(before), max(s.peak, s.Pos.Z)
		s.fell, s.notices = s.fell || s.Mode == sim.Falling, append(s.notices, m.Notices...)
	}
	return s
}

func (s *story) event(e sim.Event) *story {
	Mover().Events[e.Kind](s.world, &s.state, e)
	s.Pose = pose(s.world, &s.state)
	return s
}

func (s *story) near(what string, got, want, tolerance float64) {
	s.Helper()
	s.expect(math.Abs(got-want) <= tolerance, fmt.Sprintf("%s is %v, want %v ± %v", what, got, want, tolerance))
}

func (s *story) expect(ok bool, failure string) {
	s.Helper()
	if !ok {
		s.Errorf("%s: %s (%s at %.3f, velocity %.1f)", s.about, failure, s.Mode, s.Pos, s.Vel)
	}
}

func (s *story) standsAt(floor float64) {
	s.Helper()
	s.expect(s.Mode == sim.Walking, "it is not walking")
	s.near("z", s.Pos.Z, floor+gap, gapPlay)
}

func (s *story) rests(in sim.Input) {
	s.Helper()
	s.near("travel at rest", s.run(0.5, in).travel, 0, 1e-3)
	s.expect(!s.fell, "it fell while at rest")
}

func (s *story) noticed(kind sim.EventKind, other string) bool {
	return slices.Contains(s.notices, sim.Notice{Kind: kind, Other: other})
}
