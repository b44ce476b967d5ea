package props_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// story is a match of the reference game, perhaps with a fault planted in it.
type story struct {
	name     string
	scenario string
	// told is the scenario that the checker is told, if it is another.
	told string
	// tamper changes rows on their way to the checker, and declare the traits that the checker is told.
	tamper  func(*sim.Row)
	declare func(*sim.Traits)
	// kind is that of the finding, at a tick from..to of a node; to may be left out. With no kind, the rule must pass.
	kind     string
	node     string
	from, to int64
}

// tell runs each story with one rule, and the legal ones with all.
func tell(t *testing.T, rule string, stories []story) {
	t.Helper()
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			if s.kind == "" {
				report := s.judge(t, props.Options{})
				if got := outcome(report, rule); !report.Passed() || got.Status != props.Passed {
					t.Fatalf("%s is %s (%s); findings: %v", rule, got.Status, got.Reason, report.Findings)
				}
				return
			}
			report := s.judge(t, props.Options{Only: []string{rule}})
			if report.Passed() {
				t.Fatalf("no finding; the rule is %+v", outcome(report, rule))
			}
			f := report.Findings[0]
			if f.Rule != rule || f.Kind != s.kind || s.node != "" && f.Node != s.node || f.Tick < s.from || f.Tick > max(s.from, s.to) {
				t.Fatalf("got %q, %v\nwant %q at tick %d to %d", f.Kind, f, s.kind, s.from, max(s.from, s.to))
			}
		})
	}
}

func (s story) judge(t *testing.T, options props.Options) *props.Report {
	t.Helper()
	game := reference.Game()
	sc := parse(t, game, s.scenario)
	told := *game
	if s.declare != nil {
		told.Traits = func(settings sim.Settings) sim.Traits {
			traits := game.Traits(settings)
			s.declare(&traits)
			return traits
		}
	}
	checker, err := props.NewChecker(&told, parse(t, game, cmp.Or(s.told, s.scenario)), options)
	if err != nil {
		t.Fatal(err)
	}
	sink := recorder.SinkFunc(func(e *recorder.Entry) error {
		for i := 0; s.tamper != nil && i < len(e.Rows); i++ {
			s.tamper(&e.Rows[i])
		}
		return checker.Write(e)
	})
	var run replay.Options
	if s.tamper == nil {
		run.Keyframes = checker.Keyframes()
	}
	report, err := checker.Finish(replay.Run(t.Context(), game, sc, run, sink))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func parse(t testing.TB, game *sim.Game, text string) *sim.Scenario {
	t.Helper()
	sc, err := scenario.Parse("story.toml", []byte(text), game)
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

func outcome(report *props.Report, rule string) props.Outcome {
	return report.Outcomes[slices.IndexFunc(report.Outcomes, func(o props.Outcome) bool { return o.Rule == rule })]
}

// on changes the rows of "a" on one node, from one tick to another.
func on(node string, from, to int64, change func(*sim.Row)) func(*sim.Row) {
	return onEntity(node, "a", from, to, change)
}

func onEntity(node, entity string, from, to int64, change func(*sim.Row)) func(*sim.Row) {
	return func(row *sim.Row) {
		if row.Node == node && row.Entity == entity && from <= row.Tick && row.Tick <= to {
			change(row)
		}
	}
}

const (
	server = sim.ServerName
	end    = 1 << 40
)

func shift(x, y, z float64) func(*sim.Row) {
	return func(row *sim.Row) { row.Pos = row.Pos.Add(geom.V(x, y, z)) }
}

// field is a match of some seconds on a flat floor.
func field(seconds float64) string {
	return fmt.Sprintf("seconds = %v\n", seconds) + box(-9000, -9000, -20, 9000, 9000, 0)
}

func box(x0, y0, z0, x1, y1, z1 float64) string {
	return fmt.Sprintf("[[box]]\nmin = [%v, %v, %v]\nmax = [%v, %v, %v]\n", x0, y0, z0, x1, y1, z1)
}

// sheet is a polygon that spans the Y axis, from one x and z to another.
func sheet(x0, z0, x1, z1 float64) string {
	return fmt.Sprintf("[[polygon]]\npoints = [[%[1]v, -900, %[2]v], [%[3]v, -900, %[4]v], [%[3]v, 900, %[4]v], [%[1]v, 900, %[2]v]]\n", x0, z0, x1, z1)
}

// player is "a", on the floor at the origin.
func player(script string) string { return playerAt("a", 0, 0, 2.15, script) }

func playerAt(name string, x, y, z float64, script string) string {
	return fmt.Sprintf("[[player]]\nname = %q\nat = [%v, %v, %v]\nscript = [%s]\n", name, x, y, z, script)
}

func event(time float64, what string) string {
	return fmt.Sprintf("[[event]]\ntime = %v\nentity = \"a\"\n%s\n", time, what)
}

const (
	run   = "{time = 0, forward = 1}"
	stand = "{time = 0}"
	// dash runs for half a second.
	dash = run + ", {time = 0.5, forward = 0}"
	// ball is a body named "a" that drops 1 cm and soon sleeps.
	ball = "[[body]]\nname = \"a\"\nsphere = 20\nat = [0, 0, 21]\n"
	lift = "[[box]]\nname = \"lift\"\nmin = [-200, -200, -20]\nmax = [200, 200, 0]\nspin = 45\n" +
		"path = [{time = 0, offset = [0, 0, 0]}, {time = 1, offset = [900, 0, 300]}, {time = 2, offset = [0, 0, 0]}]\n"
)

var (
	watcher = playerAt("b", 0, 2000, 2.15, stand)
	// wall stands 200 cm ahead, so a capsule of 34 stops with its skin at x = 165.9.
	wall  = sheet(200, 0, 200, 900)
	wedge = "seconds = 3\n" + sheet(0, 0, 300, 519.6) + sheet(0, 0, -300, 519.6) + playerAt("a", 0, 0, 60, stand)
	// crest is a ramp of 40° up to a flat top.
	crest = field(1.5) + sheet(100, 0, 219.2, 100) + sheet(219.2, 100, 2000, 100) + player(run)
)
