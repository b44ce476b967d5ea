package props_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

func TestUnknownNamesAreRefusedWithTheNearest(t *testing.T) {
	game := reference.Game()
	for text, want := range map[string]string{
		"[rules.no-tunneling]":                                 `line 2: there is no rule "no-tunneling"; the nearest is "no-tunnelling"`,
		"[rules.rest]\ntolerence = 1":                          `has no setting "tolerence"; the nearest is "tolerance"`,
		"[rules.rest]\ntolerance = -1":                         "tolerance must be from 0",
		"known_failure = {rule = \"progres\", reason = \"x\"}": `the nearest is "progress"`,
	} {
		_, err := props.NewChecker(game, parse(t, game, "seconds = 1\n"+text+"\n"+player(stand)), props.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
	for _, options := range []props.Options{{Only: []string{"finit"}}, {Rules: []props.Rule{{Name: "mine"}}}, {Rules: props.Rules()[:1]}} {
		if _, err := props.NewChecker(game, &sim.Scenario{}, options); err == nil {
			t.Errorf("%+v is not refused", options)
		}
	}
}

func rowsOf(t *testing.T, game *sim.Game, sc *sim.Scenario) (rows []sim.Row) {
	t.Helper()
	keep := recorder.SinkFunc(func(e *recorder.Entry) error {
		rows = append(rows, e.Rows...)
		return nil
	})
	if err := replay.Run(t.Context(), game, sc, replay.Options{}, keep); err != nil {
		t.Fatal(err)
	}
	return rows
}

// judgeLog gives the checker the rows that a logger would keep.
func judgeLog(t *testing.T, game *sim.Game, sc *sim.Scenario, rows []sim.Row, slack float64, keep func(*sim.Row) bool) *props.Report {
	t.Helper()
	checker, err := props.NewChecker(game, sc, props.Options{Slack: slack})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		if keep(&row) {
			err = errors.Join(err, checker.WriteRow(&row))
		}
	}
	report, err := checker.Finish(err)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// only leaves a row with some of its optional fields, and none of those that only retick's own rows have.
func only(fields sim.RowFields, r *sim.Row) bool {
	bare := sim.Row{Node: r.Node, Tick: r.Tick, Time: r.Time, Entity: r.Entity, Role: r.Role, Pos: r.Pos, Has: r.Has & fields}
	// Without it, nothing says where the moving boxes stood.
	bare.Has, bare.BaseTime = bare.Has|r.Has&sim.HasBaseTime, r.BaseTime
	for flag, keep := range map[sim.RowFields]func(){
		sim.HasVel: func() { bare.Vel = r.Vel }, sim.HasRot: func() { bare.Rot = r.Rot }, sim.HasMode: func() { bare.Mode = r.Mode },
		sim.HasHeight: func() { bare.Height = r.Height }, sim.HasCap: func() { bare.Cap = r.Cap }, sim.HasDt: func() { bare.Dt = r.Dt },
		sim.HasInput: func() { bare.Input = r.Input }, sim.HasMove: func() { bare.Move = r.Move },
	} {
		if bare.Has.All(flag) {
			keep()
		}
	}
	*r = bare
	return true
}

const loggable = sim.HasVel | sim.HasRot | sim.HasMode | sim.HasHeight | sim.HasCap | sim.HasDt | sim.HasInput | sim.HasMove

func TestEachRuleSaysHowItEnded(t *testing.T) {
	game := reference.Game()
	sc := parse(t, game, field(1)+player(run)+"[rules.rest]\nwaive = \"it is on ice\"\n")
	report := judgeLog(t, game, sc, rowsOf(t, game, sc), 0, func(r *sim.Row) bool { return only(0, r) })
	for rule, want := range map[string]string{
		"no-penetration":  "passed: ",
		"speed-cap":       "passed: ",
		"rest":            "waived: it is on ice",
		"correction-rate": "off: runs on request",
		"grounded":        "not checked: the rows have no field mode",
		"progress":        "not checked: the rows have no field input",
		"restore":         "not checked: it needs a game that runs, not bare rows",
	} {
		if o := outcome(report, rule); string(o.Status)+": "+o.Reason != want {
			t.Errorf("%s is %+v, want %q", rule, o, want)
		}
	}
	if empty := judgeLog(t, game, sc, nil, 0, nil); empty.Count(props.Passed) > 0 {
		t.Errorf("rules passed on no rows: %+v", empty.Outcomes)
	}
}

// A correct match stays correct however little of it is logged.
func TestNoFindingComesFromWhatALogLeavesOut(t *testing.T) {
	files, _ := filepath.Glob("../corpus/*.toml")
	if len(files) == 0 {
		t.Fatal("the corpus has no scenarios")
	}
	game, chance := reference.Game(), rand.New(rand.NewPCG(1, 1))
	for _, file := range files {
		sc, err := scenario.Load(file, game)
		if err != nil || sc.KnownFailure != nil {
			continue
		}
		sc.Expects = nil
		rows, some := rowsOf(t, game, sc), loggable&sim.RowFields(chance.Uint32())
		for name, keep := range logs(sc, some) {
			if report := judgeLog(t, game, sc, rows, 0, keep); !report.Passed() {
				t.Errorf("%s, %s: %v", file, name, report.Findings[0])
			}
		}
	}
}

func logs(sc *sim.Scenario, some sim.RowFields) map[string]func(*sim.Row) bool {
	return map[string]func(*sim.Row) bool{
		"positions":                   func(r *sim.Row) bool { return only(0, r) },
		fmt.Sprint("fields ", some):   func(r *sim.Row) bool { return only(some, r) },
		"the server's":                func(r *sim.Row) bool { return r.Node == server },
		"the clients'":                func(r *sim.Row) bool { return r.Node != server },
		"the second half":             func(r *sim.Row) bool { return r.Time > sc.Duration/2 },
		"with a gap":                  func(r *sim.Row) bool { return r.Time < sc.Duration/4 || r.Time > sc.Duration/2 },
		"each third tick's positions": func(r *sim.Row) bool { return r.Tick%3 == 0 && only(0, r) },
	}
}

func TestBarePositionsShowASpeedHack(t *testing.T) {
	game := reference.Game()
	sc := parse(t, game, field(2)+player(run))
	doubled := func(r *sim.Row) bool {
		r.Pos.X *= 2
		return r.Node == server && r.Tick > 20 && only(0, r)
	}
	if got := outcome(judgeLog(t, game, sc, rowsOf(t, game, sc), 0, doubled), "speed-cap"); got.Status != props.Failed {
		t.Errorf("speed-cap is %+v", got)
	}
}

func TestSlackCoversRoundedPositions(t *testing.T) {
	game := reference.Game()
	sc := parse(t, game, field(2)+wall+player(run))
	rows := rowsOf(t, game, sc)
	rounded := func(r *sim.Row) bool {
		r.Pos.X = float64(int(r.Pos.X/4+0.5+0.1) * 4)
		return true
	}
	if judgeLog(t, game, sc, rows, 0, rounded).Passed() {
		t.Error("a pawn logged 2 cm inside a wall passes with no slack")
	}
	if report := judgeLog(t, game, sc, rows, 2.5, rounded); !report.Passed() {
		t.Error(report.Findings)
	}
}

func TestWhatAGapOrADivergenceHidesIsNotJudged(t *testing.T) {
	game := reference.Game()
	sc := parse(t, game, field(2)+wall+player(stand)+watcher)
	// From tick 70 on, the server has the pawn behind the wall, and the clients don't.
	for name, c := range map[string]struct {
		gap, diverged bool
		want          string
	}{
		"neither":  {false, false, "no-tunnelling convergence"},
		"gap":      {true, false, "convergence"},
		"diverged": {false, true, "no-tunnelling"},
	} {
		checker, err := props.NewChecker(game, sc, props.Options{Only: []string{"no-tunnelling", "convergence"}})
		if err != nil {
			t.Fatal(err)
		}
		report, err := checker.Finish(replay.Run(t.Context(), game, sc, replay.Options{}, recorder.SinkFunc(func(e *recorder.Entry) error {
			if e.AfterGap = c.gap && e.Frame.Tick == 70; c.diverged && e.Frame.Tick == 70 {
				checker.Diverged()
			}
			on(server, 70, end, shift(300, 0, 0))(&e.Rows[0])
			return checker.Write(e)
		})))
		if err != nil {
			t.Fatal(err)
		}
		var failed []string
		for _, o := range report.Outcomes {
			if o.Status == props.Failed {
				failed = append(failed, o.Rule)
			}
		}
		if got := strings.Join(failed, " "); got != c.want {
			t.Errorf("with %s, %q failed; want %q", name, got, c.want)
		}
	}
}

func TestPlayersWhoLeftAreForgotten(t *testing.T) {
	watched := 0
	counter := props.Rule{Name: "count", Watch: func(s props.Subject) props.Judge {
		if s.Entity == "0" {
			watched++
		}
		return nil
	}}
	checker, err := props.NewChecker(reference.Game(), &sim.Scenario{}, props.Options{Rules: []props.Rule{counter}})
	for second := range 201 {
		row := sim.Row{Node: server, Role: sim.Authority, Entity: fmt.Sprint(second % 200), Time: time.Duration(second) * time.Second}
		err = errors.Join(err, checker.WriteRow(&row))
	}
	if _, err = checker.Finish(err); err != nil || watched != 2 {
		t.Errorf("a player who came back after minutes was met %d times: %v", watched, err)
	}
}

func TestAPanicIsAFinding(t *testing.T) {
	mover := toy.Mover()
	mover.Step = func(_ toy.World, p *toy.Puck, _ *sim.Move) {
		p.Steps = []int{1, 2, 3}[p.Steps]
	}
	game := netcode.NewGame(mover)
	report, err := props.Run(t.Context(), game, parse(t, game, "seconds = 1\n"+player(run)), props.Options{})
	if err != nil {
		t.Fatal(err)
	}
	f := report.Findings[0]
	if f.Signature() != "finite/panic" || f.Node != "a" || f.Tick != 3 || !strings.Contains(f.Cause, "checker_test.go:") {
		t.Errorf("finding = %+v", f)
	}
}

func always(kind func(*sim.Row) string) props.Rule {
	return props.Rule{Name: "never", Watch: func(props.Subject) props.Judge {
		return func(_, row *sim.Row) *sim.Finding { return &sim.Finding{Kind: kind(row)} }
	}}
}

func TestFindingsAreFewAndBounded(t *testing.T) {
	s := story{scenario: field(2) + player(run)}
	same := always(func(*sim.Row) string { return "same" })
	if n := len(s.judge(t, props.Options{Rules: []props.Rule{same}}).Findings); n != 2 {
		t.Errorf("%d findings of one kind, want one for each role", n)
	}
	if report := s.judge(t, props.Options{Rules: []props.Rule{same}, StopAtFirst: true}); report.Rows != 1 {
		t.Errorf("stopped after %d rows", report.Rows)
	}
	varied := always(func(row *sim.Row) string { return fmt.Sprint(row.Tick) })
	if r := s.judge(t, props.Options{Rules: []props.Rule{varied}}); len(r.Findings) != props.MaxFindings || r.Omitted != 240-props.MaxFindings {
		t.Errorf("kept %d and omitted %d", len(r.Findings), r.Omitted)
	}
}

func TestExpectations(t *testing.T) {
	// The puck makes 100 cm/s, and its server is one move behind. A teleport lifts it to 50 at 0.5 s.
	game := netcode.NewGame(toy.Mover())
	for expect, want := range map[string]string{
		"x = [0, 100]\nspeed = [0, 100]\npeak_z = [50, 50]\ncorrections = [1, 1]": "",
		"from = 0.25\nto = 0.25\nnode = \"a\"\nx = [24.99, 25.01]":                "",
		"to = 0.4\ncorrections = [0, 0]\ntravel = [38, 39]":                       "",
		"node = \"a\"\nx = [0, 10.5]":                                             "x on a at tick 6",
		"peak_z = [0, 49]":                                                        "peak_z on server at tick 30",
		"peak_z = [51, 60]":                                                       "peak_z on server at tick 30",
		"to = 0.4\ntravel = [50, 60]":                                             "travel on server at tick 23",
		"corrections = [0, 0]":                                                    "corrections on a at tick 30",
		"from = 0.201\nto = 0.202\nx = [0, 100]":                                  "empty window on server at tick 0",
		"mode = \"walking\"":                                                      "missing field on server at tick 0",
	} {
		text := "seconds = 1\n" + playerAt("a", 0, 0, 0, run) + event(0.5, "teleport = [0, 0, 50]") + "[[expect]]\nentity = \"a\"\n" + expect
		report, err := props.Run(t.Context(), game, parse(t, game, text), props.Options{Only: []string{sim.RuleExpect}})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, f := range report.Findings {
			got += fmt.Sprintf("%s on %s at tick %d", f.Kind, f.Node, f.Tick)
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", expect, got, want)
		}
	}
}

// FuzzRows feeds the checker rows that no game would write.
func FuzzRows(f *testing.F) {
	f.Add(uint64(1), 1.0, int64(time.Second/60))
	f.Add(uint64(2), 1e300, int64(-1<<63))
	f.Add(uint64(3), 1e9, int64(1<<62))
	game := reference.Game()
	sc := parse(f, game, field(9)+wall+lift+player(run)+watcher+"link = \"bad\"\n")
	f.Fuzz(func(t *testing.T, seed uint64, size float64, dt int64) {
		r := rand.New(rand.NewPCG(seed, 0))
		vec := func() geom.Vec3 { return geom.V(r.NormFloat64(), r.NormFloat64(), r.NormFloat64()).Scale(size) }
		rows := make([]sim.Row, 200)
		for i := range rows {
			rows[i] = sim.Row{
				Node: []string{server, "a", "b"}[i%3], Role: []sim.Role{sim.Authority, sim.Autonomous, sim.Simulated}[i%3], Entity: "a",
				Tick: int64(i / 3), Time: time.Duration(int64(i/3) * dt), Has: sim.RowFields(r.Uint32() | r.Uint32()), Pos: vec(), Vel: vec(),
				Rot: geom.YawQuat(r.Float64() * 360), Mode: []sim.Mode{sim.Walking, sim.Falling}[r.IntN(2)], Height: size, Cap: size,
				Dt: time.Duration(dt), BaseTime: time.Duration(r.Int64() - dt), Input: sim.Input{Forward: 1}, Move: int64(i), Cut: r.IntN(9) == 0,
			}
		}
		if report := judgeLog(t, game, sc, rows, 0, func(*sim.Row) bool { return true }); report.Rows != int64(len(rows)) {
			t.Errorf("took %d rows", report.Rows)
		}
	})
}
