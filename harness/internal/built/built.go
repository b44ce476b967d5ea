// Package built runs a source through another build of the harness: one of another commit, or for another CPU.
package built

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/internal/child"
)

// MainPackage returns the import path that this program was built from, if that is known.
func MainPackage() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Path != "command-line-arguments" {
		return info.Path
	}
	return ""
}

// Program is a way to start a build.
type Program struct {
	// Command is the executable and the arguments that come first.
	Command []string
	Dir     string
	// Env is the whole environment; nil means this process's.
	Env []string
}

// Run plays a source, writes its rows to a file, and returns the findings. Flags go to the run command.
func (p Program) Run(ctx context.Context, source, rowsFile string, flags ...string) (finding.List, error) {
	result, err := Ask[struct{ Findings finding.List }](ctx, p, append([]string{"run", source, "--dump", rowsFile}, flags...)...)
	return result.Findings, err
}

// Ask runs a command with --json, and returns its result whether or not that has findings.
func Ask[Result any](ctx context.Context, p Program, args ...string) (result Result, err error) {
	cmd := child.Command(ctx, p.Command[0], slices.Concat(p.Command[1:], args, []string{"--json"})...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	const exitFinding = 1
	if err != nil && cmd.ProcessState.ExitCode() != exitFinding {
		return result, Failure(ctx, err, stderr.String())
	}
	// A game may print lines of its own ahead of the result, which starts on a line by itself.
	if start := bytes.LastIndex(stdout, []byte("\n{\n")); start >= 0 {
		stdout = stdout[start:]
	}
	if json.Unmarshal(stdout, &result) != nil {
		return result, Failure(ctx, fmt.Errorf("%s gave no result", p.Command[0]), string(stdout)+stderr.String())
	}
	return result, nil
}

// Output runs a command and returns all that it printed. The error holds the end of that.
func Output(ctx context.Context, cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = Failure(ctx, err, string(out))
	}
	return strings.TrimSpace(string(out)), err
}

// Failure adds the end of a command's output to its error.
func Failure(ctx context.Context, err error, output string) error {
	const most = 40 // lines, so that a stack trace doesn't push out its cause
	if ctx.Err() != nil {
		return ctx.Err()
	}
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if tail := strings.Join(lines[max(0, len(lines)-most):], "\n"); tail != "" {
		return fmt.Errorf("%w:\n%s", err, tail)
	}
	return err
}
