package body_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// displaced has the server move a body that floats still, so that the packet reaches the client in the tick from 1.05 s.
func displaced(by float64) string {
	return fmt.Sprintf("seconds = 4%s%s%sat = [0, 0, 100]\nsync = \"unreal\"\n%s[[event]]\ntime = 1\nentity = \"b\"\nteleport = [%v, 0, 100]\n",
		floor, watcher, ball, floating, by)
}

func TestUnrealRestoresTwentyCentimetresAndSnapsThirty(t *testing.T) {
	// Each tick closes 100/60² of the error, so 20 cm is under 1 cm after ln 20 / −ln(35/36) = 107 ticks.
	slow := play(t, displaced(20))["a/b"]
	near(t, "the time to restore 20 cm", slow.first("restored", 1.05)-1.05, 1.8, 0.02)
	if at := slow.first("hard-snapped", 0); !math.IsNaN(at) {
		t.Errorf("20 cm was snapped at %v s", at)
	}
	if end := slow.last(); end.Mode != sim.Asleep || end.Pos != geom.V(20, 0, 100) {
		t.Errorf("it ends %s at %v", end.Mode, end.Pos)
	}
	failing := play(t, displaced(30))["a/b"]
	near(t, "the time to snap 30 cm", failing.first("hard-snapped", 0)-1.05, 0.52, 0.02)
	near(t, "the error time on the way", failing.at(1.05+0.3).ErrorTime, 0.3, 0.02)
}

func TestUnrealSnapsAtOnceOnlyPastItsDistance(t *testing.T) {
	near(t, "the time to snap 401 cm", play(t, displaced(401))["a/b"].first("hard-snapped", 0)-1.05, 0, 0.02)
	near(t, "the time to snap 399 cm", play(t, displaced(399))["a/b"].first("hard-snapped", 0)-1.05, 0.52, 0.02)
}

func TestEveryStrategyButNoneEndsWithinAWireStep(t *testing.T) {
	const match = "seconds = 8" + floor + watcher + "[[player]]\nname = \"late\"\nat = [0, 3000, 2.15]\njoin = 6\nlink = \"bad\"\n" +
		crate + "at = [0.3, 0.4, 80]\nvelocity = [333, 100, 0]\nspin = [200, 0, 100]\n" +
		"[[event]]\ntime = 2.5\nentity = \"b\"\nimpulse = [70, 0, 0]\n"
	for _, sync := range game.Strategies {
		for decimals, step := range []float64{1, 0.1, 0.01} {
			// The outage swallows the last shove, the body's falling asleep, and a second more.
			all := play(t, match, "body.b.sync="+sync, fmt.Sprint("tuning.location_precision=", decimals),
				"player.a.link={delay_ms = 50, loss = 0.3, outages = [[2.4, 4.5]]}", "counter_start=4292000000")
			server := all["server/b"].last()
			if all["server/b"].at(3.5).Mode != sim.Asleep {
				t.Fatal("the body is still awake at the end of the outage")
			}
			for _, client := range []string{"a/b", "late/b"} {
				end := all[client].last()
				if agrees := end.Pos.Dist(server.Pos) <= step && end.Mode == sim.Asleep; agrees != (sync != "none") {
					t.Errorf("%s, step %v: %s ends %s, %v cm off", sync, step, client, end.Mode, end.Pos.Dist(server.Pos))
				}
			}
		}
	}
}

func TestAKickThatOnlyTheClientSawIsUndone(t *testing.T) {
	// The server drops the moves of the outage, and has put the pawn elsewhere by the time it hears again.
	const match = "seconds = 6" + floor + "[[player]]\nname = \"a\"\nat = [-300, 0, 2.15]\n" +
		"link = {delay_ms = 20, outages = [[0.9, 2.5]]}\nscript = [{time = 1, forward = 1}, {time = 1.6, forward = 0}]\n" +
		ball + "at = [0, 0, 20]\n[[event]]\ntime = 0.95\nentity = \"a\"\nteleport = [0, 2000, 2.15]\n"
	for _, sync := range []string{"unreal", "aged"} {
		all := play(t, match, "body.b.sync="+sync)
		near(t, "the way that the server's ball went", all["server/b"].last().Pos.X, 0, 0)
		if x := all["a/b"].at(1.62).Pos.X; x < 20 {
			t.Errorf("%s: the client's ball was kicked only %v cm", sync, x)
		}
		near(t, sync+": the error at the end", all["a/b"].last().Pos.Dist(all["server/b"].last().Pos), 0, 1)
	}
}

func TestAgedSnapsABodyThatIsBlocked(t *testing.T) {
	// During the outage the server's ball is flung over a wall, which the client's then presses against.
	rows := play(t, "seconds = 7"+floor+"[[box]]\nmin = [100, -500, 0]\nmax = [110, 500, 100]\n"+watcher+
		crate+"at = [0, 0, 30]\nrestitution = 0\n[[event]]\ntime = 1\nentity = \"b\"\nimpulse = [180, 0, 650]\n",
		"player.a.link={delay_ms = 50, outages = [[0.9, 4.99]]}")["a/b"]
	near(t, "the time of the snap", rows.first("hard-snapped", 0), 5.05+0.5, 0.2)
	if end := rows.last(); end.Pos.X < 110 || end.Mode != sim.Asleep {
		t.Errorf("it ends %s at %v", end.Mode, end.Pos)
	}
}
