// Package view writes a match as one HTML page that needs no server and no network.
//
// A page holds its script and four parts, each gzipped and in base64: the manifest, which is JSON; the level's
// triangles; the rows that it opens with; and the rest. All but the manifest are columns of numbers that it points into.
// The script's modules are in _web, where data.js reads what this package writes. They are plain JavaScript with JSDoc
// types, joined when a page is written, so there is no build step. _web/check.sh checks their types and lints them.
package view

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"time"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Page is what there is to show.
type Page struct {
	Title string
	Game  *sim.Game
	// Scenario gives the level and the shapes. It may be nil.
	Scenario *sim.Scenario
	Runs     []Run
	Findings finding.List
	// From and To bound the rows shown. A To of zero means the end.
	From, To time.Duration
	// The notes also say what the page leaves out.
	job.Remarks
	// Table has a line of headings, then a line for each variant.
	Table [][]string
	Audit *fuzz.Audit
	// Index is the address of the report that the page is part of, if any.
	Index string

	verdict     *verdict
	corrections []correction
	skipped     []*skipped
	expected    map[place]*expected

	// budget replaces the usual one in tests.
	budget *budget
}

// place tells a finding from the others of its match.
type place struct {
	rule, kind, node, entity string
	time                     time.Duration
}

func placeOf(f sim.Finding) place { return place{f.Rule, f.Kind, f.Node, f.Entity, f.Time} }

// Part is what a run is to the page.
type Part string

// The parts. A ghost is compared with the main run, and the variants with each other.
const (
	Main    Part = "main"
	Ghost   Part = "ghost"
	Variant Part = "variant"
)

// Run is one playing of the match.
type Run struct {
	Name string `json:"name"`
	Part Part   `json:"part"`
	// Play gives the entries in order of time, the same ones at each call.
	Play func(context.Context, replay.Options, recorder.Sink) error `json:"-"`
	// Explain, if set, runs the ticks again under the options' trace, and calls void for each that came out otherwise.
	Explain func(ctx context.Context, options replay.Options, void func(node string, tick int64)) error `json:"-"`
}

// manifest is the page's JSON. The types in data.js describe it to the script.
type manifest struct {
	Title       string         `json:"title"`
	Index       string         `json:"index,omitempty"`
	Verdict     *verdict       `json:"verdict,omitempty"`
	Warnings    []string       `json:"warnings,omitempty"`
	Notes       []string       `json:"notes,omitempty"`
	Corrections []correction   `json:"corrections,omitempty"`
	Skipped     []*skipped     `json:"skipped,omitempty"`
	Findings    []shownFinding `json:"findings,omitempty"`
	Table       [][]string     `json:"table,omitempty"`
	Stage       *stage         `json:"stage"`
	Runs        []Run          `json:"runs,omitempty"`
	Tracks      []*track       `json:"tracks,omitempty"`
	Strings     []string       `json:"strings,omitempty"`
	Links       []*linkSeries  `json:"links,omitempty"`
	Steps       []tickSteps    `json:"steps,omitempty"`
}

// shownFinding has a finding's values as the terminal prints them.
type shownFinding struct {
	Finding  finding.Finding `json:"finding"`
	Want     string          `json:"want"`
	Got      string          `json:"got"`
	Excess   string          `json:"excess,omitempty"`
	Expected *expected       `json:"expected,omitempty"`
}

// Save writes the page to a file, all or nothing.
func (p *Page) Save(ctx context.Context, path string) (summary *job.Page, err error) {
	err = atomicfile.Write(path, func(w io.Writer) error {
		summary, err = p.Write(ctx, w)
		return err
	})
	return summary, err
}

// Write plays the runs, as often as it takes to make them fit, and writes the page.
func (p *Page) Write(ctx context.Context, w io.Writer) (*job.Page, error) {
	traits, err := source.Traits(p.Game, p.Scenario)
	if err != nil {
		return nil, err
	}
	m := &manifest{Title: p.Title, Index: p.Index, Verdict: p.verdict, Corrections: p.corrections, Skipped: p.skipped, Table: p.Table, Runs: p.Runs}
	for _, f := range p.Findings {
		want, got := finding.Contrast(f.Want, f.Got)
		m.Findings = append(m.Findings, shownFinding{f, want, got, f.Excess(), p.expected[placeOf(f.Finding)]})
	}
	var level []byte
	m.Stage, level = p.stage(traits)
	level = compress(level)
	c, err := p.fit(ctx, traits.Shape, len(level))
	if err != nil {
		return nil, err
	}
	if c.rows == 0 && len(p.Findings) == 0 && p.Audit == nil {
		return nil, fmt.Errorf("%s has no rows to show%s", p.Title, p.window())
	}
	if m.Steps, err = p.steps(ctx, c.rows); err != nil {
		return nil, err
	}
	m.Tracks, m.Strings, m.Links = c.tracks, c.strings, c.links
	notes := slices.Concat(p.Notes, m.Stage.notes, c.notes())
	m.Warnings, m.Notes = p.Warnings, notes
	size, err := writeHTML(w, m, level, c.packed, c.packedLater)
	summary := &job.Page{Bytes: size, Rows: c.rows, Kept: c.kept, Remarks: job.Remarks{Warnings: p.Warnings, Notes: notes}}
	for _, f := range p.Findings {
		summary.Findings = append(summary.Findings, f.Finding)
	}
	if len(p.Runs) > 1 {
		summary.Ghost = p.Runs[1].Name
	}
	return summary, err
}

func (p *Page) window() string {
	if p.From == 0 && p.To == 0 {
		return ""
	}
	return " between --from and --to"
}

func (p *Page) covers(t time.Duration) bool {
	return (p.From == 0 || p.From <= t) && (p.To == 0 || t <= p.To)
}

// Narrow keeps the page to a stretch of the match.
func (p *Page) Narrow(from, to time.Duration) {
	p.From, p.To = from, to
	all := len(p.Findings)
	p.Findings = slices.DeleteFunc(p.Findings, func(f finding.Finding) bool { return f.Node != "" && !p.covers(f.Time) })
	if left := all - len(p.Findings); left > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("Left out: %s at other times.", finding.Count(left, "finding")))
	}
}

// Include makes sure that the page shows a finding that a job made of the same match, even one that didn't show a second
// time. Where it did, the job may know more of its cause.
func (p *Page) Include(f finding.Finding) {
	i := slices.IndexFunc(p.Findings, func(own finding.Finding) bool {
		return own.Rule == f.Rule && own.Node == f.Node && own.Entity == f.Entity && own.Tick == f.Tick && (own.Kind == f.Kind || f.Rule == ruleDiff)
	})
	if i >= 0 {
		p.Findings[i] = f
		return
	}
	p.Findings, p.verdict.Word = slices.Insert(p.Findings, 0, f), "FAIL"
	p.Notes = append(p.Notes, "The finding of "+f.Rule+" is the job's: the match as played here doesn't show it.")
}

// Fragment returns the end of an address at which a page opens at a finding. address.js reads it.
func Fragment(f sim.Finding) string {
	if f.Node == "" {
		return ""
	}
	return "#" + url.Values{"tick": {fmt.Sprint(f.Tick)}, "entity": {f.Entity}, "node": {f.Node}, "finding": {f.Signature()}}.Encode()
}

// survive lets a run end in a crash: the rows until then are what there is to see.
func survive(err error) error {
	if crash := (*replay.Crash)(nil); errors.As(err, &crash) {
		return nil
	}
	return err
}
