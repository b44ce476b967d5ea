package store

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/retick/retick/recorder"
)

var errClosed = errors.New("the store is closed")

// Store is a folder of named recordings. It is safe for concurrent use. After a failed write it reports that error for
// all that follows, and what it had written is as safe as after a crash.
type Store struct {
	// name is the folder as it was given, for messages.
	name string
	folder

	mu sync.Mutex
	// held is the lock, and readOnly the reason if it could not be had for want of rights.
	held     io.Closer
	readOnly error
	// seals is nil until there is a store in the folder.
	seals *seals
	// markers say what has gone since the seals were written.
	markers markers
	db      *database
	// writers are the recordings being written, and last is the highest number given out.
	writers []*Writer
	last    uint64
	// fresh says that the store was made since Open and nothing has been committed, and madeDir that its folder was too.
	fresh, madeDir bool
	err            error
}

// Open locks the store in a folder. It changes nothing until something is written; a folder that is missing or empty
// is a store with no recordings, and is set up by the first.
func Open(dir string) (*Store, error) {
	return newStore(dir).loaded()
}

func newStore(dir string) *Store {
	path, err := filepath.Abs(dir)
	if err != nil {
		path = dir
	}
	return &Store{name: dir, folder: folder{vfs.Default, resolved(path)}}
}

// resolved follows links as far as the path exists, because a process tells its own locks apart by name.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

func (s *Store) loaded() (*Store, error) {
	err := s.locked(func() error {
		exists, err := s.holdsStore()
		if err != nil || !exists {
			return err
		}
		if s.held, s.readOnly, err = s.lock(); err != nil {
			return err
		}
		return s.load()
	})
	if err != nil {
		_ = s.Close() // nothing was written
		return nil, err
	}
	return s, nil
}

// locked runs one operation at a time, and names the store in its error.
func (s *Store) locked(operation func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.err
	if err == nil {
		err = operation()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	return nil
}

// Info describes a recording in a store.
type Info struct {
	Name string
	// Game, Revision, Started, Labels and Lean are those of its [recorder.Header].
	Game, Revision string
	Started        time.Time
	Labels         map[string]string
	Lean           bool
	recorder.Summary
}

// List describes the recordings in order of name. Those being written are there as far as they have been flushed.
func (s *Store) List() (list []Info, err error) {
	err = s.locked(func() error {
		for _, sealed := range s.visible() {
			list = append(list, sealed.info())
		}
		return nil
	})
	slices.SortFunc(list, func(a, b Info) int { return cmp.Compare(a.Name, b.Name) })
	return list, err
}

func (s *Store) sealed() []*seal {
	if s.seals == nil {
		return nil
	}
	return slices.Clone(s.seals.Recordings)
}

// visible returns the recordings that can be read. One that replaces another shows only once it is committed.
func (s *Store) visible() []*seal {
	all := s.sealed()
	for _, w := range s.writers {
		if !w.hidden && named(all, w.seal.Name) == nil {
			all = append(all, w.seal)
		}
	}
	return all
}

func named(all []*seal, name string) *seal {
	if i := slices.IndexFunc(all, func(s *seal) bool { return s.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// nameError is a fault with a recording's name, which is also one of package fs.
type nameError struct {
	text string
	is   error
}

func (e nameError) Error() string { return e.text }
func (e nameError) Unwrap() error { return e.is }

func noSuchRecording(name string) error {
	return nameError{fmt.Sprintf("there is no recording %q", name), fs.ErrNotExist}
}

// Remove deletes recordings: all those named or, if one is not there, none. It works on a full disk too.
func (s *Store) Remove(names ...string) error {
	return s.locked(func() error {
		var doomed []*seal
		for _, name := range names {
			r := named(s.sealed(), name)
			if r == nil {
				return noSuchRecording(name)
			}
			doomed = append(doomed, r)
		}
		err := s.openForWriting()
		if err == nil {
			err = s.reseal(slices.DeleteFunc(s.sealed(), func(r *seal) bool { return slices.Contains(doomed, r) }))
		}
		if isDiskFull(s.err) && len(s.writers) == 0 {
			return s.removeWithoutRoom(doomed)
		}
		return err
	})
}

// reseal makes these the store's recordings, and then frees the space of any others.
func (s *Store) reseal(recordings []*seal) error {
	before, next := s.sealed(), *s.seals
	next.Recordings = recordings
	if err := s.writeSeals(&next); err != nil {
		_ = s.writeSeals(s.seals) // in case the new ones had their name already
		return s.halt(err)
	}
	s.seals, s.fresh = &next, false
	for _, old := range before {
		if !slices.Contains(recordings, old) {
			// The change is made, so a failure here is not its own. It stops the store, and a later sweep frees the space.
			_ = s.write(func(d *database) error { return d.discard(old.Number, old.Number+1, false) })
		}
	}
	return nil
}

// Close seals the store and gives up its lock. A recording that is still being written is left unfinished.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if errors.Is(s.err, errClosed) {
		return nil
	}
	for _, w := range s.writers {
		w.release()
	}
	var err error
	switch {
	case s.fresh && len(s.writers) == 0:
		err = s.unmake()
	case s.err == nil && s.db != nil && s.db.writable:
		err = s.closeForWriting()
	default:
		err = s.closeDatabase()
	}
	if s.held != nil {
		err = errors.Join(err, s.held.Close())
	}
	if s.fresh && s.madeDir && len(s.writers) == 0 {
		_, _ = s.fs.Remove(s.path(lockName)), s.fs.Remove(s.dir) // unless someone else has begun to use it
	}
	if s.err = errClosed; err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	return nil
}

// unmake takes away a store that was made for a recording that failed. SEALS goes last, so that a crash leaves a store.
func (s *Store) unmake() error {
	_ = s.closeDatabase() // its files are about to go
	if err := s.wipeDatabase(); err != nil {
		return err
	}
	return s.remove(sealsName)
}

func (s *Store) wipeDatabase() error {
	names, err := s.list()
	for _, name := range names {
		if err == nil && (isPebbles(name) || strings.HasSuffix(name, ".dbtmp")) {
			err = s.fs.Remove(s.path(name))
		}
	}
	if err != nil {
		return err
	}
	return s.sync()
}
