package fuzz_test

import (
	"testing"

	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/props/internal/testmover"
	"github.com/retick/retick/sim"
)

// Each of these gives too little, or depends on the frame rate, the compass or the past, in a game that has to be measured.
func TestFaultsOfAPlainWalkerAreFound(t *testing.T) {
	type state = testmover.State
	for name, fault := range map[string]func(before, s *state, m *sim.Move){
		"a jump that is lower at a low rate": func(before, s *state, m *sim.Move) {
			if dt := m.Dt.Seconds(); !s.Grounded && s.Vel.Z > 0 {
				s.Pos.Z = max(before.Pos.Z, s.Pos.Z-testmover.Gravity*dt*dt/2)
			}
		},
		"gravity that builds up on the ground": func(before, s *state, _ *sim.Move) {
			if before.Grounded && !s.Grounded && s.Vel.Z <= 0 {
				s.Vel.Z = max(-testmover.TerminalSpeed, -testmover.Gravity*before.Standing)
			}
		},
		"slow to the west": func(before, s *state, _ *sim.Move) {
			if s.Vel.X < 0 && s.Pos.Z == before.Pos.Z {
				s.Pos.X, s.Vel.X = before.Pos.X+0.6*(s.Pos.X-before.Pos.X), 0.6*s.Vel.X
			}
		},
		"no jump just after a landing": func(before, s *state, _ *sim.Move) {
			if before.Grounded && before.Standing < 0.2 && s.Vel.Z > 0 && before.Vel.Z == 0 && s.Held {
				s.Pos.Z, s.Vel.Z, s.Grounded, s.Standing = before.Pos.Z, 0, true, before.Standing
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			options := fuzz.Options{Seed: 1, Cases: 100, AllRules: true, StopAtFirst: true, NoShrink: true, Workers: 1}
			options.Only = []string{"flight", "response", "jump"}
			if r := campaign(t, testmover.Game(testmover.Options{Fault: fault}), options); len(r.Groups) == 0 {
				t.Errorf("not found in %d cases", r.Cases)
			} else {
				t.Log(r.Cases, "cases:", r.Groups[0].Finding)
			}
		})
	}
}
