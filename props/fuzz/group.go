package fuzz

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/props/internal/explore"
	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// Group is the findings of one signature, with the smallest scenario that was found to show it. An audit has a group
// for each of its first few holes and traps; the last of them counts the rest too.
type Group struct {
	// Scenario gives Finding when it is run.
	Scenario *sim.Scenario
	Finding  sim.Finding
	// Count is how many cases showed the signature, and Case is the number of the one that Scenario comes from.
	Count, Case int
	// Unrepeatable says that no case showed it a second time, so the game depends on something outside the match.
	// The scenario is then a case as it was generated.
	Unrepeatable bool
}

// example is one case of a group.
type example struct {
	number   int
	scenario *sim.Scenario
	finding  sim.Finding
}

// hangSignature ends a search: Go can't stop a loop, so each hang would take a core for good.
const hangSignature = "finite/runaway-loop"

// A group keeps a few cases, and shrinks one after another until a result is this small.
const (
	mostExamples = 3
	smallShapes  = 6
	smallTime    = 2 * time.Second
)

// mostToldApart is how many holes or traps are told apart. The last stands for all the rest, or a level whose edges are open
// all round would have new ones for ever.
const mostToldApart = 8

// match returns the index of the finding that shows the same fault as f, or -1. An audit's holes and traps are told apart
// by their places.
func (c *campaign) match(f sim.Finding, among []sim.Finding, reach float64) int {
	placed := c.Audit != nil && (f.Rule == explore.HoleRule || f.Rule == explore.TrapRule)
	signature, places := f.Signature(), 0
	return slices.IndexFunc(among, func(other sim.Finding) bool {
		if other.Signature() != signature {
			return false
		}
		places++
		return !placed || places == mostToldApart || other.Pos.Dist(f.Pos) <= reach
	})
}

func (c *campaign) isKnown(f sim.Finding) bool { return c.match(f, c.Known, c.knownReach) >= 0 }

func (c *campaign) group(e example) {
	groups, i := &c.result.Groups, c.match(e.finding, c.firsts, c.reach)
	if i < 0 {
		i = len(*groups)
		*groups, c.examples = append(*groups, Group{}), append(c.examples, nil)
		c.firsts = append(c.firsts, e.finding)
	}
	g := &(*groups)[i]
	if g.Count++; g.Count > mostExamples {
		return
	}
	e.scenario = edit.Clone(e.scenario)
	c.examples[i] = append(c.examples[i], e)
	if g.Count == 1 {
		g.adopt(e)
	}
}

func (g *Group) adopt(e example) { g.Scenario, g.Finding, g.Case = e.scenario, e.finding, e.number }

func (c *campaign) shrinkAll(ctx context.Context) {
	var workers sync.WaitGroup
	var mu sync.Mutex
	progress, slots := Progress{Shrinking: true}, make(chan struct{}, c.Workers)
	c.report(progress)
	for i := range c.result.Groups {
		workers.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			g := &c.result.Groups[i]
			c.shrinkGroup(ctx, g, c.examples[i])
			g.Scenario.About = fmt.Sprintf("%s: %s.\nFound by fuzzing, in case %d of seed %d.", g.Finding.Rule, g.Finding.Message, g.Case, c.Seed)
			mu.Lock()
			defer mu.Unlock()
			progress.Shrunk++
			c.report(progress)
		})
	}
	workers.Wait()
}

// showsAgain runs a case a second time. A hang is taken on trust, since it has already lasted the whole tick limit.
func (c *campaign) showsAgain(ctx context.Context, e example) bool {
	if e.finding.Signature() == hangSignature {
		return true
	}
	report, err := c.judge(ctx, e.scenario)
	same := func(f sim.Finding) bool { return f.Signature() == e.finding.Signature() }
	return ctx.Err() != nil || err == nil && slices.ContainsFunc(report.Findings, same)
}

func (c *campaign) shrinkGroup(ctx context.Context, g *Group, examples []example) {
	g.Unrepeatable = true
	for _, e := range examples {
		if !c.showsAgain(ctx, e) {
			continue
		}
		if c.NoShrink || e.finding.Rule == explore.TrapRule { // a trap's case is short already, and shows the way in
			g.adopt(e)
			g.Unrepeatable = false
			return
		}
		r, err := shrink.Finding(ctx, c.game, e.scenario, e.finding, shrink.Options{Rules: c.Rules})
		if err != nil {
			continue
		}
		if g.Unrepeatable || excess(r.Scenario) < excess(g.Scenario) {
			g.adopt(example{e.number, r.Scenario, r.Finding})
		}
		if g.Unrepeatable = false; excess(g.Scenario) == 0 || !r.Complete || e.finding.Rule == explore.HoleRule {
			return
		}
	}
}

// excess is how far a scenario is from small, in shapes and seconds.
func excess(sc *sim.Scenario) float64 {
	shapes := len(sc.Level.Boxes) + len(sc.Level.Polygons)
	for _, mesh := range sc.Level.Meshes {
		shapes += len(mesh.Triangles)
	}
	return float64(max(0, shapes-smallShapes)) + max(0, sc.Duration-smallTime).Seconds()
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Save writes the scenario into a folder, which it makes if need be, and returns the file's path. The name comes from
// the signature. It never replaces a file: if one of that name holds something else, the new one is numbered.
func (g *Group) Save(dir string, game *sim.Game) (string, error) {
	const longestName = 80
	data, err := g.text(dir, game)
	if err != nil {
		return "", err
	}
	name := notInName.ReplaceAllString(strings.ToLower(g.Finding.Signature()), "-")
	stem := filepath.Join(dir, cmp.Or(strings.Trim(name[:min(len(name), longestName)], "-"), "finding"))
	for path, n := stem+".toml", 2; ; path, n = fmt.Sprintf("%s-%d.toml", stem, n), n+1 {
		if old, err := textfile.ReadRaw(path, int64(len(data))); err == nil && bytes.Equal(old, data) {
			return path, nil
		}
		if err := writeNew(path, data); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

// text returns the scenario as a file in the folder would have it, with paths that lead from there.
func (g *Group) text(dir string, game *sim.Game) ([]byte, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	draft := filepath.Join(dir, ".retick-"+rand.Text()+".tmp")
	defer os.Remove(draft)
	if err := scenario.Save(draft, g.Scenario, game); err != nil {
		return nil, err
	}
	return os.ReadFile(draft)
}

func writeNew(path string, data []byte) error {
	file, err := atomicfile.CreateNew(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Commit()
}
