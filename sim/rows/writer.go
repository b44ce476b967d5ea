// Package rows writes and reads rows as JSON Lines or CSV, in streams. What it writes comes back with the same bits. It
// also reads the logs of other engines, in their own units, axes and names; see [Options].
package rows

import (
	"bufio"
	"io"
	"path/filepath"
	"strings"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/sim"
)

// Format is a way to write rows down.
type Format uint8

// The formats.
const (
	JSONL Format = iota
	CSV
)

// FormatOf returns the format that a file's extension stands for. For any other extension it returns JSONL and false.
func FormatOf(path string) (Format, bool) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv", ".tsv":
		return CSV, true
	case ".jsonl", ".ndjson":
		return JSONL, true
	}
	return JSONL, false
}

// Writer writes rows to a stream. It buffers, so end with Flush.
type Writer struct {
	out *bufio.Writer
	csv *csvWriter // nil for JSON Lines
}

// NewWriter returns a writer of rows in the given format.
func NewWriter(w io.Writer, format Format) *Writer {
	writer := &Writer{out: bufio.NewWriterSize(w, 64<<10)}
	if format == CSV {
		writer.csv = &csvWriter{out: writer.out}
	}
	return writer
}

// Write writes one row, which the caller may then reuse.
func (w *Writer) Write(row *sim.Row) error {
	if w.csv != nil {
		return w.csv.write(row)
	}
	_, err := w.out.Write(append(AppendJSON(w.out.AvailableBuffer(), row), '\n'))
	return err
}

// AppendJSON appends a row as one JSON object, with no line ending.
func AppendJSON(dst []byte, r *sim.Row) []byte { return rowfield.AppendJSON(dst, r) }

// Flush passes on all that was written.
func (w *Writer) Flush() error {
	if w.csv != nil {
		if err := w.csv.start(); err != nil {
			return err
		}
	}
	return w.out.Flush()
}
