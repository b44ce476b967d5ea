package rtk

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/codec"
)

// Options adjust [Create] and [Export].
type Options struct {
	// Force replaces a file that exists. Without it, that is an error that wraps [io/fs.ErrExist].
	Force bool
	// From and To make Export write a part: from each node's last keyframe at or before From, to its last tick that
	// starts before To. A To of zero means the end.
	From, To time.Duration
	// Format1 writes a lean recording in the larger format that every release can read. Others are always in that format.
	Format1 bool
}

var errClosed = errors.New("the recording is closed")

// Writer is a [recorder.Writer] that writes a file from front to back, in memory that doesn't grow with its length. In a
// lean recording it puts digests in place of rows and sent packets. It is not safe for concurrent use.
type Writer struct {
	out io.Writer
	// file is set by Create, and inPlace by Begin.
	file    *atomicfile.File
	inPlace syncedFile
	owner   uint64
	size    int64
	chunker *codec.Chunker
	index   index
	err     error
}

type syncedFile interface {
	io.WriteCloser
	io.WriterAt
	Sync() error
}

// NewWriter starts a recording on any stream.
func NewWriter(out io.Writer, h *recorder.Header) (*Writer, error) {
	return newWriter(out, h, codec.VersionFor(h.Lean), finished)
}

func newWriter(out io.Writer, h *recorder.Header, version uint32, reached uint64) (*Writer, error) {
	header, err := codec.PackHeader(h, 0)
	if err != nil {
		return nil, err
	}
	w := &Writer{out: out, owner: header.Sum(), index: newIndex(len(h.Nodes))}
	w.chunker = codec.NewChunker(h, version, w.owner, w.put)
	if err := w.write(slices.Concat(codec.Start(magic, version), codec.Count(reached), header.Bytes)); err != nil {
		return nil, err
	}
	return w, nil
}

// Create starts a file that appears at path, whole, on Commit. Defer Close as soon as you have the writer.
func Create(path string, h *recorder.Header, opts Options) (*Writer, error) {
	create := atomicfile.CreateNew
	if opts.Force {
		create = atomicfile.Create
	}
	file, err := create(path)
	if err != nil {
		return nil, err
	}
	w, err := newWriter(file, h, codec.VersionFor(h.Lean && !opts.Format1), finished)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	w.file = file
	return w, nil
}

// Begin starts a new file that is written in place, so that a crash leaves all that was flushed. It can be opened at
// any time, and is unfinished until Commit.
func Begin(path string, h *recorder.Header) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	w, err := begin(file, h)
	if err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(path))
	}
	return w, nil
}

func begin(file syncedFile, h *recorder.Header) (*Writer, error) {
	w, err := newWriter(file, h, codec.VersionFor(h.Lean), headerOffset)
	if err != nil {
		return nil, err
	}
	w.inPlace = file
	return w, file.Sync()
}

// reach puts what was written on the disk, and then says so at the start of the file.
func (w *Writer) reach(offset uint64) error {
	if err := w.inPlace.Sync(); err != nil {
		return err
	}
	_, err := w.inPlace.WriteAt(codec.Count(offset), codec.StartSize)
	return err
}

func (w *Writer) write(data []byte) error {
	n, err := w.out.Write(data)
	w.size += int64(n)
	return err
}

func (w *Writer) put(b codec.Block) error {
	if err := w.index.add(b, w.size); err != nil {
		return err
	}
	return w.write(b.Bytes)
}

// Write adds an entry. After an error the recording cannot be committed.
func (w *Writer) Write(e *recorder.Entry) error {
	if w.err != nil {
		return w.err
	}
	return w.chunker.Write(e)
}

// Flush passes all entries so far on to the stream or, after [Begin], to the disk.
func (w *Writer) Flush() error {
	if w.err != nil {
		return w.err
	}
	if w.err = w.chunker.Flush(); w.err == nil && w.inPlace != nil {
		w.err = w.reach(uint64(w.size))
	}
	return w.err
}

// Size returns the bytes written so far.
func (w *Writer) Size() int64 { return w.size }

// Commit finishes the recording.
func (w *Writer) Commit() error {
	if err := w.Flush(); err != nil {
		return err
	}
	w.err = errClosed
	block, err := codec.Pack(codec.IndexBlock, w.owner, &w.index)
	if err == nil {
		err = w.write(le.AppendUint64(block.Bytes, uint64(w.size)))
	}
	switch {
	case err != nil:
		return err
	case w.file != nil:
		return w.file.Commit()
	case w.inPlace != nil:
		return errors.Join(w.reach(finished), w.inPlace.Sync(), w.Close())
	}
	return nil
}

// Close gives up a recording that was not committed. A file from [Create] is thrown away, one from [Begin] stays
// unfinished, and a stream is left open.
func (w *Writer) Close() error {
	w.err = errClosed
	if file := w.inPlace; file != nil {
		w.inPlace = nil
		return file.Close()
	}
	if w.file != nil {
		return w.file.Close()
	}
	return nil
}

// Export writes a recording, or a part of it, to a file that appears whole or not at all. The end of an unfinished
// recording stays marked as that.
func Export(path string, rec recorder.Recording, opts Options) error {
	w, err := Create(path, rec.Header(), opts)
	if err != nil {
		return err
	}
	defer w.Close()
	inside, err := codec.Copy(w, rec, opts.From, opts.To)
	if err != nil {
		return err
	}
	if inside == 0 && (opts.From != 0 || opts.To != 0) {
		return fmt.Errorf("%s: the recording has no tick in the time asked for", path)
	}
	if summarised, ok := rec.(interface{ Summary() recorder.Summary }); ok {
		summary := summarised.Summary()
		endsSooner := func(n recorder.NodeSummary) bool { return n.To < opts.To }
		w.index.Unfinished = summary.Unfinished && (opts.To == 0 || slices.ContainsFunc(summary.Nodes, endsSooner))
	}
	return w.Commit()
}
