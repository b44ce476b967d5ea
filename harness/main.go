package harness

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/retick/retick/harness/internal/cli"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
)

// Config is a game with its additions to the harness. [Open], [Main] and [Test] are short for a Config with only a game.
type Config struct {
	// Game is the code under test.
	Game *sim.Game
	// Rules are the game's own invariants, applied wherever the built-in ones are.
	Rules []props.Rule
	// AllRules makes Test, Check and Fuzz apply the two-sided rules, such as flight and jump. Test also applies them to a
	// corpus that has a profile.toml, and a [Source] always does.
	AllRules bool
}

// Main runs the command that os.Args names on the game, and exits: with 0 if all holds, 1 after a finding, and 2 after
// bad usage or input.
func Main(game *sim.Game) { Config{Game: game}.Main() }

// Main is like the function [Main].
func (c Config) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first Ctrl-C lets the command clean up; a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	config := cli.Config{Game: c.Game, Rules: c.Rules, Program: cli.ProgramName(), Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(cli.Run(ctx, config, os.Args[1:]))
}
