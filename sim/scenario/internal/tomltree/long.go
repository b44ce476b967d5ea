package tomltree

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
)

// A tree takes some twenty times the memory of its text, and the parser as much again for the expression that it is in.
// So in a large document each long list stays text, and is parsed a piece at a time as it is read. Sizes are in marks.
const (
	longList  = 256
	pieceSize = 4096
)

// unparsed is what stands between the brackets of a long list.
type unparsed struct {
	text        []byte
	line, depth int
}

// Len returns the number of a list's elements.
func (v *Value) Len() int {
	if v.unparsed == nil {
		return len(v.Items)
	}
	n, depth, end := 0, 0, 0
	for at, mark := range marks(v.unparsed.text) {
		if depth += nesting(mark); depth == 0 && mark == ',' {
			n, end = n+1, at+1
		}
	}
	for line := range bytes.Lines(v.unparsed.text[end:]) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return n + 1 // the last element has no comma after it
		}
	}
	return n
}

// Elements yields a list's elements in order, and ends with an [*Error] if its text has a fault.
func (v *Value) Elements() iter.Seq2[*Value, error] {
	return func(yield func(*Value, error) bool) {
		for _, item := range v.Items {
			if !yield(item, nil) {
				return
			}
		}
		for rest := v.unparsed; rest != nil; {
			var items []*Value
			var err error
			if items, rest, err = rest.parsePiece(); err != nil {
				yield(nil, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// At returns a list's element, or nil if it has none there that can be read.
func (v *Value) At(index int) *Value {
	for item := range v.Elements() {
		if index--; index < 0 {
			return item
		}
	}
	return nil
}

// Expand parses all of a long list into Items.
func (v *Value) Expand() error {
	if v.unparsed == nil {
		return nil
	}
	if countMarks(v.unparsed.text) > maxValues {
		return &Error{Line: v.Line, Cause: tooManyValues}
	}
	var items []*Value
	for item, err := range v.Elements() {
		if err != nil {
			return err
		}
		items = append(items, item)
	}
	v.Items, v.unparsed = items, nil
	return nil
}

// parsePiece parses the first elements of a list, and returns the rest of it, if there is any.
func (u *unparsed) parsePiece() (items []*Value, rest *unparsed, err error) {
	piece, depth, size := u.text, 0, 0
	for at, mark := range marks(u.text) {
		size++
		if depth += nesting(mark); depth == 0 && mark == ',' && size >= pieceSize {
			piece = u.text[:at+1]
			rest = &unparsed{u.text[at+1:], u.line + bytes.Count(piece, newline), u.depth}
			break
		}
	}
	short, cuts, err := cutLongLists(piece, u.line, "v=[")
	if err != nil {
		return nil, nil, err
	}
	b := builder{data: append(short, ']'), line: u.line, cuts: cuts}
	root, err := b.document(u.depth - 1)
	if err != nil {
		return nil, nil, err
	}
	return root.Items[0].Items, rest, nil
}

// span is the inside of a list, or of a table in braces.
type span struct{ start, end, size int }

// cutLongLists returns the text after a prefix, with a zero for the elements of each long list, and those elements by the
// offset of their zero. Lines keep their numbers.
func cutLongLists(text []byte, line int, prefix string) (short []byte, cuts map[int][]byte, err error) {
	var open, long []span
	size := 0 // of the expression so far, without its long lists
	for at, mark := range marks(text) {
		if mark != '\n' {
			size++
		}
		switch {
		case nesting(mark) > 0 && len(open) > maxDepth:
			return nil, nil, &Error{line + bytes.Count(text[:at], newline), tooDeep}
		case nesting(mark) > 0:
			open = append(open, span{start: at + 1, size: size})
		case nesting(mark) < 0 && len(open) > 0:
			s := open[len(open)-1]
			if open = open[:len(open)-1]; mark == ']' && text[s.start-1] == '[' && size-s.size > longList {
				for len(long) > 0 && long[len(long)-1].start > s.start {
					long = long[:len(long)-1]
				}
				long, size = append(long, span{start: s.start, end: at}), s.size
			}
		case mark == '\n' && len(open) == 0 && prefix == "":
			size = 0
		}
		if size > maxAtOnce && !slices.ContainsFunc(open, func(s span) bool { return text[s.start-1] == '[' }) {
			return nil, nil, &Error{line + bytes.Count(text[:at], newline), fmt.Sprintf("one value has more than %d parts", maxAtOnce)}
		}
	}
	if size > maxAtOnce {
		return nil, nil, &Error{line + bytes.Count(text[:open[0].start], newline), "not valid TOML: a list is never closed"}
	}
	short, cuts = []byte(prefix), map[int][]byte{}
	done := 0
	for _, s := range long {
		short = append(short, text[done:s.start]...)
		cuts[len(short)], done = text[s.start:s.end], s.end
		short = append(append(short, '0'), bytes.Repeat(newline, bytes.Count(text[s.start:s.end], newline))...)
	}
	return append(short, text[done:]...), cuts, nil
}
