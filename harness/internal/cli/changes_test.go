package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/harness/internal/cli"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/props"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/pawn"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// output is what the tests read of a command's JSON.
type output struct {
	Findings, Planted finding.List
	Roles             map[sim.Role]int
	Error             string
}

// run runs a command in this process, so that the game can be one with a fault.
func run(t *testing.T, config cli.Config, status int, args ...string) output {
	t.Helper()
	return runIn(t.Context(), t, config, status, args...)
}

func runIn(ctx context.Context, t *testing.T, config cli.Config, status int, args ...string) (out output) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	config.Program, config.Stdout, config.Stderr = "game", &stdout, &stderr
	if got := cli.Run(ctx, config, append(args, "--json")); got != status {
		t.Fatalf("%v: status %d, want %d\n%.2000s%s", args, got, status, &stdout, &stderr)
	}
	if err := json.Unmarshal(stdout.Bytes(), &out); err != nil || out.Findings == nil {
		t.Fatalf("%v: want one object with findings (%v), got %.2000s", args, err, &stdout)
	}
	return out
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// firstDifference finds where two games part by plain means, with no golden, recording or comparer.
func firstDifference(t *testing.T, path string, games ...*sim.Game) sim.Row {
	var runs [2][]sim.Row
	for i, game := range games {
		sc, err := scenario.Load(path, game)
		must(t, err)
		must(t, replay.Run(t.Context(), game, sc, replay.Options{}, source.EachRow(func(r *sim.Row) error {
			runs[i] = append(runs[i], *r)
			return nil
		})))
	}
	for i, row := range runs[0] {
		if !row.Equal(&runs[1][i]) {
			return row
		}
	}
	t.Fatal("the games don't differ")
	return sim.Row{}
}

func TestChangedCodeIsFoundAtItsFirstTick(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "demo")
	stairs, recording := filepath.Join(dir, "stairs.toml"), filepath.Join(dir, "match.rtk")
	good := cli.Config{Game: reference.Game()}
	run(t, good, 0, "demo", "--keep", dir)
	run(t, good, 0, "record", stairs, "--out", recording)
	run(t, good, 0, "test", dir, "--update")

	lowStep := reference.Game()
	lowStep.Settings = slices.Clone(lowStep.Settings)
	lowStep.Settings[slices.IndexFunc(lowStep.Settings, func(s sim.Setting) bool { return s.Name == "max_step" })].Default = 20

	mover := pawn.Mover()
	proxy := mover.Proxy
	mover.Proxy = func(w *pawn.World, pose *sim.Pose, m *sim.Move) {
		pose.Vel.X *= 0.999
		proxy(w, pose, m)
	}
	slowProxy := body.With(netcode.NewGame(mover))

	for _, c := range []struct {
		name          string
		played, alike *sim.Game
		flags         []string
		role          sim.Role
		cause         string
	}{
		{"override", reference.Game(), lowStep, []string{"--set", "tuning.max_step=20"}, sim.Autonomous, "max_step=20"},
		{"default", lowStep, lowStep, nil, sim.Autonomous, "max_step has moved from 35 to 20"},
		{"proxy", slowProxy, slowProxy, nil, sim.Simulated, ""},
	} {
		want := firstDifference(t, stairs, good.Game, c.alike)
		for _, args := range [][]string{{"replay", recording}, {"replay", recording, "--linked"}, {"test", recording}, {"test", stairs}} {
			f := run(t, cli.Config{Game: c.played}, 1, append(args, c.flags...)...).Findings[0]
			if f.Node != want.Node || f.Tick != want.Tick || f.Time != want.Time || f.Entity != want.Entity || f.Role != c.role || f.Field != "pos.x" {
				t.Errorf("%s, %v: found %v, want tick %d on %s", c.name, args, f, want.Tick, want.Node)
			}
			if args[1] == recording && !strings.Contains(f.Cause, c.cause) || !strings.HasPrefix(f.Command, "game ") {
				t.Errorf("%s, %v: cause %q, command %q", c.name, args, f.Cause, f.Command)
			}
		}
	}
}

func toyScenario(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "glide.toml")
	must(t, os.WriteFile(path, []byte("seconds = 1\n[[player]]\nname = 'a'\nscript = [{time = 0, forward = 1}]\n"), 0o666))
	return path
}

