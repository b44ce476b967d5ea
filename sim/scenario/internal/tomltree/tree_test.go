package tomltree

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestErrorsHaveTheirLines(t *testing.T) {
	for text, line := range map[string]int{
		"a = 1\nb = [\n1,\n2 3]":   4,
		"a = 1\nb = [\n1,\n\n":     3,
		"a = 1\nb = \"x\nc = 2":    2,
		"a = 1\nb =\nc = 2":        2,
		"a = '''\n\n'''\n[a]":      4,
		"a = {b = 1}\n\na.c = 2":   3,
		"[[a]]\n[a.b]\n[[a]]\n[a]": 4,
	} {
		_, err := Parse([]byte(text))
		if e, ok := errors.AsType[*Error](err); !ok || e.Line != line {
			t.Errorf("%q: got %#v, want line %d", text, err, line)
		}
	}
}

func TestHugeDocumentsAreRefused(t *testing.T) {
	var keys strings.Builder
	for i := range MaxKeys + 1 {
		keys.WriteString("k" + NewNumber(float64(i)).Text + " = 1\n")
	}
	for text, want := range map[string]string{
		"a = [" + strings.Repeat("1,", maxMarks) + "]":     "too many values",
		strings.Repeat("a.", 100) + "a = 1":                "nested more than 16 deep",
		"a = " + strings.Repeat("[", 100000):               "nested more than",
		"a = [" + strings.Repeat("{},", maxTables+1) + "]": "too many values",
		strings.Repeat("[[a]]\n", maxValues+1):             "too many values",
		strings.Repeat("a.", maxAtOnce+1) + "a = 1":        "more than 262144 parts",
		"a = [" + strings.Repeat("1,", maxAtOnce):          "never closed",
		keys.String(): "more than 1024 keys",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzParse holds the tree to the library's own decoder, and the printer to the tree.
func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"a = 1\nb.c = [1.5, -0.0, 0x1f, 1_0, -nan, +inf, 'x']\n[t.u]\nv = {w = true}\n[t]\n[[l]]\n[l.m]\n[[l]]\n[l.m]",
		"[a]\n[a]", "a.b = 1\n[a]", "a.b = 1\n[a.c]", "[a.b]\n[a]\nb.c = 1", "a = []\n[[a]]", "a = {}\n[a.b]", "a = {b = 1, b = 2}",
		`"a\u0001\"" = "\n\\"`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var decoded map[string]any
		theirs := toml.Unmarshal([]byte(text), &decoded)
		root, ours := Parse([]byte(text))
		if ours != nil {
			if theirs == nil && !strings.Contains(ours.Error(), "more than") {
				t.Fatalf("refused valid TOML: %v", ours)
			}
			return
		}
		if theirs != nil {
			if !holdsUncheckedScalar(root) {
				t.Fatalf("accepted what the decoder refuses: %v", theirs)
			}
			return
		}
		wantContent(t, root, decoded)
		again, err := Parse(Print("", root))
		if err != nil && !strings.Contains(err.Error(), "more than") {
			t.Fatalf("%v in\n%s", err, Print("", root))
		}
		if err == nil {
			wantContent(t, again, decoded)
		}
	})
}

// holdsUncheckedScalar finds dates and huge numbers, which whoever reads the tree refuses as out of range.
func holdsUncheckedScalar(v *Value) bool {
	found := v.Kind == Date || v.Kind == Number && !(math.Abs(v.Float()) < 1<<63)
	for _, item := range v.Items {
		found = found || holdsUncheckedScalar(item)
	}
	return found
}

func wantContent(t *testing.T, v *Value, decoded any) {
	var same bool
	switch want := decoded.(type) {
	case map[string]any:
		same = v.Kind == Table && len(v.Items) == len(want)
		for _, member := range v.Items {
			wantContent(t, member, want[member.Key])
		}
	case []any:
		same = v.Kind == List && len(v.Items) == len(want)
		for i := range min(len(want), len(v.Items)) {
			wantContent(t, v.Items[i], want[i])
		}
	case string:
		same = Equal(v, NewString(want))
	case bool:
		same = Equal(v, NewBool(want))
	case int64:
		same = Equal(NewNumber(v.Float()), NewNumber(float64(want)))
	case float64:
		same = Equal(NewNumber(v.Float()), NewNumber(want))
	default:
		same = v.Kind == Date
	}
	if !same {
		t.Fatalf("%q is %v, but the decoder has %v", v.Key, v, decoded)
	}
}
