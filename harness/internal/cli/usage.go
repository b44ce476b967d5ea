package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/internal/nearest"
)

// examples formats a command's examples, each given without the program's name.
func (a *app) examples(lines ...string) string {
	prefix := "  " + a.Program + " "
	return prefix + strings.Join(lines, "\n"+prefix)
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s\nsee '%s --help'", err, cmd.UseLine(), cmd.CommandPath())
}

// flagError adds to an unknown flag the one that it resembles.
func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if name := nearest.Name(unknown.GetSpecifiedName(), names); nearest.Resembles(unknown.GetSpecifiedName(), name) {
			err = fmt.Errorf("%w; the nearest is --%s", err, name)
		}
	}
	return usageError(cmd, err)
}

// explainArgs makes a wrong number of arguments show the command's usage.
func explainArgs(cmd *cobra.Command) {
	check := cmd.Args
	if check == nil {
		check = cobra.NoArgs
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
}

// seconds is a flag that holds a time on the match's clock, written as 1.5 or as 1m30s.
type seconds time.Duration

func (s *seconds) String() string {
	return strconv.FormatFloat(finding.Seconds(time.Duration(*s)), 'f', -1, 64)
}

func (*seconds) Type() string { return "seconds" }

func (s *seconds) Set(text string) error {
	const longest = 1e9
	value, err := strconv.ParseFloat(text, 64)
	if d, errUnits := time.ParseDuration(text); errUnits == nil {
		value, err = finding.Seconds(d), nil
	}
	if err != nil || math.IsNaN(value) || value < 0 || value > longest {
		return fmt.Errorf("want a time in seconds or with units, such as 1.5 or 2m30s")
	}
	*s = seconds(math.Round(value * 1e9))
	return nil
}

// window is the flags --from and --to. A To of zero means the end.
type window struct {
	From, To time.Duration
}

func (w *window) addFlags(cmd *cobra.Command) {
	cmd.Flags().Var((*seconds)(&w.From), "from", "start at time `T`, in seconds")
	cmd.Flags().Var((*seconds)(&w.To), "to", "stop at time `T`, in seconds")
}

func (w *window) check(cmd *cobra.Command) error {
	if cmd.Flags().Changed("to") && (w.To == 0 || w.To < w.From) {
		return fmt.Errorf("--to %v leaves nothing after --from %v", (*seconds)(&w.To), (*seconds)(&w.From))
	}
	return nil
}

// args returns the flags as they were given.
func (w *window) args() (args []string) {
	if w.From != 0 {
		args = append(args, "--from", (*seconds)(&w.From).String())
	}
	if w.To != 0 {
		args = append(args, "--to", (*seconds)(&w.To).String())
	}
	return args
}
