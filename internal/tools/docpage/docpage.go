// Package docpage helps the tests that generate pages of the manual from the code.
package docpage

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
)

// Page is Markdown that is being written.
type Page struct{ strings.Builder }

// New starts a page with its title, and says which test makes it from what.
func New(t testing.TB, title, source, pkg string) *Page {
	p := new(Page)
	fmt.Fprintf(p, "# %s\n\n<!-- Generated from %s by: GOLDIE_UPDATE=1 go test %s -run %s -->\n", title, source, pkg, t.Name())
	return p
}

// Paragraph adds a block of text, such as a heading or a sentence.
func (p *Page) Paragraph(format string, args ...any) { fmt.Fprintf(p, "\n"+format+"\n", args...) }

// Table adds a table, without the columns that are empty in every row.
func (p *Page) Table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	used, rule := make([]bool, len(header)), make([]string, len(header))
	for _, row := range rows {
		for i, cell := range row {
			used[i], rule[i] = used[i] || cell != "", "---"
		}
	}
	p.WriteString("\n")
	for _, row := range append([][]string{header, rule}, rows...) {
		for i, cell := range row {
			if used[i] {
				p.WriteString(strings.TrimRight("| "+strings.ReplaceAll(cell, "|", `\|`), " ") + " ")
			}
		}
		p.WriteString("|\n")
	}
}

// Check fails the test unless the file holds the page. Under goldie's update switch it writes the file first. goldie
// itself is not used, since its -clean would delete the folder.
func (p *Page) Check(t testing.TB, path string) {
	t.Helper()
	if update, _ := strconv.ParseBool(os.Getenv("GOLDIE_UPDATE")); update {
		if err := os.WriteFile(path, []byte(p.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	kept, err := os.ReadFile(path)
	if err != nil {
		t.Errorf("%v; run this test with GOLDIE_UPDATE=1", err)
	} else if strings.ReplaceAll(string(kept), "\r\n", "\n") != p.String() {
		t.Errorf("%s is out of date; run this test with GOLDIE_UPDATE=1", path)
	}
}

// Number writes a number as TOML takes it, with an exponent where that saves counting zeros.
func Number(x float64) string {
	plain := strconv.FormatFloat(x, 'f', -1, 64)
	if math.IsInf(x, 0) || !strings.Contains(plain, "00000") {
		return plain
	}
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(x, 'e', -1, 64))
}
