package view

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// The limits of what thinning can't reduce.
const (
	maxTracks  = 1024
	maxColumns = 128
	maxText    = 400
)

// track is one node's copy of one entity, in one run.
type track struct {
	Run     int       `json:"run"`
	Node    string    `json:"node"`
	Entity  string    `json:"entity"`
	Role    sim.Role  `json:"role"`
	Rows    int       `json:"rows"`
	Columns []*column `json:"columns"`
	// Later puts its columns in the part that the page unpacks once it has been drawn.
	Later bool `json:"later,omitempty"`

	byName map[columnID]*column
	marker marker
	depth  func(*sim.Row) float64
	// seen counts its rows, kept or not, and marked is the stride in which one was last kept for its marks.
	seen, marked int
}

type trackID struct {
	run          int
	node, entity string
}

type columnID struct {
	name string
	text bool
}

// capture is the sink that turns runs into columns, under one plan.
type capture struct {
	page   *Page
	shape  sim.Shape
	plan   plan
	limits budget

	run   int
	meter *linkMeter
	links []*linkSeries

	tracks   []*track
	byID     map[trackID]*track
	strings  []string
	stringAt map[string]int
	fields   sim.Fields

	// Of all rows, the plan keeps some, of which some are near a finding. Only those within the budget are stored.
	rows, kept, keptNear, stored int64
	bytes, textBytes             int
	lostTracks, lostColumns      bool
	packed, packedLater          []byte
}

func newCapture(p *Page, shape sim.Shape, plan plan, limits budget) *capture {
	return &capture{page: p, shape: shape, plan: plan, limits: limits, byID: map[trackID]*track{}, stringAt: map[string]int{}}
}

// Write implements [recorder.Sink]. Past the budget it only counts, to learn how much thinning is needed.
func (c *capture) Write(e *recorder.Entry) error {
	if c.run == 0 {
		c.meter.add(e)
	}
	for i := range e.Rows {
		if c.rows++; c.plan.exact && c.rows > c.limits.exactRows {
			return errTooLongForExact
		}
		row := &e.Rows[i]
		t, near := c.trackOf(row), c.plan.near(row.Time)
		if t == nil || !t.keeps(row, c.plan.stride, near) {
			continue
		}
		if c.kept++; near {
			c.keptNear++
		}
		if c.bytes <= c.limits.raw {
			c.store(t, row, near || c.plan.exact)
		}
	}
	return nil
}

// keeps also takes the first marked row of each stride. The marks of the rest move to the next row kept.
func (t *track) keeps(row *sim.Row, stride int, near bool) bool {
	marked, at := t.marker.see(row), t.seen
	t.seen++
	if marked && t.marked != at/stride+1 {
		t.marked = at/stride + 1
		return true
	}
	return near || at%stride == 0
}

// trackOf returns nil past the limit, but for an entity that has a finding.
func (c *capture) trackOf(row *sim.Row) *track {
	id := trackID{c.run, row.Node, row.Entity}
	if t := c.byID[id]; t != nil {
		return t
	}
	if len(c.tracks) >= maxTracks*(c.run+1)/len(c.page.Runs) &&
		(len(c.tracks) >= 2*maxTracks || !c.page.blames(row.Entity)) {
		c.lostTracks = true
		return nil
	}
	t := &track{Run: c.run, Node: row.Node, Entity: row.Entity, Role: row.Role, byName: map[columnID]*column{}}
	t.depth = depthGauge(c.page.Scenario, c.shape, row.Entity)
	c.byID[id], c.tracks = t, append(c.tracks, t)
	return t
}

func (p *Page) blames(entity string) bool {
	return slices.ContainsFunc(p.Findings, func(f finding.Finding) bool { return f.Entity == entity })
}

func (c *capture) store(t *track, row *sim.Row, exact bool) {
	plain := *row
	plain.Via = nil
	c.fields = append(c.fields[:0], sim.Number("time", finding.Seconds(row.Time)), sim.Number("tick", float64(row.Tick)),
		sim.Number("marks", float64(t.marker.take())))
	c.fields = appendDepth(c.fields, t.depth, row)
	if exact {
		c.fields = rowfield.Append(c.fields, row)
	} else {
		c.fields = rowfield.Append(c.fields, &plain)
	}
	for _, f := range c.fields {
		col := c.columnOf(t, f)
		if col == nil {
			continue
		}
		if f.IsText && f.Name == "via" && !exact {
			f.Text = roundedPath(row.Via)
		}
		if f.IsText {
			f.Number = float64(c.intern(f.Text))
		}
		c.bytes += col.set(t.Rows, f.Number, exact)
	}
	t.Rows++
	c.stored++
}

func (c *capture) columnOf(t *track, f sim.Field) *column {
	id := columnID{f.Name, f.IsText}
	col := t.byName[id]
	if col != nil {
		return col
	}
	if len(t.Columns) == maxColumns {
		c.lostColumns = true
		return nil
	}
	col = &column{Name: clip(f.Name), Scale: scaleOf(f), Text: f.IsText}
	t.byName[id], t.Columns = col, append(t.Columns, col)
	return col
}

func scaleOf(f sim.Field) float64 {
	if f.IsText {
		return 1
	}
	switch group, _, _ := strings.Cut(f.Name, "."); group {
	case "tick", "marks", "move", "ran", "dropped", "cut":
		return 1
	case "pos", "shown", "vel", "spin", "height", "cap", "depth", "correction":
		return 100
	case "time":
		return 1e9
	case "dt", "base_time":
		return 1e6
	}
	return 1e4
}

func (c *capture) intern(text string) int {
	text = clip(text)
	at, known := c.stringAt[text]
	if !known {
		const overhead = 32 // of a string in a map, which a tiny one must pay for too
		at, c.stringAt[text], c.strings = len(c.strings), len(c.strings), append(c.strings, text)
		c.bytes, c.textBytes = c.bytes+len(text)+overhead, c.textBytes+len(text)*3/4
	}
	return at
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}

// roundedPath writes points as the field via has them, but to a hundredth.
func roundedPath(points []geom.Vec3) string {
	var text []byte
	for _, p := range points {
		for i, x := range [...]float64{p.X, p.Y, p.Z} {
			text = append(strconv.AppendFloat(text, math.Round(x*100)/100, 'g', -1, 64), ",,;"[i])
		}
	}
	return strings.TrimSuffix(string(text), ";")
}

// notes say what the plan and the limits left out.
func (c *capture) notes() (notes []string) {
	where := ""
	if len(c.plan.foci) > 0 {
		where = fmt.Sprintf(", except within %.3g s of a finding", c.plan.reach.Seconds())
	}
	switch {
	case c.plan.stride > 1:
		notes = append(notes, fmt.Sprintf("Thinned to one tick in %d, with positions rounded to 0.01 cm%s. "+
			"For every tick of a stretch, use view with --from and --to.", c.plan.stride, where))
	case !c.plan.exact:
		notes = append(notes, "Every tick is here, with positions rounded to 0.01 cm"+where+".")
	}
	if c.lostTracks {
		notes = append(notes, fmt.Sprintf("Only %s copies of entities are shown: the first, and those with findings.",
			finding.Grouped(int64(len(c.tracks)))))
	}
	if c.lostColumns {
		notes = append(notes, fmt.Sprintf("Only the first %d fields of each entity are shown.", maxColumns))
	}
	return notes
}
