package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retick/retick/internal/tools/docpage"
)

const commandsIntroduction = "The program `retick` tests the reference game, or with `--mover` a [mover in another process](../guides/sdks.md).\n" +
	"`func main() { harness.Main(game) }` gives [a game in Go](../guides/go-movers.md) the same commands, and\n" +
	"`harness.Config{Game: game, Rules: rules}.Main()` adds invariants of your own. `retick help NAME` prints a section of this page.\n" +
	"[Sources](#sources), [results](#results) and [some flags](#flags-of-every-command) are common to all commands."

func newRoot() *cobra.Command { return (&app{Config: Config{Program: "retick"}}).root() }

func TestTheListOfCommandsIsCurrent(t *testing.T) {
	root, logs := newRoot(), new(cobra.Command)
	new(logFlags).addFlags(logs)
	commands := slices.DeleteFunc(slices.Clone(root.Commands()), func(c *cobra.Command) bool { return !c.IsAvailableCommand() })

	page := docpage.New(t, "Commands", "the commands' help texts", "./harness/internal/cli")
	page.Paragraph(commandsIntroduction)
	var index [][]string
	for i, cmd := range commands {
		row := []string{"", fmt.Sprintf("[`%[1]s`](#%[1]s)", cmd.Name()), markUp(cmd.Short)}
		if i == 0 || commands[i-1].GroupID != cmd.GroupID {
			row[0] = "**" + cmd.GroupID + "**"
		}
		index = append(index, row)
	}
	page.Table([]string{"to", "command", "does"}, index)
	for _, topic := range helpTopics() {
		page.Paragraph("## %s%s", strings.ToUpper(topic.Name()[:1]), topic.Name()[1:])
		writeHelp(page, topic.Long)
	}
	page.Paragraph("## Flags of every command")
	writeFlags(page, root.PersistentFlags(), func(*pflag.Flag) bool { return true })
	page.Paragraph("## Flags for logs\n\nThe commands that read [another engine's logs](rows.md) take these.")
	writeFlags(page, logs.Flags(), func(*pflag.Flag) bool { return true })
	for _, cmd := range commands {
		writeCommand(page, cmd, logs.Flags())
	}
	page.Check(t, "../../../docs/reference/commands.md")
}

func writeCommand(page *docpage.Page, cmd *cobra.Command, logs *pflag.FlagSet) {
	page.Paragraph("## %s\n\n`retick %s`", cmd.Name(), cmd.Use)
	if cmd.Long == "" {
		page.Paragraph("%s.", cmd.Short)
	}
	writeHelp(page, cmd.Long)
	readsLogs := cmd.Flags().Lookup("log-options") != nil
	writeFlags(page, cmd.LocalFlags(), func(f *pflag.Flag) bool { return !readsLogs || logs.Lookup(f.Name) == nil })
	if readsLogs {
		page.Paragraph("It also takes the [flags for logs](#flags-for-logs).")
	}
	page.Paragraph("```sh\n%s\n```", unindent(cmd.Example))
}

func writeFlags(page *docpage.Page, flags *pflag.FlagSet, wanted func(*pflag.Flag) bool) {
	var rows [][]string
	flags.SortFlags = false
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden || !wanted(f) {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		if f.NoOptDefVal != "" && value != "" {
			value = "[=" + value + "]"
		} else if value != "" {
			value = " " + value
		}
		initial := ""
		if !slices.Contains([]string{"", "0", "false", "[]", "0s"}, f.DefValue) {
			initial = "`" + f.DefValue + "`"
		}
		rows = append(rows, []string{"`--" + f.Name + value + "`", initial, markUp(usage)})
	})
	page.Table([]string{"flag", "default", "meaning"}, rows)
}

var (
	tableHeader = regexp.MustCompile(`^  ([A-Z][A-Z ]*?) {2,}([A-Z]+)\n`)
	// names matches a cell that is only a list of keys or patterns.
	names = regexp.MustCompile(`^[^ ]+(, [^ ]+)*$`)
	// literal matches what help texts mean literally: quoted text, flags, variables, file names, and keys.
	literal = regexp.MustCompile(`"[^"\n]+"|--[a-z-]+|\$[A-Z_]+|\B\.[a-z.]*[a-z]|\b\w+(?:[./_=]\w+)+`)
)

// writeHelp turns a help text into Markdown. An indented block is a table if it starts with a line of capitals, and else code.
func writeHelp(page *docpage.Page, text string) {
	for block := range strings.SplitSeq(text, "\n\n") {
		switch header := tableHeader.FindStringSubmatch(block); {
		case header != nil:
			page.Table([]string{strings.ToLower(header[1]), strings.ToLower(header[2])},
				tableRows(block[len(header[0]):], strings.LastIndex(header[0], header[2])))
		case strings.HasPrefix(block, "  "):
			page.Paragraph("```text\n%s\n```", unindent(block))
		case block != "":
			page.Paragraph("%s", markUp(block))
		}
	}
}

// tableRows splits each line at a column. A line with nothing before that column continues the one above.
func tableRows(block string, column int) (rows [][]string) {
	for line := range strings.SplitSeq(block, "\n") {
		switch first, rest := strings.TrimSpace(line[:column]), markUp(line[column:]); {
		case first == "":
			rows[len(rows)-1][1] += " " + rest
		case names.MatchString(first):
			rows = append(rows, []string{"`" + strings.ReplaceAll(first, ", ", "`, `") + "`", rest})
		default:
			rows = append(rows, []string{markUp(first), rest})
		}
	}
	return rows
}

func markUp(text string) string {
	return literal.ReplaceAllStringFunc(text, func(s string) string {
		if s[0] >= '0' && s[0] <= '9' {
			return s
		}
		return "`" + strings.Trim(s, `"`) + "`"
	})
}

func unindent(block string) string { return strings.ReplaceAll("\n"+block, "\n  ", "\n")[1:] }
