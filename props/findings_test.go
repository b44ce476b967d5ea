package props_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// flags is a rule that finds fault with one tick of "a", so that a test can see the circumstance.
func flags(tick int64) props.Options {
	return props.Options{Only: []string{"flag"}, Rules: []props.Rule{{Name: "flag", Watch: func(s props.Subject) props.Judge {
		return func(_, row *sim.Row) *sim.Finding {
			if row.Tick != tick || s.Entity != "a" || s.Node != server {
				return nil
			}
			return &sim.Finding{Message: "flagged"}
		}
	}}}}
}

func TestCircumstances(t *testing.T) {
	jump := "{time = 0.5, jump = true}"
	for _, c := range []struct {
		want, scenario string
		tick           int64
	}{
		{"after-spawn ground", field(1) + player(stand), 5},
		{"ground", field(1) + player(run), 50},
		{"ground", field(1) + playerAt("a", 5, 0, 2.15, stand), 50}, // beside the diagonal of the floor's triangles
		{"ground wall", field(1) + wall + player(run), 50},
		{"corner ground", field(2) + wall + box(-900, 150, 0, 900, 170, 400) + player("{time = 0, forward = 1, yaw = 30}"), 110},
		{"ground slope", crest, 22},
		{"ground ledge", "seconds = 1\n" + box(-900, -900, -20, -15, 900, 0) + playerAt("a", 0, 0, 0, stand), 50},
		{"ground seam", "seconds = 1\n" + box(-900, -900, -20, 0, 900, 0) + box(0, -900, -20, 900, 900, 0) + player(stand), 50},
		{"ceiling ground", field(1) + box(-900, -900, 180, 900, 900, 200) + player(stand), 50},
		{"ground steep", wedge, 100},
		{"ground pawn", field(1) + player(run) + playerAt("b", 200, 0, 2.15, stand), 50},
		{"base ground", "seconds = 1\n" + lift + player(stand), 50},
		{"after-jump air", field(2) + player(jump), 38},
		{"air", field(2) + player(jump), 60},
		{"after-landing ground", field(2) + player(jump), 88},
		{"after-impulse air", field(1) + player(stand) + event(0.5, "impulse = [0, 0, 500]"), 35},
		{"after-teleport air", field(1) + player(stand) + event(0.5, "teleport = [0, 0, 900]"), 35},
		{"ground high-rate", field(1) + player(stand) + "hz = 240\n", 50},
		{"ground low-rate", field(1) + player(stand) + "hz = 10\n", 50},
		{"water", field(1) + box(-900, -900, 0, 900, 900, 900) + "kind = \"water\"\n" + playerAt("a", 0, 0, 300, stand), 50},
	} {
		found := story{scenario: c.scenario}.judge(t, flags(c.tick)).Findings
		if len(found) != 1 || found[0].Circumstance != c.want || found[0].Signature() != "flag/authority" {
			t.Errorf("want %q, got %#v", c.want, found)
		}
	}
}

// blinks jumps ahead by 20, 60 and 30 cm on open ground, and then by 25 cm to a wall. Each is 15 cm more than allowed.
var blinks = madeLog{
	scenario: field(4) + sheet(169.1, 0, 169.1, 900),
	a:        both(since(40, shift(20, 0, 0)), since(90, shift(60, 0, 0)), since(140, shift(30, 0, 0)), since(190, shift(25, 0, 0))),
}

func brief(findings []sim.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.TrimPrefix(f.Signature(), "speed-cap/too-far/authority/")+" "+number(float64(f.Tick))+" "+number(f.Waiver().UpTo))
	}
	return strings.Join(lines, ", ")
}

