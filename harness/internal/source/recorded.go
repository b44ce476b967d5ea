package source

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim/scenario"
)

// OpenRecorded opens a source that has a Recording. A scenario is recorded first, as it is written, into a file that
// lasts until Close; the overrides then apply to its replay.
func (o *Opener) OpenRecorded(ctx context.Context, name string) (*Source, error) {
	if KindOf(name) != Scenario {
		s, err := o.Open(name)
		if err == nil && s.Playable() != nil {
			return nil, errors.Join(s.Playable(), s.Close())
		}
		return s, err
	}
	dir, err := os.MkdirTemp("", "retick-")
	if err != nil {
		return nil, err
	}
	s, err := o.recordInto(ctx, name, filepath.Join(dir, "match.rtk"))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s.Name, s.temporary = name, dir
	return s, nil
}

func (o *Opener) recordInto(ctx context.Context, name, path string) (*Source, error) {
	sc, err := scenario.Load(name, o.Game)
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

// Keyframes is how often a recording saves each node's state, unless it is told otherwise.
const Keyframes = 2 * time.Second
