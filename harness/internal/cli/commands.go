package cli

import "github.com/spf13/cobra"

// commandGroup is one heading of the help, with the functions that make its commands.
type commandGroup struct {
	title    string
	commands []func(*app) *cobra.Command
}

const keepGroup = "Keep recordings"

var commandGroups = []commandGroup{
	{"Start", []func(*app) *cobra.Command{
		demoCommand,
		initCommand,
		conformCommand,
		versionCommand,
	}},
	{"Run and test", []func(*app) *cobra.Command{
		runCommand,
		recordCommand,
		replayCommand,
		testCommand,
		checkCommand,
		mergeCommand,
	}},
	{"Search and measure", []func(*app) *cobra.Command{
		fuzzCommand,
		growCommand,
		playCommand,
		profileCommand,
		levelCommand,
		linkCommand,
		compareCommand,
		portableCommand,
	}},
	{"Find the cause", []func(*app) *cobra.Command{
		viewCommand,
		dumpCommand,
		shrinkCommand,
		diffCommand,
		explainCommand,
		traceCommand,
		bisectCommand,
	}},
	{keepGroup, []func(*app) *cobra.Command{
		lsCommand,
		exportCommand,
		importCommand,
		rmCommand,
		fsckCommand,
	}},
}

func init() { cobra.EnableCommandSorting = false }

func (a *app) addCommands(root *cobra.Command) {
	for _, group := range commandGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, build := range group.commands {
			cmd := build(a)
			cmd.GroupID = group.title
			explainArgs(cmd)
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(helpTopics()...)
}
