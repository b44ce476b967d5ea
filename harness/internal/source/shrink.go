package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// Shrink finds what the options ask to keep, and the smallest scenario that still shows it. For bare rows it shrinks the
// scenario that they were played in, if that breaks the same rule on today's code.
func (s *Source) Shrink(ctx context.Context, o job.ShrinkOptions) (*job.Shrunk, error) {
	match, err := s.asScenario(ctx)
	if err != nil {
		return nil, err
	}
	original := match.Scenario
	match = cmp.Or(s.nearFinding(ctx, &o), match)
	if s.Bare() && o.Correction == 0 {
		found, err := s.findingToShrink(ctx, o, "it")
		if err != nil {
			return nil, err
		}
		o.Rule = found.Rule
	}
	small, err := match.shrinkScenario(ctx, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	small.Scenario.About = fmt.Sprintf("%s: %s.\nShrunk from %s.", small.Finding.Rule, small.Finding.Message, filepath.Base(s.Name))
	return &job.Shrunk{Result: *small, Original: original, Remarks: Remarks(s)}, nil
}

// asScenario returns a scenario that plays the source's match.
func (s *Source) asScenario(ctx context.Context) (*Source, error) {
	match, err := s.Match()
	if err != nil || match.Kind == Scenario {
		return match, err
	}
	sc, err := replay.ScenarioOf(ctx, s.Game(), s.Recording)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	sc.Checks = s.Scenario.Checks // the side file's too
	sc, err = scenario.Override(sc, s.Game(), s.Sets()...)
	return s.opener.FromScenario(s.Name, sc), err
}

func (s *Source) shrinkScenario(ctx context.Context, o job.ShrinkOptions) (*shrink.Result, error) {
	checks, err := s.Checks()
	if err != nil {
		return nil, err
	}
	sc, options := s.Scenario, shrink.Options{Rules: checks.Rules, AllRules: checks.AllRules, Profile: checks.Profile, For: o.For, Progress: o.Progress}
	isBody := slices.ContainsFunc(sc.Bodies, func(b sim.Body) bool { return b.Name == o.Entity })
	switch {
	case o.Entity != "" && sc.Player(o.Entity) == nil && !isBody:
		return nil, fmt.Errorf("there is no player or body %q", o.Entity)
	case o.Correction == 0:
		found, err := s.findingToShrink(ctx, o, "run as a scenario with today's code, it")
		if err != nil {
			return nil, err
		}
		return shrink.Finding(ctx, s.Game(), sc, found, options)
	case o.Rule != "":
		return nil, errors.New("give --rule or --correction, not both")
	case o.Entity == "" && len(sc.Players) != 1:
		return nil, errors.New("--correction needs --entity, to say whose it is")
	case o.Entity == "":
		o.Entity = sc.Players[0].Name
	}
	return shrink.Correction(ctx, s.Game(), sc, o.Entity, o.Correction, options)
}

func (s *Source) findingToShrink(ctx context.Context, o job.ShrinkOptions, subject string) (sim.Finding, error) {
	findings, err := s.Findings(ctx, o.Rule, "", o.Entity)
	// A crash is reported whichever rule is asked for.
	if findings = slices.DeleteFunc(findings, func(f sim.Finding) bool { return o.Rule != "" && f.Rule != o.Rule }); len(findings) > 0 {
		return shrink.First(findings), nil
	} else if err != nil && !errors.Is(err, job.ErrNothingChecked) {
		return sim.Finding{}, err
	}
	sought := "finding"
	if o.Rule != "" {
		sought += " of " + o.Rule
	}
	if o.Entity != "" {
		sought += fmt.Sprintf(" on %q", o.Entity)
	}
	return sim.Finding{}, fmt.Errorf("%w: %s gives no %s", job.ErrNothingToShrink, subject, sought)
}
