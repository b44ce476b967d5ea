package process

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

const (
	// maxLine is the longest line of output, in bytes.
	maxLine = 16 << 20
	// An error shows the last tailLines lines of log, each cut to tailWidth bytes.
	tailLines, tailWidth = 20, 300
)

// lineReader splits a process's output into lines, without their ends.
type lineReader struct {
	from *bufio.Reader
	long []byte
}

// next returns a line that is valid until the next call. With an error, it returns what there was of one.
func (r *lineReader) next() ([]byte, error) {
	line, err := r.from.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		r.long = append(r.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) && len(r.long) <= maxLine {
			line, err = r.from.ReadSlice('\n')
			r.long = append(r.long, line...)
		}
		if line = r.long; len(line) > maxLine {
			return line, &nonsenseError{fmt.Errorf("a line is longer than %d MB", maxLine>>20)}
		}
	}
	return bytes.TrimRight(line, "\r\n"), err
}

// logTail passes a process's log on, and keeps the end of it.
type logTail struct {
	to io.Writer

	mu   sync.Mutex
	last []string
}

func (t *logTail) add(line []byte) {
	if len(bytes.TrimSpace(line)) == 0 {
		return
	}
	_, _ = t.to.Write(append(slices.Clip(line), '\n')) // a log that can't be kept is no reason to stop
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.last) == tailLines {
		t.last = slices.Delete(t.last, 0, 1)
	}
	t.last = append(t.last, clip(string(line[:min(len(line), tailWidth+1)])))
}

// copy logs all that is left of an output.
func (t *logTail) copy(from io.Reader) {
	lines := lineReader{from: bufio.NewReader(from)}
	for {
		line, err := lines.next()
		t.add(line)
		if _, tooLong := errors.AsType[*nonsenseError](err); err != nil && !tooLong {
			return
		}
	}
}

// forget drops what belongs to a match that is over.
func (t *logTail) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = nil
}

func (t *logTail) empty() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.last) == 0
}

func (t *logTail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.last) == 0 {
		return "it printed nothing else"
	}
	return "its last output:\n  " + strings.Join(t.last, "\n  ")
}

func clip(text string) string {
	if len(text) > tailWidth {
		text = text[:tailWidth] + "…"
	}
	return strings.ToValidUTF8(text, "?")
}
