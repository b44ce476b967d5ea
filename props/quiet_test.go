package props_test

import (
	"path/filepath"
	"testing"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// Each of these is a sound match that needs one allowance, which its comment names.
func TestSoundMatchesRaiseNoAlarm(t *testing.T) {
	paths, err := filepath.Glob("testdata/quiet/*.toml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("%d scenarios: %v", len(paths), err)
	}
	game := reference.Game()
	for _, path := range paths {
		sc, err := scenario.Load(path, game)
		if err != nil {
			t.Fatal(err)
		}
		report, err := props.Run(t.Context(), game, sc, props.Options{AllRules: true})
		if err != nil {
			t.Fatal(err)
		}
		if !report.Passed() {
			t.Errorf("%s: %v", path, report.Findings)
		}
	}
}
