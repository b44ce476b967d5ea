package harness_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/harness"
	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/sim/netcode"
)

// TestAsAUser is what a user would write. TestGoTest runs it in another process, where it is free to fail.
func TestAsAUser(t *testing.T) {
	dir := os.Getenv("RETICK_TEST_CORPUS")
	if dir == "" {
		t.Skip("run by TestGoTest")
	}
	harness.Test(t, netcode.NewGame(toy.Mover()), dir)
}

func TestGoTest(t *testing.T) {
	dir := t.TempDir()
	goTest := func(env string, pass bool, wants ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^TestAsAUser$")
		cmd.Env = append(os.Environ(), "RETICK_TEST_CORPUS="+dir, "GOLDIE_UPDATE="+env)
		out, err := cmd.CombinedOutput()
		for _, want := range wants {
			if pass != (err == nil) || !strings.Contains(string(out), want) {
				t.Fatalf("want %q and pass=%v, got %v\n%s", want, pass, err, out)
			}
		}
	}
	write := func(name, forward string) {
		text := "seconds = 1\nplayer = [{name = 'a', script = [{time = 0.5, forward = " + forward + "}]}]\n"
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}

	goTest("", false, "no cases")
	write("one.toml", "1")
	write("two.toml", "-1")
	goTest("", false, "its golden is missing", "GOLDIE_UPDATE=1 go test -count=1 -run '^TestAsAUser$/^one$'")
	goTest("1", true, "120 rows written")
	goTest("", true, "=== PAUSE TestAsAUser/one", "120 rows compared")
	write("two.toml", "0.5")
	goTest("", false, "--- PASS: TestAsAUser/one", "--- FAIL: TestAsAUser/two", `first at tick 30 (0.517 s) on a, autonomous "a"`)
}
