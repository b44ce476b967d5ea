package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

// fault is an error in one value. It gathers the value's path on its way up, and the path then finds the line.
type fault struct {
	path  []step
	cause error
}

// step is one level of a path: a list's index, or a table's key if index is negative.
type step struct {
	key   string
	index int
	// unknown marks a key that the cause itself names.
	unknown bool
}

func (f *fault) Error() string { return f.describe(true).Error() }

func (f *fault) Unwrap() error { return f.cause }

// describe puts the path before the cause. Beside a line number, indexes would only be noise.
func (f *fault) describe(indexes bool) error {
	var path strings.Builder
	for _, s := range f.path {
		switch {
		case s.index < 0 && !s.unknown:
			path.WriteString("." + tomltree.Shorten(tomltree.Key(s.key)))
		case s.index >= 0 && indexes:
			fmt.Fprintf(&path, "[%d]", s.index)
		}
	}
	if path.Len() == 0 {
		return f.cause
	}
	return fmt.Errorf("%s: %w", strings.TrimPrefix(path.String(), "."), f.cause)
}

// line returns the line of the value at fault or, if that isn't written, of the nearest one that holds it.
func (f *fault) line(v *value) int {
	for _, s := range f.path {
		inner := v.Get(s.key)
		if s.index >= 0 {
			inner = v.At(s.index)
		}
		if inner == nil {
			break
		}
		v = inner
	}
	return v.Line
}

func under(s step, err error) error {
	if err == nil {
		return nil
	}
	if f, ok := errors.AsType[*fault](err); ok {
		return &fault{slices.Insert(f.path, 0, s), f.cause}
	}
	return &fault{[]step{s}, err}
}

// inKey places an error, if there is one, under a key.
func inKey(key string, err error) error { return under(step{key: key, index: -1}, err) }

// inItem places an error, if there is one, under an element of a list.
func inItem(i int, err error) error { return under(step{index: i}, err) }

// faultf returns an error in the value of a key.
func faultf(key, format string, args ...any) error { return inKey(key, fmt.Errorf(format, args...)) }

// inFile turns an error in a document into one that names the file and the line.
func inFile(file string, root *value, err error) error {
	if syntax, ok := errors.AsType[*tomltree.Error](err); ok {
		return &textfile.Error{File: file, Line: syntax.Line, Err: err}
	}
	if f, ok := errors.AsType[*fault](err); ok {
		return &textfile.Error{File: file, Line: f.line(root), Err: f.describe(false)}
	}
	return textfile.At(file, root.Line, err)
}

// unknown says that a name is none of those known, and which of them it is most like.
func unknown(what, name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q; there are none", what, tomltree.Shorten(name))
	}
	return fmt.Errorf("unknown %s %q; the nearest is %q", what, tomltree.Shorten(name), nearest.Name(name, known))
}

// matchKeys are those that people write further down a file, where TOML gives them to the header above.
var matchKeys = []string{"seconds", "seed", "counter_start", "known_failure", "box", "polygon", "event", "expect"}

func unknownKey(key string, known []string) error {
	const mostListed = 24
	err := unknown("key", key, known)
	if atTop := slices.Contains(known, "expect"); !atTop && slices.Contains(matchKeys, key) {
		err = fmt.Errorf("unknown key %q; the match's own %s must come before the first [header]", key, key)
	} else if 0 < len(known) && len(known) <= mostListed && !nearest.Resembles(key, nearest.Name(key, known)) {
		err = fmt.Errorf("unknown key %q; the keys here are %s", tomltree.Shorten(key), strings.Join(known, ", "))
	}
	return under(step{key: key, index: -1, unknown: true}, err)
}

func mustBe(want string, got *value) error { return fmt.Errorf("must be %s, not %v", want, got) }
