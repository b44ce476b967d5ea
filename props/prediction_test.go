package props_test

import (
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestPrediction(t *testing.T) {
	running := field(1.5) + player(run)
	offFor := func(ticks float64) func(*sim.Row) { return on("a", 20, 20+int64(ticks), shift(0, 5, 0)) }
	tryEdges(t, "prediction", []edge{
		// The correction distance of 1.73, the tolerance and two wire steps make 1.85 cm.
		{name: "left wrong", scenario: running, kind: "not corrected", inside: 1.84, past: 1.86, plant: during("a", 20, end, func(r *sim.Row, y float64) { r.Pos.Y += y })},
		// 0.1 s, two snapshot intervals of 4 ticks and a send interval of 3.1 make 17 ticks, after the server's row.
		{name: "wrong for too long", scenario: running, kind: "not corrected", inside: 18, past: 21, plant: offFor},
		// Each of the three trips adds 3 ticks, and so does the way of the first wrong move to the server.
		{name: "over a link", scenario: running + "link = {delay_ms = 50}\n", kind: "not corrected", inside: 30, past: 34, plant: offFor},
		{name: "in another mode", scenario: running, kind: "not corrected mode", past: 1, plant: whenever(on("a", 20, end, func(r *sim.Row) { r.Mode = sim.Flying }))},
		{name: "with a stale cap", scenario: running, kind: "not corrected cap", inside: 1, past: 1.1, plant: during("a", 20, end, func(r *sim.Row, v float64) { r.Cap += v })},
		{
			name: "wrong once, in a game whose server corrects nothing", scenario: running, kind: "mispredicted", inside: 1.84, past: 1.86,
			plant: func(y float64) func(*sim.Row) {
				return func(r *sim.Row) {
					r.Has &^= sim.HasCorrection
					on("a", 20, 20, shift(0, y, 0))(r)
				}
			},
		},
		{
			name: "corrected for too little", scenario: running, kind: "needless correction", inside: 1.72, past: 1.7,
			plant: func(y float64) func(*sim.Row) {
				return func(r *sim.Row) {
					on("a", 29, 29, shift(0, y, 0))(r)
					on(server, 30, 30, corrected(y))(r)
				}
			},
		},
	})
}

func TestBothSidesFireInTheSameMoves(t *testing.T) {
	fires := func(moves ...int64) func(*sim.Row) {
		return func(r *sim.Row) {
			if r.Ran > 0 && (r.Move == 5 || r.Move == moves[0] && r.Node == server || r.Move == moves[1] && r.Node == "a") {
				r.Events = []sim.Notice{{Kind: sim.Shot}}
			}
		}
	}
	tryEdges(t, "prediction", []edge{{
		name: "a move late", scenario: field(0.5) + player(run), kind: "mispredicted shot", inside: 20, past: 21,
		plant: func(move float64) func(*sim.Row) { return fires(20, int64(move)) },
	}})
}

func TestSmoothingOfCorrections(t *testing.T) {
	// A correction in tick 10 moves the pawn 100 cm along Y. It is then shown some way back, by the ticks since.
	smoothed := func(back func(ticks, size float64) float64) func(float64) func(*sim.Row) {
		return func(size float64) func(*sim.Row) {
			return func(r *sim.Row) {
				on("a", 0, 9, shift(0, -100, 0))(r)
				on("a", 10, 10, func(r *sim.Row) { r.Cut, r.Via = true, []geom.Vec3{r.Pos} })(r)
				on("a", 10, end, func(r *sim.Row) {
					r.Has, r.Shown = r.Has|sim.HasShown, r.Pos.Sub(geom.V(0, back(float64(r.Tick-10), size), 0))
				})(r)
			}
		}
	}
	once := smoothed(func(ticks, cm float64) float64 { return cm * max(0, 1-ticks) })
	declared := func(_ float64, traits *sim.Traits) {
		traits.MaxStep, traits.CorrectionSmoothing = 0, 100*time.Millisecond
	}
	// Beside what each row says, the correction distance and the tolerances make 1.85 cm.
	still := field(0.28) + player(stand)
	tryEdges(t, "prediction", []edge{
		{name: "the wrong way, by more than a stair", scenario: still, kind: "bad smoothing", inside: -36.8, past: -36.9, plant: once},
		{name: "too much", scenario: still, kind: "bad smoothing", inside: 101.8, past: 101.9, plant: once, declare: declared},
		// A sixth of the time has passed, and it may have closed three times that share.
		{name: "too little", scenario: still, kind: "not smoothed", inside: 48.2, past: 48.1, plant: once, declare: declared},
		// After the whole time it may keep half, and a quarter of that for a spring.
		{
			name: "too slowly", scenario: still, kind: "slow smoothing", inside: 64.3, past: 64.4, declare: declared,
			plant: smoothed(func(ticks, cm float64) float64 { return 100 - (100-cm)*ticks/6 }),
		},
		{
			name: "from too far", scenario: still, kind: "smoothed too far", inside: 81.8, past: 81.9, plant: once,
			declare: func(_ float64, traits *sim.Traits) { traits.MaxStep, traits.CorrectionSnap = 0, 80 },
		},
	})
}

func TestACauseOfCorrectionsEndsOnceBothSidesAgreeAgain(t *testing.T) {
	for tick, want := range map[int64]bool{15: true, 50: false} {
		s := story{scenario: field(1) + player(run), tamper: func(r *sim.Row) {
			on(server, 10, 10, func(r *sim.Row) { r.Events = []sim.Notice{{Kind: sim.ClockHeld}} })(r)
			on("a", tick-1, tick-1, shift(0, 2, 0))(r)
			on(server, tick, tick, corrected(2))(r)
		}}
		if report := s.judge(t, props.Options{Only: []string{"prediction", "no-false-correction"}}); report.Passed() != want {
			t.Errorf("a correction at tick %d, for a cause at tick 10: %v", tick, report.Findings)
		}
	}
}

func TestMoveClock(t *testing.T) {
	running := field(1) + player(run)
	silent := field(1.5) + player(run) + "link = {outages = [[0.3, 1.2]]}\n"
	ms := func(n float64) time.Duration { return time.Duration(n * float64(time.Millisecond)) }
	longer := func(r *sim.Row, n float64) { r.Dt += ms(n) }
	timeout := func(n float64, traits *sim.Traits) { traits.MoveTimeout, traits.ClockAllowance = ms(n), ms(n+250) }
	tryEdges(t, "move-clock", []edge{
		// 2 ms of rounding, and 2% of a frame.
		{name: "a long move", scenario: running, kind: "time gained", inside: 2.3, past: 2.4, plant: during("a", 30, 30, longer)},
		{name: "a short move", scenario: running, kind: "time lost", inside: -2.3, past: -2.4, plant: during("a", 30, 30, longer)},
		// A tick, the longest move and the buffer make 192 ms.
		{name: "time run twice", scenario: running, kind: "time run twice", inside: 190, past: 194, plant: during(server, 30, 30, longer)},
		// The allowance of 250 ms, less what the move would have taken anyway.
		{
			name: "a burst", scenario: running + "clock_rate = 1.001\n", kind: "saved up", inside: 250, past: 255,
			plant: during(server, 30, 30, longer),
		},
		{name: "a move dropped", scenario: running, kind: "dropped", past: 1, plant: whenever(on(server, 30, end, func(r *sim.Row) { r.Dropped++ }))},
		{name: "a move given up", scenario: running, kind: "given up", past: 1, plant: whenever(on("a", 30, end, func(r *sim.Row) { r.Dropped++ }))},
		// The buffer, the send interval and a frame make six ticks.
		{name: "moves held", scenario: running, kind: "late", inside: 6, past: 8, plant: func(ticks float64) func(*sim.Row) {
			return on(server, 21, 20+int64(ticks), func(r *sim.Row) { r.Move, r.Dt = 20, 0 })
		}},
		// A queue adds its length, here three ticks.
		{
			name: "moves queued", scenario: running, kind: "late", inside: 9, past: 11,
			declare: func(_ float64, traits *sim.Traits) { traits.MoveBuffer = ms(50) },
			plant: func(ticks float64) func(*sim.Row) {
				return on(server, 21, 20+int64(ticks), func(r *sim.Row) { r.Move, r.Dt = 20, 0 })
			},
		},
		// Five packets in a row may be lost, each after 52 ms, and the frames at both ends may be 125 ms long.
		{
			name: "a move lost that was to be sent again", scenario: running + "link = {loss = 0.01}\n", kind: "dropped", inside: 500, past: 540,
			declare: func(n float64, traits *sim.Traits) { traits.MoveTimeout, traits.MoveHistory = 0, ms(n) },
			plant:   during(server, 30, end, func(r *sim.Row, _ float64) { r.Dropped++ }),
		},
		{name: "stepped too soon", scenario: silent, kind: "idle too soon", inside: 251, past: 270, declare: timeout},
		{name: "stepped too late", scenario: silent, kind: "frozen", inside: 235, past: 200, declare: timeout},
		{name: "steered on", scenario: silent, kind: "idle with input", past: 1, plant: whenever(on(server, 0, end, func(r *sim.Row) { r.Input.Forward = 1 }))},
		// A tick, the buffer, the send interval and two frames make 135 ms.
		{
			name: "boxes at another time", scenario: "seconds = 1\n" + lift + player(stand), kind: "match clock off", inside: 130, past: 140,
			plant: during(server, 30, 30, func(r *sim.Row, n float64) { r.BaseTime = r.Time - ms(n) }),
		},
	})
}

func TestNoMoveIsLateOnALinkThatIsDownForLong(t *testing.T) {
	s := story{scenario: field(7) + player(stand) + "hz = 10\nlink = {outages = [[0.5, 7]]}\n"}
	if report := s.judge(t, props.Options{Only: []string{"move-clock"}}); !report.Passed() {
		t.Error(report.Findings)
	}
}

func TestAMoveHasTheInputThatItsPlayerGave(t *testing.T) {
	both := func(change func(*sim.Input, float64)) func(float64) func(*sim.Row) {
		return func(size float64) func(*sim.Row) { return func(r *sim.Row) { change(&r.Input, size) } }
	}
	running := field(0.2) + player(run)
	tryEdges(t, "input-once", []edge{
		{name: "forward", scenario: running, kind: "not as given", inside: 0.0078, past: 0.008, plant: both(func(in *sim.Input, x float64) { in.Forward -= x })},
		{name: "pitch", scenario: running, kind: "not as given", inside: 1.4, past: 1.45, plant: both(func(in *sim.Input, x float64) { in.Pitch += x })},
		{
			name: "a key that the game declares", scenario: field(0.2) + player("{time = 0, walk = true}"), kind: "not as given", past: 0.5,
			plant:   both(func(in *sim.Input, _ float64) { in.Walk = false }),
			declare: func(factor float64, traits *sim.Traits) { traits.Handling.WalkFactor = factor },
		},
		// A slow client's row comes after the server has run its move.
		{
			name: "on the server, from a slow client", scenario: running + "hz = 10\n", kind: "other input", past: 1,
			plant: whenever(on(server, 0, end, func(r *sim.Row) { r.Input.Crouch = true })),
		},
	})
}

func TestNotices(t *testing.T) {
	// The pawn's radius is 34, so it touches the pad from x = 166 to 334.
	pad := func(from, to float64) string {
		return box(from, -200, 0, to, 200, 200) + "name = \"pad\"\nkind = \"trigger\"\n"
	}
	through := field(1) + pad(200, 300) + player(run)
	without := func(kinds ...sim.EventKind) func(*sim.Row) {
		return on(server, 0, end, func(r *sim.Row) {
			r.Events = slices.DeleteFunc(slices.Clone(r.Events), func(n sim.Notice) bool { return slices.Contains(kinds, n.Kind) })
		})
	}
	raise := func(tick int64, notices ...sim.Notice) func(*sim.Row) {
		return on(server, tick, tick, func(r *sim.Row) { r.Events = append(slices.Clone(r.Events), notices...) })
	}
	begin, finish := sim.Notice{Kind: sim.BeginTouch, Other: "pad"}, sim.Notice{Kind: sim.EndTouch, Other: "pad"}
	tryEdges(t, "notices", []edge{
		{name: "no begin", scenario: through, kind: "no begin", past: 1, plant: whenever(without(sim.BeginTouch))},
		{name: "no end", scenario: through, kind: "no end", past: 1, plant: whenever(without(sim.EndTouch))},
		{name: "begun twice", scenario: through, kind: "begun twice", past: 1, plant: whenever(raise(36, begin))},
		{name: "ended twice", scenario: through, kind: "ended twice", past: 1, plant: whenever(raise(5, finish))},
		{name: "from afar", scenario: through, kind: "touched from afar", past: 1, plant: whenever(raise(5, begin, finish))},
		{name: "first in a replay", scenario: through, kind: "never announced", past: 1, plant: whenever(on("a", 9, 9, func(r *sim.Row) {
			r.Correction = &sim.Correction{Number: 1, Move: 5}
			r.Events = []sim.Notice{{Kind: sim.BeginTouch, Other: "pad", Repeat: true}, {Kind: sim.EndTouch, Other: "pad", Repeat: true}}
		}))},
		{name: "a stray repeat", scenario: through, kind: "repeat with no replay", past: 1, plant: whenever(raise(5, sim.Notice{Kind: sim.Bump, Repeat: true}))},
		{
			name: "just in, with no touch", scenario: field(0.2) + pad(35, 99) + player(stand), kind: "no begin", inside: 1.4, past: 1.6,
			plant: during(server, 0, end, func(r *sim.Row, x float64) { r.Pos.X += x }),
		},
		{
			name: "through in one tick", kind: "passed through", past: 1, plant: whenever(without(sim.BeginTouch, sim.EndTouch)),
			scenario: field(0.3) + pad(200, 201) + playerAt("a", 0, 0, 50, stand) + event(0.1, "impulse = [8000, 0, 0]"),
		},
	})
}

func TestRewind(t *testing.T) {
	// b fires in its tick 60, which makes move 61, and the server runs that 100 ms later, in its tick 66 or so.
	duel := field(1.3) + player(run) + watcher + "link = {delay_ms = 100}\n"
	shoot := func(lag int64, miss func(size float64) geom.Vec3) func(float64) func(*sim.Row) {
		return func(size float64) func(*sim.Row) {
			redraw, seen := redrawn(func(int64, float64) int64 { return lag })(0), geom.Vec3{}
			return func(r *sim.Row) {
				switch redraw(r); {
				case r.Node == "b" && r.Tick == 60 && r.Entity == "a":
					seen = r.Pos
				case r.Node == "b" && r.Tick == 60:
					r.Events = []sim.Notice{{Kind: sim.Shot}}
				case r.Node == server && r.Entity == "b" && r.Move == 61 && r.Ran > 0:
					r.Has, r.Rewinds = r.Has|sim.HasRewinds, []sim.Rewind{{Move: 61, Target: "a", Pos: seen.Add(miss(size))}}
				}
			}
		}
	}
	buffered := sim.Replica{Method: sim.Interpolates, Delay: 100 * time.Millisecond}
	tryEdges(t, "rewind", []edge{
		// The target runs straight, so there is only the tolerance of 1 cm and two wire steps.
		{
			name: "elsewhere", scenario: duel, kind: "elsewhere", inside: 1, past: 1.1, declare: proxies(buffered),
			plant: shoot(12, func(x float64) geom.Vec3 { return geom.V(x, 0, 0) }),
		},
		// A recent tick was 33 ms longer than the others, in which time the target runs 20 cm.
		{
			name: "after a hitch", kind: "elsewhere", inside: 20, past: 22, declare: proxies(buffered),
			scenario: duel + "[server]\nhitches = [{time = 0.3, seconds = 0.05}]\n",
			plant:    shoot(12, func(x float64) geom.Vec3 { return geom.V(x, 0, 0) }),
		},
		// The target has run 9.8 cm in the shooter's frame.
		{
			name: "against the frame before", scenario: duel, kind: "elsewhere", inside: -9.8, past: 0,
			declare: func(_ float64, traits *sim.Traits) { traits.Proxies, traits.AimsAtLastFrame = buffered, true },
			plant:   shoot(12, func(x float64) geom.Vec3 { return geom.V(x, 0, 0) }),
		},
		// The shooter sees the target at about (410, 0) from (0, 2000), which is a yaw of −78°.
		{
			name: "left out", scenario: duel, kind: "left out", inside: -47, past: -50, declare: proxies(buffered),
			plant: func(yaw float64) func(*sim.Row) {
				fire := shoot(12, func(float64) geom.Vec3 { return geom.Vec3{} })(0)
				return func(r *sim.Row) {
					fire(r)
					// A second shot rewinds nothing.
					if r.Entity == "b" && r.Move == 62 && r.Ran > 0 {
						r.Input.Yaw, r.Events = yaw, []sim.Notice{{Kind: sim.Shot}}
					}
				}
			},
		},
		// The shooter's view is 12 ticks old, and the shot takes 6 more.
		{
			name: "beyond the limit", scenario: duel, kind: "too far back", inside: 300, past: 230, plant: shoot(12, func(float64) geom.Vec3 { return geom.Vec3{} }),
			declare: func(ms float64, traits *sim.Traits) {
				traits.Proxies, traits.MaxRewind = buffered, time.Duration(ms)*time.Millisecond
			},
		},
	})
}
