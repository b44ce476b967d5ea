//go:build long && unix

package kubernetes_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/tools/planted"
)

// campaign is what the results of fuzz and merge have in common.
type campaign struct {
	Seed   uint64
	Cases  int
	Groups []struct {
		Signature string
		Count     int
	}
}

func (c campaign) counts() (lines []string) {
	for _, g := range c.Groups {
		lines = append(lines, fmt.Sprint(g.Count, " × ", g.Signature))
	}
	slices.Sort(lines)
	return lines
}

func TestLongNightlyJob(t *testing.T) {
	k := &kubelet{cluster: startCluster(t), image: t.TempDir(), volume: t.TempDir()}
	k.kubectl("apply", "--filename", "nightly.yaml")
	root, err := filepath.Abs("../..")
	k.must(err)
	install := func(bug planted.Bug) {
		program, err := planted.Builder{Root: root, Dir: t.TempDir()}.Build(t.Context(), planted.Command, bug)
		k.must(errors.Join(err, os.Rename(program, filepath.Join(k.image, "retick"))))
	}
	retick := func(args ...string) (result campaign) {
		cmd := exec.CommandContext(t.Context(), filepath.Join(k.image, "retick"), append(args, "--json")...)
		cmd.Dir = k.image
		out, _ := cmd.Output() // it has findings
		k.must(json.Unmarshal(out, &result))
		return result
	}
	result := func(job string, shard int) string {
		return filepath.Join(k.volume, "nights", job, fmt.Sprint(shard, ".json"))
	}

	// A game whose time runs fast under a buff, and a shard that is killed once it has found that.
	install(planted.Bug{Name: "fast-buff", File: "sim/pawn/step.go", Old: "m.slice(p, h)", New: "m.slice(p, h*(1+s.buff.Duration.Seconds()))"})
	k.values = map[string]string{"CASES": "320", "POOL": ""}
	var evicted *pod
	var kept campaign
	ending := k.run("first", func() {
		for _, p := range k.pods {
			var partial struct {
				Interrupted     bool
				Findings, Parts []json.RawMessage
			}
			text, _ := os.ReadFile(result("first", p.shard()))
			if evicted == nil && json.Unmarshal(text, &partial) == nil && partial.Interrupted && len(partial.Findings)+len(partial.Parts) > 0 {
				k.evict(p)
				evicted, kept = p, retick("merge", result("first", p.shard()))
			}
		}
	})
	if evicted == nil || len(kept.Groups) == 0 {
		t.Fatalf("no shard was killed midway with its findings kept; the job's end was %q", ending)
	}
	if len(k.pods) != 10 || ending != "Failed: PodFailurePolicy" {
		t.Errorf("%d pods ran, and the job's end was %q; want 8 shards, 1 retry and 1 merge that fails it", len(k.pods), ending)
	}
	merge := []string{"merge"}
	for shard := range 8 {
		merge = append(merge, result("first", shard+1))
	}
	merged := retick(merge...)
	alone := retick("fuzz", "--seed", fmt.Sprint(merged.Seed), "--cases", "320", "--out", t.TempDir())
	if merged.Cases != 320 || !slices.Equal(merged.counts(), alone.counts()) {
		t.Errorf("the shards ran %d cases and found\n%q\nbut one process finds\n%q", merged.Cases, merged.counts(), alone.counts())
	}
	if _, err := os.Stat(filepath.Join(k.volume, "nights", "first", "report", "index.html")); err != nil {
		t.Error(err)
	}

	// The sound game, on two nights that share a pool.
	install(planted.Bug{})
	k.values = map[string]string{"CASES": "32"}
	var pool [2][]string
	for i, job := range []string{"second", "third"} {
		if ending := k.run(job, func() {}); !strings.HasPrefix(ending, "Complete") || len(k.pods) != 9 {
			t.Fatalf("%d pods ran, and the job's end was %q:\n%s", len(k.pods), ending, &k.pods[len(k.pods)-1].log)
		}
		pool[i], _ = filepath.Glob(filepath.Join(k.volume, "pool", "*"))
	}
	lost := func(file string) bool { return !slices.Contains(pool[1], file) }
	if len(pool[0]) == 0 || len(pool[1]) <= len(pool[0]) || slices.ContainsFunc(pool[0], lost) {
		t.Errorf("the pool had %d files after one night, and %d after two", len(pool[0]), len(pool[1]))
	}
}
