package pawn

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// playground has some of everything, within four walls.
func playground() *sim.Level {
	disc := box(-300, 100, 0, -100, 300, 20)
	disc.Spin = 50
	return with(boxes(ground, disc, box(100, 100, 0, 400, 400, 30), box(-400, -400, 120, -200, -200, 140),
		named("zone", sim.TriggerBox, box(-100, -100, 0, 100, 100, 100)), named("pool", sim.WaterBox, box(300, 200, 0, 500, 500, 300)),
		box(-520, -520, 0, -500, 520, 900), box(500, -520, 0, 520, 520, 900), box(-520, -520, 0, 520, -500, 900), box(-520, 500, 0, 520, 520, 900)),
		sheet(geom.V(100, -400, 0), geom.V(100, -100, 0), geom.V(400, 0, 200)))
}

func randomInput(r *rand.Rand) sim.Input {
	return sim.Input{Forward: float64(r.IntN(4)) / 3, Yaw: 360 * r.Float64(), Jump: r.IntN(5) == 0, Crouch: r.IntN(5) == 0}
}

func (s *story) row(in sim.Input) *sim.Row {
	return &sim.Row{
		Has: sim.HasHeight, Pos: s.Pos, Vel: s.Vel, Rot: geom.YawQuat(s.Yaw), Mode: s.Mode, Base: s.Base, Height: s.Height,
		Cap: s.Cap, BaseTime: s.BaseTime, Input: in, Extra: appendFields(nil, &s.state), Events: s.notices,
	}
}

func TestARowIsAllThatTheNextMoveNeeds(t *testing.T) {
	r, setup := rand.New(rand.NewPCG(1, 1)), on(playground(), 60)
	s, in := setup.start(t).run(0.1, idle), idle
	for i := range 6000 {
		if i%500 == 0 {
			s.event(sim.Event{Kind: sim.Buff, Buff: sim.Boost{Acceleration: 2, Speed: 1.5, Duration: time.Second}})
			s.event(sim.Event{Kind: sim.WeaponPenalty, Value: r.Float64() / 2})
		}
		fresh := setup.start(t)
		fresh.now, fresh.trace = s.now, &sim.Trace{}
		adopt(fresh.world, &fresh.state, s.row(in))
		if r.IntN(20) == 0 {
			in = randomInput(r)
		}
		if want, got := s.run(1.0/60, in).row(in), fresh.run(1.0/60, in).row(in); !got.Equal(want) {
			t.Fatalf("move %d, traced on a fresh world, gives\n%+v, want\n%+v", i, got, want)
		}
	}
}

func TestAStepDoesNotAllocate(t *testing.T) {
	level := playground()
	level.Boxes = slices.DeleteFunc(level.Boxes, func(b sim.Box) bool { return b.Kind == sim.TriggerBox })
	s := on(level, 60).start(t)
	start, m := s.state, s.nextMove(idle)
	r := rand.NewPCG(0, 0)
	random := rand.New(r)
	play := func() {
		r.Seed(1, 2)
		s.state, m.Time = start, 0
		for i := range 6000 {
			if i%30 == 0 {
				m.Input = randomInput(random)
			}
			m.Time, m.Via, m.Notices = m.Time+m.Dt, m.Via[:0], m.Notices[:0]
			step(s.world, &s.state, m)
		}
	}
	// The count is the whole process's, the runtime's own work included. What a step allocates shows in every run.
	allocations := min(testing.AllocsPerRun(1, play), testing.AllocsPerRun(1, play), testing.AllocsPerRun(1, play))
	s.near("allocations", allocations, 0, 0)
}

func TestATraceNamesEachStepInOrder(t *testing.T) {
	s := on(boxes(ground, box(100, -500, 0, 500, 500, 20), box(-500, 40, 0, 500, 60, 300)), 60).start(t)
	s.trace = &sim.Trace{}
	s.run(0.5, sim.Input{Forward: 1, Yaw: 20}).coast(0.1)
	var steps []string
	for _, line := range s.trace.Lines {
		if !slices.Contains(steps, line.Step) {
			steps = append(steps, line.Step)
		}
	}
	want := "step 1, slice; step 2, velocity; step 3, move; step 5, base; step 4, step up; step 4, hit wall; "
	for _, name := range []string{want, "proxy 1", "proxy 2", "proxy 3", "proxy 4"} {
		if got := strings.Join(steps, "; "); !strings.Contains(got, name) {
			t.Errorf("the steps %q lack %q", got, name)
		}
	}
}

func TestViaHoldsTheCornersOfALongMove(t *testing.T) {
	s := on(boxes(ground, box(60, -500, 0, 80, 500, 300)), 8).start(t)
	s.state.vel = geom.V(400, 400, 0)
	m := s.nextMove(sim.Input{Forward: 1, Yaw: 45})
	step(s.world, &s.state, m)
	corner := geom.V(60-radius-skin, 60-radius-skin, gap)
	s.expect(len(m.Via) == 1 && m.Via[0].Dist(corner) < 1e-6, "the corner at the wall is missing")
}

func TestSettingsThatDoNotFitTogetherAreRefused(t *testing.T) {
	for want, tuning := range map[string]sim.Settings{
		"twice the radius": {"radius": 100}, "over max_floor_gap": {"min_floor_gap": 3}, "over min_floor_gap": {"skin": 2},
	} {
		if _, err := newWorld(&sim.Level{}, tuning); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", tuning, err, want)
		}
	}
}
