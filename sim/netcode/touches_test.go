package netcode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/netcode"
)

// A skater that starts from rest is on the pad from 1.02 s to 1.20 s. Its client hears of an event 0.3 s of moves after
// the server's copy met it.
func TestAClientAnnouncesEachTouchOnceWhateverIsReplayed(t *testing.T) {
	mover := skaterMover()
	mover.Touching = func(_ *collide.Scene, s *skater) []string { return map[bool][]string{true: {"pad"}}[s.OnPad] }
	for _, c := range []struct{ about, event, want string }{
		{"a replay repeats the entry", "time = 1.0, impulse = [1, 0, 0]", "begin end"},
		{"a replay repeats the whole visit", "time = 1.1, impulse = [1, 0, 0]", "begin end"},
		{"a replay repeats the exit", "time = 1.25, impulse = [1, 0, 0]", "begin end"},
		{"a replay enters first", "time = 0.6, teleport = [350, 0, 0]", "begin end"},
		{"a replay goes right through", "time = 0.6, teleport = [466, 0, 0]}, {entity = 'a', time = 0.6, impulse = [500, 0, 0]", "begin end"},
		{"a correction undoes the entry", "time = 1.0, teleport = [0, 900, 0]", "begin end"},
		{"a correction puts the entry off", "time = 1.0, teleport = [0, 0, 0]", "begin end begin end"},
		{"a correction leads back for a second visit", "time = 1.6, teleport = [460, 0, 0]", "begin end begin end"},
	} {
		m := play(t, netcode.NewGame(mover), fmt.Sprintf(`
seconds = 2.5
box = [{name = "pad", kind = "trigger", min = [500, -200, 0], max = [600, 200, 200]}]
event = [{entity = "a", %s}]
player = [{name = "a", at = [0, 0, 0], link = {delay_ms = 150}, script = [{time = 0, forward = 1}]}]`, c.event))
		var fresh []string
		for _, row := range m.of("a", "a") {
			for _, n := range row.Events {
				if !n.Repeat && (n.Kind == sim.BeginTouch || n.Kind == sim.EndTouch) {
					fresh = append(fresh, strings.TrimSuffix(string(n.Kind), "-touch"))
				}
			}
		}
		if got := strings.Join(fresh, " "); got != c.want {
			t.Errorf("%s: the client announced %q, want %q", c.about, got, c.want)
		}
	}
}
