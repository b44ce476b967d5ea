package source

import (
	"context"
	"iter"
	"time"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/recorder"
)

// openMoveLog opens a move log as a recording. It describes its own game, so its rows can be judged with no mover.
func (o *Opener) openMoveLog(path string) (*Source, error) {
	log, err := process.OpenMoveLog(path)
	if err != nil {
		return nil, err
	}
	if log.Header().Game != o.Game.Name {
		o = o.With(o.Sets)
		o.Game = log.Game()
	}
	s := &Source{Name: path, Kind: Recording, Recording: log, Summary: log.Summary(), GoldenFile: GoldenPath(path, false), opener: o}
	return s, o.attachScenario(s, SideFile(path))
}

// lookBacks are how long before a finding a recording of calls is taken up, to make a scenario of it.
var lookBacks = []time.Duration{time.Second, 300 * time.Millisecond, 2 * time.Second, 4 * time.Second, 8 * time.Second, 16 * time.Second}

// nearFinding returns a scenario of the moments before a finding in a recording of calls on a mover, or nil if none shows
// it. A scenario's input is rounded for the wire, so one that starts with the recording drifts, and may miss the place.
func (s *Source) nearFinding(ctx context.Context, o *job.ShrinkOptions) *Source {
	if s.Kind != Recording || !s.Recording.Header().Scenario.CallsOnly || o.Correction != 0 {
		return nil
	}
	found, err := s.As(job.AsTested).findingToShrink(ctx, *o, "it")
	if err != nil {
		return nil
	}
	o.Rule = found.Rule
	for _, back := range lookBacks {
		part := s.borrow()
		part.Recording = excerpt{s.Recording, found.Time - back, found.Time + time.Second}
		match, err := part.asScenario(ctx)
		if err == nil {
			_, err = match.findingToShrink(ctx, *o, "it")
		}
		if err == nil {
			return match
		}
	}
	return nil
}

// excerpt is the ticks of a recording that start within a span of time.
type excerpt struct {
	recorder.Recording
	from, to time.Duration
}

func (e excerpt) Scan(node string, _ time.Duration) iter.Seq2[*recorder.Entry, error] {
	return func(yield func(*recorder.Entry, error) bool) {
		for entry, err := range e.Recording.Scan(node, max(e.from, 0)) {
			if err == nil && entry.Frame.Start < e.from {
				continue
			}
			if err == nil && entry.Frame.Start > e.to || !yield(entry, err) {
				return
			}
		}
	}
}
