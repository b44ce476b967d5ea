package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
)

// MaxLine is the most bytes that one line may have.
const MaxLine = 4 << 20

// Lines reads decoded text line by line, and knows where it is.
type Lines struct {
	file    string
	scanner *bufio.Scanner
	number  int
}

// NewLines reads text that came from the named file.
func NewLines(text io.Reader, file string) *Lines {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, 16<<10), MaxLine)
	return &Lines{file: file, scanner: scanner}
}

// Next moves to the next line. When it returns false, look at Err.
func (l *Lines) Next() bool {
	l.number++
	return l.scanner.Scan()
}

// Bytes returns the line without its ending. It is valid until the next call of Next.
func (l *Lines) Bytes() []byte { return l.scanner.Bytes() }

// terminalCode is a colour, or another instruction to a terminal.
var terminalCode = regexp.MustCompile(`\x1b\[[\d;?]*[A-Za-z]`)

// Plain returns the line as a terminal showed it: without colour codes, or spaces round it.
func (l *Lines) Plain() string {
	line := l.Bytes()
	if bytes.IndexByte(line, 0x1b) >= 0 {
		line = terminalCode.ReplaceAll(line, nil)
	}
	return string(bytes.TrimSpace(line))
}

// Number returns the line's number, from one.
func (l *Lines) Number() int { return l.number }

// Errorf returns an error at this line.
func (l *Lines) Errorf(format string, args ...any) error {
	return Errorf(l.file, l.number, format, args...)
}

// Err returns what stopped Next, or nil at the end of the text.
func (l *Lines) Err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return l.Errorf("the line is longer than the limit of %d bytes", MaxLine)
	}
	return At(l.file, l.number, l.scanner.Err())
}
