package planted

import (
	"os/exec"
	"path"
	"path/filepath"
	"testing"
)

func TestEveryPatchStillCompiles(t *testing.T) {
	bugs, err := Bugs()
	if err != nil || len(bugs) < 20 {
		t.Fatalf("%d bugs: %v", len(bugs), err)
	}
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, bug := range bugs {
		if seen[bug.Name] || bug.Step == "" || bug.About == "" || bug.Old == bug.New {
			t.Errorf("bug %q is listed twice, or lacks something", bug.Name)
		}
		seen[bug.Name] = true
		t.Run(bug.Name, func(t *testing.T) {
			t.Parallel()
			overlay, err := bug.writeOverlay(root, t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			build := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlay, "./"+path.Dir(bug.File))
			build.Dir = root
			if output, err := build.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
