package child

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
)

// Shell is [Command] for a line that the user wrote for the shell.
func Shell(ctx context.Context, line string) *exec.Cmd {
	cmd := Command(ctx, "cmd")
	// cmd.exe has quoting rules of its own, so the line must reach it as it was written.
	cmd.SysProcAttr.CmdLine = `cmd /S /C "` + line + `"`
	return cmd
}

func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Kill ends a started command and all that it started.
func Kill(cmd *exec.Cmd) error {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
		return nil
	}
	return cmd.Process.Kill()
}

// Tether does nothing on Windows, where a command that outlives this process only sees its input end.
func Tether(*exec.Cmd) (release func(), err error) { return func() {}, nil }
