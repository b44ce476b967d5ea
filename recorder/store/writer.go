package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/codec"
)

// Options adjust [Store.Create] and [Store.Import].
type Options struct {
	// Force replaces a recording of the same name, once the new one is committed. Without it, that is an error that
	// wraps [io/fs.ErrExist].
	Force bool
	// MaxLoss is the most match time that a crash may take from the end of a recording. Zero means one second.
	MaxLoss time.Duration
}

const maxName = 200

var errFinished = errors.New("the recording is closed")

// Writer is a [recorder.Writer] that adds a recording to a store, in memory that doesn't grow with its length. In a lean
// recording it puts digests in place of rows and sent packets. It is not safe for concurrent use.
type Writer struct {
	store   *Store
	chunker *codec.Chunker
	// seal has the tallies of the last flush, and is replaced, never changed.
	seal    *seal
	tallies codec.Tallies
	// hidden says that nothing is to be left of the recording unless it is committed.
	hidden   bool
	interval time.Duration
	// progress is the OPEN file.
	progress vfs.File
	done     bool
}

// Create starts a recording. Until Commit it is unfinished, and that is how a crash leaves it. Close takes it away
// again unless it was committed, so defer that as soon as you have the writer.
func (s *Store) Create(name string, h *recorder.Header, opts Options) (*Writer, error) {
	// A flush starts early enough for a slow tick and the disk to fit in what is left.
	return s.start(&Writer{store: s, interval: cmp.Or(opts.MaxLoss, time.Second) / 4 * 3}, name, h, opts)
}

// Import copies a recording into the store, checking all of it. It appears whole or not at all.
func (s *Store) Import(name string, rec recorder.Recording, opts Options) error {
	w, err := s.start(&Writer{store: s, hidden: true}, name, rec.Header(), opts)
	if err != nil {
		return err
	}
	defer w.Close()
	if _, err := codec.Copy(w, rec, 0, 0); err != nil {
		return err
	}
	summarised, ok := rec.(interface{ Summary() recorder.Summary })
	return w.commit(ok && summarised.Summary().Unfinished)
}

// Begin is Create with no options, in the form that a live recorder takes as its destination.
func (s *Store) Begin(name string, h *recorder.Header) (recorder.Writer, error) {
	w, err := s.Create(name, h, Options{})
	if err != nil {
		return nil, err
	}
	return w, nil
}

func checkName(name string) error {
	if strings.TrimSpace(name) == "" || len(name) > maxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%q will not do as a recording's name, which is 1 to %d bytes of printable text", name, maxName)
	}
	return nil
}

func (s *Store) checkFree(name string, force bool) error {
	if slices.ContainsFunc(s.writers, func(w *Writer) bool { return w.seal.Name == name }) {
		return nameError{fmt.Sprintf("the recording %q is being written", name), fs.ErrExist}
	}
	if !force && named(s.sealed(), name) != nil {
		return nameError{fmt.Sprintf("the recording %q exists already", name), fs.ErrExist}
	}
	return nil
}

