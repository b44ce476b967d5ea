package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is that of a file with no byte order mark. The zero value is UTF-8.
type Encoding struct{ named encoding.Encoding }

// EncodingOf finds an encoding by any name that a web browser knows. The name "" gives the zero value.
func EncodingOf(name string) (Encoding, error) {
	named, err := htmlindex.Get(name)
	if err != nil && name != "" {
		return Encoding{}, fmt.Errorf("%.40q is not an encoding such as utf-8, utf-16le, windows-1252, cp866, gbk or shift_jis", name)
	}
	return Encoding{named}, nil
}

// Decode turns text into UTF-8, by its byte order mark or else by e, and ends every line with a line feed alone.
func (e Encoding) Decode(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(sniffSize) // a file's error comes up again when the text is read
	unmarked := cmp.Or(e.named, unmarkedUTF16(head), encoding.Nop)
	return &lineFeeds{from: transform.NewReader(buffered, unicode.BOMOverride(unmarked.NewDecoder()))}
}

// Decode is [Encoding.Decode] for a file whose encoding nobody named.
func Decode(r io.Reader) io.Reader { return Encoding{}.Decode(r) }

const sniffSize = 256

// unmarkedUTF16 knows UTF-16 by the zero half of each ASCII character, since released files rely on that guess.
func unmarkedUTF16(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i&1]++
		}
	}
	switch most := len(head) / 4; {
	case zeros[1] > most && zeros[0] <= most/4:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case zeros[0] > most && zeros[1] <= most/4:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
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
