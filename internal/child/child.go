// Package child starts other programs so that cancelling them ends all that they started.
package child

import (
	"context"
	"os/exec"
	"time"
)

// Command is [exec.CommandContext], but for a program in a process group of its own, which the context kills whole.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	ownGroup(cmd)
	cmd.Cancel = func() error { return Kill(cmd) }
	// Something that left the group could hold the pipes open for ever.
	cmd.WaitDelay = 2 * time.Second
	return cmd
}
