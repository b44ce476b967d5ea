package props_test

import (
	"testing"
	"time"

	"github.com/retick/retick/sim"
)

// A game that declares its handling is predicted to 0.02 cm/s and 0.002 cm. These faults are in a match's last row, or in
// what the game declares.

func lastRow(change func(*sim.Row, float64)) func(float64) func(*sim.Row) {
	return during(server, 29, 29, change)
}

func handles(change func(*sim.Handling, float64)) func(float64, *sim.Traits) {
	return func(size float64, traits *sim.Traits) { change(&traits.Handling, size) }
}

func TestFlight(t *testing.T) {
	falling := field(0.5) + playerAt("a", 0, 0, 900, stand)
	thrown := falling + event(0.1, "impulse = [1000, 0, 0]")
	// A jump of 420 cm/s meets the roof 20 cm up, in tick 3.
	bumping := field(0.1) + box(-900, -900, 198, 900, 900, 300) + player("{time = 0, jump = true}")
	tryEdges(t, "flight", []edge{
		// A tick is a 60th of a second, so 0.02 cm/s is 1.2 cm/s².
		{name: "too much gravity", scenario: falling, kind: "gravity", inside: 979, past: 978.6, declare: func(g float64, t *sim.Traits) { t.Gravity = g }},
		{name: "too little", scenario: falling, kind: "gravity", inside: 981, past: 981.4, declare: func(g float64, t *sim.Traits) { t.Gravity = g }},
		{name: "drag on a throw", scenario: thrown, kind: "too slow", inside: 0.019, past: 0.021, plant: lastRow(func(r *sim.Row, v float64) { r.Vel.X -= v })},
		{name: "a move that is not its velocity", scenario: thrown, kind: "distance", inside: 0.0019, past: 0.0021, plant: lastRow(func(r *sim.Row, z float64) { r.Pos.Z += z })},
		{
			name: "a ceiling that doesn't end the rise", scenario: bumping, kind: "rises under a ceiling", past: 1,
			plant: whenever(on(server, 3, end, func(r *sim.Row) { r.Pos.Z, r.Vel.Z = 21.9, 420-980*r.Time.Seconds() })),
		},
	})
}

func TestResponse(t *testing.T) {
	running := field(0.5) + player(run)
	pool := box(-900, -900, 0, 900, 900, 900) + "kind = \"water\"\n"
	swimming := field(0.5) + pool + playerAt("a", 0, 0, 400, "{time = 0, forward = 0.1}")
	sliding := field(0.5) + sheet(34.1, 0, 34.1, 900) + player("{time = 0, forward = 1, yaw = 45}")
	pushing := field(0.5) + box(34.1, -900, 0, 900, 900, 900) + box(-900, 34.1, 0, 900, 900, 900) + player("{time = 0, forward = 1, yaw = 45}")
	speed := lastRow(func(r *sim.Row, v float64) { r.Vel.X += v })
	tryEdges(t, "response", []edge{
		{name: "slow", scenario: running, kind: "too slow", inside: -0.019, past: -0.021, plant: speed},
		{name: "fast", scenario: running, kind: "too fast", inside: 0.019, past: 0.021, plant: speed},
		{name: "aside", scenario: running, kind: "wrong way", inside: 0.019, past: 0.021, plant: lastRow(func(r *sim.Row, v float64) { r.Vel.Y = v })},
		{name: "with no input", scenario: field(0.5) + player(stand), kind: "too fast", inside: 0.019, past: 0.021, plant: speed},
		// A tick of 4096 cm/s² gives about 64 cm/s, of which 0.02 is a part in 3200.
		{name: "sluggish", scenario: running, kind: "too slow", inside: 4097, past: 4098, declare: handles(func(h *sim.Handling, a float64) { h.Acceleration = a })},
		// It reaches 185 cm/s, and 0.02 of that in a tick is 0.0065 a second.
		{name: "thick water", scenario: swimming, kind: "too slow", inside: 0.295, past: 0.29, declare: handles(func(h *sim.Handling, k float64) { h.FluidDrag = k })},
		// Where a wall is met within a tick is unknown: half a substep of input and one of drag are about 37 cm/s.
		{name: "a wall takes only what goes into it", scenario: sliding, kind: "too slow", inside: 30, past: 60, plant: lastRow(func(r *sim.Row, v float64) { r.Vel.Y -= v })},
		// One tick of input is 68.3 cm/s.
		{name: "a corner adds no speed", scenario: pushing, kind: "gains speed", inside: -68, past: -68.5, plant: speed},
		{name: "a cap", scenario: running, kind: "top speed", inside: 0.019, past: 0.021, plant: lastRow(func(r *sim.Row, v float64) { r.Cap -= v })},
		// It has a tenth of a second, or six ticks, from tick 6.
		{
			name: "standing up", scenario: field(0.5) + player("{time = 0, crouch = true}, {time = 0.1, crouch = false}"), kind: "crouch", inside: 10, past: 14,
			plant: func(until float64) func(*sim.Row) {
				return on(server, 0, int64(until), func(r *sim.Row) { r.Height, r.Cap = 100, 300 })
			},
		},
	})
}

