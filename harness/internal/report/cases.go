package report

import (
	"context"
	"path/filepath"

	"github.com/retick/retick/harness/internal/explain"
	"github.com/retick/retick/harness/internal/otherbuild"
	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/sim/scenario"
)

// InCorpus plays cases as test does.
func InCorpus(runner *suite.Runner) Cases {
	return Cases{Open: func(ctx context.Context, f Failure) (*source.Source, error) {
		corpus, err := suite.Find(filepath.FromSlash(fileOf(f.Case)))
		if err != nil {
			return nil, err
		}
		return runner.Open(ctx, corpus.Cases[0])
	}}
}

// Generated plays the cases that a search saved, which have its overrides in them. The other build may be nil.
func Generated(opener *source.Opener, other *otherbuild.Program, tolerances map[string]float64) Cases {
	opener = opener.With(nil)
	cases := Cases{Tolerances: tolerances, Open: func(_ context.Context, f Failure) (*source.Source, error) {
		if f.Scenario == "" {
			return opener.OpenScenario(f.Case)
		}
		sc, err := scenario.Parse(f.Case, []byte(f.Scenario), opener.Game)
		return opener.FromScenario(f.Case, sc), err
	}}
	if other == nil {
		return cases
	}
	cases.Ghost = func(ctx context.Context, src *source.Source) (*source.Source, func(), error) {
		plain, remove, err := search.ForOtherBuild(opener, src.Scenario)
		if err != nil {
			return nil, nil, err
		}
		defer remove()
		return explain.PlayedBy(ctx, plain, other)
	}
	return cases
}
