// Package engines tests three real character controllers through their adapters. ci.sh installs and builds them.
package engines

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/scenario"
)

var commands = map[string]string{
	"jolt":   "node adapters/jolt.js",
	"rapier": "node adapters/rapier.js",
	"bullet": filepath.Join("build", "bullet"),
}

// adapterRules break when an adapter loses state, whatever its engine does with a pawn.
var adapterRules = []string{"finite", "restore", "no-false-correction", "input-once"}

func TestEngines(t *testing.T) {
	for name, command := range commands {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mover, err := process.Start(t.Context(), command, process.Options{})
			if err != nil {
				t.Fatalf("%v\nHas ci.sh been run?", err)
			}
			defer mover.Close()
			game := mover.Game()
			t.Run("course", func(t *testing.T) { runsTheCourse(t, game) })
			t.Run("state", func(t *testing.T) { losesNoState(t, game) })
			t.Run("findings", func(t *testing.T) { showsItsFindings(t, game) })
			t.Run("dungeon", func(t *testing.T) { walksTheDungeon(t, game) })
		})
	}
}

func load(t *testing.T, game *sim.Game, path string) *sim.Scenario {
	t.Helper()
	sc, err := scenario.Load(path, game)
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

func judge(t *testing.T, game *sim.Game, sc *sim.Scenario, only ...string) *props.Report {
	t.Helper()
	report, err := props.Run(t.Context(), game, sc, props.Options{Only: only, AllRules: true})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func search(t *testing.T, game *sim.Game, options fuzz.Options) []fuzz.Group {
	t.Helper()
	options.Workers, options.StopAtFirst = 1, true
	result, err := fuzz.Run(t.Context(), game, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Groups
}

// runsTheCourse checks the units, axes, shape and settings against figures that follow from the physics.
func runsTheCourse(t *testing.T, game *sim.Game) {
	rules := append([]string{sim.RuleExpect}, adapterRules...)
	report := judge(t, game, load(t, game, "course.toml"), rules...)
	if report.Count(props.Passed) != len(rules) {
		t.Errorf("outcomes %+v\nfindings %v", report.Outcomes, report.Findings)
	}
}

func losesNoState(t *testing.T, game *sim.Game) {
	for _, group := range search(t, game, fuzz.Options{Seed: 1, Cases: 15, Only: adapterRules}) {
		t.Error(group.Finding)
	}
}

// showsItsFindings runs each scenario of findings/ENGINE, whose name starts with the rule and kind of its finding.
func showsItsFindings(t *testing.T, game *sim.Game) {
	files, _ := filepath.Glob(filepath.Join("findings", game.Name, "*.toml"))
	if len(files) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, file := range files {
		want, _, _ := strings.Cut(filepath.Base(file), ".")
		sc := load(t, game, file)
		isFair(t, game, file, sc)
		findings := judge(t, game, sc).Findings
		if !slices.ContainsFunc(findings, func(f sim.Finding) bool { return f.Rule+"-"+strings.ReplaceAll(f.Kind, " ", "-") == want }) {
			t.Errorf("%s no longer shows its finding, but %v", file, findings)
		}
	}
}

// isFair demands a case that the engine's author would take: no flat box, and a start that leaves the engine its skin.
func isFair(t *testing.T, game *sim.Game, file string, sc *sim.Scenario) {
	t.Helper()
	for _, box := range sc.Level.Boxes {
		if size := box.Max.Sub(box.Min); min(size.X, size.Y, size.Z) < 10 {
			t.Errorf("%s has a box of only %v", file, size)
		}
	}
	settings, err := game.Resolve(sc.Tuning)
	if err != nil {
		t.Fatal(err)
	}
	const rounding = 0.01
	traits, scene := game.Traits(settings), collide.NewScene(sc.Level)
	for _, player := range sc.Players {
		pawn := collide.Capsule{Feet: player.At, Radius: traits.Shape.Radius, Height: traits.Shape.Height}
		for _, contact := range scene.Contacts(nil, &pawn, traits.Skin) {
			if contact.Distance < traits.Skin-rounding {
				t.Errorf("%s starts a pawn %.2f cm from %s", file, contact.Distance, contact.Shape())
			}
		}
	}
}

const dungeon = `
seconds = 10
tuning = {max_speed = 30}
mesh = [{file = "../../../shared/data/levels/recast_dungeon.obj"}]
player = [{name = "a", at = [-34, 1972, 1002]}]
`

// walksTheDungeon walks at random at 30 m/s, which takes Bullet through walls, and not Jolt.
func walksTheDungeon(t *testing.T, game *sim.Game) {
	tunnels, known := map[string]bool{"bullet": true, "jolt": false}[game.Name]
	if _, err := os.Stat("../../../shared/data/levels"); err != nil || !known {
		t.Skip("it is for Bullet and Jolt, and needs Recast's dungeon in shared/data/levels beside the repository")
	}
	level, err := scenario.Parse("dungeon.toml", []byte(dungeon), game)
	if err != nil {
		t.Fatal(err)
	}
	groups := search(t, game, fuzz.Options{Seed: 1, Cases: 20, Audit: level, Only: []string{"no-tunnelling"}})
	if found := len(groups) > 0; found != tunnels {
		t.Errorf("a way through a wall was found: %v, want %v", found, tunnels)
	}
}
