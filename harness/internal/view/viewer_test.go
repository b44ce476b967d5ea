package view

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/retick/retick/harness/internal/browsertest"
)

func show(t testing.TB, b *browsertest.Browser, p *Page, fragment string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	if _, err := p.Save(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	b.Open(t, path, fragment)
}

// TestInABrowser is the one quick look at the page. The rest are under the tag long.
func TestInABrowser(t *testing.T) {
	b := browsertest.Chromium(t)
	b.Resize(t, 800, 600)
	testEveryCorrection(t, b)
}

func testEveryCorrection(t *testing.T, b *browsertest.Browser) {
	show(t, b, inspect(t, "testdata/two-corrections.toml"), "")
	b.Shows(t, "#verdict", "ok")
	for _, player := range []string{"a", "b", "a"} {
		b.Press(t, "c")
		b.Shows(t, `#corrections [aria-pressed="true"]`, player+" #1", "a server event: impulse")
		if chosen := b.Texts(t, `#copies [aria-pressed="true"] .dim`); !slices.Equal(chosen, []string{"autonomous"}) {
			t.Errorf("at %s's correction, the copy chosen is %q", player, chosen)
		}
		b.Shows(t, "#inspector thead th:nth-child(2)", player)
	}
}
