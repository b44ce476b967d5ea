package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/otherbuild"
	"github.com/retick/retick/harness/internal/revision"
)

// againstFlags name another build to compare with.
type againstFlags struct{ name, mover, build string }

func (f *againstFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.name, "against", "", "compare with another build: a `PROGRAM`, or a git revision to build")
	flags.StringVar(&f.mover, "against-mover", "", "compare with the mover that the shell `COMMAND` starts")
	flags.StringVar(&f.build, "build", "", "build that revision with this shell `COMMAND`, which writes $"+revision.OutVariable+" or builds the mover")
}

// args returns the flags that were given, to compare with the same build again.
func (f *againstFlags) args() (args []string) {
	for _, flag := range [][]string{{"--against", f.name}, {"--against-mover", f.mover}, {"--build", f.build}} {
		if flag[1] != "" {
			args = append(args, flag...)
		}
	}
	return args
}

// otherBuild returns the build that the flags name, or nil. The caller closes it.
func (a *app) otherBuild(ctx context.Context, f *againstFlags) (*otherbuild.Program, error) {
	switch {
	case f.name != "" && f.mover != "":
		return nil, errors.New("give --against or --against-mover, not both")
	case f.name == "" && f.build != "":
		return nil, errors.New("--build needs a revision to build: give --against REV")
	case f.mover != "":
		// The last --mover wins, and the limits stay.
		return otherbuild.Mover(f.mover, slices.Concat(a.mover.args(), []string{"--mover", f.mover}))
	case f.name == "":
		return nil, nil
	}
	bar := a.progress("building "+f.name, -1)
	defer bar.Finish() //nolint:errcheck // a bar that can't be drawn is no reason to stop
	return otherbuild.Find(ctx, otherbuild.Options{Name: f.name, Build: f.build, MoverFlags: a.mover.args()})
}

func playCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: otherbuild.ServeCommand, Short: "Play cases for another build's fuzz --against", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checks, err := a.opener().Checks(".")
			if err != nil {
				return err
			}
			os.Stdout = os.Stderr // whatever the game prints must not get into the replies
			return otherbuild.Serve(cmd.Context(), a.Game, checks, os.Stdin, a.Stdout)
		},
	}
}
