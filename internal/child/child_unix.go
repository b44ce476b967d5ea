//go:build unix

package child

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// Shell is [Command] for a line that the user wrote for the shell.
func Shell(ctx context.Context, line string) *exec.Cmd { return Command(ctx, "sh", "-c", line) }

func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Kill ends a started command and all that it started.
func Kill(cmd *exec.Cmd) error {
	err := syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}

// Tether has a started command's group killed when this process ends, however that happens: Ctrl-C doesn't reach a
// group of its own. Call it before the command's Wait, and call release after that; release kills the group too.
func Tether(cmd *exec.Cmd) (release func(), err error) {
	// The guard's input ends when the last holder of the pipe is gone.
	guard := exec.Command("sh", "-c", "read line; kill -s KILL 0")
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: cmd.Process.Pid}
	lifeline, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, err
	}
	return func() {
		lifeline.Close()
		_ = guard.Wait() // it always ends by a signal
	}, nil
}
