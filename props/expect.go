package props

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/sim"
)

// expectations are a scenario's, in one match.
type expectations struct {
	list []*expectation
	off  bool
	// seen names the first few entities that have rows, each with its node.
	seen []string
}

func newExpectations(scenario *sim.Scenario, only []string, found *findings) *expectations {
	es := &expectations{off: len(only) > 0 && !slices.Contains(only, sim.RuleExpect)}
	for i := 0; !es.off && i < len(scenario.Expects); i++ {
		es.list = append(es.list, &expectation{Expect: &scenario.Expects[i], index: i, findings: found})
	}
	return es
}

// about returns the expectations that read the rows of this row's entity and node.
func (es *expectations) about(row *sim.Row) []*expectation {
	const mostNamed = 4
	if len(es.seen) < mostNamed {
		es.seen = append(es.seen, fmt.Sprintf("%q on %s", row.Entity, row.Node))
	} else if len(es.seen) == mostNamed {
		es.seen = append(es.seen, "more")
	}
	var about []*expectation
	for _, e := range es.list {
		if e.Entity == row.Entity && (e.viewedOn(row) || e.countedOn(row)) {
			about, e.met = append(about, e), e.met || e.viewedOn(row)
		}
	}
	return about
}

// finish judges the windows as wholes. Those of a run that was cut short say nothing.
func (es *expectations) finish(complete bool) Outcome {
	outcome := Outcome{Rule: sim.RuleExpect, Status: Passed}
	switch {
	case es.off:
		outcome.Status, outcome.Reason = Off, "not selected"
	case !complete:
		outcome.Status, outcome.Reason = NotChecked, "the run was cut short"
	}
	for _, e := range es.list {
		if complete {
			e.finish(es.seen)
		}
		outcome.Judged += e.viewed + e.counted
		if e.failed {
			outcome.Status, outcome.Reason = Failed, ""
		}
	}
	return outcome
}

// expectation is one [sim.Expect], with what its window has shown so far.
type expectation struct {
	*sim.Expect
	index    int
	findings *findings
	failed   bool
	// met says that the node has rows of the entity, in the window or not.
	met bool

	// viewed counts the window's rows on the node named, of which last is the newest and peak the highest.
	viewed     int64
	last, peak sim.Row
	travel     float64
	// counted counts the window's rows on the player's own client, of which lastOwn is the newest.
	counted     int64
	lastOwn     sim.Row
	corrections float64
}

func (e *expectation) node() string { return cmp.Or(e.Node, sim.ServerName) }

func (e *expectation) viewedOn(row *sim.Row) bool { return row.Node == e.node() }

func (e *expectation) countedOn(row *sim.Row) bool {
	return e.Corrections != nil && row.Node == e.Entity
}

func (e *expectation) take(t *track) {
	row := t.row
	if row.Time < e.From || e.To != nil && row.Time > *e.To {
		return
	}
	if t.observer != nil && e.viewedOn(row) {
		t.observer.expectation(e.Expect, row)
	}
	if e.failed {
		return
	}
	if e.viewedOn(row) {
		e.view(row)
	}
	if e.countedOn(row) && e.carries(row, sim.HasCorrection) {
		e.count(row)
	}
}

func (e *expectation) view(row *sim.Row) {
	if e.viewed > 0 {
		e.travel += row.Pos.Dist(e.last.Pos)
	}
	if e.viewed == 0 || row.Pos.Z > e.peak.Pos.Z {
		e.peak = *row
	}
	e.viewed++
	e.last = *row

	e.within(row, "x", e.X, row.Pos.X)
	e.within(row, "y", e.Y, row.Pos.Y)
	e.within(row, "z", e.Z, row.Pos.Z)
	if e.Speed != nil && e.carries(row, sim.HasVel) {
		e.within(row, "speed", e.Speed, row.Vel.Flat().Len())
	}
	if e.Mode != "" && e.carries(row, sim.HasMode) && row.Mode != e.Mode {
		e.fail(row, "mode", string(e.Mode), string(row.Mode))
	}
	e.notAbove(row, "peak_z", e.PeakZ, row.Pos.Z)
	e.notAbove(row, "travel", e.Travel, e.travel)
}

func (e *expectation) count(row *sim.Row) {
	e.counted++
	e.lastOwn = *row
	if row.Correction != nil {
		e.corrections++
		e.notAbove(row, "corrections", e.Corrections, e.corrections)
	}
}

func (e *expectation) finish(seen []string) {
	switch {
	case !e.met && len(seen) > 0:
		e.empty(e.node(), "there is none at any time; the rows are of "+strings.Join(seen, ", "))
	case e.viewed == 0:
		e.empty(e.node(), "")
	case e.Corrections != nil && e.counted == 0:
		e.empty(e.Entity, "")
	}
	e.within(&e.peak, "peak_z", e.PeakZ, e.peak.Pos.Z)
	e.within(&e.last, "travel", e.Travel, e.travel)
	e.within(&e.lastOwn, "corrections", e.Corrections, e.corrections)
}

// notAbove fails a total at the row in which it passes its range, since it never comes down again.
func (e *expectation) notAbove(row *sim.Row, key string, want *sim.Range, got float64) {
	if want != nil && got > want.Max {
		e.within(row, key, want, got)
	}
}

func (e *expectation) within(row *sim.Row, key string, want *sim.Range, got float64) {
	if want != nil && !want.Contains(got) {
		e.fail(row, key, shortest(want.Min)+" to "+shortest(want.Max), outside(got, want))
	}
}

func shortest(x float64) string { return sim.Number("", x).Value() }

// outside writes a value briefly, unless rounding would put it inside the range that it missed.
func outside(x float64, r *sim.Range) string {
	if rounded := math.Round(x*1000) / 1000; !r.Contains(rounded) {
		return shortest(rounded)
	}
	return shortest(x)
}

func (e *expectation) carries(row *sim.Row, field sim.RowFields) bool {
	if !row.Has.All(field) {
		e.report(sim.Finding{Kind: "missing field", Message: "the rows have no " + rowfield.Describe(field)}.At(row))
	}
	return row.Has.All(field)
}

func (e *expectation) fail(row *sim.Row, key, want, got string) {
	e.report(sim.Finding{Kind: key, Message: key + " is not as expected", Field: key, Want: want, Got: got}.At(row))
}

func (e *expectation) empty(node, cause string) {
	message := fmt.Sprintf("its window holds no row of %q on %s", e.Entity, node)
	e.report(sim.Finding{Kind: "empty window", Message: message, Cause: cause, Node: node, Entity: e.Entity, Time: e.From})
}

func (e *expectation) report(f sim.Finding) {
	if e.failed {
		return
	}
	place := fmt.Sprintf("expectation %d", e.index+1)
	if e.Line > 0 {
		place = fmt.Sprintf("the expectation at line %d", e.Line)
	}
	e.failed, f.Rule, f.Message = true, sim.RuleExpect, place+": "+f.Message
	e.findings.addExpectation(f)
}
