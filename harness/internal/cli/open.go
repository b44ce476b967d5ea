package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/recorder"
)

// opener returns the one opener of this run, which holds the store until the command ends.
func (a *app) opener() *source.Opener {
	if a.sources == nil {
		a.sources = &source.Opener{Game: a.Game, Rules: a.Rules, StoreDir: a.store, Sets: a.sets, Encoding: a.encoding}
	}
	return a.sources
}

// open opens any SOURCE. The caller closes it.
func (a *app) open(ctx context.Context, name string, how job.Replay) (*source.Source, error) {
	return a.opener().Open(ctx, name, job.OpenOptions{Replay: how})
}

// openRows opens one SOURCE, or the rows files of one match, read as the flags say.
func (a *app) openRows(ctx context.Context, names []string, logs *logFlags, options job.OpenOptions) (_ *source.Source, err error) {
	if given := logs.args(); len(given) > 0 && len(names) == 1 && !isLog(names[0]) {
		return nil, fmt.Errorf("%s is for rows files, and %s is not one", given[0], names[0])
	}
	if options.Log, err = logs.options(); err != nil {
		return nil, err
	}
	if options.With = names[1:]; a.encoding != "" && isLog(names[0]) {
		options.Log.Encoding = a.encoding
	}
	return a.opener().Open(ctx, names[0], options)
}

// openPair opens the two sides of a comparison. The flags for logs go to whichever of them are logs.
func (a *app) openPair(ctx context.Context, names [2][]string, logs *logFlags, options [2]job.OpenOptions) (pair [2]*source.Source, err error) {
	for i := range pair {
		flags := logs
		if !isLog(names[i][0]) && isLog(names[1-i][0]) {
			flags = &logFlags{}
		}
		if pair[i], err = a.openRows(ctx, names[i], flags, options[i]); err != nil {
			return pair, errors.Join(err, pair[0].Close())
		}
	}
	source.ShareOptions(pair[0], pair[1])
	return pair, nil
}

func isLog(name string) bool { return source.KindOf(name) == source.Log }

// matchBar shows how far a match has got.
type matchBar struct {
	*progressbar.ProgressBar
	next time.Duration
}

func (a *app) matchBar(src *source.Source) *matchBar {
	length := src.Summary.Total().To
	if src.Kind == source.Scenario {
		length = src.Scenario.Duration
	}
	total := int64(length/time.Second) + 1
	if length == 0 {
		total = -1
	}
	return &matchBar{ProgressBar: a.progress(finding.Printable(src.Name), total)}
}

func (b *matchBar) Write(e *recorder.Entry) error {
	if e.Frame.End >= b.next {
		b.next = e.Frame.End + time.Second
		_ = b.Set64(int64(e.Frame.End / time.Second)) // a bar that can't be drawn is no reason to stop
	}
	return nil
}

// Close takes the bar off the screen.
func (b *matchBar) Close() error { return b.Finish() }
