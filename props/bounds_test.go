package props_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/reference"
)

// madeLog is a server's log at 60 Hz, written by a test, of a game with the reference game's traits: a capsule 68 wide
// and 176 high that runs at 600 cm/s, or 10 cm a tick, and hovers 2.15 above its floor.
type madeLog struct {
	scenario string
	declare  func(*sim.Traits)
	// a and b change the rows of two pawns that otherwise stand idle at the origin. Without b there is one pawn.
	a, b func(r *sim.Row)
	// more, if set, adds a row after theirs.
	more func(a sim.Row) sim.Row
}

func (l madeLog) judge(t *testing.T, options props.Options) *props.Report {
	t.Helper()
	game := *reference.Game()
	if traitsOf := game.Traits; l.declare != nil {
		game.Traits = func(s sim.Settings) sim.Traits {
			traits := traitsOf(s)
			l.declare(&traits)
			return traits
		}
	}
	sc := parse(t, &game, l.scenario)
	checker, err := props.NewChecker(&game, sc, options)
	for tick := int64(0); err == nil && time.Duration(tick)*time.Second/60 < sc.Duration; tick++ {
		for _, row := range l.rows(tick) {
			if err == nil {
				err = checker.WriteRow(&row)
			}
		}
	}
	if checker == nil {
		t.Fatal(err)
	}
	report, err := checker.Finish(err)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func (l madeLog) rows(tick int64) (rows []sim.Row) {
	for i, change := range []func(*sim.Row){l.a, l.b} {
		if change == nil {
			continue
		}
		row := sim.Row{
			Node: server, Role: sim.Authority, Entity: "ab"[i : i+1], Tick: tick, Time: time.Duration(tick+1) * time.Second / 60,
			Has: sim.HasVel | sim.HasMode | sim.HasDt | sim.HasInput | sim.HasRan | sim.HasHeight,
			Pos: geom.V(0, 0, 2.15), Mode: sim.Walking, Dt: time.Second / 60, Ran: 1, Height: 176,
		}
		change(&row)
		rows = append(rows, row)
	}
	if l.more != nil {
		rows = append(rows, l.more(rows[0]))
	}
	return rows
}

// bound is one allowance: the log must pass with the value inside, and give a finding of the kind with the value past.
type bound struct {
	name, kind   string
	inside, past float64
	log          func(x float64) madeLog
}

func sweep(t *testing.T, rule string, bounds []bound) {
	t.Helper()
	options := props.Options{Only: []string{rule}, AllRules: true}
	for _, b := range bounds {
		t.Run(b.name, func(t *testing.T) {
			if report := b.log(b.inside).judge(t, options); outcome(report, rule).Status != props.Passed {
				t.Errorf("at %v the rule is %+v: %v", b.inside, outcome(report, rule), report.Findings)
			}
			found := b.log(b.past).judge(t, options).Findings
			if !slices.ContainsFunc(found, func(f sim.Finding) bool { return f.Kind == b.kind && f.Unit != "" && f.Circumstance != "" }) {
				t.Errorf("at %v there is no finding %q with a size and a circumstance: %v", b.past, b.kind, found)
			}
		})
	}
}

func standsAt(x, y, z float64) func(*sim.Row) {
	return func(r *sim.Row) { r.Pos = geom.V(x, y, z) }
}

// since changes the rows from a tick on.
func since(tick int64, change func(*sim.Row)) func(*sim.Row) { return on(server, tick, end, change) }

func both(changes ...func(*sim.Row)) func(*sim.Row) {
	return func(r *sim.Row) {
		for _, change := range changes {
			change(r)
		}
	}
}

// slider is a floor that moves along X at 300 cm/s, and onSlider carries a row with it.
const slider = "[[box]]\nname = \"slider\"\nmin = [-900, -900, -20]\nmax = [900, 900, 0]\n" +
	"path = [{time = 0, offset = [0, 0, 0]}, {time = 5, offset = [1500, 0, 0]}, {time = 10, offset = [0, 0, 0]}]\n"

func onSlider(r *sim.Row) { r.Pos.X += 300 * r.Time.Seconds() }

// leftInWall is a pawn that starts 10 cm deep in a wall ahead of it.
var leftInWall = field(1) + box(24, -900, 0, 900, 900, 900) + player(stand)

func TestAllowancesOfSpeed(t *testing.T) {
	speed := func(x float64) func(*sim.Row) { return func(r *sim.Row) { r.Vel.X = x } }
	// A tick's run of 10 cm and the nudge of 5 are always allowed.
	sweep(t, "speed-cap", []bound{
		{"a pawn far off excuses nothing", "too far", 14.9, 15.1, func(x float64) madeLog {
			return madeLog{scenario: field(1), a: since(30, shift(x, 0, 0)), b: standsAt(0, 3000, 2.15)}
		}},
		{"a neighbour shoves by a width", "too far", 82.9, 83.1, func(x float64) madeLog {
			return madeLog{scenario: field(1), a: since(30, shift(x, 0, 0)), b: standsAt(-68, 0, 2.15)}
		}},
		// The width comes back in half a second, which is 2.27 cm a tick.
		{"and not in every tick", "too far", 12.2, 13, func(x float64) madeLog {
			return madeLog{scenario: field(3), a: func(r *sim.Row) { r.Pos.X = x * float64(r.Tick%2) }, b: standsAt(-68, 0, 2.15)}
		}},
		{"a base carries at its speed", "too far", 14.9, 15.1, func(x float64) madeLog {
			return madeLog{scenario: "seconds = 1\n" + slider, a: both(onSlider, since(30, shift(x, 0, 0)))}
		}},
		{"a rider's speed counts its base's once", "too fast", 899, 901, func(x float64) madeLog {
			return madeLog{scenario: "seconds = 1\n" + slider, a: both(onSlider, since(30, speed(800)), since(31, speed(x)))}
		}},
		{"a log's impulse counts once", "too fast", 1599, 1601, func(x float64) madeLog {
			return madeLog{
				scenario: field(1) + player(stand) + event(0.5, "impulse = [1000, 0, 0]"),
				a:        both(speed(1), since(30, speed(1500)), since(31, speed(x))),
			}
		}},
		{"a teleport ends within the pawn's size of its target", "too far", 258.9, 259.1, func(x float64) madeLog {
			return madeLog{scenario: field(1) + player(stand) + event(0.5, "teleport = [5000, 0, 2.15]"), a: since(30, shift(5000+x, 0, 0))}
		}},
		{"depenetration moves it by its size and its depth", "too far", 268.9, 269.1, func(x float64) madeLog {
			return madeLog{scenario: leftInWall, a: since(5, shift(-x, 0, 0))}
		}},
		{"a mode of the game's own is four times as fast", "too fast", 2399, 2401, func(x float64) madeLog {
			return madeLog{scenario: field(1), a: both(speed(1), since(30, func(r *sim.Row) { r.Mode, r.Vel.X = "dash", x }))}
		}},
		// The wire may add 5%, and the proxy's own step a tick of gravity: 16.3 cm/s.
		{"a snapshot is no faster than the server", "faster than the server", 1066, 1067, func(x float64) madeLog {
			return madeLog{scenario: field(1), a: speed(1000), more: func(r sim.Row) sim.Row {
				r.Node, r.Role, r.Cut, r.Vel.X = "b", sim.Simulated, true, x
				return r
			}}
		}},
	})
}

func TestAllowancesOfHeight(t *testing.T) {
	inMode := func(mode sim.Mode) func(*sim.Row) { return func(r *sim.Row) { r.Mode = mode } }
	thrown := func(speed float64) func(*sim.Row) {
		return since(30, func(r *sim.Row) {
			s := float64(r.Tick-29) / 60
			r.Mode, r.Pos.Z, r.Vel.Z = sim.Falling, 2.15+speed*s-490*s*s, speed-980*s
		})
	}
	moving := func(r *sim.Row) { r.Vel.X = 1 }
	sweep(t, "climb-limit", []bound{
		// A log may show it in any of 7 rows. The first may keep all 500 cm/s, which is 16 more, and each is granted half
		// a tick's rise, which is 8.
		{"an impulse throws as high as its speed", "too high in the air", 560, 580, func(x float64) madeLog {
			return madeLog{scenario: field(1.4) + player(stand) + event(0.5, "impulse = [0, 0, 500]"), a: both(moving, thrown(x))}
		}},
		// It may have been thrown at the box's speed, which peaks at 48.4 cm; then a tick's travel, the tolerance and the gap.
		{"a box lifts by its speed", "lifted too high", 56.2, 56.5, func(x float64) madeLog {
			return madeLog{scenario: "seconds = 1\n" + slider, a: both(onSlider, moving, on(server, 59, 59, both(inMode(sim.Falling), shift(0, 0, x))))}
		}},
		// A tick at 600 cm/s and a tick of buoyancy, then the tolerance and the floor gap.
		{"a flyer rises at its speed", "lifted too high", 13.1, 13.3, func(x float64) madeLog {
			return madeLog{scenario: field(1), a: both(moving, inMode(sim.Flying), shift(0, 0, 500), since(30, shift(0, 0, x)))}
		}},
		// The other's head is at 102.15, and a floor may be 5.9 cm below the feet.
		{"another pawn is a foothold up to its head", "lifted too high", 108, 108.2, func(x float64) madeLog {
			return madeLog{
				scenario: field(1), a: both(moving, since(30, standsAt(-60, 0, x))),
				b: func(r *sim.Row) { r.Pos.X, r.Height = -68, 100 },
			}
		}},
	})
}

func TestAllowancesOfPenetration(t *testing.T) {
	// The press comes down at 60 cm/s. It meets the pawn's head after 0.4 s, if that stands right on the floor.
	press := field(2.5) + "[[box]]\nmin = [-900, -900, 200]\nmax = [900, 900, 900]\n" +
		"path = [{time = 0, offset = [0, 0, 0]}, {time = 1, offset = [0, 0, -60]}, {time = 2, offset = [0, 0, 0]}, {time = 9, offset = [0, 0, 0]}]\n"
	sweep(t, "no-penetration", []bound{
		{"a spawn has half a second", "left inside", 30, 33, func(x float64) madeLog {
			return madeLog{scenario: leftInWall, a: since(int64(x), shift(-11, 0, 0))}
		}},
		// By tick 30 it has been squeezed for 7 ticks, in each of which the press came 1 cm.
		{"a press pushes as deep as it has come", "pushed too deep", 7, 7.2, func(x float64) madeLog {
			return madeLog{scenario: press, a: both(standsAt(0, 0, 0), on(server, 30, 60, standsAt(0, 0, -x)))}
		}},
		// 5 cm down, its head is 5.9 cm clear of the press after 1.62 s, which is tick 96.
		{"and then it has half a second", "left inside", 125, 128, func(x float64) madeLog {
			return madeLog{scenario: press, a: both(standsAt(0, 0, 0), on(server, 50, int64(x), standsAt(0, 0, -5)))}
		}},
	})
	inBlock := field(1) + box(-30, -900, 0, 900, 900, 900) + player(stand)
	sweep(t, "no-tunnelling", []bound{
		// Its centre is 88 above its feet.
		{"the way out of a block is not through the floor", "pushed through a surface", 87, 200, func(x float64) madeLog {
			return madeLog{scenario: inBlock, a: since(1, standsAt(0, 0, -x))}
		}},
		{"nor through the next wall", "pushed through a surface", 99, 101, func(x float64) madeLog {
			return madeLog{scenario: inBlock + box(-101, -900, 0, -100, 900, 900), a: since(1, shift(-x, 0, 0))}
		}},
	})
}

func TestAllowancesOfSupport(t *testing.T) {
	hangs := func(until float64) func(*sim.Row) {
		return on(server, 0, int64(until), func(r *sim.Row) { r.Mode, r.Pos.Z = sim.Falling, 50 })
	}
	sweep(t, "grounded", []bound{
		{"another pawn holds it up to 5.9 cm above its head", "walking on air", 184, 184.2, func(x float64) madeLog {
			return madeLog{scenario: field(1), a: standsAt(0, 0, x), b: standsAt(0, 0, 2.15)}
		}},
		{"and as low as its shoulder", "walking on air", 105, 104, func(x float64) madeLog {
			return madeLog{scenario: field(1), a: standsAt(68, 0, x), b: standsAt(0, 0, 2.15)}
		}},
		// Four times 0.542 s is 130 ticks.
		{"a faller hangs four times as long beside a pawn", "endless fall", 129, 132, func(x float64) madeLog {
			return madeLog{scenario: field(2.5), a: hangs(x), b: standsAt(68, 0, 2.15)}
		}},
		{"a rider falls only off the edge of its base", "hop", 905, 850, func(x float64) madeLog {
			return madeLog{scenario: "seconds = 0.68\n" + slider, a: both(onSlider, shift(x, 0, 0), since(40, func(r *sim.Row) { r.Mode = sim.Falling }))}
		}},
		{"a walker may wade up to its head", "not swimming", 178, 179, func(x float64) madeLog {
			return madeLog{scenario: field(1) + box(-900, -900, -20, 900, 900, x) + "kind = \"water\"\n", a: shift(0, 0, 0)}
		}},
	})
}

func TestAllowancesOfProgressAndRest(t *testing.T) {
	pushes := func(r *sim.Row) { r.Input.Forward = 1 }
	sweep(t, "progress", []bound{
		// A way must be 17 cm long, and what is within 5.9 cm touches.
		{"a pawn ahead blocks the way", "stuck", 90, 92, func(x float64) madeLog {
			return madeLog{scenario: field(1.5), a: pushes, b: standsAt(x, 0, 2.15)}
		}},
		{"a pawn behind doesn't", "stuck", 100, 105, func(x float64) madeLog {
			at := geom.V(69, 0, 2.15).Turn(x)
			return madeLog{scenario: field(1.5), a: pushes, b: standsAt(at.X, at.Y, at.Z)}
		}},
		{"being carried is no progress", "stuck", 0.95, 1.1, func(x float64) madeLog {
			return madeLog{scenario: "seconds = " + number(x) + "\n" + slider, a: both(pushes, onSlider)}
		}},
	})
	creeps := func(speed float64) func(*sim.Row) { return func(r *sim.Row) { r.Pos.Y += speed * r.Time.Seconds() } }
	// A window is 16 ticks, and 0.1 cm in it is 0.375 cm/s.
	sweep(t, "rest", []bound{
		{"a rider keeps its place on a base that the log doesn't name", "creeping", 0.37, 0.38, func(x float64) madeLog {
			return madeLog{scenario: "seconds = 1.5\n" + slider, a: both(onSlider, creeps(x))}
		}},
		{"an idle neighbour pushes nothing", "creeping", 0.37, 0.38, func(x float64) madeLog {
			return madeLog{scenario: field(1.5), a: creeps(x), b: standsAt(68, 0, 2.15)}
		}},
		// The neighbour's own 60 cm/s, and a width in each window: 255 cm/s.
		{"a moving one pushes at its pace, and by a width", "creeping", 310, 320, func(x float64) madeLog {
			return madeLog{scenario: field(0.6), a: creeps(x), b: func(r *sim.Row) {
				r.Pos.X, r.Pos.Y, r.Input.Right = 10, 40+60*r.Time.Seconds(), -0.1
			}}
		}},
	})
}

func number(x float64) string { return sim.Number("", x).Value() }

func TestPawnOverlap(t *testing.T) {
	bumps := func(r *sim.Row) { r.Events = []sim.Notice{{Kind: sim.Bump, Other: "b"}} }
	sweep(t, "pawn-overlap", []bound{
		{"walking into a pawn that stands", "into another pawn", 0.9, 1.1, func(x float64) madeLog {
			return madeLog{scenario: field(1), a: on(server, 30, 35, shift(2+x, 0, 0)), b: standsAt(70, 0, 2.15)}
		}},
		{"sinking into its head", "into another pawn", 0.9, 1.1, func(x float64) madeLog {
			return madeLog{scenario: field(1), a: both(standsAt(0, 0, 179), on(server, 30, 35, standsAt(0, 0, 178.15-x))), b: standsAt(0, 0, 2.15)}
		}},
		{"two that spawn in each other have half a second", "inside another pawn", 30, 32, func(x float64) madeLog {
			return madeLog{scenario: field(1), a: since(int64(x), shift(-30, 0, 0)), b: standsAt(40, 0, 2.15)}
		}},
		// Each must move by the overlap of 28, and 5 to spare.
		{"or for ever, with no room", "inside another pawn", 32.9, 33.2, func(x float64) madeLog {
			walls := box(-900, -900, 0, -34-x, 900, 400) + box(74+x, -900, 0, 900, 900, 400)
			return madeLog{scenario: field(1) + walls, a: shift(0, 0, 0), b: standsAt(40, 0, 2.15)}
		}},
		{"a bump from afar", "blocked from afar", 5, 5.2, func(x float64) madeLog {
			return madeLog{scenario: field(1), a: since(30, bumps), b: standsAt(68+x, 0, 2.15)}
		}},
	})
}

func TestOneSidedTriangles(t *testing.T) {
	// The corners of a sheet run counter-clockwise as seen from −X if it is drawn upward, and from above if along +X.
	walks := func(way float64) func(*sim.Row) {
		return func(r *sim.Row) { r.Pos.X, r.Vel.X, r.Input.Forward = way*float64(r.Tick-30)*9, way*540, way }
	}
	jumpsUp := func(r *sim.Row) {
		s := r.Time.Seconds()
		if r.Mode, r.Pos.Z, r.Vel.Z = sim.Falling, 900*s-490*s*s, 900-980*s; s > 1.3 {
			r.Mode, r.Pos.Z, r.Vel.Z = sim.Walking, 342.15, 0
		}
	}
	for name, c := range map[string]struct {
		level             string
		a                 func(*sim.Row)
		oneSided, twoWays string
	}{
		"through a wall's back":  {field(1) + sheet(0, 0, 0, 900), walks(-1), "", "no-penetration"},
		"through a wall's front": {field(1) + sheet(0, 0, 0, 900), walks(1), "no-penetration", "no-penetration"},
		"stopping in a wall":     {field(1.5) + sheet(0, 0, 0, 900), both(on(server, 0, 31, walks(-1)), since(32, standsAt(-18, 0, 2.15))), "", "no-penetration"},
		"up through a platform":  {"seconds = 1.5\n" + sheet(-900, 340, 900, 340), jumpsUp, "", "no-penetration"},
		"standing on a back":     {"seconds = 1\n" + sheet(900, 0, -900, 0), shift(0, 0, 0), "grounded", ""},
		"stuck at a back":        {field(1) + sheet(34.1, 900, 34.1, 0), func(r *sim.Row) { r.Input.Forward = 1 }, "progress", ""},
	} {
		t.Run(name, func(t *testing.T) {
			for oneSided, want := range map[bool]string{true: c.oneSided, false: c.twoWays} {
				log := madeLog{scenario: c.level, a: c.a, declare: func(t *sim.Traits) { t.OneSided = oneSided }}
				got, found := "", log.judge(t, props.Options{}).Findings
				if len(found) > 0 {
					got = found[0].Rule
				}
				if got != want {
					t.Errorf("one-sided %v: got %v, want the rule %q", oneSided, found, want)
				}
			}
		})
	}
}

func TestAMeshMayBeOneSided(t *testing.T) {
	const facingBack = "triangles = [[[0, -900, -900], [0, 0, 900], [0, 900, -900]]]\n"
	for key, passes := range map[string]bool{"one_sided = true\n": true, "": false} {
		log := madeLog{
			scenario: field(1) + "[[mesh]]\n" + key + facingBack,
			a:        func(r *sim.Row) { r.Pos.X, r.Input.Forward = 100-5*float64(r.Tick), -1 },
		}
		if report := log.judge(t, props.Options{}); report.Passed() != passes {
			t.Errorf("with %q: %v", key, report.Findings)
		}
		game := reference.Game()
		_, err := props.Run(t.Context(), game, parse(t, game, log.scenario+player(stand)), props.Options{})
		if refused := err != nil && strings.Contains(err.Error(), "mesh[0].one_sided"); refused != passes {
			t.Errorf("with %q, playing it gives the error %v", key, err)
		}
	}
}
