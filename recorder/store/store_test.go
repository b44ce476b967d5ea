package store

import (
	"path/filepath"
	"testing"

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

func record(s *Store, name string, m fixture.Match, opts Options) error {
	w, err := s.Create(name, m.Header(), opts)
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
	check(t, record(first, "match", m, Options{}))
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
