package cli

import (
	"github.com/spf13/cobra"

	"github.com/retick/retick/sim/rows"
)

// logFlags describe another engine's logs, for the commands that read rows.
type logFlags struct {
	file string
	// values holds what was given for each of logOptions.
	values [len(logOptions)][]string
}

// logOptions are applied in this order, so that any other flag adjusts the engine's preset.
var logOptions = [...]struct{ key, usage string }{
	{"engine", "logs are from this `ENGINE`: unreal, unity or godot"},
	{"units", "logs' `UNIT` of length: mm, cm, m, in, ft, or a number of centimetres"},
	{"up", "logs' vertical `AXIS`: y or z"},
	{"handed", "logs' handedness, as a `SIDE`: left or right"},
	{"origin", "the `POINT` of a pawn that logs give: feet or centre"},
	{"height", "a pawn's height in `CM`, for --origin centre; by default the game's"},
	{"angles", "logs' `UNIT` of angle: degrees or radians"},
	{"front", "the heading in `DEGREES` of a pawn that logs call unrotated"},
	{"time-unit", "logs' `UNIT` of time: s, ms, us or ns"},
	{"hz", "the tick `RATE` of logs that have ticks but no times"},
	{"offset", "add `[NODE=]SECONDS` to logs' times; repeatable"},
	{"column", "read a field from another column, as `FIELD=COLUMN`; repeatable"},
	{"mode", "translate a mode, as `THEIRS=OURS`; repeatable"},
	{"rename", "translate a node or an entity, as `THEIRS=OURS`; repeatable"},
	{"log-node", "the machine that wrote a log, as `[FILE=]NODE`; repeatable"},
}

func (l *logFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&l.file, "log-options", "", "read the options for logs from a TOML `FILE`; flags adjust them")
	for i, option := range logOptions {
		cmd.Flags().StringArrayVar(&l.values[i], option.key, nil, option.usage)
	}
}

// options returns what the flags say.
func (l *logFlags) options() (options rows.Options, err error) {
	if l.file != "" {
		if options, err = rows.LoadOptions(l.file); err != nil {
			return options, err
		}
	}
	for i, option := range logOptions {
		for _, value := range l.values[i] {
			if err := options.Set(option.key, value); err != nil {
				return options, err
			}
		}
	}
	return options, nil
}

// args returns the flags as they were given, for a command that shows a finding again.
func (l *logFlags) args() (args []string) {
	if l.file != "" {
		args = append(args, "--log-options", l.file)
	}
	for i, option := range logOptions {
		for _, value := range l.values[i] {
			args = append(args, "--"+option.key+"="+value)
		}
	}
	return args
}
