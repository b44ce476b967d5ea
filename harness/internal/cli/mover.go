package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/process"
)

// moverFlags swap the game for a mover in another process.
type moverFlags struct {
	set              *pflag.FlagSet
	command, logPath string
	options          process.Options

	running *process.Mover
	log     *os.File
}

func (m *moverFlags) addFlags(root *cobra.Command) {
	m.set = pflag.NewFlagSet("mover", pflag.ContinueOnError)
	m.set.SortFlags = false
	m.set.StringVar(&m.command, "mover", "", "test the mover that the shell `COMMAND` starts, in place of this program's game")
	m.set.DurationVar(&m.options.StartLimit, "mover-start-limit", time.Minute, "give the mover this `TIME` to start, and to load a level")
	m.set.DurationVar(&m.options.StepLimit, "mover-step-limit", 10*time.Second, "give the mover this `TIME` for any other reply")
	m.set.StringVar(&m.logPath, "mover-log", "", "append all else that the mover prints to `FILE`")
	root.PersistentFlags().AddFlagSet(m.set)
}

// args returns the flags that were given, to run the same mover again.
func (m *moverFlags) args() (args []string) {
	if m.set != nil {
		m.set.VisitAll(func(f *pflag.Flag) {
			if f.Changed {
				args = append(args, "--"+f.Name, f.Value.String())
			}
		})
	}
	return args
}

// startsMoverItself marks a command that calls startMover when it is ready to.
const startsMoverItself = "starts the mover itself"

// useMover starts the mover, if one was asked for, and makes it the game.
func (a *app) useMover(cmd *cobra.Command) (err error) {
	m := &a.mover
	switch given := m.args(); {
	case len(given) == 0:
		return nil
	case m.command == "":
		return fmt.Errorf("%s needs a command: give --mover 'COMMAND'", given[0])
	case m.options.StartLimit <= 0 || m.options.StepLimit <= 0:
		return errors.New("the mover's time limits must be above zero")
	}
	if m.logPath != "" {
		if err := output.Appended.Check("--mover-log", m.logPath); err != nil {
			return err
		}
		// bisect runs this program again in another folder.
		if m.logPath, err = filepath.Abs(m.logPath); err != nil {
			return err
		}
		if m.log, err = os.OpenFile(m.logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
			return err
		}
		m.options.Log = m.log
	}
	if cmd.Annotations[startsMoverItself] != "" {
		return nil
	}
	return a.startMover(cmd.Context())
}

func (a *app) startMover(ctx context.Context) (err error) {
	m := &a.mover
	if m.running, err = process.Start(ctx, m.command, m.options); err != nil {
		return err
	}
	a.Game = m.running.Game()
	a.opener().Game = a.Game
	return nil
}

// warnOfForgottenMover speaks up when a command is about to play this program's own game in another game's project.
func (a *app) warnOfForgottenMover(cmd *cobra.Command) {
	plays := slices.Contains([]string{"run", "record", "fuzz", "profile", "compare", "view", "dump", "shrink", "diff", "explain", "bisect"}, cmd.Name()) ||
		cmd.Name() == "merge" && cmd.Flags().Changed("report")
	if !plays || a.mover.command != "" {
		return
	}
	if err := a.opener().CheckGame(source.UsualProfile()); err != nil {
		fmt.Fprintf(a.Stderr, "warning: %s\n", finding.Printable(err.Error()))
	}
}

// showGameWarnings comes last, since a mover may say something unknown at any time.
func (a *app) showGameWarnings() {
	if a.Game != nil && a.Game.Warnings != nil {
		for _, warning := range a.Game.Warnings() {
			fmt.Fprintf(a.Stderr, "warning: %s\n", finding.Printable(warning))
		}
	}
}

func (m *moverFlags) version() string {
	if m.running == nil {
		return ""
	}
	return m.running.Version()
}

func (m *moverFlags) stop() {
	if m.running != nil {
		m.running.Close()
	}
	if m.log != nil {
		m.log.Close()
	}
}
