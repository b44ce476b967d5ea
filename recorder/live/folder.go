package live

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
)

// Keep limits what a [Folder] holds. Each time a part is finished, the oldest finished ones are removed until the rest
// are within both limits, but never the newest. Zero means no limit.
type Keep struct {
	Bytes int64
	Age   time.Duration
}

// Folder returns a destination that writes each part to NAME.unfinished.rtk, which can be read at any time and outlasts
// a crash, and renames it to NAME.rtk once it is finished. It makes the folder if it must. It removes only finished
// files with names like its own.
func Folder(dir string, keep Keep) Destination {
	return func(name string, h *recorder.Header) (recorder.Writer, error) {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return nil, err
		}
		part := &file{dir: dir, name: name, keep: keep}
		var err error
		if part.Writer, err = rtk.Begin(part.path(unfinished), h); err != nil {
			return nil, err
		}
		syncFolder(dir)
		return part, nil
	}
}

const unfinished, finished = ".unfinished.rtk", ".rtk"

var finishedPart = regexp.MustCompile(`-\d{8}T\d{6}\.\d{3}Z-[0-9a-f]{4}\.rtk$`)

type file struct {
	*rtk.Writer
	dir, name string
	keep      Keep
}

func (f *file) path(suffix string) string { return filepath.Join(f.dir, f.name+suffix) }

func (f *file) release() { _ = f.Close() } // the error that led here is the one to tell

func (f *file) Commit() error {
	if err := f.Writer.Commit(); err != nil {
		return err
	}
	if err := robustio.Rename(f.path(unfinished), f.path(finished)); err != nil {
		return err
	}
	syncFolder(f.dir)
	f.prune()
	return nil
}

// syncFolder makes new names outlast a power cut, on systems where a folder can be synced.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = errors.Join(folder.Sync(), folder.Close())
	}
}

// prune leaves for the next time whatever it can't remove: that is no reason to stop recording.
func (f *file) prune() {
	if f.keep == (Keep{}) {
		return
	}
	entries, _ := os.ReadDir(f.dir)
	var parts []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && finishedPart.MatchString(entry.Name()) {
			parts = append(parts, info)
		}
	}
	slices.SortStableFunc(parts, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	var total int64
	for _, part := range slices.Backward(parts) {
		total += part.Size()
		over := f.keep.Bytes > 0 && total > f.keep.Bytes || f.keep.Age > 0 && time.Since(part.ModTime()) > f.keep.Age
		if over && part.Name() != f.name+finished {
			_ = os.Remove(filepath.Join(f.dir, part.Name()))
		}
	}
}
