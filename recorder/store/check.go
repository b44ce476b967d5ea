package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/codec"
)

// Report is what [Check] found, or what [Salvage] saved.
type Report struct {
	// Recordings are those that are sound, or were saved, in order of name.
	Recordings []Info
	// Faults is empty if nothing is damaged, or nothing was lost outright.
	Faults []Fault
}

// Fault is one piece of damage.
type Fault struct {
	// Recording is empty for a fault of the store as a whole.
	Recording string
	Err       error
}

func (r *Report) fault(recording string, errs ...error) {
	for _, err := range errs {
		if err != nil {
			r.Faults = append(r.Faults, Fault{recording, err})
		}
	}
}

// Check reads every byte of a store, and changes none. Damage goes in the report; the error is for a store that cannot
// be judged, because it is missing, locked or of a newer format.
func Check(dir string) (*Report, error) { return newStore(dir).check() }

// examine locks a store that may be damaged, and loads as much of its seals as can be read.
func (s *Store) examine(report *Report) error {
	var all *seals
	err := s.locked(func() (err error) {
		if exists, err := s.holdsStore(); !exists {
			return cmp.Or(err, errors.New("there is no store here"))
		}
		if s.held, _, err = s.lock(); err != nil {
			return err
		}
		if s.markers, err = s.readMarkers(); err != nil {
			return err
		}
		if all, err = s.readSeals(); !errors.Is(err, recorder.ErrDamaged) {
			return err
		}
		report.fault("", err)
		return nil
	})
	if err != nil {
		return err
	}
	s.seals = cmp.Or(all, new(seals))
	open, err := s.readOpenSeals(s.seals.Recordings)
	report.fault("", err)
	s.seals.Recordings = s.markers.kept(s.seals.Recordings)
	for _, crashed := range s.markers.kept(open) {
		s.seals.adopt(crashed)
	}
	slices.SortFunc(s.seals.Recordings, func(a, b *seal) int { return cmp.Compare(a.Name, b.Name) })
	return nil
}

func (s *Store) check() (*Report, error) {
	defer s.Close()
	report := new(Report)
	if err := s.examine(report); err != nil {
		return nil, err
	}
	report.fault("", s.checkFiles(s.seals, true)...)
	// Pebble is not safe to run on files whose frame is broken.
	if s.checkFiles(s.seals, false) != nil {
		return report, nil
	}
	for _, sealed := range s.seals.Recordings {
		if err := s.checkRecording(sealed); err != nil {
			report.fault(sealed.Name, err)
		} else {
			report.Recordings = append(report.Recordings, sealed.info())
		}
	}
	return report, nil
}

func (s *Store) checkRecording(sealed *seal) error {
	err := s.locked(func() error {
		if sealed.open {
			return s.recover(sealed)
		}
		d, err := s.openForReading()
		if err != nil {
			return err
		}
		return d.verify(sealed)
	})
	if err != nil {
		return fmt.Errorf("recording %q: %w", sealed.Name, errors.Unwrap(err))
	}
	rec, err := s.Recording(sealed.Name)
	if err != nil {
		return err
	}
	return codec.ReadAll(rec)
}
