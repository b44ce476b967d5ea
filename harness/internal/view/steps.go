package view

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// A short match is traced whole, and a longer one around its first findings.
const (
	shortMatch    = 5000 // rows
	tracedFoci    = 10
	traceReach    = 250 * time.Millisecond
	maxLinesNear  = 20_000
	maxLinesFar   = 15_000
	maxLinesATick = 120
)

// tickSteps is what the main run's code did to one entity in one tick.
type tickSteps struct {
	Node   string `json:"node"`
	Entity string `json:"entity"`
	Tick   int64  `json:"tick"`
	Lines  []step `json:"lines"`
	// More counts the lines left out.
	More int `json:"more,omitempty"`
}

type step struct {
	Step   string `json:"step"`
	Text   string `json:"text"`
	Values string `json:"values,omitempty"`
	Repeat bool   `json:"repeat,omitempty"`
	Sweep  *sweep `json:"sweep,omitempty"`
}

type sweep struct {
	From point `json:"from"`
	To   point `json:"to"`
	End  point `json:"end"`
	// Shape is what was hit, at Point.
	Shape  string `json:"shape,omitempty"`
	Point  point  `json:"point"`
	Normal point  `json:"normal"`
}

// tracer hands out one trace a tick, and files each when the next is asked for.
type tracer struct {
	page  *Page
	plan  plan
	whole bool

	trace sim.Trace
	node  string
	tick  int64
	near  bool
	// lines counts those filed, by whether they are near a finding.
	lines map[bool]int
	filed []tickSteps
}

func (p *Page) steps(ctx context.Context, rows int64) ([]tickSteps, error) {
	t := &tracer{page: p, plan: plan{foci: p.foci(tracedFoci), reach: traceReach}, whole: rows <= shortMatch, lines: map[bool]int{}}
	foci := t.plan.foci
	if len(p.Runs) == 0 || p.Runs[0].Explain == nil || !t.whole && len(foci) == 0 {
		return nil, nil
	}
	options := replay.Options{From: p.From, To: p.To, Trace: t.next}
	if !t.whole {
		options.From, options.To = max(0, foci[0]-traceReach), foci[len(foci)-1]+traceReach
	}
	type tickID struct {
		node string
		tick int64
	}
	void := map[tickID]bool{}
	err := p.Runs[0].Explain(ctx, options, func(node string, tick int64) { void[tickID{node, tick}] = true })
	// A tick that failed may still be running, and adding to its trace. The page is of use without the rest.
	if err == nil {
		t.file()
	}
	return slices.DeleteFunc(t.filed, func(s tickSteps) bool { return void[tickID{s.Node, s.Tick}] }), ctx.Err()
}

func (t *tracer) next(node string, frame sim.Frame) *sim.Trace {
	t.file()
	t.node, t.tick, t.near = node, frame.Tick, t.plan.near(frame.End)
	wanted := t.near && t.lines[true] < maxLinesNear || t.whole && t.lines[false] < maxLinesFar
	if !wanted || !t.page.covers(frame.End) {
		return nil
	}
	return &t.trace
}

func (t *tracer) file() {
	first := len(t.filed)
	for _, line := range t.trace.Lines {
		if !t.whole && !t.page.blames(line.Entity) {
			continue
		}
		at := first + slices.IndexFunc(t.filed[first:], func(s tickSteps) bool { return s.Entity == line.Entity })
		if at < first {
			at, t.filed = len(t.filed), append(t.filed, tickSteps{Node: t.node, Entity: line.Entity, Tick: t.tick})
		}
		if steps := &t.filed[at]; len(steps.Lines) == maxLinesATick {
			steps.More++
		} else {
			steps.Lines = append(steps.Lines, stepOf(line))
			t.lines[t.near]++
		}
	}
	t.trace = sim.Trace{Lines: t.trace.Lines[:0]}
}

func stepOf(line sim.TraceLine) step {
	values := make([]string, len(line.Values))
	for i, f := range line.Values {
		if !f.IsText {
			f.Text = strconv.FormatFloat(f.Number, 'g', 6, 64)
		}
		values[i] = f.Name + "=" + f.Text
	}
	s := step{Step: clip(line.Step), Text: clip(line.Text), Values: clip(strings.Join(values, " ")), Repeat: line.Repeat}
	if w := line.Sweep; w != nil && allFinite(w.From, w.To, w.End, w.Point, w.Normal) {
		s.Sweep = &sweep{pointOf(w.From), pointOf(w.To), pointOf(w.End), clip(w.Shape), pointOf(w.Point), pointOf(w.Normal)}
	}
	return s
}

func allFinite(points ...geom.Vec3) bool {
	return !slices.ContainsFunc(points, func(p geom.Vec3) bool { return !p.IsFinite() })
}
