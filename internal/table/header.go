package table

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// maxTitleLines is the most lines that may stand above the header.
const maxTitleLines = 200

// Key spells a column name one way: in lower case, with one underscore for each run of spaces, hyphens and underscores.
func Key(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return unicode.IsSpace(r) || r == '_' || r == '-' || r == '\ufeff' || r == '\u200b'
	})
	return strings.Join(words, "_")
}

// headerPlace is a line, split one way, that may be the header.
type headerPlace struct {
	offset, above int
	separator     rune
	known         int
}

// IsIn reports whether the start of a file has a row with two or more of the names.
func (h Header) IsIn(head []byte) bool {
	found, _ := findHeader(string(head), h) // an error finds none
	return found.known >= 2
}

func findHeader(head string, header Header) (headerPlace, error) {
	if strings.HasPrefix(head, "PK\x03\x04") || strings.HasPrefix(head, "\xd0\xcf\x11\xe0") {
		return headerPlace{}, errors.New("this is a workbook or an archive; save the sheet as CSV")
	}
	var best, here headerPlace
	separators := ",;\t|"
	for line := range strings.Lines(head) {
		if declared, ok := declaredSeparator(line); ok {
			separators = declared
		}
		for _, here.separator = range separators {
			if here.known = countKnown(line, here.separator, header); here.known > best.known {
				best = here
			}
		}
		if best.known >= 2 || here.above == maxTitleLines {
			break
		}
		here.offset, here.above = here.offset+len(line), here.above+1
	}
	if best.known == 0 {
		return best, fmt.Errorf("found no header: a row must name the columns, such as %s", header.Example)
	}
	return best, nil
}

// declaredSeparator reads Excel's "sep=;" line.
func declaredSeparator(line string) (string, bool) {
	rest, ok := strings.CutPrefix(strings.ToLower(strings.TrimLeft(line, `"`)), "sep=")
	if !ok || rest == "" || !strings.ContainsAny(rest[:1], ",;\t|: ") {
		return "", false
	}
	return rest[:1], true
}

func countKnown(line string, separator rune, header Header) (known int) {
	cells, _ := newCSV(strings.NewReader(line), separator).Read() // a title needn't be CSV
	for _, cell := range cells {
		if header.Knows(Key(cell)) {
			known++
		}
	}
	return known
}
