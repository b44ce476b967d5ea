package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/cockroachdb/pebble/vfs"
)

// guard is the disk as Pebble sees it. Pebble meets a failed write by ending the process, or by trying for ever, so it
// is never shown one: the guard keeps the first error for the store to report, and from then on only pretends to
// write. That leaves the disk as a crash at that moment would have.
type guard struct {
	vfs.FS
	first atomic.Pointer[error]
	// tripped is called once, from whichever goroutine met the error.
	tripped func()
}

func (g *guard) err() error {
	if first := g.first.Load(); first != nil {
		return *first
	}
	return nil
}

func (g *guard) trip(err error) {
	if err != nil && g.first.CompareAndSwap(nil, &err) {
		g.tripped()
	}
}

// change makes a change to the disk, unless one has failed.
func (g *guard) change(do func() error) error {
	if g.err() == nil {
		g.trip(do())
	}
	return nil
}

// read passes on the error of a read, and trips on a true fault: Pebble takes some for the end of its log.
func (g *guard) read(err error) error {
	if !errors.Is(err, io.EOF) && !errors.Is(err, fs.ErrNotExist) {
		g.trip(err)
	}
	return err
}

// writable opens a file for writing, or else a stand-in.
func (g *guard) writable(open func() (vfs.File, error)) (vfs.File, error) {
	if g.err() == nil {
		file, err := open()
		if g.trip(err); err == nil {
			return guardedFile{file, g}, nil
		}
	}
	return guardedFile{vfs.NewMemFile(nil), g}, nil
}

// Infof and Fatalf make the guard Pebble's logger.
func (g *guard) Infof(string, ...any)              {}
func (g *guard) Fatalf(format string, args ...any) { g.trip(fmt.Errorf(format, args...)) }

func (g *guard) Create(name string) (vfs.File, error) {
	return g.writable(func() (vfs.File, error) { return g.FS.Create(name) })
}

func (g *guard) OpenReadWrite(name string, opts ...vfs.OpenOption) (vfs.File, error) {
	return g.writable(func() (vfs.File, error) { return g.FS.OpenReadWrite(name, opts...) })
}

// ReuseForWrite starts afresh, so that no log ends in the remains of an older one.
func (g *guard) ReuseForWrite(oldname, newname string) (vfs.File, error) {
	_ = g.Remove(oldname)
	return g.Create(newname)
}

func (g *guard) Open(name string, _ ...vfs.OpenOption) (vfs.File, error) {
	file, err := openRegular(g.FS, name)
	if err != nil {
		return nil, g.read(err)
	}
	return guardedFile{file, g}, nil
}

func (g *guard) OpenDir(name string) (vfs.File, error) {
	return g.writable(func() (vfs.File, error) { return g.FS.OpenDir(name) })
}

func (g *guard) List(dir string) ([]string, error) {
	names, err := g.FS.List(dir)
	return names, g.read(err)
}

func (g *guard) Stat(name string) (os.FileInfo, error) {
	info, err := g.FS.Stat(name)
	return info, g.read(err)
}

func (g *guard) Link(from, to string) error {
	return g.change(func() error { return g.FS.Link(from, to) })
}

func (g *guard) Rename(from, to string) error {
	return g.change(func() error { return g.FS.Rename(from, to) })
}

func (g *guard) Remove(name string) error {
	return g.change(func() error { return removeIfThere(g.FS, name) })
}

func (g *guard) RemoveAll(name string) error {
	return g.change(func() error { return g.FS.RemoveAll(name) })
}

func (g *guard) MkdirAll(dir string, perm os.FileMode) error {
	return g.change(func() error { return g.FS.MkdirAll(dir, perm) })
}

// Lock does nothing: the store holds the lock for longer than Pebble is open.
func (g *guard) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

type guardedFile struct {
	vfs.File
	guard *guard
}

func (f guardedFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	return n, f.guard.read(err)
}

func (f guardedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	return n, f.guard.read(err)
}

func (f guardedFile) Stat() (os.FileInfo, error) {
	info, err := f.File.Stat()
	return info, f.guard.read(err)
}

func (f guardedFile) Write(p []byte) (int, error) {
	return len(p), f.guard.change(func() error { _, err := f.File.Write(p); return err })
}

func (f guardedFile) WriteAt(p []byte, offset int64) (int, error) {
	return len(p), f.guard.change(func() error { _, err := f.File.WriteAt(p, offset); return err })
}

func (f guardedFile) Sync() error     { return f.guard.change(f.File.Sync) }
func (f guardedFile) SyncData() error { return f.guard.change(f.File.SyncData) }

// SyncTo and Preallocate are hints, and are not taken.
func (f guardedFile) SyncTo(int64) (fullSync bool, err error) { return false, nil }
func (f guardedFile) Preallocate(_, _ int64) error            { return nil }

func (f guardedFile) Close() error {
	f.guard.trip(f.File.Close())
	return nil
}
