package output_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/retick/retick/harness/internal/output"
)

func TestOnlyAFileOfTheSameKindIsReplaced(t *testing.T) {
	for _, c := range []struct {
		kind       output.Kind
		name, text string
		replaced   bool
	}{
		{output.JUnit, "r.xml", "<?xml?>\n<testsuites>", true},
		{output.JUnit, "r.txt", "<testsuites>", true},
		{output.JUnit, "r.xml", "cut off", true},
		{output.JUnit, "r.go", "", true}, // as mktemp leaves one
		{output.JUnit, "pom.xml", "<project>", false},
		{output.JUnit, "a.toml", "", false},
		{output.Page, "p.HTML", "<p>", true},
		{output.Page, "p.js", "let a", false},
		{output.Index, "index.html", "<p>", false},
		{output.Index, "index.html", "<title>test · retick</title>", true},
		{output.Rows, "r.csv", "\ufeffnode;tick;time;entity;role", true},
		{output.Rows, "r.jsonl", `{"node":"a",`, true},
		{output.Rows, "r.csv", "time,x,y,z", false},
		{output.Scenario, "s.toml", "# a = b\nseconds = 1", true},
		{output.Scenario, "s.toml", "engine = 'unity'", false},
		{output.Appended, "mover.err", "earlier", true},
		{output.Appended, "m.rtk", "RTK", false},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte(c.text), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := c.kind.Check("--out", path); (err == nil) != c.replaced {
			t.Errorf("%s with %q: got %v", c.name, c.text, err)
		}
		if c.kind.Check("--out", path, "", filepath.Dir(path)+"/./"+c.name) == nil {
			t.Errorf("%s may be replaced though it is an input", c.name)
		}
	}
}
