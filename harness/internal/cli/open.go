package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// opener returns the one opener of this run, which holds the store until the command ends.
func (a *app) opener() *source.Opener {
	if a.sources == nil {
		a.sources = &source.Opener{Game: a.Game, StoreDir: a.store, Sets: a.sets}
	}
	return a.sources
}

// open opens any SOURCE. The caller closes it.
func (a *app) open(name string) (*source.Source, error) { return a.opener().Open(name) }

// openRows opens one SOURCE, or the rows files of one match, read as the flags say. For those, the scenario gives the
// level and may be "".
func (a *app) openRows(names []string, logs *logFlags, scenarioPath string) (src *source.Source, err error) {
	var match *source.Source
	var sc *sim.Scenario
	if scenarioPath != "" {
		if match, err = a.opener().OpenScenario(scenarioPath); err != nil {
			return nil, err
		}
		sc = match.Scenario
	}
	other := slices.IndexFunc(names, func(name string) bool { return !isLog(name) })
	switch given := logs.args(); {
	case other < 0:
		options, err := logs.options(a.Game, sc)
		if err != nil {
			return nil, err
		}
		return a.opener().OpenLogs(options, names...).PlayedIn(match), nil
	case len(names) > 1:
		return nil, fmt.Errorf("%s is not a rows file, and only those can be read together", names[other])
	case len(given) > 0:
		return nil, fmt.Errorf("%s is for rows files, and %s is not one", given[0], names[0])
	case match != nil && source.KindOf(names[0]) == source.Scenario:
		return nil, fmt.Errorf("%s is a scenario itself, so it takes no other", names[0])
	}
	if src, err = a.open(names[0]); err != nil {
		return nil, err
	}
	return src.PlayedIn(match), nil
}

// isLog knows the names that engines give their logs, beside those of retick's own rows files.
func isLog(name string) bool {
	return source.KindOf(name) == source.Log || slices.Contains([]string{".log", ".txt", ".tsv", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// loadScenario loads a scenario with the overrides. An empty path gives nil.
func (a *app) loadScenario(path string) (*sim.Scenario, error) {
	if path == "" {
		return nil, nil
	}
	src, err := a.opener().OpenScenario(path)
	if err != nil {
		return nil, err
	}
	return src.Scenario, nil
}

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
