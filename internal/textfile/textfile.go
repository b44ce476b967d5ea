// Package textfile opens files that other people made. It takes only regular files, and turns text as editors and shells
// save it into UTF-8 with line feeds.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Error is a fault in a file.
type Error struct {
	File string
	// Line counts from one. It is zero for a fault of the whole file.
	Line int
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an [*Error] with a formatted cause.
func Errorf(file string, line int, format string, args ...any) error {
	return &Error{File: file, Line: line, Err: fmt.Errorf(format, args...)}
}

// At gives an error its place, unless it is nil or already has one.
func At(file string, line int, err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil {
		return err
	}
	if ofPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = ofPath.Err
	}
	return &Error{File: file, Line: line, Err: err}
}

// OpenRaw opens a regular file as it is, and returns its size. It looks before it opens, because merely opening a pipe
// can block for ever.
func OpenRaw(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err == nil {
		err = Regular(info)
	}
	if err != nil {
		return nil, 0, At(path, 0, err)
	}
	file, err := os.Open(path)
	return file, info.Size(), At(path, 0, err)
}

// Regular returns an error that says what a file is, unless it is a regular one.
func Regular(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return errors.New("is a folder, not a file")
	case !info.Mode().IsRegular():
		return errors.New("is a device, pipe or socket, not a regular file")
	}
	return nil
}

// ReadRaw returns the bytes of a regular file of at most limit bytes.
func ReadRaw(path string, limit int64) ([]byte, error) {
	file, size, err := OpenRaw(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > limit {
		return nil, Errorf(path, 0, "has %d bytes, and the limit is %d", size, limit)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, At(path, 0, err)
	}
	return data, nil
}

// Read returns the text of a regular file of at most limit bytes, cleaned as by [Decode].
func Read(path string, limit int64) ([]byte, error) {
	data, err := ReadRaw(path, limit)
	return Clean(data), err
}

// Clean is [Decode] for text in memory.
func Clean(data []byte) []byte { return Encoding{}.Clean(data) }

// Clean is [Encoding.Decode] for text in memory.
func (e Encoding) Clean(data []byte) []byte {
	text := bytes.NewBuffer(make([]byte, 0, len(data)+bytes.MinRead))
	_, _ = text.ReadFrom(e.Decode(bytes.NewReader(data))) // decoders replace what they can't read, and never fail
	return text.Bytes()
}

// Open is [Encoding.Open] for a file whose encoding nobody named.
func Open(path string) (io.ReadCloser, error) { return Encoding{}.Open(path) }

// Open streams the text of a regular file, cleaned as by [Decode]. It stops at the size that the file had when opened,
// since some kernel files look regular and empty, yet never end.
func (e Encoding) Open(path string) (io.ReadCloser, error) {
	file, size, err := OpenRaw(path)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{e.Decode(io.LimitReader(file, size)), file}, nil
}
