package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/retick/retick/internal/textfile"
	"github.com/zeebo/xxh3"
)

const (
	lockName   = "LOCK"
	sealsName  = "SEALS"
	openPrefix = "OPEN-"
	// draftName is where a file is written before it takes its name.
	draftName = "DRAFT"
	// lockPatience lets a short command in another process finish.
	lockPatience = 600 * time.Millisecond
	// maxRead bounds a file that is read whole: seals, or a log.
	maxRead = 256 << 20
)

// ErrLocked is in the chain of the error for a store that is open elsewhere.
var ErrLocked = errors.New("the store is locked: another process has it open. Wait for it, or use a store of your own")

// folder is a store's own files, as against Pebble's.
type folder struct {
	fs  vfs.FS
	dir string
}

func (f folder) path(name string) string { return f.fs.PathJoin(f.dir, name) }

// list returns the files in order. A folder that doesn't exist has none.
func (f folder) list() ([]string, error) {
	info, err := f.fs.Stat(f.dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, errors.New("this is a file, and a store is a folder")
	}
	names, err := f.fs.List(f.dir)
	slices.Sort(names)
	return names, err
}

func isTable(name string) bool { return strings.HasSuffix(name, ".sst") }
func isLog(name string) bool {
	return strings.HasSuffix(name, ".log") && name[0] >= '0' && name[0] <= '9'
}

func isPebbles(name string) bool {
	return isTable(name) || isLog(name) || name == "CURRENT" || strings.HasPrefix(name, "MANIFEST-") ||
		strings.HasPrefix(name, "OPTIONS-") || strings.HasPrefix(name, "marker.")
}

// holdsStore reports whether the folder has a store in it. It is an error for it to hold anything else.
func (f folder) holdsStore() (bool, error) {
	names, err := f.list()
	if slices.ContainsFunc(names, func(name string) bool { return name == sealsName || strings.HasPrefix(name, "MANIFEST-") }) {
		return true, nil
	}
	for _, name := range names {
		if name != lockName && name != draftName && name != "lost+found" && !strings.HasPrefix(name, ".") {
			return false, fmt.Errorf("this folder is not a store, and is not empty: it holds %q", name)
		}
	}
	return false, err
}

// lock takes the folder's lock. Where there is no right to write, it returns a nil lock and the reason.
func (f folder) lock() (lock io.Closer, readOnly, err error) {
	if info, err := f.fs.Stat(f.path(lockName)); err == nil && !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s is not a regular file", lockName)
	}
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(lockPatience / 20) {
		lock, err := f.fs.Lock(f.path(lockName))
		var cannotOpen *fs.PathError
		switch {
		case err == nil:
			return lock, nil, nil
		case errors.As(err, &cannotOpen) && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)):
			return nil, err, nil
		case cannotOpen != nil:
			return nil, nil, err
		case time.Now().After(deadline):
			return nil, nil, ErrLocked
		}
	}
}

// openRegular looks before it opens, because merely opening a pipe can block for ever.
func openRegular(fsys vfs.FS, path string) (vfs.File, error) {
	info, err := fsys.Stat(path)
	if err != nil {
		return nil, err
	}
	if err := textfile.Regular(info); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return fsys.Open(path)
}

func removeIfThere(fsys vfs.FS, path string) error {
	if err := fsys.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f folder) open(name string) (vfs.File, int64, error) {
	file, err := openRegular(f.fs, f.path(name))
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

func (f folder) read(name string) ([]byte, error) {
	file, size, err := f.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > maxRead {
		return nil, fmt.Errorf("%s has %d bytes, and the limit is %d", name, size, maxRead)
	}
	data := make([]byte, size)
	_, err = io.ReadFull(file, data)
	return data, err
}

// hash returns the checksum of a file from an offset on.
func (f folder) hash(name string, from int64) (uint64, error) {
	file, size, err := f.open(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	from = max(from, 0)
	hasher := xxh3.New()
	_, err = io.Copy(hasher, io.NewSectionReader(file, from, size-from))
	return hasher.Sum64(), err
}

// replace writes a file so that a crash leaves the old one or the new, and the new once it returns.
func (f folder) replace(name string, data []byte) error {
	file, err := f.fs.Create(f.path(draftName))
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = f.fs.Rename(f.path(draftName), f.path(name))
	}
	if err != nil {
		_ = f.fs.Remove(f.path(draftName)) // the next write would replace it anyway
		return err
	}
	return f.sync()
}

func (f folder) remove(name string) error {
	if err := removeIfThere(f.fs, f.path(name)); err != nil {
		return err
	}
	return f.sync()
}

func (f folder) sync() error {
	dir, err := f.fs.OpenDir(f.dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// make creates the folder and those above it, so that they outlast a power cut. It reports whether it had to.
func (f folder) make() (bool, error) {
	if _, err := f.fs.Stat(f.dir); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	parent := folder{f.fs, f.fs.PathDir(f.dir)}
	if parent.dir != f.dir {
		if _, err := parent.make(); err != nil {
			return false, err
		}
	}
	if err := f.fs.MkdirAll(f.dir, 0o755); err != nil {
		return false, err
	}
	return true, parent.sync()
}
