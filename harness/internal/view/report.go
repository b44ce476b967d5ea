package view

import (
	"context"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/internal/atomicfile"
)

// maxPages bounds the time and the disk that a report takes when everything fails.
const maxPages = 100

const indexName = "index.html"

// Report is a folder of pages with an index.
type Report struct {
	// Title and Summary head the index, and Table follows them.
	Title, Summary string
	Table          [][]string
	Entries        []Entry

	dir   string
	names map[string]bool
}

// Entry is one item of an index.
type Entry struct {
	Name string
	// Status is a word or two, and Failed says whether it is bad news.
	Status   string
	Failed   bool
	Notes    []string
	Findings finding.List
	// File is its page, if it has one.
	File string
}

// NewReport makes the folder, so that a bad one is refused before the work that is to fill it. An empty name gives nil.
func NewReport(dir string) (*Report, error) {
	if dir == "" {
		return nil, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("--report: %w", err)
	}
	if err := output.Index.Check("--report", filepath.Join(dir, indexName)); err != nil {
		return nil, err
	}
	return &Report{dir: dir, names: map[string]bool{}}, nil
}

// Add lists an entry with the page that save writes to a path. If that fails the index says so, and so does the error.
func (r *Report) Add(e Entry, save func(path string) error) (err error) {
	if len(r.names) == maxPages {
		e.Notes = append(e.Notes, fmt.Sprintf("No page: a report has at most %d.", maxPages))
	} else {
		e.File = r.fileFor(e.Name)
		if err = save(filepath.Join(r.dir, e.File)); err != nil {
			e.File, e.Notes = "", append(e.Notes, "No page: "+err.Error())
			err = fmt.Errorf("the report's page for %s: %w", e.Name, err)
		}
	}
	r.Entries = append(r.Entries, e)
	return err
}

// AddSource is Add for a page that judges a source again. The entry's first finding leads, and is kept even if it
// doesn't show a second time.
func (r *Report) AddSource(ctx context.Context, e Entry, open func() (*source.Source, error)) error {
	return r.Add(e, func(path string) error {
		src, err := open()
		if err != nil {
			return err
		}
		defer src.Close()
		first := e.Findings[0]
		page, err := Inspect(ctx, src, nil, job.ViewOptions{Command: first.Command})
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(page.Findings, func(f finding.Finding) bool { return f.Signature() == first.Signature() }); at < 0 {
			page.Findings = slices.Insert(page.Findings, 0, first)
		} else {
			page.Findings[0], page.Findings[at] = page.Findings[at], page.Findings[0]
		}
		_, err = page.Save(ctx, path)
		return err
	})
}

// AddPage is Add for a page that is at hand.
func (r *Report) AddPage(ctx context.Context, e Entry, p *Page) error {
	return r.Add(e, func(path string) error {
		_, err := p.Save(ctx, path)
		return err
	})
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// fileFor returns a name that is new in this report, and safe on any system. The prefix keeps it from being the
// index's, or a device's on Windows.
func (r *Report) fileFor(name string) string {
	const longest = 80
	stem := notInFileName.ReplaceAllString(strings.ToLower(strings.TrimSuffix(name, ".toml")), "-")
	stem = strings.TrimSuffix("view-"+strings.Trim(stem[max(0, len(stem)-longest):], "-"), "-")
	file := stem + ".html"
	for n := 2; r.names[file]; n++ {
		file = fmt.Sprintf("%s-%d.html", stem, n)
	}
	r.names[file] = true
	return file
}

// Finish writes the index, and returns its path.
func (r *Report) Finish() (string, error) {
	index, err := template.New("index").Parse(asset("index.html"))
	if err != nil {
		return "", err
	}
	var body strings.Builder
	if err := index.Execute(&body, r); err != nil {
		return "", err
	}
	path := filepath.Join(r.dir, indexName)
	return path, atomicfile.WriteBytes(path, []byte(document(r.Title, body.String(), "")))
}
