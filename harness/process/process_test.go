package process_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/retick/retick/harness/internal/cli"
	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/scenario"
)

// glide goes along +Y for half a second, and then jumps.
const glide = `seconds = 1
[[player]]
name = "a"
at = [10, 20, 30]
script = [{time = 0, forward = 1, yaw = 90}, {time = 0.5, brake = true, jump = true}]
`

const teleported = glide + `link = {delay_ms = 50}
[[player]]
name = "b"
at = [500, 0, 0]
[[event]]
time = 0.7
entity = "a"
teleport = [1, 2, 3]
`

// journal is a log that a test can read while processes write.
type journal struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}

func parse(t testing.TB, game *sim.Game, text string) *sim.Scenario {
	t.Helper()
	sc, err := scenario.Parse("match.toml", []byte(text), game)
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

// judge returns the report, and the last row of each "node/entity".
func judge(ctx context.Context, game *sim.Game, sc *sim.Scenario) (*props.Report, map[string]sim.Row, error) {
	last := map[string]sim.Row{}
	report, err := props.Run(ctx, game, sc, props.Options{}, recorder.SinkFunc(func(e *recorder.Entry) error {
		for _, r := range e.Rows {
			last[r.Node+"/"+r.Entity] = r
		}
		return nil
	}))
	return report, last, err
}

func pass(t *testing.T, game *sim.Game, text string) (*props.Report, map[string]sim.Row) {
	t.Helper()
	report, last, err := judge(t.Context(), game, parse(t, game, text))
	if err != nil || !report.Passed() {
		t.Fatalf("error %v, report %+v", err, report)
	}
	return report, last
}

func statusOf(report *props.Report, rule string) props.Status {
	for _, o := range report.Outcomes {
		if o.Rule == rule {
			return o.Status
		}
	}
	return ""
}

func TestHelloDescribesTheGameInCentimetres(t *testing.T) {
	m := start(t, process.Options{})
	settings, err := m.Game().Resolve(sim.Settings{"speed": 3})
	if err != nil {
		t.Fatal(err)
	}
	got := m.Game().Traits(settings)
	if got.Shape != (sim.Shape{Radius: 10, Height: 20}) || got.MaxSpeed != 300 || math.Abs(got.WalkableZ-0.5) > 1e-12 ||
		got.Accepts != sim.Triangles || got.AuthorityOnly || m.Game().Name != "puck" || m.Version() != "1.2" {
		t.Errorf("%s %s has the traits %+v", m.Game().Name, m.Version(), got)
	}
}

func TestSettingsAndInputsReachTheMover(t *testing.T) {
	game := start(t, process.Options{}).Game()
	for _, speed := range []float64{2, 6, 2} {
		_, last := pass(t, game, glide+fmt.Sprintf("[tuning]\nspeed = %v", speed))
		if got, want := last["server/a"].Pos, geom.V(10, 20+speed*100*0.5, 30); got.Dist(want) > 0.01 {
			t.Errorf("at %v m/s it ends at %v, want %v", speed, got, want)
		}
	}
}

func TestThreeRolesFollowATeleport(t *testing.T) {
	log := new(journal)
	report, last := pass(t, start(t, process.Options{Log: log}, "echo").Game(), teleported)
	for key, role := range map[string]sim.Role{"server/a": sim.Authority, "a/a": sim.Autonomous, "b/a": sim.Simulated} {
		if row := last[key]; row.Role != role || row.Pos.Dist(geom.V(1, 2, 3)) > 0.01 {
			t.Errorf("%s ends as %s at %v", key, row.Role, row.Pos)
		}
	}
	// The count comes right only if the correction carried the state, and its replay ran each move once.
	if row := last["a/a"]; row.Extra.Number("steps") != float64(row.Move) {
		t.Errorf("the client's pawn made %v steps in %d moves", row.Extra.Number("steps"), row.Move)
	}
	if got := statusOf(report, "restore"); got != props.Passed {
		t.Errorf("restore is %s", got)
	}
	var together, replayed bool
	for line := range strings.Lines(log.String()) {
		a, b := strings.Count(line, `"pawn":"a"`), strings.Count(line, `"pawn":"b"`)
		together, replayed = together || a > 0 && b > 0, replayed || a > 3 && b == 0
	}
	if !together || !replayed {
		t.Errorf("batches: of two pawns %v, of a replay %v", together, replayed)
	}
}

func TestWithoutSaveOnlyTheAuthorityRuns(t *testing.T) {
	// Until a player joins, the server has nothing that it can't save.
	log, late := new(journal), strings.ReplaceAll(teleported, "[[player]]", "[[player]]\njoin = 0.5")
	report, last := pass(t, start(t, process.Options{Log: log}, "once", "save=exit", "restore=exit").Game(), late)
	if len(last) != 2 || last["server/a"].Pos.Dist(geom.V(1, 2, 3)) > 1e-9 {
		t.Errorf("the last rows are %+v", last)
	}
	if got := statusOf(report, "restore"); got == props.Passed {
		t.Errorf("restore is %s", got)
	}
	if n := strings.Count(log.String(), "pid "); n != 1 {
		t.Errorf("%d processes started, want 1", n)
	}
}

func TestProcessesAndTheirLevelsAreReused(t *testing.T) {
	log := new(journal)
	game := start(t, process.Options{Log: log}, "echo").Game()
	const box = "[[box]]\nmin = [1000, 200, 0]\nmax = [1100, 400, 50]\n"
	for _, text := range []string{glide, glide, glide + box, glide + box} {
		if err := replay.Run(t.Context(), game, parse(t, game, text), replay.Options{}, recorder.SinkFunc(discard)); err != nil {
			t.Fatal(err)
		}
	}
	for part, want := range map[string]int{"pid": 2, `"op":"level"`: 4, `"op":"reset"`: 8, `"min":[10,0,-4],"max":[11,0.5,-2]`: 2} {
		if got := strings.Count(log.String(), part); got != want {
			t.Errorf("%s is logged %d times, want %d", part, got, want)
		}
	}
}

func discard(*recorder.Entry) error { return nil }

func TestMatchesRunInParallel(t *testing.T) {
	game := start(t, process.Options{}).Game()
	for i := range 4 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			pass(t, game, teleported)
		})
	}
}

