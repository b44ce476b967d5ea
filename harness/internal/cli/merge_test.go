package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/retick/retick/harness/internal/cli"
	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
)

// cluster runs the shards of a job in this process, on a puck that goes too fast while it crouches.
type cluster struct {
	*testing.T
	dir string
	// onStep, if set, is called in each step of the game.
	onStep func()
}

func (c *cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *cluster) run(ctx context.Context, status int, args ...string) *search.Result {
	c.Helper()
	mover := toy.Mover()
	step := mover.Step
	mover.Step = func(w toy.World, p *toy.Puck, m *sim.Move) {
		if step(w, p, m); m.Input.Crouch {
			p.Vel = p.Vel.Scale(1.5)
		}
		if c.onStep != nil {
			c.onStep()
		}
	}
	var out bytes.Buffer
	got := cli.Run(ctx, cli.Config{Game: netcode.NewGame(mover), Program: "retick", Stdout: &out, Stderr: io.Discard}, append(args, "--json"))
	r := &search.Result{}
	if err := json.Unmarshal(out.Bytes(), r); err != nil || got != status {
		c.Fatalf("%q: status %d, want %d: %v\n%.2000s", args, got, status, err, &out)
	}
	return r
}

func (c *cluster) fuzz(ctx context.Context, status int, more ...string) *search.Result {
	c.Helper()
	return c.run(ctx, status, append([]string{"fuzz", "--seed", "3", "--cases", "32", "--rule", "speed-cap", "--workers", "1"}, more...)...)
}

func (c *cluster) shard(ctx context.Context, status, i, of int, more ...string) *search.Result {
	c.Helper()
	out := c.path("shared")
	return c.fuzz(ctx, status, append(more, "--shard", fmt.Sprintf("%d/%d", i, of), "--result", c.path(fmt.Sprint(i, ".json")),
		"--exit-zero", "--out", out, "--known", out)...)
}

func (c *cluster) merge(status int, files ...string) *search.Result {
	c.Helper()
	args := []string{"merge", "--out", c.path("merged")}
	for _, file := range files {
		args = append(args, c.path(file))
	}
	return c.run(c.Context(), status, args...)
}

func TestShardsMergeToWhatOneProcessFinds(t *testing.T) {
	t.Parallel()
	c := &cluster{T: t, dir: t.TempDir()}
	whole := c.fuzz(t.Context(), 1, "--out", c.path("whole"))
	var files []string
	for i := 1; i <= 8; i++ {
		c.shard(t.Context(), 0, i, 8)
		files = append(files, fmt.Sprint(i, ".json"))
	}
	merged := c.merge(1, files...)
	if !slices.ContainsFunc(merged.Groups, func(g search.Group) bool { return len(g.Shards) > 1 && len(g.Seen) > 1 }) {
		t.Fatalf("there was nothing to join: %+v", merged.Groups)
	}
	if diff := cmp.Diff(whole.Groups, merged.Groups, cmpopts.IgnoreFields(search.Group{}, "File", "Shards", "Files"), cmpopts.IgnoreUnexported(search.Group{})); diff != "" {
		t.Error(diff)
	}
	if whole.Cases != merged.Cases || whole.Rows != merged.Rows || !cmp.Equal(whole.Reach, merged.Reach) || whole.Rules[0].Rows != merged.Rules[0].Rows {
		t.Errorf("one process has\n%+v\nand the shards\n%+v", whole, merged)
	}
	f := merged.Findings[0]
	if again := c.run(t.Context(), 1, "run", f.Case); !strings.Contains(f.Command, "merged") ||
		!strings.Contains(fmt.Sprint(again.Findings), f.String()) {
		t.Errorf("%s gives %v", f.Command, again.Findings)
	}
}

func TestAStoppedShardKeepsItsFindingsAndIsCountedOnce(t *testing.T) {
	t.Parallel()
	c := &cluster{T: t, dir: t.TempDir()}
	c.shard(t.Context(), 0, 1, 2)
	if r := c.merge(2, "1.json", "2.json"); !slices.Equal(r.Missing, []int{2}) || !strings.Contains(r.Error, "missing 1 shard: 2/2") || len(r.Findings) == 0 {
		t.Errorf("got %+v", r)
	}

	// What is in the file at any moment is what a kill would leave.
	ctx, evict := context.WithCancel(t.Context())
	defer evict()
	c.onStep = func() {
		if ctx.Err() != nil {
			return
		}
		if text, _ := os.ReadFile(c.path("2.json")); bytes.Contains(text, []byte(`"parts"`)) {
			must(t, os.WriteFile(c.path("killed.json"), text, 0o666))
			evict()
		}
	}
	c.shard(ctx, 2, 2, 2)
	// A retry that is stopped at once loses nothing either.
	c.onStep = nil
	c.shard(ctx, 2, 2, 2)
	for _, file := range []string{"2.json", "killed.json"} {
		r := c.merge(2, file)
		if !slices.Equal(r.Unfinished, []int{2}) || !strings.Contains(r.Error, "did not finish: 2/2") || len(r.Findings) == 0 {
			t.Fatalf("%s gives %+v", file, r)
		}
		c.run(t.Context(), 1, "run", r.Findings[0].Case)
	}

	c.shard(t.Context(), 0, 2, 2)
	must(t, os.WriteFile(c.path("empty.json"), nil, 0o666))
	once, twice := c.merge(1, "1.json", "2.json"), c.merge(1, "killed.json", "1.json", "empty.json", "2.json")
	if once.Cases != 32 || twice.Cases != 32 || twice.Groups[0].Count != once.Groups[0].Count || len(twice.Notes) != 2 {
		t.Errorf("got %+v\nand %+v", once, twice)
	}
}

func TestShardsShareAPool(t *testing.T) {
	t.Parallel()
	c := &cluster{T: t, dir: t.TempDir()}
	night := func(seed string) (added, played []int) {
		for i := 1; i <= 2; i++ {
			r := c.shard(t.Context(), 0, i, 2, "--pool", c.path("pool"), "--cases", "8", "--seed", seed, "--set", "rules.speed-cap.tolerance=1e6")
			added, played = append(added, r.Pool.Added), append(played, r.Pool.Played)
		}
		return added, played
	}
	added, played := night("1")
	if slices.Contains(added, 0) || !slices.Equal(played, []int{0, 0}) {
		t.Fatalf("the first night adds %v, and plays %v", added, played)
	}
	files, _ := filepath.Glob(c.path("pool/*"))
	must(t, os.WriteFile(files[0], []byte("seconds ="), 0o666))
	if _, played := night("2"); played[0] != added[0]+added[1]-1 || played[1] != played[0] {
		t.Errorf("the first night adds %v, and the second plays %v", added, played)
	}
	if r := c.merge(0, "1.json", "2.json"); len(r.Notes) != 1 || !strings.Contains(r.Notes[0], filepath.Base(files[0])) {
		t.Errorf("the damaged file gets the notes %q", r.Notes)
	}
}
