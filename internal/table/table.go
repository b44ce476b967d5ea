// Package table streams CSV files as people save them: with commas, semicolons, tabs or bars between the cells, decimal
// points or commas, a sep= line, titles above the header, comments, and blank rows.
package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/retick/retick/internal/textfile"
)

// HeadSize is how far into a file the header and the decimal mark are looked for.
const HeadSize = 256 << 10

// Header describes the row of column names, so that it can be told from titles above it.
type Header struct {
	// Knows reports whether a column name, as [Key] spells it, is one that the caller reads. The header is the first row
	// with two such names, or failing that, with one.
	Knows func(key string) bool
	// Example is shown when there is no header.
	Example string
}

// Reader reads the rows under a header. Cells are asked for by index; a negative one is an empty cell.
type Reader struct {
	file   string
	csv    *csv.Reader
	budget *budget
	above  int // lines above the header

	titles, keys []string
	decimal      decimalMark

	cells []string
	line  int
	err   error
}

// NewReader finds the header in text from [textfile.Open] or [textfile.Decode]. File names it in errors.
func NewReader(text io.Reader, file string, header Header) (*Reader, error) {
	buffered := bufio.NewReaderSize(text, HeadSize)
	head, err := buffered.Peek(HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, textfile.At(file, 0, err)
	}
	found, err := findHeader(string(head), header)
	if err != nil {
		return nil, textfile.At(file, 1, err)
	}
	r := &Reader{file: file, above: found.above, budget: &budget{from: buffered}}
	r.decimal = guessDecimal(string(head[found.offset:]), found.separator)
	_, _ = buffered.Discard(found.offset) // those bytes are in the buffer
	r.csv = newCSV(r.budget, found.separator)
	if !r.Next() {
		return nil, textfile.At(file, found.above+1, errors.Join(r.err, errors.New("the header can't be read")))
	}
	return r, r.takeHeader()
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord, r.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return r
}

func (r *Reader) takeHeader() error {
	r.titles = slices.Clone(r.cells)
	seen := map[string]bool{}
	for _, title := range r.titles {
		r.keys = append(r.keys, Key(title))
		if seen[title] && title != "" {
			return r.Errorf("two columns are named %q", title)
		}
		seen[title] = true
	}
	return nil
}

// Titles returns the column names as the file has them. A column with no name has "".
func (r *Reader) Titles() []string { return r.titles }

// Keys returns the column names as [Key] spells them.
func (r *Reader) Keys() []string { return r.keys }

// Column returns the index of the first column with that name, in any spelling, or −1.
func (r *Reader) Column(name string) int { return slices.Index(r.keys, Key(name)) }

// Next moves to the next row that holds data. When it returns false, look at Err.
func (r *Reader) Next() bool {
	for r.err == nil {
		r.budget.left = textfile.MaxLine
		cells, err := r.csv.Read()
		if err != nil {
			r.err = r.explain(err)
			break
		}
		line, _ := r.csv.FieldPos(0)
		r.cells, r.line = tidy(cells), r.above+line
		if r.holdsData() {
			r.err = r.checkRow()
			return r.err == nil
		}
	}
	return false
}

func (r *Reader) explain(err error) error {
	if parsing, ok := errors.AsType[*csv.ParseError](err); ok {
		return textfile.Errorf(r.file, r.above+parsing.StartLine, "%w; quote a whole cell, and double the quotes in it", parsing.Err)
	}
	if errors.Is(err, io.EOF) {
		return err
	}
	return textfile.At(r.file, r.line+1, err)
}

// tidy trims the cells. What isn't UTF-8 was most likely saved by Excel, in Windows-1252.
func tidy(cells []string) []string {
	for i, cell := range cells {
		if !utf8.ValidString(cell) {
			cell, _ = charmap.Windows1252.NewDecoder().String(cell) // every byte decodes
		}
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

func filled(cell string) bool { return cell != "" }

// holdsData passes over blank rows, comments, and the header again where files were joined.
func (r *Reader) holdsData() bool {
	isComment := r.titles != nil && strings.HasPrefix(r.cells[0], "#") && len(r.cells) != len(r.titles)
	return slices.ContainsFunc(r.cells, filled) && !isComment && !slices.Equal(r.cells, r.titles)
}

func (r *Reader) checkRow() error {
	if first := r.cells[slices.IndexFunc(r.cells, filled)]; r.titles != nil && isSummary(first) {
		return r.Errorf("this looks like a spreadsheet's summary row; delete it, or if %q is a name, write '%[1]s", first)
	}
	if n := len(r.titles); n > 0 && len(r.cells) > n && slices.ContainsFunc(r.cells[n:], filled) {
		return r.Errorf("the row has %d cells and the header %d; quote any cell that holds %q", len(r.cells), n, r.csv.Comma)
	}
	return nil
}

// Err returns what stopped Next, or nil at the end of the file.
func (r *Reader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

// Line returns the line on which the row starts. Before the first Next, that is the header's.
func (r *Reader) Line() int { return r.line }

// Errorf returns an error at this row.
func (r *Reader) Errorf(format string, args ...any) error {
	return textfile.Errorf(r.file, r.line, format, args...)
}

// budget stops a quote that is never closed from reading a whole file into one cell.
type budget struct {
	from io.Reader
	left int
}

func (b *budget) Read(p []byte) (int, error) {
	if b.left <= 0 {
		return 0, fmt.Errorf("the row is longer than the limit of %d bytes", textfile.MaxLine)
	}
	n, err := b.from.Read(p)
	b.left -= n
	return n, err
}
