package child

import (
	"context"
	"errors"
	"os/exec"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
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

// Tether has a started command, and all that it starts from now on, killed when this process ends, however that happens.
// Call it before the command's Wait, and call release after that; release kills them too.
func Tether(cmd *exec.Cmd) (release func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	release = func() { _ = windows.CloseHandle(job) }
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	assign := func(process uintptr) { err = errors.Join(err, windows.AssignProcessToJobObject(job, windows.Handle(process))) }
	if handleErr := cmd.Process.WithHandle(assign); err != nil || handleErr != nil {
		release()
		return nil, errors.Join(err, handleErr)
	}
	return release, nil
}
