package shrink

import (
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// fewCues is the longest script whose cues are worth a run each.
const fewCues = 32

func (s *shrinker) plainScripts() {
	for i := range s.Scenario.Players {
		s.plainScript(func(c *sim.Scenario) *[]sim.Cue { return &c.Players[i].Script })
	}
}

// plainScript leaves each control alone throughout, then drops cues, then leaves controls alone cue by cue.
func (s *shrinker) plainScript(script func(*sim.Scenario) *[]sim.Cue) {
	tryOn(s, script, func(cues *[]sim.Cue) { *cues = nil })
	for _, release := range s.releases() {
		tryOn(s, script, func(cues *[]sim.Cue) {
			for k := range *cues {
				release(&(*cues)[k].Input)
			}
			*cues = slices.CompactFunc(*cues, func(a, b sim.Cue) bool { return a.Input.Equal(b.Input) })
		})
	}
	thin(s, script)
	n := len(*script(s.Scenario))
	for k := 0; k < n && n <= fewCues; k++ {
		for _, release := range s.releases() {
			tryOn(s, script, func(cues *[]sim.Cue) { release(&(*cues)[k].Input) })
		}
	}
	if n > 0 {
		tryOn(s, script, func(cues *[]sim.Cue) { (*cues)[0].Time = 0 })
	}
}

// releases each make one control plainer.
func (s *shrinker) releases() []func(*sim.Input) {
	releases := []func(*sim.Input){
		func(in *sim.Input) { in.Jump = false },
		func(in *sim.Input) { in.Crouch = false },
		func(in *sim.Input) { in.Walk = false },
		func(in *sim.Input) { in.Pitch = 0 },
		func(in *sim.Input) { in.Right = 0 },
		func(in *sim.Input) { in.Forward = 0 },
		func(in *sim.Input) { in.Yaw = 0 },
		faceTheWay,
		func(in *sim.Input) {
			if in.Forward > 0 {
				in.Forward = 1
			}
		},
	}
	for _, own := range s.game.Inputs {
		releases = append(releases, func(in *sim.Input) {
			if i := slices.IndexFunc(in.Extra, func(f sim.Field) bool { return f.Name == own.Name }); i >= 0 {
				in.Extra = slices.Clone(in.Extra)
				in.Extra[i].Number = own.Default
			}
		})
	}
	return releases
}

// faceTheWay turns a strafe or a retreat into a walk forward in the same direction.
func faceTheWay(in *sim.Input) {
	if in.Right != 0 || in.Forward < 0 {
		wish := in.Wish()
		in.Forward, in.Right, in.Yaw = min(1, wish.Len()), 0, geom.Atan2(wish.Y, wish.X)
	}
}
