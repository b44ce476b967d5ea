// Package atomicfile writes a file so that a crash or an error leaves either all of the new one or all of the old.
// A link is followed and stays a link. A pipe or a device can't be replaced, so it gets the bytes as they come.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// File is a buffered file that takes its name only on Commit. Defer Close as soon as you have one.
type File struct {
	*bufio.Writer
	// out is a temporary file beside target or, where there is no target, the pipe or device itself.
	out *os.File
	// path is the name that was asked for, and target the file that it leads to.
	path, target string
	overwrite    bool
}

// Create starts a file that will replace whatever regular file is at path. The folder must exist.
func Create(path string) (*File, error) { return start(path, true) }

// CreateNew is like [Create], but it or Commit fails with [fs.ErrExist] if the name is taken.
func CreateNew(path string) (*File, error) { return start(path, false) }

// Write replaces the file at path with what fill writes, unless fill fails.
func Write(path string, fill func(io.Writer) error) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := fill(file); err != nil {
		return err
	}
	return file.Commit()
}

// WriteBytes replaces the file at path with data.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func start(path string, overwrite bool) (*File, error) {
	f := &File{path: path, overwrite: overwrite}
	old, err := os.Stat(path)
	switch exists := err == nil; {
	case !exists && !errors.Is(err, fs.ErrNotExist):
	case exists && old.IsDir():
		err = errors.New("it is a folder")
	case exists && !old.Mode().IsRegular():
		f.out, err = os.OpenFile(path, os.O_WRONLY, 0)
	case exists && !overwrite:
		err = fs.ErrExist
	default:
		f.target = followLinks(path)
		folder, _ := filepath.Split(f.target)
		f.out, err = os.OpenFile(folder+".retick-"+rand.Text()[:12]+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil && exists {
			_ = f.out.Chmod(old.Mode().Perm()) // not every file system has permissions
		}
	}
	if err != nil {
		return nil, failure(path, err)
	}
	f.Writer = bufio.NewWriterSize(f.out, 64<<10)
	return f, nil
}

// followLinks returns where a chain of links ends. Unlike [filepath.EvalSymlinks], it doesn't need a file to be there.
func followLinks(path string) string {
	const longestChain = 255
	for range longestChain {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = folder + target // Join would drop a ".." that comes after a linked folder
		}
		path = target
	}
	return path
}

// Commit puts the file on the disk and gives it its name.
func (f *File) Commit() error {
	if f.out == nil {
		return failure(f.path, fs.ErrClosed)
	}
	defer f.Close()
	// Windows renames only a closed file.
	steps := []func() error{f.Flush, f.out.Sync, f.out.Close, f.publish}
	if f.target == "" {
		steps = []func() error{f.Flush, f.out.Close}
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return failure(f.path, err)
		}
	}
	if f.target != "" {
		syncFolder(filepath.Dir(f.target))
	}
	return nil
}

func (f *File) publish() error {
	if !f.overwrite {
		// A hard link fails if the name is taken, with no moment between looking and taking. Some file systems have none.
		if os.Link(f.out.Name(), f.target) == nil {
			return nil
		}
		if _, err := os.Lstat(f.target); err == nil {
			return fs.ErrExist
		}
	}
	// Windows refuses while a virus scanner or an indexer has either file open, so there this tries for two seconds.
	return robustio.Rename(f.out.Name(), f.target)
}

// Close throws away a file that was not committed. After Commit it does nothing.
func (f *File) Close() error {
	out := f.out
	if f.out = nil; out == nil {
		return nil
	}
	_ = out.Close() // Commit may have closed it
	if f.target == "" {
		return nil
	}
	if err := os.Remove(out.Name()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// syncFolder makes the new name survive a power cut, where the system can sync a folder. Windows can't.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// failure names the file that was asked for, in place of the temporary one.
func failure(path string, err error) error {
	if ofPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = ofPath.Err
	}
	return fmt.Errorf("write %s: %w", path, err)
}
