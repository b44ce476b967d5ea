package props_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// A rule of one's own can look across nodes. This one sets a budget for the peeker's advantage: no client may show a pawn
// as hidden behind a corner for long after it has come out on the server.
func ExampleMatch() {
	const corner, budget = 300, 100 * time.Millisecond
	peek := props.Rule{
		Name: "peek",
		Watch: func(s props.Subject) props.Judge {
			if s.Role != sim.Simulated {
				return nil
			}
			return func(_, row *sim.Row) *sim.Finding {
				for past := range s.Match.ServerPath(row.Entity, row.Time-time.Second) {
					if late := row.Time - past.Time; past.Pos.X > corner && row.Seen().X <= corner && late > budget {
						return &sim.Finding{Kind: "seen late", Message: "it is still hidden", Size: (late - budget).Seconds(), Unit: "s"}
					}
				}
				return nil
			}
		},
	}

	game := reference.Game()
	sc, err := scenario.Parse("peek.toml", []byte(`
		seconds = 1.5
		box = [{min = [-900, -900, -20], max = [2000, 900, 0]}]
		player = [
			{name = "peeker", at = [0, 0, 2.15], script = [{time = 0, forward = 1}]},
			{name = "near", at = [0, 300, 2.15], link = {delay_ms = 20}},
			{name = "far", at = [0, 600, 2.15], link = {delay_ms = 200}},
		]`), game)
	if err != nil {
		log.Fatal(err)
	}
	report, err := props.Run(context.Background(), game, sc, props.Options{Rules: []props.Rule{peek}, Only: []string{"peek"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		fmt.Println(f.Node, "sees", f.Entity, "late")
	}
	// Output: far sees peeker late
}

func TestAUsersRuleSeesTheWholeMatch(t *testing.T) {
	asked := false
	look := func(m props.Match, row *sim.Row) {
		if row.Node != "b" || row.Entity != "a" || row.Tick != 50 {
			return
		}
		asked = true
		if nodes := m.Nodes(); !slices.Equal(nodes, []string{"a", "b", server}) {
			t.Errorf("nodes = %v", nodes)
		}
		if rows := slices.Collect(m.Rows("b")); len(rows) != 2 || m.Row("b", "a") != row || m.Row("b", "nobody") != nil {
			t.Errorf("b has the rows %v", rows)
		}
		// The tick starts at 50/60 s. News takes 0.1 s, after at most a snapshot interval and a tick of the server.
		if heard, want := m.Heard("b").Seconds(), 50.0/60-0.1-0.05-1.0/60; heard < want-1e-6 || heard > want+1e-6 {
			t.Errorf("b has heard all of before %v s, want %v", heard, want)
		}
		var last sim.Row
		for past := range m.ServerPath("a", 0) {
			if past.Time <= last.Time {
				t.Errorf("%v comes after %v", past.Time, last.Time)
			}
			last = *past
		}
		if latest := m.Row(server, "a"); last.Tick != latest.Tick || last.Pos != latest.Pos {
			t.Errorf("the path ends with %+v, and the server's row is %+v", last, latest)
		}
	}
	rule := props.Rule{Name: "look", Watch: func(s props.Subject) props.Judge {
		return func(_, row *sim.Row) *sim.Finding {
			look(s.Match, row)
			return nil
		}
	}}
	story{scenario: field(1) + player(run) + watcher + "link = {delay_ms = 100}\n"}.judge(t, props.Options{Rules: []props.Rule{rule}, Only: []string{"look"}})
	if !asked {
		t.Error("the rule never saw that row")
	}
}
