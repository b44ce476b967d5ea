package fuzz_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/scenario"
)

// puckThat returns the toy game with something more done after each step. It has no collision, so search it only for
// rules that need none.
func puckThat(also func(*toy.Puck, *sim.Move)) *sim.Game {
	mover := toy.Mover()
	step := mover.Step
	mover.Step = func(w toy.World, p *toy.Puck, m *sim.Move) {
		step(w, p, m)
		also(p, m)
	}
	return netcode.NewGame(mover)
}

// dasher goes too fast while it crouches.
var dasher = puckThat(func(p *toy.Puck, m *sim.Move) {
	if m.Input.Crouch {
		p.Vel = p.Vel.Scale(3)
	}
})

const tooFast = "speed-cap"

func campaign(t *testing.T, game *sim.Game, options fuzz.Options) *fuzz.Result {
	t.Helper()
	r, err := fuzz.Run(t.Context(), game, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// saveAndRun checks that a group's file gives its finding, and returns the file's text.
func saveAndRun(t *testing.T, game *sim.Game, g fuzz.Group) string {
	t.Helper()
	path, err := g.Save(t.TempDir(), game)
	if err != nil {
		t.Fatal(err)
	}
	sc, err := scenario.Load(path, game)
	if err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	report, err := props.Run(t.Context(), game, sc, props.Options{})
	if err != nil || !slices.Contains(report.Findings, g.Finding) {
		t.Fatalf("want %v, got %v, %v, from\n%s", g.Finding, report, err, data)
	}
	return string(data)
}

func TestSameResultOnAnyNumberOfCores(t *testing.T) {
	options := fuzz.Options{Seed: 3, Cases: 40, Only: []string{tooFast}, Workers: 1}
	one := campaign(t, dasher, options)
	options.Workers = 7
	if diff := cmp.Diff(one, campaign(t, dasher, options)); diff != "" || len(one.Groups) == 0 || one.Cases != 40 {
		t.Fatalf("%d cases, %d groups; difference:\n%s", one.Cases, len(one.Groups), diff)
	}
	g := one.Groups[0]
	if text := saveAndRun(t, dasher, g); g.Count < 2 || g.Scenario.Duration != 100*time.Millisecond ||
		!strings.Contains(text, "forward = 1, crouch = true}]") || strings.Contains(text, "[[box]]") {
		t.Errorf("seen %d times; want no more than a crouched step:\n%s", g.Count, text)
	}
}

func TestShardsAreDisjointAndComplete(t *testing.T) {
	options := fuzz.Options{Seed: 5, Cases: 20, Only: []string{"finite"}}
	whole := campaign(t, dasher, options)
	cases, rows := 0, int64(0)
	for options.Shards = 3; options.Shard < 3; options.Shard++ {
		part := campaign(t, dasher, options)
		cases, rows = cases+part.Cases, rows+part.Rows
	}
	if cases != whole.Cases || rows != whole.Rows {
		t.Errorf("the shards ran %d cases and %d rows, the whole %d and %d", cases, rows, whole.Cases, whole.Rows)
	}
}

func TestKnownFindingsAreCountedAndSearchedPast(t *testing.T) {
	options := fuzz.Options{Seed: 3, Cases: 40, Only: []string{tooFast}}
	want := map[string]int{}
	for _, g := range campaign(t, dasher, options).Groups {
		want[g.Finding.Signature()], options.Known = g.Count, append(options.Known, g.Finding)
	}
	options.StopAtFirst = true
	if r := campaign(t, dasher, options); len(r.Groups) != 0 || r.Cases != 40 || !cmp.Equal(r.Known, want) {
		t.Errorf("%d new in %d cases, known %v, want %v", len(r.Groups), r.Cases, r.Known, want)
	}
}

func TestCrashesAreFindings(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	for signature, crash := range map[string]func(){"finite/panic": func() { panic("boom") }, "finite/runaway-loop": func() { <-release }} {
		game := puckThat(func(p *toy.Puck, _ *sim.Move) {
			if p.Jumps > 0 {
				crash()
			}
		})
		game.TickLimit = 100 * time.Millisecond
		r := campaign(t, game, fuzz.Options{Seed: 1, Cases: 50, Only: []string{"finite"}, StopAtFirst: signature == "finite/panic"})
		if len(r.Groups) != 1 || r.Groups[0].Finding.Signature() != signature || r.Cases == 50 {
			t.Fatalf("want the search to end at a %s, got %+v", signature, r)
		}
		if text := saveAndRun(t, game, r.Groups[0]); !strings.Contains(text, "jump = true") {
			t.Errorf("the jump is gone:\n%s", text)
		}
	}
}

func TestFindingThatNeverShowsAgainIsMarked(t *testing.T) {
	var steps atomic.Int64
	game := puckThat(func(*toy.Puck, *sim.Move) {
		if steps.Add(1) == 50 {
			panic("once only")
		}
	})
	if r := campaign(t, game, fuzz.Options{Cases: 3, Only: []string{"finite"}}); len(r.Groups) != 1 || !r.Groups[0].Unrepeatable {
		t.Errorf("got %+v", r.Groups)
	}
}

func TestInterruptKeepsWhatWasFound(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r, err := fuzz.Run(ctx, dasher, fuzz.Options{Seed: 3, For: time.Hour, Only: []string{tooFast}, Progress: func(p fuzz.Progress) {
		if p.Found > 0 {
			stop()
		}
	}})
	if err != nil || !r.Interrupted || len(r.Groups) == 0 || r.Groups[0].Unrepeatable {
		t.Fatalf("got %+v, %v", r, err)
	}
	saveAndRun(t, dasher, r.Groups[0])
}

func TestSaveNeverReplacesAFile(t *testing.T) {
	dir := t.TempDir()
	g := fuzz.Group{Scenario: &sim.Scenario{Duration: time.Second, Level: &sim.Level{}}, Finding: sim.Finding{Rule: "../My rule"}}
	mine := filepath.Join(dir, "my-rule.toml")
	if err := os.WriteFile(mine, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if path, err := g.Save(dir, dasher); err != nil || path != filepath.Join(dir, "my-rule-2.toml") {
			t.Fatalf("saved as %s, %v", path, err)
		}
	}
	files, _ := os.ReadDir(dir)
	if data, _ := os.ReadFile(mine); string(data) != "mine" || len(files) != 2 {
		t.Errorf("the old file holds %q, and the folder %v", data, files)
	}
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]fuzz.Options{
		"a number of cases": {},
		"no shard 2":        {Cases: 1, Shard: 2, Shards: 2},
		`no rule "spead"`:   {Cases: 1, Only: []string{"spead"}},
		`no setting "x"`:    {Cases: 1, Tuning: sim.Settings{"x": 1}},
		"no player":         {Cases: 1, Audit: &sim.Scenario{Level: &sim.Level{}}},
	} {
		if _, err := fuzz.Run(t.Context(), dasher, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
