package report

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/view"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/props/fuzz"
)

// maxFolder bounds the time and the disk that a report takes when everything fails. No page is begun past it.
const maxFolder = 300_000_000

const indexName = "index.html"

// Folder is a triage page, and a viewer's page for each case that failed.
type Folder struct {
	dir   string
	names map[string]bool
	links []link
	bytes atomic.Int64
}

// link leads to a page that is about no one finding.
type link struct{ File, Name, About string }

// Cases says how to play the failed cases of a job again.
type Cases struct {
	// Open opens the case of a failure. It is called from several goroutines, and the caller closes the source.
	Open func(context.Context, Failure) (*source.Source, error)
	// Ghost, if set, gives another build's rows of a case that differs from it, within Tolerances.
	Ghost      func(context.Context, *source.Source) (ghost *source.Source, release func(), err error)
	Tolerances map[string]float64
}

// NewFolder makes the folder, so that a bad one is refused before the work that is to fill it. An empty name gives nil.
func NewFolder(dir string) (*Folder, error) {
	if dir == "" {
		return nil, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("--report: %w", err)
	}
	if err := output.Index.Check("--report", filepath.Join(dir, indexName)); err != nil {
		return nil, err
	}
	return &Folder{dir: dir, names: map[string]bool{}}, nil
}

// AddPage writes a page of the job as a whole, such as an audit's, to which the index will link.
func (f *Folder) AddPage(ctx context.Context, name, about string, p *view.Page) error {
	file := f.fileFor(name)
	p.Index = indexName
	if _, err := p.Save(ctx, filepath.Join(f.dir, file)); err != nil {
		return fmt.Errorf("the report's page for %s: %w", name, err)
	}
	f.links = append(f.links, link{file, name, about})
	return nil
}

// Write writes the pages of the failed cases, the worst first, and then the index, whose path it returns. If a page
// fails, the index says so in its place and so does the error.
func (f *Folder) Write(ctx context.Context, j *Job, cases Cases) (index string, _ error) {
	groups := groupsOf(j.Failures)
	var names []string
	byCase := map[string][]*member{}
	for _, g := range groups {
		for _, m := range g.Members {
			if byCase[m.Case] == nil {
				names = append(names, m.Case)
			}
			byCase[m.Case] = append(byCase[m.Case], m)
		}
	}
	var pages errgroup.Group
	pages.SetLimit(runtime.GOMAXPROCS(0))
	failures := make([]error, len(names))
	for i, name := range names {
		file := f.fileFor(name)
		pages.Go(func() error {
			failures[i] = f.addCase(ctx, file, byCase[name], cases)
			return nil
		})
	}
	_ = pages.Wait() // each page has its own error
	page, err := triagePage(j, groups, f.links)
	if err != nil {
		return "", err
	}
	index = filepath.Join(f.dir, indexName)
	if err := atomicfile.WriteBytes(index, []byte(page)); err != nil {
		return "", err
	}
	return index, cmp.Or(failures...)
}

// addCase gives the members, which are all of one case, their page and pictures, or else the reason why they have none.
func (f *Folder) addCase(ctx context.Context, file string, members []*member, cases Cases) (err error) {
	var why string
	switch {
	case members[0].Rule == source.ProfileRule: // it is about no match
	case f.bytes.Load() > maxFolder:
		why = fmt.Sprintf("No page: a report stops at %d MB.", maxFolder/1_000_000)
	default:
		if err = f.writeCase(ctx, file, members, cases); err != nil {
			why, err = "No page: "+err.Error(), fmt.Errorf("the report's page for %s: %w", members[0].Case, err)
		}
	}
	text := cmp.Or(members[0].Scenario, scenarioText(fileOf(members[0].Case)))
	for _, m := range members {
		if m.NoPage = why; len(text) <= maxScenario {
			m.Text = text
		}
	}
	return err
}

func (f *Folder) writeCase(ctx context.Context, file string, members []*member, cases Cases) error {
	src, err := cases.Open(ctx, members[0].Failure)
	if err != nil {
		return err
	}
	defer src.Close()
	var ghost *source.Source
	if cases.Ghost != nil && slices.ContainsFunc(members, func(m *member) bool { return m.Rule == fuzz.RuleDiff }) {
		var release func()
		if ghost, release, err = cases.Ghost(ctx, src); err != nil {
			return err
		}
		defer release()
	}
	page, err := view.Inspect(ctx, src, ghost, job.ViewOptions{Command: members[0].Command, Tolerances: cases.Tolerances})
	if err != nil {
		return err
	}
	page.Index = indexName
	for _, m := range members {
		page.Include(m.Finding)
		if m.picture, err = page.Picture(ctx, m.Finding.Finding); err != nil {
			return err
		}
	}
	saved, err := page.Save(ctx, filepath.Join(f.dir, file))
	if err != nil {
		return err
	}
	f.bytes.Add(saved.Bytes)
	for _, m := range members {
		m.Page = file + view.Fragment(m.Finding.Finding)
	}
	return nil
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// fileFor returns a name that is new in this report, and safe on any system. The prefix keeps it from being the
// index's, or a device's on Windows.
func (f *Folder) fileFor(name string) string {
	const longest = 80
	stem := notInFileName.ReplaceAllString(strings.ToLower(strings.TrimSuffix(name, ".toml")), "-")
	stem = strings.TrimSuffix("view-"+strings.Trim(stem[max(0, len(stem)-longest):], "-"), "-")
	file := stem + ".html"
	for n := 2; f.names[file]; n++ {
		file = fmt.Sprintf("%s-%d.html", stem, n)
	}
	f.names[file] = true
	return file
}
