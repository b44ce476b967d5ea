package cli

import (
	"path/filepath"
	"slices"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

var toPage = []string{"--out", "report.html"}

// see returns the command that shows a finding, given the arguments that found it: a view that finds it again, where
// there is one, and else the same command.
func (a *app) see(f sim.Finding, args ...string) string {
	if view := asView(args); view != nil && f.Node != "" {
		args = slices.Concat(view, toPage)
	}
	return a.command(args...)
}

// found places findings in a case, each with the command that shows it.
func (a *app) found(name string, findings []sim.Finding, args ...string) (o outcome) {
	for _, f := range findings {
		o.Findings = append(o.Findings, finding.Of(name, a.see(f, args...), f)...)
	}
	return o
}

// asView returns nil for a replay of one node or one stretch, since a view of the whole may differ sooner.
func asView(args []string) []string {
	verb, name, flags := args[0], args[1], args[2:]
	switch played := verb == "run" || verb == "test"; {
	case verb == "view":
		return args
	case played && source.KindOf(name) == source.Scenario:
		return []string{"view", name}
	case played:
		return []string{"view", name, "--replay"}
	case verb == "replay" && len(flags) == 0:
		return []string{"view", name, "--replay=" + string(job.Isolated)}
	case verb == "replay" && slices.Equal(flags, []string{"--linked"}):
		return []string{"view", name, "--replay=" + string(job.Linked)}
	}
	return nil
}

// seeCase is see for a case of a corpus. Only test knows how to read one that has logs beside it.
func (a *app) seeCase(c suite.Case, f sim.Finding) string {
	if len(c.Logs) > 0 && f.Node != "" {
		return a.command("test", filepath.ToSlash(c.Path), "--report", "report")
	}
	return a.see(f, "test", filepath.ToSlash(c.Path))
}

// seeSaved is see for a scenario that was saved with the overrides in it.
func (a *app) seeSaved(path string) string {
	return finding.Command(a.Program, slices.Concat([]string{"view", path}, toPage, a.mover.args())...)
}
