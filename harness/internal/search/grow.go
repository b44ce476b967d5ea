package search

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
)

// Grow adds cases and their goldens to a corpus, which it makes if need be. If it fails midway, it returns those that
// it has added together with the error.
func Grow(ctx context.Context, opener *source.Opener, o job.GrowOptions) (*job.Grown, error) {
	const usualCases = 1500
	options := fuzz.GrowOptions{Options: fuzz.Options{Seed: o.Seed, Cases: o.Cases, For: o.For, Workers: o.Workers, Progress: o.Progress}, Most: o.Most}
	if o.Cases == 0 && o.For == 0 {
		options.Cases = usualCases
	}
	err := opener.CheckGame(source.ProfileFile(o.Dir))
	if err == nil {
		err = Prepare(&options.Options, opener, "", o.Dir)
	}
	if err != nil {
		return nil, err
	}
	opener = opener.With(nil) // the additions hold the overrides themselves
	if options.Corpus, err = scenariosIn(opener, o.Dir); err != nil {
		return nil, err
	}
	growth, err := fuzz.Grow(ctx, opener.Game, options)
	if err != nil {
		return nil, err
	}
	grown := &job.Grown{Growth: *growth}
	grown.Added = nil
	for _, a := range growth.Added {
		path, err := approve(ctx, opener, o.Dir, &a)
		if err != nil {
			return grown, err
		}
		grown.Added, grown.Files = append(grown.Added, a), append(grown.Files, path)
	}
	return grown, nil
}

// scenariosIn returns the cases of a corpus that play a scenario on today's code.
func scenariosIn(opener *source.Opener, dir string) (scenarios []*sim.Scenario, _ error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	corpus, err := suite.Find(dir)
	if errors.Is(err, suite.ErrNoCases) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, c := range corpus.Cases {
		if source.KindOf(c.Path) != source.Scenario || len(c.Logs) > 0 {
			continue
		}
		src, err := opener.OpenScenario(c.Path)
		if err != nil {
			return nil, err
		}
		scenarios = append(scenarios, src.Scenario)
	}
	return scenarios, nil
}

// approve saves an addition, and has its golden written as test would. It leaves no case without one.
func approve(ctx context.Context, opener *source.Opener, dir string, a *fuzz.Addition) (string, error) {
	path, err := a.Save(dir, opener.Game)
	if err != nil {
		return "", err
	}
	runner := suite.Runner{Opener: opener, AllRules: true, Update: true, See: func(suite.Case, sim.Finding) string { return "" }}
	result := runner.Run(ctx, suite.Case{Name: a.Name, Path: path})
	if result.Status != suite.Updated && result.Status != suite.Passed {
		return "", errors.Join(fmt.Errorf("%s could not be approved:\n%s", path, result.Text()), os.Remove(path))
	}
	return path, nil
}

// WhyNoGrowth says why a corpus that was not grown can't be taken for complete, or returns nil.
func WhyNoGrowth(g *job.Grown) error {
	switch {
	case g.Candidates == 0:
		return errNoCase
	case g.After == 0:
		return errors.New("every case breaks a rule, so the corpus is still empty")
	}
	return nil
}
