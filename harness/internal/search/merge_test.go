package search_test

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/harness/internal/shards"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
)

func shard(index, of, cases int) *search.Result {
	return &search.Result{Label: shards.Shard{Index: index, Count: of}.Label("fuzz"), Cases: cases}
}

// keep writes a result as an attempt at its shard would.
func keep(t *testing.T, path string, r *search.Result) string {
	t.Helper()
	keeper, err := search.NewKeeper(path, r.Label)
	if err == nil {
		err = keeper.Keep(r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func merge(t *testing.T, files ...string) *search.Result {
	t.Helper()
	job, err := shards.Read(files)
	if err != nil {
		t.Fatal(err)
	}
	r, err := search.Merge(job)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestARetryKeepsWhatItDoesNotGetTo(t *testing.T) {
	for cases, want := range map[int]int{40: 1, 100: 0} {
		path, evicted := filepath.Join(t.TempDir(), "1.json"), shard(1, 1, 100)
		f := sim.Finding{Rule: "finite"}
		part := fuzz.Part{Group: fuzz.Group{Scenario: &sim.Scenario{Level: &sim.Level{}}, Finding: f, Seen: []sim.Finding{f}, Case: 70}, SeenIn: [][]int{{70}}}
		evicted.AddPart(&part, finding.Finding{Finding: f}, nil, "")
		evicted.Interrupted = true
		keep(t, path, evicted)
		// One that has played case 70 again and found nothing has the last word.
		if r := merge(t, keep(t, path, shard(1, 1, cases))); len(r.Findings) != want || r.Cases != cases || r.Error != "" {
			t.Errorf("after a retry of %d cases: %+v", cases, r)
		}
	}
}

func TestComparisonsAddUp(t *testing.T) {
	dir, a, b := t.TempDir(), shard(1, 2, 10), shard(2, 2, 10)
	a.Against = &search.Against{Differing: 1, Partings: []search.Parting{{Circumstance: "ground wall", Cases: 1, Median: 6, Largest: 6}},
		Rules: []search.RuleChange{{Family: "rest", Came: 1}}}
	b.Against = &search.Against{Differing: 3, Partings: []search.Parting{{Circumstance: "ground", Cases: 3, Median: 2, Largest: 4}},
		Rules: []search.RuleChange{{Family: "rest", Came: 2, Went: 1}}}
	want := &search.Against{Differing: 4, Partings: []search.Parting{{Circumstance: "ground", Cases: 4, Median: 3, Largest: 6}},
		Rules: []search.RuleChange{{Family: "rest", Came: 3, Went: 1}}}
	if diff := cmp.Diff(want, merge(t, keep(t, filepath.Join(dir, "1.json"), a), keep(t, filepath.Join(dir, "2.json"), b)).Against); diff != "" {
		t.Error(diff)
	}
}
