package props_test

import (
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/props/internal/testmover"
	"github.com/retick/retick/props/profile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

var familyProfiles sync.Map

// profileOf returns a copy of the profile of one of the sound test movers.
func profileOf(t *testing.T, family string) *props.Profile {
	t.Helper()
	p, found := familyProfiles.Load(family)
	if !found {
		m, err := profile.Measure(t.Context(), testmover.Game(testmover.Families[family]), nil)
		if err != nil || len(m.Suspects) > 0 {
			t.Fatalf("measuring %s: %v, %+v", family, err, m)
		}
		p, _ = familyProfiles.LoadOrStore(family, m.Profile)
	}
	own := *p.(*props.Profile)
	return &own
}

// kindsFound plays a scenario with all rules, and returns each "rule/kind" that it breaks.
func kindsFound(t *testing.T, o testmover.Options, p *props.Profile, scenario string) (kinds []string) {
	t.Helper()
	game := testmover.Game(o)
	report, err := props.Run(t.Context(), game, parse(t, game, scenario), props.Options{AllRules: true, Profile: p})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range report.Findings {
		kinds = append(kinds, f.Rule+"/"+f.Kind)
	}
	return kinds
}

func onFloor(script string) string { return playerAt("a", 0, 0, 0.09, script) }

// ledgeAt is a match on a floor that ends at some x, with nothing below.
func ledgeAt(x float64) string { return "seconds = 1.5\n" + box(-900, -900, -20, x, 900, 0) }

const (
	leap       = "{time = 0.3, jump = true}"
	doubleLeap = leap + ", {time = 0.6, jump = false}, {time = 0.7, jump = true}"
)

var crouchedAndThrown = field(1) + onFloor("{time = 0, crouch = true}") + event(0.5, "impulse = [0, 0, 600]")

// Each convention is measured, and then lets pass what would otherwise be a finding.
func TestConventions(t *testing.T) {
	type P = props.Profile
	for _, c := range []struct {
		family, without, scenario string
		forget                    func(*P)
	}{
		{"blocks", "speed-cap/too far", field(1.5) + onFloor(run) + event(0.5, "impulse = [9000, 0, 0]"), func(p *P) { p.VelocityLoss = 0 }},
		{"blocks", "grounded/walking on air", ledgeAt(100) + onFloor(run), func(p *P) { p.GroundedLate = 0 }},
		{"blocks", "climb-limit/too high in the air", field(1.5) + onFloor(stand) + event(0.5, "impulse = [0, 0, 900]"), func(p *P) { p.ImpulseLate = 0 }},
		{"blocks", "speed-cap/too far", field(1.5) + onFloor("{time = 0, forward = 1, sprint = true}, {time = 0.6, jump = true}"), func(p *P) { p.JumpBoost = 0 }},
		{"blocks", "jump/unasked", field(2) + onFloor(leap), func(p *P) { p.JumpRepeats = false }},
		{"blocks", "response/wrong way", field(1) + onFloor("{time = 0, forward = 1, right = 0.3, crouch = true}"), func(p *P) { p.CrouchClamps = false }},
		{"arena", "response/too slow", field(1) + onFloor(run) + "hz = 144\n", func(p *P) { p.ClockGrain = 0 }},
		{"arena", "speed-cap/too fast", field(1.5) + onFloor(run+", {time = 0.5, jump = true}, {time = 0.6, yaw = 70}"), func(p *P) { p.StrafeGain = 0 }},
		{"arena", "speed-cap/too fast", field(1) + onFloor(run+", {time = 0.5, yaw = 40}"), func(p *P) { p.TurnGain = 0 }},
		{"arena", "no-penetration/left inside", field(1) + box(20, -90, 0, 200, 90, 300) + onFloor(stand), func(p *P) { p.StaysInside = false }},
		{"arena", "climb-limit/ledge too high", field(1.5) + box(31, -90, 0, 900, 90, 110) + onFloor(run+", {time = 0.3, jump = true}"), func(p *P) { p.StepsInAir = false }},
		{"arena", "no-penetration/left inside", field(1) + box(220, -90, 0, 400, 90, 300) + onFloor(stand) + event(0, "teleport = [200, 0, 0.09]"), func(p *P) { p.StaysInside = false }},
		{"surf", "speed-cap/too fast", field(1.5) + onFloor(run+", {time = 0.5, jump = true}, {time = 0.6, yaw = 90}"), func(p *P) { p.StrafeGain = 0 }},
		{"surf", "climb-limit/too high in the air", field(1.2) + onFloor(leap+", {time = 0.5, crouch = true}"), func(p *P) { p.CrouchLift = 0 }},
		{"arena", "progress/stuck", field(1) + playerAt("a", 0, 0, -0.01, run), func(p *P) { p.StaysInside = false }},
		{"surf", "climb-limit/lifted too high", crouchedAndThrown, func(p *P) { p.CrouchLift = 0 }},
		{"surf", "event-effect/impulse", crouchedAndThrown, func(p *P) { p.CrouchLift = 0 }},
		{"inner-tick", "response/too slow", field(1) + onFloor(run), func(p *P) { p.InnerTick = 0 }},
		{"platformer", "flight/gravity", field(1.5) + onFloor(leap), func(p *P) { p.HangSpeed = 0 }},
		{"platformer", "jump/unasked", ledgeAt(30) + onFloor(run+", {time = 0.47, jump = true}"), func(p *P) { p.CoyoteTime = 0 }},
		{"double", "climb-limit/too high in the air", field(1.5) + onFloor(doubleLeap), func(p *P) { p.AirJumps = 0 }},
		{"double", "flight/gravity", field(1.5) + onFloor(stand) + event(0.3, "impulse = [0, 0, 900]"), func(p *P) { p.Gravity, p.ReleasedGravity = p.RisingGravity, p.RisingGravity }},
		{"skipping", "grounded/hop", field(1.5) + sheet(100, 0, 300, 80) + sheet(300, 80, 600, 0) + onFloor(run), func(p *P) { p.RampsLaunch = false }},
		{"skipping", "climb-limit/too high in the air", field(1.5) + sheet(300, 0, 600, 400) + onFloor(run+", {time = 0.45, jump = true}"), func(p *P) { p.SlidesUp, p.RampsLaunch = false, false }},
	} {
		t.Run(c.family+"/"+c.without, func(t *testing.T) {
			mover, p := testmover.Families[c.family], profileOf(t, c.family)
			if found := kindsFound(t, mover, p, c.scenario); len(found) > 0 {
				t.Errorf("with the convention: %q", found)
			}
			c.forget(p)
			if found := kindsFound(t, mover, p, c.scenario); !slices.Contains(found, c.without) {
				t.Errorf("without the convention: %q", found)
			}
		})
	}
}

// A game that keeps an event for its next move needs no profile: a tick with no move shows that.
func TestEventsMayWaitForTheNextMove(t *testing.T) {
	for _, what := range []string{"impulse = [2000, 0, 500]", "teleport = [3000, 0, 200]"} {
		if found := kindsFound(t, testmover.Families["steady"], nil, field(1)+onFloor(stand)+"hz = 10\n"+event(0.53, what)); len(found) > 0 {
			t.Errorf("%s: %q", what, found)
		}
	}
}

// Such a game stores a tick of gravity in a walker's velocity.
func TestStairsAreNoStutter(t *testing.T) {
	stairs := field(2.5) + "[tuning]\ngravity = 5000\n" + onFloor("{time = 0, forward = 0.4}") + playerAt("b", 0, 500, 0.09, stand) + "link = {down = {delay_ms = 20}}\n"
	for top := 30.0; top <= 180; top += 30 {
		stairs += box(270+top, -90, 0, 900, 90, top)
	}
	if found := kindsFound(t, testmover.Families["blocks"], profileOf(t, "blocks"), stairs); len(found) > 0 {
		t.Errorf("%q", found)
	}
}

// A burst of moves takes it over the top of its jump, and the next lands on a thin wall and is past it.
func TestGroundedMayBeLateAfterABurst(t *testing.T) {
	scenario := field(1.5) + box(325, -90, 0, 326, 90, 84) + onFloor(run+", {time = 0.3, jump = true}, {time = 0.4, jump = false}") +
		"link = {up = {outages = [[0.5, 0.8]]}}\n"
	if found := kindsFound(t, testmover.Families["blocks"], profileOf(t, "blocks"), scenario); len(found) > 0 {
		t.Errorf("%q", found)
	}
}

// A pawn that an impulse has left standing rises 5 cm in its next move, and may step from there.
func TestAStepMayFollowALateTakeOff(t *testing.T) {
	for height, fails := range map[float64]bool{testmover.MaxStep + 5: false, testmover.MaxStep + 6: true} {
		mover := testmover.Families["arena"]
		mover.Events = map[sim.EventKind]func(*testmover.World, *testmover.State, sim.Event){
			sim.Impulse: func(_ *testmover.World, s *testmover.State, e sim.Event) { s.Vel = e.Vector },
		}
		mover.Fault = func(before, s *testmover.State, _ *sim.Move) {
			if before.Vel.Z > 0 {
				s.Pos, s.Vel, s.Grounded = geom.V(10, 0, height+testmover.Skin), geom.Vec3{}, true
			}
		}
		scenario := field(1) + box(31, -90, 0, 900, 90, height) + onFloor(stand) + "hz = 30\n" + event(0.525, "impulse = [300, 0, 150]")
		if found := kindsFound(t, mover, profileOf(t, "arena"), scenario); slices.Contains(found, "climb-limit/step too high") != fails {
			t.Errorf("onto %v cm: %q", height, found)
		}
	}
}

func TestDragAndInputMaySlowAFaller(t *testing.T) {
	high := "seconds = 4\n" + playerAt("a", 0, 0, 0, "{time = 0, forward = 1}, {time = 1, forward = 0}")
	for _, scenario := range []string{high, high + event(0.3, "impulse = [4000, 0, 0]")} {
		if found := kindsFound(t, testmover.Families["forced"], profileOf(t, "forced"), scenario); len(found) > 0 {
			t.Errorf("%q in:\n%s", found, scenario)
		}
	}
}

func TestABoxMayCatchOnAJambButNotOnASeam(t *testing.T) {
	along := func(juts float64) string {
		return field(1.5) + box(-90, 31, 0, 100, 50, 400) + box(100, 31-juts, 0, 900, 50, 400) + onFloor("{time = 0, forward = 1, yaw = 45}")
	}
	if found := kindsFound(t, testmover.Options{}, nil, along(0.5)); len(found) > 0 {
		t.Errorf("at a jamb: %q", found)
	}
	catches := testmover.Options{Fault: func(_, s *testmover.State, _ *sim.Move) { s.Pos.X = min(s.Pos.X, 69.9) }}
	if found := kindsFound(t, catches, nil, along(0)); !slices.Contains(found, "progress/stuck on a wall") {
		t.Errorf("at a seam: %q", found)
	}
}

// rubbing is a mover that keeps only a share of its way along a wall that it touches.
func rubbing(kept float64) testmover.Options {
	return testmover.Options{Fault: func(before, s *testmover.State, m *sim.Move) {
		if wish := m.Input.Wish(); s.Grounded && wish.X*wish.Y > 0.1 && (s.Vel.X == 0) != (s.Vel.Y == 0) {
			s.Pos = before.Pos.Lerp(s.Pos, kept)
		}
	}}
}

// A quarter of what the profile shows may be lost too.
func TestAWallTakesNoMoreThanItsMeasuredDrag(t *testing.T) {
	scenario := field(1) + box(-90, 100, 0, 2000, 120, 400) + onFloor("{time = 0, forward = 1, yaw = 30}")
	for _, sound := range []float64{1, 0.6} {
		m, err := profile.Measure(t.Context(), testmover.Game(rubbing(sound)), nil)
		if err != nil || math.Abs(m.Profile.WallDrag-(1-sound)) > 0.001 {
			t.Fatalf("with %v kept: %+v, %v", sound, m, err)
		}
		// The rule's own tolerance is a tenth.
		for share, fails := range map[float64]bool{0.75*0.9 + 0.01: false, 0.75*0.9 - 0.01: true} {
			if found := kindsFound(t, rubbing(sound*share), m.Profile, scenario); slices.Contains(found, "response/drags on a wall") != fails {
				t.Errorf("with %v of %v kept: %q", share, sound, found)
			}
		}
	}
}

// Under the profile of a sound mover, a mover that goes further than its conventions is still at fault.
func TestConventionsAreBounded(t *testing.T) {
	type O = testmover.Options
	type S = testmover.State
	fault := func(f func(before, s *S, m *sim.Move)) func(*O) { return func(o *O) { o.Fault = f } }
	for _, c := range []struct {
		family, want, scenario string
		spoil                  func(*O)
	}{
		{"double", "climb-limit/too high in the air", field(2) + onFloor(doubleLeap+", {time = 1, jump = false}, {time = 1.1, jump = true}"), func(o *O) { o.InAir = 2 }},
		{"platformer", "jump/unasked", ledgeAt(30) + onFloor(run+", {time = 0.6, jump = true}"), func(o *O) { o.Coyote = 1 }},
		{"platformer", "flight/gravity", field(1.5) + onFloor(leap), func(o *O) { o.Hang = 200 }},
		{"surf", "climb-limit/too high in the air", field(1.2) + onFloor(leap+", {time = 0.5, crouch = true}"), func(o *O) { o.Tuck = 50 }},
		{"skipping", "climb-limit/too high in the air", field(3) + sheet(300, 0, 1200, 1200) + onFloor(run+", {time = 0.45, jump = true}"), func(o *O) { o.Style = testmover.Eased }},
		{"blocks", "grounded/walking on air", ledgeAt(100) + onFloor(run), fault(func(before, s *S, _ *sim.Move) { s.Grounded = s.Grounded || before.Grounded && s.Pos.X < 200 })},
		{"arena", "progress/stuck", field(1.5) + onFloor(run), fault(func(_, s *S, _ *sim.Move) {
			if s.Pos.X > 100 {
				s.Pos.Z = -0.01
			}
		})},
		{"surf", "climb-limit/lifted too high", crouchedAndThrown, func(o *O) { o.Tuck = 43 }},
		{"blocks", "grounded/walking on air", field(1.5) + box(-90, -90, 230, 90, 90, 300) + onFloor(leap), fault(func(_, s *S, _ *sim.Move) { s.Grounded = s.Grounded || s.Pos.Z > 49 })},
		{"arena", "speed-cap/too fast", field(1.5) + onFloor(run+", {time = 0.5, jump = true}"), fault(func(_, s *S, _ *sim.Move) {
			if !s.Grounded {
				s.Vel.X += 5
			}
		})},
		{"inner-tick", "response/too slow", field(1.5) + onFloor(run), fault(func(_, s *S, _ *sim.Move) {
			if s.Pos.X > 300 {
				s.Vel.X = min(s.Vel.X, 300)
			}
		})},
		{"committed", "flight/too slow", field(1.5) + onFloor(run+", {time = 0.3, jump = true}, {time = 0.4, forward = 0}"), fault(func(_, s *S, _ *sim.Move) {
			if !s.Grounded {
				s.Vel.X *= 0.98
			}
		})},
		{"steady", "speed-cap/too fast", field(1) + onFloor(stand) + "hz = 10\n" + event(0.53, "impulse = [2000, 0, 500]"), fault(func(before, s *S, _ *sim.Move) { s.Kicks[0] = before.Kicks[0] })},
		{"steady", "event-effect/impulse", field(1) + onFloor(stand) + event(0.5, "impulse = [0, 0, 900]"), fault(func(before, s *S, _ *sim.Move) { s.Vel = s.Vel.AddScaled(before.Kicks[0], 0.5) })},
		{"steady", "response/too fast", field(1.5) + onFloor(dash), fault(func(before, s *S, _ *sim.Move) { s.Vel.X = max(s.Vel.X, before.Vel.X-10) })},
		{"steady", "response/wrong way", field(1) + onFloor(run), fault(func(_, s *S, _ *sim.Move) { s.Vel = geom.V(s.Vel.X, s.Vel.X/4, s.Vel.Z) })},
	} {
		t.Run(c.family+"/"+c.want, func(t *testing.T) {
			mover, p := testmover.Families[c.family], profileOf(t, c.family)
			if found := kindsFound(t, mover, p, c.scenario); len(found) > 0 {
				t.Errorf("the sound mover: %q", found)
			}
			c.spoil(&mover)
			if found := kindsFound(t, mover, p, c.scenario); !slices.Contains(found, c.want) {
				t.Errorf("the spoilt mover: %q", found)
			}
		})
	}
}

// A mover whose triangles have no backs walks through one, and is at fault only if it doesn't say so.
func TestAOneSidedMover(t *testing.T) {
	// The corners of a sheet run counter-clockwise as seen from −X if it goes up.
	front, back := sheet(200, 0, 200, 300), sheet(200, 300, 200, 0)
	mover := testmover.Families["one-sided"]
	for wall, passes := range map[string]bool{front: false, back: true} {
		game := testmover.Game(mover)
		sc := parse(t, game, field(1.5)+wall+onFloor(run)+"[[expect]]\nentity = \"a\"\nfrom = 1.4\nx = [300, 900]\n")
		report, err := props.Run(t.Context(), game, sc, props.Options{AllRules: true})
		if err != nil || report.Passed() != passes || slices.ContainsFunc(report.Findings, func(f sim.Finding) bool { return f.Rule != sim.RuleExpect }) {
			t.Errorf("it should get through: %v; got %v, %v", passes, report.Findings, err)
		}
	}
	silent := testmover.Game(mover)
	declared := silent.Traits
	silent.Traits = func(s sim.Settings) sim.Traits {
		traits := declared(s)
		traits.OneSided = false
		return traits
	}
	report, err := props.Run(t.Context(), silent, parse(t, silent, field(1.5)+back+onFloor(run)), props.Options{})
	if err != nil || outcome(report, "no-penetration").Status != props.Failed {
		t.Errorf("undeclared: %v, %v", report.Findings, err)
	}
}

// familiesAreQuiet fuzzes each sound mover with its profile and all rules.
func familiesAreQuiet(t *testing.T, cases int) {
	for family, mover := range testmover.Families {
		options := fuzz.Options{Seed: 1, Cases: cases, AllRules: true, NoShrink: true, Profile: profileOf(t, family)}
		if mover.Capsule {
			const wedges = "like the engines' own, it has no code for wedges and corners"
			options.Waivers = []sim.Waiver{{Rule: "grounded", Kind: "endless fall", Reason: wedges}, {Rule: "rest", Kind: "shaking", UpTo: 10, Reason: wedges}}
		}
		result, err := fuzz.Run(t.Context(), testmover.Game(mover), options)
		if err != nil {
			t.Fatal(err)
		}
		var found []string
		for _, g := range result.Groups {
			found = append(found, g.Finding.String())
		}
		if len(found) > 0 {
			t.Errorf("%s:\n%s", family, strings.Join(found, "\n"))
		}
	}
}

func TestCommonKindsOfControllerRaiseNoAlarm(t *testing.T) { familiesAreQuiet(t, 6) }
