package planted

import (
	"go/parser"
	"go/token"
	"testing"
)

func TestEveryPatchStillApplies(t *testing.T) {
	bugs, err := Bugs()
	if err != nil || len(bugs) < 20 {
		t.Fatalf("%d bugs: %v", len(bugs), err)
	}
	seen := map[string]bool{}
	for _, bug := range bugs {
		if seen[bug.Name] || bug.Step == "" || bug.About == "" || bug.Old == bug.New {
			t.Errorf("bug %q is listed twice, or lacks something", bug.Name)
		}
		seen[bug.Name] = true
		source, err := bug.Patch("../..")
		if err == nil {
			_, err = parser.ParseFile(token.NewFileSet(), bug.File, source, parser.SkipObjectResolution)
		}
		if err != nil {
			t.Error(err)
		}
	}
}
