// Package harness is retick's front door. [Main] gives a game a command line with every retick command.
package harness

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/retick/retick/harness/internal/cli"
	"github.com/retick/retick/sim"
)

// Main runs the command that os.Args names on the game, and exits: with 0 if all holds, 1 after a finding, and 2 after
// bad usage or input.
func Main(game *sim.Game) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first Ctrl-C lets the command clean up; a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	config := cli.Config{Game: game, Program: cli.ProgramName(), Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(cli.Run(ctx, config, os.Args[1:]))
}
