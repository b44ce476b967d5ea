package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/fixture"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim/rows"
)

// The files in testdata/format1 are a promise: every later version opens them and dumps the same. If one of these tests
// fails, mend the reader. Never make the files again.
var format1 = filepath.Join("testdata", "format1")

func wantText(t *testing.T, got, file string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(string(must(os.ReadFile(filepath.Join(format1, file)))), "\n")
	for i, want := range wantLines {
		if i >= len(gotLines) || gotLines[i] != want {
			t.Fatalf("%s:%d is\n%s\nand the dump has\n%s", file, i+1, want, gotLines[min(i, len(gotLines)-1)])
		}
	}
	if len(gotLines) > len(wantLines) {
		t.Fatalf("the dump is longer than %s", file)
	}
}

func dump(t *testing.T, rec recorder.Recording) string {
	t.Helper()
	var text strings.Builder
	w := rows.NewWriter(&text, rows.JSONL)
	for e, err := range replay.Entries(rec, replay.Options{}) {
		check(t, err)
		for i := range e.Rows {
			check(t, w.Write(&e.Rows[i]))
		}
	}
	check(t, w.Flush())
	return text.String()
}

func TestAFileOfFormat1(t *testing.T) {
	file := must(rtk.OpenFS(os.DirFS(format1), "match.rtk"))
	check(t, file.Verify())
	wantText(t, dump(t, file), "match.jsonl")
}

// The recording is nonsense, with something in every field. This also fails if a field of the header is renamed.
func TestEveryFieldOfFormat1(t *testing.T) {
	file := must(rtk.OpenFS(os.DirFS(format1), "fields.rtk"))
	text := fixture.Exact(file.Header())
	for e, err := range file.Scan("n", 0) {
		if check(t, err); recorder.DigestOf(e) != e.Digest {
			t.Errorf("the digest of an entry is now %v, and was %v", recorder.DigestOf(e), e.Digest)
		}
		text += fixture.Exact(e)
	}
	wantText(t, text, "fields.txt")
}

func TestAStoreOfFormat1(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join(format1, "store"))))
	if report := must(Check(dir)); report.Faults != nil || len(report.Recordings) != 2 || report.Recordings[1].Labels["map"] != "ramp" {
		t.Fatalf("the check gives %+v", report)
	}
	s := must(Open(dir))
	defer s.Close()
	wantText(t, dump(t, must(s.Recording("match"))), "match.jsonl")
	check(t, record(s, "new", kept))
	wantText(t, dump(t, must(s.Recording("match"))), "match.jsonl")
}

// The file in testdata/format2 is the same kind of promise. A lean recording needs that version, and no other does.
func TestAFileOfFormat2(t *testing.T) {
	const versionAt = 8
	m, path := fixture.Match{Seed: 2, Ticks: 25, Noise: 30, Lean: true}, filepath.Join("testdata", "format2", "lean.rtk")
	file := must(rtk.Open(path))
	defer file.Close()
	if ticks, err := m.Within(file); err != nil || ticks != m.Ticks {
		t.Errorf("%d ticks, and %v", ticks, err)
	}
	for version, lean := range map[byte]bool{1: false, 2: true} {
		m.Lean, path = lean, filepath.Join(t.TempDir(), "new.rtk")
		if check(t, rtk.Export(path, m, rtk.Options{})); must(os.ReadFile(path))[versionAt] != version {
			t.Errorf("with lean %v, the version is not %d", lean, version)
		}
	}
	m.Lean, path = true, filepath.Join(t.TempDir(), "old.rtk")
	check(t, rtk.Export(path, file, rtk.Options{Format1: true}))
	old := must(rtk.Open(path))
	defer old.Close()
	if ticks, err := m.Within(old); err != nil || ticks != m.Ticks || must(os.ReadFile(path))[versionAt] != 1 {
		t.Errorf("exported as format 1, it has %d ticks, and %v", ticks, err)
	}
}
