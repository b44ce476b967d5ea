package props_test

import (
	"math"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestFinite(t *testing.T) {
	tell(t, "finite", []story{
		{
			name: "NaN position", scenario: field(1) + player(run), kind: "not finite", from: 20,
			tamper: on(server, 20, end, shift(0, math.NaN(), 0)),
		},
		{
			name: "infinite field of the game's own", scenario: field(1) + player(run), kind: "not finite", node: "a", from: 7,
			tamper: on("a", 7, 7, func(r *sim.Row) { r.Extra = sim.Fields{sim.Number("fuel", math.Inf(1))} }),
		},
		{name: "falling out of the level", scenario: "seconds = 8\n" + box(-50, -50, -20, 50, 50, 0) + player(run)},
	})
}

func TestNoPenetration(t *testing.T) {
	pressed := field(1) + wall + player(run) + watcher
	buried := field(2) + box(-3000, -3000, -3000, 3000, 3000, 3000) + player(stand)
	press := "[[box]]\nmin = [-900, -900, 200]\nmax = [900, 900, 900]\n" +
		"path = [{time = 0, offset = [0, 0, 0]}, {time = 1, offset = [0, 0, -150]}, {time = 2, offset = [0, 0, 0]}]\n"
	tell(t, "no-penetration", []story{
		{name: "authority in a wall", scenario: pressed, tamper: on(server, 50, 50, shift(0.25, 0, 0)), kind: "overlap", from: 50},
		{name: "proxy in the floor", scenario: pressed, tamper: on("b", 31, 31, shift(0, 0, -3)), kind: "overlap", node: "b", from: 31},
		{name: "in a moving box", scenario: "seconds = 1\n" + lift + player(stand), tamper: on(server, 40, 40, shift(0, 0, -3)), kind: "overlap", from: 40},
		{name: "body in the floor", scenario: field(1) + ball, tamper: on(server, 40, 40, shift(0, 0, -2)), kind: "overlap", from: 40},
		{
			name: "left wholly inside a box", scenario: buried, kind: "left inside", from: 29, to: 31,
			tamper: on(server, 0, end, func(r *sim.Row) { r.Pos = geom.Vec3{} }),
		},
		{name: "touching a wall", scenario: pressed, tamper: on(server, 40, end, shift(0.15, 0, 0))},
		{name: "teleported into a wall", scenario: field(1) + wall + player(stand) + event(0.2, "teleport = [190, 0, 2.15]")},
		{name: "crushed by a press", scenario: field(2.5) + press + player(stand) + watcher},
		{name: "one of two has collision off", scenario: field(1) + wall + player(run) + "collide_world = false\n" + watcher},
	})
}

func TestNoTunnelling(t *testing.T) {
	// With dt = 0.1 s and twenty times the speed, a pawn covers metres between two rows.
	fast := "hz = 10\n" + event(0, "buff = {acceleration = 20, speed = 20, seconds = 9}")
	pillar := box(1000, -30, 0, 1060, 30, 400)
	tell(t, "no-tunnelling", []story{
		{
			name: "through a sheet", scenario: field(1) + wall + player(run), kind: "through a surface", from: 50,
			tamper: on(server, 50, end, shift(68.2, 0, 0)),
		},
		{
			name: "through the floor", scenario: field(1) + player(stand), kind: "through a surface", from: 9,
			tamper: on(server, 9, end, shift(0, 0, -300)),
		},
		{
			name: "through a moving box", scenario: "seconds = 1\n" + lift + player(stand), kind: "through a surface", from: 9,
			tamper: on(server, 9, end, shift(0, 0, -300)),
		},
		{
			name: "body through the floor", scenario: field(1) + ball, kind: "through a surface", from: 30,
			tamper: on(server, 30, end, shift(0, 0, -70)),
		},
		{name: "teleported past a wall", scenario: field(1) + wall + player(run) + event(0.5, "teleport = [300, 0, 2.15]")},
		{
			name: "round a pillar, with no via", scenario: field(1) + pillar + playerAt("a", 0, 40, 2.15, "{time = 0, forward = 1, yaw = -1}") + fast,
			tamper: func(r *sim.Row) { r.Via = nil },
		},
	})
}

func TestSpeedCap(t *testing.T) {
	tell(t, "speed-cap", []story{
		{
			name: "stored speed over the cap", scenario: field(1) + player(run), kind: "too fast", from: 40,
			tamper: on(server, 40, 40, func(r *sim.Row) { r.Vel.X = 601 }),
		},
		{
			name: "crouched at full speed", scenario: field(1) + player("{time = 0, forward = 1, crouch = true}"), kind: "too fast", from: 40,
			tamper: on(server, 40, 40, func(r *sim.Row) { r.Vel.X = 310 }),
		},
		{
			// 2 cm more each tick, less the 0.23 that 585.9 cm/s leaves under the cap, passes 5 cm in the third.
			name: "more ground than its speed", scenario: field(1) + player(run), kind: "too far", from: 42,
			tamper: on(server, 40, end, func(r *sim.Row) { r.Pos.X += 2 * float64(r.Tick-39) }),
		},
		{
			name: "a log that is too fast from its first row", scenario: field(4) + player(run), kind: "too fast", from: 181, to: 183,
			tamper: on(server, 0, end, func(r *sim.Row) { r.Vel.X = 900 }),
		},
		{
			name: "buff that never ends", scenario: field(1) + player(run) + event(0, "buff = {acceleration = 2, speed = 2, seconds = 0.5}"),
			tamper: on(server, 1, end, func(r *sim.Row) { r.Cap = 1200 }), kind: "cap too high", from: 31, to: 33,
		},
		{
			// Twice the time gains the allowance of 0.5 s, and a tick, after 31 ticks.
			name: "clock run twice as fast", scenario: field(1) + player(stand), kind: "clock outrun", from: 31, to: 33,
			tamper: on(server, 0, end, func(r *sim.Row) { r.Dt *= 2 }),
		},
		{
			name: "falling too fast", scenario: "seconds = 2\n" + player(stand), kind: "falls too fast", from: 61, to: 62,
			declare: func(t *sim.Traits) { t.TerminalSpeed = 1000 },
		},
		{name: "buffed and thrown", scenario: field(2) + player(run) + event(0.2, "buff = {acceleration = 3, speed = 3, seconds = 0.5}") + event(0.6, "impulse = [3000, 0, 300]")},
		{name: "jumping off a fast base", scenario: "seconds = 2\n" + lift + player("{time = 0.5, forward = 1, jump = true}")},
		{name: "a fast clock, through an outage", scenario: field(3) + player(run) + "clock_rate = 2\nlink = {delay_ms = 30, outages = [[1.0, 1.2]]}\n"},
		{name: "down a steep face", scenario: field(3) + sheet(-900, 1800, 900, 0) + playerAt("a", -800, 0, 1800, stand) + "[tuning]\nwalkable_z = 0.8\n"},
	})
}

func TestClimbLimit(t *testing.T) {
	step := func(height float64) string { return box(200, -900, 0, 2000, 900, height) }
	jump := "{time = 0.5, jump = true}"
	tell(t, "climb-limit", []story{
		{
			// The capsule meets the edge at x = 166, which a run reaches after 0.39 s.
			name: "a step 1 cm too high", scenario: field(1) + step(35) + player(run), kind: "step too high", from: 23, to: 25,
			declare: func(t *sim.Traits) { t.MaxStep = 34 },
		},
		{
			// 380 cm/s peaks at 77 cm, half a tick's rise included. 420 cm/s passes that after 0.27 s.
			name: "a jump too high", scenario: field(2) + player(jump), kind: "too high in the air", from: 45, to: 47,
			declare: func(t *sim.Traits) { t.JumpSpeed = 380 },
		},
		{
			name: "rising with no jump", scenario: field(2) + player(stand), kind: "too high in the air", from: 60,
			tamper: on(server, 60, end, func(r *sim.Row) { r.Pos.Z, r.Mode = 20, sim.Falling }),
		},
		{
			name: "onto a box that forbids it", scenario: field(2) + step(10) + "step_up = false\n" + player(run), kind: "forbidden step", from: 90,
			tamper: on(server, 90, end, shift(25, 0, 10)),
		},
		{name: "a step at the limit", scenario: field(1) + step(35) + player(run)},
		{name: "a ledge caught above the peak", scenario: field(2) + step(115) + player(run+", "+jump)},
		{name: "short treads, many to a tick", scenario: field(1) + step(30) + box(202, -900, 0, 2000, 900, 60) + box(204, -900, 0, 2000, 900, 90) + player(run) + "hz = 10\n"},
		{name: "thrown upward", scenario: field(2) + player(stand) + event(0.1, "impulse = [0, 0, 1500]")},
		{
			name: "thrown, in a game that leaves vel zero", scenario: field(2) + player(stand) + event(0.1, "impulse = [900, 0, 900]"),
			tamper: func(r *sim.Row) { r.Vel = geom.Vec3{} },
		},
		{name: "up a ramp", scenario: crest},
	})
}

func TestGrounded(t *testing.T) {
	mode := func(m sim.Mode) func(*sim.Row) { return func(r *sim.Row) { r.Mode = m } }
	// The contact's normal is (−0.8, 0, 0.6), which is too steep for a floor.
	astride := func(height float64) func(*sim.Row) {
		return func(r *sim.Row) { r.Pos, r.Via = geom.V(200-0.8*34.1, 0, height+0.6*34.1-34), nil }
	}
	// A face of 3 in 10 meets a wall. Sinking by the floor gap and its tolerance, 2.9 cm, goes 10.1 cm along it.
	gutter := "seconds = 0.5\n[tuning]\nwalkable_z = 0.99\n" + box(-100, -500, 0, 0, 500, 500) +
		"[[polygon]]\npoints = [[0, -500, 0], [1000, -500, 300], [1000, 500, 300], [0, 500, 0]]\n" + playerAt("a", 34.2, 0, 13, stand)
	uphill := func(by float64) func(*sim.Row) {
		return on(server, 0, end, func(r *sim.Row) {
			r.Pos, r.Mode, r.Via = geom.V(34+by, 0, 0.3*(34+by)+1.7), sim.Walking, nil
		})
	}
	tell(t, "grounded", []story{
		{name: "just above a gentle wedge", scenario: gutter, tamper: uphill(9)},
		{name: "too far above a gentle wedge", scenario: gutter, tamper: uphill(11), kind: "walking on a steep face", to: 2},
		{name: "stepping over a low fence", scenario: field(1) + sheet(200, 0, 200, 20) + player(stand), tamper: astride(20)},
		{name: "on a fence too high", scenario: field(1) + sheet(200, 0, 200, 40) + player(stand), tamper: astride(40), kind: "walking on a steep face", to: 2},
		{name: "walking on air", scenario: field(1) + player(run), tamper: on(server, 30, end, shift(0, 0, 1)), kind: "walking on air", from: 30},
		{name: "a hop past a crest", scenario: crest, tamper: on(server, 29, 29, mode(sim.Falling)), kind: "hop", from: 29},
		{
			// The capsule meets the ramp at x = 90, after 0.26 s, and the floor is out of reach a tick or two later.
			name: "walking up a face that is too steep", scenario: crest, kind: "walking on a steep face", from: 15, to: 18,
			declare: func(t *sim.Traits) { t.WalkableZ = 0.8 },
		},
		{
			// It is within 2 cm of its rest after 0.22 s, and three times the top of a jump is 0.54 s.
			name: "endless fall in a wedge", scenario: wedge, tamper: on(server, 0, end, mode(sim.Falling)), kind: "endless fall", from: 44, to: 47,
		},
		{name: "swimming in air", scenario: field(1) + player(run), tamper: on(server, 30, end, mode(sim.Swimming)), kind: "swimming in air", from: 30},
		{name: "standing in a wedge", scenario: wedge},
		{name: "over a crest", scenario: crest},
		{name: "off a ledge just over a step", scenario: field(1.5) + box(-100, -900, 0, 100, 900, 72) + playerAt("a", 0, 0, 74.15, run)},
		{name: "on another pawn's head", scenario: field(2) + player(stand) + playerAt("b", 0, 0, 200, stand)},
	})
}

func TestProgress(t *testing.T) {
	frozen := func(from int64) func(*sim.Row) {
		var at geom.Vec3
		return on(server, from, end, func(r *sim.Row) {
			if r.Tick == from {
				at = r.Pos
			}
			r.Pos, r.Vel, r.Via = at, geom.Vec3{}, nil
		})
	}
	held := func(x float64) func(*sim.Row) {
		return on(server, 0, end, func(r *sim.Row) { r.Pos, r.Vel, r.Via = geom.V(x, 0, 2.15), geom.Vec3{}, nil })
	}
	slanted := "{time = 0, forward = 1, yaw = 30}"
	// The capsule is 68 wide, which leaves 1.5 on each side.
	door := field(1) + box(200, 35.5, 0, 210, 900, 400) + box(200, -900, 0, 210, -35.5, 400) + player(run)
	tell(t, "progress", []story{
		{name: "stuck in the open", scenario: field(2) + player(run), tamper: frozen(40), kind: "stuck", from: 70, to: 71},
		{name: "stuck on a wall", scenario: field(2) + wall + player(slanted), tamper: frozen(40), kind: "stuck on a wall", from: 70, to: 71},
		{name: "stuck at a low step", scenario: field(1) + box(200, -900, 0, 900, 900, 30) + player(run), tamper: held(165.9), kind: "stuck", from: 30, to: 31},
		{name: "at a step too high", scenario: field(2) + box(200, -900, 0, 900, 900, 35.2) + player(run)},
		{name: "in a corner", scenario: field(2) + wall + box(-900, 150, 0, 900, 170, 400) + player(slanted)},
		{name: "at a gap too narrow", scenario: field(2) + box(200, 34, 0, 210, 900, 400) + box(200, -900, 0, 210, -34, 400) + player(run)},
		{name: "stuck in a door", scenario: door, tamper: held(195), kind: "stuck", from: 30, to: 31},
		{name: "at a door too narrow for its skin", scenario: door, tamper: held(195), declare: func(t *sim.Traits) { t.Skin = 2 }},
		{name: "blocked by a pawn", scenario: field(2) + player(run) + playerAt("b", 200, 0, 2.15, stand)},
		{name: "stopped by a weapon", scenario: field(2) + player(run) + event(0.5, "weapon_penalty = 1")},
		{name: "turning round slowly", scenario: field(4) + player(run+", {time = 1, forward = -1}") + "[tuning]\nacceleration = 200\ndecay = 0.1\n"},
	})
}

func TestRest(t *testing.T) {
	shake := func(r *sim.Row) { r.Pos.X -= 0.05 * float64(r.Tick%2) }
	creep := func(r *sim.Row) { r.Pos.X += 0.01 * float64(r.Tick) }
	tell(t, "rest", []story{
		// A fault must fill two windows of 15 ticks, and the first may be cut short.
		{name: "shaking in a dead end", scenario: field(2) + wall + player(run), tamper: on(server, 60, end, shake), kind: "shaking", from: 80, to: 105},
		{name: "creeping", scenario: field(1) + player(stand), tamper: on(server, 0, end, creep), kind: "creeping", from: 30, to: 32},
		{name: "drifting on a base", scenario: "seconds = 1\n" + lift + player(stand), tamper: on(server, 0, end, creep), kind: "creeping", from: 30, to: 33},
		{
			name: "a body that moves in its sleep", scenario: field(3) + ball, kind: "moving in its sleep", from: 150,
			tamper: on(server, 150, end, shift(1, 0, 0)),
		},
		{name: "coasting on ice", scenario: field(4) + player(dash) + "[tuning]\ndecay = 0.2\n"},
		{name: "pushing into a dead end", scenario: field(2) + wall + player(run)},
		{name: "riding", scenario: "seconds = 3\n" + lift + player(stand)},
	})
}
