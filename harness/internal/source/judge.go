package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Judge applies the invariants and the scenario's expectations to the source's rows. It never passes a source of which
// it could check nothing.
func (s *Source) Judge(ctx context.Context, options job.JudgeOptions) (*job.Verdict, error) {
	checker, err := s.newChecker(options)
	if err != nil {
		return nil, err
	}
	verdict, err := s.judge(ctx, checker, checker.Keyframes(), options.Sinks)
	if err != nil {
		return nil, err
	}
	for _, rule := range options.Only {
		if !slices.ContainsFunc(verdict.Outcomes, func(o props.Outcome) bool {
			return o.Rule == rule && (o.Status == props.Passed || o.Status == props.Failed)
		}) {
			verdict.Warnings = append(verdict.Warnings, fmt.Sprintf("the rule %s was asked for, and judged nothing", rule))
		}
	}
	return verdict, nil
}

// newChecker returns a checker for the source's scenario. An error names the file with the rule at fault.
func (s *Source) newChecker(options job.JudgeOptions) (*props.Checker, error) {
	const widest = 1000
	if !(options.Tolerance >= 0 && options.Tolerance <= widest) {
		return nil, fmt.Errorf("--tolerance must be from 0 to %d cm, not %v", widest, options.Tolerance)
	}
	if s.Scenario == nil {
		return nil, cmp.Or(s.unplayable, fmt.Errorf("%s needs --scenario, for the level that it was played in", s.Name))
	}
	checks, err := s.Checks()
	if err != nil {
		return nil, err
	}
	if checks.Only, checks.Slack = options.Only, options.Tolerance; s.Kind == Log {
		checks.Slack = cmp.Or(options.Tolerance, s.Scenario.Tolerances["pos"])
	}
	checks.Observe = options.Observe
	checker, err := props.NewChecker(s.Game(), s.Scenario, checks)
	if err == nil {
		return checker, nil
	}
	if placed, found := strings.CutPrefix(err.Error(), "line "); found && s.checksFile != "" {
		return nil, fmt.Errorf("%s:%s", s.checksFile, placed)
	}
	return nil, fmt.Errorf("%s: %w", s.Name, err)
}

func (s *Source) judge(ctx context.Context, checker *props.Checker, keyframes time.Duration, sinks FanOut) (*job.Verdict, error) {
	report, err := checker.Finish(s.feed(ctx, checker, replay.Options{Keyframes: keyframes}, sinks))
	if err != nil {
		return nil, err
	}
	if report.Passed() {
		if err := s.whyNoPass(report); err != nil {
			return nil, err
		}
	}
	verdict := &job.Verdict{Report: *report, Remarks: Remarks(s)}
	verdict.Warnings = slices.Concat(verdict.Warnings, finding.UnusedWaivers(false, finding.RulesOf(report)), s.unjudgedWindows())
	return verdict, nil
}

// feed gives the match to the sinks and then to the checker, so that a recording holds the tick at which that stops.
func (s *Source) feed(ctx context.Context, checker *props.Checker, options replay.Options, sinks FanOut) error {
	all := append(slices.Clone(sinks), checker)
	switch {
	case !s.Played():
		// Entries would make the restore rule run today's code against rows that it didn't make.
		return s.Entries(ctx, replay.Options{}, append(slices.Clone(sinks), EachRow(checker.WriteRow)))
	case s.Mode() != string(job.Isolated):
		return s.Entries(ctx, options, all)
	}
	return s.Replay(ctx, options, func(recorded, got *recorder.Entry) error {
		if !Agree(recorded, got) {
			checker.Diverged()
		}
		return all.Write(got)
	})
}

// whyNoPass says why a report with no finding proves nothing, or returns nil.
func (s *Source) whyNoPass(report *props.Report) error {
	switch unjudged := s.logRemarks().Unjudged; {
	case s.Kind == Scenario && len(s.Scenario.Players)+len(s.Scenario.Bodies) == 0:
		return fmt.Errorf("%w: %s has no [[player]] and no [[body]]", job.ErrNothingChecked, s.Name)
	case report.Rows == 0:
		return fmt.Errorf("%w: %s has no rows", job.ErrNothingChecked, s.Name)
	case len(unjudged) > 0:
		return fmt.Errorf("%s can't pass: %s", s.Name, strings.Join(unjudged, "\n"))
	case report.Count(props.Passed) == 0:
		var reasons strings.Builder
		finding.RulesOf(report).Print(&reasons)
		return fmt.Errorf("%w in %s\n%s", job.ErrNothingChecked, s.Name, strings.TrimRight(reasons.String(), "\n"))
	}
	return nil
}

// CrashFindings words a crash as a verdict would.
func (s *Source) CrashFindings(crash *replay.Crash) ([]sim.Finding, error) {
	checker, err := props.NewChecker(s.Game(), &sim.Scenario{Level: &sim.Level{}}, props.Options{Only: []string{"finite"}})
	if err != nil {
		return nil, err
	}
	report, err := checker.Finish(crash)
	if err != nil {
		return nil, err
	}
	return report.Findings, nil
}

// Findings judges the source, and returns those of one rule, node and entity. An empty name takes any.
func (s *Source) Findings(ctx context.Context, rule, node, entity string) ([]sim.Finding, error) {
	var options job.JudgeOptions
	if rule != "" {
		options.Only = []string{rule}
	}
	verdict, err := s.Judge(ctx, options)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(verdict.Findings, func(f sim.Finding) bool {
		return node != "" && f.Node != node || entity != "" && f.Entity != entity
	}), nil
}
