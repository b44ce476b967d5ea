package store

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/codec"
	"github.com/retick/retick/recorder/internal/fixture"
)

// eachDamage hands over the store with a bit flipped in every so many bytes of a file, then with the file cut there.
func eachDamage(files image, stride int, judge func(name string, at int, cut bool, damaged image)) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data, damaged := files[name], maps.Clone(files)
		for at := len(data) - 1; at >= 0; at -= stride {
			damaged[name] = bytes.Clone(data)
			damaged[name][at] ^= 1 << (at % 8)
			judge(name, at, false, damaged)
			damaged[name] = data[:at]
			judge(name, at, true, damaged)
		}
	}
}

// readsRight fails the test if a recording gives wrong entries, or fewer than it should with no error.
func readsRight(t *testing.T, s *Store, name string, m fixture.Match, least int) {
	t.Helper()
	rec, err := s.Recording(name)
	if errors.Is(err, os.ErrNotExist) {
		t.Fatalf("%s has gone without a word", name)
	} else if err != nil {
		return
	}
	if ticks, err := m.Within(rec); err == nil && ticks < least || err != nil && !errors.Is(err, recorder.ErrDamaged) {
		t.Fatalf("%s gave %d ticks, and %v", name, ticks, err)
	}
}

func TestDamageToAnyFileIsFoundAndNeverReadAsGood(t *testing.T) {
	t.Parallel()
	eachDamage(startingStore(), 17, func(name string, at int, cut bool, damaged image) {
		fs := damaged.mount()
		if report, err := storeOn(fs).check(); err != nil || report.Faults == nil {
			t.Fatalf("damage at byte %d of %s (cut: %v) gave %+v, %v", at, name, cut, report, err)
		}
		if s, err := storeOn(fs).loaded(); err == nil {
			readsRight(t, s, "kept", kept, kept.Ticks)
			readsRight(t, s, "doomed", doomed, doomed.Ticks)
			check(t, s.Close())
		} else if !errors.Is(err, recorder.ErrDamaged) {
			t.Fatalf("damage at byte %d of %s gave %v", at, name, err)
		}
		after := imageOf(fs)
		if after[lockName] = damaged[lockName]; !maps.EqualFunc(after, damaged, bytes.Equal) {
			t.Fatalf("reading changed a store with damage in %s", name)
		}
	})
}

// crashedStore has two finished recordings, and an open one that is only in Pebble's log.
func crashedStore(m fixture.Match) image {
	fs := startingStore().mount()
	s := must(storeOn(fs).loaded())
	defer s.Close()
	w := must(s.Create("fresh", m.Header(), Options{}))
	must(m.Play(w))
	must(0, w.Flush())
	return imageOf(fs)
}

func TestDamageAfterACrashIsNotTakenForTheEndOfTheLog(t *testing.T) {
	t.Parallel()
	open := fixture.Match{Seed: 9, Ticks: 30}
	eachDamage(crashedStore(open), 67, func(name string, _ int, _ bool, damaged image) {
		fs := damaged.mount()
		s, err := storeOn(fs).loaded()
		if err != nil {
			return
		}
		readsRight(t, s, "kept", kept, kept.Ticks)
		readsRight(t, s, "fresh", open, open.Ticks)
		// Pebble must not get to delete the tables that a damaged manifest has forgotten.
		if s.Import("next", kept, Options{}) == nil {
			wantWhole(t, s, "kept", kept)
		} else if after := imageOf(fs); slices.ContainsFunc(slices.Collect(maps.Keys(damaged)), func(file string) bool { return isTable(file) && after[file] == nil }) {
			t.Fatalf("with damage in %s, a table was deleted", name)
		}
		_ = s.Close()
	})
}

func TestSalvageLosesOnlyWhatWasHit(t *testing.T) {
	t.Parallel()
	open := fixture.Match{Seed: 9, Ticks: 60, Noise: 400} // more than a page of the log
	matches := map[uint64]fixture.Match{kept.Seed: kept, doomed.Seed: doomed, open.Seed: open}
	files := crashedStore(open)
	for name, data := range files {
		for at := 0; at < len(data); at += max(len(data)/8, 300) {
			damaged := maps.Clone(files)
			damaged[name] = bytes.Clone(data)
			damaged[name][at] ^= 0x10
			into := must(storeOn(image{}.mount()).loaded())
			report := must(storeOn(damaged.mount()).salvage(into))
			lost := 2 * (kept.Ticks + doomed.Ticks + open.Ticks)
			for _, info := range must(into.List()) {
				rec := must(into.Recording(info.Name))
				must(matches[rec.Header().Scenario.Seed].Within(rec))
				lost -= int(info.Total().Ticks)
			}
			hitData, hitHeader := isTable(name) || isLog(name), len(report.Faults) == 1 && len(report.Recordings) == 2
			if lost < 0 || lost > 0 && !hitData || lost > ticksInASecond && !hitHeader {
				t.Errorf("damage at byte %d of %s lost %d ticks: %+v", at, name, lost, report.Faults)
			}
			check(t, into.Close())
		}
	}
}

func TestANewerStoreIsRefusedByName(t *testing.T) {
	files := startingStore()
	copy(files[sealsName], codec.Start(magic, codec.Version+1))
	_, openErr := storeOn(files.mount()).loaded()
	_, checkErr := storeOn(files.mount()).check()
	for _, err := range []error{openErr, checkErr} {
		if !errors.Is(err, recorder.ErrNewerFormat) || !strings.Contains(err.Error(), "format version 3") {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzSeals(f *testing.F) {
	files := crashedStore(kept)
	f.Add(files[sealsName])
	f.Add(files[openPrefix+"3"])
	f.Fuzz(func(_ *testing.T, data []byte) {
		data = fixture.Mend(data, codec.StartSize)
		if all, err := parseSeals(data); err == nil {
			for _, sealed := range all.Recordings {
				sealed.info()
			}
		}
		if sealed, err := parseOpenSeal(data); err == nil {
			sealed.info()
		}
		unframe(data)
	})
}
