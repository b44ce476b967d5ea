package search

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/explain"
	"github.com/retick/retick/harness/internal/otherbuild"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// ExplainDifferences gives each difference from another build the step at which the two part, as its cause. One that
// can't be traced is still a finding, and has none. The parts are explained only if they are wanted.
func ExplainDifferences(ctx context.Context, opener *source.Opener, other *otherbuild.Program, found *fuzz.Result, parts bool) {
	causes := map[string]string{}
	give := func(g *fuzz.Group) {
		if g.Finding.Rule != fuzz.RuleDiff {
			return
		}
		key := fmt.Sprint(g.Case, g.Finding.Signature())
		if _, done := causes[key]; !done {
			causes[key], _ = cause(ctx, opener, other, g)
		}
		g.Finding.Message, g.Finding.Cause = "differs from "+other.Name, causes[key]
	}
	for i := range found.Groups {
		give(&found.Groups[i])
	}
	for i := 0; parts && i < len(found.Parts); i++ {
		give(&found.Parts[i].Group)
	}
}

func cause(ctx context.Context, opener *source.Opener, other *otherbuild.Program, g *fuzz.Group) (string, error) {
	dir, err := os.MkdirTemp("", "retick-against-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	// The other build may not know the rules that the scenario names.
	plain, path := *g.Scenario, filepath.Join(dir, "case.toml")
	plain.Checks = sim.Checks{}
	if err := scenario.Save(path, &plain, opener.Game); err != nil {
		return "", err
	}
	options := job.ExplainOptions{Rule: diff.Rule, Node: g.Finding.Node, Entity: g.Finding.Entity}
	e, err := explain.Against(ctx, opener.With(nil).FromScenario(path, &plain), options, other)
	if err != nil || e.Finding == nil {
		return "", err
	}
	return e.Finding.Cause, nil
}
