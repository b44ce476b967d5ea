//go:build long && linux

package released_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// release is the commit of the latest release.
const release = "07a196e"

// bench is a folder with the release's source in "source", and its program and today's as "old" and "new".
type bench struct {
	testing.TB
	dir, root string
}

func newBench(tb testing.TB) *bench {
	root, err := filepath.Abs("../../..")
	if err != nil {
		tb.Fatal(err)
	}
	if exec.CommandContext(tb.Context(), "git", "-C", root, "cat-file", "-e", release).Run() != nil {
		tb.Skip("this checkout has no commit", release)
	}
	b := &bench{tb, tb.TempDir(), root}
	b.shell(`mkdir source; git -C "$ROOT" archive ` + release + ` | tar -x -C source
		go build -C source -trimpath -o "$PWD/old" ./cmd/retick
		go build -C "$ROOT" -trimpath -o "$PWD/new" ./cmd/retick`)
	return b
}

// shell runs a script in the folder, with $ROOT set to today's source, and returns what it printed.
func (b *bench) shell(script string) string {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "ROOT="+b.root)
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%s\n%v\n%s", script, err, out)
	}
	return string(out)
}

func (b *bench) write(name, text string) {
	if err := os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o666); err != nil {
		b.Fatal(err)
	}
}

// cost is what a run took, with the processes that it waited for.
type cost struct {
	cpu    time.Duration
	peakMB float64
	status int
	output string
}

func (b *bench) measure(program string, args ...string) cost {
	var out strings.Builder
	cmd := exec.CommandContext(b.Context(), filepath.Join(b.dir, program), args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.dir, &out, &out
	if err := cmd.Run(); cmd.ProcessState == nil {
		b.Fatal(err)
	}
	state := cmd.ProcessState
	return cost{state.UserTime() + state.SystemTime(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024, state.ExitCode(), out.String()}
}

// judged is measure for a run that must reach a verdict.
func (b *bench) judged(program string, args ...string) cost {
	b.Helper()
	c := b.measure(program, args...)
	if c.status > 1 {
		b.Fatalf("%s %v: %s", program, args, c.output)
	}
	return c
}
