package props_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
)

func ballAt(name string, y int) string {
	return fmt.Sprintf("[[body]]\nname = %q\nsphere = 12\nat = [0, %d, 12]\n", name, y)
}

func TestConvergence(t *testing.T) {
	still := field(2) + player(stand) + watcher
	tell(t, "convergence", []story{
		// On a perfect link the wait is 0.5 s, and a snapshot interval and a frame for each trip: one, or four.
		{name: "a proxy two wire steps off", scenario: still, tamper: on("b", 0, end, shift(0.02, 0, 0)), kind: "position", node: "b", from: 35, to: 40},
		{name: "its own pawn too far off", scenario: still, tamper: on("a", 0, end, shift(1.8, 0, 0)), kind: "position", node: "a", from: 47, to: 52},
		{
			name: "a proxy left crouched", scenario: still, kind: "height", from: 90,
			tamper: on("b", 90, end, func(r *sim.Row) { r.Height = 100 }),
		},
		{
			name: "smoothing that never ends", scenario: still, kind: "shown position", from: 90,
			tamper: on("b", 90, end, func(r *sim.Row) { r.Has, r.Shown = r.Has|sim.HasShown, r.Pos.Add(geom.V(1, 0, 0)) }),
		},
		{
			name: "a client that never hears of a pawn", scenario: still, kind: "missing", node: "b", from: 35, to: 50,
			tamper: on("b", 0, end, func(r *sim.Row) { r.Entity = "someone" }),
		},
		{name: "a body left aside", scenario: field(6) + ball + watcher, tamper: on("b", 330, end, shift(2, 0, 0)), kind: "position", from: 330},
		{
			name: "a body left aside, beside one that moves only on the client", kind: "position", from: 330,
			scenario: field(6) + ballAt("a", 0) + ballAt("shaking", 24) + watcher,
			tamper: func(r *sim.Row) {
				on("b", 330, end, shift(0, 2, 0))(r)
				if r.Node == "b" && r.Entity == "shaking" {
					r.Pos.X += 0.001 * float64(r.Tick%2)
				}
			},
		},
		{name: "its own pawn a little off", scenario: still, tamper: on("a", 0, end, shift(1.7, 0, 0))},
		{name: "stopping during an outage", scenario: field(5) + player(dash) + watcher + "link = {delay_ms = 90, outages = [[0.4, 3.0]]}\n"},
		{name: "a link that loses half", scenario: field(9) + player(dash) + watcher + "link = {delay_ms = 90, loss = 0.5}\n"},
		{name: "joining and leaving", scenario: field(4) + player(dash) + "leave = 2\n" + watcher + "join = 1\n"},
	})
}

func TestConvergenceIsNotCheckedInARunThatEndsTooSoon(t *testing.T) {
	report := story{scenario: field(1.3) + player(dash)}.judge(t, props.Options{Only: []string{"convergence"}})
	if got := outcome(report, "convergence"); got.Status != props.NotChecked {
		t.Errorf("convergence is %+v", got)
	}
}

func corrected(by float64) func(*sim.Row) {
	return func(r *sim.Row) {
		r.Correction = &sim.Correction{Number: r.Tick, Move: r.Move, Error: geom.V(by, 0, 0)}
	}
}

func TestNoFalseCorrection(t *testing.T) {
	teleported := field(2) + player(run) + "link = {delay_ms = 100}\n" + event(0.5, "teleport = [0, 3000, 2.15]")
	tell(t, "no-false-correction", []story{
		{name: "out of the blue", scenario: field(1) + player(run) + watcher, tamper: on(server, 30, 30, corrected(2)), kind: "no cause", from: 30},
		{name: "a second for one cause", scenario: teleported, tamper: on(server, 35, 35, corrected(2)), kind: "no cause", from: 35},
		{
			name: "applied twice", scenario: teleported, kind: "applied again", node: "a", from: 60,
			tamper: on("a", 60, 60, func(r *sim.Row) { r.Correction = &sim.Correction{Number: 1} }),
		},
		{name: "a teleport", scenario: teleported},
		{name: "an outage", scenario: field(4) + player(run) + "link = {delay_ms = 50, outages = [[0.5, 3.0]]}\n"},
		{name: "a fast clock", scenario: field(2) + player(run) + "clock_rate = 1.5\n"},
		{
			name:     "two that collide",
			scenario: field(2) + player(run) + "link = \"bad\"\n" + playerAt("b", 600, 10, 2.15, "{time = 0, forward = -1}") + "link = \"bad\"\n",
		},
	})
}

