package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Trial says how to judge a source.
type Trial struct {
	Checks props.Options
	// AsRecorded judges the rows that a recording holds, and not those of today's code.
	AsRecorded bool
	// Run is passed on to whatever is played.
	Run replay.Options
	// Sinks get each entry too. Of bare rows, they get entries with one row and nothing else.
	Sinks []recorder.Sink
}

// NewChecker returns a checker for the source's scenario. An error names the file with the rule at fault.
func (s *Source) NewChecker(options props.Options) (*props.Checker, error) {
	if s.Scenario == nil {
		return nil, cmp.Or(s.unplayable, fmt.Errorf("%s can't be judged without a scenario that gives its level", s.Name))
	}
	checker, err := props.NewChecker(s.opener.Game, s.Scenario, options)
	if err == nil {
		return checker, nil
	}
	if placed, found := strings.CutPrefix(err.Error(), "line "); found && s.checksFile != "" {
		return nil, fmt.Errorf("%s:%s", s.checksFile, placed)
	}
	return nil, fmt.Errorf("%s: %w", s.Name, err)
}

// Judge applies the invariants and the scenario's expectations to what Play gives, or else to the rows.
func (s *Source) Judge(ctx context.Context, trial Trial) (*props.Report, error) {
	checker, err := s.NewChecker(trial.Checks)
	if err != nil {
		return nil, err
	}
	// The sinks come first, so that a recording holds the tick at which a checker stops.
	all := FanOut(append(slices.Clone(trial.Sinks), checker))
	if s.Playable() != nil || s.Kind == Recording && trial.AsRecorded {
		return checker.Finish(s.judgeRows(ctx, trial, checker))
	}
	trial.Run.Keyframes = cmp.Or(trial.Run.Keyframes, checker.Keyframes())
	if s.Mode() != "isolated" {
		return checker.Finish(s.Play(ctx, trial.Run, all))
	}
	return checker.Finish(s.Replay(ctx, false, trial.Run, func(recorded, got *recorder.Entry) error {
		if !Agree(recorded, got) {
			checker.Diverged()
		}
		return all.Write(got)
	}))
}

// Agree reports whether a tick came out as it was recorded.
func Agree(recorded, got *recorder.Entry) bool {
	var comparer replay.Comparer
	comparer.AddEntries(recorded, got)
	return comparer.Result().First == nil
}

func (s *Source) judgeRows(ctx context.Context, trial Trial, checker *props.Checker) error {
	write := asEntries(FanOut(trial.Sinks))
	return s.Rows(ctx, trial.Run, func(row *sim.Row) error {
		if err := write(row); err != nil {
			return err
		}
		return checker.WriteRow(row)
	})
}

// FanOut is a sink that writes to several, in order.
type FanOut []recorder.Sink

func (sinks FanOut) Write(e *recorder.Entry) error {
	for _, sink := range sinks {
		if err := sink.Write(e); err != nil {
			return err
		}
	}
	return nil
}
