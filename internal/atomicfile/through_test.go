//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func wantType(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != want {
		t.Errorf("%s was replaced: %v, %v", path, info, err)
	}
}

func TestWritesThroughLinks(t *testing.T) {
	dir, target := t.TempDir(), filepath.Join(t.TempDir(), "target")
	near, far := filepath.Join(dir, "near"), filepath.Join(dir, "far")
	if err := errors.Join(os.Symlink("far", near), os.Symlink(target, far)); err != nil {
		t.Fatal(err)
	}
	// The first write is through links that lead to nothing yet.
	for _, text := range []string{"first", "second"} {
		if err := WriteBytes(near, []byte(text)); err != nil {
			t.Fatal(err)
		}
		wantOnly(t, target, text)
		wantType(t, near, fs.ModeSymlink)
		wantType(t, far, fs.ModeSymlink)
	}
	if _, err := CreateNew(near); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a link to a file is a name that is taken, got %v", err)
	}
}

func TestALoopOfLinksIsAnError(t *testing.T) {
	loop := filepath.Join(t.TempDir(), "loop")
	if err := os.Symlink("loop", loop); err != nil {
		t.Fatal(err)
	}
	if err := WriteBytes(loop, nil); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("got %v", err)
	}
	wantType(t, loop, fs.ModeSymlink)
}

func TestWritesThroughAPipe(t *testing.T) {
	dir := t.TempDir()
	pipe, link := filepath.Join(dir, "pipe"), filepath.Join(dir, "link")
	if err := errors.Join(syscall.Mkfifo(pipe, 0o600), os.Symlink("pipe", link)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{pipe, link} {
		read := make(chan []byte)
		go func() {
			data, _ := os.ReadFile(pipe)
			read <- data
		}()
		if err := WriteBytes(path, []byte("report")); err != nil {
			t.Fatal(err)
		}
		if got := <-read; string(got) != "report" {
			t.Errorf("read %q", got)
		}
	}
	wantType(t, pipe, fs.ModeNamedPipe)
	wantType(t, link, fs.ModeSymlink)
}
