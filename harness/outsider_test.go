//go:build long

package harness_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestLongAnotherModuleDoesEveryJobWithNoChildProcess(t *testing.T) {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	dir, name := t.TempDir(), strings.TrimSuffix(module, "/")
	for to, from := range map[string]string{"go.mod": "go.mod", "go.sum": "go.sum", "main.go": "harness/testdata/outsider/main.go"} {
		text, err := os.ReadFile(filepath.Join(root, from))
		if to == "go.mod" {
			text = bytes.Replace(text, []byte(name), []byte("example.com/outsider"), 1)
			text = fmt.Appendf(text, "\nrequire %s v0.0.0\nreplace %[1]s => %q\n", name, root)
		}
		if err := errors.Join(err, os.WriteFile(filepath.Join(dir, to), text, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-o", "outsider.exe", ".")
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	data := filepath.Join(root, "harness", "testdata")
	run := exec.CommandContext(t.Context(), filepath.Join(dir, "outsider.exe"), filepath.Join(data, "stuck.csv"), filepath.Join(data, "step.toml"))
	run.Dir, run.Env = dir, []string{"PATH="}
	out, err := run.CombinedOutput()
	if want := "judged: z\ndiffers: pos.x\ntraced: true\nplayers: 1 <nil>\nshown: 2 <nil>\n"; err != nil || string(out) != want {
		t.Errorf("got %v\n%s\nwant\n%s", err, out, want)
	}
}
