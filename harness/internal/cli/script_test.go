package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/retick/retick/harness"
	"github.com/retick/retick/sim/reference"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"retick": func() {
			os.Args[0] = "retick"
			harness.Main(reference.Game())
		},
	})
}

// TestScripts runs each file of testdata/script. Beside testscript's own, scripts have the commands
// "status N PROGRAM ARGS..." and "flip PATTERN PERCENT", the condition [shared], and the variables $REPO and $SHARED.
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	shared := filepath.Join(repo, "..", "shared")
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "flip": flip},
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("SHARED", shared)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "shared" {
				return false, errors.New("unknown condition")
			}
			_, err := os.Stat(filepath.Join(shared, "data"))
			return err == nil, nil
		},
	})
}

// status runs a program and demands an exact exit status.
func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARGS...")
	}
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
