package store

import (
	"bytes"
	"errors"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/fixture"
	"github.com/retick/retick/recorder/rtk"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func record(s *Store, name string, m fixture.Match) error {
	w, err := s.Create(name, m.Header(), Options{})
	if err != nil {
		return err
	}
	defer w.Close()
	if _, err := m.Play(w); err != nil {
		return err
	}
	return w.Commit()
}

func wantWhole(t testing.TB, s *Store, name string, m fixture.Match) {
	t.Helper()
	rec, err := s.Recording(name)
	check(t, err)
	if ticks, err := m.Within(rec); err != nil || ticks != m.Ticks || rec.Summary().Unfinished {
		t.Fatalf("%s has %d ticks of %d, and is %+v: %v", name, ticks, m.Ticks, rec.Summary(), err)
	}
}

func TestRecordExportImport(t *testing.T) {
	dir, m := t.TempDir(), fixture.Match{Ticks: 100}
	first := must(Open(filepath.Join(dir, "first")))
	check(t, record(first, "match", m))
	check(t, first.Close())

	first = must(Open(filepath.Join(dir, "first")))
	defer first.Close()
	check(t, rtk.Export(filepath.Join(dir, "m.rtk"), must(first.Recording("match")), rtk.Options{}))
	file := must(rtk.Open(filepath.Join(dir, "m.rtk")))
	defer file.Close()
	check(t, file.Verify())

	second := must(Open(filepath.Join(dir, "second")))
	defer second.Close()
	check(t, second.Import("copy", file, Options{}))
	wantWhole(t, second, "copy", m)
}

func TestATimeRangeStartsAtTheKeyframeBefore(t *testing.T) {
	m, s := fixture.Match{Ticks: 100, Noise: 3000}, must(storeOn(image{}.mount()).loaded())
	defer s.Close()
	check(t, record(s, "m", m))
	rec := must(s.Recording("m"))
	for from, want := range map[time.Duration]int64{-1: 0, 0: 0, time.Second - 1: 0, time.Second: 20, 2900 * time.Millisecond: 40, time.Hour: 80} {
		next := want
		for e, err := range rec.Scan("a", from) {
			if check(t, err); e.Frame.Tick != next {
				t.Fatalf("from %v came tick %d, not %d", from, e.Frame.Tick, next)
			}
			next++
		}
		if next != 100 {
			t.Errorf("from %v the scan stopped at tick %d", from, next)
		}
	}
}

func TestARecordingCanBeReadWhileItIsWritten(t *testing.T) {
	m, s := fixture.Match{Ticks: 50}, must(storeOn(image{}.mount()).loaded())
	defer s.Close()
	w := must(s.Create("m", m.Header(), Options{MaxLoss: 400 * time.Millisecond}))
	must(m.Play(w))
	early := must(s.Recording("m"))
	if _, err := s.Create("m", m.Header(), Options{Force: true}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second writer gave %v", err)
	}
	check(t, w.Commit())
	if ticks := must(m.Within(early)); ticks < 50-8 || ticks == 50 || !early.Summary().Unfinished {
		t.Errorf("%d ticks could be read, as %+v", ticks, early.Summary())
	}
	wantWhole(t, s, "m", m)
}

// broken is a recording that fails half way.
type broken struct{ fixture.Match }

func (b broken) Scan(node string, from time.Duration) iter.Seq2[*recorder.Entry, error] {
	if node == "a" {
		return func(yield func(*recorder.Entry, error) bool) { yield(nil, recorder.ErrDamaged) }
	}
	return b.Match.Scan(node, from)
}

func TestWhatFailsLeavesTheStoreAsItWas(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	s := must(Open(dir))
	if s.Import("m", broken{fresh}, Options{}) == nil || s.Close() != nil {
		t.Fatal("a broken import went through, or broke the store")
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a failed import left a new store: %v", err)
	}

	files := startingStore()
	disk := files.mount()
	s = must(storeOn(disk).loaded())
	defer s.Close()
	_, taken := s.Create("kept", fresh.Header(), Options{})
	_, unnamed := s.Create("\x1b", fresh.Header(), Options{})
	_, headless := s.Create("m", &recorder.Header{}, Options{})
	if !errors.Is(taken, fs.ErrExist) || unnamed == nil || headless == nil || !errors.Is(s.Remove("kept", "m"), fs.ErrNotExist) {
		t.Errorf("got %v; %v; %v", taken, unnamed, headless)
	}
	if !maps.EqualFunc(imageOf(disk), files, bytes.Equal) {
		t.Error("a refusal changed the store's files")
	}
	w := must(s.Create("kept", fresh.Header(), Options{Force: true}))
	must(fresh.Play(w))
	check(t, w.Close())
	if s.Import("doomed", broken{fresh}, Options{Force: true}) == nil || len(must(s.List())) != 2 {
		t.Errorf("the store holds %+v", must(s.List()))
	}
	wantWhole(t, s, "kept", kept)
	wantWhole(t, s, "doomed", doomed)
}

func TestAStoreTakesTheSpaceOfItsRecordings(t *testing.T) {
	disk, large := image{}.mount(), fixture.Match{Ticks: 60, Noise: 50000}
	size := func(change func(*Store) error) (total int) {
		s := must(storeOn(disk).loaded())
		check(t, errors.Join(change(s), s.Close()))
		for _, data := range imageOf(disk) {
			total += len(data)
		}
		return total
	}
	with := size(func(s *Store) error {
		return errors.Join(record(s, "a", large), record(s, "b", kept))
	})
	without := size(func(s *Store) error { return s.Remove("a") })
	if data := 2 * large.Ticks * large.Noise; with < data || with > data*102/100 || without > 20000 {
		t.Errorf("%d bytes of data took %d, and %d were left", data, with, without)
	}
}

func TestAStoreIsLockedUnderEveryName(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if os.Symlink(dir, filepath.Join(dir, "link")) != nil {
		t.Skip("needs symbolic links")
	}
	s := must(Open(filepath.Join(dir, "link", "new")))
	defer s.Close()
	check(t, record(s, "m", kept))
	if _, err := Open(filepath.Join(dir, "new")); !errors.Is(err, ErrLocked) {
		t.Errorf("a second opening gave %v", err)
	}
}
