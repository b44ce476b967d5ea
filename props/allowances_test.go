package props_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// The matches in testdata/quiet show that each allowance is needed. These tests show where each ends.

const slowLift = "[[box]]\nmin = [-300, -300, -20]\nmax = [300, 300, 0]\npath = [{time = 0, offset = [0, 0, 0]}, {time = 9, offset = [0, 0, 9]}, {time = 18, offset = [0, 0, 0]}]\n"

func quiet(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "quiet", name+".toml"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// varied returns a scenario with the size printed in place of some of its text.
func varied(scenario, old, format string) func(float64) string {
	return func(size float64) string { return strings.Replace(scenario, old, fmt.Sprintf(format, size), 1) }
}

func printed(format string) func(float64) string { return varied("", "", format) }

// inRow plants a change of a size in one row.
func inRow(node, entity string, tick int64, change func(*sim.Row, float64)) func(float64) func(*sim.Row) {
	return func(size float64) func(*sim.Row) {
		return onEntity(node, entity, tick, tick, func(row *sim.Row) { change(row, size) })
	}
}

// regardless plants the same fault at any size.
func regardless(tamper func(*sim.Row)) func(float64) func(*sim.Row) {
	return func(float64) func(*sim.Row) { return tamper }
}

func TestAllowancesOfBodies(t *testing.T) {
	const slides = "[[body]]\nname = \"a\"\nsphere = 5\nfriction = 0\nlinear_damping = 0\n"
	const slowServer = "[server]\nhz = 10\n"
	const inSpace = "box = [40, 40, 40]\ngravity = false\nlinear_damping = 0\n"
	rubs := func(e edge) edge {
		e.played, e.told, e.kind = "friction = 0\n", "friction = 1\n", "no friction"
		return e
	}
	tryEdges(t, "momentum", []edge{
		// The corners reach x = 135.9. They count from 2 cm and a tick of the turntable's speed a metre farther out: 40 cm.
		{
			name: "kept awake by a turntable", stage: varied(quiet(t, "ball-beside-a-turntable"), "at = [124,", "at = [%v,"),
			plant: regardless(onEntity(server, "body2", 0, end, func(r *sim.Row) { r.Mode = sim.Awake })), kind: "never asleep", inside: 92, past: 90,
		},
		// A slip counts from 50 cm/s, and what a slope of 45° gives in a tick, which is just what the first tick adds.
		rubs(edge{
			name: "slipping again on a slope", inside: 48, past: 52,
			stage: func(v float64) string {
				way := v / geom.V(1, 0, 1).Len()
				return "seconds = 0.2\n" + slowServer + sheet(-500, 500, 500, -500) + slides +
					fmt.Sprintf("angular_damping = 0\nat = [0, 0, 7.071]\nvelocity = [%v, 0, %v]\n", way, -way)
			},
		}),
		// Damping of the spin alone, by 5 a second, reopens half of the speed in a tick.
		rubs(edge{
			name: "slipping again by damping", inside: 98, past: 102,
			stage: printed(field(0.2) + slowServer + slides + "angular_damping = 5\nat = [0, 0, 5]\nvelocity = [%v, 0, 0]\n"),
		}),
		// In a tick and a solver's step the ball goes 8.4 cm, and the square round that and its radius reaches √2 times as far.
		rubs(edge{
			name: "near an edge", inside: 18, past: 20,
			stage: printed("seconds = 0.1\n" + box(-900, 0, -20, 900, 900, 0) + slides + "angular_damping = 0\nat = [0, %v, 5]\nvelocity = [300, 0, 0]\n"),
		}),
		// The limit is 2500, and rolling resistance takes a little in each of the two ticks.
		rubs(edge{
			name: "at the limit of spin", inside: 2550, past: 2500,
			stage: printed(field(0.03) + slides + "angular_damping = 0\nat = [0, 0, 5]\nspin = [0, %v, 0]\n"),
		}),
		rubs(edge{
			name: "on wheels on a moving box", inside: 1, past: 0,
			stage: func(drivers float64) string {
				return "seconds = 0.1\n" + slowLift + playerAt("d", 0, 250, 2.15, stand) + strings.Replace(slides, "sphere = 5", "box = [10, 10, 10]", 1) +
					"at = [0, 0, 5]\nvelocity = [300, 0, 0]\n" + strings.Repeat("driver = \"d\"\n", int(drivers))
			},
		}),
		// A grip of 4 a second at 500 cm/s may take it 5 cm aside in a tick of 0.1 s, and the tolerance adds 0.1.
		{
			name: "swerving by its grip", kind: "off its velocity", inside: 5, past: 5.2,
			scenario: "seconds = 0.2\n" + slowServer + "[[body]]\nname = \"a\"\nat = [0, 0, 0]\ngrip = 4\nvelocity = [500, 0, 0]\n" + inSpace,
			plant:    inRow(server, "a", 1, func(r *sim.Row, y float64) { r.Pos.Y += y }),
		},
		// Boxes that are over 1 cm and a quarter of their reach in each other may part along a face.
		{
			name: "boxes that start in each other", kind: "through another", inside: 11.5, past: 10.5,
			scenario: field(0.05) + "[[body]]\nname = \"a\"\nat = [50, 0, 900]\n" + inSpace + "[[body]]\nname = \"b\"\nat = [0, 0, 900]\n" + inSpace,
			plant: func(depth float64) func(*sim.Row) {
				return on(server, 0, end, func(r *sim.Row) { r.Pos.X = 40 - depth - float64(r.Tick) })
			},
		},
	})
	tryEdges(t, "no-tunnelling", []edge{
		// The lift's underside stops 10 cm below this height. It squeezes a ball of 10 cm once it is more than 1 cm into it.
		{
			name: "a crushed ball", stage: varied(quiet(t, "ball-crushed-between-two-rows"), "offset = [0, 0, 0]", "offset = [0, 0, %v]"),
			plant: regardless(onEntity(server, "body1", 8, end, func(r *sim.Row) { r.Pos.Z = 60 })),
			kind:  "through a surface", inside: 18.5, past: 19.5,
		},
		// Only a clock that goes back makes boxes jump.
		{
			name: "a clock that is set back", scenario: quiet(t, "client-clock-set-back"), kind: "through a surface", inside: 1, past: 0,
			plant: func(back float64) func(*sim.Row) {
				return onEntity("b", "body1", 0, end, func(r *sim.Row) {
					r.BaseTime, r.Pos.Z = 500*time.Millisecond, 160
					if r.Tick > 0 {
						r.BaseTime, r.Pos.Z, r.Cut, r.Via = r.BaseTime-time.Duration(back), 110, false, nil
					}
				})
			},
		},
	})
}

// gaining makes the server's pawn faster in one tick than in the one before, by the size.
func gaining(tick int64) func(float64) func(*sim.Row) {
	return func(size float64) func(*sim.Row) {
		var before float64
		return on(server, tick-1, tick, func(r *sim.Row) {
			if r.Tick == tick {
				r.Vel = r.Vel.Unit().Scale(before + size)
			}
			before = r.Vel.Len()
		})
	}
}

func TestAllowancesOfMotion(t *testing.T) {
	rises := func(r *sim.Row, v float64) { r.Vel.Z += v }
	stopsFalling := func(r *sim.Row) { r.Vel.Z = 0 }
	tryEdges(t, "event-effect", []edge{
		// These three are as exact as any other tick.
		{name: "flown off a turntable", scenario: quiet(t, "fly-and-teleport-off-a-turntable"), plant: inRow(server, "a", 12, rises), kind: "teleport", inside: 0.01, past: 0.03},
		{name: "knocked off a base", scenario: quiet(t, "impulse-on-a-base-at-the-start"), plant: inRow(server, "a", 3, rises), kind: "impulse", inside: 0.01, past: 0.03},
		{name: "teleported and thrown", scenario: quiet(t, "teleport-and-impulse-at-once"), plant: inRow(server, "a", 9, rises), kind: "impulse", inside: 0.01, past: 0.03},
		// Input and gravity give 4096 and 980 cm/s², for 9 ms.
		{name: "landing at a shore", scenario: quiet(t, "landing-at-a-shore"), plant: gaining(120), kind: "gains speed", inside: 45, past: 46},
		// A floor holds up to the game's widest gap and half a centimetre.
		{
			name: "teleported to the bottom", stage: varied(quiet(t, "teleport-to-the-bottom-of-a-pool"), "100, 2.15]", "100, %v]"),
			plant: regardless(on(server, 6, 6, stopsFalling)), kind: "teleport", inside: 2.8, past: 3,
		},
		// The row has used 3 of the 8.3 cm/s that gravity gives in a substep.
		{name: "thrown at a ceiling", scenario: quiet(t, "thrown-at-a-ceiling-in-uneven-moves"), plant: inRow(server, "a", 6, rises), kind: "impulse", inside: -5.2, past: -5.4},
	})
	alongWall := field(1.03) + sheet(34.1, 0, 34.1, 900) + player("{time = 0, forward = %v, yaw = 90}, {time = 1, forward = 0.1, yaw = -2}")
	sinking := field(0.1) + "[[box]]\nmin = [40, -200, -20]\nmax = [500, 200, %v]\npath = [{time = 0, offset = [0, 0, 0]}, {time = 1, offset = [0, 0, -120]}, {time = 2, offset = [0, 0, 0]}]\n" + player(run)
	tryEdges(t, "response", []edge{
		// At the buff's acceleration it could reach the usual cap. A quarter of the spread between the caps, and a substep, add 85 cm/s.
		{
			name: "a buff that ends within the tick", scenario: strings.Replace(quiet(t, "buff-ends-within-a-tick"), "seconds = 0.4", "seconds = 0.3", 1),
			plant: inRow(server, "a", 2, func(r *sim.Row, v float64) { r.Vel.X = v }), kind: "too fast", inside: 660, past: 700,
		},
		// Half the usual acceleration and gravity, for seven moves at 61 Hz. Then the whole, for one at 60.
		{name: "touching down before an edge", scenario: quiet(t, "touching-down-before-an-edge"), plant: gaining(7), kind: "gains speed", inside: 345, past: 350},
		{name: "touching down in a crease", scenario: quiet(t, "touching-down-in-a-crease"), plant: gaining(18), kind: "gains speed", inside: 84, past: 85},
		// A wall may stop what full input and drag can bring under 60 cm/s in the tick: 142, which is a fifth of full input's.
		{
			name: "settling against a wall", stage: printed(alongWall), kind: "too slow", inside: 0.19, past: 0.21,
			plant: regardless(on(server, 61, 61, func(r *sim.Row) { r.Vel = geom.Vec3{} })),
		},
		// A sure step ends 33.75 cm up. The box is 10 cm lower than it began when the tick starts, and 12 when it ends.
		{
			name: "onto a sinking box", stage: printed(sinking), kind: "too slow", inside: 44, past: 43.5,
			plant: regardless(on(server, 5, 5, func(r *sim.Row) { r.Vel = geom.Vec3{} })),
		},
	})
	tryEdges(t, "speed-cap", []edge{
		// The base goes at 433 cm/s, and the snapshot may be 1.1 s old. Its own step and a nudge add 15 cm.
		{
			name: "a copy that its base has set down", kind: "faster than the server", inside: 485, past: 495,
			scenario: quiet(t, "proxy-set-down-by-its-base"),
			plant: func(x float64) func(*sim.Row) {
				var by geom.Vec3
				return on("b", 27, end, func(r *sim.Row) {
					if r.Tick == 27 {
						by = r.Via[0].Sub(r.Pos).Add(geom.V(x, 0, 0))
						shift(by.X, by.Y, 0)(r)
					} else {
						moved(r, by.X, by.Y)
					}
				})
			},
		},
		// The server's pawn went at 1217 cm/s, and 5% more is rounding. The base adds 1443, and gravity 8.
		{
			name: "a copy that has left its base", scenario: quiet(t, "proxy-leaves-a-base-that-has-reversed"), kind: "faster than the server", inside: 2700, past: 2760,
			plant: inRow("b", "a", 33, func(r *sim.Row, v float64) { r.Vel = r.Vel.Scale(v / r.Vel.Flat().Len()) }),
		},
		// The farthest corner of the walls is 786 cm away. The pawn's height and width, and a nudge, add 249.
		{
			name: "teleported into a slot", scenario: quiet(t, "teleport-into-a-slot"), kind: "too far", inside: 1030, past: 1040,
			plant: func(y float64) func(*sim.Row) {
				return on(server, 3, end, func(r *sim.Row) { r.Pos.Y, r.Via = y, []geom.Vec3{geom.V(0, 0, 2.15)} })
			},
		},
	})
}

func TestAllowancesOfRest(t *testing.T) {
	creeps := func(r *sim.Row) { r.Pos.Y += 0.05 * float64(r.Tick) }
	tryEdges(t, "rest", []edge{
		// Pawns may have touched within their width, 5.9 cm of play and a step of 10.
		{
			name: "a rider beside a pawn", kind: "creeping", inside: 83, past: 85, plant: regardless(on(server, 0, end, creeps)),
			stage: func(x float64) string {
				return "seconds = 1\n" + slowLift + player(stand) + playerAt("b", x, 0, 2.15, stand)
			},
		},
		// A neighbour in the air may push, even in ticks in which the server has no move of it.
		{
			name: "beside a faller", scenario: field(1) + player(stand) + playerAt("b", 69, 0, 2.15, stand), kind: "creeping", inside: 1, past: 0,
			plant: func(falls float64) func(*sim.Row) {
				return func(r *sim.Row) {
					on(server, 0, end, creeps)(r)
					if r.Node == server && r.Entity == "b" {
						if r.Has &^= sim.HasInput; falls > 0 {
							r.Mode = sim.Falling
						}
					}
				}
			},
		},
	})
}

func TestAllowancesOfCopies(t *testing.T) {
	drifts := func(r *sim.Row, v float64) { r.Vel.Y = v }
	shownAside := func(r *sim.Row, x float64) { r.Shown, r.Has = r.Seen().Add(geom.V(x, 0, 0)), r.Has|sim.HasShown }
	tryEdges(t, "proxy-follows", []edge{
		// From 2000 cm/s it may turn right round, and change by 1069 in the time that it has run on.
		{
			name: "stopped by what the server ducks", scenario: quiet(t, "proxy-hits-what-the-server-ducks"), kind: "velocity", inside: 3000, past: 3100,
			plant: inRow("b", "a", 2, func(r *sim.Row, v float64) { r.Vel.X = -v }),
		},
		// Input and gravity give 85 cm/s in each tick that a copy has run on: two, and then one.
		{name: "the pawn under it has gone", scenario: quiet(t, "proxy-loses-the-pawn-under-it"), plant: inRow("b", "a", 76, drifts), kind: "velocity", inside: 165, past: 175},
		{name: "sinking first", scenario: quiet(t, "proxy-sinks-first"), plant: inRow("b", "a", 0, drifts), kind: "velocity", inside: 80, past: 90},
		// Twice the lift's 80 cm/s, for a snapshot that is 60 ms old.
		{name: "two snapshots of a landing", scenario: quiet(t, "two-snapshots-of-a-landing"), plant: inRow("b", "a", 8, shownAside), kind: "bad smoothing", inside: 9.4, past: 9.8},
		// The pawn fell 0.46 cm between the two, and the row has used 0.31 of that, at a right angle.
		{name: "two snapshots of a teleport", scenario: quiet(t, "two-snapshots-of-a-teleport"), plant: inRow("a", "b", 21, shownAside), kind: "bad smoothing", inside: 0.45, past: 0.5},
		// Four times the tolerance of 1.01 cm.
		{
			name: "a short teleport", stage: printed(field(0.5) + "[server]\nsnapshot_hz = 5\n" + player(stand) + watcher + "[[event]]\ntime = 0.25\nentity = \"a\"\nteleport = [%v, 0, 2.15]\n"),
			kind: "teleport smoothed", inside: 4, past: 4.1,
			plant: regardless(on("b", 24, 24, func(r *sim.Row) { r.Shown, r.Has = geom.V(0, 0, 2.15), r.Has|sim.HasShown })),
		},
		// The other ball is 69 cm behind, and counts within 134: both radii, and 0.13 s at its 870 cm/s.
		{
			name: "an unsynced body in a forecast", kind: "behind its forecast", inside: 110, past: 118,
			stage: varied(strings.Replace(quiet(t, "forecast-hit-by-an-unsynced-body"), "seconds = 0.5", "seconds = 0.15", 1), "at = [0, 0, 310]", "at = [0, %v, 310]"),
			plant: regardless(onEntity("a", "body2", 8, 8, func(r *sim.Row) { r.Pos.X += 11 })),
		},
		// It goes 1 cm a millisecond. The longest ticks at the two ends take 117 ms, and the server's differ by 84.
		{
			name: "snapshots from uneven ticks", kind: "stutter", inside: 180, past: 215,
			scenario: strings.Replace(quiet(t, "snapshots-from-uneven-ticks"), "seconds = 0.6", "seconds = 1", 1) + "linear_damping = 0\n",
			plant: func(leap float64) func(*sim.Row) {
				return onEntity("a", "body2", 0, end, func(r *sim.Row) {
					if r.Pos.Y = max(2100, 2000+1000*r.Time.Seconds()); r.Tick >= 45 {
						r.Pos.Y -= leap
					}
				})
			},
		},
		// It turns by 200° between two rows, so it is within 100° of one.
		{
			name: "more than half a turn between rows", kind: "heading", inside: 100, past: 103,
			scenario: "seconds = 0.6\n[server]\nhz = 20\n" + player(stand) + "link = {down = {delay_ms = 250}}\n" +
				"[[body]]\nname = \"top\"\nsphere = 20\nat = [900, 0, 0]\nspin = [0, 0, 4000]\ngravity = false\nangular_damping = 0\nsync = \"extrapolate\"\n",
			plant: inRow("a", "top", 30, func(r *sim.Row, tilt float64) { r.Rot = geom.AxisAngle(geom.V(1, 0, 0), tilt).Mul(r.Rot) }),
		},
	})
	tryEdges(t, "convergence", []edge{
		// The box went at 833 cm/s, and the snapshot may be 0.1 s old.
		{
			name: "pushed by a box that has gone", scenario: quiet(t, "copy-pushed-by-a-box-that-has-gone"), kind: "position", inside: 80, past: 90,
			plant: inRow("a", "b", 109, func(r *sim.Row, y float64) { r.Pos.Y += y }),
		},
		// The runner is past at 2.3 s. The next snapshot comes within 0.05 s, and is smoothed over in 0.1.
		{
			name: "brushed by a pawn that has gone", kind: "position", inside: 2.42, past: 2.5,
			scenario: field(3) + player(stand) + watcher + playerAt("c", -300, 70, 2.15, "{time = 1.5, forward = 1}"),
			plant: func(until float64) func(*sim.Row) {
				return on("b", 130, int64(until*60), func(r *sim.Row) { r.Pos.Y-- })
			},
		},
	})
}

func TestAllowancesOfClocks(t *testing.T) {
	tryEdges(t, "move-clock", []edge{
		// The game's clock allowance is 0.5 s, of which the row has used 0.03.
		{
			name: "held short of the newest move", scenario: quiet(t, "fast-clock-after-an-outage"), kind: "match clock off", inside: 0.45, past: 0.49,
			plant: inRow(server, "c", 7, func(r *sim.Row, s float64) { r.BaseTime -= time.Duration(s * 1e9) }),
		},
		// The last moves before the long frame leave by 1.92 s, and the answer within 0.07 s before that.
		{
			name: "a hitch at the end of an outage", kind: "given up", inside: 1.9, past: 1.8,
			stage: printed(field(2.5) + player(stand) + "hitches = [{time = 1.95, seconds = 0.4}]\nlink = {down = {outages = [[0, %v]]}}\n"),
			plant: regardless(on("a", 118, end, func(r *sim.Row) { r.Dropped++ })),
		},
		// The client gives up at 2.2 s, which only a tick that has kept the server silent for its 2 s of history excuses.
		{
			name: "a long first tick of the server's", kind: "given up", inside: 2.3, past: 0.2,
			stage: printed(field(2.5) + "[server]\nhitches = [{time = 0, seconds = %v}]\n" + player(stand)),
			plant: regardless(on("a", 132, end, func(r *sim.Row) { r.Dropped++ })),
		},
		// The first outage ends at 0.3 s, and a client keeps its moves for 2.
		{
			name: "outages both ways", kind: "given up", inside: 2.25, past: 2.35,
			scenario: field(2.5) + player(stand) + "link = {up = {outages = [[0.2, 0.3]]}, down = {outages = [[1, 1.1]]}}\n",
			plant:    func(at float64) func(*sim.Row) { return on("a", int64(at*60), end, func(r *sim.Row) { r.Dropped++ }) },
		},
	})
	// Until the client has heard of it, a pawn counts within 12 m, two seconds' run, and the 85 cm that it always does.
	tryEdges(t, "no-false-correction", []edge{{
		name: "a pawn not yet heard of", kind: "no cause", inside: 1250, past: 1320,
		stage: func(x float64) string {
			return field(0.3) + "[server]\nframes_ms = [16, 1]\n" + player(stand) + "link = {down = {delay_ms = 250}}\n" + playerAt("b", x, 0, 2.15, stand)
		},
		plant: regardless(on(server, 27, 27, func(r *sim.Row) { r.Correction = &sim.Correction{Number: 1, Move: r.Move, Error: geom.V(5, 0, 0)} })),
	}})
	// The visit ends at 0.27 s. Three trips of 0.1 s, the waits for each and the tick itself take 0.47 s more.
	tryEdges(t, "notices", []edge{{
		name: "a visit that the server makes later", kind: "never announced", inside: 0.7, past: 0.76,
		scenario: field(1.5) + "[[box]]\nname = \"gate\"\nmin = [40, -99, 0]\nmax = [41, 99, 99]\nkind = \"trigger\"\n" + player(run) + "link = {delay_ms = 100}\n",
		plant: func(at float64) func(*sim.Row) {
			return on("a", int64(at*60), int64(at*60), func(r *sim.Row) {
				r.Correction = &sim.Correction{Move: r.Move - 1}
				r.Events = []sim.Notice{{Kind: sim.BeginTouch, Other: "gate", Repeat: true}, {Kind: sim.EndTouch, Other: "gate", Repeat: true}}
			})
		},
	}})
}

// A pawn has no twin once it is put deeper into a wall than the overlap that doesn't count.
func TestATwinIsLeftOutOnlyForAPawnInsideTheLevel(t *testing.T) {
	stage := varied(quiet(t, "teleport-into-a-wall-with-a-twin"), "min = [2,", "min = [%v,")
	for wallAt, want := range map[float64]props.Status{33.95: props.Passed, 33.85: props.NotChecked} {
		report := story{scenario: stage(wallAt)}.judge(t, props.Options{})
		if got := outcome(report, "same-recut"); got.Status != want {
			t.Errorf("with the wall at %v the rule is %+v, want %s", wallAt, got, want)
		}
	}
}
