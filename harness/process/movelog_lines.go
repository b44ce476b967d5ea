package process

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/retick/retick/internal/textfile"
)

const (
	moveLogVersion = 1
	// The limits of a move log, in bytes. An hour of one pawn at 60 Hz has about 80 MB, and a level is one line.
	maxMoveLog, maxLogLine = 4 << 30, 128 << 20
)

// logLine is any line of a move log but the first. One of Level, Move, Set, Save and Leave says which.
type logLine struct {
	Level *loggedLevel `json:"level"`
	Move  *move        `json:"move"`
	// Set, Save and Leave name a pawn.
	Set   string          `json:"set"`
	Save  string          `json:"save"`
	Leave string          `json:"leave"`
	State json.RawMessage `json:"state"`
	Pose  *pose           `json:"pose"`
}

type loggedLevel struct {
	Settings map[string]json.RawMessage `json:"settings"`
	shapes
}

// logLines reads a move log line by line.
type logLines struct {
	path     string
	file     io.Closer
	scanner  *bufio.Scanner
	modified time.Time
	bits     bool

	number int
	read   int64
	// unended says that the latest line had no line feed, and cutShort that it was dropped for not being whole.
	unended, cutShort bool
	decimals          []byte
}

func openLog(path string) (*logLines, error) {
	info, err := os.Stat(path)
	if err == nil && info.Size() > maxMoveLog {
		err = fmt.Errorf("has %d bytes, and the limit for a move log is %d GB", info.Size(), maxMoveLog>>30)
	}
	if err != nil {
		return nil, textfile.At(path, 0, err)
	}
	file, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	l := &logLines{path: path, file: file, scanner: bufio.NewScanner(file), modified: info.ModTime().UTC()}
	l.scanner.Buffer(nil, maxLogLine)
	l.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		length, line, err := bufio.ScanLines(data, atEOF)
		if length > 0 {
			l.read, l.unended = l.read+int64(length), data[length-1] != '\n'
		}
		return length, line, err
	})
	return l, nil
}

func (l *logLines) close() { l.file.Close() }

// at gives an error the place of the latest line.
func (l *logLines) at(err error) error { return textfile.At(l.path, l.number, err) }

// text returns the next line that isn't blank, or io.EOF.
func (l *logLines) text() ([]byte, error) {
	for l.number++; l.scanner.Scan(); l.number++ {
		if text := bytes.TrimSpace(l.scanner.Bytes()); len(text) > 0 {
			return text, nil
		}
	}
	if err := l.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("the line is longer than the limit of %d MB", maxLogLine>>20)
	} else if err != nil {
		return nil, err
	}
	return nil, io.EOF
}

// hello reads the first line.
func (l *logLines) hello() (*hello, error) {
	var first struct {
		Version int             `json:"move_log"`
		Hello   json.RawMessage `json:"hello"`
	}
	text, err := l.text()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch err := json.Unmarshal(text, &first); {
	case first.Version > moveLogVersion:
		return nil, fmt.Errorf("this is a move log of version %d, and this retick reads %d", first.Version, moveLogVersion)
	case err != nil || first.Version < 1 || first.Hello == nil:
		return nil, errors.New(`a move log starts with the line {"move_log":1,"hello":{...}}`)
	}
	l.bits = usesBits(first.Hello)
	return parseHello(first.Hello)
}

// next reads a later line. Here an unknown key is an error: no program that was right before depends on one.
func (l *logLines) next() (*logLine, error) {
	text, err := l.text()
	if err != nil {
		return nil, err
	}
	if l.bits {
		l.decimals = appendFromBits(l.decimals[:0], text)
		text = l.decimals
	}
	line, strays, err := decode[logLine](text)
	switch {
	case err != nil && l.unended:
		l.cutShort = true
		return nil, io.EOF
	case err != nil:
		return nil, err
	case len(strays) > 0 && bytes.Contains(text, []byte(`"move_log"`)):
		return nil, errors.New("another move log starts here: keep each in a file of its own")
	case len(strays) > 0:
		return nil, strays[0]
	}
	return line, nil
}
