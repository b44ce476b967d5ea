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

// ForOtherBuild saves a scenario without its checks, since another build may not know the rules that those name. Call remove
// when done with the source.
func ForOtherBuild(opener *source.Opener, sc *sim.Scenario) (src *source.Source, remove func(), err error) {
	dir, err := os.MkdirTemp("", "retick-against-")
	if err != nil {
		return nil, nil, err
	}
	plain, path := *sc, filepath.Join(dir, "case.toml")
	plain.Checks, remove = sim.Checks{}, func() { _ = os.RemoveAll(dir) }
	if err := scenario.Save(path, &plain, opener.Game); err != nil {
		remove()
		return nil, nil, err
	}
	return opener.With(nil).FromScenario(path, &plain), remove, nil
}

func cause(ctx context.Context, opener *source.Opener, other *otherbuild.Program, g *fuzz.Group) (string, error) {
	src, remove, err := ForOtherBuild(opener, g.Scenario)
	if err != nil {
		return "", err
	}
	defer remove()
	options := job.ExplainOptions{Rule: diff.Rule, Node: g.Finding.Node, Entity: g.Finding.Entity}
	e, err := explain.Against(ctx, src, options, other)
	if err != nil || e.Finding == nil {
		return "", err
	}
	return e.Finding.Cause, nil
}
