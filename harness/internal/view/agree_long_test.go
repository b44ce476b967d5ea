//go:build long

package view_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/retick/retick/harness/internal/browsertest"
)

func TestLongPagesAgreeWithTheAPI(t *testing.T) { forGeneratedMatches(t, 100, checkData) }

func TestLongWhatABrowserShowsAgreesWithTheAPI(t *testing.T) {
	b := browsertest.Chromium(t)
	b.Resize(t, 800, 600)
	forGeneratedMatches(t, 20, func(t *testing.T, api told) {
		path := filepath.Join(t.TempDir(), "page.html")
		must(0, os.WriteFile(path, api.page, 0o666))(t)
		b.Open(t, path, "")
		b.Shows(t, ".verdict", api.verdict)
		if len(api.findings) > 0 {
			b.Shows(t, "#findings .card", api.findings[0].Headline(), api.findings[0].Place())
			b.Shows(t, "#clock", fmt.Sprintf("tick %d ", api.findings[0].Tick))
		}
		lines := browsertest.Evaluate[[][]string](t, b, `[...document.querySelectorAll("#corrections button")].map((line) => [...line.children].map((cell) => cell.textContent))`)
		for player, corrections := range api.corrections {
			for _, c := range corrections {
				i := slices.IndexFunc(lines, func(cells []string) bool { return cells[0] == fmt.Sprintf("%s #%d", player, c.Number) })
				if i < 0 {
					t.Fatalf("%s's correction %d is not listed", player, c.Number)
				}
				// The page has three digits.
				size, _ := strconv.ParseFloat(strings.TrimSuffix(lines[i][2], " cm"), 64)
				if math.Abs(size-c.Size) > max(0.0051*c.Size, 1e-4) || lines[i][3] != strings.TrimSuffix(c.Reason+": "+c.Detail, ": ") {
					t.Errorf("the page has %q, and the API %+v", lines[i], c)
				}
				lines = slices.Delete(lines, i, i+1)
			}
		}
		if len(lines) > 0 {
			t.Errorf("only the page has %q", lines)
		}
	})
}
