package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// Opener opens sources for one game. Files may be opened concurrently; names in the store may not.
type Opener struct {
	Game *sim.Game
	// Rules are the user's own invariants.
	Rules []props.Rule
	// StoreDir is the folder of the store.
	StoreDir string
	// Sets are the overrides, as KEY=VALUE.
	Sets []string
	// Encoding is that of the text files that have no byte order mark, and no key to say so.
	Encoding string

	// store is nil until it is needed.
	store *sharedStore
}

// With returns an opener with other overrides. It borrows the store if that is open, so it is not to be closed.
func (o *Opener) With(sets []string) *Opener {
	other := *o
	other.Sets = sets
	return &other
}

// Open opens any source. The store and the overrides are the opener's, not those of the options.
func (o *Opener) Open(ctx context.Context, name string, options job.OpenOptions) (s *Source, err error) {
	var match *Source
	if options.Scenario != "" {
		if match, err = o.OpenScenario(options.Scenario); err != nil {
			return nil, err
		}
	}
	if err := checkOptions(name, options); err != nil {
		return nil, err
	}
	switch kind := KindOf(name); {
	case kind == Log && o.isStoredUnderALogsName(name):
		s, err = o.openStored(name)
	case kind == Log:
		s, err = o.openLogs(options.Log, append([]string{name}, options.With...))
	case kind == Golden:
		s = &Source{Name: name, Kind: Golden, opener: o}
	case kind == Scenario && (options.Replay == job.Linked || options.Replay == job.Isolated):
		s, err = o.openRecorded(ctx, name)
	case kind == Scenario:
		s, err = o.OpenScenario(name)
	case process.IsMoveLog(name):
		s, err = o.openMoveLog(name)
	case IsRecordingFile(name):
		s, err = o.openFile(name)
	default:
		s, err = o.openStored(name)
	}
	if err != nil {
		return nil, err
	}
	if match != nil {
		s.takeScenario(match)
	}
	if s.replay = options.Replay; s.replay != job.AsRecorded {
		if err := s.checkReplay(); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// checkOptions refuses those that the kind of source would ignore.
func checkOptions(name string, options job.OpenOptions) error {
	names := append([]string{name}, options.With...)
	other := slices.IndexFunc(names, func(name string) bool { return KindOf(name) != Log })
	switch {
	case !slices.Contains([]job.Replay{job.AsRecorded, job.AsTested, job.Linked, job.Isolated}, options.Replay):
		return fmt.Errorf("--replay is test, linked or isolated, not %q", options.Replay)
	case other < 0:
	case len(names) > 1:
		return fmt.Errorf("%s is not a rows file, and only those can be read together", names[other])
	case !reflect.ValueOf(options.Log).IsZero():
		return fmt.Errorf("options for logs were given, and %s is not a rows file", name)
	case options.Scenario != "" && KindOf(name) == Scenario:
		return fmt.Errorf("%s is a scenario itself, so it takes no other", name)
	}
	return nil
}

// OpenScenario opens a file as a scenario, whatever its extension, unless that names another kind of source.
func (o *Opener) OpenScenario(path string) (*Source, error) {
	switch ext := strings.ToLower(filepath.Ext(path)); {
	case slices.Contains([]string{".csv", ".jsonl", ".rtk"}, ext) || KindOf(path) == Golden:
		return nil, fmt.Errorf("%s is a %s, and a scenario (.toml) is needed here", path, KindOf(path))
	case slices.Contains([]string{".obj", ".gltf", ".glb", ".map"}, ext):
		return nil, fmt.Errorf("%s is a mesh, and a scenario (.toml) is needed here: name it in one as a [[mesh]], with places that the command level finds", path)
	}
	sc, err := scenario.Loader{Encoding: o.Encoding}.Load(path, o.Game, o.Sets...)
	if err != nil {
		return nil, err
	}
	if err := checkExpects(path, sc.Expects); err != nil {
		return nil, err
	}
	s := o.FromScenario(path, sc)
	s.scenarioFile, s.checksFile, s.GoldenFile = path, path, GoldenPath(path, false)
	return s, nil
}

// checkExpects refuses an expectation that any row would meet. The scenario package takes one, so that a recording which
// holds one still opens.
func checkExpects(file string, expects []sim.Expect) error {
	for _, e := range expects {
		bounded := func(r *sim.Range) bool { return r != nil && !(math.IsInf(r.Min, -1) && math.IsInf(r.Max, 1)) }
		if e.Mode == "" && !slices.ContainsFunc([]*sim.Range{e.X, e.Y, e.Z, e.Speed, e.Travel, e.PeakZ, e.Corrections}, bounded) {
			return fmt.Errorf("%s:%d: this expectation can't fail: bound x, y, z, speed, travel, peak_z or corrections, or give a mode", file, e.Line)
		}
	}
	return nil
}

// FromScenario makes a source of a scenario that is in memory. The overrides are not applied to it.
func (o *Opener) FromScenario(name string, sc *sim.Scenario) *Source {
	return &Source{Name: name, Kind: Scenario, Scenario: sc, opener: o}
}

func (o *Opener) openFile(path string) (*Source, error) {
	file, err := rtk.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Source{
		Name: path, Kind: Recording, Recording: file, Summary: file.Summary(), GoldenFile: GoldenPath(path, false), opener: o, closer: file,
	}
	if err := o.attachScenario(s, SideFile(path)); err != nil {
		file.Close()
		return nil, err
	}
	return s, nil
}

func (o *Opener) openStored(name string) (*Source, error) {
	rec, err := o.stored(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notStored(name, err)
	}
	if err != nil {
		return nil, err
	}
	s := &Source{Name: name, Kind: Recording, Recording: rec, Summary: rec.Summary(), opener: o, inStore: true}
	if err := o.attachScenario(s, ""); err != nil {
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