func (s *Store) start(w *Writer, name string, h *recorder.Header, opts Options) (*Writer, error) {
	err := s.locked(func() error {
		if err := checkName(name); err != nil {
			return err
		}
		if err := s.claim(); err != nil {
			return err
		}
		if err := s.checkFree(name, opts.Force); err != nil {
			return err
		}
		header, err := codec.PackHeader(h, s.last+1)
		if err != nil {
			return err
		}
		if err := s.openForWriting(); err != nil {
			return err
		}
		s.last++
		w.seal, w.tallies = newSeal(name, h, s.last), make(codec.Tallies, len(h.Nodes))
		w.seal.Header, w.seal.HeaderSize = header.Sum(), header.Size()
		w.chunker = codec.NewChunker(h, codec.VersionFor(h.Lean), header.Sum(), w.put)
		s.writers = append(s.writers, w)
		if err := s.write(func(d *database) error { return w.begin(d, header) }); err != nil {
			return errors.Join(err, w.abort())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return w, nil
}

func newSeal(name string, h *recorder.Header, number uint64) *seal {
	return &seal{
		Name: name, Number: number, Tallies: make(codec.Tallies, len(h.Nodes)), Unfinished: true,
		Game: h.Game, Revision: h.Revision, Nodes: slices.Clone(h.Nodes), Lean: h.Lean, Started: h.Started.UTC(),
		Labels: maps.Clone(h.Labels),
	}
}

// begin puts the header on the disk, and only then says that the recording exists.
func (w *Writer) begin(d *database, header codec.Block) error {
	sealed, err := codec.Pack(codec.SealBlock, 0, w.seal)
	if err != nil {
		return err
	}
	for _, block := range []codec.Block{header, sealed} {
		if err := d.set(kindKey(w.seal.Number, block.Kind), block.Bytes); err != nil {
			return err
		}
	}
	if w.hidden {
		return nil
	}
	if err := d.sync(); err != nil {
		return err
	}
	if err := w.store.replace(w.seal.openName(), append(codec.Count(0), sealed.Bytes...)); err != nil {
		return err
	}
	w.progress, err = w.store.fs.OpenReadWrite(w.store.path(w.seal.openName()))
	return err
}

func (w *Writer) change(do func(*database) error) error {
	return w.store.locked(func() error { return w.store.write(do) })
}

func (w *Writer) put(b codec.Block) error {
	if err := w.tallies.Add(b); err != nil {
		return err
	}
	return w.change(func(d *database) error { return d.set(chunkKey(w.seal.Number, b.Node, b.Start, b.Seq), b.Bytes) })
}

// Write adds an entry, and waits for the disk as often as [Options.MaxLoss] demands. After an error the recording
// cannot be committed.
func (w *Writer) Write(e *recorder.Entry) error {
	if w.done {
		return errFinished
	}
	if err := w.chunker.Write(e); err != nil || w.hidden || w.chunker.Unflushed() < w.interval {
		return err
	}
	return w.Flush()
}

// Flush puts all entries so far on the disk, and lets [Store.Recording] read them.
func (w *Writer) Flush() error {
	if w.done {
		return errFinished
	}
	if err := w.chunker.Flush(); err != nil {
		return err
	}
	return w.change(func(d *database) error {
		if err := d.sync(); err != nil {
			return err
		}
		w.seal = w.sealNow()
		_, err := w.progress.WriteAt(codec.Count(w.seal.chunks()), 0)
		return err
	})
}

// Size returns the bytes stored so far.
func (w *Writer) Size() int64 { return w.tallies.Summary(w.seal.Nodes, w.seal.HeaderSize).Bytes }

func (w *Writer) sealNow() *seal {
	now := *w.seal
	now.Tallies = slices.Clone(w.tallies)
	return &now
}

// Commit finishes the recording and seals it.
func (w *Writer) Commit() error { return w.commit(false) }

func (w *Writer) commit(unfinished bool) error {
	if w.done {
		return errFinished
	}
	if err := w.chunker.Flush(); err != nil {
		return err
	}
	s := w.store
	return s.locked(func() error {
		if err := s.write((*database).flush); err != nil {
			return err
		}
		sealed := w.sealNow()
		sealed.Unfinished = unfinished
		others := slices.DeleteFunc(s.sealed(), func(r *seal) bool { return r.Name == sealed.Name })
		if err := s.reseal(append(others, sealed)); err != nil {
			return err
		}
		if err := w.retire(); err != nil {
			_ = s.halt(err) // the recording is safe, and the next writer clears up
		}
		return nil
	})
}

func (w *Writer) release() {
	if w.progress != nil {
		_ = w.progress.Close() // a count that is lost leaves an older one, which is still true
		w.progress = nil
	}
}

func (w *Writer) retire() error {
	s := w.store
	w.done, s.writers = true, slices.DeleteFunc(s.writers, func(other *Writer) bool { return other == w })
	w.release()
	return s.remove(w.seal.openName())
}

// Close takes away a recording that was not committed, which needs no free space.
func (w *Writer) Close() error {
	s := w.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.done || errors.Is(s.err, errClosed) {
		return nil
	}
	if err := w.abort(); err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	return nil
}

func (w *Writer) abort() error {
	s := w.store
	if err := w.retire(); err != nil {
		return s.halt(err)
	}
	if s.err != nil {
		return nil // a later sweep frees the space
	}
	return s.write(func(d *database) error { return d.discard(w.seal.Number, w.seal.Number+1, false) })
}
