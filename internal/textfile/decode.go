package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const sniffSize = 256

// Decode drops a byte order mark, turns UTF-16 (marked or not) into UTF-8, and ends every line with a line feed alone.
func Decode(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(sniffSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return failing{err}
	}
	if found := encodingOf(head); found != nil {
		return &lineFeeds{from: found.NewDecoder().Reader(buffered)}
	}
	return &lineFeeds{from: buffered}
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// encodingOf returns nil for plain UTF-8. Unmarked UTF-16 shows by the zero half of each ASCII character.
func encodingOf(head []byte) encoding.Encoding {
	head = head[:min(len(head), sniffSize)]
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i&1]++
		}
	}
	most := len(head) / 4
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(head, []byte("\xff\xfe")), zeros[1] > most && zeros[0] <= most/4:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(head, []byte("\xfe\xff")), zeros[0] > most && zeros[1] <= most/4:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// lineFeeds turns CR LF, and CR alone, into LF.
type lineFeeds struct {
	from    io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.from.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := 0
	for _, b := range p[:n] {
		skip := b == '\n' && l.afterCR
		if l.afterCR = b == '\r'; l.afterCR {
			b = '\n'
		}
		if !skip {
			p[kept] = b
			kept++
		}
	}
	return kept, err
}
