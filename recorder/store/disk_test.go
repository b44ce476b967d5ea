package store

import (
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/vfs"
)

const storeDir = "/store"

// image is the content of a store's folder.
type image map[string][]byte

func imageOf(fs vfs.FS) image {
	f, files := folder{fs, storeDir}, image{}
	for _, name := range must(f.list()) {
		// An open Pebble deletes obsolete files in the background, so one that was listed may be gone.
		if data, err := f.read(name); !errors.Is(err, os.ErrNotExist) {
			files[name] = must(data, err)
		}
	}
	return files
}

func (files image) mount() *vfs.MemFS {
	fs := vfs.NewStrictMem()
	f := folder{fs, storeDir}
	must(f.make())
	for name, data := range files {
		must(0, f.replace(name, slices.Clone(data)))
	}
	return fs
}

func storeOn(fs vfs.FS) *Store { return &Store{name: "store", folder: folder{fs, storeDir}} }

// disk is a file system in memory that numbers its calls, and fails those that fault chooses.
type disk struct {
	*vfs.MemFS
	mu    sync.Mutex
	calls int
	// fault is told the call's number, and how many bytes it would add, or −1 if it changes nothing.
	fault func(call, bytes int) error
	// failed says that a fault came up.
	failed bool
}

func (d *disk) call(bytes int, do func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.calls++
	if err := d.fault(d.calls-1, bytes); err != nil {
		d.failed = true
		return err
	}
	return do()
}

// afterKill and afterPowerCut return what is left once no call succeeds any more. A power cut leaves what was synced
// and, of what was appended since, any part.
func (d *disk) afterKill() image { return imageOf(d.MemFS) }

func (d *disk) afterPowerCut(random *rand.Rand) image {
	written := imageOf(d.MemFS)
	d.ResetToSyncedState()
	left := imageOf(d.MemFS)
	for _, name := range slices.Sorted(maps.Keys(left)) {
		if synced, all := len(left[name]), written[name]; len(all) > synced && isPebbles(name) {
			left[name] = all[:synced+random.IntN(len(all)-synced+1)]
		}
	}
	return left
}

func (d *disk) file(bytes int, open func() (vfs.File, error)) (file vfs.File, err error) {
	if err := d.call(bytes, func() error { file, err = open(); return err }); err != nil {
		return nil, err
	}
	return diskFile{file, d}, nil
}

func (d *disk) Create(name string) (vfs.File, error) {
	return d.file(0, func() (vfs.File, error) { return d.MemFS.Create(name) })
}

func (d *disk) Open(name string, _ ...vfs.OpenOption) (vfs.File, error) {
	return d.file(-1, func() (vfs.File, error) { return d.MemFS.Open(name) })
}

func (d *disk) OpenReadWrite(name string, _ ...vfs.OpenOption) (vfs.File, error) {
	return d.file(0, func() (vfs.File, error) { return d.MemFS.OpenReadWrite(name) })
}

func (d *disk) OpenDir(name string) (vfs.File, error) {
	return d.file(-1, func() (vfs.File, error) { return d.MemFS.OpenDir(name) })
}

func (d *disk) Remove(name string) error {
	return d.call(0, func() error { return d.MemFS.Remove(name) })
}

func (d *disk) Rename(from, to string) error {
	return d.call(0, func() error { return d.MemFS.Rename(from, to) })
}

func (d *disk) List(dir string) (names []string, err error) {
	err = d.call(-1, func() error { names, err = d.MemFS.List(dir); return err })
	return names, err
}

func (d *disk) Stat(name string) (info os.FileInfo, err error) {
	err = d.call(-1, func() error { info, err = d.MemFS.Stat(name); return err })
	return info, err
}

func (d *disk) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

type diskFile struct {
	vfs.File
	disk *disk
}

func (f diskFile) transfer(bytes int, do func() (int, error)) (n int, err error) {
	err = f.disk.call(bytes, func() error { n, err = do(); return err })
	return n, err
}

func (f diskFile) Read(p []byte) (int, error) {
	return f.transfer(-1, func() (int, error) { return f.File.Read(p) })
}

func (f diskFile) ReadAt(p []byte, offset int64) (int, error) {
	return f.transfer(-1, func() (int, error) { return f.File.ReadAt(p, offset) })
}

func (f diskFile) Write(p []byte) (int, error) {
	return f.transfer(len(p), func() (int, error) { return f.File.Write(p) })
}

func (f diskFile) WriteAt(p []byte, offset int64) (int, error) {
	return f.transfer(0, func() (int, error) { return f.File.WriteAt(p, offset) })
}

func (f diskFile) Sync() error     { return f.disk.call(0, f.File.Sync) }
func (f diskFile) SyncData() error { return f.Sync() }
