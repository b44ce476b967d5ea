package rtk

import (
	"errors"
	"fmt"
	"io"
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
}

var errClosed = errors.New("the recording is closed")

// Writer is a [recorder.Sink] that writes a file from front to back, in memory that doesn't grow with its length. In a
// lean recording it puts digests in place of rows and sent packets. It is not safe for concurrent use.
type Writer struct {
	out io.Writer
	// file is set if the writer has a file to commit.
	file    *atomicfile.File
	owner   uint64
	size    int64
	chunker *codec.Chunker
	index   index
	closed  bool
}

// NewWriter starts a recording on any stream.
func NewWriter(out io.Writer, h *recorder.Header) (*Writer, error) {
	header, err := codec.PackHeader(h, 0)
	if err != nil {
		return nil, err
	}
	w := &Writer{out: out, owner: header.Sum(), index: newIndex(len(h.Nodes))}
	w.chunker = codec.NewChunker(h, w.owner, w.put)
	if err := w.write(append(codec.Start(magic, codec.Version), header.Bytes...)); err != nil {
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
	w, err := NewWriter(file, h)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	w.file = file
	return w, nil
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
	if w.closed {
		return errClosed
	}
	return w.chunker.Write(e)
}

// Flush passes all entries so far on to the stream, from which [Salvage] could recover them.
func (w *Writer) Flush() error {
	if w.closed {
		return errClosed
	}
	return w.chunker.Flush()
}

// Commit finishes the recording.
func (w *Writer) Commit() error {
	if err := w.Flush(); err != nil {
		return err
	}
	w.closed = true
	block, err := codec.Pack(codec.IndexBlock, w.owner, &w.index)
	if err == nil {
		err = w.write(le.AppendUint64(block.Bytes, uint64(w.size)))
	}
	if err == nil && w.file != nil {
		err = w.file.Commit()
	}
	return err
}

// Close throws away a file that was not committed. It leaves a stream open.
func (w *Writer) Close() error {
	if w.closed = true; w.file != nil {
		return w.file.Close()
	}
	return nil
}

// Export writes a recording, or a part of it, to a file that appears whole or not at all.
func Export(path string, rec recorder.Recording, opts Options) error {
	header := *rec.Header()
	partial := opts.From != 0 || opts.To != 0
	if partial {
		scenario := *header.Scenario
		scenario.Expects = nil // their windows may lie outside the part
		header.Scenario = &scenario
	}
	w, err := Create(path, &header, opts)
	if err != nil {
		return err
	}
	defer w.Close()
	inside, err := codec.Copy(w, rec, opts.From, opts.To)
	if err != nil {
		return err
	}
	if partial && inside == 0 {
		return fmt.Errorf("%s: the recording has no tick in the time asked for", path)
	}
	return w.Commit()
}
