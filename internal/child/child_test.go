//go:build unix

package child_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/retick/retick/internal/child"
)

// family is a shell with a child of its own. Both hold its output open, so that ends only when both are gone.
const family = "sleep 60 & echo started; wait"

// TestMain lets the test binary be an owner that tethers a family, and then waits to be killed.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "owner" {
		os.Exit(m.Run())
	}
	cmd := child.Shell(context.Background(), "read go; "+family)
	cmd.Stdout = os.Stdout
	in, err := cmd.StdinPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		os.Exit(1)
	}
	release, err := child.Tether(cmd)
	if err != nil {
		os.Exit(1)
	}
	in.Close()
	time.Sleep(time.Minute)
	release()
}

// start runs a command up to its first line, and returns a check that all who hold its output have ended.
func start(t *testing.T, cmd *exec.Cmd) (assertGone func()) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	cmd.Stdout = w
	if err := errors.Join(cmd.Start(), w.Close(), r.SetReadDeadline(time.Now().Add(30*time.Second))); err != nil {
		t.Fatal(err)
	}
	out := bufio.NewReader(r)
	if _, err := out.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return func() {
		t.Helper()
		if _, err := io.ReadAll(out); err != nil {
			t.Errorf("a process is left: %v", err)
		}
		_ = cmd.Wait() // it was killed
	}
}

func TestShellRunsALineAsItWasWritten(t *testing.T) {
	out, err := child.Shell(t.Context(), `printf '%s|' "a b" $((1 + 2)) | tr a A; exit 7`).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 7 || string(out) != "A b|3|" {
		t.Errorf("got %q and %v", out, err)
	}
}

func TestACommandLeadsAGroupOfItsOwn(t *testing.T) {
	cmd := child.Command(t.Context(), "sh", "-c", family)
	assertGone := start(t, cmd)
	if group, err := syscall.Getpgid(cmd.Process.Pid); err != nil || group != cmd.Process.Pid {
		t.Errorf("process %d is in group %d: %v", cmd.Process.Pid, group, err)
	}
	if err := child.Kill(cmd); err != nil {
		t.Error(err)
	}
	assertGone()
}

func TestCancellingEndsAllThatACommandStarted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	assertGone := start(t, child.Shell(ctx, family))
	cancel()
	assertGone()
}

func TestKillingWhatHasEndedSaysSo(t *testing.T) {
	cmd := child.Shell(t.Context(), "exit")
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
	if err := child.Kill(cmd); !errors.Is(err, os.ErrProcessDone) {
		t.Errorf("got %v", err)
	}
}

func TestReleasingATetherEndsTheGroup(t *testing.T) {
	cmd := child.Shell(t.Context(), family)
	assertGone := start(t, cmd)
	release, err := child.Tether(cmd)
	if err != nil {
		t.Fatal(err)
	}
	release()
	assertGone()
}

func TestATetheredGroupEndsWhenItsOwnerIsKilled(t *testing.T) {
	owner := exec.CommandContext(t.Context(), os.Args[0], "owner")
	assertGone := start(t, owner)
	if err := owner.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	assertGone()
}