func TestJump(t *testing.T) {
	const press = "{time = 0}, {time = 0.2, jump = true}"
	jumpSpeed := func(v float64, t *sim.Traits) { t.JumpSpeed = v }
	stays := func(r *sim.Row) { r.Mode, r.Pos.Z, r.Vel.Z = sim.Walking, 2.15, 0 }
	tryEdges(t, "jump", []edge{
		{name: "low", scenario: field(0.5) + player(press), kind: "take-off", inside: 420.019, past: 420.021, declare: jumpSpeed},
		{name: "high", scenario: field(0.5) + player(press), kind: "take-off", inside: 419.981, past: 419.979, declare: jumpSpeed},
		{name: "a press that does nothing", scenario: field(0.5) + player(press), kind: "no jump", past: 1, plant: whenever(on(server, 0, end, stays))},
		{
			name: "a second jump in the air", scenario: field(0.5) + player(press), kind: "unasked", inside: 0.019, past: 0.021,
			plant: lastRow(func(r *sim.Row, v float64) { r.Vel.Z += v }),
		},
	})
}

func TestEventEffect(t *testing.T) {
	falling := field(0.5) + playerAt("a", 0, 0, 900, stand)
	// This is the start of tick 29.
	const last = 29 * (1.0 / 60) * 0.999
	buffed := field(0.5) + player(run) + event(0.1, "buff = {speed = 2, acceleration = 1, seconds = 0.2}")
	capFor := func(ticks float64) func(*sim.Row) {
		return func(r *sim.Row) {
			if lasted := r.Time - 100*time.Millisecond; r.Node == server && lasted > 0 {
				if r.Cap = 600; lasted.Seconds() < ticks/60 {
					r.Cap = 1200
				}
			}
		}
	}
	tryEdges(t, "event-effect", []edge{
		{
			name: "an impulse", scenario: falling + event(last, "impulse = [500, 0, 0]"), kind: "impulse", inside: 0.019, past: 0.021,
			plant: lastRow(func(r *sim.Row, v float64) { r.Vel.X -= v }),
		},
		// It may settle by the floor gap and its tolerance, 2.9 cm, and by half a centimetre more.
		{
			name: "a teleport", scenario: falling + event(last, "teleport = [500, 0, 900]"), kind: "teleport", inside: 3.4, past: 3.6,
			plant: lastRow(func(r *sim.Row, x float64) { moved(r, x, 0) }),
		},
		// The buff lasts 12 ticks, and the cap may show it in the last or not.
		{name: "a buff that ends early", scenario: buffed, kind: "top speed", inside: 11.5, past: 10.5, plant: capFor},
		{name: "or late", scenario: buffed, kind: "top speed", inside: 11.5, past: 13.5, plant: capFor},
	})
}
