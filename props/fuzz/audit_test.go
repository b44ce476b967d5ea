package fuzz_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

var game = reference.Game()

// hall is 20 m by 2 m inside. Its floor stops at x = 1800, and more is whatever follows.
func hall(t *testing.T, more string) *sim.Scenario {
	t.Helper()
	sc, err := scenario.Parse("hall.toml", []byte(`
seconds = 1
player = [{name = "a", at = [100, 0, 2.15]}]
box = [
  {min = [0, -100, -600], max = [1800, 100, 0]},
  {min = [-100, -200, -600], max = [2100, -100, 600]}, {min = [-100, 100, -600], max = [2100, 200, 600]},
  {min = [-100, -100, -600], max = [0, 100, 600]}, {min = [2000, -100, -600], max = [2100, 100, 600]},
  `+more+`]`), game)
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

func pit(depth int) string {
	return fmt.Sprintf("{min = [1800, -100, -600], max = [2000, 100, %d]}", -depth)
}

var levelRules = []string{"no-hole", "no-trap"}

func TestAuditFindsAHole(t *testing.T) {
	r := campaign(t, game, fuzz.Options{Seed: 1, Cases: 130, Audit: hall(t, ""), Only: levelRules})
	if len(r.Groups) != 1 || r.Groups[0].Finding.Rule != "no-hole" || len(r.Groups[0].Scenario.Level.Boxes) != 5 {
		t.Fatalf("want one hole, with the level as it was: %+v", r.Groups)
	}
	saveAndRun(t, game, r.Groups[0])
	if at := r.Audit.Failures; len(at) != 1 || at[0].Pos.X < 1790 || at[0].Pos.X > 2000 || math.Abs(at[0].Pos.Z) > 40 {
		t.Errorf("want the hole, from x = 1800 to 2000, once: %v", at)
	}
}

func TestKnownHoleHidesNoOther(t *testing.T) {
	sc := hall(t, "")
	sc.Level.Boxes[0].Min.X, sc.Players[0].At.X = 200, 1000
	options := fuzz.Options{Seed: 1, Cases: 130, Audit: sc, Only: []string{"no-hole"}}
	both := campaign(t, game, options).Groups
	if len(both) != 2 || both[0].Finding.Pos.Dist(both[1].Finding.Pos) < 1500 {
		t.Fatalf("want a hole at each end: %+v", both)
	}
	options.Seed, options.Known = 2, []sim.Finding{both[0].Finding}
	if r := campaign(t, game, options); len(r.Groups) != 1 || r.Groups[0].Finding.Pos.Dist(both[1].Finding.Pos) > 300 || len(r.Known) != 1 {
		t.Errorf("want the other hole alone: %+v, known %v", r.Groups, r.Known)
	}
}

func TestOpenEdgesAreKnownAfterOneAudit(t *testing.T) {
	sc := hall(t, "")
	sc.Level.Boxes = []sim.Box{{Bounds: geom.Bounds{Min: geom.V(-6000, -100, -20), Max: geom.V(6000, 100, 0)}}}
	for x := -5000.0; x <= 5000; x += 1000 {
		sc.Players = append(sc.Players, sim.Player{Name: fmt.Sprint("p", len(sc.Players)), At: geom.V(x, 0, 2.15)})
	}
	options := fuzz.Options{Seed: 1, Cases: 60, Audit: sc, Only: []string{"no-hole"}}
	for _, g := range campaign(t, game, options).Groups {
		options.Known = append(options.Known, g.Finding)
	}
	options.Seed = 2
	if r := campaign(t, game, options); len(options.Known) != 8 || len(r.Groups) != 0 || len(r.Audit.Failures) <= 8 {
		t.Errorf("%d saved, then %d new among %d places", len(options.Known), len(r.Groups), len(r.Audit.Failures))
	}
}

// A jump rises 90 cm, and catches a ledge about a radius higher.
func TestAuditTellsATrapFromADeepStep(t *testing.T) {
	for depth, trap := range map[int]bool{110: false, 140: true} {
		r := campaign(t, game, fuzz.Options{Seed: 1, Cases: 300, Audit: hall(t, pit(depth)), Only: levelRules, StopAtFirst: true})
		inPit := func(p geom.Vec3) bool { return p.X > 1800 && math.Abs(p.Z+float64(depth)) < 3 }
		if !slices.ContainsFunc(r.Audit.Visited, inPit) || len(r.Groups) > 0 != trap {
			t.Fatalf("a pit of %d cm: want it visited, and a trap: %v; got %+v", depth, trap, r.Groups)
		}
		if trap && (r.Groups[0].Finding.Rule != "no-trap" || !inPit(r.Audit.Failures[0].Pos)) {
			t.Errorf("got %v at %v", r.Groups[0].Finding, r.Audit.Failures)
		}
		if trap {
			saveAndRun(t, game, r.Groups[0])
		}
	}
}

func TestAuditCrawlsOnAndCountsTheFloor(t *testing.T) {
	// The roof is too low to stand under, and longer than any one leg can crawl.
	sc := hall(t, pit(0)+", {min = [300, -100, 120], max = [1700, 100, 600]}")
	options := fuzz.Options{Seed: 1, Cases: 260, Audit: sc, Only: levelRules, Workers: 1}
	r := campaign(t, game, options)
	outOfReach := func(p geom.Vec3) bool { return p.Z == 600 }
	floor := slices.DeleteFunc(slices.Concat(r.Audit.Visited, r.Audit.Unvisited), outOfReach)
	if len(floor) != 20*2 || slices.ContainsFunc(r.Audit.Visited, outOfReach) || len(r.Groups) > 0 {
		t.Errorf("%d squares of floor, want 40; findings %v", len(floor), r.Groups)
	}
	if len(r.Audit.Visited) < 38 || !slices.ContainsFunc(r.Audit.Visited, func(p geom.Vec3) bool { return p.X > 1900 }) {
		t.Errorf("visited %d squares, want nearly all, and the far end", len(r.Audit.Visited))
	}
	options.Workers, options.Cases = 5, 80
	many := campaign(t, game, options)
	options.Workers = 1
	if diff := cmp.Diff(many, campaign(t, game, options)); diff != "" {
		t.Errorf("one core and five differ:\n%s", diff)
	}
}

func TestSmallRoomIsNoTrap(t *testing.T) {
	sc := hall(t, "{min = [400, -100, 0], max = [500, 100, 600]}")
	r := campaign(t, game, fuzz.Options{Seed: 1, Cases: 120, Audit: sc, Only: levelRules})
	searched := slices.ContainsFunc(r.Outcomes, func(o props.Outcome) bool { return o.Rule == "no-trap" && o.Status == props.Passed })
	if len(r.Groups) > 0 || !searched {
		t.Errorf("searched: %v; found %v", searched, r.Groups)
	}
}

func BenchmarkCampaign(b *testing.B) {
	const cases = 2000
	for b.Loop() {
		if _, err := fuzz.Run(b.Context(), game, fuzz.Options{Seed: 1, Cases: cases}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(cases*float64(b.N)/b.Elapsed().Seconds(), "cases/s")
}
