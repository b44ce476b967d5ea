// Package cli is the command line. It parses flags, calls a job and prints the result, and decides nothing itself.
// Each command has a file of its own and a line in commands.go.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/report"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
)

// The exit statuses.
const (
	exitOK      = 0
	exitFinding = 1
	exitError   = 2
)

// Config is what one run of the command line works with.
type Config struct {
	// Game is the code under test.
	Game *sim.Game
	// Rules are the user's own invariants.
	Rules []props.Rule
	// Program is how the user starts this program, for the commands that it prints.
	Program string
	// Stdout takes results, and Stderr errors and progress.
	Stdout, Stderr io.Writer
}

// app is what every command shares. Flags may change it, so read it only once a command runs.
type app struct {
	Config
	store string
	json  bool
	sets  []string
	// encoding is that of text files with no byte order mark.
	encoding string
	mover    moverFlags
	// sources is made on first use, by opener.
	sources *source.Opener
	// shown is set once a result has gone to standard output.
	shown bool
	// wroteJUnit is set once the file of --junit has this run's results.
	wroteJUnit bool
	// summary is the file of --summary, until that is written.
	summary string
}

// Run runs one command and returns its exit status.
func Run(ctx context.Context, config Config, args []string) int {
	a := &app{Config: config}
	err := a.execute(ctx, args)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFindings):
		return exitFinding
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	a.showError(err, args)
	return exitError
}

func (a *app) execute(ctx context.Context, args []string) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error, please report it: %v\n%s", p, debug.Stack())
		}
		a.mover.stop()
		a.showGameWarnings()
		if a.sources != nil {
			if closing := a.sources.Close(); closing != nil {
				err = closing
			}
		}
	}()
	root := a.root()
	root.SetArgs(append([]string{}, args...)) // nil would make cobra read os.Args
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !errors.Is(err, errFindings) {
		err = a.summariseFailure(cmd, a.reportFailure(cmd, err))
	}
	return err
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "retick",
		Short: "Record, replay and test networked movement",
		Long: `Record a match's inputs and packets, replay them bit for bit, and learn at which tick,
on which machine and in which field movement went wrong.

A SOURCE is a scenario (.toml), a recording (.rtk), a move log (.moves.jsonl), a log
(.jsonl, .csv), a golden, or the name of a recording in the store.

Exit status: 0 all holds, 1 a finding, 2 bad usage or input.`,
		Example:           a.examples("demo", "init", "test"),
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: a.Program},
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.prepare,
	}
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(flagError)
	flags := root.PersistentFlags()
	flags.StringVar(&a.store, "store", source.DefaultStore, "keep recordings in the store at `DIR`")
	flags.BoolVar(&a.json, "json", false, "print the result as one JSON object")
	flags.StringArrayVar(&a.sets, "set", nil, "override a `KEY=VALUE` of the scenario, such as tuning.max_speed=650; repeatable")
	flags.StringVar(&a.encoding, "encoding", "", "read text files that have no byte order mark in the encoding `NAME`, such as windows-1251 or gbk")
	a.mover.addFlags(root)
	a.addCommands(root)
	return root
}

// prepare runs before every command, once the flags are read.
func (a *app) prepare(cmd *cobra.Command, args []string) error {
	if err := report.CheckSummary(a.summary, args...); err != nil {
		return err
	}
	if _, err := textfile.EncodingOf(a.encoding); err != nil {
		return fmt.Errorf("--encoding: %w", err)
	}
	if err := a.useMover(cmd); err != nil {
		return err
	}
	if a.Game == nil {
		return errors.New("this program was given no game")
	}
	a.warnOfForgottenMover(cmd)
	dir, _ := cmd.Flags().GetString("report") // whose pages play their cases again
	if len(a.sets) > 0 && dir == "" && (cmd.GroupID == keepGroup || slices.Contains([]string{"merge", "version", "link"}, cmd.Name())) {
		fmt.Fprintf(a.Stderr, "warning: %s plays no match, so --set has no effect\n", cmd.Name())
	}
	return nil
}

// command returns a line that runs this program with the arguments given, and the store, overrides and mover in force.
func (a *app) command(args ...string) string {
	args = append([]string{}, args...)
	if a.store != source.DefaultStore {
		args = append(args, "--store", a.store)
	}
	return finding.Command(a.Program, slices.Concat(args, a.opener().Flags(), a.mover.args())...)
}
