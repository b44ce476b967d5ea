package starter_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/harness/internal/starter"
	"github.com/retick/retick/sim"
)

func TestTheFirstScenarioFitsTheGame(t *testing.T) {
	for want, traits := range map[string]sim.Traits{
		"x = [265, 270.1]": {Shape: sim.Shape{Radius: 30}},           // the wall is at 3 m
		"x = [445, 450.1]": {Shape: sim.Shape{Radius: 150}},          // at 6 m for a pawn that is wider than 2 m
		"x = [349, 354.1]": {Shape: sim.Shape{Radius: 30}, Grid: 64}, // at six voxels
	} {
		file, err := starter.Scenario("corpus", "retick", traits)
		if err != nil || !strings.Contains(string(file.Text), want) {
			t.Errorf("%+v: got error %v and\n%s\nwant %s", traits, err, file.Text, want)
		}
	}
}

func TestAFileNeverReplacesAnother(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "first.toml")
	if err := (starter.File{Path: path, Text: []byte("mine")}).Write(); err != nil {
		t.Fatal(err)
	}
	err := starter.File{Path: path, Text: []byte("theirs")}.Write()
	if text, _ := os.ReadFile(path); err == nil || starter.Free(path) == nil || string(text) != "mine" {
		t.Errorf("the file has %q; error %v", text, err)
	}
}

func TestEveryLanguageHasItsFiles(t *testing.T) {
	for language, sdk := range map[string]string{"c": "retick.h", "csharp": "Retick.cs", "gdscript": "retick.gd", "js": "retick.mjs"} {
		tools, err := starter.ToolchainFor(language)
		if err != nil {
			t.Fatal(err)
		}
		if files, err := tools.Files(); err != nil || len(files) < 3 || files[0].Path != sdk {
			t.Errorf("%s has %d files; error %v", language, len(files), err)
		}
	}
}
