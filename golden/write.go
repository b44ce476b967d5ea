package golden

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/sim"
)

// writer makes a new golden, which takes the place of the old one only on commit.
type writer struct {
	path string
	part encoder
	// These are set once the first part is written; until then it is not known whether to compress.
	file       *atomicfile.File
	compressor *zstd.Encoder
	out        io.Writer
}

func (w *writer) add(row *sim.Row) error {
	if w.part.full(row.Time) {
		if err := w.flush(false); err != nil {
			return err
		}
	}
	return w.part.add(row)
}

func (w *writer) flush(last bool) error {
	if w.file == nil {
		if err := w.create(!last || w.part.size > plainLimit); err != nil {
			return err
		}
	}
	return w.part.flush(w.out, last)
}

// names returns the file to write, and the golden's other form, which is then out of date.
func (w *writer) names(compressed bool) (fresh, stale string) {
	if compressed {
		return w.path + compressedSuffix, w.path
	}
	return w.path, w.path + compressedSuffix
}

func (w *writer) create(compressed bool) (err error) {
	if err := makeFolder(filepath.Dir(w.path)); err != nil {
		return err
	}
	name, _ := w.names(compressed)
	if err := refuseLink(name); err != nil {
		return err
	}
	if w.file, err = atomicfile.Create(name); err != nil {
		return err
	}
	w.out = w.file
	if compressed {
		w.compressor, err = zstd.NewWriter(w.file, zstd.WithEncoderLevel(zstd.SpeedBetterCompression),
			zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(2*partSize))
		if err != nil {
			return err
		}
		w.out = w.compressor
	}
	_, err = fmt.Fprintln(w.out, formatName, formatVersion)
	return err
}

func makeFolder(path string) error {
	if err := refuseLink(path); err != nil {
		return err
	}
	return os.MkdirAll(path, 0o777)
}

// refuseLink keeps a corpus that someone sent from steering an update to another place.
func refuseLink(path string) error {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return fmt.Errorf("%s is a symbolic link, and goldens are not written through one", path)
	}
	return nil
}

func (w *writer) commit() error {
	if err := w.flush(true); err != nil {
		return err
	}
	if w.compressor != nil {
		if err := w.compressor.Close(); err != nil {
			return err
		}
	}
	if err := w.file.Commit(); err != nil {
		return err
	}
	_, stale := w.names(w.compressor != nil)
	if err := os.Remove(stale); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (w *writer) close() error {
	if w.file == nil {
		return nil
	}
	return w.file.Close()
}
