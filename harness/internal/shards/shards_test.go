package shards_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/harness/internal/shards"
)

func TestEachItemBelongsToOneShard(t *testing.T) {
	for item := range 10 {
		owners := 0
		for _, text := range []string{"1/3", "2/3", "3/3"} {
			var s shards.Shard
			if err := s.Set(text); err == nil && s.Has(item) {
				owners++
			}
		}
		if owners != 1 {
			t.Errorf("item %d has %d shards", item, owners)
		}
	}
}

func TestMergeTakesOnlyAllTheShardsOfOneJob(t *testing.T) {
	result := func(index int, revision string) string {
		text, _ := json.Marshal(shards.Result{Label: shards.Shard{Index: index, Count: 2}.Label("test", revision), Cases: 3})
		path := filepath.Join(t.TempDir(), "r.json")
		if err := os.WriteFile(path, text, 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	merge := func(files ...string) (*shards.Merged, error) {
		job, err := shards.Read(files)
		if err != nil {
			return nil, err
		}
		return shards.MergeTests(job)
	}
	first := result(1, "abc")
	if merged, err := merge(result(2, "abc"), first); err != nil || merged.Cases != 6 {
		t.Errorf("got %+v, %v", merged, err)
	}
	for want, files := range map[string][]string{
		"missing 1 shard: 2/2": {first}, "both shard 1/2": {first, first}, "another job": {first, result(2, "def")},
	} {
		if _, err := merge(files...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
