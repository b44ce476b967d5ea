package main

import (
	"os"
	"os/exec"
	"testing"
)

// TestMain lets the test binary stand in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("BE_RETICK") != "" {
		main()
	}
	m.Run()
}

func TestExitCodes(t *testing.T) {
	const step = "../../corpus/step-limit.toml"
	for want, args := range [][]string{{"run", step}, {"run", step, "--set", "tuning.max_step=5"}, {"run", "missing.toml"}} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
		cmd.Env = append(os.Environ(), "BE_RETICK=1")
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want {
			t.Errorf("%v: %v, want %d\n%s", args, cmd.ProcessState, want, out)
		}
	}
}
