package props_test

import (
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestFacingAndBanks(t *testing.T) {
	turns := lastRow(func(r *sim.Row, by float64) { r.Rot = geom.YawQuat(r.Rot.Yaw() + by) })
	// The water is 300 deep, and the swimmer's centre 62 under its surface.
	bank := func(seconds, top float64) string {
		return field(seconds) + box(-900, -900, 0, 35, 900, 300) + "kind = \"water\"\n" + box(35, -900, 0, 900, 900, top) + playerAt("a", 0, 0, 150, run)
	}
	tryEdges(t, "response", []edge{
		{name: "a runner's heading", scenario: field(0.5) + player("{time = 0, forward = 1, yaw = 30}"), kind: "heading", inside: 0.009, past: 0.011, plant: turns},
		{name: "a rider that is not turned enough", scenario: "seconds = 0.5\n" + lift + player(stand), kind: "heading", inside: -0.009, past: -0.011, plant: turns},
		// It has 1.2 s, and the 0.29 s in which it swims half its height: 90 ticks.
		{
			name: "time to climb a bank", scenario: bank(1.6, 320), kind: "stays in the water", inside: 6, past: 4,
			plant: func(from float64) func(*sim.Row) {
				return on(server, 0, end, func(r *sim.Row) {
					r.Pos, r.Vel, r.Mode, r.Cap, r.Base, r.Via = geom.V(0.9, 0, 150), geom.Vec3{}, sim.Swimming, 300, "", nil
					if r.Tick < int64(from) {
						r.Input.Forward = 0
					}
				})
			},
		},
		// A foothold may be 2.9 cm below the feet.
		{
			name: "a bank that is too high", scenario: bank(0.5, 334), kind: "wrong way", inside: 31.2, past: 31,
			declare: func(cm float64, t *sim.Traits) { t.MaxStep = cm },
		},
	})
}

func TestDeclaredPawnsMeet(t *testing.T) {
	behind := field(0.5) + player(run) + playerAt("b", 72, 0, 2.15, run) + "weapon_penalty = 0.5\n"
	atStill := field(0.5) + player(run) + playerAt("b", 100, 0, 2.15, stand)
	tryEdges(t, "pawn-overlap", []edge{
		// Of its 286 cm/s, a tick's input and drag may take 96, the turn of the line between them 81, and a stop 10.
		{name: "the closing speed", scenario: behind, kind: "stopped short", inside: 102, past: 96, plant: lastRow(func(r *sim.Row, v float64) { r.Vel.X = v })},
		// It follows at the other's step of 4.9 cm and a skin.
		{name: "into one that moves", scenario: behind, kind: "into another pawn", inside: 5.9, past: 6.1, plant: lastRow(func(r *sim.Row, x float64) { moved(r, x, 0) })},
		{name: "into a proxy", scenario: atStill, kind: "into another pawn", inside: 1, past: 1.2, plant: during("a", 29, 29, func(r *sim.Row, x float64) { moved(r, x, 0) })},
	})
}

func TestAProxySteersAsDeclared(t *testing.T) {
	steering := func(change func(*sim.Steering, float64)) func(float64, *sim.Traits) {
		return func(size float64, t *sim.Traits) { change(&t.Proxies.Steering, size) }
	}
	silent := field(1.2) + player(run) + watcher + "link = {down = {outages = [[0.3, 1.2]]}}\n"
	tryEdges(t, "proxy-follows", []edge{
		// A step may be off by a tenth of the change that is declared.
		{name: "weak brakes", scenario: field(1) + player(dash) + watcher, kind: "steering", inside: 8.8, past: 9, declare: steering(func(s *sim.Steering, k float64) { s.Friction = k })},
		{name: "strong brakes", scenario: field(1) + player(dash) + watcher, kind: "steering", inside: 7.3, past: 7.2, declare: steering(func(s *sim.Steering, k float64) { s.Friction = k })},
		{
			name: "running on for too long", scenario: silent, kind: "steering", inside: 490, past: 475,
			declare: steering(func(s *sim.Steering, ms float64) { s.For = time.Duration(ms) * time.Millisecond }),
		},
	})
}

func TestRollingRidingAndSteering(t *testing.T) {
	// 300 cm/s is 859°/s for a ball of 20.
	rolling := field(0.5) + "[[body]]\nname = \"a\"\nsphere = 20\nat = [0, 0, 20]\nvelocity = [300, 0, 0]\nspin = [0, 859.4, 0]\n"
	resistance := func(share float64, t *sim.Traits) { t.Bodies.RollingResistance = share }
	carried := "seconds = 0.3\n" + slider + "[[body]]\nname = \"a\"\nbox = [90, 90, 10]\nat = [0, 0, 5]\n"
	driven := field(0.6) + "[[body]]\nname = \"a\"\nbox = [200, 100, 40]\nat = [0, 0, 20]\ndriver = \"b\"\n" + playerAt("b", 0, 2000, 2.15, "{time = 0, right = 1}")
	stacked := field(1) + ball
	tryEdges(t, "momentum", []edge{
		// A tick's weight is 16.3 cm/s, of which 0.03 is resisted, and 0.19 cm/s may be wrong with its damping.
		{name: "too much resistance", scenario: rolling, kind: "wrong spin", inside: 0.02, past: 0.017, declare: resistance},
		{name: "too little", scenario: rolling, kind: "rolls too freely", inside: 0.08, past: 0.09, declare: resistance},
		{name: "a floor that moves", scenario: carried, kind: "no friction", inside: 0.65, past: 0.68, declare: func(mu float64, t *sim.Traits) { t.Bodies.Friction = mu }},
		// It turns at 115°/s, and may be a quarter over what is asked.
		{name: "oversteering", scenario: driven, kind: "steering", inside: 96, past: 70, declare: func(rate float64, t *sim.Traits) { t.Bodies.Steering = rate }},
		{
			name: "asleep with nothing under it", scenario: stacked, kind: "asleep in the air", inside: 55, past: 52,
			plant: func(from float64) func(*sim.Row) { return on(server, int64(from), end, shift(0, 0, 50)) },
		},
	})
}

func TestTheSurfaceEndsARise(t *testing.T) {
	floating := field(0.5) + box(-900, -900, 0, 900, 900, 300) + "kind = \"water\"\n" + playerAt("a", 0, 0, 200, "{time = 0, forward = 1, pitch = 60}")
	tryEdges(t, "response", []edge{
		{name: "afloat", scenario: floating, kind: "pushes into a wall", inside: 0.019, past: 0.021, plant: lastRow(func(r *sim.Row, v float64) { r.Vel.Z = v })},
	})
}

func TestAVisitIsAnnouncedOnce(t *testing.T) {
	// The client has run through the pad by the time that it hears of the event, and replays the whole visit.
	through := field(1) + box(250, -200, 0, 251, 200, 200) + "kind = \"trigger\"\n" + player(run) + "link = {delay_ms = 200}\n" + event(0.6, "weapon_penalty = 0")
	tryEdges(t, "notices", []edge{{
		name: "in a replay", scenario: through, kind: "announced twice", past: 1,
		plant: whenever(on("a", 0, end, func(r *sim.Row) {
			r.Events = slices.Clone(r.Events)
			for i := range r.Events {
				r.Events[i].Repeat = false
			}
		})),
	}})
}
