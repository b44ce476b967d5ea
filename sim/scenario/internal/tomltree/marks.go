package tomltree

import (
	"bytes"
	"iter"
)

var newline = []byte{'\n'}

// countMarks returns an upper bound on the values in a text, and is quick.
func countMarks(text []byte) (n int) {
	for _, mark := range []byte(",.=[{") {
		n += bytes.Count(text, []byte{mark})
	}
	return n
}

// marks yields the punctuation and the line ends of a text that are outside strings and comments, with their offsets.
// Whether the text is valid is for the parser to say.
func marks(text []byte) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		for at := 0; at < len(text); at++ {
			switch c := text[at]; c {
			case '#':
				comment, _, _ := bytes.Cut(text[at:], newline)
				at += len(comment) - 1
			case '"', '\'':
				at += stringLength(text[at:]) - 1
			case ',', '.', '=', '[', ']', '{', '}', '\n':
				if !yield(at, c) {
					return
				}
			}
		}
	}
}

// stringLength returns the length of the string that a text starts with, its quotes included.
func stringLength(text []byte) int {
	quote := text[:1]
	if triple := bytes.Repeat(quote, 3); bytes.HasPrefix(text, triple) {
		quote = triple
	}
	for at := len(quote); at < len(text); at++ {
		switch {
		case text[at] == '\\' && quote[0] == '"':
			at++
		case len(quote) == 1 && (text[at] == quote[0] || text[at] == '\n'):
			return at + 1
		case bytes.HasPrefix(text[at:], quote):
			// A string in triple quotes may end with quotes of its own.
			return len(text) - len(bytes.TrimLeft(text[at:], string(quote[:1])))
		}
	}
	return len(text)
}

// nesting returns 1 for a mark that opens a list or a table, and −1 for one that closes it.
func nesting(mark byte) int {
	switch mark {
	case '[', '{':
		return 1
	case ']', '}':
		return -1
	}
	return 0
}
