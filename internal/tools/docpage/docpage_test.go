package docpage

import (
	"os"
	"path/filepath"
	"testing"
)

func TestATableEscapesBarsAndDropsEmptyColumns(t *testing.T) {
	var p Page
	p.Table([]string{"key", "default", "meaning"}, [][]string{{"a|b", "", "one"}, {"c", "", ""}})
	if want := "\n| key | meaning |\n| --- | --- |\n| a\\|b | one |\n| c | |\n"; p.String() != want {
		t.Errorf("got %q, want %q", p.String(), want)
	}
}

type watcher struct {
	testing.TB
	failed bool
}

func (w *watcher) Errorf(string, ...any) { w.failed = true }

func TestAStalePageFailsUntilItIsUpdated(t *testing.T) {
	path, page := filepath.Join(t.TempDir(), "page.md"), New(t, "Title", "nothing", ".")
	if err := os.WriteFile(path, []byte("# Old\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for i, update := range []string{"", "1", ""} {
		t.Setenv("GOLDIE_UPDATE", update)
		w := &watcher{TB: t}
		if page.Check(w, path); w.failed != (i == 0) {
			t.Errorf("check %d failed: %v", i, w.failed)
		}
	}
}

func TestNumber(t *testing.T) {
	for x, want := range map[float64]string{36000: "36000", 1e8: "1e8", -2e10: "-2e10", 0.001: "0.001", 1e-6: "1e-6"} {
		if got := Number(x); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
