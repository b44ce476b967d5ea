// Package atomicfile writes a file so that a crash or an error leaves either all of the new one or all of the old.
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
)

// File is a buffered file that takes its name only on Commit. Defer Close as soon as you have one.
type File struct {
	*bufio.Writer
	temp      *os.File
	path      string
	overwrite bool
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
	old, err := os.Stat(path)
	exists := err == nil
	switch {
	case exists && !overwrite:
		return nil, failure(path, fs.ErrExist)
	case exists && !old.Mode().IsRegular():
		return nil, failure(path, errors.New("it is not a regular file"))
	}
	name := filepath.Join(filepath.Dir(path), ".retick-"+rand.Text()[:12]+".tmp")
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, failure(path, err)
	}
	if exists {
		_ = temp.Chmod(old.Mode().Perm()) // not every file system has permissions
	}
	return &File{Writer: bufio.NewWriterSize(temp, 64<<10), temp: temp, path: path, overwrite: overwrite}, nil
}

// Commit puts the file on the disk and gives it its name.
func (f *File) Commit() error {
	if f.temp == nil {
		return failure(f.path, fs.ErrClosed)
	}
	defer f.Close()
	// Windows renames only a closed file.
	for _, step := range []func() error{f.Flush, f.temp.Sync, f.temp.Close, f.publish} {
		if err := step(); err != nil {
			return failure(f.path, err)
		}
	}
	syncFolder(filepath.Dir(f.path))
	return nil
}

func (f *File) publish() error {
	if !f.overwrite {
		// A hard link fails if the name is taken, with no moment between looking and taking. Some file systems have none.
		if os.Link(f.temp.Name(), f.path) == nil {
			return nil
		}
		if _, err := os.Lstat(f.path); err == nil {
			return fs.ErrExist
		}
	}
	return os.Rename(f.temp.Name(), f.path)
}

// Close throws away a file that was not committed. After Commit it does nothing.
func (f *File) Close() error {
	if f.temp == nil {
		return nil
	}
	temp := f.temp
	f.temp = nil
	_ = temp.Close() // Commit may have closed it
	if err := os.Remove(temp.Name()); !errors.Is(err, fs.ErrNotExist) {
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