func TestCorrectionRate(t *testing.T) {
	limited := field(3) + player(run) + "[rules.correction-rate]\ncount = 2\nwindow = 1\ndistance = 50\n"
	every := func(ticks int64, by float64) func(*sim.Row) {
		return on(server, 1, end, func(r *sim.Row) {
			if r.Tick%ticks == 0 {
				corrected(by)(r)
			}
		})
	}
	const excused = "[rules.no-false-correction]\nwaive = \"the corrections are planted\"\n"
	tell(t, "correction-rate", []story{
		{name: "three in a second", scenario: limited, tamper: every(29, 10), kind: "too often", from: 87},
		{name: "one too far", scenario: limited, tamper: every(100, 51), kind: "too far", from: 100},
		{name: "three in just over a second", scenario: limited + excused, tamper: every(31, 50)},
		{name: "events", scenario: limited + event(0.1, "teleport = [900, 0, 9]") + event(0.2, "fly = true") + event(0.3, "fly = false")},
	})
}

func TestInputOnce(t *testing.T) {
	running := field(1) + player(run)
	at30 := func(change func(*sim.Row)) func(*sim.Row) { return on(server, 30, 30, change) }
	tell(t, "input-once", []story{
		{name: "run twice", scenario: running, tamper: at30(func(r *sim.Row) { r.Ran++ }), kind: "run twice", from: 30},
		{name: "lost", scenario: running, tamper: at30(func(r *sim.Row) { r.Move++ }), kind: "lost", from: 30},
		{name: "out of order", scenario: running, tamper: at30(func(r *sim.Row) { r.Move -= 2 }), kind: "out of order", from: 30},
		{name: "run for longer", scenario: running, tamper: at30(func(r *sim.Row) { r.Dt += 2 * time.Millisecond }), kind: "other length", from: 30},
		{name: "with a stale input", scenario: running, tamper: at30(func(r *sim.Row) { r.Input.Jump = true }), kind: "other input", from: 30},
		{
			name:     "a link that loses, repeats and reorders",
			scenario: field(4) + player(run) + "hz = 144\nlink = {delay_ms = 80, jitter_ms = 70, loss = 0.2, duplicate = 0.3, outages = [[1.0, 3.2]]}\n",
		},
	})
}

func TestProxyPath(t *testing.T) {
	turning := field(3) + player("{time = 0, yaw = 170}, {time = 2, yaw = -170}") + watcher
	facing := func(yaw float64) func(*sim.Row) { return func(r *sim.Row) { r.Rot = geom.YawQuat(yaw) } }
	tell(t, "proxy-path", []story{
		{name: "an old snapshot", scenario: turning, tamper: on("b", 40, 40, func(r *sim.Row) { r.Move -= 9 }), kind: "back in time", node: "b", from: 40},
		{name: "through 0° from 170° to −170°", scenario: turning, tamper: on("b", 123, 123, facing(85)), kind: "long way round", from: 123},
		{name: "through 180°", scenario: turning, tamper: on("b", 123, 123, facing(180))},
		{name: "snapshots that overtake each other", scenario: turning + "link = {delay_ms = 150, jitter_ms = 140}\n"},
	})
}

// windy is a game with a wind that rises from 0.1 s on. It counts the time in its state, or else in its world.
func windy(inWorld bool) *sim.Game {
	type world struct{ steps int }
	return netcode.NewGame(sim.Mover[*world, toy.Puck]{
		Name: "windy", Traits: toy.Mover().Traits,
		NewWorld: func(*sim.Level, sim.Settings) (*world, error) { return &world{}, nil },
		Spawn:    func(*world, *sim.Player) toy.Puck { return toy.Puck{} },
		Pose:     func(_ *world, p *toy.Puck) sim.Pose { return sim.Pose{Pos: p.Pos} },
		Step: func(w *world, p *toy.Puck, _ *sim.Move) {
			count := &p.Steps
			if inWorld {
				count = &w.steps
			}
			if *count++; *count > 6 {
				p.Pos.X++
			}
		},
	})
}

func TestRestore(t *testing.T) {
	for _, inWorld := range []bool{false, true} {
		game := windy(inWorld)
		report, err := props.Run(t.Context(), game, parse(t, game, "seconds = 1\n"+player(stand)), props.Options{Only: []string{"restore"}})
		if err != nil {
			t.Fatal(err)
		}
		if !inWorld {
			if got := outcome(report, "restore"); got.Status != props.Passed {
				t.Errorf("with all in the state, restore is %+v: %v", got, report.Findings)
			}
			continue
		}
		// The first sample is at 0.35 s, the start of tick 21.
		if f := report.Findings; len(f) == 0 || f[0].Tick != 21 || f[0].Field != "pos.x" || !strings.Contains(f[0].Cause, "outside the declared state") {
			t.Errorf("findings = %+v", f)
		}
	}
}
