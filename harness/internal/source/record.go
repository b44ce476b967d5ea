package source

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim/scenario"
)

// Keyframes is how often a recording saves each node's state, unless it is told otherwise.
const Keyframes = 2 * time.Second

// Writer is a recording under way, in a file or in the store.
type Writer interface {
	recorder.Sink
	io.Closer
	Commit() error
}

// Record judges a scenario, and keeps its recording in the writer that create makes of a header.
func (s *Source) Record(ctx context.Context, keyframes time.Duration, create func(*recorder.Header) (Writer, error), sinks ...recorder.Sink) (*job.Verdict, error) {
	// A misspelt rule is found before the store is touched.
	checker, err := s.newChecker(job.JudgeOptions{})
	if err != nil {
		return nil, err
	}
	writer, err := create(replay.NewHeader(s.Game(), s.Scenario))
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	if keyframes == Keyframes {
		// The restore rule starts from keyframes, so a short match needs some too.
		keyframes = min(keyframes, s.Scenario.Duration/2)
	}
	verdict, err := s.judge(ctx, checker, keyframes, append(FanOut{writer}, sinks...))
	if err != nil {
		return nil, err
	}
	return verdict, writer.Commit()
}

// openRecorded records a scenario as it is written, into a file that lasts until Close; the overrides then apply to its
// replay. If the game crashes there is nothing to replay, so it gives the scenario, whose replay is that crash.
func (o *Opener) openRecorded(ctx context.Context, name string) (*Source, error) {
	dir, err := os.MkdirTemp("", "retick-")
	if err != nil {
		return nil, err
	}
	s, err := o.recordInto(ctx, name, filepath.Join(dir, "match.rtk"))
	if err == nil {
		s.Name, s.scenarioFile, s.temporary = name, name, dir
		return s, nil
	}
	crash, crashed := errors.AsType[*replay.Crash](err)
	if removal := os.RemoveAll(dir); !crashed || removal != nil {
		return nil, errors.Join(err, removal)
	}
	if s, err = o.OpenScenario(name); err == nil {
		s.crash = crash
	}
	return s, err
}

func (o *Opener) recordInto(ctx context.Context, name, path string) (*Source, error) {
	sc, err := scenario.Loader{Encoding: o.Encoding}.Load(name, o.Game)
	if err != nil {
		return nil, err
	}
	writer, err := rtk.Create(path, replay.NewHeader(o.Game, sc), rtk.Options{})
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	if err := replay.Run(ctx, o.Game, sc, replay.Options{Keyframes: Keyframes}, writer); err != nil {
		return nil, err
	}
	if err := writer.Commit(); err != nil {
		return nil, err
	}
	return o.openFile(path)
}
