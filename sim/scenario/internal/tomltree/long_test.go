package tomltree

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// outline lists every value with its line, reading long lists as a scenario does.
func outline(t *testing.T, v *Value) (lines []string, err error) {
	lines = []string{fmt.Sprintf("%d %q %d %q", v.Line, v.Key, v.Kind, v.Text)}
	count := 0
	for item, err := range v.Elements() {
		if err != nil {
			return nil, err
		}
		inner, err := outline(t, item)
		if err != nil {
			return nil, err
		}
		lines, count = append(lines, inner...), count+1
	}
	if count != v.Len() {
		t.Fatalf("%q has %d elements, but its length is %d", v.Key, count, v.Len())
	}
	return lines, nil
}

// FuzzLongLists holds a document that is read in pieces to the same one read whole.
func FuzzLongLists(f *testing.F) {
	for _, element := range []string{
		"1.5,", "[1, 2, 3],\n", "{a = 1, b.c = [2]}, # ], [ \" '\n", `"],[\"#", '\', `, `"""a"],"""", '''` + "\n" + `]''''', "", `,
		"{a = [" + strings.Repeat("1,\n", longList+1) + "]},", "1 2,", ",", "{a = 1, a = 2},", "1],", "'a\n,",
	} {
		f.Add(element, "# the end\n")
		f.Add(element, "7")
	}
	f.Fuzz(func(t *testing.T, element, last string) {
		elements := strings.Repeat(element, 1+3*pieceSize/(1+len(element)))
		text := []byte("x = 1\n[[t]]\nlong = [" + elements + last + "]\nafter = [[" + elements + "], 2]\n")
		read := func(root *Value, err error) ([]string, error) {
			if err != nil {
				return nil, err
			}
			return outline(t, root)
		}
		want, wantErr := read((&builder{data: text, line: 1}).document(0))
		got, err := read(parseLarge(text))
		if (err == nil) != (wantErr == nil) || !slices.Equal(got, want) {
			t.Fatalf("in pieces: %d values, %v; whole: %d values, %v", len(got), err, len(want), wantErr)
		}
	})
}

func TestAFaultDeepInALongListHasItsLine(t *testing.T) {
	const before = maxAtOnce
	root, err := Parse([]byte("a = [\n" + strings.Repeat("1,\n", before) + "2,\n3 4,\n]"))
	if err != nil {
		t.Fatal(err)
	}
	list := root.Get("a")
	if item := list.At(1000); len(list.Items) != 0 || item.Line != 1002 {
		t.Errorf("%d elements are held, and element 1000 is on line %d", len(list.Items), item.Line)
	}
	if e, ok := errors.AsType[*Error](list.Expand()); !ok || e.Line != before+3 {
		t.Errorf("got %#v, want line %d", e, before+3)
	}
}