func TestAPanicInTheGameIsAFinding(t *testing.T) {
	path := toyScenario(t)
	mover := toy.Mover()
	good := cli.Config{Game: netcode.NewGame(mover)}
	run(t, good, 0, "test", path, "--update")
	run(t, good, 0, "record", path, "--out", path+".rtk")
	step := mover.Step
	mover.Step = func(w toy.World, p *toy.Puck, m *sim.Move) {
		if step(w, p, m); p.Steps == 10 {
			panic("boom")
		}
	}
	for _, args := range [][]string{{"run", path}, {"test", path}, {"test", path, "--update"}, {"replay", path + ".rtk"}, {"replay", path}} {
		found := run(t, cli.Config{Game: netcode.NewGame(mover)}, 1, args...).Findings
		if f := found[0]; len(found) != 1 || f.Rule != "finite" || f.Tick != 9 || !strings.Contains(f.Message+f.Cause, "boom") {
			t.Errorf("%v: found %v", args, found)
		}
	}
	run(t, good, 0, "test", path)
}

func TestUsersRulesApplyEverywhere(t *testing.T) {
	path := toyScenario(t)
	dump := filepath.Join(t.TempDir(), "rows.csv")
	fence := props.Rule{Name: "fence", Watch: func(props.Subject) props.Judge {
		return func(_, row *sim.Row) *sim.Finding {
			if row.Pos.X > toy.Speed/2+1 {
				return &sim.Finding{Kind: "outside", Message: "beyond the fence"}
			}
			return nil
		}
	}}
	config := cli.Config{Game: netcode.NewGame(toy.Mover()), Rules: []props.Rule{fence}}
	for _, args := range [][]string{
		{"run", path, "--dump", dump}, {"check", dump, "--scenario", path}, {"record", path, "--out", path + ".rtk"}, {"test", path, "--update"},
	} {
		if f := run(t, config, 1, args...).Findings[0]; f.Rule != "fence" || f.Tick != 30 {
			t.Errorf("%v: found %v", args, f)
		}
	}
	config.Rules[0].Watch = func(props.Subject) props.Judge { panic("my rule") }
	for _, command := range []string{"run", "test"} {
		if out := run(t, config, 2, command, path); !strings.Contains(out.Error, "my rule") {
			t.Errorf("%s: %q", command, out.Error)
		}
	}
}

func TestAnotherGamesRecordingIsDumpedButNotPlayed(t *testing.T) {
	path := toyScenario(t)
	run(t, cli.Config{Game: netcode.NewGame(toy.Mover())}, 0, "record", path, "--out", path+".rtk")
	other := cli.Config{Game: reference.Game()}
	run(t, other, 0, "dump", path+".rtk")
	for _, command := range []string{"replay", "run", "check", "test"} {
		if out := run(t, other, 2, command, path+".rtk"); !strings.Contains(out.Error, `the game "toy"`) {
			t.Errorf("%s: %q", command, out.Error)
		}
	}
}

func TestAnInterruptedRecordingKeepsTheOldOne(t *testing.T) {
	path, store := toyScenario(t), filepath.Join(t.TempDir(), "store")
	mover := toy.Mover()
	good := cli.Config{Game: netcode.NewGame(mover)}
	run(t, good, 0, "record", path, "--name", "m", "--store", store)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	step := mover.Step
	mover.Step = func(w toy.World, p *toy.Puck, m *sim.Move) {
		if step(w, p, m); m.Time > 10*time.Second {
			interrupt()
		}
	}
	out := runIn(ctx, t, cli.Config{Game: netcode.NewGame(mover)}, 2, "record", path, "--name", "m", "--force", "--store", store, "--set", "seconds=600")
	if rows := run(t, good, 0, "replay", "m", "--store", store).Roles[sim.Authority]; out.Error != "interrupted" || rows != 60 {
		t.Errorf("got %q, and then %d rows", out.Error, rows)
	}
}

func TestDemoFitsAnotherGame(t *testing.T) {
	mover := pawn.Mover()
	traits := mover.Traits
	mover.Traits = func(s sim.Settings) sim.Traits {
		voxels := traits(s)
		voxels.Grid = 64
		return voxels
	}
	if out := run(t, cli.Config{Game: netcode.NewGame(mover)}, 0, "demo"); len(out.Planted) != 1 || out.Planted[0].Case != "demo/first" {
		t.Errorf("planted %v", out.Planted)
	}
}
