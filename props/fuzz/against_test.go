package fuzz_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/scenario"
)

var puck = netcode.NewGame(toy.Mover())

func against(game *sim.Game) fuzz.Options {
	return fuzz.Options{Seed: 3, Cases: 30, Only: []string{tooFast}, Against: fuzz.GameBuild(game, props.Options{Only: []string{tooFast}})}
}

// The dasher breaks a rule, but breaks it alike on both sides.
func TestEqualBuildsGiveNoFinding(t *testing.T) {
	r := campaign(t, dasher, against(dasher))
	if len(r.Groups) > 0 || r.Against.Differing > 0 || r.Rows == 0 || r.Outcomes[0].Status != props.Passed {
		t.Errorf("got %+v", r)
	}
}

func TestADifferenceIsShrunkAndItsFindingsComeOrGo(t *testing.T) {
	r := campaign(t, dasher, against(puck))
	if len(r.Groups) == 0 || r.Against.Differing == 0 || r.Against.Differing == r.Cases {
		t.Fatalf("only the cases with a crouch should differ: %+v", r.Against)
	}
	g := r.Groups[0]
	text, _ := scenario.Marshal(g.Scenario, dasher)
	if g.Finding.Rule != fuzz.RuleDiff || g.Finding.Kind != "vel" || !strings.Contains(string(text), "crouch = true") || len(g.Scenario.Players) > 2 {
		t.Errorf("got %v in\n%s", g.Finding, text)
	}
	cases := 0
	for _, p := range r.Against.Partings {
		cases += p.Cases
	}
	if cases != r.Against.Differing || len(r.Against.Rules) == 0 || r.Against.Rules[0].Came == 0 || r.Against.Rules[0].Went > 0 {
		t.Errorf("got %+v", r.Against)
	}
	back := against(dasher)
	back.NoShrink = true
	if rules := campaign(t, puck, back).Against.Rules; rules[0].Came > 0 || rules[0].Went != r.Against.Rules[0].Came {
		t.Errorf("the findings that came should go again: %+v", rules)
	}
}

func TestWhatCountsAsADifference(t *testing.T) {
	nudged := puckThat(func(p *toy.Puck, _ *sim.Move) { p.Vel.Z = 0.001 })
	negated := puckThat(func(p *toy.Puck, _ *sim.Move) { p.Vel.Z = math.Copysign(0, -1) })
	mover := toy.Mover()
	mover.Fields = func(fields sim.Fields, _ *toy.Puck) sim.Fields { return fields }
	terse := netcode.NewGame(mover)
	sc, err := scenario.Parse("", []byte("seconds = 0.1\nplayer = [{name = 'a', at = [0, 0, 0]}]"), puck)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		ours, theirs *sim.Game
		tolerance    float64
		want         string
	}{
		"past the tolerance": {nudged, puck, 0.0009, "vel.z"},
		"within it":          {nudged, puck, 0.0011, ""},
		"the sign of zero":   {negated, puck, 0, ""},
		"a new field":        {puck, terse, 0, ""},
		"a field that went":  {terse, puck, 0, "extra."},
	} {
		f, err := fuzz.Compare(t.Context(), c.ours, fuzz.GameBuild(c.theirs, props.Options{}), sc, map[string]float64{"vel": c.tolerance, "extra": c.tolerance})
		if err != nil || (f == nil) != (c.want == "") || f != nil && !strings.HasPrefix(f.Field, c.want) {
			t.Errorf("%s: got %v, %v", name, f, err)
		}
	}
}

func TestACrashOnOneSideIsAFinding(t *testing.T) {
	crasher := puckThat(func(p *toy.Puck, _ *sim.Move) {
		if p.Jumps > 0 {
			panic("boom")
		}
	})
	for want, games := range map[string][2]*sim.Game{"finite": {crasher, puck}, fuzz.RuleDiff: {puck, crasher}} {
		options := against(games[1])
		options.StopAtFirst, options.NoShrink = true, true
		if r := campaign(t, games[0], options); len(r.Groups) != 1 || r.Groups[0].Finding.Rule != want {
			t.Errorf("want a finding of %s, got %+v", want, r.Groups)
		}
	}
}

func TestCasesThatTheOtherBuildRefusesAreCounted(t *testing.T) {
	mover := toy.Mover()
	mover.Events = nil
	r := campaign(t, puck, against(netcode.NewGame(mover)))
	if c := r.Against; c.Refused == 0 || c.Refused == r.Cases || !strings.Contains(c.Refusal, "teleport") || len(r.Groups) > 0 {
		t.Errorf("got %+v", c)
	}
}

func TestKnownFromListsWhatAGroupStandsFor(t *testing.T) {
	options := fuzz.Options{Seed: 3, Cases: 60, Only: []string{tooFast}, AllRules: true}
	first := campaign(t, dasher, options)
	if !slices.ContainsFunc(first.Groups, func(g fuzz.Group) bool { return len(g.Seen) > 2 }) {
		t.Fatalf("nothing was folded: %+v", first.Groups)
	}
	for i, g := range first.Groups {
		if i > 0 && g.Seen[0].Severity() > first.Groups[i-1].Seen[0].Severity() {
			t.Errorf("group %d is worse than the one before", i)
		}
		path, err := g.Save(t.TempDir(), dasher)
		if err != nil {
			t.Fatal(err)
		}
		saved, err := scenario.Load(path, dasher)
		if err != nil {
			t.Fatal(err)
		}
		if fixed := fuzz.KnownFrom(saved, nil); len(fixed) > 0 {
			t.Errorf("a case that has been fixed still hides %v", fixed)
		}
		options.Known = append(options.Known, fuzz.KnownFrom(saved, []sim.Finding{g.Finding})...)
	}
	options.NoShrink = true
	if r := campaign(t, dasher, options); len(r.Groups) > 0 || len(r.Known) == 0 {
		t.Errorf("the same search finds %+v anew", r.Groups)
	}
	wilder := puckThat(func(p *toy.Puck, m *sim.Move) {
		if m.Input.Crouch {
			p.Vel = p.Vel.Scale(300)
		}
	})
	if r := campaign(t, wilder, options); len(r.Groups) == 0 {
		t.Error("a fault a hundred times the size hides behind the known one")
	}
}

func TestWaiversAreSummedOverTheCampaign(t *testing.T) {
	r := campaign(t, dasher, fuzz.Options{Seed: 3, Cases: 30, Only: []string{tooFast}, Waivers: []sim.Waiver{
		{Rule: tooFast, Reason: "dash"}, {Rule: tooFast, Reason: "never", When: []string{"water"}},
	}})
	if len(r.Groups) > 0 || len(r.Waivers) != 2 || r.Waivers[0].Rows == 0 || r.Waivers[1].Rows != 0 {
		t.Errorf("got %+v and %+v", r.Groups, r.Waivers)
	}
}
