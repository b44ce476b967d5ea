package body_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const (
	gravity  = 980.0
	undamped = "linear_damping = 0\nangular_damping = 0\n"
)

func TestFreeFlightIsExactAtAnyRate(t *testing.T) {
	for _, hz := range []string{"20", "60", "144"} {
		end := play(t, "seconds = 1"+ball+"at = [0, 0, 0]\nvelocity = [100, 0, 500]\n"+undamped, "server.hz="+hz)["server/b"].last()
		near(t, "the distance from the parabola", end.Pos.Dist(geom.V(100, 0, 500-gravity/2)), 0, 1e-6)
	}
}

func TestDampingIsExponential(t *testing.T) {
	end := play(t, "seconds = 1"+ball+"at = [0, 0, 0]\nvelocity = [100, 0, 0]\nspin = [0, 0, 90]\n"+
		"gravity = false\nlinear_damping = 2\nangular_damping = 1\n")["server/b"].last()
	near(t, "the speed", end.Vel.X, 100*math.Exp(-2), 1e-6)
	near(t, "the spin", end.Spin.Z, 90*math.Exp(-1), 1e-6)
}

func TestABounceKeepsTheSquareOfRestitutionOfItsHeight(t *testing.T) {
	for _, e := range []float64{0, 0.5, 0.9} {
		peak := 0.0
		for _, row := range play(t, fmt.Sprintf("seconds = 2%s%sat = [0, 0, 510]\nrestitution = %v\n%s", floor, ball, e, undamped))["server/b"][60:] {
			peak = max(peak, row.Pos.Z-20)
		}
		near(t, "the second peak", peak, 490*e*e, 0.1)
	}
}

func TestASlidingCrateStopsWhereFrictionSays(t *testing.T) {
	for _, friction := range []float64{0.2, 0.5} {
		end := play(t, fmt.Sprintf("seconds = 4%s%sat = [0, 0, 30]\nvelocity = [300, 400, 0]\nfriction = %v\n%s", floor, crate, friction, undamped))["server/b"].last()
		near(t, "the slide", end.Pos.Dist(geom.V(0.6, 0.8, 0).Scale(500*500/(2*friction*gravity)).Add(geom.V(0, 0, 30))), 0, 3)
		near(t, "the yaw", end.Rot.Yaw(), 0, 0.1)
	}
}

func TestASlidingBallRollsOnAtFiveSeventhsOfItsSpeed(t *testing.T) {
	end := play(t, "seconds = 1"+floor+ball+"at = [0, 0, 20]\nvelocity = [700, 0, 0]\n"+undamped, "tuning.rolling_resistance=0")["server/b"].last()
	near(t, "the speed", end.Vel.X, 500, 0.1)
	near(t, "the speed of its rim", geom.Radians(end.Spin.Y)*20, 500, 0.1)
}

func TestACrateHoldsOnASlopeUntilItIsSteeperThanFriction(t *testing.T) {
	for slope, holds := range map[float64]bool{0.45: true, 0.55: false} {
		ramp := fmt.Sprintf("\n[[polygon]]\npoints = [[-2000, -500, %[1]v], [2000, -500, %[2]v], [2000, 500, %[2]v], [-2000, 500, %[1]v]]\n", 2000*slope, -2000*slope)
		end := play(t, "seconds = 3"+ramp+"[[body]]\nname = \"b\"\nbox = [60, 60, 10]\nat = [0, 0, 22]\nrestitution = 0\nfriction = 0.5\n"+
			"[[event]]\ntime = 1\nentity = \"b\"\nimpulse = [0, 0, -1]\n")["server/b"].last()
		if holds && end.Vel.Len() > 30 || !holds && end.Vel.Len() < 100 {
			t.Errorf("on a slope of %v the crate ends at %v cm/s", slope, end.Vel.Len())
		}
	}
}

func TestACollisionSharesMomentumByMass(t *testing.T) {
	for _, shape := range []string{"sphere = 20", "box = [40, 40, 40]"} {
		all := play(t, "seconds = 1"+ball+"at = [0, 0, 0]\nvelocity = [400, 0, 0]\nmass = 1\nrestitution = 1\n"+floating+
			"[[body]]\nname = \"c\"\n"+shape+"\nat = [290, 0, 0]\nmass = 3\n"+floating)
		near(t, "the light one's velocity", all["server/b"].last().Vel.X, -200, 0.1)
		near(t, "the heavy one's velocity", all["server/c"].last().Vel.X, 200, 0.1)
	}
}

