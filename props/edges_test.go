package props_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
)

// edge is a fault of a given size, planted in the rows of a sound match, and the two sizes between which a rule must begin
// to report it.
type edge struct {
	name, scenario string
	plant          func(size float64) func(*sim.Row)
	// declare changes the traits that the checker is told.
	declare func(size float64, traits *sim.Traits)
	// stage takes the place of scenario where it is the cause of an allowance that has the size, and not the fault.
	stage func(size float64) string
	// told is text that the checker's scenario has in place of played.
	played, told string
	kind         string
	inside, past float64
}

func tryEdges(t *testing.T, rule string, edges []edge) {
	t.Helper()
	for _, e := range edges {
		t.Run(e.name, func(t *testing.T) {
			at := func(size float64) *props.Report {
				s := story{scenario: e.scenario}
				if e.stage != nil {
					s.scenario = e.stage(size)
				}
				if e.played != "" {
					s.told = strings.Replace(s.scenario, e.played, e.told, 1)
				}
				if e.plant != nil {
					s.tamper = e.plant(size)
				}
				if e.declare != nil {
					s.declare = func(traits *sim.Traits) { e.declare(size, traits) }
				}
				return s.judge(t, props.Options{Only: []string{rule}, AllRules: true})
			}
			if report := at(e.inside); !report.Passed() || outcome(report, rule).Status != props.Passed {
				t.Errorf("at %v the rule is %+v: %v", e.inside, outcome(report, rule), report.Findings)
			}
			report := at(e.past)
			if !slices.ContainsFunc(report.Findings, func(f sim.Finding) bool { return f.Kind == e.kind && f.Unit != "" && f.Size > 0 }) {
				t.Errorf("at %v there is no %q with a size: %+v", e.past, e.kind, report.Findings)
			}
		})
	}
}

// during plants a change of a size in the rows of "a" on one node.
func during(node string, from, to int64, change func(row *sim.Row, size float64)) func(float64) func(*sim.Row) {
	return func(size float64) func(*sim.Row) {
		return on(node, from, to, func(row *sim.Row) { change(row, size) })
	}
}

// whenever plants a change that is either there or not: with a size of 1, or of 0.
func whenever(tamper func(*sim.Row)) func(float64) func(*sim.Row) {
	return func(size float64) func(*sim.Row) {
		if size == 0 {
			return func(*sim.Row) {}
		}
		return tamper
	}
}

// moved shifts a row, with what is shown of it and the points on its way.
func moved(row *sim.Row, x, y float64) {
	shift(x, y, 0)(row)
	row.Via = slices.Clone(row.Via)
	for i := range row.Via {
		row.Via[i].X, row.Via[i].Y = row.Via[i].X+x, row.Via[i].Y+y
	}
	if row.Has.All(sim.HasShown) {
		row.Shown.X, row.Shown.Y = row.Shown.X+x, row.Shown.Y+y
	}
}
