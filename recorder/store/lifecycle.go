package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/recorder/internal/codec"
)

// This file moves a store between its states: loaded, open for reading, open for writing, halted. Its methods are
// called with the store's mutex held.

// load reads the seals, holds Pebble's files to them, and finds how far any recording got that a crash left open.
func (s *Store) load() error {
	all, err := s.readSeals()
	if err != nil {
		return err
	}
	if s.markers, err = s.readMarkers(); err != nil {
		return err
	}
	if faults := s.checkFiles(all, false); faults != nil {
		return faults[0]
	}
	open, err := s.readOpenSeals(all.Recordings)
	if err != nil {
		return err
	}
	all.Recordings = s.markers.kept(all.Recordings)
	for _, crashed := range s.markers.kept(open) {
		if err := s.recover(crashed); err != nil {
			return fmt.Errorf("recording %q: %w", crashed.Name, err)
		}
		all.adopt(crashed)
	}
	for _, r := range all.Recordings {
		s.last = max(s.last, r.Number)
	}
	s.seals = all
	return nil
}

func (s *Store) recover(crashed *seal) error {
	d, err := s.openForReading()
	if err != nil {
		return err
	}
	if crashed.Tallies, err = d.tally(crashed); err == nil && crashed.chunks() < crashed.synced {
		return codec.Damaged("only %d are left of the %d chunks that reached the disk", crashed.chunks(), crashed.synced)
	}
	return err
}

// adopt adds a recording that was never committed. If it was to replace another, both are kept.
func (all *seals) adopt(crashed *seal) {
	for named(all.Recordings, crashed.Name) != nil {
		crashed.Name += "-unfinished"
	}
	all.Recordings = append(all.Recordings, crashed)
}

func (s *Store) openForReading() (*database, error) {
	if s.db == nil {
		return s.openDatabase(false)
	}
	return s.db, nil
}

func (s *Store) openDatabase(writable bool) (d *database, err error) {
	// After an error, Pebble would try its work in the background again and again until it was closed.
	stop := func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.db != nil && s.db.guard.err() != nil {
			_ = s.halt(s.db.guard.err())
		}
	}
	s.db, err = openDatabase(folder{pebbleView{FS: s.fs, dropped: s.markers.dropped}, s.dir}, writable, func() { go stop() })
	return s.db, err
}

func (s *Store) closeDatabase() error {
	d := s.db
	if s.db = nil; d == nil {
		return nil
	}
	return d.close()
}

// halt stops the store for good, and returns the cause.
func (s *Store) halt(cause error) error {
	s.err = cmp.Or(s.err, cause)
	_ = s.closeDatabase() // it would only repeat the cause
	return cause
}

// write changes the database, which must be open for writing. Any error halts the store.
func (s *Store) write(change func(*database) error) error {
	if s.err != nil {
		return s.err
	}
	if err := change(s.db); err != nil {
		return s.halt(err)
	}
	return nil
}

// claim takes the lock of a folder that had no store when it was opened. Someone may have made one since.
func (s *Store) claim() (err error) {
	if s.seals != nil {
		return s.readOnly
	}
	if s.held == nil {
		if s.madeDir, err = s.make(); err != nil {
			return err
		}
		var readOnly error
		if s.held, readOnly, err = s.lock(); s.held == nil {
			return cmp.Or(err, readOnly)
		}
	}
	exists, err := s.holdsStore()
	if err != nil {
		return err
	}
	if exists {
		return s.load()
	}
	s.seals, s.fresh = new(seals), true
	return nil
}

func (s *Store) openForWriting() error {
	if s.db != nil && s.db.writable {
		return nil
	}
	if err := s.claim(); err != nil {
		return err
	}
	if err := s.checkBeforeWriting(); err != nil {
		return err
	}
	if err := s.reopen(); err != nil {
		return s.halt(err)
	}
	return nil
}

// checkBeforeWriting makes sure, after a crash, that Pebble still knows of all that was sealed. Opened for writing, it
// would delete the tables that it had forgotten. Without a crash, the seals of its files have shown that already.
func (s *Store) checkBeforeWriting() error {
	if s.seals.Closed {
		return nil
	}
	for _, r := range s.seals.Recordings {
		d, err := s.openForReading()
		if err == nil {
			err = d.verify(r)
		}
		if err != nil {
			return fmt.Errorf("recording %q: %w", r.Name, err)
		}
	}
	return nil
}

func (s *Store) reopen() error {
	if err := s.closeDatabase(); err != nil {
		return err
	}
	// What a killed process wrote may not be on the disk yet, so its recordings are sealed only once Pebble has opened.
	durable := *s.seals
	durable.Closed = false
	durable.Recordings = slices.DeleteFunc(s.sealed(), func(r *seal) bool { return r.open })
	if err := s.writeSeals(&durable); err != nil {
		return err
	}
	if s.seals.Closed = false; len(s.seals.Recordings) == 0 {
		s.seals.Files, s.markers.dropped = nil, nil
		if err := s.wipeDatabase(); err != nil { // a crash may have left it half made
			return err
		}
	}
	d, err := s.openDatabase(true)
	if err != nil {
		return err
	}
	if len(durable.Recordings) < len(s.seals.Recordings) {
		if err := s.writeSeals(s.seals); err != nil {
			return err
		}
	}
	if err := s.removeOpenSeals(); err != nil {
		return err
	}
	if err := d.sweep(s.seals.Recordings, len(s.markers.dropped) > 0); err != nil {
		return err
	}
	return s.removeMarkers()
}

func (s *Store) removeOpenSeals() error {
	names, err := s.list()
	for _, name := range names {
		if err == nil && strings.HasPrefix(name, openPrefix) {
			err = s.remove(name)
		}
	}
	return err
}

// closeForWriting leaves all data in tables, and seals Pebble's files.
func (s *Store) closeForWriting() error {
	if err := errors.Join(s.db.flush(), s.closeDatabase()); err != nil {
		return err
	}
	names, err := s.list()
	logs := slices.DeleteFunc(names, func(name string) bool { return !isLog(name) })
	for i := 0; err == nil && i < len(logs); i++ {
		err = s.fs.Remove(s.path(logs[i])) // Pebble keeps spent logs, to write over them
	}
	if err == nil {
		err = s.sync()
	}
	if err == nil {
		s.seals.Files, err = s.sealFiles(s.seals.Files)
	}
	if err != nil {
		return err
	}
	s.seals.Closed = true
	return s.writeSeals(s.seals)
}