func TestForcesAndTorquesActThroughMassAndInertia(t *testing.T) {
	// A 10 kg cube of 60 cm has a moment of 6000 kg·cm².
	rows := play(t, "seconds = 2"+crate+"at = [0, 0, 0]\nyaw = 90\n"+floating+
		"forces = [{time = 0, force = [1000, 0, 0], local = true}, {time = 1, torque = [0, 0, 6000]}]\n")["server/b"]
	near(t, "the velocity's error", rows.last().Vel.Dist(geom.V(0, 100, 0)), 0, 1e-6)
	near(t, "the spin", rows.last().Spin.Z, geom.Degrees(1), 1e-6)
}

func TestADriversInputActsOnceItHasCrossedTheLink(t *testing.T) {
	rows := play(t, "seconds = 2"+floor+watcher+"script = [{time = 1, forward = 1, right = 0.5}]\n"+
		crate+"at = [0, 0, 100]\ndriver = \"a\"\nthrust = 600\nsteering = 20\n"+floating, "player.a.link={delay_ms = 200}")["server/b"]
	near(t, "the speed before the input arrives", rows.at(1.2).Vel.Len(), 0, 0)
	near(t, "the speed at the end", rows.last().Vel.Len(), 600*0.8, 11)
	near(t, "the rate of turn", rows.last().Spin.Z, -10, 0.2)
}

func TestBodiesSlideOverTheSeamsOfAFloor(t *testing.T) {
	var tiles strings.Builder
	for x := -100; x < 2200; x += 50 {
		fmt.Fprintf(&tiles, "\n[[box]]\nmin = [%d, -100, -10]\nmax = [%d, 100, 0]\n", x, x+50)
	}
	for _, b := range []string{ball + "at = [0, 0, 20]\n", crate + "at = [0, 0, 30]\n", crate + "at = [0, 0, 30]\nyaw = 20\n"} {
		rows := play(t, "seconds = 1"+tiles.String()+b+"velocity = [2000, 0, 0]\nfriction = 0\n"+undamped)["server/b"]
		near(t, "the velocity lost", rows.last().Vel.Dist(geom.V(2000, 0, 0)), 0, 0.1)
	}
}

func TestAThrownBallRestsWithinHalfAMinute(t *testing.T) {
	if end := play(t, "seconds = 30"+floor+ball+"at = [-20000, 0, 150]\nvelocity = [3000, 0, 1500]\n")["server/b"].last(); end.Mode != sim.Asleep {
		t.Errorf("it still moves at %v cm/s", end.Vel.Len())
	}
}

func stack(count int) string {
	text := floor
	for i := range count {
		text += fmt.Sprintf("[[body]]\nname = \"c%d\"\nbox = [50, 50, 50]\nat = [%d, 0, %d]\nyaw = %d\n", i, i%2*3, 25+52*i, 7*i)
	}
	return text
}

func TestAStackSleepsStandingAtAnyRate(t *testing.T) {
	for _, hz := range []string{"30", "60", "144"} {
		all := play(t, "seconds = 2"+stack(5), "server.hz="+hz)
		for i := range 5 {
			if end := all[fmt.Sprint("server/c", i)].last(); end.Mode != sim.Asleep || end.Pos.Dist(geom.V(float64(i%2*3), 0, float64(25+50*i))) > 1.5 {
				t.Errorf("at %s Hz crate %d ends %s at %v", hz, i, end.Mode, end.Pos)
			}
		}
	}
}

func TestASleepingStackFallsWhenItsFootIsTakenAway(t *testing.T) {
	all := play(t, "seconds = 4"+stack(3)+"[[event]]\ntime = 2\nentity = \"c0\"\nteleport = [500, 0, 25]\n", "body.*.restitution=0")
	if mode := all["server/c2"].at(1.9).Mode; mode != sim.Asleep {
		t.Fatalf("the top crate is %s before", mode)
	}
	near(t, "the top crate's height", all["server/c2"].last().Pos.Z, 75, 0.5)
}

