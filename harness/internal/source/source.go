// Package source is the one road from whatever a job is pointed at to its rows, warnings and findings.
package source

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/rows"
)

// Kind is what a source is.
type Kind string

// The kinds of source.
const (
	Scenario  Kind = "scenario"
	Recording Kind = "recording"
	Log       Kind = "log"
	Golden    Kind = "golden"
)

// KindOf tells a source's kind by its name. What has no known extension is a recording in the store.
func KindOf(name string) Kind {
	name = strings.ToLower(name)
	_, isRows := rows.FormatOf(name)
	switch {
	case strings.HasSuffix(name, ".toml"):
		return Scenario
	case process.IsMoveLog(name):
		return Recording
	case isRows || slices.Contains([]string{".log", ".txt", ".tsv", ".json"}, filepath.Ext(name)):
		return Log
	case strings.HasSuffix(strings.TrimSuffix(name, ".zst"), GoldenSuffix):
		return Golden
	}
	return Recording
}

// IsRecordingFile tells an .rtk file from a name in the store.
func IsRecordingFile(name string) bool { return strings.EqualFold(filepath.Ext(name), ".rtk") }

// Source is an open scenario, recording, set of logs or golden. It is not safe for concurrent use.
type Source struct {
	// Name is how the user named it.
	Name string
	Kind Kind
	// Scenario is valid for the game, with the side file and the overrides applied. It is nil for bare rows that were
	// given none, and for a recording that this game can't play.
	Scenario *sim.Scenario
	// Recording and Summary are set for that kind only.
	Recording recorder.Recording
	Summary   recorder.Summary
	// GoldenFile is where a corpus would keep its approved rows.
	GoldenFile string
	// BasicRules leaves out the two-sided rules, for a corpus that has not asked for them.
	BasicRules bool

	opener *Opener
	replay job.Replay
	// scenarioFile is the file that Scenario was read from, and checksFile the one with its rules, if there are such.
	scenarioFile, checksFile string
	inStore                  bool
	// unplayable is why a recording has no Scenario.
	unplayable error
	// cutExpects counts the expectations of a recording that are dropped because it doesn't cover their windows.
	cutExpects int
	// crash ended the recording of a scenario that was to be replayed.
	crash *replay.Crash
	logs  *logs
	// defaultNode wrote the rows of a log that name no node.
	defaultNode string
	closer      io.Closer
	// temporary is a folder to remove on Close.
	temporary string
}

// Close releases the source's file.
func (s *Source) Close() error {
	if s == nil || s.closer == nil {
		return nil
	}
	return errors.Join(s.closer.Close(), os.RemoveAll(s.temporary))
}

// Game returns the code that plays and judges the source.
func (s *Source) Game() *sim.Game { return s.opener.Game }

// Sets returns the overrides that the source was opened with.
func (s *Source) Sets() []string { return s.opener.Sets }

// Bare reports whether the source holds only rows, and no input to make them from.
func (s *Source) Bare() bool { return s.Kind == Log || s.Kind == Golden }

// borrow returns a copy that needs no closing, and is valid for as long as s is open.
func (s *Source) borrow() *Source {
	borrowed := *s
	borrowed.closer = nil
	return &borrowed
}

// PlayedIn returns the source with the level, settings and checks of another, unless it has its own or other is nil.
func (s *Source) PlayedIn(other *Source) *Source {
	if other == nil || !s.Bare() || s.Scenario != nil {
		return s
	}
	placed := s.borrow()
	placed.takeScenario(other)
	return placed
}

func (s *Source) takeScenario(from *Source) {
	s.Scenario, s.scenarioFile, s.checksFile = from.Scenario, from.scenarioFile, from.checksFile
	s.cutExpects = from.cutExpects
}

// Match returns what today's code can play of the source: itself, or the scenario that bare rows were played in.
func (s *Source) Match() (*Source, error) {
	if !s.Bare() || s.Scenario == nil {
		return s, s.Playable()
	}
	match := s.opener.FromScenario(s.scenarioFile, s.Scenario)
	match.takeScenario(s)
	return match, nil
}

// The place of goldens in a corpus.
const (
	GoldenFolder = "golden"
	GoldenSuffix = ".golden"
)

// GoldenPath returns where a case's golden is kept: in a folder beside the case, so that it is found from any root.
func GoldenPath(path string, hasLogs bool) string {
	name := strings.TrimSuffix(filepath.Base(path), ".toml")
	if hasLogs {
		name += ".log"
	}
	return filepath.Join(filepath.Dir(path), GoldenFolder, name+GoldenSuffix)
}

// Approved opens the source's golden, and returns nil if it has none.
func (s *Source) Approved() *Source {
	if _, missing := os.Stat(golden.Path(s.GoldenFile)); s.GoldenFile == "" || missing != nil {
		return nil
	}
	return &Source{Name: s.GoldenFile, Kind: Golden, opener: s.opener}
}
