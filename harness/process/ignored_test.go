package process_test

import (
	"strings"
	"testing"

	"github.com/retick/retick/harness/process"
)

// spawningWith is the quirk of a mover that adds members to the pose of its spawn.
func spawningWith(members string) string {
	return `spawn+=` + members
}

func TestATypoInAPoseIsAnError(t *testing.T) {
	for members, want := range map[string]string{
		`"mdoe":"walking"`:                       `unknown key "mdoe" in "pose"; the nearest is "mode"`,
		`"heigth":1`:                             `the nearest is "height"`,
		`"notice":[]`:                            `the nearest is "notices"`,
		`"notices":[{"kind":"bump","oter":"b"}]`: `unknown key "oter" in "notices"; the nearest is "other"`,
		`"mode":"Walking"`:                       `unknown mode "Walking"; the nearest is "walking"`,
		`"mode":"faling"`:                        `the nearest is "falling"`,
		`"vel":[],"velocity":[0,0,0]`:            `unknown key "velocity" in "pose"; the nearest is "vel"`,
	} {
		m := start(t, process.Options{}, "once", spawningWith(members))
		if _, _, err := judge(t.Context(), m.Game(), parse(t, m.Game(), glide)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", members, err, want)
		}
	}
}

func TestWhatIsIgnoredIsNamedAndTheMoverStillRuns(t *testing.T) {
	for members, want := range map[string]string{
		`"held":true`:                        `unknown key "held" in "pose"`,
		`"move":3`:                           `unknown key "move" in "pose"; the nearest is "mode"`,
		`"grounded":true`:                    `the nearest is "mode"`,
		`"mode":"air"`:                       `mode "air"; the nearest is "falling"`,
		`"notices":[{"kind":"begin_touch"}]`: `notice "begin_touch"; the nearest is "begin-touch"`,
		`"base":"lift"`:                      `"base" "lift" is no box`,
		`"mode":"gliding"`:                   "", // its hello names it
		`"Mode":"falling"`:                   "", // keys are matched in any case
	} {
		game := start(t, process.Options{}, "once", spawningWith(members)).Game()
		pass(t, game, glide)
		if got := game.Warnings(); len(got) != min(len(want), 1) || !strings.Contains(strings.Join(got, ""), want) {
			t.Errorf("%s gave the warnings %q, want %s", members, got, want)
		}
	}
}