func TestNothingPassesThroughAThinWall(t *testing.T) {
	const wall = "\n[[polygon]]\npoints = [[500, -9000, -9000], [500, 9000, -9000], [500, 9000, 9000], [500, -9000, 9000]]\n"
	for _, shape := range []string{"sphere = 1", "sphere = 20", "box = [1, 1, 1]", "box = [2, 200, 30]"} {
		for _, speed := range []int{1000, 10000, 100000} {
			text := fmt.Sprintf("seconds = 0.6%s[[body]]\nname = \"b\"\n%s\nat = [0, 0, 0]\nvelocity = [%d, 0, 0]\nspin = [900, 700, 0]\n", wall, shape, speed)
			for _, row := range play(t, text)["server/b"] {
				if row.Pos.X >= 500 {
					t.Fatalf("%s at %d cm/s is through at tick %d", shape, speed, row.Tick)
				}
			}
		}
	}
}

func TestMovingBoxesCarryBodies(t *testing.T) {
	const platform = "\n[[box]]\nmin = [-300, -300, -20]\nmax = [300, 300, 0]\n"
	lifted := play(t, "seconds = 3"+platform+"path = [{time = 0, offset = [0, 0, 0]}, {time = 1, offset = [0, 0, 0]}, {time = 5, offset = [0, 0, 160]}]\n"+
		crate+"at = [0, 0, 30]\n")["server/b"]
	if lifted.at(0.9).Mode != sim.Asleep {
		t.Error("the crate is awake on a lift that stands still")
	}
	near(t, "the height on the lift", lifted.last().Pos.Z, 110, 0.2)
	turned := play(t, "seconds = 3"+platform+"spin = 30\n"+crate+"at = [100, 0, 30]\n")["server/b"].last()
	near(t, "the distance from its place on the turntable", turned.Pos.Dist(geom.V(0, 100, 30)), 0, 5)
}

func TestAPawnKicksABallAndIsNotSlowed(t *testing.T) {
	const runner = "seconds = 1.2" + floor + "[[player]]\nname = \"a\"\nat = [-500, 0, 2.15]\nscript = [{time = 0, forward = 1}]\n"
	alone, all := play(t, runner), play(t, runner+ball+"at = [0, 0, 20]\nfriction = 0\n"+undamped)
	pawn := all["server/a"].last()
	if pawn.Pos != alone["server/a"].last().Pos {
		t.Errorf("the ball changed the pawn's run")
	}
	near(t, "the ball's speed", all["server/b"].last().Vel.X, 1.5*pawn.Vel.X, 10)
	ghost := play(t, runner+"collide_actors = false\n"+ball+"at = [0, 0, 20]\n")
	near(t, "the way that a pawn without collision kicks it", ghost["server/b"].last().Pos.X, 0, 0)
}

func TestAPawnCannotPushWhatItsForceCannotSlide(t *testing.T) {
	const match = "seconds = 1.5" + floor + "[[player]]\nname = \"a\"\nat = [-400, 0, 2.15]\nscript = [{time = 0, forward = 1}]\n" +
		"[[body]]\nname = \"b\"\nbox = [200, 200, 100]\nat = [0, 0, 50]\n"
	if light := play(t, match)["server/b"].last(); light.Pos.X < 400 {
		t.Errorf("a light crate went only %v cm", light.Pos.X)
	}
	near(t, "the way that ten tonnes went", play(t, match+"mass = 10000\n")["server/b"].last().Pos.X, 0, 0.1)
}

func TestABodyPutInsideABlockComesOut(t *testing.T) {
	near(t, "its height", play(t, "seconds = 1"+floor+ball+"at = [0, 0, -45]\n")["server/b"].last().Pos.Z, 20, 0.1)
}

func TestLeavingTheWorldIsAnError(t *testing.T) {
	sc := parse(t, game, "seconds = 1"+ball+"at = [99999000, 0, 0]\nvelocity = [10000, 0, 0]\n")
	err := replay.Run(t.Context(), game, sc, replay.Options{}, recorder.SinkFunc(func(*recorder.Entry) error { return nil }))
	if err == nil || !strings.Contains(err.Error(), `body "b" has left the world`) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkStackOfFiveKeptAwake(b *testing.B) {
	sc := parse(b, game, "seconds = 10"+stack(5), "tuning.sleep_seconds=100")
	for b.Loop() {
		eachEntry(b, game, sc, replay.Options{}, func(*recorder.Entry) {})
	}
}
