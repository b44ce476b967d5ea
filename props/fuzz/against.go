package fuzz

import (
	"context"
	"errors"
	"slices"

	"github.com/retick/retick/internal/grouping"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// RuleDiff is the rule of a finding that two builds differ. Its kind is the first field to differ, its circumstance is
// where that happens, and its size is the farthest apart that anything gets.
const RuleDiff = "diff"

// Compare plays a scenario on a game and on another build. It returns their first difference beyond the tolerances,
// which are those of [replay.Comparer], or nil if they agree.
func Compare(ctx context.Context, game *sim.Game, other Build, sc *sim.Scenario, tolerances map[string]float64) (*sim.Finding, error) {
	c, err := pair{game, other, tolerances}.compare(ctx, sc, nil)
	return c.finding, err
}

// pair is the two builds.
type pair struct {
	game       *sim.Game
	other      Build
	tolerances map[string]float64
}

// change is how one case differs between the builds.
type change struct {
	rows int
	// finding is nil if they agree. It is of the finite rule if only this build crashes.
	finding    *sim.Finding
	came, went []string
	refusal    error
}

// compare plays both sides. Given checks, it also judges both where they differ.
func (p pair) compare(ctx context.Context, sc *sim.Scenario, checks *props.Options, also ...recorder.Sink) (c change, err error) {
	ours, err := play(ctx, p.game, sc, also...)
	if err != nil {
		return c, err
	}
	c.rows = len(ours.rows)
	plain := *sc
	plain.About, plain.Checks = "", sim.Checks{}
	theirs, err := p.other.Play(ctx, PlayRequest{Scenario: &plain, Digest: uint64(ours.digest), Judge: checks != nil})
	if err != nil || theirs == nil {
		return c, err
	}
	if c.finding = findParting(theirs.Rows, ours.rows, p.tolerances); c.finding == nil {
		return c, nil
	}
	// Running the difference as a rule gives it the circumstance that any other finding would have.
	options := props.Options{Only: []string{RuleDiff}, StopAtFirst: ours.crash == nil}
	if checks != nil {
		options = *checks
		options.Known, options.Only = nil, slices.Clone(checks.Only)
		if len(options.Only) > 0 {
			options.Only = append(options.Only, RuleDiff)
		}
	}
	options.Rules = append(slices.Clone(options.Rules), ruleAt(*c.finding))
	report, err := ours.judge(p.game, &plain, options)
	if err != nil {
		return c, err
	}
	for _, f := range report.Findings {
		if f.Rule == RuleDiff {
			c.finding.Circumstance = f.Circumstance
		} else if isCrash(f) && !slices.ContainsFunc(theirs.Findings, isCrash) {
			c.finding = &f
		}
	}
	// A rule that the scenario adjusts was applied to both sides as it is by default.
	both := slices.DeleteFunc(checked(report), func(rule string) bool {
		_, adjusted := sc.Rules[rule]
		return adjusted || !slices.Contains(theirs.Checked, rule)
	})
	now, before := families(report.Findings, both, sc.Waivers), families(theirs.Findings, both, sc.Waivers)
	c.came, c.went = without(now, before), without(before, now)
	return c, nil
}

func isCrash(f sim.Finding) bool { return f.Rule == finiteRule && f.Entity == "" }

// ruleAt returns a rule that gives a finding at its own row.
func ruleAt(f sim.Finding) props.Rule {
	return props.Rule{Name: RuleDiff, Watch: func(s props.Subject) props.Judge {
		if s.Node != f.Node || s.Entity != f.Entity {
			return nil
		}
		return func(_, row *sim.Row) *sim.Finding {
			if row.Tick != f.Tick {
				return nil
			}
			return &f
		}
	}}
}

func families(findings []sim.Finding, rules []string, waivers []sim.Waiver) (list []string) {
	for _, f := range findings {
		waived := slices.ContainsFunc(waivers, func(w sim.Waiver) bool { return w.Covers(f) })
		if slices.Contains(rules, f.Rule) && !waived && !slices.Contains(list, f.Family()) {
			list = append(list, f.Family())
		}
	}
	return list
}

func without(list, others []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(s string) bool { return slices.Contains(others, s) })
}

// judge is a campaign's judge when there is another build. Only a difference is a finding.
func (p pair) judge(ctx context.Context, sc *sim.Scenario, checks props.Options, also ...recorder.Sink) (*props.Report, *change, error) {
	c, err := p.compare(ctx, sc, &checks, also...)
	outcome := props.Outcome{Rule: RuleDiff, Status: props.Passed, Judged: int64(c.rows)}
	report := &props.Report{Rows: int64(c.rows)}
	switch {
	case errors.Is(err, ErrRefused):
		c.refusal, err = err, nil
		report.Rows, outcome = 0, props.Outcome{Rule: RuleDiff, Status: props.NotChecked, Reason: c.refusal.Error()}
	case c.finding != nil:
		report.Findings, outcome.Status = []sim.Finding{*c.finding}, props.Failed
	}
	report.Outcomes = []props.Outcome{outcome}
	return report, &c, err
}

// shrink keeps a difference in sight and in its circumstance, so that it can't slip to another part of the change.
func (p pair) shrink(ctx context.Context, e example, options shrink.Options) (*shrink.Result, error) {
	const visible = 1 // cm
	allowed := append(grouping.Words(e.finding), "after-spawn", "after-landing")
	return shrink.Scenario(ctx, p.game, e.scenario, func(ctx context.Context, sc *sim.Scenario) (*sim.Finding, error) {
		c, err := p.compare(ctx, sc, nil)
		if f := c.finding; err == nil && f != nil && f.Rule == RuleDiff && f.Size >= min(e.finding.Size/2, visible) &&
			(f.Role == sim.Simulated) == (e.finding.Role == sim.Simulated) && len(without(grouping.Words(*f), allowed)) == 0 {
			return f, nil
		}
		return nil, err
	}, options)
}
