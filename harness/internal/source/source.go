// Package source opens whatever a command is pointed at, and gives its rows, plays it, or judges it.
package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/recorder/store"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/rows"
	"github.com/retick/retick/sim/scenario"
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
	_, isLog := rows.FormatOf(name)
	switch {
	case strings.HasSuffix(name, ".toml"):
		return Scenario
	case isLog:
		return Log
	case strings.HasSuffix(strings.TrimSuffix(name, ".zst"), ".golden"):
		return Golden
	}
	return Recording
}

// Source is an open scenario, recording, set of logs or golden.
type Source struct {
	// Name is how the user named it.
	Name string
	Kind Kind
	// Scenario is valid for the game, with the side file and the overrides applied. It is nil for bare rows, and for
	// a recording that this game can't play.
	Scenario *sim.Scenario
	// Recording and Summary are set for that kind only.
	Recording recorder.Recording
	Summary   recorder.Summary
	// Isolated keeps a recording from being played linked.
	Isolated bool

	opener *Opener
	// checksFile is where the scenario's rules were written, for errors about them.
	checksFile string
	// unplayable is why a recording has no Scenario.
	unplayable error
	logs       []string
	logOptions rows.Options
	closer     io.Closer
	// temporary is a folder to remove on Close.
	temporary string
}

// Close releases the source's file.
func (s *Source) Close() error {
	if s.closer == nil {
		return nil
	}
	return errors.Join(s.closer.Close(), os.RemoveAll(s.temporary))
}

// PlayedIn gives the source the level, settings and checks of a scenario. It does nothing with nil.
func (s *Source) PlayedIn(scenario *Source) *Source {
	if scenario != nil {
		s.Scenario, s.checksFile = scenario.Scenario, scenario.checksFile
	}
	return s
}

// Opener opens sources for one game. Files may be opened concurrently; names in the store may not.
type Opener struct {
	Game *sim.Game
	// StoreDir is the folder of the store.
	StoreDir string
	// Sets are the overrides, as KEY=VALUE.
	Sets []string

	// store is shared by all sources, because it can be opened only once at a time.
	store *store.Store
}

// Store returns the store, which the opener keeps open until it is closed.
func (o *Opener) Store() (_ *store.Store, err error) {
	if o.store == nil {
		o.store, err = store.Open(o.StoreDir)
	}
	return o.store, err
}

// Close closes the store, if that was opened.
func (o *Opener) Close() error {
	s := o.store
	if o.store = nil; s == nil {
		return nil
	}
	return s.Close()
}

// Open opens a scenario, an .rtk file, a rows file in retick's own terms, a golden, or a recording in the store.
func (o *Opener) Open(name string) (*Source, error) {
	switch KindOf(name) {
	case Scenario:
		return o.OpenScenario(name)
	case Log:
		return o.OpenLogs(rows.Options{}, name), nil
	case Golden:
		return &Source{Name: name, Kind: Golden, opener: o}, nil
	}
	if strings.EqualFold(filepath.Ext(name), ".rtk") {
		return o.openFile(name)
	}
	return o.openStored(name)
}

// OpenScenario opens a file as a scenario, whatever its extension, unless that names another kind of source.
func (o *Opener) OpenScenario(path string) (*Source, error) {
	if kind := KindOf(path); kind == Log || kind == Golden || strings.EqualFold(filepath.Ext(path), ".rtk") {
		return nil, fmt.Errorf("%s is a %s, and a scenario (.toml) is needed here", path, kind)
	}
	if slices.Contains([]string{".obj", ".gltf", ".glb"}, strings.ToLower(filepath.Ext(path))) {
		return nil, fmt.Errorf("%s is a mesh, and a scenario (.toml) is needed here: name it in one as a [[mesh]], with places that the command level finds", path)
	}
	sc, err := scenario.Load(path, o.Game, o.Sets...)
	if err != nil {
		return nil, err
	}
	return &Source{Name: path, Kind: Scenario, Scenario: sc, checksFile: path, opener: o}, nil
}

// FromScenario makes a source of a scenario that is in memory. The overrides are not applied to it.
func (o *Opener) FromScenario(name string, sc *sim.Scenario) *Source {
	return &Source{Name: name, Kind: Scenario, Scenario: sc, opener: o}
}

// OpenLogs makes one source of the rows files of a match. The files are opened when read.
func (o *Opener) OpenLogs(options rows.Options, paths ...string) *Source {
	return &Source{Name: strings.Join(paths, " "), Kind: Log, opener: o, logs: paths, logOptions: options}
}

func (o *Opener) openFile(path string) (*Source, error) {
	file, err := rtk.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Source{Name: path, Kind: Recording, Recording: file, Summary: file.Summary(), opener: o, closer: file}
	if err := o.adopt(s, SideFile(path)); err != nil {
		file.Close()
		return nil, err
	}
	return s, nil
}

func (o *Opener) openStored(name string) (*Source, error) {
	st, err := o.Store()
	if err != nil {
		return nil, err
	}
	rec, err := st.Recording(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notStored(name, err)
	}
	if err != nil {
		return nil, err
	}
	s := &Source{Name: name, Kind: Recording, Recording: rec, Summary: rec.Summary(), opener: o}
	if err := o.adopt(s, ""); err != nil {
		return nil, err
	}
	return s, nil
}

// notStored adds to the store's error what the user may have meant by the name.
func notStored(name string, err error) error {
	if info, missing := os.Stat(name); missing == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder: name a file in it, or run all its cases with the command test", name)
	} else if missing == nil {
		return fmt.Errorf("%w; to be read as a file, it must end in .toml, .rtk, .jsonl, .csv or .golden", err)
	}
	for _, extension := range []string{".toml", ".rtk", ".jsonl", ".csv"} {
		for _, stem := range []string{name, strings.TrimSuffix(name, filepath.Ext(name))} {
			if _, missing := os.Stat(stem + extension); missing == nil {
				return fmt.Errorf("%w; did you mean the file %s?", err, stem+extension)
			}
		}
	}
	return err
}
