package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// wantOnly checks that the file holds the text, and that nothing else is in its folder.
func wantOnly(t *testing.T, path, text string) {
	t.Helper()
	data, err := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if err != nil || string(data) != text || len(entries) != 1 {
		t.Errorf("got %q among %d files, error %v; want %q alone", data, len(entries), err, text)
	}
}

func TestReplacesWhollyOrNotAtAll(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if err := errors.Join(WriteBytes(path, []byte("first")), WriteBytes(path, []byte("second"))); err != nil {
		t.Fatal(err)
	}
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return io.ErrUnexpectedEOF
	})
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
	wantOnly(t, path, "second")
}

func TestOnlyOneWriterGetsANewName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	winner, err1 := CreateNew(path)
	loser, err2 := CreateNew(path)
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	_, _ = winner.WriteString("winner")
	_, _ = loser.WriteString("loser")
	if err := winner.Commit(); err != nil {
		t.Fatal(err)
	}
	if _, late := CreateNew(path); !errors.Is(loser.Commit(), fs.ErrExist) || !errors.Is(late, fs.ErrExist) {
		t.Error("a name that was taken was not refused")
	}
	wantOnly(t, path, "winner")
}
