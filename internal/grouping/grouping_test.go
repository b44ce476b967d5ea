package grouping_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/retick/retick/internal/grouping"
	"github.com/retick/retick/sim"
)

func tooFar(role sim.Role, circumstance string, size float64) sim.Finding {
	return sim.Finding{Rule: "speed-cap", Kind: "too far", Role: role, Circumstance: circumstance, Size: size, Unit: "cm"}
}

func itself(f sim.Finding) sim.Finding { return f }

func TestWhatAFindingStandsFor(t *testing.T) {
	lead := tooFar(sim.Authority, "ground", 5)
	for name, c := range map[string]struct {
		other  sim.Finding
		groups int
	}{
		"more circumstance": {tooFar(sim.Authority, "ground wall", 9.9), 1},
		"the owner's copy":  {tooFar(sim.Autonomous, "ground", 0.5), 1},
		"a larger band":     {tooFar(sim.Authority, "ground wall", 10), 2},
		"elsewhere":         {tooFar(sim.Authority, "air", 5), 2},
		"a proxy":           {tooFar(sim.Simulated, "ground", 5), 2},
	} {
		if got := grouping.Fold([]sim.Finding{c.other, lead}, itself, grouping.Options{}); len(got) != c.groups || c.groups == 1 && got[0][0] != lead {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// partsOf folds every so many cases, each of which has one finding, and takes the first of each lead for its shrunk case.
func partsOf(cases []sim.Finding, shard, shards int) (parts []grouping.Part) {
	var all []grouping.Seen
	for n := shard; n < len(cases); n += shards {
		i := slices.IndexFunc(all, func(s grouping.Seen) bool { return s.Signature() == cases[n].Signature() })
		if i < 0 {
			i, all = len(all), append(all, grouping.Seen{Finding: cases[n]})
		}
		all[i].Size, all[i].Cases = max(all[i].Size, cases[n].Size), append(all[i].Cases, n)
	}
	for _, seen := range grouping.Fold(all, func(s grouping.Seen) sim.Finding { return s.Finding }, grouping.Options{Unlimited: shards > 1}) {
		parts = append(parts, grouping.Part{Seen: seen, Case: seen[0].Cases[0], Finding: cases[seen[0].Cases[0]]})
	}
	return parts
}

func describe(parts []grouping.Part) (text string) {
	for _, g := range grouping.Join(parts, grouping.Options{}) {
		text += fmt.Sprintln(g.Count, grouping.About(&parts[g.Part], g.Seen, 1))
	}
	return text
}

func TestShardsJoinToTheGroupsOfTheWhole(t *testing.T) {
	finding := rapid.Custom(func(t *rapid.T) sim.Finding {
		return tooFar(rapid.SampledFrom([]sim.Role{sim.Authority, sim.Autonomous, sim.Simulated}).Draw(t, "role"),
			rapid.SampledFrom([]string{"air", "air wall", "ground", "ground wall", "ground seam wall", "base", "water", "pawn"}).Draw(t, "when"),
			rapid.SampledFrom([]float64{0.6, 1.1, 6, 9, 11, 90, 150, 900}).Draw(t, "size"))
	})
	rapid.Check(t, func(t *rapid.T) {
		cases, shards := rapid.SliceOfN(finding, 10, 40).Draw(t, "cases"), rapid.IntRange(2, 8).Draw(t, "shards")
		var parts []grouping.Part
		for shard := range shards {
			parts = append(parts, partsOf(cases, shard, shards)...)
		}
		parts = append(parts, partsOf(cases, 0, shards)...) // a retry
		if whole, merged := describe(partsOf(cases, 0, 1)), describe(parts); whole != merged {
			t.Fatalf("one process gives\n%s\nand the shards\n%s", whole, merged)
		}
	})
}

func TestACommentListsWhatElseWasSeen(t *testing.T) {
	part := grouping.Part{Finding: tooFar(sim.Authority, "ground", 5)}
	other := sim.Finding{Rule: "rest", Kind: "shaking", Role: sim.Autonomous, Circumstance: "ground wall", Size: 3, Unit: "cm"}
	about := grouping.About(&part, []sim.Finding{part.Finding, other}, 17)
	if rule, seen := grouping.AlsoSeen(about); rule != "speed-cap" || len(seen) != 1 || !seen[0].Covers(other) {
		t.Errorf("got %s and %v from\n%s", rule, seen, about)
	}
	if !grouping.FoundBy(about, 17) || grouping.FoundBy(about, 1) || grouping.FoundBy(about, 7) {
		t.Errorf("the seed isn't known from\n%s", about)
	}
	if got := grouping.WithAbout("# old\n# lines\nseconds = 1\n", "new\r\ntext"); got != "# new \n# text\nseconds = 1\n" {
		t.Errorf("got %q", got)
	}
}
