package planted

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func everyBug(t *testing.T) (root string, bugs []Bug) {
	t.Helper()
	bugs, err := Load(Sets()...)
	if err != nil || len(bugs) < 40 {
		t.Fatalf("%d bugs: %v", len(bugs), err)
	}
	if root, err = filepath.Abs("../../.."); err != nil {
		t.Fatal(err)
	}
	return root, bugs
}

func TestEveryPatchApplies(t *testing.T) {
	root, bugs := everyBug(t)
	for _, bug := range bugs {
		if _, err := bug.patch(root); err != nil {
			t.Error(err)
		}
		if bug.Step == "" || bug.About == "" {
			t.Errorf("bug %q lacks its step or what it is about", bug.Name)
		}
	}
}

func TestAFileOfBugsIsChecked(t *testing.T) {
	const bug = "[[bug]]\nfile = 'x.go'\nold = '+'\nnew = '-'\n"
	for text, want := range map[string]string{
		bug + "name = 'own'":         "",
		bug + "name = '../own'":      "needs a name",
		bug + "name = 'full-slices'": "two bugs",
	} {
		path := filepath.Join(t.TempDir(), "own.toml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		bugs, err := Load("bugs", path)
		if want == "" && (err != nil || bugs[len(bugs)-1].Name != "own") || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}
