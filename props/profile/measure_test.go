package profile_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/props/internal/testmover"
	"github.com/retick/retick/props/profile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

func measure(t *testing.T, game *sim.Game, tuning sim.Settings) *profile.Measurement {
	t.Helper()
	m, err := profile.Measure(t.Context(), game, tuning)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// within checks figures by their keys, each to a share of its value.
func within(t *testing.T, p *profile.Profile, share float64, want map[string]float64) {
	t.Helper()
	figures := p.Figures()
	for key, value := range want {
		i := slices.IndexFunc(figures, func(f profile.Figure) bool { return f.Key == key })
		if i < 0 {
			t.Errorf("there is no %s", key)
		} else if got := figures[i].Value; math.Abs(got-value) > share*value {
			t.Errorf("%s is %v, want %v", key, got, value)
		}
	}
}

func TestTheReferenceGameAtOtherTunings(t *testing.T) {
	for _, s := range []sim.Settings{
		{"max_speed": 350, "gravity": 1600, "jump_speed": 700, "max_step": 20},
		{"max_speed": 1100, "acceleration": 9000, "gravity": 500, "jump_speed": 300, "max_step": 50},
		{"max_speed": 500, "gravity": 2500, "jump_speed": 600, "max_step": 30, "radius": 20, "height": 120},
	} {
		m := measure(t, reference.Game(), s)
		// The game caps a substep's speed and then slows it, so a runner covers a little less ground than its cap says.
		const drag, substep = 5.75, 1.0 / 120
		within(t, m.Profile, 0.02, map[string]float64{
			"gravity": s["gravity"], "jump_peak": s["jump_speed"] * s["jump_speed"] / (2 * s["gravity"]), "max_step": s["max_step"], "coyote_time": 0,
			"top_speed": s["max_speed"] * -math.Expm1(-drag*substep) / (drag * substep),
		})
		if len(m.Suspects) > 0 {
			t.Errorf("with %v: %v", s, m.Suspects)
		}
	}
}

func TestFiguresFollowFromTheMoversOwnNumbers(t *testing.T) {
	const peak = testmover.JumpSpeed * testmover.JumpSpeed / (2.0 * testmover.Gravity)
	for family, want := range map[string]map[string]float64{
		"steady": {
			"top_speed": 600, "back_speed": 600, "half_input_speed": 300, "acceleration": 3000, "braking": 3000, "air_control": 0.1,
			"gravity": 980, "terminal_speed": 4000, "jump_peak": peak, "jump_time": 2 * 420.0 / 980, "max_step": 30,
			"air_jumps": 0, "strafe_gain": 0, "hang_speed": 0, "inner_tick": 0, "coyote_time": 0, "crouch_lift": 0, "crouch_clamps": 0,
		},
		"blocks":     {"velocity_loss": 0.45, "grounded_late": 1, "impulse_late": 1, "jump_boost": 300, "speed_with_sprint": 780, "crouch_speed": 180},
		"arena":      {"clock_grain": 0.001, "stays_inside": 1, "hang_speed": 0},
		"inner-tick": {"inner_tick": 0.02, "top_speed": 600, "gravity": 980, "jump_peak": peak},
		"double":     {"gravity": 2.5 * 980, "rising_gravity": 980, "released_gravity": 2 * 980, "air_jumps": 1},
		"snapping":   {"max_slope": 45, "resting_gap": 0.1, "ramps_launch": 0},
	} {
		t.Run(family, func(t *testing.T) {
			within(t, measure(t, testmover.Game(testmover.Families[family]), nil).Profile, 0.02, want)
		})
	}
}

func TestWhatDiffersFromTheTraitsIsSaid(t *testing.T) {
	game := testmover.Game(testmover.Options{})
	declared := game.Traits
	game.Traits = func(s sim.Settings) sim.Traits {
		traits := declared(s)
		traits.MaxSpeed = 700
		return traits
	}
	got := measure(t, game, nil).Differences
	if len(got) != 1 || got[0].Text != "top speed is 600 cm/s, and the game declares 700" {
		t.Errorf("got %v", got)
	}
}

func TestBugsAreReportedAndNotLearned(t *testing.T) {
	type S = testmover.State
	const peak = 90
	for kind, c := range map[string]struct {
		options testmover.Options
		sound   map[string]float64
	}{
		"compass": {testmover.Options{Fault: func(before, s *S, _ *sim.Move) {
			s.Pos.X -= max(0, s.Pos.X-before.Pos.X) * 0.4
		}}, map[string]float64{"top_speed": 600}},
		"sticky wall": {testmover.Options{Fault: func(before, s *S, m *sim.Move) {
			if m.Input.Wish().X > 0.1 && s.Vel.X == 0 {
				s.Pos.Y = (before.Pos.Y + s.Pos.Y) / 2
			}
		}}, map[string]float64{"wall_drag": 0}},
		"jump by rate": {testmover.Options{Capsule: true}, nil},
		"gravity builds up": {testmover.Options{Fault: func(before, s *S, _ *sim.Move) {
			if before.Grounded && !s.Grounded && s.Vel.Z <= 0 {
				s.Vel.Z = -testmover.Gravity * before.Standing
			}
		}}, map[string]float64{"drop_speed": 0}},
		"jump lost on landing": {testmover.Options{Fault: func(before, s *S, _ *sim.Move) {
			if before.Grounded && before.Standing < 0.2 && s.Vel.Z > 0 {
				s.Pos.Z, s.Vel.Z, s.Grounded, s.Standing = before.Pos.Z, 0, true, before.Standing
			}
		}}, map[string]float64{"jump_peak": peak}},
		"jump in the air":    {testmover.Options{Jumping: testmover.Jumping{InAir: 99}}, map[string]float64{"air_jumps": 0, "coyote_time": 0}},
		"climbs steep faces": {testmover.Options{Style: testmover.Eased, TickHz: 60, Capsule: true}, map[string]float64{"max_slope": 45}},
	} {
		t.Run(strings.ReplaceAll(kind, " ", "-"), func(t *testing.T) {
			m := measure(t, testmover.Game(c.options), nil)
			if !slices.ContainsFunc(m.Suspects, func(s profile.Suspect) bool { return s.Kind == kind }) {
				t.Errorf("the suspects are %v", m.Suspects)
			}
			within(t, m.Profile, 0.02, c.sound)
		})
	}
}

func TestASpeedInTheAirThatDependsOnTheCompassIsNoStrafeGain(t *testing.T) {
	m := measure(t, testmover.Game(testmover.Options{Fault: func(before, s *testmover.State, move *sim.Move) {
		if !s.Grounded && move.Input.Wish().X < -0.5 {
			s.Pos = s.Pos.AddScaled(s.Pos.Sub(before.Pos).Flat(), 0.4)
		}
	}}), nil)
	if len(m.Suspects) != 1 || m.Suspects[0].Kind != "compass" || m.Profile.StrafeGain != 0 {
		t.Errorf("the suspects are %v, and strafe_gain is %v", m.Suspects, m.Profile.StrafeGain)
	}
}

// The jump peaks at 90 cm, and a step is 30. Of the heights that the grid has, only 100 tells.
func TestAStepFromTheAirIsMeasuredOnACoarseGrid(t *testing.T) {
	for _, steps := range []bool{false, true} {
		game := testmover.Game(testmover.Options{StepsInAir: steps})
		declared := game.Traits
		game.Traits = func(s sim.Settings) sim.Traits {
			traits := declared(s)
			traits.Grid = 25
			return traits
		}
		if got := measure(t, game, nil).Profile.StepsInAir; got != steps {
			t.Errorf("a mover that steps in the air (%v) is measured as %v", steps, got)
		}
	}
}

func TestOnlyAGivenProfileHasJumpsInTheAir(t *testing.T) {
	game := testmover.Game(testmover.Families["double"])
	p, err := profile.For(t.Context(), game, &sim.Scenario{}, nil)
	if err != nil || p.AirJumps != 0 || p.TopSpeed == 0 {
		t.Errorf("measured in passing: %+v, %v", p, err)
	}
}