func TestALongLevelReachesAMoverThatIsBusyLogging(t *testing.T) {
	text := glide + strings.Repeat("[[polygon]]\npoints = [[1000.123, 0, 0], [1100.123, 0, 0], [1000.123, 100.123, 0]]\n", 2000)
	game := start(t, process.Options{}, "once", "reset=chatter").Game()
	pass(t, game, glide)
	pass(t, game, text)
}

func TestTraceLinesAreAskedFor(t *testing.T) {
	game, trace := start(t, process.Options{}).Game(), new(sim.Trace)
	options := replay.Options{Trace: func(node string, f sim.Frame) *sim.Trace {
		if node == "a" && f.Tick == 3 {
			return trace
		}
		return nil
	}}
	if err := replay.Run(t.Context(), game, parse(t, game, glide), options, recorder.SinkFunc(discard)); err != nil {
		t.Fatal(err)
	}
	own := slices.DeleteFunc(trace.Lines, func(line sim.TraceLine) bool { return strings.HasPrefix(line.Step, "netcode") })
	if len(own) != 1 || own[0].Step != "glide" || own[0].Move != 4 {
		t.Errorf("the trace is %+v", trace.Lines)
	}
}

func TestTheFlagSwapsTheGameAndIsNeverStored(t *testing.T) {
	dir := t.TempDir()
	file, rtk, log := filepath.Join(dir, "glide.toml"), filepath.Join(dir, "glide.rtk"), filepath.Join(dir, "mover.log")
	if err := os.WriteFile(file, []byte(glide), 0o666); err != nil {
		t.Fatal(err)
	}
	run := func(status int, want string, args ...string) {
		t.Helper()
		var out bytes.Buffer
		config := cli.Config{Game: &sim.Game{Name: "other"}, Program: "retick", Stdout: &out, Stderr: &out}
		if got := cli.Run(t.Context(), config, append(args, "--store", dir+"/store")); got != status || !strings.Contains(out.String(), want) {
			t.Errorf("%q gave status %d and\n%s\nwant %d and %q", args, got, &out, status, want)
		}
	}
	run(0, "mover     1.2", "version", "--mover", command(), "--mover-log", log)
	run(0, "", "record", file, "--name", "glide", "--mover", command())
	run(0, "", "export", "glide", rtk)
	run(0, "", "replay", rtk, "--mover", command())
	run(2, `"puck"`, "replay", rtk)
	run(1, " mover step=exit' --mover-step-limit 5s\n", "run", file, "--mover", command("step=exit"), "--mover-step-limit", "5s")
	run(1, " mover step=exit'\n", "shrink", file, "--out", dir+"/small.toml", "--mover", command("step=exit"))
	run(0, `warning: ignored the mover's unknown key "held"`, "run", file, "--mover", command(`spawn+="held":1`))
	run(2, "--mover-log needs a command", "run", file, "--mover-log", log)
	run(2, "can't do that for --mover", "portable", file, "--mover", command())
	run(2, "above zero", "run", file, "--mover", command(), "--mover-start-limit", "0s")
	if kept, _ := os.ReadFile(log); !bytes.HasPrefix(kept, []byte("pid ")) {
		t.Errorf("the log is %q", kept)
	}
}