func TestWaiversAndKnownFindingsHideNothingElse(t *testing.T) {
	all := blinks.judge(t, props.Options{}).Findings
	if got, want := brief(all), "ground/medium 90 45, ground+wall/small 190 10"; got != want {
		t.Fatalf("the worst of each circumstance: got %q, want %q", got, want)
	}
	small := all[0]
	small.Size = 5
	for name, c := range map[string]struct {
		options props.Options
		want    string
	}{
		"a size":            {props.Options{Waivers: []sim.Waiver{{Rule: "speed-cap", UpTo: 20}}}, "ground/medium 90 45"},
		"a circumstance":    {props.Options{Waivers: []sim.Waiver{{Rule: "speed-cap", When: []string{"ground", "wall"}}}}, "ground/medium 90 45"},
		"another role":      {props.Options{Waivers: []sim.Waiver{{Rule: "speed-cap", Role: sim.Simulated}}}, brief(all)},
		"another kind":      {props.Options{Waivers: []sim.Waiver{{Rule: "speed-cap", Kind: "too fast"}}}, brief(all)},
		"the narrowest":     {props.Options{Waivers: []sim.Waiver{all[1].Waiver()}}, "ground/medium 90 45"},
		"known":             {props.Options{Known: all[:1]}, "ground+wall/small 190 10"},
		"known but smaller": {props.Options{Known: []sim.Finding{small}}, brief(all)},
		"known, and stop":   {props.Options{Known: all[:1], StopAtFirst: true}, "ground+wall/small 190 10"},
		"a known family":    {props.Options{Known: []sim.Finding{{Rule: "speed-cap", Kind: "too far", Role: sim.Authority}}}, ""},
	} {
		if got := brief(blinks.judge(t, c.options).Findings); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAFaultOutlastsTheCircumstanceInWhichItBegan(t *testing.T) {
	log := madeLog{scenario: field(2), a: shift(0, 0, -3)}
	log.scenario += player(stand)
	report := log.judge(t, props.Options{
		Only: []string{"no-penetration"}, Waivers: []sim.Waiver{{Rule: "no-penetration", When: []string{"after-spawn"}}},
	})
	// Half a second is 30 ticks after the first.
	if len(report.Findings) != 1 || report.Findings[0].Tick != 31 || report.Waivers[0].Rows != 31 {
		t.Errorf("got %v, and %+v", report.Findings, report.Waivers)
	}
}

func TestAFullReportKeepsTheWorst(t *testing.T) {
	rule := props.Rule{Name: "grows", Watch: func(props.Subject) props.Judge {
		return func(_, row *sim.Row) *sim.Finding {
			return &sim.Finding{Kind: number(float64(row.Tick)), Size: float64(row.Tick), Unit: "cm"}
		}
	}}
	report := madeLog{scenario: field(2), a: shift(0, 0, 0)}.judge(t, props.Options{Rules: []props.Rule{rule}})
	worst := report.WorstFirst()
	if len(worst) != props.MaxFindings || report.Omitted != 20 || worst[0].Size != 119 || worst[len(worst)-1].Size != 20 {
		t.Errorf("kept %d from %v to %v, and omitted %d", len(worst), worst[0].Size, worst[len(worst)-1].Size, report.Omitted)
	}
}

func TestRowsThatCantBeJudgedAreCounted(t *testing.T) {
	log := madeLog{scenario: field(1), a: both(
		on(server, 10, 19, func(r *sim.Row) { r.Mode = "ladder" }),
		on(server, 30, 30, func(r *sim.Row) { r.Cut, r.Pos = true, geom.V(0, 0, 2.15) }),
		since(55, func(r *sim.Row) { r.Has &^= sim.HasInput }),
	)}
	report := log.judge(t, props.Options{})
	for _, want := range []props.PassedOver{
		{Rule: "grounded", Reason: "the mode is one of the game's own", Rows: 10},
		{Rule: "speed-cap", Reason: "the mode is one of the game's own", Rows: 11},
		{Rule: "speed-cap", Reason: "the position was set", Rows: 1},
		{Rule: "progress", Reason: "the rows have no field input", Rows: 5},
	} {
		if !slices.Contains(report.PassedOver, want) {
			t.Errorf("want %+v among %+v", want, report.PassedOver)
		}
	}
}
